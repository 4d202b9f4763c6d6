"""Takes a corpus of converted files through the pass, with a bounded number of documents in hand."""

import contextlib
import itertools
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from pathlib import Path

from pagemend.converted.answers import CachingFlow
from pagemend.converted.file_review import FileReview
from pagemend.converted.files import MAX_BYTES, READ_ERRORS, TOO_LARGE, ConvertedFile, list_converted
from pagemend.converted.rewriter import Rewriter
from pagemend.engines.roster import Engines
from pagemend.flow import Flow
from pagemend.progress import Progress
from pagereader.errors import UnreadableError, UsageError
from repair.documents.dolma import DolmaRecord
from repair.documents.markdown import MarkdownFile
from repair.documents.records import ConvertedText, line_end
from repair.documents.sources import SourceFinder, read_name

DOCUMENTS_IN_HAND = 64
BYTES_IN_HAND = 1 << 20
"""About 400 pages: enough to keep the workers busy, and all that an interrupted run loses."""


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

    def audit(self, engines: Engines, progress: Progress) -> Iterator[FileReview]:
        return self._reviewed(engines, progress, mend=False)

    def dry_run(self, engines: Engines, progress: Progress) -> Iterator[FileReview]:
        """A repair that writes nothing."""
        for review in self._reviewed(engines, progress, mend=True):
            self.totals.mended += review.mended_pages
            yield review

    def repair(self, engines: Engines, progress: Progress) -> Iterator[FileReview]:
        reviewed = self._reviewed(engines, progress, mend=True)
        for file, reviews in itertools.groupby(reviewed, key=lambda review: review.file):
            rewriter, mended = Rewriter(file, self._out), 0
            try:
                for review in reviews:
                    rewriter.add(review.content, review.rewritten())
                    mended += review.mended_pages
                    if review.is_broken_end:  # Writing what came before it would lose the rest.
                        rewriter.discard()
                        mended = 0
                    yield review
                rewriter.finish()
            finally:
                rewriter.discard()
            if rewriter.trouble:
                self.totals.unwritten[file.relative] = rewriter.trouble
            else:
                self.totals.mended += mended

    def _reviewed(self, engines: Engines, progress: Progress, mend: bool) -> Iterator[FileReview]:
        flow = CachingFlow(engines)
        self.totals.calls = flow.calls
        total = sum(map(_count, self._files))
        for review in progress.track(self._in_order(flow, mend), "Reviewing", total, "documents"):
            self.totals.documents += bool(review.reports)
            self.totals.refused += review.refused
            self.totals.kept += review.kept
            self.totals.statuses.update(report.status for report in review.reports if not review.refused)
            yield review

    def _in_order(self, flow: Flow, mend: bool) -> Iterator[FileReview]:
        in_hand: deque[tuple[Future[FileReview], int]] = deque()
        for review in (review for file in self._files for review in self._read(file)):
            in_hand.append((flow.runner.submit(review.check(flow, mend)), len(review.content)))
            while len(in_hand) > DOCUMENTS_IN_HAND or sum(size for _, size in in_hand) > BYTES_IN_HAND:
                yield in_hand.popleft()[0].result()
        while in_hand:
            yield in_hand.popleft()[0].result()

    def _read(self, file: ConvertedFile) -> Iterator[FileReview]:
        """At least one review, so that every file is written."""
        line, opens_line = 0, True
        try:
            for content in file.chunks():
                line += opens_line
                review = FileReview(
                    ConvertedText(""), file=file, content=content, line=line if file.is_dolma else None
                )
                if opens_line and len(content) > MAX_BYTES:
                    review.refuse("unaudited", TOO_LARGE)
                elif opens_line and (not file.is_dolma or content.strip()):
                    self._parse(review)
                opens_line = content.endswith(b"\n")
                yield review
        except READ_ERRORS as error:
            review = FileReview(ConvertedText(""), file=file, is_broken_end=True)
            review.refuse("unreadable", f"the file cannot be read to its end: {error}")
            yield review
        else:
            yield from [] if line else [FileReview(ConvertedText(""), file=file)]

    def _parse(self, review: FileReview) -> None:
        file, kind = review.file, "unreadable"
        try:
            review.original = (
                DolmaRecord(review.content)
                if file.is_dolma
                else MarkdownFile(review.content, read_name(file.path)[1])
            )
            review.document, kind = review.original.document, "no_pdf"
            review.cut_inventions = self._cut_inventions
            review.is_quarto = file.path.suffix.lower() == ".qmd"
            review.newline = (
                "\n" if file.is_dolma else line_end(review.document.text or review.content.decode())
            )
            review.sources = self._finder.find(file.path, file.relative, review.document.source)
        except UnreadableError as error:
            review.refuse(kind, str(error))


def _count(file: ConvertedFile) -> int:
    with contextlib.suppress(*READ_ERRORS):
        return sum(1 for _ in file.chunks()) if file.is_dolma else 1
    return 1
