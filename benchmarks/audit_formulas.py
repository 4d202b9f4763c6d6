"""How often the audit finds a fault that is planted in a formula, and how often it flags a right page.

python -m benchmarks.audit_formulas FOLDER [--plants N] [--missed] [--only GLOB]
FOLDER holds pdfs/NAME.pdf, and the true Markdown as truth/NAME.md or the true formulas as JSONL tests.
With formulas alone, each takes the place of the likest one in the reader's text. A fault that is planted in
one with no such place counts as missed.
"""

import argparse
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from random import Random

from rapidfuzz import fuzz

from benchmarks.audit_meaning import Page, read_pages
from pagemend.evaluation.bench.cases import Formula, load_cases
from pagereader.blocks import without_lines
from pagereader.evidence import PageRef
from pagereader.gather import gather
from pagereader.markdown.extents import Edit, apply_edits, overlaps
from pagereader.markdown.math import find_math
from pagereader.markdown.writing import write_markdown
from repair.audit.comparison import Fault
from repair.audit.reference import Reference
from repair.audit.terms import numbered_formulas, terms
from repair.audit.verdict import Verdict
from repair.records import EXTERNAL, Answer

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
CHANGES: dict[str, tuple[str, Callable[[re.Match[str]], str]]] = {
    "sign": (r"(?<!\\)[-+](?![\d. ]+(?:pt|em|mm|ex))", lambda found: "+" if found[0] == "-" else "-"),
    "exponent": (r"(\^\s*\{?\s*)(\d)", lambda found: f"{found[1]}{(int(found[2]) + 1) % 10}"),
    "script position": (r"(?<=[\w)}]) ?[_^](?= ?[{\w])", lambda found: "_" if "^" in found[0] else "^"),
    "fraction": (
        rf"\\[dt]?frac\s*({_GROUP})\s*(?!\1)({_GROUP})",
        lambda found: rf"\frac{found[2]}{found[1]}",
    ),
}
MIN_LIKENESS = 60
UNPLACED = "\n\n\0"


def _signs(text: str) -> list[tuple[str, tuple[str, ...]]]:
    return [sign[:2] for term in terms(text, numbered_formulas(text), 0, len(text)) for sign in term.signs]


def _symbols(formula: str) -> str:
    return "".join(symbol for symbol, _ in _signs(formula))


def with_true_formulas(pdf: Path, formulas: list[str]) -> Page:
    """Those that find no place come after `UNPLACED`."""
    ref = PageRef(str(pdf), 1)
    evidence = gather(ref)
    text = write_markdown(without_lines(evidence.blocks))
    extents = find_math(text)
    # A true formula may hold a word that the reader took for prose between two.
    extents += [
        (one[0], other[1]) for one, other in pairwise(extents) if text[one[1] : other[0]].strip(" ").isalpha()
    ]
    free = {extent: _symbols(text[slice(*extent)]) for extent in extents}
    edits, unplaced = [], []
    for latex in formulas:
        symbols = _symbols(rf"\({latex}\)")
        ends = symbols[:1], symbols[-1:]  # With other bounds, the prose beside it would be doubled or lost.
        likeness = {
            extent: fuzz.ratio(symbols, own) for extent, own in free.items() if (own[:1], own[-1:]) == ends
        }
        if max(likeness.values(), default=0) < MIN_LIKENESS:
            unplaced.append(rf"\({latex}\)")
            continue
        start, end = max(likeness, key=likeness.__getitem__)
        free = {extent: own for extent, own in free.items() if not overlaps([(start, end)], extent)}
        edits.append(Edit(start + 2, end - 2, latex))
    return Page(ref, evidence, apply_edits(text, sorted(edits)) + UNPLACED + " ".join(unplaced))


def pages_of(folder: Path, only: str) -> Iterator[Page]:
    formulas = defaultdict(list)
    for case in (case for cases in load_cases(folder).values() for case in cases):
        if isinstance(case, Formula):
            formulas[case.pdf].append(" ".join(case.math.split()))
    for pdf in sorted((folder / "pdfs").glob(only)):
        if (truth := folder / "truth" / f"{pdf.stem}.md").exists():
            yield from read_pages(pdf, truth)
        else:
            yield with_true_formulas(pdf, formulas[pdf.name])


def formula_faults(page: Page, text: str) -> list[Fault]:
    faults = Verdict(Reference.of(page.evidence, page.ref), Answer(text), EXTERNAL).faults
    return [fault for fault in faults if fault.message.startswith("The formula")]


def try_change(page: Page, place: re.Match[str], new: str) -> tuple[bool, bool]:
    """Whether a finding is located at the change, and whether its fix has the true formula's symbols."""
    if place.start() >= len(page.text):
        return False, False
    text = page.text[: place.start()] + new + page.text[place.end() :]
    for fault in formula_faults(page, text):
        if fault.span[0] <= place.start() < fault.span[1]:
            true = page.text[fault.span[0] : fault.span[1] + len(place[0]) - len(new)]
            return True, _signs(fault.fix or "") == _signs(true)
    return False, False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--plants", type=int, default=100, help="of each kind")
    parser.add_argument("--missed", action="store_true", help="list false alarms, and what was not found")
    parser.add_argument("--only", default="*", metavar="GLOB", help="names of PDFs")
    arguments = parser.parse_args()
    whole = [page for page in pages_of(arguments.folder, arguments.only) if find_math(page.text)]
    pages = [page._replace(text=page.text.partition(UNPLACED)[0]) for page in whole]
    flagged = 0
    for page in pages:
        faults = formula_faults(page, page.text)
        flagged += bool(faults)
        for fault in faults if arguments.missed else ():
            print(f"flagged: {Path(page.ref.file).name}:{page.ref.number} {fault.message} -> {fault.fix}")
    print(f"{flagged} of {len(pages)} right pages have a formula flagged")
    for kind, (pattern, change) in CHANGES.items():
        choices = [
            (page, found)
            for page, source in zip(pages, whole, strict=True)
            for extent in find_math(source.text)
            for found in re.compile(pattern).finditer(source.text, *extent)
        ]
        tried = []
        for page, found in Random(kind).sample(choices, min(len(choices), arguments.plants)):
            tried.append(try_change(page, found, change(found)))
            if arguments.missed and not tried[-1][0]:
                around = found.string[max(0, found.start() - 30) : found.end() + 30]
                print(f"{kind}: {Path(page.ref.file).name}:{page.ref.number} {around!r}")
        found_count, mended = (sum(each[column] for each in tried) for column in (0, 1))
        print(f"{kind:16} of {len(tried):3}: found {found_count:3}, mended {mended:3}")


if __name__ == "__main__":
    main()
