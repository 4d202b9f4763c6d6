"""Geometry of drawn lines of text."""

import math
import statistics
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from pagereader.blocks import Box
from pagereader.boxes import enclose
from pagereader.evidence import Point, Strip
from pagereader.runs import Run

if TYPE_CHECKING:
    import numpy as np

Positions = TypeVar("Positions", float, "np.ndarray")

END_MARGIN = 0.3  # Of its thickness: the paper that a strip holds before its first letter and after its last.
LONG = 4  # A strip this many times longer than thick holds a word or two, and shows its direction.
THICKNESS_PER_EM = 1.15


def length(strip: Strip) -> float:
    return math.dist(strip.start, strip.end)


def is_long(strip: Strip) -> bool:
    return length(strip) >= LONG * strip.thickness


def direction(strip: Strip) -> float:
    """Radians clockwise from rightwards."""
    return math.atan2(strip.end[1] - strip.start[1], strip.end[0] - strip.start[0])


def angle(strip: Strip) -> int:
    """Degrees clockwise that turn it upright, to the nearest quarter turn."""
    return -round(direction(strip) / (math.pi / 2)) % 4 * 90


def slant(strips: Sequence[Strip]) -> float:
    """Radians clockwise by which the long lines lean from the nearest axis."""
    leans = [math.remainder(direction(strip), math.pi / 2) for strip in strips if is_long(strip)]
    return statistics.median(leans) if leans else 0.0


def reverse(strip: Strip) -> Strip:
    return Strip(strip.end, strip.middle, strip.start, strip.thickness)


def move(strip: Strip, place: Callable[[float, float], Point], scale: float = 1.0) -> Strip:
    return Strip(place(*strip.start), place(*strip.middle), place(*strip.end), strip.thickness * scale)


def scaled(strip: Strip, scale: float) -> Strip:
    return move(strip, lambda x, y: (x * scale, y * scale), scale)


def box_of(strip: Strip) -> Box:
    along, across = -END_MARGIN * strip.thickness, strip.thickness / 2
    x, y = (across, along) if angle(strip) % 180 else (along, across)
    left, top, right, bottom = enclose((*point, *point) for point in (strip.start, strip.middle, strip.end))
    return left - x, top - y, right + x, bottom + y


def level(box: Box, thickness: float) -> Strip:
    """The strip that runs rightwards through a box."""
    left, top, right, bottom = box
    y, margin = (top + bottom) / 2, END_MARGIN * thickness
    return Strip((left - margin, y), ((left + right) / 2, y), (right + margin, y), thickness)


def along_run(run: Run) -> Strip:
    left, top, right, bottom = run.box
    x, y = (left + right) / 2, (top + bottom) / 2
    thickness = THICKNESS_PER_EM * run.size
    margin = END_MARGIN * thickness
    if run.angle % 180:
        strip = Strip((x, bottom + margin), (x, y), (x, top - margin), thickness)
    else:
        strip = level(run.box, thickness)
    return reverse(strip) if run.angle >= 180 else strip


def point_at(strip: Strip, position: Positions) -> tuple[Positions, Positions]:
    """On the parabola through its three points. Positions run from 0 at the start to 1 at the end."""
    step = 2 * position - 1
    x, y = (
        middle + step * (end - start) / 2 + step**2 * ((start + end) / 2 - middle)
        for start, middle, end in zip(strip.start, strip.middle, strip.end, strict=True)
    )
    return x, y


def part(strip: Strip, first: float, last: float) -> Strip:
    """The stretch between two positions."""
    start, middle, end = (point_at(strip, position) for position in (first, (first + last) / 2, last))
    return Strip(start, middle, end, strip.thickness)
