"""How well page boundaries are recovered in text that has none, and whether wrong PDFs are refused.

python -m benchmarks.page_recovery FOLDER
FOLDER holds olmocr_dolma.jsonl and pdfs/. Each document's pages are joined as Nougat joins them.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from pagereader.evidence import PageRef
from pagereader.gather import gather
from repair.audit.words import Words
from repair.documents.excerpt import Excerpt
from repair.documents.fit import fit
from repair.documents.printed import PrintedPage
from repair.documents.recovery import recover_parts

LOST_SHARE = 0.2
LOSSES = [
    "\n\n[MISSING_PAGE_FAIL:{page}]\n\n",
    "\n\n[MISSING_PAGE_EMPTY:{wrong}]\n\n",
    "\n\n[MISSING_PAGE_POST]\n\n",
    "\n\n+++ ==ERROR: No output for this page==\nof the of the\n+++\n\n",
    "\n<--- failed_to_process_page --->\n",
    "\n\n",
]


class Sample(NamedTuple):
    name: str
    texts: list[str]
    pages: list[PrintedPage]


def read_samples(folder: Path) -> Iterator[Sample]:
    for line in (folder / "olmocr_dolma.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        pdf = folder / "pdfs" / Path(record["metadata"]["Source-File"]).name
        spans = record["attributes"]["pdf_page_numbers"]
        pages = [PrintedPage(page, gather(PageRef(str(pdf), page))) for _, _, page in spans]
        yield Sample(pdf.name, [record["text"][start:end].strip() for start, end, _ in spans], pages)


def damaged(texts: Sequence[str], chance: Random) -> list[str]:
    return [
        chance.choice(LOSSES).format(page=page, wrong=chance.randint(1, 2 * len(texts)))
        if chance.random() < LOST_SHARE
        else text
        for page, text in enumerate(texts, 1)
    ]


def misplaced(texts: Sequence[str], pages: Sequence[PrintedPage]) -> list[int]:
    """For each page, the words that it lacks or has in excess after recovery."""
    whole = "".join(texts)
    counts = []
    for text, part in zip(texts, recover_parts(whole, pages), strict=True):
        true, found = (Counter(Words(each).keys) for each in (text, Excerpt(whole, part, "\n", 2).text))
        counts.append((true - found).total() + (found - true).total())
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    samples = list(read_samples(parser.parse_args().folder))
    several = [one for one in samples if len(one.pages) > 1]
    for title, trials in (
        ("whole", [(one.texts, one.pages) for one in several]),
        ("damaged", [(damaged(one.texts, Random(seed)), one.pages) for one in several for seed in range(5)]),
    ):
        started = time.process_time()
        counts = [count for trial in trials for count in misplaced(*trial)]
        rate = len(counts) / (time.process_time() - started)
        exact, near = (sum(count <= most for count in counts) for most in (0, 5))
        print(f"{title}: {len(counts)} pages, {exact} exact, {near} within 5 words, {rate:.0f} a CPU second")
    accepted = Counter(
        (one is other, fit("".join(one.texts), other.pages).plausible) for one in samples for other in samples
    )
    print(f"right PDFs accepted: {accepted[True, True]} of {len(samples)}")
    print(f"wrong PDFs refused: {accepted[False, False]} of {len(samples) * (len(samples) - 1)}")


if __name__ == "__main__":
    main()
