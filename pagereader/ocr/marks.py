"""Ink on a scan that may be writing, and that is in none of the lines that were read."""

from collections.abc import Sequence

import cv2
import numpy as np

from pagereader.blocks import Box
from pagereader.evidence import Strip
from pagereader.ocr import strips as geometry
from pagereader.pixels import Picture, dark_marks

PIXELS = 2_000_000
LINE_REACH = 1.4  # Of a strip's thickness: its letters' tails and accents.
HEIGHTS = (0.35, 3.0)  # In ems: from a small letter to a word in a large hand.
WIDEST = 12.0  # In ems. A wider stroke is a rule or an ornament.
THINNEST = 0.15  # In ems. A narrower one is a piece of a rule.
EDGE = 0.02  # Of each side: the scanner's lid and the paper's edge.


def stray_marks(picture: Picture, strips: Sequence[Strip], covered: Sequence[Box], em: float) -> list[Strip]:
    """Marks of a letter's size, joined into rows. `covered` are the boxes of the text layer's lines."""
    pixels, scale = picture.shrunk(PIXELS)
    ink = Picture(dark_marks(pixels), scale)
    for strip in strips:
        course = np.array([strip.start, strip.middle, strip.end]) * scale
        thickness = int(np.clip(LINE_REACH * strip.thickness * scale, 1, max(pixels.shape)))
        cv2.polylines(ink.pixels, [course.round().astype(np.int32)], False, 0, thickness)
    for box in covered:
        ink.window(box, em / 4)[:] = 0
    _, labels, stats, centres = cv2.connectedComponentsWithStats(ink.pixels)
    widths, heights = stats[:, 2:4].T / (em * scale)
    is_inside = (np.abs(centres / pixels.shape[::-1] - 0.5) < 0.5 - EDGE).all(axis=1)
    is_letter = is_inside & (HEIGHTS[0] < heights) & (heights < HEIGHTS[1])
    is_letter &= (widths > THINNEST) & (widths < WIDEST)
    is_letter[0] = False
    gap = np.ones((1, max(1, round(em * scale))), np.uint8)
    rows = cv2.morphologyEx(is_letter[labels].view(np.uint8), cv2.MORPH_CLOSE, gap)
    marks = []
    for left, top, width, height in (cv2.connectedComponentsWithStats(rows)[2][1:, :4] / scale).tolist():
        size = max(height, geometry.THICKNESS_PER_EM * em)
        marks.append(geometry.level((left, top, left + width, top + height), size))
    return marks
