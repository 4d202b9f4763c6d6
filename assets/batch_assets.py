"""The five partitioned assets.

They are one step, in which each page flows as far as the last asset that was asked for. Finished work is
skipped, so backfilling just a red `published_corpus` runs the repair again.
"""

import warnings
from collections.abc import Iterator

import dagster as dg
from pydantic import Field

from assets.batch_view import BatchView
from assets.failures import FailedPagesError, explained_stops
from assets.heartbeat import heartbeat
from assets.metadata import preview
from assets.partitions import batches
from assets.stage_report import Event, StageReport
from assets.stages import PUBLISHED, STAGES, UPSTREAM
from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.settings import Settings
from pagemend.workspace import Workspace
from pagemend.workspace.batch import Batch
from pagemend.workspace.processing import Processor

STEPS = [stage.step for stage in STAGES]


class BatchConfig(dg.Config):
    report_only: bool = Field(False, description="Show what the ledger holds, and work on no page.")


def process_batch(
    context: dg.AssetExecutionContext,
    config: BatchConfig,
    workspace: dg.ResourceParam[Workspace],
    engines: dg.ResourceParam[Engines],
    progress: dg.ResourceParam[Progress],
    processor: dg.ResourceParam[Processor],
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult | Event]:
    name, selected = context.partition_key, context.selected_asset_keys
    checked = {check.asset_key for check in context.selected_asset_check_keys}
    steps = [stage.step for stage in STAGES if stage.key in selected]  # None, if only checks were asked for.
    if steps and not config.report_only:
        with explained_stops(workspace), heartbeat(context, progress):
            processor.finish(Batch(name, context.run.run_id, workspace, engines, progress), steps[-1])
    view = BatchView(workspace, name)
    if steps and config.report_only and not view.row["completed_at"]:
        raise dg.Failure(f"Batch {name} is still pending, so there is nothing to report.")
    ran = [stage for stage in STAGES if steps and STEPS.index(stage.step) <= STEPS.index(steps[-1])]
    for stage in STAGES:
        report = StageReport(stage, view)
        if stage in ran:
            report.metadata |= {"preview": preview(view.first_markdown())} if stage is PUBLISHED else {}
            if report.is_red:  # A materialization would turn it green.
                yield report.observation()
            else:
                yield report.result() if stage.key in selected else report.materialization(context.instance)
        if stage in ran or stage.key in checked:
            yield report.check_result() if stage.key in checked else report.evaluation()
    if report.is_red and PUBLISHED.key in selected:
        raise FailedPagesError(report, config.report_only)


def batch_assets(settings: Settings) -> dg.AssetsDefinition:
    specs = [
        dg.AssetSpec(
            stage.key,
            deps=[UPSTREAM[stage.key]],
            description=stage.description,
            kinds=stage.kinds,
            skippable=True,
        )
        for stage in STAGES
    ]
    with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
        checks = [
            dg.AssetCheckSpec(
                stage.check, asset=stage.key, description=stage.check_description, partitions_def=batches
            )
            for stage in STAGES
        ]
    return dg.multi_asset(
        specs=specs,
        check_specs=checks,
        partitions_def=batches,
        group_name="corpus",
        can_subset=True,
        pool="gpu" if settings.has_vlm else "cpu",
    )(process_batch)
