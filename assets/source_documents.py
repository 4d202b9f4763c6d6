"""The scan: hashes what is new or changed, and makes a partition of each new batch."""

from collections.abc import Iterator

import dagster as dg
from pydantic import Field

from assets.heartbeat import heartbeat
from assets.partitions import register
from assets.paths import launched_path
from assets.refresh_view import CHECK, last_refresh, quarantine_check, refresh_metadata
from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.workspace import Workspace
from pagemend.workspace.scanning.scan import Scan
from pagemend.workspace.sources import absolute
from pagereader.errors import UsageError


class ScanConfig(dg.Config):
    sources: list[str] = Field(
        [],
        description="Files, folders, globs or s3:// prefixes. Empty means all that the workspace remembers.",
    )
    confirm_deletions: bool = Field(False, description="Go on even if a large share of a source is gone.")


@dg.asset(
    group_name="corpus",
    kinds={"pdf", "duckdb"},
    description="Scans the sources. New and changed files go to a new batch; deleted files get a tombstone. "
    "To follow one file by its name, launch the job `trace_document`.",
    check_specs=[
        dg.AssetCheckSpec(
            CHECK, asset="source_documents", description="No file is empty, damaged, locked or too large."
        )
    ],
    output_required=False,
)
def source_documents(
    context: dg.AssetExecutionContext,
    config: ScanConfig,
    workspace: dg.ResourceParam[Workspace],
    engines: dg.ResourceParam[Engines],
    progress: dg.ResourceParam[Progress],
) -> Iterator[dg.MaterializeResult[None] | dg.AssetObservation | dg.AssetCheckResult]:
    sources = [absolute(launched_path(source)) for source in config.sources] or workspace.settings.sources
    if not sources:
        raise UsageError("there is nothing to scan: give a SOURCE, or `sources` in the run's configuration")
    scan = Scan(workspace, engines, progress)
    with heartbeat(context, progress):
        scan.run(sources, config.confirm_deletions)
    register(context.instance, workspace.ledger.batch_names())
    version, metadata = last_refresh(workspace), refresh_metadata(workspace, scan.batches)
    metadata |= {f"{name} files": scan.counts[name] for name in ("unchanged", "skipped")}
    metadata["refresh"] = version
    if scan.problems:
        yield dg.AssetObservation(context.asset_key, metadata=metadata)
        gravest = min(scan.problems, key=lambda problem: problem.exit_status)
        raise type(gravest)("\n".join(map(str, scan.problems)))
    scan.announce()
    yield dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(version))
    yield dg.AssetCheckResult(**quarantine_check(workspace))
