"""What `source_documents` shows: the ledger's view of a refresh."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import dagster as dg

from assets.metadata import SHOWN_FAULTS, SHOWN_FILES, pick, table
from pagemend.workspace import Workspace
from pagemend.workspace.forgetting import is_forgotten
from pagemend.workspace.ledger import one_of

CHANGES = ("added", "changed", "deleted", "redone")
CHECK = "nothing_quarantined"


def last_refresh(workspace: Workspace) -> str:
    """With its last batch, so this changes whenever the set of documents does."""
    last = workspace.ledger.batch_names()[-1:]
    rows = (
        workspace.ledger.query("SELECT batch, scan_id FROM file_rows LIMIT 1", batches=last) if last else []
    )
    return "".join(f"{row['batch']}.{row['scan_id']}" for row in rows) or "empty"


def refresh_metadata(workspace: Workspace, batches: Sequence[str]) -> dict[str, Any]:
    """Of the refresh that made these batches."""
    sql = f"""SELECT change, source, path, batch, count(*) OVER (PARTITION BY change) AS total
              FROM history WHERE {one_of("batch", batches)}
              QUALIFY row_number() OVER (PARTITION BY change ORDER BY path) <= {SHOWN_FILES} ORDER BY path"""
    rows = workspace.ledger.query(sql) if batches else []
    totals = Counter({row["change"]: row["total"] for row in rows})
    metadata: dict[str, Any] = {f"{change} files": totals[change] for change in CHANGES}
    for change in filter(totals.get, CHANGES):
        named = [row for row in rows if row["change"] == change and not is_forgotten(workspace, row)]
        if named:
            metadata[change] = table(pick(named, "path", "batch", "source"), SHOWN_FILES, totals[change])
    sources = table([{"source": source} for source in workspace.settings.sources])
    return metadata | {"new batches": len(batches), "sources": sources}


def quarantine_check(workspace: Workspace) -> dict[str, Any]:
    """The arguments of a check's result."""
    rows = workspace.ledger.query(
        f"""SELECT path, reason, count(*) OVER () AS total FROM current_files WHERE state = 'quarantined'
            ORDER BY path LIMIT {SHOWN_FAULTS}"""
    )
    total = rows[0]["total"] if rows else 0
    metadata = {"count": total, "files": table(pick(rows, "path", "reason"), total=total)}
    return {
        "check_name": CHECK,
        "passed": not rows,
        "severity": dg.AssetCheckSeverity.WARN,
        "metadata": metadata,
    }
