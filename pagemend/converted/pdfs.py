"""The PDFs behind a batch of documents. Each is opened once, and each page gathered and converted once."""

import contextlib
import functools
import uuid
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pagemend.converted import tasks
from pagemend.engines.roster import Engines
from pagemend.flow import Call, Cascade, Page
from pagemend.interleave import Steps, interleave
from pagemend.progress import Progress
from pagemend.settings import passwords
from pagemend.workers import TaskError
from pagereader.engine import Answer, PageRef
from pagereader.errors import UnreadableError
from pagereader.evidence import Evidence
from pagereader.packing import gather_packed, pack, unpack
from repair.documents.records import EXTERNAL
from repair.records import Audit, Finding, Settled

MIN_UNREAD_LINES = 4
"""Fewer lines missing from a text layer do not blur where its page begins and ends."""


@dataclass(eq=False)
class Pdf:
    path: Path
    file: str = ""
    pages: int = 0
    password: str | None = field(default=None, repr=False)
    trouble: str | None = None
    """Why it cannot be opened."""
    packed: dict[int, bytes | None] = field(default_factory=dict)
    page_trouble: dict[int, str] = field(default_factory=dict)
    recognised: dict[int, str] = field(default_factory=dict)
    calls: defaultdict[int, list[Call]] = field(default_factory=lambda: defaultdict(list))

    def evidence_for(self, numbers: Sequence[int]) -> tasks.Packed:
        return {number: self.packed[number] for number in numbers}


Candidate = tuple[Pdf, int, str, bool]
"""A page, its text, and whether the text's bounds are exact."""


class Pdfs:
    """Every method works on many pages side by side."""

    def __init__(self, engines: Engines, cascade: Cascade, progress: Progress, scratch: Path) -> None:
        self._engines, self._cascade, self._scratch = engines, cascade, scratch
        self._progress = progress
        self.submit = functools.partial(engines.pool.submit, timeout=engines.settings.page_seconds)
        self.opened: dict[Path, Pdf] = {}
        self.judged: dict[Candidate, tuple[Audit, Settled | None]] = {}

    def run(self, work: Iterable[Steps[None]], doing: str = "") -> None:
        """Work on pages shows its progress as `doing`."""
        steps = list(work)
        for _ in self._progress.track(
            interleave(steps, self._engines.window), doing, len(steps) if doing else 0
        ):
            pass

    def open(self, paths: Iterable[Path]) -> None:
        self.opened |= {path: Pdf(path) for path in paths}
        self.run(map(self._open, self.opened.values()))

    def gather(self, pages: Iterable[tuple[Pdf, int]]) -> None:
        self.run((self._gather(*page) for page in dict.fromkeys(pages)), "Reading")
        self.run(
            self._mark_running_text(pdf) for pdf in self.opened.values() if len(pdf.packed) == pdf.pages > 1
        )

    def recognise(self, pages: Iterable[tuple[Pdf, int]]) -> None:
        """Reads the scans among the pages, to find them in a text. A repair reuses the answers."""
        unread = [(pdf, number) for pdf, number in dict.fromkeys(pages) if number not in pdf.recognised]
        self.run((self._recognise(*page) for page in unread), "Finding pages")

    def judge(self, candidates: Iterable[Candidate], mend: bool) -> None:
        by_page = defaultdict(list)
        for candidate in dict.fromkeys(candidates):
            if candidate not in self.judged:
                by_page[candidate[:2]].append(candidate)
        self.run((self._judge(each, mend) for each in by_page.values()), "Mending" if mend else "Auditing")

    def _open(self, pdf: Pdf) -> Steps[None]:
        spare_name = str(self._scratch / f"{uuid.uuid4().hex}.pdf")
        try:
            pdf.file, pdf.pages, pdf.password = yield self.submit(
                tasks.open_pdf, str(pdf.path), passwords(), spare_name
            )
        except (TaskError, UnreadableError) as error:
            pdf.trouble = str(error)

    def _gather(self, pdf: Pdf, number: int) -> Steps[None]:
        try:
            pdf.packed[number] = yield self.submit(gather_packed, PageRef(pdf.file, number, pdf.password))
        except (TaskError, UnreadableError, OSError) as error:
            pdf.packed[number] = None
            pdf.page_trouble[number] = f"The page could not be read: {error}."

    def _mark_running_text(self, pdf: Pdf) -> Steps[None]:
        with contextlib.suppress(TaskError):
            pdf.packed |= yield self.submit(tasks.mark_running_text, pdf.packed)

    def _page(self, pdf: Pdf, number: int) -> Page | None:
        packed = pdf.packed[number]
        ref = PageRef(pdf.file, number, pdf.password)
        return Page(ref, packed, remembered=pdf.calls[number]) if packed else None

    def _recognise(self, pdf: Pdf, number: int) -> Steps[None]:
        page = self._page(pdf, number)
        if page is None:
            return
        evidence = unpack(page.packed_evidence)
        is_scan = len(evidence.unread) >= MIN_UNREAD_LINES or (evidence.unread and not evidence.blocks)
        if is_scan and (ocr := self._engines.open("ocr")):
            yield from self._cascade.call(page, ocr)
            pdf.calls[number] = page.calls
            pdf.recognised[number] = page.calls[-1].answer.text

    def _judge(self, versions: list[Candidate], mend: bool) -> Steps[None]:
        """One after another, so that the texts of one page share its engine calls."""
        for candidate in versions:
            pdf, number, text, exact = candidate
            page = self._page(pdf, number)
            if page is None:
                self.judged[candidate] = (
                    Audit("failed", [Finding("unreadable", pdf.page_trouble[number])]),
                    None,
                )
                continue
            if not exact:  # Only the faults that a text shows by itself can be told.
                page.packed_evidence = pack(Evidence("", 1, 1, "absent"))
            page.calls = [Call(EXTERNAL, EXTERNAL, Answer(text))]
            yield from (self._cascade.mend if mend and exact else self._cascade.audit)(page)
            page.remembered += [call for call in page.calls[1:] if call not in page.remembered]
            self.judged[candidate] = page.audits[EXTERNAL], page.settled
