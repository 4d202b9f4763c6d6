"""From format 1 to format 2. It only adds files, under fixed names, so it can be cut short or run twice."""

from collections import defaultdict
from datetime import datetime
from typing import Any

import msgspec

from pagemend.engines.vlm import vlm_fingerprint
from pagemend.results import PageResult
from pagemend.settings import Settings
from pagemend.workspace.ledger import Ledger
from pagemend.workspace.ledger.parts import MANIFEST, MIGRATION, Part
from pagemend.workspace.ledger.rows import BY_A_VLM, AliasRow, BlockRow, FileRow, batch_name
from pagereader.blocks import Block
from pagereader.document import assemble
from pagereader.errors import UsageError
from pagereader.markdown.parsing import parse_markdown

SPECULATION = (
    '--speculative-config={"method":"ngram","num_speculative_tokens":5,'
    '"prompt_lookup_min":2,"prompt_lookup_max":4}'
)


class _Result(PageResult):
    edges: list[str] = []  # noqa: RUF012


def migrated_marker(marker: dict[str, Any]) -> dict[str, Any]:
    """The setting `speculate` becomes the flag that it stood for."""
    settings = marker.get("settings")
    if isinstance(settings, dict) and settings.pop("speculate", False):
        settings["vllm_args"] = [*settings.get("vllm_args", ()), SPECULATION]
    return marker


def migrate(ledger: Ledger, settings: Settings) -> None:
    for batch in ledger.batch_names():
        manifest = list(ledger.rows(FileRow, "SELECT * FROM file_rows", [batch]))
        ledger.add(Part(FileRow.table, batch, MANIFEST, 0, 1), manifest)  # The same, with the newer columns.
        documents: dict[tuple[int, datetime], dict[int, list[Block]]] = defaultdict(dict)
        sql = "SELECT * FROM result_rows SEMI JOIN latest_publications USING (file_id, published_at)"
        for row in ledger.stream(sql, batches=[batch]):
            result = msgspec.json.decode(row["result"], type=_Result)
            documents[row["file_id"], row["published_at"]][row["page"]] = _blocks(result)
        rows = [
            BlockRow(
                batch=batch,
                file_id=file,
                published_at=moment,
                page=page,
                blocks=msgspec.json.encode(own).decode(),
            )
            for (file, moment), pages in documents.items()
            for page, own in assemble(pages, settings.keep_furniture).items()
        ]
        if rows:
            ledger.add(Part(BlockRow.table, batch, MIGRATION, 0, 0), rows)
    # A VLM's fingerprint held all of its built-in profile. The one in use is that of today's settings.
    sql = f"""SELECT model, arg_max(fingerprint, (is_used IS true, created_at)) AS used FROM attempt_rows
              LEFT JOIN (SELECT DISTINCT attempt_id, true AS is_used FROM pages) USING (attempt_id)
              WHERE {BY_A_VLM} GROUP BY model"""
    aliases = [
        AliasRow(batch=batch_name(0), alias=_fingerprint(row["model"], settings), name=row["used"])
        for row in ledger.stream(sql)
    ]
    if aliases:
        ledger.add(Part(AliasRow.table, batch_name(0), MIGRATION, 0, 0), aliases)


def _fingerprint(model: str, settings: Settings) -> str:
    try:
        return vlm_fingerprint(model, settings)
    except UsageError:  # The profile's file is gone, which must not keep the workspace shut.
        return vlm_fingerprint(model, msgspec.structs.replace(settings, profile=None))


def _blocks(result: _Result) -> list[Block]:
    """Format 1 kept no boxes with a page's text, so each block has that of its page."""
    text, engine = (result.settled.text, result.settled.engine) if result.settled else ("", "")
    return [
        msgspec.structs.replace(
            block, box=(0, 0, *result.size), engine=engine, is_edge=text[start:end] in result.edges
        )
        for block, (start, end) in parse_markdown(text)
    ]
