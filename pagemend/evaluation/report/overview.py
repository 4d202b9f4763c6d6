"""The figures of the report's first page."""

import os
from collections import Counter
from typing import Any, NamedTuple

from pagemend.evaluation.summary import Summary, summarise
from pagemend.workspace import Workspace
from pagemend.workspace.ledger.rows import FULL_PATH

SHOWN_REFRESHES = 20
SHOWN_DOCUMENTS = 100

_TALLY = "SELECT engine, status, count(*) AS pages FROM pages GROUP BY ALL"
_REFRESHES = f"SELECT * FROM refreshes ORDER BY seen_at DESC LIMIT {SHOWN_REFRESHES}"
_LEFT_OUT = f"""
    SELECT {FULL_PATH} AS full_path, status, reason FROM documents WHERE status IN ('quarantined', 'filtered')
    ORDER BY status DESC, full_path LIMIT {SHOWN_DOCUMENTS}
"""
_KINDS = """
    WITH found AS (SELECT key, list(DISTINCT kind) AS kinds FROM finding_rows GROUP BY key)
    SELECT kind, count_if(repaired)::BIGINT AS mended, count_if(NOT repaired)::BIGINT AS standing
    FROM (
        SELECT unnest(CASE WHEN repaired THEN kinds ELSE faults END) AS kind, repaired
        FROM pages LEFT JOIN found USING (key) WHERE status = 'failed' OR repaired
    ) GROUP BY kind ORDER BY count(*) DESC, kind
"""


class Overview(NamedTuple):
    summary: Summary
    counts: dict[str, int]
    """Pages of each status, and those that were repaired."""
    root: str
    """The folder that all sources share. What follows it tells files of one name apart."""
    by_engine: dict[str, Counter[str]]
    kinds: list[dict[str, Any]]
    left_out: list[dict[str, Any]]
    refreshes: list[dict[str, Any]]


def read_overview(workspace: Workspace) -> Overview:
    ledger, summary = workspace.ledger, summarise(workspace)
    by_engine: dict[str, Counter[str]] = {}
    for row in ledger.query(_TALLY):
        by_engine.setdefault(row["engine"] or "no engine", Counter())[row["status"]] = row["pages"]
    sources = [row["source"] + "/" for row in ledger.query("SELECT DISTINCT source FROM current_files")]
    shared = os.path.commonprefix(sources)  # noqa: RUF071 - `commonpath` refuses s3:// beside a folder.
    return Overview(
        summary,
        summary.pages | {"repaired": summary.repaired},
        shared[: shared.rfind("/") + 1],
        dict(sorted(by_engine.items(), key=lambda item: (-item[1].total(), item[0]))),
        ledger.query(_KINDS),
        ledger.query(_LEFT_OUT),
        ledger.query(_REFRESHES),
    )
