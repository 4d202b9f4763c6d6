"""What OCR made of a page's ink, in a module that is free to import."""

import msgspec

from pagereader.blocks import Box
from pagereader.evidence import Strip


class ReadLine(msgspec.Struct, array_like=True, gc=False):
    """A drawn line as OCR read it."""

    strip: Strip
    text: str
    """Empty for ink that may be writing, and that gave no text."""
    confidence: float
    is_legible: bool
    """It was read well enough to speak against another engine's text."""
    language: str = ""
    """Tesseract's language pack, if that read the line."""
    box: Box = (0, 0, 0, 0)
    """Where layout has it: on the page made level."""
