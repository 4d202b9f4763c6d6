"""The schedule that scans, and the sensors that launch what follows from a scan."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

import dagster as dg

from assets.heartbeat import has_gone_silent
from assets.partitions import PARTITION_TAG, register
from orchestration.jobs import batch_job, scan_job, tests_job
from orchestration.runs import UNFINISHED, batch_runs, fail_dead_run, of_batch
from pagemend.workspace import Workspace

NIGHTLY = "0 2 * * *"
MOST_RUNS_WAITING = 200  # Keeps a tick short when one scan makes thousands of batches.
FIRST_PAUSE_SECONDS = 30
LONGEST_PAUSE_SECONDS = 3600
NAMED_BATCHES = 5
IN_WORK = "In work"
PAUSED = "Stopped short, and launched again after a pause"
TERMINATED = "Terminated, and left pending until you materialize it or run `pagemend retry`"


def refresh_schedule(cron: str | None) -> dg.ScheduleDefinition:
    """On from the start only where the user has set a schedule."""
    return dg.ScheduleDefinition(
        name="refresh",
        job=scan_job,
        cron_schedule=cron or NIGHTLY,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING if cron else dg.DefaultScheduleStatus.STOPPED,
        description="Scans the sources. `pagemend convert --set schedule=CRON` changes the times. "
        "`pagemend ui` notices that; any other Dagster does when you reload the definitions.",
    )


@dg.sensor(job=batch_job, minimum_interval_seconds=5, default_status=dg.DefaultSensorStatus.RUNNING)
def pending_batches(
    context: dg.SensorEvaluationContext, workspace: dg.ResourceParam[Workspace]
) -> list[dg.RunRequest] | dg.SkipReason:
    """Launches each batch that is not yet published, and launches it again after a crash or an outage."""
    pending = workspace.ledger.pending_batches()
    register(context.instance, workspace.ledger.batch_names())
    held = defaultdict(list, {IN_WORK: sorted(set(_busy_batches(context.instance)))})
    requests: list[dg.RunRequest] = []
    for name in sorted(set(pending) - set(held[IN_WORK])):
        if len(requests) + len(held[IN_WORK]) >= MOST_RUNS_WAITING:
            break
        runs = batch_runs(context.instance, of_batch(name))
        if runs and runs[0].dagster_run.status == dg.DagsterRunStatus.CANCELED:
            held[TERMINATED].append(name)
        elif runs and not _is_due(runs):
            held[PAUSED].append(name)
        else:
            requests.append(dg.RunRequest(run_key=f"{name}/{len(runs)}", partition_key=name))
    reasons = [f"{why}: {_listed(batches)}." for why, batches in held.items() if batches]
    return requests or dg.SkipReason(" ".join(reasons) or "No batch is waiting.")


@dg.sensor(job=tests_job, minimum_interval_seconds=30, default_status=dg.DefaultSensorStatus.RUNNING)
def finished_refreshes(workspace: dg.ResourceParam[Workspace]) -> dg.RunRequest | dg.SkipReason:
    """Runs the user's own tests once every batch of a refresh or backfill is published."""
    if not workspace.settings.tests:
        return dg.SkipReason("The setting `tests` names no folder.")
    if workspace.ledger.pending_batches():
        return dg.SkipReason("A batch is still pending.")
    [latest] = workspace.ledger.query("SELECT max(completed_at) AS moment FROM completion_rows")
    return dg.RunRequest(run_key=str(latest["moment"]))


def _busy_batches(instance: dg.DagsterInstance) -> Iterator[str]:
    for record in batch_runs(instance, UNFINISHED):
        run = record.dagster_run
        if run.status == dg.DagsterRunStatus.STARTED and has_gone_silent(instance, record):
            fail_dead_run(instance, run, "Its worker has gone silent. The batch will be launched again.")
        yield run.tags[PARTITION_TAG]


def _is_due(runs: Sequence[dg.RunRecord]) -> bool:
    last = runs[0]
    if last.start_time is None:  # It waited for a worker, which says nothing against the batch.
        return time.time() > last.create_timestamp.timestamp() + FIRST_PAUSE_SECONDS
    tries = sum(run.start_time is not None for run in runs)
    pause = min(LONGEST_PAUSE_SECONDS, FIRST_PAUSE_SECONDS << (tries - 1))
    return time.time() > last.update_timestamp.timestamp() + pause


def _listed(batches: Sequence[str]) -> str:
    rest = len(batches) - NAMED_BATCHES
    return ", ".join(batches[:NAMED_BATCHES]) + f" and {rest:,} more" * (rest > 0)
