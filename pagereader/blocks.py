"""Blocks: the one record of content, whichever engine read it."""

from collections.abc import Iterable
from typing import Literal

import msgspec

Box = tuple[float, float, float, float]
"""Left, top, right, bottom in points, from the top left of the page as a viewer shows it."""

BlockKind = Literal[
    "heading", "paragraph", "list_item", "table", "formula",
    "code", "caption", "footnote", "figure", "furniture",
]  # fmt: skip
"""`furniture` is a running header or footer, a page number, a watermark or the like."""


class Line(msgspec.Struct, gc=False):
    """One line of plain text, in logical order."""

    text: str
    box: Box


class Cell(msgspec.Struct, array_like=True, gc=False):
    row: int
    column: int
    text: str
    """With inline marks, as a block's is."""
    rows: int = 1
    columns: int = 1
    is_header: bool = False


class HeadingStyle(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """What a heading's level is decided by, once all pages are known."""

    size: float
    bold: bool = False
    italic: bool = False
    capitals: bool = False
    is_rough: bool = False
    """Its size comes from recognition."""
    depth: int = 0
    """From 1, where the PDF's tags or outline state it."""
    heads_slide: bool = False
    is_set_off: bool = False
    """By an underline, or a typeface of its own."""


class Block(msgspec.Struct, omit_defaults=True, gc=False):
    """A paragraph, heading, table or the like."""

    kind: BlockKind
    text: str
    """With Markdown's inline marks and escapes. Code is as printed, and a table is its Markdown."""
    box: Box = (0, 0, 0, 0)
    lines: list[Line] = []
    """As they are printed. Only a page's evidence keeps them."""
    level: int = 0
    """A heading's, from 1, or how many list items an item, a paragraph or code stands in."""
    marker: str = ""
    """A list item's `-` or `3.`, or the language of code."""
    cells: list[Cell] = []
    left_out: str | None = None
    """Why it is not in the Markdown."""
    is_edge: bool = False
    """It stands apart in a margin, and other pages may show that it is furniture, or that it is not."""
    page: int = 0
    section: list[str] = []
    """The headings above it, outermost first."""
    engine: str = ""
    style: HeadingStyle | None = None
    size: float = 0
    """Points, of a paragraph's or a list item's type, unless it was recognised."""
    indent: float = 0
    """Points from a list item's label to its words, under which its text may go on overleaf."""

    @property
    def is_title(self) -> bool:
        return self.kind == "heading" and self.level == 1

    @property
    def rows(self) -> list[list[str]]:
        """A table's text, row by row. A cell that spans stands in each of its places."""
        places = {
            (row, column): cell.text
            for cell in self.cells
            for row in range(cell.row, cell.row + cell.rows)
            for column in range(cell.column, cell.column + cell.columns)
        }
        height, width = (1 + max((place[axis] for place in places), default=-1) for axis in (0, 1))
        return [[places.get((row, column), "") for column in range(width)] for row in range(height)]


def without_lines(blocks: Iterable[Block], keep_furniture: bool = False) -> list[Block]:
    """Copies for a page's result. `keep_furniture` brings back all that layout left out."""
    changes = {"left_out": None, "is_edge": False} if keep_furniture else {}
    return [msgspec.structs.replace(block, lines=[], **changes) for block in blocks]
