"""Geometry of boxes."""

from collections.abc import Iterable

from pagereader.blocks import Box


def enclose(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def holds_centre(outer: Box, inner: Box, margin: float = 0.0) -> bool:
    return (
        outer[1] - margin <= (inner[1] + inner[3]) / 2 <= outer[3] + margin
        and outer[0] - margin <= (inner[0] + inner[2]) / 2 <= outer[2] + margin
    )


def turn(box: Box, angle: int, width: float, height: float) -> Box:
    """Where the box lies once its page, of the given size, is turned `angle` degrees clockwise."""
    left, top, right, bottom = box
    if angle == 90:
        return height - bottom, left, height - top, right
    if angle == 180:
        return width - right, height - bottom, width - left, height - top
    if angle == 270:
        return top, width - right, bottom, width - left
    return box


def merge_nearby(boxes: Iterable[Box], reach: float) -> list[Box]:
    """The enclosing box of each group of boxes that come within `reach` of one another."""
    finished: list[Box] = []
    growing: list[Box] = []
    for left, top, right, bottom in sorted(boxes, key=lambda box: box[1]):
        apart, horizon = [], top - reach
        for other in growing:
            if other[3] < horizon:
                finished.append(other)
            elif other[0] - reach <= right and left <= other[2] + reach:
                left, top = min(left, other[0]), min(top, other[1])
                right, bottom = max(right, other[2]), max(bottom, other[3])
            else:
                apart.append(other)
        growing = [*apart, (left, top, right, bottom)]
    return finished + growing
