"""Stretches of a text, and edits to them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Extent = tuple[int, int]
"""Start and end, in characters."""


class Edit(NamedTuple):
    """Puts `text`, which `engine` wrote, in the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str = ""
    engine: str = ""


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """The edits are in order and do not overlap."""
    pieces, position = [], 0
    for edit in edits:
        pieces += [text[position : edit.start], edit.text]
        position = edit.end
    return "".join([*pieces, text[position:]])


def blank_out(text: str, extents: Iterable[Extent], filler: str = "\0") -> str:
    """The text with filler in the place of each of the ordered extents, so that offsets still hold."""
    return apply_edits(text, (Edit(start, end, filler * (end - start)) for start, end in extents))


def enclosing(extents: Sequence[Extent], position: int) -> Extent | None:
    """The one of the ordered extents that holds the character at `position`."""
    index = bisect_right(extents, (position, float("inf"))) - 1
    return extents[index] if index >= 0 and position < extents[index][1] else None


def overlaps(extents: Sequence[Extent], extent: Extent) -> bool:
    """Whether any of the ordered extents shares a character with `extent`, or surrounds it."""
    index = bisect_right(extents, (extent[1], -1)) - 1
    return index >= 0 and extent[0] < extents[index][1]
