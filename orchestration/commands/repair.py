"""`pagemend repair`."""

import argparse
import sys
from pathlib import Path

from orchestration.commands.audit import add_corpus_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    target = parser.add_mutually_exclusive_group()
    target.add_argument("--out", type=Path, metavar="DIR", help="write every input here, mended or not")
    target.add_argument("--in-place", action="store_true", help="change the files, keeping each as NAME.bak")
    parser.add_argument("--dry-run", action="store_true", help="print the diff, and write nothing")
    parser.add_argument(
        "--cut-inventions",
        action="store_true",
        help="cut passages that are not on the page (default: report and keep them, like your notes)",
    )
    parser.add_argument(
        "--mineru-tier",
        choices=["auto", "flash", "basic", "standard", "off"],
        default="auto",
        help="auto (default): basic where its weights can be had, otherwise flash",
    )
    parser.add_argument(
        "--server",
        metavar="URL",
        help="a VLM to try first on failed pages, as a base URL ending in /v1. Key: PAGEMEND_API_KEY",
    )
    parser.add_argument("--model", metavar="NAME", help="the model to ask for (default: the server's)")


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from orchestration.progress_bar import ProgressBar
    from pagemend.converted import messages
    from pagemend.converted.corpus import CorpusPass
    from pagemend.engines.roster import Engines
    from pagemend.settings import Settings
    from pagereader.errors import UsageError

    if not (arguments.out or arguments.in_place or arguments.dry_run):
        raise UsageError("give --out DIR, --in-place or --dry-run")
    if arguments.model and not arguments.server:
        raise UsageError("--model needs --server URL")
    servers = (arguments.server,) if arguments.server else ()
    corpus = CorpusPass(arguments.converted, arguments.pdfs, arguments.out, arguments.cut_inventions)
    reviews, notices = (corpus.dry_run, sys.stderr) if arguments.dry_run else (corpus.repair, sys.stdout)
    settings = Settings(servers=servers, model=arguments.model, mineru_tier=arguments.mineru_tier)
    with Engines(settings) as engines:
        engines.try_servers()
        for review in reviews(engines, ProgressBar()):
            for line in messages.diff(review) if arguments.dry_run else ():
                tqdm.write(line)
            for line in (*messages.mends(review), *messages.faults(review)):
                tqdm.write(line, notices)
    print(messages.summary(corpus.totals, repaired=True, is_dry_run=arguments.dry_run), file=notices)
    return corpus.totals.exit_status
