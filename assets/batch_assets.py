"""The five partitioned assets.

They are one step, in which each page flows as far as the last asset that was asked for. Finished work is
skipped, so backfilling just a red `published_corpus` runs the repair again.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import dagster as dg

from assets.heartbeat import heartbeat
from assets.metadata import StageReport, table
from assets.partitions import batches
from assets.source_documents import source_documents
from assets.stages import BatchView
from pagemend.engines.roster import Engines
from pagemend.flow import Step
from pagemend.progress import Progress
from pagemend.workspace import Workspace
from pagemend.workspace.batch import Batch
from pagemend.workspace.processing import Processor

GPU_POOL = "gpu"


class FailedPagesError(dg.Failure):
    """The batch is published, and its partition is red."""


class Stage(NamedTuple):
    asset: str
    step: Step
    report: Callable[[BatchView], StageReport]
    check: str
    kinds: set[str]
    description: str


STAGES = [
    Stage("ingested_pages", "gather", BatchView.ingested, "every_page_opens", {"pdfium"},
          "Each page's evidence: positioned text, images, ink, and whether its text layer can be trusted."),
    Stage("converted_pages", "audit", BatchView.converted, "every_call_finished", {"vllm"},
          "A first answer for each page, from the VLM or a built-in engine as its route says."),
    Stage("page_audits", "audit", BatchView.audited, "first_answers_pass", {"python"},
          "Each answer checked against its page's evidence, with located findings."),
    Stage("repaired_pages", "mend", BatchView.repaired, "every_fault_mended", {"mineru"},
          "Failed pages alone, taken through VLM retries, MinerU and the built-in engines."),
    Stage("published_corpus", "mend", BatchView.published, "no_failed_pages", {"markdown", "duckdb"},
          "Markdown, Dolma JSONL and ledger rows. Red while pages remain failed."),
]  # fmt: skip
_UPSTREAM = [source_documents.key, *(dg.AssetKey(stage.asset) for stage in STAGES)]

with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
    _CHECKS = [dg.AssetCheckSpec(stage.check, asset=stage.asset, partitions_def=batches) for stage in STAGES]


@dg.multi_asset(
    specs=[
        dg.AssetSpec(
            stage.asset, deps=[upstream], description=stage.description, kinds=stage.kinds, skippable=True
        )
        for stage, upstream in zip(STAGES, _UPSTREAM, strict=False)
    ],
    check_specs=_CHECKS,
    partitions_def=batches,
    group_name="corpus",
    can_subset=True,
    pool=GPU_POOL,
)
def process_batch(
    context: dg.AssetExecutionContext,
    workspace: dg.ResourceParam[Workspace],
    engines: dg.ResourceParam[Engines],
    progress: dg.ResourceParam[Progress],
    processor: dg.ResourceParam[Processor],
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    checked = {check.asset_key for check in context.selected_asset_check_keys}
    wanted = checked | context.selected_asset_keys
    last = max(index for index, stage in enumerate(STAGES) if dg.AssetKey(stage.asset) in wanted)
    batch = Batch(context.partition_key, context.run.run_id, workspace, engines, progress)
    with heartbeat(context.instance, batch.run_id):
        processor.finish(batch, STAGES[last].step)
    view = BatchView(batch)
    for stage in STAGES[: last + 1]:
        key, (metadata, faults) = dg.AssetKey(stage.asset), stage.report(view)
        found: dict[str, Any] = {"faults": len(faults), "first faults": table(faults)}
        red = stage is STAGES[-1] and bool(faults)
        if key in context.selected_asset_keys and not red:
            yield dg.MaterializeResult(asset_key=key, metadata=metadata)
        if key in checked:
            severity = dg.AssetCheckSeverity.ERROR if red else dg.AssetCheckSeverity.WARN
            yield dg.AssetCheckResult(asset_key=key, passed=not faults, severity=severity, metadata=found)
        if red:
            context.log_event(dg.AssetObservation(key, partition=batch.name, metadata=metadata | found))
            message = f"Published, but {len(faults)} pages remain failed. A backfill works on those alone."
            raise FailedPagesError(message, metadata=found, allow_retries=False)
