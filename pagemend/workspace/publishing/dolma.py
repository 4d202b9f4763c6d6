"""A batch's documents as one JSONL shard, in the shape that olmOCR writes."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from types import MappingProxyType

import msgspec

from pagemend.document import Page
from pagemend.engines.roster import traits_of
from pagemend.workspace import Workspace
from pagemend.workspace.ledger import DamagedLedgerError, one_of
from pagemend.workspace.ledger.rows import FULL_PATH, FileRow, OutputRow, now
from pagemend.workspace.publishing.citing import prose_language
from pagemend.workspace.publishing.figures import is_link
from pagemend.workspace.results import load_pages
from pagereader.blocks import Block
from pagereader.overleaf import running_texts
from repair.records import PageFields, Rank

PublishedPages = Mapping[tuple[int, datetime], list[Page]]
"""By a publication's `file_id` and `published_at`."""

UNKNOWN_LANGUAGE = "und"
"""No value is ever null or an empty list: loaders take each field's type from the first records."""


def shard_name(batch: str) -> str:
    return f"dolma/pagemend-{batch}.jsonl"


def record(row: FileRow, pages: list[Page], original: str) -> dict[str, object]:
    """A failed page keeps its place in the lists, with an empty span.

    `original` is the first by path of the files with these bytes.
    """
    blocks = [
        [each for each in page.blocks if not page.result.failed and not is_link(each)] for page in pages
    ]
    texts = running_texts(blocks)
    spans, end = [], 0
    for page, text in zip(pages, texts, strict=True):
        spans.append([end, end := end + len(text), page.number])
    fields = [_fields(page.result.fields, own) for page, own in zip(pages, blocks, strict=True)]
    settled = [page.result.settled for page in pages]
    day = row.seen_at.date().isoformat()
    return {
        "id": hashlib.sha1(f"{row.document} {row.sha256}".encode(), usedforsecurity=False).hexdigest(),
        "text": "".join(texts),
        "source": "pagemend",
        "added": day,
        "created": day,
        "metadata": {
            "Source-File": row.shown_path,
            "sha256": row.sha256,
            "duplicate-of": original if original != row.shown_path else "",
            "pdf-total-pages": row.pages,
            "total-input-tokens": sum(page.result.input_tokens for page in pages),
            "total-output-tokens": sum(page.result.output_tokens for page in pages),
            "total-fallback-pages": sum(
                bool(each and each.repaired and traits_of(each.engine).rank != Rank.MODEL) for each in settled
            ),
            "total-failed-pages": sum(page.result.failed for page in pages),
        },
        "attributes": {
            "pdf_page_numbers": spans,
            **{name: [getattr(each, name) for each in fields] for name in PageFields.__struct_fields__},
            "page_status": [page.result.audit.status for page in pages],
        },
    }


def _fields(reported: PageFields | None, blocks: list[Block]) -> PageFields:
    """What a model reports, and what the text shows where it reports nothing."""
    fields, shown = reported or PageFields(), [block for block in blocks if not block.left_out]
    in_tables = sum(len(block.text) for block in shown if block.kind == "table")
    return msgspec.structs.replace(
        fields,
        primary_language=fields.primary_language or prose_language(shown) or UNKNOWN_LANGUAGE,
        is_table=fields.is_table or 2 * in_tables > sum(len(block.text) for block in shown),
    )


def rebuild_shard(
    workspace: Workspace, batch: str, at_hand: PublishedPages = MappingProxyType({})
) -> OutputRow:
    """From the ledger, and again if that changed meanwhile: so of two machines, the later state wins.

    The pages that are `at_hand` need not be read back.
    """
    ledger = workspace.ledger
    rows = list(ledger.rows(FileRow, "SELECT * FROM file_rows ORDER BY file_id", [batch]))
    hashes = one_of("sha256", (row.sha256 for row in rows))
    standing = f"""
        WITH alike AS (SELECT DISTINCT document FROM file_rows WHERE {hashes}),
        latest AS (
            SELECT * FROM publication_rows SEMI JOIN alike USING (document)
            QUALIFY row_number() OVER (PARTITION BY document ORDER BY file_id DESC, published_at DESC) = 1
        )
        SELECT file_id, published_at, min({FULL_PATH}) OVER (PARTITION BY sha256) AS original
        FROM latest JOIN file_rows USING (file_id, batch) WHERE latest.output IS NOT NULL
        QUALIFY batch = '{batch}' ORDER BY file_id"""
    written, content = None, b""
    while written != (members := ledger.query(standing)):
        originals = {member["file_id"]: member["original"] for member in members}
        versions = ((member["file_id"], member["published_at"]) for member in members)
        pages = {version[0]: at_hand[version] for version in versions if version in at_hand}
        pages |= load_pages(ledger, originals.keys() - pages.keys())
        if len(pages) < len(members) and members == ledger.query(standing):
            raise DamagedLedgerError(f"it lacks the pages of batch {batch}")
        records = (
            record(row, pages.pop(row.file_id), originals[row.file_id])
            for row in rows
            if row.file_id in pages
        )
        if content := msgspec.json.Encoder().encode_lines(each for each in records if each["text"]):
            workspace.store.write(shard_name(batch), content)
        else:
            workspace.store.delete(shard_name(batch))
        written = members
    return OutputRow(batch=batch, name=shard_name(batch), bytes=len(content), written_at=now())
