"""`pagemend report`."""

import argparse

from pagereader.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("workspace", metavar="WORKSPACE")
    add("--images", type=int, metavar="N", help="how many pages are shown beside their text (default: 500)")
    add(
        "--path",
        dest="paths",
        action="append",
        metavar="GLOB",
        help="draw the documents whose name, path or full path matches, with or without faults",
    )
    add("--from-page", type=int, metavar="N", help="where to begin in a long document that --path names")


def run(arguments: argparse.Namespace) -> int:
    names = ("images", "paths", "from_page")
    config = {name: value for name in names if (value := getattr(arguments, name)) is not None}
    if config.get("images", 0) < 0:
        raise UsageError("--images must be at least 0")
    if "from_page" in config and (config["from_page"] < 1 or "paths" not in config):
        raise UsageError("--from-page takes a page's number, and needs --path")

    from assets.corpus_report import corpus_report
    from orchestration.local_runs import local_runs
    from pagemend.engines.roster import Engines
    from pagemend.evaluation.report import FOLDER, INDEX
    from pagemend.workspace import Workspace

    workspace = Workspace.open(arguments.workspace)
    with Engines(workspace.settings) as engines, local_runs(workspace, engines) as runs:
        runs.materialize(corpus_report, config=config)
    print(f"{workspace.location}/{FOLDER}{INDEX}")
    return 0
