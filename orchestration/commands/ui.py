"""`pagemend ui`: Dagster's webserver and daemon on the workspace's own instance."""

import argparse
import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pagereader.errors import PagemendError, UsageError

if TYPE_CHECKING:
    from pagemend.workspace import Workspace

LOCATION = "pagemend"
LOOK_SECONDS = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="WORKSPACE")
    parser.add_argument("--port", type=int, default=3000, help="on 127.0.0.1 (default: 3000)")


def run(arguments: argparse.Namespace) -> int:
    import yaml

    from assets.paths import FOLDER_VARIABLE
    from orchestration.instance import open_instance
    from orchestration.pruning import dagster_home
    from pagemend.engines.vlm import hold_servers
    from pagemend.workspace import Workspace

    workspace = Workspace.open(arguments.workspace)
    try:
        socket.create_server(("127.0.0.1", arguments.port)).close()
    except (OSError, OverflowError) as error:
        raise UsageError(f"port {arguments.port} cannot be used; choose another with --port") from error
    with open_instance(workspace):  # Opening it clears the runs of killed commands.
        home = dagster_home(workspace)
    module = {"module_name": "orchestration.definitions", "location_name": LOCATION}
    (home / "workspace.yaml").write_text(yaml.safe_dump({"load_from": [{"python_module": module}]}))
    command = [sys.executable, "-m", "dagster", "dev", "--host", "127.0.0.1", "--port", str(arguments.port)]
    environment = {
        "DAGSTER_HOME": str(home),
        "PAGEMEND_WORKSPACE": workspace.location,
        FOLDER_VARIABLE: str(Path.cwd()),
        "PYTHONWARNINGS": "ignore",
    }
    print(f"Dagster's UI is starting at http://127.0.0.1:{arguments.port}. Ctrl-C stops it.", file=sys.stderr)
    # A shell ignores SIGINT in background jobs. Dagster would inherit that, and never stop.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Dagster imports from its working directory, so that must not be the user's.
    with (
        hold_servers(workspace.settings),
        subprocess.Popen(
            [*command, "--log-level", "warning"], cwd=home, env=os.environ | environment
        ) as dagster,
    ):
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: dagster.send_signal(signal.SIGINT))
        while True:
            with suppress(subprocess.TimeoutExpired):
                return 1 if dagster.wait(LOOK_SECONDS) else 0
            workspace = _reloaded(workspace, arguments.port)


def _reloaded(loaded: "Workspace", port: int) -> "Workspace":
    """The schedule, the pool and the resources show the settings as they were when Dagster loaded them."""
    from pagemend.workspace import Workspace

    try:
        current = Workspace(loaded.location)
    except (PagemendError, OSError):
        return loaded
    if current.settings == loaded.settings:
        return loaded
    from dagster_graphql import DagsterGraphQLClient, DagsterGraphQLClientError

    try:
        DagsterGraphQLClient("127.0.0.1", port).reload_repository_location(LOCATION)
    except DagsterGraphQLClientError:  # It is still starting, or is stopping.
        return loaded
    print("The workspace's settings have changed, and Dagster has reloaded them.", file=sys.stderr)
    return current
