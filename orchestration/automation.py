"""The schedule that scans, and the sensors that launch what follows from a scan."""

import time
from collections.abc import Iterator, Sequence

import dagster as dg

from assets.batch_assets import process_batch
from assets.heartbeat import has_gone_silent
from assets.partitions import register
from orchestration.jobs import batch_job, scan_job, tests_job
from pagemend.workspace import Workspace

NIGHTLY = "0 2 * * *"
MOST_RUNS_WAITING = 200  # Keeps a tick short when one scan makes thousands of batches.
FIRST_PAUSE_SECONDS = 30
LONGEST_PAUSE_SECONDS = 3600
PARTITION_TAG = "dagster/partition"
UNFINISHED = [
    dg.DagsterRunStatus.QUEUED,
    dg.DagsterRunStatus.NOT_STARTED,
    dg.DagsterRunStatus.STARTING,
    dg.DagsterRunStatus.STARTED,
    dg.DagsterRunStatus.CANCELING,
]


def refresh_schedule(cron: str | None) -> dg.ScheduleDefinition:
    """On from the start only where the user has set a schedule."""
    return dg.ScheduleDefinition(
        name="refresh",
        job=scan_job,
        cron_schedule=cron or NIGHTLY,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING if cron else dg.DefaultScheduleStatus.STOPPED,
    )


@dg.sensor(job=batch_job, minimum_interval_seconds=5, default_status=dg.DefaultSensorStatus.RUNNING)
def pending_batches(
    context: dg.SensorEvaluationContext, workspace: dg.ResourceParam[Workspace]
) -> list[dg.RunRequest] | dg.SkipReason:
    """Launches each batch that is not yet published, and launches it again after a crash or an outage."""
    names = workspace.ledger.batch_names()
    register(context.instance, names)
    busy = list(_busy_batches(context.instance))
    requests: list[dg.RunRequest] = []
    for name in sorted(set(names) - workspace.ledger.completed_batches() - set(busy)):
        if len(requests) + len(busy) >= MOST_RUNS_WAITING:
            break
        runs = _batch_runs(context.instance, dg.RunsFilter(tags={PARTITION_TAG: name}))
        if not runs or _is_due(runs):
            requests.append(dg.RunRequest(run_key=f"{name}/{len(runs)}", partition_key=name))
    return requests or dg.SkipReason("No batch is waiting.")


@dg.sensor(job=tests_job, minimum_interval_seconds=30, default_status=dg.DefaultSensorStatus.RUNNING)
def finished_refreshes(workspace: dg.ResourceParam[Workspace]) -> dg.RunRequest | dg.SkipReason:
    """Runs the user's own tests once every batch of a refresh or backfill is published."""
    if not workspace.settings.tests:
        return dg.SkipReason("The setting `tests` names no folder.")
    if set(workspace.ledger.batch_names()) - workspace.ledger.completed_batches():
        return dg.SkipReason("A batch is still pending.")
    [latest] = workspace.ledger.query("SELECT max(completed_at) AS moment FROM completion_rows")
    return dg.RunRequest(run_key=str(latest["moment"]))


def _batch_runs(instance: dg.DagsterInstance, which: dg.RunsFilter) -> list[dg.RunRecord]:
    """Newest first. The instance may hold other people's partitioned runs."""
    return [
        record
        for record in instance.get_run_records(which)
        if PARTITION_TAG in (run := record.dagster_run).tags
        and (run.job_name == batch_job.name or process_batch.keys & set(run.asset_selection or ()))
    ]


def _busy_batches(instance: dg.DagsterInstance) -> Iterator[str]:
    for record in _batch_runs(instance, dg.RunsFilter(statuses=UNFINISHED)):
        run = record.dagster_run
        if run.status == dg.DagsterRunStatus.STARTED and has_gone_silent(record):
            instance.report_run_failed(run, "Its worker has gone silent. The batch will be launched again.")
        yield run.tags[PARTITION_TAG]


def _is_due(runs: Sequence[dg.RunRecord]) -> bool:
    last = runs[0]
    if last.dagster_run.status == dg.DagsterRunStatus.CANCELED:
        return False  # Someone stopped it on purpose.
    if last.start_time is None:  # It waited for a worker, which says nothing against the batch.
        return time.time() > last.create_timestamp.timestamp() + FIRST_PAUSE_SECONDS
    tries = sum(run.start_time is not None for run in runs)
    pause = min(LONGEST_PAUSE_SECONDS, FIRST_PAUSE_SECONDS << (tries - 1))
    return time.time() > last.update_timestamp.timestamp() + pause
