"""How often the audit finds faults planted in real olmOCR pages, and how fast it is.

python -m benchmarks.audit_planted FOLDER [--flagged]
FOLDER holds documents/ (olmocr_dolma.jsonl, pdfs/), and scans in pages/pdfs/ with olmOCR's Markdown for
them in outputs/pages/. `--flagged` lists the findings on untouched pages, to be read.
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
from pagereader.evidence import Evidence, PageRef
from pagereader.gather import gather
from repair.audit import audit
from repair.records import EXTERNAL, Answer, Audit

PLANTS_PER_PAGE = 3


class Sample(NamedTuple):
    name: str
    evidence: Evidence
    text: str


def read_samples(folder: Path) -> Iterator[Sample]:
    for line in (folder / "documents" / "olmocr_dolma.jsonl").read_text(encoding="utf-8").splitlines():
        record = json.loads(line)
        pdf = folder / "documents" / "pdfs" / Path(record["metadata"]["Source-File"]).name
        for start, end, page in record["attributes"]["pdf_page_numbers"]:
            yield _sample(pdf, page, record["text"][start:end])
    for file in sorted((folder / "outputs" / "pages").glob("*/*/*_pg1_repeat1.md")):
        pdf = folder / "pages" / "pdfs" / file.parent.name / file.name.replace("_pg1_repeat1.md", ".pdf")
        yield _sample(pdf, 1, file.read_text(encoding="utf-8"))


def _sample(pdf: Path, page: int, text: str) -> Sample:
    return Sample(f"{pdf.name}:{page}", gather(PageRef(str(pdf), page)), text.strip())


def audit_text(evidence: Evidence, text: str) -> Audit:
    return audit(evidence, Answer(text), EXTERNAL)


def plant(sample: Sample, fault: str) -> Iterator[tuple[str, bool]]:
    """Each faulty text, and whether it has a finding of the right kind that the untouched page lacks."""
    planter, kinds = PLANTERS[fault]
    before = Counter(finding.message for finding in audit_text(sample.evidence, sample.text).findings)
    texts = {planter(sample.text, Random(f"{sample.name} {fault} {turn}")) for turn in range(PLANTS_PER_PAGE)}
    for text in sorted(text for text in texts if text is not None and text != sample.text):
        findings = audit_text(sample.evidence, text).findings
        yield text, bool(Counter(finding.message for finding in findings if finding.kind in kinds) - before)


def report_recall(title: str, samples: list[Sample]) -> None:
    print(f"\n{title}: {len(samples)} pages with text")
    for fault in PLANTERS:
        found = [is_found for sample in samples for _, is_found in plant(sample, fault)]
        if found:
            print(f"  {fault:20} {sum(found):4} of {len(found):4}  {100 * sum(found) / len(found):5.1f}%")


def report_speed(samples: list[Sample]) -> None:
    started = time.process_time()
    for sample in samples:
        audit_text(sample.evidence, sample.text)
    print(f"\n{len(samples) / (time.process_time() - started):.0f} text pages a CPU second")
    sample = max(samples, key=lambda sample: len(sample.text))
    for size in (10_000, 100_000, 1_000_000):
        looping = sample.text + sample.text[-100:] * (size // 100)
        started = time.process_time()
        kinds = {finding.kind for finding in audit_text(sample.evidence, looping).findings}
        print(
            f"a loop of {size:9,} characters: {time.process_time() - started:.3f} s, found: {'loop' in kinds}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--flagged", action="store_true")
    arguments = parser.parse_args()
    samples = list(read_samples(arguments.folder))
    audits = {sample.name: audit_text(sample.evidence, sample.text) for sample in samples}
    statuses = Counter((sample.evidence.layer, audits[sample.name].status) for sample in samples)
    for (layer, status), count in sorted(statuses.items()):
        print(f"untouched, text layer {layer:8} {status:11} {count:4}")
    for name, result in audits.items() if arguments.flagged else ():
        for finding in result.findings:
            print(name, finding.kind, finding.message, sep="\t")
    written = [sample for sample in samples if sample.text]
    good = [sample for sample in written if sample.evidence.layer == "trusted"]
    report_recall("Good text layer", good)
    report_recall("Scans and bad text layers", [sample for sample in written if sample not in good])
    report_speed(good)


if __name__ == "__main__":
    main()
