"""The headings and table cells of a page, as the structure tree of a tagged PDF states them."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw

from pagereader.blocks import Box
from pagereader.boxes import enclose
from pagereader.runs import TaggedCell
from pagereader.stated import HEADING_TAGS
from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Floats, Handle
from pagereader.text_layer.object_lists import object_lists
from pagereader.text_layer.space import transform

MAX_DEPTH = 24  # A damaged tree may hold itself.
MAX_ELEMENTS = 20_000
MAX_SPAN = 200
CONTAINERS = ("Table", "THead", "TBody", "TFoot", "NonStruct")
NO_TABLES = ("P", "Span", "L", "Link", "Figure", "Code", "H1", "H2", "H3")
NO_HEADINGS = ("P", "Table", "L", "TOC", "Figure")


class Structure(NamedTuple):
    headings: dict[int, str]
    """The tag of each piece of marked content that is in a heading, by its number."""
    cells: list[TaggedCell]
    """Those that have text on this page."""


class _Element:
    def __init__(self, address: int) -> None:
        self.handle = Handle(address)
        name = ctypes.create_string_buffer(64)
        bulk.function("FPDF_StructElement_GetType")(self.handle, name, ctypes.c_ulong(len(name)))
        self.kind = name.raw.decode("utf-16-le", "replace").partition("\0")[0]

    @cached_property
    def kids(self) -> list["_Element | None"]:
        """None for marked content, and for an element that has nothing on the page."""
        return _kids("FPDF_StructElement", self.handle)

    def own_content(self) -> list[int]:
        """The numbers of the marked content among its kids."""
        numbers = bulk.values(
            "FPDF_StructElement_GetChildMarkedContentID", self.handle, range(len(self.kids))
        )
        return [number for number in numbers if number >= 0]

    def marked_content(self, depth: int = 0) -> Iterator[int]:
        yield from self.own_content()
        for kid in filter(None, self.kids) if depth < MAX_DEPTH else ():
            yield from kid.marked_content(depth + 1)


def _kids(kind: str, parent: Handle) -> list[_Element | None]:
    count = bulk.function(f"{kind}_CountChildren")(parent)
    addresses = bulk.values(f"{kind}_GetChildAtIndex", parent, range(count), ctypes.c_size_t)
    return [_Element(address) if address else None for address in addresses]


def read_structure(page: pdfium.PdfPage, matrix: Floats) -> Structure:
    tree = pdfium_raw.FPDF_StructTree_GetForPage(page)
    if not tree:
        return Structure({}, [])
    try:
        roots = list(filter(None, _kids("FPDF_StructTree", bulk.handle_of(tree))))
        tables = [table for root in roots for table in _tables(root, 0)]
        boxes = _marked_text(page, matrix) if tables else {}
        cells = [cell for number, table in enumerate(tables) for cell in _cells(number, table, boxes)]
        return Structure(dict(_headings(roots)), cells)
    finally:
        pdfium_raw.FPDF_StructTree_Close(tree)


def _headings(roots: list[_Element]) -> Iterator[tuple[int, str]]:
    waiting = [(root, "") for root in roots]
    for _ in range(MAX_ELEMENTS):
        if not waiting:
            return
        element, heading = waiting.pop()
        if heading or element.kind not in NO_HEADINGS:
            heading = element.kind if element.kind in HEADING_TAGS else heading
            waiting += [(kid, heading) for kid in filter(None, element.kids)]
            if heading:
                yield from ((number, heading) for number in element.own_content())


def _tables(element: _Element, depth: int) -> list[_Element]:
    """A table that holds another only lays out the page."""
    if depth > MAX_DEPTH or element.kind in NO_TABLES:
        return []
    inner = [table for kid in filter(None, element.kids) for table in _tables(kid, depth + 1)]
    return inner or ([element] if element.kind == "Table" else [])


def _rows(element: _Element, depth: int = 0) -> Iterator[_Element]:
    for kid in filter(None, element.kids):
        if kid.kind == "TR":
            yield kid
        elif kid.kind in CONTAINERS and depth < MAX_DEPTH:
            yield from _rows(kid, depth + 1)


def _cells(number: int, table: _Element, boxes: dict[int, list[Box]]) -> Iterator[TaggedCell]:
    covered_until: dict[int, int] = {}
    for row, element in enumerate(_rows(table)):
        column = 0
        for cell in element.kids:
            while covered_until.get(column, 0) > row:
                column += 1
            rows, columns = (_span(cell, b"RowSpan"), _span(cell, b"ColSpan")) if cell else (1, 1)
            if cell and (own := [box for mark in cell.marked_content() for box in boxes.get(mark, ())]):
                yield TaggedCell(enclose(own), number, row, column, rows, columns, cell.kind == "TH")
            covered_until |= dict.fromkeys(range(column, column + columns), row + rows)
            column += columns


def _span(cell: _Element, name: bytes) -> int:
    for at in range(bulk.function("FPDF_StructElement_GetAttributeCount")(cell.handle)):
        attributes = bulk.function("FPDF_StructElement_GetAttributeAtIndex", Handle)(cell.handle, at)
        value = bulk.function("FPDF_StructElement_Attr_GetValue", Handle)(attributes, name)
        number = ctypes.c_float()
        if value and bulk.function("FPDF_StructElement_Attr_GetNumberValue")(value, ctypes.byref(number)):
            return int(min(MAX_SPAN, max(1, number.value)))
    return 1


def _marked_text(page: pdfium.PdfPage, matrix: Floats) -> dict[int, list[Box]]:
    texts = object_lists(page)[None].of_kind(pdfium_raw.FPDF_PAGEOBJ_TEXT)
    bounds = transform(bulk.floats("FPDFPageObj_GetBounds", None, texts, 4, pointers=4), matrix).tolist()
    boxes: dict[int, list[Box]] = defaultdict(list)
    for mark, box in zip(bulk.values("FPDFPageObj_GetMarkedContentID", None, texts), bounds, strict=True):
        if mark >= 0 and box[3] > box[1]:  # A space has no height.
            boxes[mark].append(tuple(box))
    return boxes
