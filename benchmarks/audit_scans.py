"""How often the audit finds faults planted in the true text of scans.

python -m benchmarks.audit_scans FOLDER [GLOB]
FOLDER holds pdfs/NAME.pdf, one scanned page each, and truth/NAME.txt. Faults are planted in English.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from pagemend.engines.base import Job
from pagemend.engines.ocr import recognise_page
from pagereader.evidence import PageRef
from pagereader.gather import gather
from repair.audit.reference import Reference
from repair.audit.verdict import Verdict
from repair.records import EXTERNAL, Answer, Audit

PLANTS_PER_PAGE = 5
_SENTENCE = re.compile(r"(?:(?<=[a-z]{2}[.?!] )|(?<=\n))[A-Z][^\s.?!]*(?: [^\s.?!]+){4,}[.?!](?=\s|\Z)")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|ha[sd]|have|[cw]ould|should|will|must|did|may)\b(?! not)")


class Scan(NamedTuple):
    name: str
    page: Reference
    truth: str

    def audit(self, text: str) -> Audit:
        return Verdict(self.page, Answer(text), EXTERNAL).audit


Planter = Callable[[str, str, Random], str]
"""From a text and a sentence of another page. It gives the text back if that has no place for the fault."""


def _at(pattern: re.Pattern[str], change: Callable[[str, str], str]) -> Planter:
    def plant(text: str, other: str, chance: Random) -> str:
        if not (matches := list(pattern.finditer(text))):
            return text
        match = chance.choice(matches)
        return text[: match.start()] + change(match[0], other) + text[match.end() :]

    return plant


PLANTERS: dict[str, Planter] = {
    "omitted sentence": _at(_SENTENCE, lambda *_: ""),
    "invented sentence": _at(_SENTENCE, lambda own, other: f"{own} {other}"),
    "replaced sentence": _at(_SENTENCE, lambda _, other: other),
    "cut end": lambda text, _, chance: text[: int(len(text) * chance.uniform(0.5, 0.97))],
    'added "not"': _at(_AUXILIARY, lambda own, _: f"{own} not"),
}


def read_scan(pdf: Path) -> Scan:
    ref = PageRef(str(pdf), 1)
    evidence = gather(ref)
    reading = recognise_page(Job(ref, evidence), keep_furniture=True)
    truth = (pdf.parents[1] / "truth" / f"{pdf.stem}.txt").read_text(encoding="utf-8").strip()
    return Scan(pdf.stem, Reference.of(evidence, ref, reading), truth)


def planted(scan: Scan, scans: Sequence[Scan], fault: str) -> list[str]:
    others = [one for other in scans if other is not scan for one in _SENTENCE.findall(other.truth)]
    chances = (Random(f"{scan.name} {fault} {turn}") for turn in range(PLANTS_PER_PAGE))
    texts = {PLANTERS[fault](scan.truth, chance.choice(others), chance) for chance in chances}
    return sorted(texts - {scan.truth})


def report_recall(scans: Sequence[Scan]) -> None:
    untouched = {scan.name: scan.audit(scan.truth) for scan in scans}
    print("untouched:", dict(Counter(audit.status for audit in untouched.values())))
    for fault in PLANTERS:
        outcomes = Counter[str]()
        for scan in scans:
            before = {finding.message for finding in untouched[scan.name].findings}
            for audit in map(scan.audit, planted(scan, scans, fault)):
                is_found = any(finding.message not in before for finding in audit.findings)
                outcomes[
                    "found" if is_found else "verified" if audit.status == "verified" else "doubted"
                ] += 1
        found, total = outcomes["found"], outcomes.total()
        print(
            f"{fault:18} {found:3} of {total:3} found ({found / total:.0%}), {outcomes['verified']} verified"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("glob", nargs="?", default="*")
    arguments = parser.parse_args()
    scans = [read_scan(pdf) for pdf in sorted((arguments.folder / "pdfs").glob(f"{arguments.glob}.pdf"))]
    report_recall(scans)


if __name__ == "__main__":
    main()
