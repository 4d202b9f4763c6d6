"""What a PDF says about one page, with no language model involved."""

from typing import Literal

import msgspec

Box = tuple[float, float, float, float]
"""Left, top, right, bottom in points, from the top left of the page as a viewer shows it."""

Point = tuple[float, float]

Role = Literal[
    "title", "heading", "body", "list", "table", "math", "caption", "footnote", "figure", "furniture"
]
"""`figure` is a label inside a drawing; `furniture` is a running header, footer or page number."""

Layer = Literal["trusted", "hidden", "garbled", "absent"]
"""`trusted` text matches what is drawn. `hidden` is an earlier OCR's invisible text that reads well."""

Hazard = Literal["display_math", "inline_math", "hard_table", "doubtful_order"]
"""Something on the page that laid-out plain text is likely to get wrong."""


class Line(msgspec.Struct, gc=False):
    """One line of plain text, in logical order."""

    text: str
    box: Box


class Strip(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A drawn line of text, which may slant or bend: three points on its middle, in reading direction."""

    start: Point
    middle: Point
    end: Point
    thickness: float


class Block(msgspec.Struct, omit_defaults=True, gc=False):
    """A paragraph, heading, table or the like."""

    role: Role
    box: Box
    markdown: str
    lines: list[Line]


class Evidence(msgspec.Struct, omit_defaults=True, gc=False):
    """Gathered once for a page; serves the route, the audit and the patch."""

    key: str
    """Hash of all that is drawn. Pages with equal keys share every engine's results."""
    width: float
    height: float
    layer: Layer
    blank: bool = False
    """Nothing is on the page but paper, specks or show-through."""
    blocks: list[Block] = []
    """The usable text layer in reading order. Garbled text is never here."""
    hazards: list[Hazard] = []
    images: list[Box] = []
    unread: list[Box] = []
    """Lines of text that are drawn but that `blocks` lacks. Labels in figures do not count."""
    samples: list[Line] = []
    """A few `unread` lines that OCR read with confidence."""
    rotation: int = 0
    """Degrees clockwise that turn the page's main text upright."""
    strips: list[Strip] = []
    """The exact course of each `unread` line, so that OCR need not look for the lines again."""
    kept: bytes = b""
    """Where there are `unread` lines, the `Sheet` behind `blocks` as MessagePack, for OCR to add to."""
