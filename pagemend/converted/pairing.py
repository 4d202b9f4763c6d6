"""Pairs each document with its PDF, or refuses it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pagemend.converted import tasks
from pagemend.converted.files import ConvertedFile
from pagemend.converted.pdfs import Pdf, Pdfs
from pagemend.interleave import Steps
from pagemend.workers import TaskError
from pagereader.errors import UnreadableError
from repair.documents.fit import Fit
from repair.documents.records import Document, Edit, Mend, Original, PageReport, Part
from repair.documents.sources import Source
from repair.markers import find_markers
from repair.records import Finding

MAX_PAGES_TO_RECOGNISE = 3
"""The few lines sampled from each page of a longer scan are enough to tell a wrong PDF."""


@dataclass(eq=False)
class Case:
    """A document on its way through the pass. A chunk with no `original` is only passed along."""

    file: ConvertedFile
    content: bytes
    line: int | None = None
    """Of a Dolma record in its file."""
    original: Original | None = None
    document: Document = field(default_factory=lambda: Document(""))
    """As it stands after the edits so far."""
    sources: list[Source] = field(default_factory=list)
    pdf: Pdf | None = None
    """None until it is paired, and once it is refused."""
    parts: list[Part] = field(default_factory=list)
    edits: list[list[Edit]] = field(default_factory=list)
    mends: list[Mend] = field(default_factory=list)
    reports: list[PageReport] = field(default_factory=list)
    refused: bool = False
    is_broken_end: bool = False
    """It stands for the rest of a file that could not be read."""

    def numbers(self, pdf: Pdf) -> Sequence[int]:
        return [self.document.only_page] if self.document.only_page else range(1, pdf.pages + 1)

    def refuse(self, kind: str, reason: str) -> None:
        """Its markers are faults even with no PDF to check against."""
        self.document = self.original.document if self.original else self.document
        findings = [Finding(kind, f"Not checked: {reason}.")]
        findings += [
            Finding("marker", f"It holds the failure marker {marker.label}.", marker[:2])
            for marker in find_markers(self.document.text)
        ]
        page = self.document.only_page or (1 if self.pdf and self.pdf.pages == 1 else None)
        self.reports = [PageReport(page, "failed", findings)]
        self.pdf, self.refused, self.edits, self.mends = None, True, [], []


@dataclass
class _Trial:
    pdf: Pdf
    certain: bool
    fit: Fit | None = None

    @property
    def passes(self) -> bool:
        return self.fit is not None and (self.fit.proven or (self.certain and self.fit.plausible))


def pair(cases: Sequence[Case], pdfs: Pdfs) -> None:
    pdfs.open(source.file for case in cases for source in case.sources)
    trials = {case: _trials(case, pdfs) for case in cases if case.sources}
    every = [(case, trial) for case in trials for trial in trials[case]]
    pdfs.gather((trial.pdf, number) for case, trial in every for number in case.numbers(trial.pdf))
    pdfs.run(_measure(case, trial, pdfs) for case, trial in every)
    doubted = [
        (case, trial)
        for case, trial in every
        if not trial.passes and len(case.numbers(trial.pdf)) <= MAX_PAGES_TO_RECOGNISE
    ]
    pdfs.recognise((trial.pdf, number) for case, trial in doubted for number in case.numbers(trial.pdf))
    pdfs.run(_measure(case, trial, pdfs) for case, trial in doubted if trial.pdf.recognised)
    for case, tried in trials.items():
        if tried and not case.refused:
            best = max(tried, key=lambda trial: (trial.passes, trial.fit))
            case.pdf = best.pdf
            if not best.passes:
                names = " or ".join(str(trial.pdf.path) for trial in tried)
                case.refuse("wrong_pdf", f"the text does not align with {names}")


def _trials(case: Case, pdfs: Pdfs) -> list[_Trial]:
    """Those of its sources that can be opened and have the pages that it speaks of."""
    document, trials, objections = case.document, [], []
    highest = max([document.only_page or 1, *(document.pages or ())])
    for source in case.sources:
        pdf = pdfs.opened[source.file]
        if pdf.trouble:
            objections.append(("unreadable", f"{pdf.path} cannot be read: {pdf.trouble}"))
        elif highest > pdf.pages or document.page_count not in (None, pdf.pages):
            expected = max(highest, document.page_count or 0)
            objections.append(
                ("wrong_pdf", f"{pdf.path} has {pdf.pages} pages, and the text speaks of {expected}")
            )
        else:
            trials.append(_Trial(pdf, source.certain))
    if not trials:
        case.refuse(*objections[0])
    return trials


def _measure(case: Case, trial: _Trial, pdfs: Pdfs) -> Steps[None]:
    packed = trial.pdf.evidence_for(case.numbers(trial.pdf))
    try:
        trial.fit = yield pdfs.submit(tasks.measure_fit, case.document.text, packed, trial.pdf.recognised)
    except (TaskError, UnreadableError) as error:
        case.refuse("unaudited", f"it could not be aligned with {trial.pdf.path}: {error}")
