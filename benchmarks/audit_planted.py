"""How often the audit finds faults planted in real olmOCR pages, and how fast it is.

python -m benchmarks.audit_planted FOLDER [--flagged]
FOLDER holds olmocr_dolma.jsonl and pdfs/. Only pages with a trusted text layer count.
`--flagged` lists the findings on untouched pages, to be read.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.planting import PLANTERS
from pagereader.evidence import PageRef
from pagereader.gather import gather
from repair.audit.comparison import Fault
from repair.audit.reference import Reference
from repair.audit.verdict import Verdict
from repair.records import EXTERNAL, Answer, Audit

PLANTS_PER_PAGE = 3


class Sample(NamedTuple):
    name: str
    page: Reference
    text: str


def read_samples(folder: Path) -> Iterator[Sample]:
    for line in (folder / "olmocr_dolma.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        pdf = folder / "pdfs" / Path(record["metadata"]["Source-File"]).name
        for start, end, page in record["attributes"]["pdf_page_numbers"]:
            ref, text = PageRef(str(pdf), page), record["text"][start:end].strip()
            if text and (evidence := gather(ref)).layer == "trusted":
                yield Sample(f"{pdf.name}:{page}", Reference.of(evidence, ref), text)


def audit_text(page: Reference, text: str) -> Audit:
    return Verdict(page, Answer(text), EXTERNAL).audit


def findings_of(page: Reference, text: str) -> list[Fault]:
    return Verdict(page, Answer(text), EXTERNAL).faults


def plant(sample: Sample, fault: str) -> Iterator[tuple[str, bool]]:
    """Each faulty text, and whether it has a finding of the right kind that the untouched page lacks."""
    planter, kinds = PLANTERS[fault]
    before = Counter(finding.message for finding in findings_of(sample.page, sample.text))
    texts = {planter(sample.text, Random(f"{sample.name} {fault} {turn}")) for turn in range(PLANTS_PER_PAGE)}
    for text in sorted(text for text in texts if text is not None and text != sample.text):
        findings = findings_of(sample.page, text)
        yield text, bool(Counter(finding.message for finding in findings if finding.kind in kinds) - before)


def report_recall(samples: list[Sample]) -> None:
    for fault in PLANTERS:
        found = [is_found for sample in samples for _, is_found in plant(sample, fault)]
        if found:
            print(f"  {fault:20} {sum(found):4} of {len(found):4}  {100 * sum(found) / len(found):5.1f}%")


def report_speed(samples: list[Sample]) -> None:
    started = time.process_time()
    for sample in samples:
        audit_text(sample.page, sample.text)
    print(
        f"\n{len(samples) / (time.process_time() - started):.0f} pages a CPU second once their lines are read"
    )
    sample = max(samples, key=lambda sample: len(sample.text))
    for size in (10_000, 100_000, 1_000_000):
        looping = sample.text + sample.text[-100:] * (size // 100)
        started = time.process_time()
        kinds = {finding.kind for finding in findings_of(sample.page, looping)}
        print(
            f"a loop of {size:9,} characters: {time.process_time() - started:.3f} s, found: {'loop' in kinds}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--flagged", action="store_true")
    arguments = parser.parse_args()
    samples = list(read_samples(arguments.folder))
    started = time.process_time()
    audits = {sample.name: audit_text(sample.page, sample.text) for sample in samples}
    print(
        f"{len(samples) / (time.process_time() - started):.0f} pages a CPU second, with looks at the pixels"
    )
    print("untouched:", dict(Counter(result.status for result in audits.values())))
    for name, result in audits.items() if arguments.flagged else ():
        for finding in result.findings:
            print(name, finding.kind, finding.message, sep="\t")
    report_recall(samples)
    report_speed(samples)


if __name__ == "__main__":
    main()
