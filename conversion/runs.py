"""Positioned text before layout. The text layer and OCR both produce it."""

import msgspec

from conversion.evidence import Box


class Run(msgspec.Struct, gc=False):
    """Text on one baseline with no gap wider than a few spaces, in logical order."""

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
