"""`pagemend convert`: a scan, then every batch that is not yet published."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from orchestration.options import add_setting_arguments
from pagereader.errors import PagemendError, UsageError

if TYPE_CHECKING:
    from pagemend.engines.roster import Engines
    from pagemend.workspace import Workspace

MARKDOWN = (".md", ".markdown")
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
    parser.add_argument(
        "--confirm-deletions",
        action="store_true",
        help="go on even if a large share of a source's files is gone",
    )
    add_setting_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from orchestration.configuring import configured_engines
    from pagemend.evaluation.summary import describe, summarise
    from pagemend.workspace import Workspace
    from pagemend.workspace.sources import absolute, check_reachable

    workspace = Workspace(arguments.out)
    if arguments.out == "-" or (arguments.out.lower().endswith(MARKDOWN) and not workspace.exists):
        raise UsageError(
            "--out names a workspace, a folder. For one file's Markdown: pagemend read FILE > NAME.md"
        )
    sources = [absolute(source) for source in arguments.sources]
    if not sources and not workspace.settings.sources:
        raise UsageError("give a SOURCE: a file, folder, glob or s3:// prefix")
    for source in set(sources) - set(workspace.settings.sources):
        check_reachable(source)
    with configured_engines(workspace, arguments) as engines:
        idle = _has_nothing_to_do(workspace, engines, sources or workspace.settings.sources)
        problem = None if idle else _refresh(workspace, engines, sources, arguments)
    if problem and not workspace.ledger.batch_names():
        raise problem
    summary = summarise(workspace)
    print(describe(summary))
    if problem:
        raise problem
    return 0 if arguments.scan_only else summary.exit_status


def _has_nothing_to_do(workspace: "Workspace", engines: "Engines", sources: Sequence[str]) -> bool:
    """Starting Dagster takes longer than looking at a local folder. Listing S3 twice would not pay."""
    from pagemend.progress import Progress
    from pagemend.workspace.scanning.scan import Scan

    settings = workspace.settings
    if settings.tests or any(each.startswith("s3://") or each not in settings.sources for each in sources):
        return False
    scan = Scan(workspace, engines, Progress())
    if workspace.ledger.pending_batches() or not scan.would_change_nothing(sources):
        return False
    scan.announce()
    return True


def _refresh(
    workspace: "Workspace", engines: "Engines", sources: Sequence[str], arguments: argparse.Namespace
) -> PagemendError | None:
    """Gives the error of a source or file that had to be left; the others are converted."""
    engines.pool.warm(2)  # They start up while Dagster is imported.
    from orchestration.local_runs import local_runs

    with local_runs(workspace, engines) as runs:
        for _ in range(MOST_SCANS):
            problem = None
            try:
                runs.scan(sources, arguments.confirm_deletions)
            except PagemendError as error:
                problem = error
            left_pending = None if arguments.scan_only else runs.convert(["pending"])
            if problem or not left_pending:
                break
    return problem or left_pending
