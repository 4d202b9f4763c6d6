"""The edges of shaded cells, which part them as rules do."""

from collections import defaultdict
from itertools import pairwise

from pagereader.blocks import Box
from pagereader.layout.rules import JOIN, SNAP, whole_rules
from pagereader.layout.tables.grid import Rules

MAX_FILLS = 1_500
PADDING = 8.0  # Points. Word shades a cell's margins as boxes of their own.


def with_shading(rules: Rules, fills: list[Box]) -> Rules:
    """Only boxes that stand side by side count: one alone is a panel, a bar or a highlight."""
    bands: dict[tuple[int, int], list[Box]] = defaultdict(list)
    for fill in fills[:MAX_FILLS]:
        if fill[2] - fill[0] > PADDING:
            bands[round(fill[1]), round(fill[3])].append(fill)
    cells = set()
    for band in bands.values():
        outer: list[Box] = []
        for fill in sorted(band, key=lambda fill: (fill[0], -fill[2])):
            if not outer or fill[2] > outer[-1][2] + SNAP:
                outer.append(fill)
        cells |= {fill for pair in pairwise(outer) if abs(pair[1][0] - pair[0][2]) <= JOIN for fill in pair}
    if not cells:
        return rules
    edges = [
        edge
        for left, top, right, bottom in cells
        for edge in (
            (left, top, right, top),
            (left, bottom, right, bottom),
            (left, top, left, bottom),
            (right, top, right, bottom),
        )
    ]
    return Rules(*whole_rules(rules.floors + rules.walls + edges))
