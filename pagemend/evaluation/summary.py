"""The state of a workspace in a few lines: what is done, what failed, why, and what to do."""

import shlex
from collections import Counter
from typing import Any

import msgspec

from pagemend.evaluation.advice import TOLD_APART_BY_REASON, Advice
from pagemend.progress import printable
from pagemend.wording import counted
from pagemend.workspace import Workspace
from pagemend.workspace.ledger import one_of
from pagemend.workspace.ledger.rows import batch_of, joined_path

LISTED, LISTED_DOUBTS = 10, 5
PAGE_STATUSES = ("verified", "unverified", "blank", "failed", "pending")
DOCUMENT_STATUSES = ("complete", "partial", "quarantined", "filtered", "pending")
# Opening thousands of files is the cost, so the columns needed are read once and stand in for their tables.
_TALLIES = """
    CREATE TEMP TABLE files AS SELECT file_id, replaces, state, pages FROM file_rows;
    CREATE TEMP TABLE published AS SELECT file_id, published_at, status, tally FROM publication_rows;
    CREATE OR REPLACE TEMP VIEW file_rows AS FROM files;
    CREATE OR REPLACE TEMP VIEW publication_rows AS FROM published;
    SELECT CASE WHEN state = 'quarantined' THEN state ELSE coalesce(status, 'pending') END, tally,
           count(*), sum(pages), list(file_id) FILTER (status = 'partial')
    FROM current_files LEFT JOIN latest_publications USING (file_id) GROUP BY ALL"""
# Those that the same advice fits are counted together, and the first few of each kind are listed.
_FAILED = f"""
    SELECT faults, CASE WHEN faults && {TOLD_APART_BY_REASON} THEN reason END AS reason,
           count(*) AS count, min([file_id, page], {LISTED}) AS places,
           arg_min({{{{source: source, path: path, page: page, faults: faults, reason: reason}}}},
                   [file_id, page], {LISTED}) AS firsts
    FROM pages WHERE status = 'failed' AND {{within}} GROUP BY 1, 2"""
_QUARANTINED = f"""
    SELECT reason, count(*) AS count, min(file_id, {LISTED}) AS places,
           arg_min({{source: source, path: path, reason: reason}}, file_id, {LISTED}) AS firsts
    FROM documents WHERE status = 'quarantined' GROUP BY reason"""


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
    for status, tally, documents, total, with_failures in ledger.execute(_TALLIES).fetchall():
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
            repaired += (was_repaired and page_status != "failed") * count * documents
    failed, quarantined = [], []
    if partial:
        sql = _FAILED.format(within=one_of("file_id", partial))
        failed = ledger.query(sql, batches=set(map(batch_of, partial)))
    if by_status["quarantined"]:
        quarantined = ledger.query(_QUARANTINED)
    summary = Summary(
        workspace.location,
        {status: by_status[status] for status in DOCUMENT_STATUSES},
        {status: pages[status] for status in PAGE_STATUSES},
        {engine: count for engine, count in engines.most_common() if engine},
        repaired,
        demoted,
        len(ledger.pending_batches()),
        _firsts(failed),
        _firsts(quarantined),
        dict([(doubt, count) for doubt, count in doubts.most_common() if doubt][:LISTED_DOUBTS]),
    )
    summary.advice = _advise(Advice(workspace), summary, failed, quarantined)
    return summary


def _firsts(kinds: list[dict[str, Any]]) -> list[dict[str, Any]]:
    placed = (pair for kind in kinds for pair in zip(kind["places"], kind["firsts"], strict=True))
    return [row for _, row in sorted(placed, key=lambda pair: pair[0])[:LISTED]]


def _advise(
    advice: Advice, summary: Summary, failed: list[dict[str, Any]], quarantined: list[dict[str, Any]]
) -> list[str]:
    counts = Counter[tuple[str, str]]()
    for kind in failed:
        counts["failed page", advice.failed_page(kind["faults"], kind["reason"])] += kind["count"]
    for kind in quarantined:
        counts["quarantined file", advice.quarantined(kind["reason"])] += kind["count"]
    counts["page", advice.demoted_page()] = summary.demoted
    counts["unverified page", advice.unverified_page()] = summary.pages["unverified"]
    lines = [
        f"{counted(count, noun)}. {sentence}" for (noun, sentence), count in sorted(counts.items()) if count
    ]
    return [advice.pending()] * bool(summary.pending_batches) + lines


def describe(summary: Summary) -> str:
    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count) or "none"

    has_one_source = len({row["source"] for row in summary.failed_pages + summary.quarantined}) == 1

    def name(row: dict[str, Any]) -> str:
        return str(row["path"]) if has_one_source else joined_path(row["source"], row["path"])

    lines = [
        f"Documents  {listed(summary.documents)}",
        f"Pages      {listed(summary.pages)}" + f"; {summary.repaired:,} repaired" * bool(summary.repaired),
        f"Engines    {listed(summary.engines)}",
        f"Output     {summary.workspace}/markdown and {summary.workspace}/dolma",
    ]
    failed = [f"{name(row)}, page {row['page']}: {row['reason']}" for row in summary.failed_pages]
    quarantined = [f"{name(row)}: {row['reason']}" for row in summary.quarantined]
    if summary.doubts:
        lines += ["", "Unverified pages:"]
        lines += [f"  {count:,}: {doubt}" for doubt, count in summary.doubts.items()]
    for title, rows, total, view in (
        ("Failed pages", failed, summary.pages["failed"], "pages"),
        ("Quarantined files", quarantined, summary.documents["quarantined"], "documents"),
    ):
        if rows:
            lines += ["", f"{title}:", *(f"  {line}" for line in rows)]
        if total > len(rows):
            lines.append(f"  and {total - len(rows):,} more, in the `{view}` view of `pagemend sql`")
    if summary.advice:
        lines += ["", *summary.advice]
    if summary.pages["failed"] or summary.pages["unverified"]:
        lines.append(f"`pagemend report {shlex.quote(summary.workspace)}` shows each page beside its text.")
    return "\n".join(map(printable, lines))
