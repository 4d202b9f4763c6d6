"""`pagemend dataset`."""

import argparse
from pathlib import Path

from pagemend.training.options import Selection
from pagereader.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("workspace", metavar="WORKSPACE")
    add("--out", required=True, metavar="DIR", help="a local folder for the Parquet files")
    add("--pages-per-document", type=int, metavar="N", help="at most this many (default: %(default)s)")
    add("--seed", type=int, help="decides the pages and the split (default: %(default)s)")
    add("--held-out", type=float, metavar="SHARE", help="of the documents (default: %(default)s)")
    add("--favour-repaired", action="store_true", help="take a document's repaired pages first")
    add("--exclude", action="append", metavar="SET", help="leave out the documents of this bench set")
    add("--language", dest="languages", action="append", metavar="CODE", help="keep only these, such as en")
    add("--keep-spam", dest="drop_spam", action="store_false", help="keep download spam")
    add("--keep-forms", dest="drop_forms", action="store_false", help="keep fillable forms")
    add("--min-characters", type=int, metavar="N", help="leave out documents with less text")
    parser.set_defaults(**Selection(exclude=[], languages=[])._asdict())


def run(arguments: argparse.Namespace) -> int:
    if arguments.pages_per_document < 1 or not 0 <= arguments.held_out < 1:
        raise UsageError("--pages-per-document must be at least 1, and --held-out from 0 to below 1")
    if "://" in arguments.out or Path(arguments.out).is_file():
        raise UsageError("--out takes a local folder")

    from assets.training_set import training_set
    from orchestration.local_runs import local_runs
    from pagemend.engines.roster import Engines
    from pagemend.workspace import Workspace

    config = {name: getattr(arguments, name) for name in Selection._fields}
    workspace = Workspace.open(arguments.workspace)
    with Engines(workspace.settings) as engines, local_runs(workspace, engines) as runs:
        runs.materialize(training_set, config=config | {"out": str(Path(arguments.out).resolve())})
    return 0
