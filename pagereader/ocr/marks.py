"""Ink on a scan that may be writing, and that is in none of the lines that were read."""

from collections.abc import Sequence

import cv2
import numpy as np

from pagereader.blocks import Box
from pagereader.evidence import Strip
from pagereader.ocr import strips as geometry
from pagereader.ocr.morphology import components
from pagereader.pixels import Picture

LINE_REACH = 1.4  # Of a strip's thickness: its letters' tails and accents.
FEWEST_PIXELS = 4  # The height of a letter that can be read.
# In ems: the least height of a row of letters and of a lone one, and the greatest height and width.
SMALL_PRINT, SPECK, TALLEST, WIDEST = 0.22, 0.35, 3.0, 12.0
ROW, INKED = 6, 0.2  # A row of letters is so many times longer than high, and so much of it is ink.
SLIVER = 0.3  # Of its height. A narrower mark is a piece of a rule.
EDGE = 0.02  # Of each side: the scanner's lid and the paper's edge.


def stray_marks(page_ink: Picture, strips: Sequence[Strip], covered: Sequence[Box], em: float) -> list[Strip]:
    """Marks of a letter's size, joined into rows. `covered` are the boxes of the text layer's lines."""
    pixels, scale = ink = Picture(page_ink.pixels.copy(), page_ink.scale)
    for strip in strips:
        course = np.array([strip.start, strip.middle, strip.end]) * scale
        thickness = int(np.clip(LINE_REACH * strip.thickness * scale, 1, max(pixels.shape)))
        cv2.polylines(pixels, [course.round().astype(np.int32)], False, 0, thickness)
    for box in covered:
        ink.window(box, em / 4)[:] = 0
    _, labels, stats, centres = cv2.connectedComponentsWithStats(ink.pixels)
    widths, heights = stats[:, 2:4].T
    is_letter = (np.abs(centres / pixels.shape[::-1] - 0.5) < 0.5 - EDGE).all(axis=1)
    is_letter &= (heights >= FEWEST_PIXELS) & (heights < TALLEST * em * scale)
    is_letter &= widths < WIDEST * em * scale
    is_letter[0] = False
    gap = np.ones((1, max(1, round(em * scale))), np.uint8)
    letters = Picture(is_letter.view(np.uint8).take(labels), scale)
    rows = cv2.morphologyEx(letters.pixels, cv2.MORPH_CLOSE, gap)
    marks = []
    for left, top, width, height in (components(rows) / scale).tolist():
        box = (left, top, left + width, top + height)
        is_row = width > ROW * height and letters.window(box).mean() > INKED
        if height > (SMALL_PRINT if is_row else SPECK) * em and width > SLIVER * height:
            marks.append(geometry.level(box, height))
    return marks
