"""`pagemend status`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="WORKSPACE")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> int:
    import msgspec

    from pagemend.evaluation.summary import describe, summarise
    from pagemend.workspace import Workspace

    summary = summarise(Workspace.open(arguments.workspace))
    print(msgspec.json.encode(summary).decode() if arguments.json else describe(summary))
    return summary.exit_status
