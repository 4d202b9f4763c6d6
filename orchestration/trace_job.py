"""From a file's name to its batch, engines, findings, repairs and output."""

from typing import Any

import dagster as dg
from pydantic import Field

from assets.metadata import SHOWN_FAULTS, SHOWN_FILES, Row, pick, preview, table
from assets.stages import PUBLISHED
from pagemend.workspace import Workspace
from pagemend.workspace.forgetting import is_forgotten
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.rows import FULL_PATH, joined_path

# Each file's last version: whole names first, then files that are still there.
MATCHES = f"""
    SELECT *, count(*) OVER () AS total FROM (
        SELECT * FROM history WHERE contains(lower({FULL_PATH}), lower($1))
        QUALIFY row_number() OVER (PARTITION BY source, path ORDER BY batch DESC) = 1
    ) ORDER BY $1 IN (path, {FULL_PATH}) DESC, parse_filename(path) = $1 DESC, state = 'deleted', path
    LIMIT {SHOWN_FAULTS}"""


class TraceConfig(dg.Config):
    name: str = Field("", description="A file's name or path, or any part of it.")


@dg.op(description="Shows what the ledger knows of one file.")
def trace(
    context: dg.OpExecutionContext, config: TraceConfig, workspace: dg.ResourceParam[Workspace]
) -> None:
    matches = [
        row for row in workspace.ledger.stream(MATCHES, [config.name]) if not is_forgotten(workspace, row)
    ]
    if not matches:
        raise dg.Failure(f"No file's path has {config.name!r} in it.", allow_retries=False)
    best, *others = matches
    metadata = _lineage(workspace, best)
    if others:
        metadata["other matches"] = table(pick(others, "path", "batch", "source"), total=best["total"] - 1)
    context.add_output_metadata(metadata)


def _lineage(workspace: Workspace, file: Row) -> dict[str, Any]:
    def rows(sql: str, order: str) -> list[dict[str, Any]]:
        sql += f" WHERE source = ? AND path = ? ORDER BY {order}"
        return workspace.ledger.query(sql, [file["source"], file["path"]])

    partition = f"/assets/{PUBLISHED.key.to_user_string()}?view=partitions&partition={file['batch']}"
    metadata: dict[str, Any] = {
        "file": dg.MetadataValue.path(joined_path(file["source"], file["path"])),
        "status": "deleted",
        "batch": dg.MetadataValue.url(partition),
        "versions": table(rows("SELECT seen_at, change, batch, pages, reason FROM history", "batch DESC")),
    }
    if documents := rows("SELECT * FROM documents", "batch"):
        metadata["status"] = ": ".join(filter(None, (documents[0]["status"], documents[0]["reason"])))
        pages = rows("SELECT * FROM pages", "status <> 'failed', NOT repaired, status <> 'unverified', page")
        metadata |= _pages(workspace, pages)
        if output := documents[0]["output"]:
            text = workspace.store.read(f"markdown/{output}") or b""
            metadata["output"] = dg.MetadataValue.path(f"{workspace.location}/markdown/{output}")
            metadata["preview"] = preview(text.decode(errors="replace"))
    return metadata


def _pages(workspace: Workspace, pages: list[dict[str, Any]]) -> dict[str, Any]:
    """Calls and findings go by the page's key, since another file may have paid for it first."""
    numbers = {row["key"]: row["page"] for row in reversed(pages) if row["key"]}

    def by_page(sql: str) -> dg.MetadataValue[Any]:
        found = workspace.ledger.stream(f"{sql} WHERE {one_of('key', numbers)} ORDER BY created_at")
        rows = sorted(
            ({"page": numbers[row.pop("key")], **row} for row in found), key=lambda row: row["page"]
        )
        return table(rows, SHOWN_FILES)

    repaired = [
        {**row, "written by": list(dict.fromkeys(span["engine"] for span in row["spans"]))}
        for row in pages
        if row["repaired"]
    ]
    return {
        "pages": table(
            pick(pages, "page", "status", "engine", "route_reason", "reused", "reason"), SHOWN_FILES
        ),
        "engine calls": by_page("SELECT key, stage, engine, model, outcome, batch, run_id FROM attempts"),
        "findings": by_page(
            "SELECT DISTINCT ON (key, attempt_id, message) key, engine, kind, message FROM findings"
        ),
        "repairs": table(pick(repaired, "page", "status", "written by"), SHOWN_FILES),
    }


@dg.job(description="Finds a file by its name, and shows its batch, engines, findings, repairs and output.")
def trace_document() -> None:
    trace()
