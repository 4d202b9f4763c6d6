"""The `pagemend` command."""

import argparse
import atexit
import gc
import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence

from pagereader.errors import PagemendError

COMMANDS = {
    "read": "print one PDF as Markdown, with no workspace",
    "convert": "convert PDFs to Markdown, or refresh an earlier conversion",
    "status": "say what is done, what failed and what to do about it",
    "retry": "work on the failed and pending pages again",
    "forget": "remove files from a workspace, and erase their text",
    "chunks": "print a workspace's documents as chunks for retrieval, a JSON line each",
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


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version  # Too slow an import for every command to pay.

        print(f"pagemend {version('pagemend')}")
        parser.exit()


def parse(argv: Sequence[str]) -> argparse.Namespace:
    """A command has a parser of its own, since only that takes flags between its arguments."""
    if not argv or argv[0] not in COMMANDS:
        parser = argparse.ArgumentParser(
            "pagemend",
            description="PDFs in; audited, mended Markdown and a ledger out.",
            epilog=EXIT_STATUSES,
        )
        parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
        commands = parser.add_subparsers(required=True, metavar="COMMAND")
        for name, summary in COMMANDS.items():
            commands.add_parser(name, help=summary)
        parser.parse_args(argv)
        parser.error("the command comes first")
    parser = argparse.ArgumentParser(
        f"pagemend {argv[0]}", description=COMMANDS[argv[0]], epilog=EXIT_STATUSES
    )
    module = importlib.import_module(f"orchestration.commands.{argv[0]}")
    module.add_arguments(parser)
    parser.set_defaults(run=module.run)
    return parser.parse_intermixed_args(argv[1:])


def main(argv: Sequence[str] | None = None) -> int:
    # Dagster's import makes a million objects, which the collector would walk again and again, and at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    arguments = parse(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A cron job's locale may be ASCII.
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)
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
