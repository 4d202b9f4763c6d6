"""The Dagster instance that belongs to a workspace."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg
import yaml
from filelock import Timeout

from orchestration.automation import PARTITION_TAG, UNFINISHED
from resources.workspace import Workspace

OWNER_TAG = "pagemend/owner"
CONFIGURATION = {
    "telemetry": {"enabled": False},
    "concurrency": {
        # Two batches at once keep a GPU busy while one of them is reading or publishing.
        "pools": {"default_limit": 2, "granularity": "run"},
        "runs": {
            "tag_concurrency_limits": [
                {"key": PARTITION_TAG, "value": {"applyLimitPerUniqueValue": True}, "limit": 1}
            ]
        },
    },
    "python_logs": {"managed_python_loggers": ["pagemend"], "python_log_level": "INFO"},
}


def dagster_home(workspace: Workspace) -> Path:
    """Its `dagster.yaml` is written once, and is the user's from then on."""
    home = workspace.state / "dagster"
    if not (home / "dagster.yaml").exists():
        home.mkdir(parents=True, exist_ok=True)
        draft = home / f"{uuid.uuid4().hex}.yaml"
        draft.write_text(yaml.safe_dump(CONFIGURATION))
        draft.replace(home / "dagster.yaml")
    return home


@contextmanager
def open_instance(workspace: Workspace) -> Iterator[tuple[dg.DagsterInstance, dict[str, str]]]:
    """The instance, and the tags by which a later command can tell whether our runs are still alive."""
    owner = f"owner-{uuid.uuid4().hex}"
    with workspace.lock("instance"):
        # The command line prints notices and errors itself, and its output is not Dagster's to capture.
        quiet = {
            "python_logs": {},
            "compute_logs": {
                "module": "dagster._core.storage.noop_compute_log_manager",
                "class": "NoOpComputeLogManager",
            },
        }
        instance = dg.DagsterInstance.local_temp(str(dagster_home(workspace)), overrides=quiet)
        _clear_dead_runs(instance, workspace)
    lock = workspace.lock(owner)
    with instance, lock:
        try:
            yield instance, {OWNER_TAG: owner}
        finally:
            Path(lock.lock_file).unlink(missing_ok=True)


def _clear_dead_runs(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    """With pools counted by run, ending a run frees its slot too."""
    for run in instance.get_runs(dg.RunsFilter(statuses=UNFINISHED)):
        if owner := run.tags.get(OWNER_TAG):
            try:
                with workspace.lock(owner).acquire(blocking=False):
                    instance.report_run_failed(run, "The command that made this run was killed.")
            except Timeout:
                continue
