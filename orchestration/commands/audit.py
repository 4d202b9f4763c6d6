"""`pagemend audit`."""

import argparse
import sys
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_corpus_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print a JSON line for each page")


def add_corpus_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "converted", type=Path, metavar="CONVERTED", help="a file or folder of .md, .mmd, .qmd or Dolma JSONL"
    )
    parser.add_argument(
        "--pdfs",
        type=Path,
        metavar="DIR",
        help="where to look for a PDF that is neither named in source-pdf nor beside its file",
    )


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from orchestration.progress_bar import ProgressBar
    from pagemend.converted import messages
    from pagemend.converted.corpus import CorpusPass
    from pagemend.engines.roster import Engines
    from pagemend.settings import Settings

    corpus = CorpusPass(arguments.converted, arguments.pdfs)
    with Engines(Settings(mineru_tier="off")) as engines:
        for review in corpus.audit(engines, ProgressBar()):
            for line in messages.as_json(review) if arguments.json else messages.faults(review):
                tqdm.write(line)
    print(messages.summary(corpus.totals, repaired=False), file=sys.stderr if arguments.json else sys.stdout)
    return corpus.totals.exit_status
