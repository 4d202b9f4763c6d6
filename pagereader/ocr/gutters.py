"""Keeps lines from running across the narrow gutters of old newspapers and dictionaries."""

import math

import cv2
import numpy as np

from pagereader.evidence import Strip
from pagereader.ocr.morphology import opened
from pagereader.ocr.strips import LONG, angle, length, part, point_at
from pagereader.pixels import Grey, Picture

RULE_LETTERS = 20  # A thin stroke as long as this many small letters are high is no part of a headline.
# In thicknesses: how far a gutter is looked for, how near the next line is, and how ragged an edge may be.
NEIGHBOURHOOD, ADJACENT, RAGGED = 10, 1.8, 1.0
FEWEST_LINES = 3  # Lines that must end at a gutter, and as many that must start there.
GUTTER_INK = 0.45  # A faint rule and the tips of letters ink less of a gutter than this.
PASSES = 3  # Each frees the lines next to those that the last one split.


def find_rules(ink: Grey, letter: float) -> Grey:
    """The detector reads across a rule between close columns, and the recogniser takes it for a letter."""
    if math.isinf(letter):
        return np.zeros_like(ink)
    wavering = cv2.dilate(ink, np.ones((1, 2), np.uint8))
    long = opened(wavering, 1, round(RULE_LETTERS * letter))
    return long - opened(long, round(letter), 1) if long.any() else long


def stop_at_rules(strip: Strip, rules: Picture) -> Strip:
    if angle(strip):
        return strip
    reach = min(strip.thickness, length(strip) / 3)
    (left, first), (right, last) = strip.start, strip.end
    before = np.flatnonzero(rules.window((left, first, left + reach, first)).any(axis=0))
    after = np.flatnonzero(rules.window((right - reach, last, right, last)).any(axis=0))
    start = (before[-1] + 1) / rules.scale if before.size else 0.0
    end = length(strip) - reach + (after[0] - 1) / rules.scale if after.size else length(strip)
    return part(strip, float(start) / length(strip), float(end) / length(strip))


def split_crossings(strips: list[Strip], ink: Picture) -> list[Strip]:
    """Splits a line where the lines around it end and others start."""
    for _ in range(PASSES):
        ends = np.array([(*strip.start, *strip.end) for strip in strips if not angle(strip)]).reshape(-1, 4)
        split = [piece for strip in strips for piece in _split(strip, ends[:, :2], ends[:, 2:], ink)]
        if len(split) == len(strips):
            break
        strips = split
    return strips


def _split(strip: Strip, starts: np.ndarray, ends: np.ndarray, ink: Picture) -> list[Strip]:
    thickness, (left, _), (right, _) = strip.thickness, strip.start, strip.end
    if right - left < 4 * LONG * thickness:
        return [strip]
    starts, ends = (
        points[
            (abs(points[:, 0] - strip.middle[0]) < (right - left) / 2 - LONG * thickness)
            & (abs(points[:, 1] - strip.middle[1]) < NEIGHBOURHOOD * thickness)
        ]
        for points in (starts, ends)
    )
    for x in starts[:, 0] if len(ends) >= FEWEST_LINES else ():
        sides = [points[abs(points[:, 0] - x) < RAGGED * thickness] for points in (starts, ends)]
        if min(map(len, sides)) < FEWEST_LINES:
            continue
        gutter = float(np.mean([np.median(side[:, 0]) for side in sides]))
        place = (gutter - left) / (right - left)
        y = point_at(strip, place)[1]
        touches = abs(np.concatenate(sides)[:, 1] - y).min() < ADJACENT * thickness
        if touches and ink.window((gutter, y, gutter, y), thickness / 4).mean() < GUTTER_INK:
            return [part(strip, 0, place), part(strip, place, 1)]
    return [strip]
