"""Recognised lines as the upright, level sheet that layout expects."""

import math
import statistics
from collections.abc import Callable, Sequence
from itertools import pairwise

import cv2
from msgspec.structs import replace

from pagereader.blocks import Box
from pagereader.boxes import enclose, holds_centre, turn
from pagereader.evidence import Point, Strip
from pagereader.ocr import strips as geometry
from pagereader.ocr.gutters import ink_along
from pagereader.ocr.morphology import opened
from pagereader.ocr.recognition import Reading
from pagereader.pixels import Picture
from pagereader.runs import Run, Sheet

GAP = 2.0  # Thicknesses between the middles of two characters. A typist's double space is narrower.
SAME_SIZE = 1.3  # Lines in one type differ in thickness by up to this factor.
RULE_LENGTH, RULE_THICKNESS = 4.0, 0.3  # In ems.


def split_at_gaps(strip: Strip, reading: Reading) -> list[tuple[Strip, str]]:
    """The detector may run a line across a gutter or the cells of a table."""
    seen = [at for at, character in enumerate(reading.text) if character != " "]
    square = strip.thickness / geometry.length(strip)
    positions = reading.positions.tolist()
    cuts = [
        (before, after)
        for before, after in pairwise(seen)
        if positions[after] - positions[before] > GAP * square
    ]
    firsts, lasts = [0, *(after for _, after in cuts)], [*(before for before, _ in cuts), len(positions) - 1]
    reach = (geometry.END_MARGIN + 0.25) * square
    return [
        (
            geometry.part(
                strip,
                positions[first] - reach if first else 0,
                positions[last] + reach if last < lasts[-1] else 1,
            ),
            reading.text[first : last + 1],
        )
        for first, last in zip(firsts, lasts, strict=True)
    ]


def assemble(lines: Sequence[tuple[Strip, str]], kept: Sheet, rotation: int, ink: Picture) -> Sheet:
    """`kept` holds what the text layer gives. Its runs are square to the page, so they rule out levelling."""
    lean = 0.0 if kept.runs else geometry.slant([strip for strip, _ in lines])
    width, height = (kept.height, kept.width) if rotation % 180 else (kept.width, kept.height)
    cos, sin = math.cos(math.radians(rotation) - lean), math.sin(math.radians(rotation) - lean)

    def place(x: float, y: float) -> Point:
        x, y = x - kept.width / 2, y - kept.height / 2
        return width / 2 + x * cos - y * sin, height / 2 + x * sin + y * cos

    def turned(box: Box) -> Box:
        return turn(box, rotation, kept.width, kept.height)

    placed = [(geometry.move(_fitted(strip, ink), place), text) for strip, text in lines]
    usual = statistics.median([strip.thickness for strip, text in placed for _ in text] or [1.0])
    runs = [replace(run, box=turned(run.box), angle=(run.angle - rotation) % 360) for run in kept.runs]
    runs += [_run(strip, text, usual) for strip, text in placed]
    rules = [*map(turned, kept.rules)]
    if kept.images or not rules:  # The PDF does not state those in a picture.
        rules += _rules(ink, usual, place)
    # A picture that was read is text, and its lines are no labels of a figure.
    centres = [(*strip.middle, *strip.middle) for strip, _ in lines]
    images, drawings = (
        [turned(box) for box in boxes if not any(holds_centre(box, centre) for centre in centres)]
        for boxes in (kept.images, kept.drawings)
    )
    # Runs hold stand-ins for the formulas. The other hints have boxes that only an unturned page fits.
    hints = Sheet(width, height, [], bookmarks=kept.bookmarks, formulas=kept.formulas) if rotation else kept
    return replace(hints, runs=runs, rules=rules, images=images, drawings=drawings)


def _fitted(strip: Strip, ink: Picture) -> Strip:
    """To its first and last ink. The detector's ends overshoot, and may close a narrow gutter."""
    if geometry.angle(strip) % 180 or not geometry.is_long(strip):
        return strip
    if not (inked := ink_along(strip, ink)).size:
        return strip
    square = strip.thickness / geometry.length(strip)  # Further in, the ink is only too pale to be seen.
    margin = geometry.END_MARGIN * square
    return geometry.part(
        strip, float(min(inked[0] - margin, square)), float(max(inked[-1] + margin, 1 - square))
    )


def _run(strip: Strip, text: str, usual: float) -> Run:
    thickness = usual if 1 / SAME_SIZE < strip.thickness / usual < SAME_SIZE else strip.thickness
    size = thickness / geometry.THICKNESS_PER_EM
    left, top, right, bottom = geometry.box_of(strip)
    x, y = strip.middle
    angle = geometry.angle(strip)
    box = (
        (x - size / 2, top, x + size / 2, bottom)
        if angle % 180
        else (left, y - size / 2, right, y + size / 2)
    )
    return Run(text, box, size, angle=angle)


def _rules(ink: Picture, em: float, place: Callable[[float, float], Point]) -> list[Box]:
    pixels, scale = ink
    reach = max(2, round(RULE_LENGTH * em * scale))
    rules = []
    for shape in ((reach, 1), (1, reach)):
        for outline in cv2.findContours(opened(pixels, *shape), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
            corners = [
                place(x / scale, y / scale) for x, y in cv2.boxPoints(cv2.minAreaRect(outline)).tolist()
            ]
            left, top, right, bottom = enclose((*corner, *corner) for corner in corners)
            x, y = (left + right) / 2, (top + bottom) / 2
            if min(cv2.minAreaRect(outline)[1]) <= RULE_THICKNESS * em * scale:
                rules.append((left, y, right, y) if right - left > bottom - top else (x, top, x, bottom))
    return rules
