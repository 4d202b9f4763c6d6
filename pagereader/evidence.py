"""What a PDF says about one page, with no language model involved."""

from typing import Literal

import msgspec

from pagereader.blocks import Block, Box, Line
from pagereader.runs import Formula

Point = tuple[float, float]

Layer = Literal["trusted", "hidden", "garbled", "absent"]
"""`trusted` text matches what is drawn. `hidden` is an earlier OCR's invisible text that reads well."""

Hazard = Literal["display_math", "inline_math", "hard_table", "doubtful_order", "drawing"]
"""Something on the page that laid-out plain text is likely to get wrong."""

LAYER_DOUBTS: dict[Layer, str] = {
    "hidden": "the text layer cannot be checked against what is drawn",
    "garbled": "the text layer is garbled",
    "absent": "the page has no text layer",
}
HAZARD_DOUBTS: dict[Hazard, str] = {
    "display_math": "the page has displayed formulas",
    "inline_math": "the text has formulas in it",
    "hard_table": "the cells of a table are unclear",
    "doubtful_order": "the reading order is in doubt",
    "drawing": "the page is a drawing, whose labels have no reading order",
}


class PageRef(msgspec.Struct, frozen=True):
    """One page of a PDF on local disk."""

    file: str
    number: int
    """Counted from 1."""
    password: str | None = None

    def __repr__(self) -> str:
        return f"PageRef({self.file!r}, {self.number})"  # Keeps the password out of logs.


class Strip(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A drawn line of text, which may slant or bend: three points on its middle, in reading direction."""

    start: Point
    middle: Point
    end: Point
    thickness: float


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
    doubts: list[str] = []
    """Further reasons why `blocks` may not be what a person sees, each a clause such as those above."""
    formulas: list[Formula] = []
    """Those that `blocks` has as LaTeX. One that is not sure is a hazard."""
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
    metadata: dict[str, str] = {}
    """On the first page: the fields of the PDF's information dictionary that bear on a citation."""

    @property
    def all_doubts(self) -> list[str]:
        """Why the text layer alone may not convert the page."""
        doubts = [LAYER_DOUBTS[self.layer]] if self.layer != "trusted" else []
        if self.unread and self.layer in ("trusted", "hidden"):
            doubts.append("some drawn text is missing from the text layer")
        return doubts + [HAZARD_DOUBTS[hazard] for hazard in self.hazards] + self.doubts
