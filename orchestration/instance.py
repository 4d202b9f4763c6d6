"""The Dagster instance that belongs to a workspace."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import dagster as dg
import yaml
from filelock import Timeout

from assets.partitions import PARTITION_TAG
from orchestration.pruning import dagster_home, prune_runs
from orchestration.runs import UNFINISHED, all_runs, fail_dead_run
from pagemend.workspace import Workspace
from pagemend.workspace.processing import BATCHES_AT_ONCE

OWNER_TAG = "pagemend/owner"
CONFIGURATION = {
    "telemetry": {"enabled": False},
    "nux": {"enabled": False},  # The pop-up that asks for an email address.
    "concurrency": {
        "pools": {"default_limit": BATCHES_AT_ONCE, "granularity": "run"},
        "runs": {
            "tag_concurrency_limits": [
                {"key": PARTITION_TAG, "value": {"applyLimitPerUniqueValue": True}, "limit": 1},
                # Dagster makes a pool when a run first waits for it, and ignores its limit that once.
                {"key": PARTITION_TAG, "limit": BATCHES_AT_ONCE},
            ]
        },
    },
    "retention": {"sensor": {"purge_after_days": 2}, "schedule": {"purge_after_days": 90}},
    "python_logs": {"managed_python_loggers": ["pagemend"], "python_log_level": "INFO"},
}


def _event_log(folder: object) -> dict[str, object]:
    """One file for all runs. Dagster's default makes a database for each, which takes a third of a second."""
    storage = {"module": "dagster._core.storage.event_log", "class": "ConsolidatedSqliteEventLogStorage"}
    return {"event_log_storage": storage | {"config": {"base_dir": folder}}}


def _load(home: Path) -> dg.DagsterInstance:
    """The `dagster.yaml` is written once, and is the user's from then on."""
    ready = home / "ready"
    if not ready.exists():  # Dagster cannot open databases whose making was cut short.
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir(parents=True)
        (home / "dagster.yaml").write_text(
            yaml.safe_dump(CONFIGURATION | _event_log({"env": "DAGSTER_HOME"}))
        )
    # The command line prints notices and errors itself, and its output is not Dagster's to capture.
    no_capture = {
        "module": "dagster._core.storage.noop_compute_log_manager",
        "class": "NoOpComputeLogManager",
    }
    overrides = {"python_logs": {}, "compute_logs": no_capture} | _event_log(str(home))
    instance = dg.DagsterInstance.local_temp(str(home), overrides=overrides)
    ready.touch()
    return instance


@contextmanager
def open_instance(workspace: Workspace) -> Iterator[tuple[dg.DagsterInstance, dict[str, str]]]:
    """The instance, and the tags by which a later command can tell whether our runs are still alive."""
    owner = f"owner-{uuid.uuid4().hex}"
    with workspace.lock("instance"):
        instance = _load(dagster_home(workspace))
        _clear_dead_runs(instance, workspace)
        prune_runs(instance, workspace)
    lock = workspace.lock(owner)
    with instance, lock:
        try:
            yield instance, {OWNER_TAG: owner}
        finally:
            Path(lock.lock_file).unlink(missing_ok=True)


def _clear_dead_runs(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    for run in all_runs(instance, UNFINISHED):
        if owner := run.tags.get(OWNER_TAG):
            with suppress(Timeout), workspace.lock(owner).acquire(blocking=False):
                fail_dead_run(instance, run, "The command that made this run was killed.")
