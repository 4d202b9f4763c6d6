"""The `pagemend` command."""

import argparse
import importlib
import logging
import os
import sys
from collections.abc import Sequence

from pagereader.errors import PagemendError

COMMANDS = {
    "convert": "convert PDFs to Markdown, or refresh an earlier conversion",
    "status": "say what is done, what failed and what to do about it",
    "retry": "work on the failed and pending pages again",
    "sql": "query the ledger",
    "ui": "open Dagster's UI, with the refresh schedule and the batch sensor",
    "report": "write an HTML report of a workspace",
    "doctor": "show the engines, GPUs and worker counts of this machine",
    "audit": "check any converter's output against its PDFs",
    "repair": "mend any converter's output",
    "bench": "score Markdown on a test set in olmOCR-Bench's format",
    "dataset": "build a training set from a workspace",
    "finetune": "fine-tune a VLM on such a set",
}
EXIT_STATUSES = (
    "exit status: 0 all delivered; 3 finished, with failed pages or quarantined files; "
    "2 wrong usage; 1 could not finish"
)


def build_parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "pagemend", description="PDFs in; audited, mended Markdown and a ledger out.", epilog=EXIT_STATUSES
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, epilog=EXIT_STATUSES)
        if name == chosen:
            module = importlib.import_module(f"orchestration.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    arguments = build_parser(argv[0] if argv else None).parse_args(argv)
    notices = logging.getLogger("pagemend")
    notices.setLevel(logging.INFO)
    notices.handlers = [logging.StreamHandler()]
    notices.propagate = False
    try:
        return int(arguments.run(arguments))
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (PagemendError, OSError) as error:
        if os.environ.get("PAGEMEND_DEBUG"):
            raise
        print(f"pagemend: {error}", file=sys.stderr)
        return error.exit_status if isinstance(error, PagemendError) else 1
    except KeyboardInterrupt:
        print("\npagemend: interrupted. Run the same command to go on.", file=sys.stderr)
        return 1
