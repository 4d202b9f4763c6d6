"""Keeps a workspace's own Dagster instance from growing with every small refresh."""

import shutil
from pathlib import Path

import dagster as dg

from orchestration.automation import PARTITION_TAG
from orchestration.jobs import batch_job, scan_job, tests_job
from pagemend.workspace import Workspace

KEPT_RUNS = 100
WEIGHED_RUNS = 100  # Runs pass through this window as they age, so the cost stays flat.


def delete_run(instance: dg.DagsterInstance, run_id: str) -> None:
    """With what it printed, which Dagster would leave."""
    instance.delete_run(run_id)
    shutil.rmtree(Path(instance.root_directory, "storage", run_id), ignore_errors=True)


def prune_runs(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """Deletes the older runs of scans, tests and packed batches. The ledger has all that they did."""
    if not Path(instance.root_directory).resolve().is_relative_to(workspace.state.resolve()):
        return  # It is the user's, and so is its history.
    packed = workspace.ledger.files.catalogue().writers
    runs = [record.dagster_run for record in instance.get_run_records(limit=KEPT_RUNS + WEIGHED_RUNS)]
    newest = {run.tags.get(PARTITION_TAG): run for run in reversed(runs)}
    for run in runs[KEPT_RUNS:]:
        batch = run.tags.get(PARTITION_TAG)
        is_red = run.is_failure and newest[batch] is run  # Only a failed run can keep its partition red.
        is_small = run.job_name == batch_job.name and batch in packed and not is_red
        if run.is_finished and (is_small or run.job_name in (scan_job.name, tests_job.name)):
            delete_run(instance, run.run_id)
