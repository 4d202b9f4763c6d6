"""Cuts a document into chunks that follow its sections, and never through a table's row or a formula."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import msgspec
from msgspec.structs import replace

from pagereader.blocks import Block, Box, Cell
from pagereader.errors import UsageError
from pagereader.markdown.code import mask_code
from pagereader.markdown.extents import blank_out
from pagereader.markdown.math import find_math
from pagereader.markdown.tables import write_table
from pagereader.markdown.writing import write_block, write_markdown
from repair.records import Status

MAX_CHARACTERS = 2000
_WORST_FIRST: tuple[Status, ...] = ("failed", "unverified", "verified", "blank")
_BREAKS = [
    re.compile(pattern, re.DOTALL) for pattern in (r".*\n", r".*(?:[.!?؟।]\s|[。！？])", r".*\s", r".*[^\0]")
]
_ATOM = re.compile(r"\0*[^\s\0]{0,3}\s*")


class PageBox(msgspec.Struct):
    page: int
    box: Box


class Chunk(msgspec.Struct):
    text: str
    section: list[str]
    pages: list[int]
    boxes: list[PageBox]
    status: Status
    """The worst of its pages'."""


def chunks_of(blocks: Sequence[Block], statuses: Mapping[int, Status], limit: int) -> list[Chunk]:
    """Only a single row or formula makes a chunk longer than `limit`."""
    if limit < 1:
        raise UsageError("a chunk's size must be at least 1 character")
    groups: list[list[Block]] = []
    used, in_headings = 0, False
    for block in blocks:
        is_heading = block.kind == "heading"
        # Headings keep the start of their text, unless they would leave it too little room.
        room = limit - used if in_headings and not is_heading and 2 * used < limit else limit
        for piece in _pieces(block, room):
            size = len(write_block(piece))
            ends_section = is_heading and not (in_headings and piece.level > groups[-1][-1].level)
            if not groups or ends_section or used + size > limit:
                groups.append([])
                used = 0
            groups[-1].append(piece)
            used, in_headings = used + size + 2, is_heading
    return [_chunk(group, statuses) for group in groups]


def _chunk(blocks: Sequence[Block], statuses: Mapping[int, Status]) -> Chunk:
    last, pages = blocks[-1], sorted({block.page for block in blocks})
    boxes = [PageBox(*place) for place in dict.fromkeys((block.page, block.box) for block in blocks)]
    status = min((statuses[page] for page in pages), key=_WORST_FIRST.index)
    return Chunk(
        write_markdown(blocks), last.section + [last.text] * (last.kind == "heading"), pages, boxes, status
    )


def _pieces(block: Block, limit: int) -> Iterator[Block]:
    markup = len(write_block(block)) - len(block.text)
    if len(block.text) + markup <= limit or block.kind == "formula":
        yield block
    elif block.cells:
        yield from (replace(block, text=text) for text in _tables(block.cells, limit))
    else:
        for text in _passages(block.text, max(1, limit - markup), block.kind == "code"):
            yield replace(block, text=text)


def _passages(text: str, limit: int, is_code: bool) -> Iterator[str]:
    bare = text if is_code else mask_code(blank_out(text, find_math(text)))
    start = 0
    while start < len(text):
        end = start + limit
        if end < len(text):
            found = next(filter(None, (pattern.match(bare, start, end) for pattern in _BREAKS)), None)
            end = (found or next(_ATOM.finditer(bare, start))).end()
        if passage := text[start:end].strip("\n" if is_code else None):
            yield passage
        start = end


def _tables(cells: Sequence[Cell], limit: int) -> Iterator[str]:
    """Each has the table's head. Rows that share a cell stay together."""
    bands: list[list[Cell]] = []
    reach = 0
    for row, own in groupby(cells, lambda cell: cell.row):
        bands += [[]] if row >= reach else []
        bands[-1] += own
        reach = max(cell.row + cell.rows for cell in bands[-1])
    heads = next((number for number, band in enumerate(bands) if not all(cell.is_header for cell in band)), 0)
    head, rows = [cell for band in bands[:heads] for cell in band], list[Cell]()

    def write(rows: list[Cell]) -> str:
        lift = rows[0].row - bands[heads][0].row
        return write_table(head + [replace(cell, row=cell.row - lift) for cell in rows])[0]

    for band in bands[heads:]:
        if rows and len(write(rows + band)) > limit:
            yield write(rows)
            rows = []
        rows += band
    yield write(rows)
