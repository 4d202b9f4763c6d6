"""Opening and rendering pages. pdfium is not thread-safe and can crash: call this in worker processes."""

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw
from PIL import Image

from pagereader.annotations import Annotations, read_annotations
from pagereader.errors import UnreadableError
from pagereader.evidence import PageRef

# pdfium keeps every font and stream that it has parsed until the document closes.
PAGES_BETWEEN_REOPENS = 128


def open_document(file: str, password: str | None) -> pdfium.PdfDocument:
    document = pdfium.PdfDocument(file, password=password)
    document.init_forms()  # Without this, filled form values are neither drawn nor read.
    return document


@functools.lru_cache(maxsize=2)
def _kept_open(
    file: str, password: str | None, _modified: int, _stretch: int
) -> tuple[pdfium.PdfDocument, dict[int, Annotations]]:
    """With the annotations of the pages that were opened, since flattening a page removes them."""
    return open_document(file, password), {}


@contextmanager
def open_annotated(ref: PageRef) -> Iterator[tuple[pdfium.PdfPage, Annotations]]:
    """The page with its form values and typed notes flattened in, so that the text layer has them."""
    try:
        modified = Path(ref.file).stat().st_mtime_ns
        document, known = _kept_open(ref.file, ref.password, modified, ref.number // PAGES_BETWEEN_REOPENS)
        page = document[ref.number - 1]
        if ref.number not in known:
            known[ref.number] = read_annotations(page)
            if known[ref.number].has_writing:
                pdfium_raw.FPDFPage_Flatten(page, pdfium_raw.FLAT_NORMALDISPLAY)
                page.close()
                page = document[ref.number - 1]
    except pdfium.PdfiumError as error:
        raise UnreadableError(f"page {ref.number} is damaged and cannot be opened") from error
    try:
        yield page, known[ref.number]
    finally:
        page.close()


@contextmanager
def open_page(ref: PageRef) -> Iterator[pdfium.PdfPage]:
    with open_annotated(ref) as (page, _):
        yield page


def render(page: pdfium.PdfPage, longest_side: int, rotation: int = 0, grey: bool = False) -> Image.Image:
    """The page as an image, turned `rotation` degrees clockwise."""
    # pdfium rounds sizes up, so an exact scale can give one pixel too many.
    scale = (longest_side - 0.01) / max(page.get_size())
    image: Image.Image = page.render(scale, rotation, grayscale=grey, rev_byteorder=not grey).to_pil()
    return image
