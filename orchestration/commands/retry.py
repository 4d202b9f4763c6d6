"""`pagemend retry`: a backfill of red and unfinished batches, and of pages that the VLM missed."""

import argparse

from orchestration.options import add_setting_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="WORKSPACE")
    parser.add_argument(
        "--again",
        action="append",
        default=[],
        metavar="GLOB",
        help="also convert anew the documents whose path matches; a VLM is paid for their pages again",
    )
    add_setting_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from orchestration.configuring import configured_engines
    from pagemend.evaluation.summary import describe, summarise
    from pagemend.workspace import Workspace
    from pagemend.workspace.scanning.retrying import queue_retries

    workspace = Workspace.open(arguments.workspace)
    with configured_engines(workspace, arguments) as engines:
        engines.pool.warm(2)  # They start up while Dagster is imported.
        queue_retries(workspace, arguments.again)
        from orchestration.local_runs import local_runs

        with local_runs(workspace, engines) as runs:
            left_pending = runs.convert(["pending", "failed"])
    summary = summarise(workspace)
    print(describe(summary))
    if left_pending:
        raise left_pending
    return summary.exit_status
