"""The cells of tables, as the structure tree of a tagged PDF states them."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_raw

from pagereader.blocks import Box
from pagereader.boxes import enclose
from pagereader.runs import TaggedCell
from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Floats, Handle
from pagereader.text_layer.space import transform

MAX_DEPTH = 24  # A damaged tree may hold itself.
MAX_SPAN = 200
CONTAINERS = ("Table", "THead", "TBody", "TFoot", "NonStruct")
TEXT = ("P", "Span", "L", "Link", "Figure", "Code", "H1", "H2", "H3")  # Tables are not looked for in these.


def tagged_cells(page: pdfium.PdfPage, matrix: Floats) -> list[TaggedCell]:
    """The cells that have text on this page."""
    tree = pdfium_raw.FPDF_StructTree_GetForPage(page)
    if not tree:
        return []
    try:
        count = pdfium_raw.FPDF_StructTree_CountChildren(tree)
        roots = [pdfium_raw.FPDF_StructTree_GetChildAtIndex(tree, at) for at in range(count)]
        tables = [table for root in roots if root for table in _tables(root, 0)]
        boxes = _marked_text(page, matrix) if tables else {}
        return [cell for number, table in enumerate(tables) for cell in _cells(number, table, boxes)]
    finally:
        pdfium_raw.FPDF_StructTree_Close(tree)


def _kind(element: Any) -> str:
    name = ctypes.create_string_buffer(64)
    pdfium_raw.FPDF_StructElement_GetType(element, name, len(name))
    return name.raw.decode("utf-16-le", "replace").partition("\0")[0]


def _children(element: Any) -> list[Any]:
    """pdfium gives only those that have content on the page."""
    count = pdfium_raw.FPDF_StructElement_CountChildren(element)
    found = (pdfium_raw.FPDF_StructElement_GetChildAtIndex(element, at) for at in range(count))
    return [child for child in found if child]


def _tables(element: Any, depth: int) -> list[Any]:
    """A table that holds another only lays out the page."""
    kind = _kind(element)
    if depth > MAX_DEPTH or kind in TEXT:
        return []
    inner = [table for child in _children(element) for table in _tables(child, depth + 1)]
    return inner or ([element] if kind == "Table" else [])


def _rows(element: Any, depth: int = 0) -> Iterator[Any]:
    for child in _children(element):
        if (kind := _kind(child)) == "TR":
            yield child
        elif kind in CONTAINERS and depth < MAX_DEPTH:
            yield from _rows(child, depth + 1)


def _cells(number: int, table: Any, boxes: dict[int, list[Box]]) -> Iterator[TaggedCell]:
    covered_until: dict[int, int] = {}
    for row, element in enumerate(_rows(table)):
        column = 0
        for at in range(pdfium_raw.FPDF_StructElement_CountChildren(element)):
            cell = pdfium_raw.FPDF_StructElement_GetChildAtIndex(element, at)  # Null if it is empty.
            while covered_until.get(column, 0) > row:
                column += 1
            rows, columns = (_span(cell, b"RowSpan"), _span(cell, b"ColSpan")) if cell else (1, 1)
            if cell and (own := [box for mark in _marks(cell) for box in boxes.get(mark, ())]):
                yield TaggedCell(enclose(own), number, row, column, rows, columns, _kind(cell) == "TH")
            covered_until |= dict.fromkeys(range(column, column + columns), row + rows)
            column += columns


def _span(cell: Any, name: bytes) -> int:
    for at in range(pdfium_raw.FPDF_StructElement_GetAttributeCount(cell)):
        attributes = pdfium_raw.FPDF_StructElement_GetAttributeAtIndex(cell, at)
        value, number = pdfium_raw.FPDF_StructElement_Attr_GetValue(attributes, name), ctypes.c_float()
        if value and pdfium_raw.FPDF_StructElement_Attr_GetNumberValue(value, number):
            return int(min(MAX_SPAN, max(1, number.value)))
    return 1


def _marks(element: Any, depth: int = 0) -> Iterator[int]:
    """The numbers of the marked content in the element."""
    for at in range(pdfium_raw.FPDF_StructElement_CountChildren(element)):
        if child := pdfium_raw.FPDF_StructElement_GetChildAtIndex(element, at):
            yield from _marks(child, depth + 1) if depth < MAX_DEPTH else ()
        else:
            yield pdfium_raw.FPDF_StructElement_GetChildMarkedContentID(element, at)


def _marked_text(page: pdfium.PdfPage, matrix: Floats) -> dict[int, list[Box]]:
    count = pdfium_raw.FPDFPage_CountObjects(page)
    objects = bulk.values("FPDFPage_GetObject", bulk.handle_of(page.raw), range(count), Handle)
    kinds = bulk.values("FPDFPageObj_GetType", None, objects)
    texts = [item for item, kind in zip(objects, kinds, strict=True) if kind == pdfium_raw.FPDF_PAGEOBJ_TEXT]
    bounds = transform(bulk.floats("FPDFPageObj_GetBounds", None, texts, 4, pointers=4), matrix).tolist()
    boxes: dict[int, list[Box]] = defaultdict(list)
    for mark, box in zip(bulk.values("FPDFPageObj_GetMarkedContentID", None, texts), bounds, strict=True):
        if mark >= 0 and box[3] > box[1]:  # A space has no height.
            boxes[mark].append(tuple(box))
    return boxes
