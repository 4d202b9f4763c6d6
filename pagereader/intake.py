"""Says whether a file can be converted, and turns picture files into PDFs. Runs in worker processes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw
from PIL import Image, ImageOps, UnidentifiedImageError

from pagereader.errors import UnreadableError

MAX_PAGES = 50_000
PICTURE_FORMATS = ["PNG", "JPEG", "TIFF"]
HEADER_BYTES = 1028  # pdfium looks this far for the header.
LOWEST_REAL_DPI = 100  # Cameras and screenshots claim 72 or 96 whatever they show.
LETTER_HEIGHT = 792
LOCKED = "it is locked with a password; put the password in PAGEMEND_PASSWORDS"


class Opened(NamedTuple):
    kind: Literal["pdf", "locked", "image"]
    pages: int
    password: str | None = None


def inspect_file(file: str, passwords: Sequence[str]) -> Opened:
    """Goes by content, whatever the name says. Raises `UnreadableError` with a reason."""
    with Path(file).open("rb") as handle:
        head = handle.read(HEADER_BYTES)
    if not head:
        raise UnreadableError("the file is empty")
    opened = _inspect_pdf(file, passwords) if b"%PDF" in head else _inspect_picture(file, head)
    if opened.pages > MAX_PAGES:
        raise UnreadableError(f"it has {opened.pages:,} pages, over the limit of {MAX_PAGES:,}; split it")
    return opened


def open_as_pdf(file: str, passwords: Sequence[str], spare_name: str) -> tuple[str, int, str | None]:
    """The file to read, its page count and its password. A picture becomes a PDF under the spare name."""
    try:
        opened = inspect_file(file, passwords)
    except OSError as error:
        raise UnreadableError(str(error.strerror)) from error
    if opened.kind == "image":
        picture_to_pdf(file, opened.pages, spare_name)
        file = spare_name
    return file, opened.pages, opened.password


def _inspect_pdf(file: str, passwords: Sequence[str]) -> Opened:
    for password in (None, *passwords):
        try:
            with pdfium.PdfDocument(file, password=password) as document:
                return Opened("locked" if password else "pdf", len(document), password)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium_raw.FPDF_ERR_SECURITY:
                raise UnreadableError("it is locked with a certificate or DRM") from error
            if error.err_code != pdfium_raw.FPDF_ERR_PASSWORD:
                raise UnreadableError("the PDF is damaged, cut short, or has no pages") from error
    raise UnreadableError(LOCKED)


def _inspect_picture(file: str, head: bytes) -> Opened:
    try:
        with Image.open(file, formats=PICTURE_FORMATS) as image:
            pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            image.load()
            return Opened("image", pages)
    except UnidentifiedImageError as error:
        web_page = b"<html" in head.lower() or b"<!doctype html" in head.lower()
        raise UnreadableError("it is a web page, not a PDF" if web_page else "it is not a PDF") from error
    except (Image.DecompressionBombError, OSError) as error:
        raise UnreadableError(f"the picture cannot be read: {error}") from error


def picture_to_pdf(file: str, pages: int, target: str) -> None:
    """Lossless. A frame that cannot be decoded makes the file unreadable."""
    with Image.open(file, formats=PICTURE_FORMATS) as image, pdfium.PdfDocument.new() as document:
        for frame in range(pages):
            try:
                image.seek(frame)
                dpi = tuple(map(float, image.info.get("dpi", (0, 0))))
                picture = _on_white(ImageOps.exif_transpose(image))
            except (OSError, EOFError) as error:
                raise UnreadableError(f"page {frame + 1} of the picture is damaged: {error}") from error
            if not max(dpi) >= LOWEST_REAL_DPI or not min(dpi) > 0:
                dpi = (72 * max(picture.size) / LETTER_HEIGHT,) * 2
            width, height = 72 * picture.width / dpi[0], 72 * picture.height / dpi[1]
            page = document.new_page(width, height)
            placed = pdfium.PdfImage.new(document)
            placed.set_bitmap(pdfium.PdfBitmap.from_pil(picture))
            placed.set_matrix(pdfium.PdfMatrix().scale(width, height))
            page.insert_obj(placed)
            page.gen_content()
            page.close()
        document.save(target)


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # Sixteen bits a pixel, which `convert` would clip to white.
        return image.convert("I").point(lambda value: value / 256).convert("L")
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert(
            "RGB"
        )
    return image.convert("L" if image.mode in ("1", "L") else "RGB")
