"""Takes a corpus of converted files through the pass, with a bounded number of documents in hand."""

import contextlib
import itertools
import tempfile
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pagemend.converted.answers import CachingFlow
from pagemend.converted.files import (
    MAX_BYTES,
    READ_ERRORS,
    TOO_LARGE,
    ConvertedFile,
    Rewriter,
    list_converted,
)
from pagemend.converted.pairing import Pairing, WrongPdfError
from pagemend.converted.review import Review
from pagemend.engines.roster import Engines
from pagemend.flow import Flow
from pagemend.pdf_file import PdfFile
from pagemend.progress import Progress
from pagemend.workers import TaskError
from pagereader.errors import UnreadableError, UsageError
from repair.documents.dolma import DolmaRecord
from repair.documents.markdown import MarkdownFile
from repair.documents.records import Document, Original, PageReport, Revision, line_end
from repair.documents.sources import Source, SourceFinder, read_name
from repair.markers import find_markers
from repair.records import Finding

DOCUMENTS_IN_HAND = 64
BYTES_IN_HAND = 1 << 20
"""About 400 pages: enough to keep the workers busy, and all that an interrupted run loses."""


@dataclass(eq=False, kw_only=True)
class Case(Review):
    """A document of a file. A chunk with no `original` is only passed along."""

    file: ConvertedFile
    content: bytes = b""
    line: int | None = None
    """Of a Dolma record in its file."""
    original: Original | None = None
    sources: list[Source] = field(default_factory=list)
    refused: bool = False
    is_broken_end: bool = False
    """It stands for the rest of a file that could not be read."""

    async def review(self, flow: Flow, mend: bool) -> "Case":
        pairings, objections = [], list[Exception]()
        with tempfile.TemporaryDirectory(prefix="pagemend-") as scratch:
            for source in self.sources:
                try:
                    pdf = await PdfFile.open(source.file, flow.runner, Path(scratch))
                    pairings.append(Pairing(self.document, pdf, source.certain, flow))
                except (UnreadableError, WrongPdfError) as error:
                    objections.append(error)
            try:
                if pairings:
                    await self.run(pairings, flow, mend)
                elif objections:
                    raise objections[0]
            except (UnreadableError, WrongPdfError) as error:
                self.refuse("wrong_pdf" if isinstance(error, WrongPdfError) else "unreadable", str(error))
            except TaskError as error:
                self.refuse("unaudited", f"it could not be aligned with {pairings[0].pdf.path}: {error}")
        return self

    def refuse(self, kind: str, reason: str) -> None:
        """Its markers are faults even with no PDF to check against."""
        self.document = self.original.document if self.original else self.document
        findings = [Finding(kind, f"Not checked: {reason}.")]
        findings += [
            Finding("marker", f"It holds the failure marker {marker.label}.", marker[:2])
            for marker in find_markers(self.document.text)
        ]
        page = self.document.only_page or (1 if self.pairing and self.pairing.pdf.pages == 1 else None)
        self.reports = [PageReport(page, "failed", findings)]
        self.pairing, self.refused, self.edits, self.mends = None, True, [], []


@dataclass
class Totals:
    documents: int = 0
    refused: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    """Of the pages as they now stand."""
    mended: int = 0
    kept: int = 0
    """Passages that are not on their page and were left, as a person may have written them."""
    unwritten: dict[Path, str] = field(default_factory=dict)
    calls: list[tuple[str, float]] = field(default_factory=list)
    """The engine and the seconds of each."""

    @property
    def exit_status(self) -> int:
        return 1 if self.unwritten else 3 if self.refused or self.statuses["failed"] else 0


class CorpusPass:
    """`audit` and `repair` give each document as it is finished, and keep `totals`."""

    def __init__(
        self, converted: Path, pdfs: Path | None, out: Path | None = None, cut_inventions: bool = False
    ) -> None:
        if pdfs and not pdfs.is_dir():
            raise UsageError(f"the PDFs' folder, {pdfs}, does not exist")
        self.totals = Totals()
        self._files = list_converted(converted, out)
        self._finder = SourceFinder(pdfs)
        self._out, self._cut_inventions = out, cut_inventions

    def audit(self, engines: Engines, progress: Progress) -> Iterator[Case]:
        return self._reviewed(engines, progress, mend=False)

    def dry_run(self, engines: Engines, progress: Progress) -> Iterator[Case]:
        """A repair that writes nothing."""
        for case in self._reviewed(engines, progress, mend=True):
            self.totals.mended += len({mend.page for mend in case.mends})
            yield case

    def repair(self, engines: Engines, progress: Progress) -> Iterator[Case]:
        reviewed = self._reviewed(engines, progress, mend=True)
        for file, cases in itertools.groupby(reviewed, key=lambda case: case.file):
            rewriter, mended = Rewriter(file, self._out), 0
            try:
                for case in cases:
                    rewriter.add(case.content, rewritten(case))
                    mended += len({mend.page for mend in case.mends})
                    if case.is_broken_end:  # Writing what came before it would lose the rest.
                        rewriter.discard()
                        mended = 0
                    yield case
                rewriter.finish()
            finally:
                rewriter.discard()
            if rewriter.trouble:
                self.totals.unwritten[file.relative] = rewriter.trouble
            else:
                self.totals.mended += mended

    def _reviewed(self, engines: Engines, progress: Progress, mend: bool) -> Iterator[Case]:
        flow = CachingFlow(engines)
        self.totals.calls = flow.calls
        for case in progress.track(
            self._in_order(flow, mend), "Reviewing", sum(map(_count, self._files)), "documents"
        ):
            self.totals.documents += bool(case.reports)
            self.totals.refused += case.refused
            self.totals.kept += case.kept
            self.totals.statuses.update(report.status for report in case.reports if not case.refused)
            yield case

    def _in_order(self, flow: Flow, mend: bool) -> Iterator[Case]:
        in_hand: deque[tuple[Future[Case], int]] = deque()
        for case in (case for file in self._files for case in self._read(file)):
            in_hand.append((flow.runner.submit(case.review(flow, mend)), len(case.content)))
            while len(in_hand) > DOCUMENTS_IN_HAND or sum(size for _, size in in_hand) > BYTES_IN_HAND:
                yield in_hand.popleft()[0].result()
        while in_hand:
            yield in_hand.popleft()[0].result()

    def _read(self, file: ConvertedFile) -> Iterator[Case]:
        """At least one case, so that every file is written."""
        line, opens_line = 0, True
        try:
            for content in file.chunks():
                line += opens_line
                case = Case(Document(""), file=file, content=content, line=line if file.is_dolma else None)
                if opens_line and len(content) > MAX_BYTES:
                    case.refuse("unaudited", TOO_LARGE)
                elif opens_line and (not file.is_dolma or content.strip()):
                    self._parse(case)
                opens_line = content.endswith(b"\n")
                yield case
        except READ_ERRORS as error:
            case = Case(Document(""), file=file, is_broken_end=True)
            case.refuse("unreadable", f"the file cannot be read to its end: {error}")
            yield case
        else:
            yield from [] if line else [Case(Document(""), file=file)]

    def _parse(self, case: Case) -> None:
        file, kind = case.file, "unreadable"
        try:
            case.original = (
                DolmaRecord(case.content)
                if file.is_dolma
                else MarkdownFile(case.content, read_name(file.path)[1])
            )
            case.document, kind = case.original.document, "no_pdf"
            case.cut_inventions = self._cut_inventions
            case.is_quarto = file.path.suffix.lower() == ".qmd"
            case.newline = "\n" if file.is_dolma else line_end(case.document.text or case.content.decode())
            case.sources = self._finder.find(file.path, file.relative, case.document.source)
        except UnreadableError as error:
            case.refuse(kind, str(error))


def _count(file: ConvertedFile) -> int:
    with contextlib.suppress(*READ_ERRORS):
        return sum(1 for _ in file.chunks()) if file.is_dolma else 1
    return 1


def rewritten(case: Case) -> bytes:
    if not case.edits or not case.original:
        return case.content
    pages = {part.page: (part.start, part.end) for part in case.parts}
    failed = [report.page for report in case.reports if report.page and report.status == "failed"]
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return case.original.rewrite(Revision(case.document.text, pages, case.edits, case.mends, failed, now))
