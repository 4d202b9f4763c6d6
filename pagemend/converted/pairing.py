"""Pairs a converted document with its PDF, and finds that PDF's pages in it."""

import functools
from collections.abc import Mapping, Sequence

from pagemend.engines.ocr import Ocr
from pagemend.flow import Flow
from pagemend.pdf_file import PdfFile
from pagemend.results import PageWork
from pagemend.wording import counted
from pagereader.errors import UsageError
from pagereader.packing import pack, unpack
from pagereader.running_text import mark_running_text
from repair.documents.boundaries import stated_parts
from repair.documents.fit import Fit, fit
from repair.documents.printed import PrintedPage
from repair.documents.records import ConvertedText, PagePart
from repair.documents.recovery import recover_parts

MAX_PAGES_TO_RECOGNISE = 3
"""The few lines sampled from each page of a longer scan are enough to tell a wrong PDF."""
MIN_UNREAD_LINES = 4
"""Fewer lines missing from a text layer do not blur where its page begins and ends."""
MIN_PAGES_HELD = 0.2
"""A text with less of the PDF is an extract, such as one chapter, and not a conversion that lost the rest."""
MIN_PAGES_FOR_EXTRACT = 10

PackedPages = Mapping[int, tuple[bytes, str]]
"""Each page's evidence, which is empty if it cannot be read, and its text by OCR if that was needed."""


class WrongPdfError(UsageError):
    """The text did not come from the PDF."""


class Pairing:
    """A PDF that a document may have come from. `certain` says that its path alone singles it out."""

    def __init__(self, document: ConvertedText, pdf: PdfFile, certain: bool, flow: Flow) -> None:
        highest = max([document.only_page or 1, *(document.pages or ())])
        if highest > pdf.pages or document.page_count not in (None, pdf.pages):
            expected = max(highest, document.page_count or 0)
            raise WrongPdfError(
                f"{pdf.path} has {counted(pdf.pages, 'page')}, and the text speaks of {expected}"
            )
        numbers = [document.only_page] if document.only_page else range(1, pdf.pages + 1)
        self.pdf, self.pages = pdf, {number: pdf.page(number) for number in numbers}
        self._certain, self._flow, self._runner = certain, flow, flow.runner
        self._recognised: dict[int, str] = {}

    async def measure(self, text: str) -> tuple[bool, Fit]:
        """Whether the text is this PDF's, and how well it fits."""
        await self._runner.each(functools.partial(self._flow.gather, page) for page in self.pages.values())
        if len(self.pages) > 1:
            for number, packed in (await self._runner.work(_with_running_text, self._packed)).items():
                self.pages[number].packed = packed
        found = await self._runner.work(_fit, text, self._packed)
        if not self._passes(found) and len(self.pages) <= MAX_PAGES_TO_RECOGNISE and await self._recognise():
            found = await self._runner.work(_fit, text, self._packed)
        return self._passes(found), found

    async def divide(self, document: ConvertedText) -> list[PagePart]:
        if parts := stated_parts(document, list(self.pages)):
            return parts
        await self._recognise()
        parts = await self._runner.work(_recover, document.text, self._packed)
        held = sum(any(document.text[start:end].strip() for start, end in part.visible) for part in parts)
        if len(parts) >= MIN_PAGES_FOR_EXTRACT and 0 < held < MIN_PAGES_HELD * len(parts):
            raise WrongPdfError(f"it holds only {held} of the {len(parts)} pages of {self.pdf.path}")
        return parts

    def _passes(self, found: Fit) -> bool:
        return found.proven or (self._certain and found.plausible)

    @property
    def _packed(self) -> PackedPages:
        return {
            number: (page.packed, self._recognised.get(number, "")) for number, page in self.pages.items()
        }

    async def _recognise(self) -> bool:
        """Reads the scans among the pages, to find them in the text. A repair reuses the answers."""

        async def recognise(page: PageWork) -> None:
            unread, blocks = page.evidence.unread, page.evidence.blocks
            if len(unread) >= MIN_UNREAD_LINES or (unread and not blocks):
                self._recognised[page.ref.number] = (await self._flow.ask(page, Ocr.kind)).text

        wanted = (
            page for number, page in self.pages.items() if page.packed and number not in self._recognised
        )
        await self._runner.each(
            functools.partial(recognise, PageWork(page.ref, page.packed)) for page in wanted
        )
        return bool(self._recognised)


def _with_running_text(packed_pages: PackedPages) -> dict[int, bytes]:
    """Marks the headers and footers that only the other pages reveal, which a mend must not bring in."""
    pages = {number: unpack(packed) for number, (packed, _) in packed_pages.items() if packed}
    mark_running_text([page.blocks for page in pages.values()])
    return {
        number: pack(page) for number, page in pages.items() if any(block.is_edge for block in page.blocks)
    }


def _fit(text: str, packed_pages: PackedPages) -> Fit:
    return fit(text, _unpacked(packed_pages))


def _recover(text: str, packed_pages: PackedPages) -> list[PagePart]:
    return recover_parts(text, _unpacked(packed_pages))


def _unpacked(packed_pages: PackedPages) -> Sequence[PrintedPage]:
    return [
        PrintedPage(number, unpack(packed) if packed else None, text)
        for number, (packed, text) in packed_pages.items()
    ]
