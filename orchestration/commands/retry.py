"""`pagemend retry`: a backfill of the red and the unfinished batches."""

import argparse

from orchestration.options import add_setting_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="WORKSPACE")
    add_setting_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from orchestration.configuring import configured_engines
    from orchestration.summary import describe, summarise
    from pagemend.workspace import Workspace

    workspace = Workspace.open(arguments.workspace)
    with configured_engines(workspace, arguments) as engines:
        engines.pool.warm(2)  # They start up while Dagster is imported.
        from orchestration.local_runs import local_runs

        with local_runs(workspace, engines) as runs:
            left_pending = runs.convert(["pending", "failed"])
    summary = summarise(workspace)
    print(describe(summary))
    if left_pending:
        raise left_pending
    return summary.exit_status
