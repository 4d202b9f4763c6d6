"""Finds runs in an instance, which may hold other people's too."""

import dagster as dg

from assets.partitions import PARTITION_TAG
from assets.stages import STAGES
from orchestration.jobs import batch_job

UNFINISHED = dg.RunsFilter(
    statuses=[
        dg.DagsterRunStatus.QUEUED,
        dg.DagsterRunStatus.NOT_STARTED,
        dg.DagsterRunStatus.STARTING,
        dg.DagsterRunStatus.STARTED,
        dg.DagsterRunStatus.CANCELING,
    ]
)


def of_batch(name: str) -> dg.RunsFilter:
    return dg.RunsFilter(tags={PARTITION_TAG: name})


def all_runs(
    instance: dg.DagsterInstance, which: dg.RunsFilter | None = None, limit: int | None = None
) -> list[dg.DagsterRun]:
    """Newest first."""
    return [record.dagster_run for record in instance.get_run_records(which, limit)]


def batch_runs(
    instance: dg.DagsterInstance, which: dg.RunsFilter | None = None, limit: int | None = None
) -> list[dg.RunRecord]:
    """Those of our partitioned assets, newest first."""
    keys = {stage.key for stage in STAGES}
    return [
        record
        for record in instance.get_run_records(which, limit)
        if PARTITION_TAG in (run := record.dagster_run).tags
        and (run.job_name == batch_job.name or keys & set(run.asset_selection or ()))
    ]


def fail_dead_run(instance: dg.DagsterInstance, run: dg.DagsterRun, reason: str) -> None:
    """Frees its partition and its pool's slot. Dagster's public API could only delete it, log and all."""
    instance.report_run_failed(run, reason)
