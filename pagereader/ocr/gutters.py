"""Keeps lines from running across the narrow gutters of old newspapers and dictionaries."""

import math
from itertools import pairwise

import cv2
import numpy as np

from pagereader.evidence import Strip
from pagereader.ocr.morphology import opened
from pagereader.ocr.strips import END_MARGIN, LONG, angle, is_long, length, part, point_at
from pagereader.pixels import Grey, Picture

RULE_LETTERS = 20  # A thin stroke as long as this many small letters are high is no part of a headline.
# In thicknesses: how far a gutter is looked for, how near the next line is, and how ragged an edge may be.
NEIGHBOURHOOD, ADJACENT, RAGGED = 10, 1.8, 1.0
FEWEST_LINES = 3  # Lines that must end at a gutter, and as many that must start there.
GUTTER_INK = 0.45  # A faint rule and the tips of letters ink less of a gutter than this.
NARROWEST, ALIGNED = 0.6, 0.2  # In thicknesses: a gutter's width, and how evenly a column's lines begin.
FLUSH = 6  # Lines. A river of spaces, even in typescript, runs through fewer.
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


def ink_along(strip: Strip, ink: Picture) -> np.ndarray:
    """The positions at which a level line has ink, a pixel apart. Its margins may reach another line's."""
    span = length(strip)
    margin = END_MARGIN * strip.thickness / span
    positions = np.linspace(margin, 1 - margin, math.ceil(span * ink.scale) + 1)
    xs, ys = point_at(strip, positions)
    rows = np.add.outer(np.linspace(-0.4, 0.4, 9) * strip.thickness, ys)
    places = [(along * ink.scale).astype(int) for along in (rows, xs)]
    pixels = ink.pixels.take(np.ravel_multi_index(places, ink.pixels.shape, mode="clip"))
    return np.asarray(positions[pixels.any(axis=0)])


def split_at_channels(strips: list[Strip], ink: Picture) -> list[Strip]:
    """The detector may run every line across a gutter. Then many in a row have a wide gap in one place."""
    inked = {strip: ink_along(strip, ink) for strip in strips if not angle(strip) and is_long(strip)}
    lines = sorted((strip for strip in inked if inked[strip].size), key=lambda strip: strip.middle[1])
    xs = [point_at(strip, inked[strip])[0] for strip in lines]
    pieces = {}
    for row, strip in enumerate(lines):
        own, thickness = xs[row], strip.thickness
        gaps = np.flatnonzero(np.diff(own) > NARROWEST * thickness)
        cuts = [
            float(inked[strip][gap : gap + 2].mean())
            for gap in gaps.tolist()
            if min(own[gap] - own[0], own[-1] - own[gap + 1]) > LONG * thickness
            and sum(_flush_lines(side, own[gap + 1], thickness) for side in (xs[row:], xs[row::-1])) > FLUSH
        ]
        if cuts:
            pieces[strip] = [part(strip, *ends) for ends in pairwise([0, *cuts, 1])]
    return [piece for strip in strips for piece in pieces.get(strip, [strip])]


def _flush_lines(lines: list[np.ndarray], edge: float, thickness: float) -> int:
    """How many begin at the edge, before one has ink in the gutter to its left. Each is its ink's places."""
    flush = 0
    for xs in lines:
        first, stop = np.searchsorted(xs, [edge - NARROWEST * thickness, edge - ALIGNED * thickness])
        if first < stop or flush > FLUSH:
            break
        if stop < len(xs) and xs[stop] < edge + ALIGNED * thickness:
            flush, edge = flush + 1, (edge + xs[stop]) / 2  # The page may lean.
    return flush


def split_crossings(strips: list[Strip], ink: Picture) -> list[Strip]:
    """Splits a line where the lines around it end and others start."""
    strips = split_at_channels(strips, ink)
    for _ in range(PASSES):
        # A table's cells are short, and its caption rightly runs across them.
        lines = [strip for strip in strips if not angle(strip) and length(strip) > 2 * LONG * strip.thickness]
        ends = np.array([(*strip.start, *strip.end) for strip in lines]).reshape(-1, 4)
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
