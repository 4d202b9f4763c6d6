"""Numbers in the margins of a page's picture, where they hide neither the page nor each other."""

from collections.abc import Sequence
from typing import NamedTuple

from pagereader.blocks import Box

MARGIN = 0.05
"""Share of the page's width that is added on each side. style.css has the same."""


class Region(NamedTuple):
    label: str
    style: str
    title: str
    box: Box | None

    @property
    def top(self) -> float:
        return self.box[1] if self.box else 0


class Callout(NamedTuple):
    region: Region
    x: float
    y: float
    radius: float


def place_callouts(regions: Sequence[Region], width: float, height: float) -> list[Callout]:
    """Each on its region's side of the page, and as near to its top as the others allow."""
    margin, callouts = MARGIN * width, []
    ordered = sorted(regions, key=lambda region: region.top)
    right = [region for region in ordered if region.box and region.box[0] > width / 2]
    left = [region for region in ordered if region not in right]
    for x, side in ((-margin / 2, left), (width + margin / 2, right)):
        step, y = min(0.85 * margin, height / (len(side) or 1)), -height
        for number, region in enumerate(side):
            y = min(max(region.top, y + step, step / 2), height - (len(side) - number - 0.5) * step)
            callouts.append(Callout(region, x, y, 0.47 * step))
    return callouts
