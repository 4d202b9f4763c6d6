"""Finds a table's rows, once the lines of each cell are together."""

from bisect import bisect_left
from itertools import pairwise
from statistics import median

from pagereader.layout.tables.grid import Cell
from pagereader.layout.tables.gutters import gutters

CORE = 0.25  # Ems either side of a line's middle that no border between rows may cross.
STAGGERED = 1.6  # Times the usual lead. Rows that are closer have no room for another between them.
TWO_LINES = 2.1  # Ems.


def place_in_rows(cells: list[Cell], rows: list[list[Cell]]) -> list[float]:
    """Gives the cells the table's rows in place of rows of text. Returns the borders between those."""
    middles, between = _middles(rows), between_rows(rows)
    extents = {}
    for cell in cells:
        first, last = cell.row, cell.down[-1]
        if first == last and first in between:
            first, last = first - 1, last + 1
        extents[cell] = middles[first], middles[last]
    core = min([CORE * cells[0].size, *((lower - upper) / 3 for upper, lower in pairwise(middles))])
    ink = [(top - core, bottom + core, 1.0) for top, bottom in extents.values()]
    gaps, clear, lowest, reached = [], [], dict[int, float](), 0.0
    for cell in sorted(cells, key=extents.__getitem__):
        top, bottom = extents[cell]
        gaps += [(lowest[at] + core, top - core, 1.0) for at in cell.across if lowest.get(at, top) < top]
        if lowest and top > reached:
            clear.append((reached + top) / 2)
        lowest |= dict.fromkeys(cell.across, bottom)
        reached = max(reached, bottom)
    borders = gutters(gaps, ink, clear, least=-len(cells))
    for cell, (top, bottom) in extents.items():
        cell.row = bisect_left(borders, top)
        cell.rows = bisect_left(borders, bottom) - cell.row + 1
    return borders


def _middles(rows: list[list[Cell]]) -> list[float]:
    return [median([cell.lines[0].middle for cell in row]) for row in rows]


def between_rows(rows: list[list[Cell]]) -> set[int]:
    """Rows of text that are only cells centred on the rows either side."""
    middles = _middles(rows)
    leads, lowest = [], dict[int, float]()
    for row, middle in zip(rows, middles, strict=True):
        leads += [middle - lowest[cell.column] for cell in row if cell.column in lowest]
        lowest |= {cell.column: middle for cell in row}
    lead = median(leads) if leads else 0
    taken = [{at for cell in row for at in cell.across} for row in rows]
    return {
        at
        for at in range(1, len(rows) - 1)
        if not taken[at] & (taken[at - 1] | taken[at + 1])
        and taken[at - 1] & taken[at + 1]
        and middles[at + 1] - middles[at - 1] < max(TWO_LINES * rows[at][0].size, STAGGERED * lead)
    }
