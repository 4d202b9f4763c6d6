"""Numbers in the margins of a page's picture, where they hide neither the page nor each other."""

from collections.abc import Sequence
from typing import NamedTuple

from pagereader.blocks import Box

MARGIN = 0.05
"""Share of the page's width that is added on each side. style.css has the same."""


class Outline(NamedTuple):
    label: str
    style: str
    title: str
    box: Box | None

    @property
    def top(self) -> float:
        return self.box[1] if self.box else 0


class Callout(NamedTuple):
    outline: Outline
    x: float
    y: float
    radius: float


def place_callouts(outlines: Sequence[Outline], width: float, height: float) -> list[Callout]:
    """Each on its outline's side of the page, and as near to its top as the others allow."""
    margin, callouts = MARGIN * width, []
    ordered = sorted(outlines, key=lambda outline: outline.top)
    right = [outline for outline in ordered if outline.box and outline.box[0] > width / 2]
    left = [outline for outline in ordered if outline not in right]
    for x, side in ((-margin / 2, left), (width + margin / 2, right)):
        step, y = min(0.85 * margin, height / (len(side) or 1)), -height
        for number, outline in enumerate(side):
            y = min(max(outline.top, y + step, step / 2), height - (len(side) - number - 0.5) * step)
            callouts.append(Callout(outline, x, y, 0.47 * step))
    return callouts
