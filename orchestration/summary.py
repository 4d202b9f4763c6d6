"""The state of a workspace in a few lines: what is done, what failed, why, and what to do."""

import shlex
from collections import Counter
from typing import Any

import msgspec

from pagemend.progress import printable
from pagemend.workspace import Workspace
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.rows import batch_of

LISTED, LISTED_DOUBTS = 10, 5
PAGE_STATUSES = ("verified", "unverified", "blank", "failed", "pending")
DOCUMENT_STATUSES = ("complete", "partial", "quarantined", "filtered", "pending")
QUARANTINED = f"""SELECT path, reason FROM documents WHERE status = 'quarantined'
                  ORDER BY file_id LIMIT {LISTED}"""
# Opening thousands of files is the cost, so the columns needed are read once and stand in for their tables.
ALIKE = f"""
    CREATE TEMP TABLE files AS SELECT file_id, replaces, state, pages FROM file_rows;
    CREATE TEMP TABLE published AS SELECT file_id, published_at, status, tally FROM publication_rows;
    CREATE OR REPLACE TEMP VIEW file_rows AS FROM files;
    CREATE OR REPLACE TEMP VIEW publication_rows AS FROM published;
    SELECT CASE WHEN state = 'quarantined' THEN state ELSE coalesce(status, 'pending') END, tally,
           count(*), sum(pages), min(file_id, {LISTED}) FILTER (status = 'partial')
    FROM current_files LEFT JOIN latest_publications USING (file_id) GROUP BY ALL"""


class Summary(msgspec.Struct):
    workspace: str
    documents: dict[str, int]
    pages: dict[str, int]
    engines: dict[str, int]
    repaired: int
    demoted: int
    """Pages that were meant for a VLM, and that a weaker engine wrote."""
    pending_batches: int
    failed_pages: list[dict[str, Any]]
    """The first few, like `quarantined`."""
    quarantined: list[dict[str, Any]]
    doubts: dict[str, int]
    """The commonest reasons of unverified pages."""
    advice: list[str] = []

    @property
    def exit_status(self) -> int:
        if self.pending_batches:
            return 1
        return 3 if self.pages["failed"] or self.documents["quarantined"] else 0


def summarise(workspace: Workspace) -> Summary:
    ledger = workspace.ledger
    by_status, pages, engines = Counter[str](), Counter[str](), Counter[str]()
    doubts = Counter[str | None]()
    repaired, demoted, partial = 0, 0, list[int]()
    for status, tally, documents, total, with_failures in ledger.execute(ALIKE).fetchall():
        by_status[status] += documents
        pages["pending"] += total if status == "pending" else 0
        partial += with_failures or []
        for row in msgspec.json.decode(tally or "[]"):
            row += [None] * (6 - len(row))  # Format 1 has the first four.
            page_status, engine, was_repaired, count, doubt, is_demoted = row
            pages[page_status] += count * documents
            engines[engine] += count * documents
            doubts[doubt] += count * documents
            demoted += bool(is_demoted) * count * documents
            repaired += was_repaired * count * documents
    summary = Summary(
        workspace.location,
        {status: by_status[status] for status in DOCUMENT_STATUSES},
        {status: pages[status] for status in PAGE_STATUSES},
        {engine: count for engine, count in engines.most_common() if engine},
        repaired,
        demoted,
        len(set(ledger.batch_names()) - ledger.completed_batches()),
        _failed_pages(workspace, sorted(partial)[:LISTED]),
        ledger.query(QUARANTINED) if by_status["quarantined"] else [],
        dict([(doubt, count) for doubt, count in doubts.most_common() if doubt][:LISTED_DOUBTS]),
    )
    summary.advice = _advice(summary, workspace)
    return summary


def _failed_pages(workspace: Workspace, file_ids: list[int]) -> list[dict[str, Any]]:
    if not file_ids:
        return []
    return workspace.ledger.query(
        f"""SELECT path, page, faults, reason FROM pages
            WHERE status = 'failed' AND {one_of("file_id", file_ids)}
            ORDER BY file_id, page LIMIT {LISTED}""",
        batches=set(map(batch_of, file_ids)),
    )


def _advice(summary: Summary, workspace: Workspace) -> list[str]:
    place = shlex.quote(workspace.location)
    advice = []
    if summary.pending_batches:
        advice.append(f"Work is pending. If no run is going, `pagemend retry {place}` finishes it.")
    if summary.pages["failed"]:
        stronger = "" if workspace.settings.has_vlm else " --server URL"
        advice.append(
            f"`pagemend retry {place}{stronger}` works on the failed pages; "
            f"`pagemend report {place}` shows each."
        )
    if summary.demoted and workspace.settings.has_vlm:
        advice.append(
            f"{summary.demoted:,} pages were meant for the VLM and come from a weaker engine. "
            f"`pagemend retry {place}` asks it for them."
        )
    if summary.pages["unverified"] > summary.demoted * workspace.settings.has_vlm:
        listing = (
            f"""`pagemend sql {place} "SELECT path, page, reason FROM pages WHERE status = 'unverified'"`"""
        )
        advice.append(
            f"No engine could settle the unverified pages: look at them. {listing} lists them."
            if workspace.settings.has_vlm
            else f"A VLM can settle unverified pages: `pagemend convert --out {place} --server URL`."
        )
    if summary.documents["quarantined"]:
        advice.append("Replace or unlock the quarantined files, and run `pagemend convert` again.")
    return advice


def describe(summary: Summary) -> str:
    def counted(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "none"

    lines = [
        f"Documents  {counted(summary.documents)}",
        f"Pages      {counted(summary.pages)}" + f"; {summary.repaired:,} repaired" * bool(summary.repaired),
        f"Engines    {counted(summary.engines)}",
        f"Output     {summary.workspace}/markdown and {summary.workspace}/dolma",
    ]
    failed = [f"{row['path']}, page {row['page']}: {row['reason']}" for row in summary.failed_pages]
    quarantined = [f"{row['path']}: {row['reason']}" for row in summary.quarantined]
    if summary.doubts:
        lines += [
            "",
            "Unverified pages:",
            *(f"  {count:,}: {doubt}" for doubt, count in summary.doubts.items()),
        ]
    for title, shown, total, view in (
        ("Failed pages", failed, summary.pages["failed"], "pages"),
        ("Quarantined files", quarantined, summary.documents["quarantined"], "documents"),
    ):
        if shown:
            lines += ["", f"{title}:", *(f"  {line}" for line in shown)]
        if total > len(shown):
            lines.append(f"  and {total - len(shown):,} more, in the `{view}` view of `pagemend sql`")
    return "\n".join(map(printable, lines + [""] * bool(summary.advice) + summary.advice))
