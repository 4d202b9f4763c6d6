"""Keeps any Dagster instance in step with the ledger, which outlives it and has other writers."""

import itertools
import os
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import dagster as dg

from assets.batch_assets import process_batch
from assets.batch_view import BatchView, state_of
from assets.metadata import Row, version_of
from assets.partitions import PARTITION_TAG, batches, register
from assets.refresh_view import last_refresh, quarantine_check, refresh_metadata
from assets.source_documents import source_documents
from assets.stage_report import DATA_VERSION_TAG, Event, StageReport
from assets.stages import PUBLISHED, REPAIRED, STAGES
from orchestration.jobs import batch_job, scan_job
from orchestration.pruning import dagster_home, prune_runs
from orchestration.runs import UNFINISHED, all_runs, batch_runs, of_batch
from pagemend.workspace import Workspace

TICK_SECONDS = 20  # Dagster gives a sensor 60. The next tick goes on.
RUNS_AT_ONCE = 4  # So that they hold up no real work for long.
FEW_BATCHES = 50  # A run costs seconds, and a report with none a fraction of one.
RECENT_RUNS, EVENTS_IN_A_FETCH = 200, 1000
GREEN, RED = dg.AssetPartitionStatus.MATERIALIZED, dg.AssetPartitionStatus.FAILED
REPORT_ONLY = {"ops": {process_batch.__name__: {"config": {"report_only": True}}}}


@dg.sensor(job=batch_job, minimum_interval_seconds=15, default_status=dg.DefaultSensorStatus.RUNNING)
def ledger_changes(
    context: dg.SensorEvaluationContext, workspace: dg.ResourceParam[Workspace]
) -> list[dg.RunRequest] | dg.SkipReason:
    """Reports the published batches that this instance has not seen, or that have changed since.

    Only a run can turn a partition red, take down an earlier run's failure, or colour a check's partition.
    The runs of this sensor work on no page.
    """
    instance, deadline = context.instance, time.monotonic() + TICK_SECONDS
    if Path(os.environ.get("DAGSTER_HOME", "")).resolve() == dagster_home(workspace).resolve():
        prune_runs(instance, workspace)  # Any other instance is the user's, and so is its history.
    published = workspace.ledger.query("SELECT * FROM batches WHERE status <> 'pending' ORDER BY batch DESC")
    register(instance, [row["batch"] for row in published])
    for event in _missed_refresh(instance, workspace):
        instance.report_runless_asset_event(event)
    busy = [record.dagster_run for record in batch_runs(instance, UNFINISHED)]
    in_work = {run.tags[PARTITION_TAG] for run in busy}
    outdated = list(_outdated(instance, [row for row in published if row["batch"] not in in_work]))
    room = RUNS_AT_ONCE - sum(run.run_config == REPORT_ONLY for run in busy)
    requests: list[dg.RunRequest] = []
    never_materialized: list[BatchView] = []
    for row in itertools.takewhile(lambda _: time.monotonic() < deadline, outdated):
        name, is_red = row["batch"], row["status"] == "failed"
        runs = [each.dagster_run for each in batch_runs(instance, of_batch(name))]
        key = _new_run_key(row, runs) if is_red or (runs and _wants_a_run(runs[0], len(outdated))) else None
        if key and len(requests) < room:
            requests.append(dg.RunRequest(key, REPORT_ONLY, partition_key=name))
            if is_red and not _was_materialized(instance, name):
                never_materialized.append(BatchView(workspace, name))
        elif not key and not is_red:
            _report(instance, BatchView(workspace, name))
    for view in never_materialized:  # Last, since each is green until Dagster has queued its run.
        _report(instance, view)
    return requests or dg.SkipReason(f"Batches that differed from the ledger: {len(outdated):,}.")


def _missed_refresh(instance: dg.DagsterInstance, workspace: Workspace) -> Iterator[Event]:
    key, version = source_documents.key, last_refresh(workspace)
    running = all_runs(instance, UNFINISHED)
    if any(run.job_name == scan_job.name or key in (run.asset_selection or ()) for run in running):
        return
    records = [*instance.fetch_materializations(key, 1).records, *instance.fetch_observations(key, 1).records]
    known = [_metadata(record).get("refresh") for record in records]
    if version != "empty" and dg.MetadataValue.text(version) not in known:
        sql = "SELECT DISTINCT batch FROM history WHERE scan_id = ?"
        made = [row["batch"] for row in workspace.ledger.stream(sql, [version.partition(".")[2]])]
        metadata = refresh_metadata(workspace, made) | {"refresh": version}
        yield dg.AssetMaterialization(key, metadata=metadata, tags={DATA_VERSION_TAG: version})
        yield dg.AssetCheckEvaluation(key, **quarantine_check(workspace))


def _outdated(instance: dg.DagsterInstance, published: list[Row]) -> Iterator[Row]:
    names = [row["batch"] for row in published]
    statuses = [instance.get_status_by_partition(stage.key, names, batches) or {} for stage in STAGES]
    reported = _last_metadata(instance, REPAIRED.key)  # The last asset that a red batch's run materializes.
    recent = (each.dagster_run for each in reversed(batch_runs(instance, limit=RECENT_RUNS)))
    ended_partial = {run.tags[PARTITION_TAG]: _is_partial(run) for run in recent}
    for row in published:
        name, is_red = row["batch"], row["status"] == "failed"
        colours = [GREEN] * (len(STAGES) - 1) + [RED if is_red else GREEN]
        if (
            not state_of(row).items() <= reported.get(name, {}).items()
            or [each.get(name) for each in statuses] != colours
            or ended_partial.get(name)
            or (is_red and not _was_materialized(instance, name))
        ):
            yield row


def _wants_a_run(last: dg.DagsterRun, outdated: int) -> bool:
    return outdated <= FEW_BATCHES or last.is_failure or _is_partial(last)


def _is_partial(run: dg.DagsterRun) -> bool:
    return 0 < len(run.asset_selection or ()) < len(STAGES)


def _was_materialized(instance: dg.DagsterInstance, batch: str) -> bool:
    """Until then, the UI shows nothing that was observed of a red partition, not even its failed pages."""
    return bool(instance.fetch_materializations(dg.AssetRecordsFilter(PUBLISHED.key, [batch]), 1).records)


def _new_run_key(batch: Row, runs: list[dg.DagsterRun]) -> str | None:
    """None if such a run has ended since the last change, so that nothing can make this loop."""
    others = [
        run for run in runs if run.run_config != REPORT_ONLY or run.status == dg.DagsterRunStatus.CANCELED
    ]
    key = f"{batch['batch']}/{version_of((batch, [run.run_id for run in others[:1]]))}"
    return None if any(run.tags.get("dagster/run_key") == key for run in runs) else key


def _report(instance: dg.DagsterInstance, view: BatchView) -> None:
    for report in [StageReport(stage, view) for stage in STAGES]:
        instance.report_runless_asset_event(report.materialization(instance))
        instance.report_runless_asset_event(report.evaluation())


def _last_metadata(instance: dg.DagsterInstance, key: dg.AssetKey) -> dict[str | None, Mapping[str, Any]]:
    """By partition."""
    found, cursor, has_more = dict[str | None, Mapping[str, Any]](), None, True
    while has_more:
        records, cursor, has_more = instance.fetch_materializations(key, EVENTS_IN_A_FETCH, cursor)
        for record in records:
            found.setdefault(record.partition_key, _metadata(record))
    return found


def _metadata(record: dg.EventLogRecord) -> Mapping[str, Any]:
    event = record.asset_materialization or record.asset_observation
    return event.metadata if event else {}
