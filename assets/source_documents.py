"""The scan: hashes what is new or changed, and makes a partition of each new batch."""

from collections.abc import Iterator

import dagster as dg

from assets.metadata import table
from assets.partitions import register
from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.workspace import Workspace
from pagemend.workspace.scanning.scan import COUNTS, Scan
from pagemend.workspace.sources import absolute
from pagereader.errors import UsageError


class ScanConfig(dg.Config):
    sources: list[str] = []  # noqa: RUF012
    """Files, folders, globs or s3:// prefixes. Empty means all that the workspace remembers."""
    confirm_deletions: bool = False
    """Go on even if a large share of a source's files is gone."""


@dg.asset(
    group_name="corpus",
    kinds={"pdf", "duckdb"},
    description="Scans the sources. New and changed files go to a new batch; deleted files get a tombstone.",
    check_specs=[dg.AssetCheckSpec("nothing_quarantined", asset="source_documents")],
    output_required=False,
)
def source_documents(
    context: dg.AssetExecutionContext,
    config: ScanConfig,
    workspace: dg.ResourceParam[Workspace],
    engines: dg.ResourceParam[Engines],
    progress: dg.ResourceParam[Progress],
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    sources = [absolute(source) for source in config.sources] or workspace.settings.sources
    if not sources:
        raise UsageError("there is nothing to scan: give a SOURCE, or `sources` in the run's configuration")
    scan = Scan(workspace, engines, progress)
    scan.run(sources, config.confirm_deletions)
    register(context.instance, workspace.ledger.batch_names())
    if scan.problems:
        gravest = min(scan.problems, key=lambda problem: problem.exit_status)
        raise type(gravest)("\n".join(map(str, scan.problems)))
    scan.announce()
    quarantined = workspace.ledger.query("SELECT path, reason FROM current_files WHERE state = 'quarantined'")
    yield dg.MaterializeResult(
        metadata={f"{name} files": scan.counts[name] for name in COUNTS} | {"new batches": len(scan.batches)}
    )
    yield dg.AssetCheckResult(
        passed=not quarantined,
        severity=dg.AssetCheckSeverity.WARN,
        metadata={"count": len(quarantined), "files": table(quarantined)},
    )
