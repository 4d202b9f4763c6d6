"""Opening and rendering pages. pdfium is not thread-safe and can crash: call this in worker processes."""

import functools
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw
from PIL import Image

from pagereader.annotations import Annotations, read_annotations
from pagereader.errors import UnreadableError
from pagereader.evidence import PageRef
from pagereader.stated import outline_of

# pdfium keeps every font and stream that it has parsed until the document closes.
PAGES_BETWEEN_REOPENS = 128


def open_document(file: str, password: str | None) -> pdfium.PdfDocument:
    document = pdfium.PdfDocument(file, password=password)
    document.init_forms()  # Without this, filled form values are neither drawn nor read.
    return document


class OpenPdf:
    """A file that stays open from one page to the next."""

    def __init__(self, file: str, password: str | None) -> None:
        self._open = functools.partial(open_document, file, password)
        self._document = self._open()
        self.annotations: dict[int, Annotations] = {}
        """Of the pages that were loaded, since flattening a page removes them."""

    @functools.cached_property
    def outline(self) -> dict[int, list[tuple[int, str]]]:
        return outline_of(self._document)

    def load(self, number: int) -> pdfium.PdfPage:
        """The page with its form values and typed notes flattened in, so that the text layer has them."""
        if len(self.annotations) >= PAGES_BETWEEN_REOPENS:
            self._document, self.annotations = self._open(), {}
        page = self._document[number - 1]
        if number not in self.annotations:
            self.annotations[number] = read_annotations(page)
            if self.annotations[number].has_writing:
                pdfium_raw.FPDFPage_Flatten(page, pdfium_raw.FLAT_NORMALDISPLAY)
                page.close()
                page = self._document[number - 1]
        return page


@functools.lru_cache(maxsize=2)
def _kept_open(file: str, password: str | None, _modified: int) -> OpenPdf:
    return OpenPdf(file, password)


@contextmanager
def open_with_file(ref: PageRef) -> Iterator[tuple[pdfium.PdfPage, OpenPdf]]:
    try:
        pdf = _kept_open(ref.file, ref.password, Path(ref.file).stat().st_mtime_ns)
        page = pdf.load(ref.number)
    except pdfium.PdfiumError as error:
        raise UnreadableError(f"page {ref.number} is damaged and cannot be opened") from error
    with closing(page):
        yield page, pdf


@contextmanager
def open_page(ref: PageRef) -> Iterator[pdfium.PdfPage]:
    with open_with_file(ref) as (page, _):
        yield page


def render(page: pdfium.PdfPage, longest_side: int, rotation: int = 0, grey: bool = False) -> Image.Image:
    """The page as an image, turned `rotation` degrees clockwise."""
    # pdfium rounds sizes up, so an exact scale can give one pixel too many.
    scale = (longest_side - 0.01) / max(page.get_size())
    image: Image.Image = page.render(scale, rotation, grayscale=grey, rev_byteorder=not grey).to_pil()
    return image
