"""`pagemend ui`: Dagster's webserver and daemon on the workspace's own instance."""

import argparse
import os
import signal
import socket
import subprocess
import sys

from pagereader.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="WORKSPACE")
    parser.add_argument("--port", type=int, default=3000, help="on 127.0.0.1 (default: 3000)")


def run(arguments: argparse.Namespace) -> int:
    import yaml

    from orchestration.instance import dagster_home, open_instance
    from pagemend.engines.vlm import hold_servers
    from pagemend.workspace import Workspace

    workspace = Workspace.open(arguments.workspace)
    try:
        socket.create_server(("127.0.0.1", arguments.port)).close()
    except (OSError, OverflowError) as error:
        raise UsageError(f"port {arguments.port} cannot be used; choose another with --port") from error
    with open_instance(workspace):  # Opening it clears the runs of killed commands.
        home = dagster_home(workspace)
    module = {"module_name": "orchestration.definitions", "location_name": "pagemend"}
    (home / "workspace.yaml").write_text(yaml.safe_dump({"load_from": [{"python_module": module}]}))
    command = [sys.executable, "-m", "dagster", "dev", "--host", "127.0.0.1", "--port", str(arguments.port)]
    environment = {
        "DAGSTER_HOME": str(home),
        "PAGEMEND_WORKSPACE": workspace.location,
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
        return 1 if dagster.wait() else 0
