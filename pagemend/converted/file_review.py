"""The review of one document of a converted file, against the PDFs that it may have come from."""

import tempfile
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pagemend.converted.files import ConvertedFile
from pagemend.converted.pairing import Pairing, WrongPdfError
from pagemend.converted.review import Review
from pagemend.flow import Flow
from pagemend.pdf_file import PdfFile
from pagemend.workers import TaskError
from pagereader.errors import UnreadableError
from repair.documents.records import PageReport, Revision, StoredText
from repair.documents.sources import CandidatePdf
from repair.markers import find_markers
from repair.records import Finding


@dataclass(eq=False, kw_only=True)
class FileReview(Review):
    """A document of a file. A chunk with no `original` is only passed along."""

    file: ConvertedFile
    content: bytes = b""
    line: int | None = None
    """Of a Dolma record in its file."""
    original: StoredText | None = None
    sources: list[CandidatePdf] = field(default_factory=list)
    refused: bool = False
    is_broken_end: bool = False
    """It stands for the rest of a file that could not be read."""

    async def check(self, flow: Flow, mend: bool) -> "FileReview":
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

    @property
    def mended_pages(self) -> int:
        return len({mend.page for mend in self.mends})

    def rewritten(self) -> bytes:
        if not self.edits or not self.original:
            return self.content
        pages = {part.page: (part.start, part.end) for part in self.parts}
        failed = [report.page for report in self.reports if report.page and report.status == "failed"]
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return self.original.rewrite(Revision(self.document.text, pages, self.edits, self.mends, failed, now))
