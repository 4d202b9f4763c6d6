"""Takes a corpus of converted files through the pass, a batch of documents at a time."""

import contextlib
import itertools
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pagemend.converted.files import READ_ERRORS, ConvertedFile, Rewriter, list_converted
from pagemend.converted.pairing import Case, pair
from pagemend.converted.pdfs import Pdfs
from pagemend.converted.rounds import review
from pagemend.engines.roster import Engines
from pagemend.flow import Call, Cascade, Page
from pagemend.progress import Item, Progress
from pagereader.engine import Identity
from pagereader.errors import UnreadableError, UsageError
from repair.documents.dolma import DolmaRecord
from repair.documents.markdown import MarkdownFile
from repair.documents.records import Revision
from repair.documents.sources import SourceFinder, read_name

BATCH_DOCUMENTS = 64
BATCH_BYTES = 1 << 20
"""About 400 pages: enough to keep the workers busy, and all that an interrupted run loses."""


@dataclass
class Totals:
    documents: int = 0
    refused: int = 0
    statuses: Counter[str] = field(default_factory=Counter)
    """Of the pages as they now stand."""
    mended: int = 0
    unwritten: dict[Path, str] = field(default_factory=dict)
    calls: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def exit_status(self) -> int:
        return 1 if self.unwritten else 3 if self.refused or self.statuses["failed"] else 0


class CorpusPass:
    """`audit` and `repair` give each document as it is finished, and keep `totals`."""

    def __init__(self, converted: Path, pdfs: Path | None, out: Path | None = None) -> None:
        if pdfs and not pdfs.is_dir():
            raise UsageError(f"the PDFs' folder, {pdfs}, does not exist")
        self.totals = Totals()
        self._files = list_converted(converted, out)
        self._finder = SourceFinder(pdfs)
        self._out = out

    def audit(self, engines: Engines, progress: Progress) -> Iterator[Case]:
        return self._reviewed(engines, progress, mend=False)

    def repair(self, engines: Engines, progress: Progress) -> Iterator[Case]:
        reviewed = self._reviewed(engines, progress, mend=True)
        for file, cases in itertools.groupby(reviewed, key=lambda case: case.file):
            rewriter, mended = Rewriter(file, self._out), 0
            try:
                for case in cases:
                    rewriter.add(case.content, _rewritten(case))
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
        cascade = Cascade(engines, self._count_call)
        batches = _batches(
            (case for file in self._files for case in self._read(file)), lambda case: len(case.content)
        )
        count = sum(1 for _ in _batches((size for file in self._files for size in _sizes(file)), int))
        for batch in progress.track(batches, "All files", count if count > 1 else 0, "batches"):
            with tempfile.TemporaryDirectory(prefix="pagemend-") as scratch:
                pdfs = Pdfs(engines, cascade, progress, Path(scratch))
                pair(batch, pdfs)
                review(batch, pdfs, mend)
            for case in batch:
                self.totals.documents += bool(case.reports)
                self.totals.refused += case.refused
                self.totals.statuses.update(report.status for report in case.reports if not case.refused)
                yield case

    def _count_call(self, _page: Page, identity: Identity, call: Call) -> None:
        self.totals.calls[identity.name] += 1
        self.totals.seconds[identity.name] = self.totals.seconds.get(identity.name, 0) + call.answer.seconds

    def _read(self, file: ConvertedFile) -> Iterator[Case]:
        """At least one case, so that every file is written."""
        line = 0
        try:
            for line, content in enumerate(file.chunks(), 1):
                case = Case(file, content, line if file.is_dolma else None)
                if not file.is_dolma or content.strip():
                    self._parse(case)
                yield case
        except READ_ERRORS as error:
            case = Case(file, b"", is_broken_end=True)
            case.refuse("unreadable", f"the file cannot be read to its end: {error}")
            yield case
        else:
            yield from [] if line else [Case(file, b"")]

    def _parse(self, case: Case) -> None:
        file, kind = case.file, "unreadable"
        try:
            case.original = (
                DolmaRecord(case.content)
                if file.is_dolma
                else MarkdownFile(case.content, read_name(file.path)[1])
            )
            case.document, kind = case.original.document, "no_pdf"
            case.sources = self._finder.find(file.path, file.relative, case.document.source)
        except UnreadableError as error:
            case.refuse(kind, str(error))


def _sizes(file: ConvertedFile) -> Iterator[int]:
    with contextlib.suppress(*READ_ERRORS):
        yield from map(len, file.chunks()) if file.is_dolma else [file.path.stat().st_size]


def _batches(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += size_of(item)
        if len(batch) == BATCH_DOCUMENTS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _rewritten(case: Case) -> bytes:
    if not case.edits or not case.original:
        return case.content
    pages = {part.page: (part.start, part.end) for part in case.parts}
    failed = [report.page for report in case.reports if report.page and report.status == "failed"]
    now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    return case.original.rewrite(Revision(case.document.text, pages, case.edits, case.mends, failed, now))
