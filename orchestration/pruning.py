"""Deletes runs from a workspace's own Dagster instance: old ones, and those that quote forgotten files."""

import shutil
import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

import dagster as dg

from assets.partitions import PARTITION_TAG
from orchestration.jobs import batch_job, scan_job, tests_job
from orchestration.runs import all_runs
from pagemend.workspace import Workspace

KEPT_RUNS = 100
WEIGHED_RUNS = 100  # Runs pass through this window as they age, so the cost stays flat.
# Dagster's own deletion leaves check results, each asset's last event, and the events of no run.
_LEFTOVERS = """
    DELETE FROM event_logs WHERE run_id = '';
    DELETE FROM asset_event_tags WHERE event_id NOT IN (SELECT id FROM event_logs);
    DELETE FROM asset_check_executions WHERE run_id NOT IN (SELECT run_id FROM event_logs);
    UPDATE asset_keys SET last_materialization = NULL, cached_status_data = NULL;"""


def dagster_home(workspace: Workspace) -> Path:
    return workspace.state / "dagster"


def prune_runs(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """Deletes the older runs of scans, tests and packed batches. The ledger has all that they did."""
    packed = workspace.ledger.files.catalogue().writers
    runs = all_runs(instance, limit=KEPT_RUNS + WEIGHED_RUNS)
    newest = {run.tags.get(PARTITION_TAG): run for run in reversed(runs)}
    for run in runs[KEPT_RUNS:]:
        batch = run.tags.get(PARTITION_TAG)
        is_red = run.is_failure and newest[batch] is run  # Only a failed run can keep its partition red.
        is_small = run.job_name == batch_job.name and batch in packed and not is_red
        if run.is_finished and (is_small or run.job_name in (scan_job.name, tests_job.name)):
            _delete(instance, workspace, run)


def erase_runs(instance: dg.DagsterInstance, workspace: Workspace, batches: Collection[str]) -> int:
    """Those of these batches and of none, and gives their number. The sensor restores what still stands."""
    erased = {None, *batches}
    runs = [run for run in all_runs(instance) if run.tags.get(PARTITION_TAG) in erased]
    for run in runs:
        _delete(instance, workspace, run)
    for file, first in (("event_log.db", _LEFTOVERS), ("history/runs.db", "")):
        connection = sqlite3.connect(dagster_home(workspace) / file, timeout=60, isolation_level=None)
        with closing(connection):  # Free pages and the write-ahead log would keep the text.
            connection.executescript(f"{first} VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")
    return len(runs)


def _delete(instance: dg.DagsterInstance, workspace: Workspace, run: dg.DagsterRun) -> None:
    """With what it printed, which Dagster would leave."""
    instance.delete_run(run.run_id)
    shutil.rmtree(dagster_home(workspace) / "storage" / run.run_id, ignore_errors=True)
