"""What a PDF states about a page's structure: its tags, and the entries of its outline."""

import contextlib
import ctypes
import functools
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw

from pagereader.runs import Sheet

HEADING_TAGS = ("Title", "H1", "H2", "H3", "H4", "H5", "H6")
ARTIFACT = "Artifact"
"""Headers and footers have this tag, and so does whatever a careless producer did not tag otherwise."""
_LEAVES = ("P", "Table", "L", "TOC", "Figure")  # No heading of the document lies in these.
MAX_ELEMENTS = MAX_BOOKMARKS = 20_000


def add_statements(sheet: Sheet, page: pdfium.PdfPage, text_page: pdfium.PdfTextPage, number: int) -> None:
    """Fills in the sheet's bookmarks and its runs' tags."""
    sheet.bookmarks = _outline(page.pdf).get(number, [])
    headings = None
    for run in sheet.runs:
        item = pdfium_raw.FPDFText_GetTextObject(text_page.raw, run.start)
        if not item or not (marks := pdfium_raw.FPDFPageObj_CountMarks(item)):
            continue
        if (content := pdfium_raw.FPDFPageObj_GetMarkedContentID(item)) >= 0:
            headings = _headings(page) if headings is None else headings
            run.tag = headings.get(content, "")
        for mark in (pdfium_raw.FPDFPageObj_GetMark(item, index) for index in range(marks)):
            run.tag = ARTIFACT if _name(mark) == ARTIFACT else run.tag


def _name(mark: Any) -> str:
    buffer, length = (ctypes.c_ushort * 32)(), ctypes.c_ulong()
    pdfium_raw.FPDFPageObjMark_GetName(mark, buffer, ctypes.sizeof(buffer), length)
    return bytes(buffer).decode("utf-16-le", "replace").rstrip("\0")


def _headings(page: pdfium.PdfPage) -> dict[int, str]:
    """The tag of each piece of marked content that is in a heading."""
    tree = pdfium_raw.FPDF_StructTree_GetForPage(page)
    try:
        return dict(_tagged(tree))
    finally:
        pdfium_raw.FPDF_StructTree_Close(tree)


def _tagged(tree: Any) -> Iterator[tuple[int, str]]:
    roots = range(min(pdfium_raw.FPDF_StructTree_CountChildren(tree), MAX_ELEMENTS))
    waiting = [(pdfium_raw.FPDF_StructTree_GetChildAtIndex(tree, index), "") for index in roots]
    budget = MAX_ELEMENTS
    while waiting and budget > 0:
        element, heading = waiting.pop()
        if not element:
            continue
        buffer = ctypes.create_string_buffer(32)
        pdfium_raw.FPDF_StructElement_GetType(element, buffer, len(buffer))
        tag = buffer.raw.decode("utf-16-le", "replace").rstrip("\0")
        if not heading and tag in _LEAVES:
            continue
        heading = tag if tag in HEADING_TAGS else heading
        children = min(pdfium_raw.FPDF_StructElement_CountChildren(element), budget)
        budget -= 1 + max(children, 0)
        for index in range(children):
            if child := pdfium_raw.FPDF_StructElement_GetChildAtIndex(element, index):
                waiting.append((child, heading))
            elif heading:
                yield pdfium_raw.FPDF_StructElement_GetChildMarkedContentID(element, index), heading


@functools.lru_cache(maxsize=1)
def _outline(document: pdfium.PdfDocument) -> dict[int, list[tuple[int, str]]]:
    entries = defaultdict(list)
    for bookmark in islice(document.get_toc(), MAX_BOOKMARKS):
        if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
            with contextlib.suppress(UnicodeDecodeError):
                entries[index + 1].append((bookmark.level + 1, bookmark.get_title()))
    return entries
