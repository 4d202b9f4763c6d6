"""`pagemend convert`: a scan, then every batch that is not yet published."""

import argparse

from conversion.errors import PagemendError, UsageError
from orchestration.options import add_setting_arguments

MOST_SCANS = 3  # A file that changes while it is read gets this many chances to hold still.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="a file, folder, glob or s3:// prefix (default: those that the workspace remembers)",
    )
    parser.add_argument("--out", required=True, metavar="WORKSPACE", help="a folder or s3:// prefix")
    parser.add_argument(
        "--scan-only", action="store_true", help="make the batches, and leave them to Dagster's sensor"
    )
    add_setting_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from orchestration.configuring import configured_engines
    from orchestration.summary import describe, summarise
    from resources.sources import absolute, check_reachable
    from resources.workspace import Workspace

    workspace = Workspace(arguments.out)
    sources = [absolute(source) for source in arguments.sources]
    if not sources and not workspace.settings.sources:
        raise UsageError("give a SOURCE: a file, folder, glob or s3:// prefix")
    for source in set(sources) - set(workspace.settings.sources):
        check_reachable(source)
    with configured_engines(workspace, arguments) as engines:
        from orchestration.local_runs import local_runs

        with local_runs(workspace, engines) as runs:
            for _ in range(MOST_SCANS):
                problem: PagemendError | None = None
                try:
                    runs.scan(sources)
                except PagemendError as error:
                    problem = error  # The other sources' batches still get converted.
                left_pending = None if arguments.scan_only else runs.convert(["pending"])
                if problem or not left_pending:
                    break
    if problem and not workspace.ledger.batch_names():
        raise problem
    summary = summarise(workspace)
    print(describe(summary))
    if unfinished := problem or left_pending:
        raise unfinished
    return 0 if arguments.scan_only else summary.exit_status
