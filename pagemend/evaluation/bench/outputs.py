"""Where the text under test comes from."""

import logging
from pathlib import Path, PurePosixPath
from typing import Protocol

import pypdfium2 as pdfium

from pagemend.evaluation.bench.cases import read_text
from pagemend.evaluation.bench.text import count_letters, page_of
from pagereader.errors import UnreadableError, UsageError
from pagereader.evidence import PageRef


class Outputs(Protocol):
    def text(self, pdf: str, page: int) -> str | None:
        """The page's Markdown, or None if there is no output for it."""

    def letters_in_text_layer(self, pdf: str, page: int) -> int: ...


def letters_in_text_layer(ref: PageRef) -> int:
    """Form values are left out, as a converter may leave them out."""
    try:
        with pdfium.PdfDocument(ref.file, password=ref.password) as document:
            return count_letters(document[ref.number - 1].get_textpage().get_text_bounded())
    except pdfium.PdfiumError as error:
        raise UnreadableError(f"page {ref.number} of {ref.file} cannot be read: {error}") from None


class FolderOutputs:
    """For `a/b.pdf` under `pdfs`, `markdown` holds `a/b_pg<N>_repeat1.md` or `a/b.md`."""

    def __init__(self, markdown: Path, pdfs: Path) -> None:
        if not markdown.is_dir():
            raise UsageError(f"{markdown} is not a folder")
        self._markdown = markdown
        self._pdfs = pdfs
        self._warned = False

    def text(self, pdf: str, page: int) -> str | None:
        stem = pdf.removesuffix(PurePosixPath(pdf).suffix)
        if (single := self._markdown / f"{stem}_pg{page}_repeat1.md").is_file():
            return page_of(read_text(single), None)
        whole = self._markdown / f"{stem}.md"
        return page_of(read_text(whole), page) if whole.is_file() else None

    def letters_in_text_layer(self, pdf: str, page: int) -> int:
        if (file := self._pdfs / pdf).is_file():
            return letters_in_text_layer(PageRef(str(file), page))
        if not self._warned:
            self._warned = True
            logging.getLogger("pagemend").warning(
                "%s is missing. Without its PDF, an `absent` test passes on any scrap of text.", file
            )
        return 0
