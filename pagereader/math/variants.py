"""Tells apart, by their shapes, the signs that Unicode maps confuse."""

import ctypes

import numpy as np

from pagereader.text_layer import bulk
from pagereader.text_layer.bulk import Floats, Handle
from pagereader.text_layer.glyph_names import font_of

CONFUSED = frozenset("φϕεϵ≪≫")
# In ems.
ASCENDER = 0.56  # The straight phi has one.
TRIPLE_WIDTH = 1.05  # Of the ink. Two angles take 0.8 to 0.9, and three 1.1 to 1.2.
NOTCH = 0.02  # The curly epsilon's is three times as deep or more. The lunate one's back is convex.


def variant(sign: str, width: float, height: float, address: int) -> str:
    """For one of `CONFUSED`, from its ink's width and height in ems, and its text object."""
    if sign in "φϕ":
        return "φϕ"[height > ASCENDER]
    if sign in "≪≫":
        return {"≪": "⋘", "≫": "⋙"}[sign] if width > TRIPLE_WIDTH else sign
    outline = _outline(sign, address)
    # The font is asked by character, so it may answer with another glyph.
    if len(outline) < 3 or abs(np.ptp(outline[:, 0]) - width) > NOTCH:
        return sign
    return "ϵε"[_notch(outline) > NOTCH]


def _outline(sign: str, address: int) -> Floats:
    font = font_of(address)
    path = bulk.function("FPDFFont_GetGlyphPath", Handle)(font, ord(sign), ctypes.c_float(1))
    count = bulk.function("FPDFGlyphPath_CountGlyphSegments")(path)
    segments = bulk.values("FPDFGlyphPath_GetGlyphPathSegment", path, range(count), Handle)
    return bulk.floats("FPDFPathSegment_GetPoint", None, segments, 2, pointers=2)


def _notch(outline: Floats) -> float:
    """How far the middle of the left side lies in from a straight line between its upper and lower parts."""
    heights = np.linspace(outline[:, 1].min(), outline[:, 1].max(), 41)[8:-8, None]
    (x, y), (next_x, next_y) = outline.T, np.roll(outline, 1, axis=0).T
    crosses = (y < heights) != (next_y < heights)
    crossings = x + (heights - y) * (next_x - x) / np.where(crosses, next_y - y, 1)
    side = np.where(crosses, crossings, x.max()).min(axis=1)
    return float((side - np.linspace(side[0], side[-1], len(side))).max())
