"""Positioned text before layout. The text layer and OCR both produce it."""

from typing import Literal

import msgspec

from pagereader.blocks import Box

Style = Literal["link", "struck", "bold", "italic", "code", "raised", "lowered", "small_capitals"]


class Mark(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """A stretch of a line's plain text that is set in some style."""

    style: Style
    text: str
    start: int
    """Where `text` stands in the line. If the line was edited since, the nearest such text is meant."""
    target: str = ""
    """A link's address."""


class Run(msgspec.Struct, gc=False):
    """Text on one baseline with no gap as wide as a gutter, in logical order."""

    text: str
    box: Box
    size: float
    """Font size in points."""
    font: str = ""
    """The font of most of the text; empty for OCR."""
    bold: bool = False
    invisible: bool = False
    angle: int = 0
    """Degrees clockwise that turn the run upright: 0, 90, 180 or 270."""
    tilted: bool = False
    """Set at a slant, as a watermark is; `angle` is the nearest, and `box` is rough."""
    math: int = 0
    """How many of the glyphs are in a font for mathematics, or are a formula's lowered letters."""
    start: int = -1
    """pdfium's index of the first glyph in its text page."""
    vertical: bool = False
    """Upright glyphs written downward. `angle` is 270, though the page needs no turning."""
    italic: bool = False
    fixed_width: bool = False
    """Nearly all of it is in a font whose glyphs are equally wide, as code is."""
    watermark: bool = False
    """It is laid over or under the page, and is no part of any paragraph or cell."""
    marks: tuple[Mark, ...] = ()
    tag: str = ""
    """What the PDF's own tags call it: `Title`, `H1` to `H6`, or `Artifact`."""
    spaces: tuple[float, ...] = ()
    """Where each space between words begins and ends, in points from its start. Tables cut there."""


class TaggedCell(msgspec.Struct, array_like=True, gc=False):
    """A table's cell, as a tagged PDF states it."""

    box: Box
    """Of its text."""
    table: int
    row: int
    column: int
    rows: int
    columns: int
    is_header: bool


class Formula(msgspec.Struct, gc=False):
    """As it was read from the glyphs."""

    latex: str
    """Empty for the rest of a formula that began on the line before."""
    text: str
    """Its characters as they are printed, which is how a block's lines have it."""
    box: Box
    is_sure: bool
    """Each glyph is known, each glyph and rule is used once, and the LaTeX parses back."""
    is_display: bool = False
    number: str = ""
    """A display's, with its brackets."""
    is_small: bool = False
    """A display in much smaller type than the page's, as a drawing's labels are."""

    @property
    def markdown(self) -> str:
        if self.is_display:
            return rf"\[{self.latex}\] {self.number}".rstrip()
        return self.latex and rf"\({self.latex}\)"


class Hints(msgspec.Struct, gc=False, kw_only=True):
    """What only a born-digital page says of its structure."""

    bookmarks: list[tuple[int, str]] = []
    """Depth from 1, and title, of the outline's entries for this page."""
    jumps: list[Box] = []
    """Links within the document."""
    dots: list[Box] = []
    """Small shapes that may be bullets."""
    fills: list[Box] = []
    """Filled rectangles that are not white: shaded cells, panels and a chart's bars."""
    cells: list[TaggedCell] = []
    formulas: list[Formula] = []
    """Runs hold stand-ins for them."""


class Sheet(Hints, gc=False):
    """Everything that layout looks at."""

    width: float
    height: float
    runs: list[Run]
    rules: list[Box] = []
    """Thin horizontal and vertical strokes."""
    images: list[Box] = []
    drawings: list[Box] = []
    """Areas of vector art."""

    @property
    def may_be_slide(self) -> bool:
        return self.width > self.height
