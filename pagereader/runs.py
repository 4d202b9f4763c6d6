"""Positioned text before layout. The text layer and OCR both produce it."""

import msgspec

from pagereader.blocks import Box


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


class Sheet(msgspec.Struct, gc=False):
    """Everything that layout looks at."""

    width: float
    height: float
    runs: list[Run]
    rules: list[Box] = []
    """Thin horizontal and vertical strokes."""
    images: list[Box] = []
    drawings: list[Box] = []
    """Areas of vector art."""
