"""How often the audit finds, and repair mends, a change of meaning that is planted in real prose.

python -m benchmarks.audit_meaning FOLDER [--plants N] [--missed] [--only GLOB ...]
FOLDER holds pdfs/NAME.pdf, and each one's true Markdown as truth/NAME.md.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator
from copy import copy
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import NamedTuple

import pypdfium2

from pagereader.evidence import Evidence, PageRef
from pagereader.gather import gather
from pagereader.markdown.extents import overlaps
from pagereader.markdown.math import find_math
from pagereader.markdown.parsing import find_images
from pagereader.running_text import mark_running_text
from repair.audit.reference import Reference
from repair.audit.signs import plain_signs
from repair.audit.verdict import Verdict
from repair.audit.words import Words
from repair.documents.excerpt import Excerpt
from repair.documents.printed import PrintedPage
from repair.documents.recovery import recover_parts
from repair.patch import clean, patch
from repair.patch.donors import Donors
from repair.patch.draft import Draft
from repair.records import EXTERNAL, Answer

NAMES = ("Bo Sample", "Maria Lindqvist", "John Carter", "Wei Zhang")
UNITS = {"mg": "g", "kg": "g", "g": "mg", "ml": "l", "mL": "L", "km": "m", "cm": "mm", "mm": "cm", "m": "km"}
UNITS |= {"nm": "mm", "h": "min", "min": "h", "years": "months", "months": "years", "days": "weeks"}
UNITS |= {"hours": "minutes", "minutes": "hours", "million": "billion", "billion": "million", "GB": "MB"}

CHANGES: dict[str, tuple[str, Callable[[str, Random], str]]] = {
    "lost not": (r"(?<=\w) not(?= \w)", lambda *_: ""),
    "added not": (r"\b(?:is|are|was|were|can|will|has|have) (?!not)(?=[a-z])", lambda verb, _: f"{verb}not "),
    "and for or": (r"(?<= )(?:and|or)(?= )", lambda word, _: "or" if word == "and" else "and"),
    "lost minus": (r"(?<=[\w,=:] )[-−–](?=\d)|(?<=\()[-−–](?=\d)|(?<=\| )[-−–](?=\d)", lambda *_: ""),
    "added minus": (r"(?<=[a-z] )\d+", lambda number, _: f"-{number}"),
    "lost percent": (r"(?<=\d) ?%(?![0-9A-F]{2})", lambda *_: ""),
    "other unit": (rf"(?<=\d )(?:{'|'.join(UNITS)})\b", lambda unit, _: UNITS[unit]),
    "other name": (r"(?<=[a-z,] )[A-Z][a-z]{2,} [A-Z][a-z]{2,}\b", lambda _, chance: chance.choice(NAMES)),
    "other number": (r"(?<=[a-z] )\d+(?=[ ,.])", lambda number, _: str(int(number) + 3)),
    "lost note": (r"(?<=\w) \([a-z]+ [a-z]+(?: [a-z]+)?\)", lambda *_: ""),
    "filled cell": (r"(?m)^\| *[A-Za-z][^|\n]*\|(?:[^|\n]*\|)*? +(?=\|)", lambda row, _: f"{row}4,817 "),
}  # fmt: skip
"""What is changed, and into what."""
_UNPRINTED = re.compile(r"\]\([^)]*\)|<[^<>]*>")


class Page(NamedTuple):
    ref: PageRef
    evidence: Evidence
    text: str


class Plant(NamedTuple):
    kind: str
    place: re.Match[str]
    new: str


def read_pages(pdf: Path, truth: Path) -> Iterator[Page]:
    """The pages that have a trusted layer, each with its share of the true text."""
    refs = [PageRef(str(pdf), number + 1) for number in range(len(pypdfium2.PdfDocument(pdf)))]
    gathered, text = list(map(gather, refs)), truth.read_text(encoding="utf-8")
    mark_running_text([evidence.blocks for evidence in gathered])
    printed = [PrintedPage(ref.number, evidence, "") for ref, evidence in zip(refs, gathered, strict=True)]
    for ref, evidence, part in zip(refs, gathered, recover_parts(text, printed), strict=True):
        if part.exact and evidence.layer == "trusted":
            yield Page(ref, evidence, Excerpt(text, part, "\n", 2).text)


def places(page: Page, pattern: str) -> list[re.Match[str]]:
    """In lines that the page prints: the true text has all its footnotes at its end."""
    text, printed = page.text, " ".join(Reference.of(page.evidence).words.keys)
    unprinted = [find_math(text), find_images(text), [found.span() for found in _UNPRINTED.finditer(text)]]

    def is_printed(match: re.Match[str]) -> bool:
        line = text[: match.start()].rpartition("\n")[2] + text[match.start() :].partition("\n")[0]
        keys = Words(line).keys
        pairs = [f"{one} {other}" in printed for one, other in pairwise(keys)]
        return 2 * sum(pairs) >= len(pairs) and not any(overlaps(each, match.span()) for each in unprinted)

    return list(filter(is_printed, re.finditer(pattern, text)))


def mended(verdict: Verdict) -> str:
    draft, verdict = clean(Draft([(verdict.answer.text, EXTERNAL.name)]), verdict)
    text = patch(draft, verdict, Donors(verdict.page, [], "reader", False))[0].text
    return plain_signs("".join(text.split()))


def try_changes(page: Page, plants: list[Plant]) -> Iterator[tuple[bool, bool]]:
    """For each, whether it gets a finding that the true text does not, and whether both then end the same."""
    reference = Reference.of(page.evidence, page.ref)
    before = Verdict(reference, Answer(page.text), EXTERNAL)
    known, ending = Counter(fault.message for fault in before.faults), mended(before)
    for _, match, new in plants:
        reference.second_look = copy(reference.second_look)  # Each text may have as many lines read.
        after = Verdict(
            reference, Answer(page.text[: match.start()] + new + page.text[match.end() :]), EXTERNAL
        )
        is_found = bool(Counter(fault.message for fault in after.faults) - known)
        yield is_found, is_found and mended(after) == ending


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--plants", type=int, default=100, help="of each kind")
    parser.add_argument("--missed", action="store_true", help="list what was not found or not mended")
    parser.add_argument("--only", nargs="+", default=["*"], metavar="GLOB", help="names of PDFs")
    arguments = parser.parse_args()
    pdfs = sorted(pdf for name in arguments.only for pdf in (arguments.folder / "pdfs").glob(name))
    pages = [page for pdf in pdfs for page in read_pages(pdf, arguments.folder / "truth" / f"{pdf.stem}.md")]
    print(f"{len(pages)} pages of {len(pdfs)} documents")
    plants: list[list[Plant]] = [[] for _ in pages]
    for kind, (pattern, change) in CHANGES.items():
        chance = Random(kind)
        choices = [(number, match) for number, page in enumerate(pages) for match in places(page, pattern)]
        for number, match in chance.sample(choices, min(len(choices), arguments.plants)):
            plants[number].append(Plant(kind, match, change(match[0], chance)))
    results: dict[str, list[tuple[bool, bool]]] = {kind: [] for kind in CHANGES}
    for page, own in ((page, own) for page, own in zip(pages, plants, strict=True) if own):
        for (kind, match, _), (is_found, is_mended) in zip(own, try_changes(page, own), strict=True):
            results[kind].append((is_found, is_mended))
            if arguments.missed and not is_mended:
                around = page.text[max(0, match.start() - 30) : match.end() + 30]
                place = f"{Path(page.ref.file).name}:{page.ref.number}"
                print(f"{kind}, {'not mended' if is_found else 'not found'}: {place} {around!r}")
    for kind, tried in results.items():
        found, right = (sum(each[column] for each in tried) for column in (0, 1))
        print(f"{kind:14} of {len(tried):3}: found {found:3}, mended {right:3}")


if __name__ == "__main__":
    main()
