"""The rows just above and below a table that keep to its columns: headings, totals and wrapped ends."""

from collections.abc import Container
from itertools import pairwise
from statistics import median
from typing import Literal

from pagereader.boxes import enclose
from pagereader.layout.parts import TextLine, rows_of, usual_size
from pagereader.layout.patterns import CAPTION
from pagereader.layout.tables.grid import Grid, Rules
from pagereader.layout.tables.phrases import is_justified, phrase_rows, phrases

Fit = Literal["row", "label", "none"]
"""A `label` belongs to the table only if a row lies beyond it."""

# In ems.
REACH_UP, REACH_DOWN, REACH_ASIDE = 12, 40, 3
MAX_GAP, WRAP_GAP = 1.5, 0.6
SMALLER, LARGER = 0.85, 1.25  # Notes and titles are set in other sizes.
MAX_HEADING = 44  # Characters.


class Fringe:
    def __init__(self, grid: Grid, rules: Rules, prose: Container[TextLine]) -> None:
        own = [line for cell in grid.cells for line in cell.lines]
        self._box, self._size, self._prose = enclose([line.box for line in own]), usual_size(own), prose
        columns: dict[int, tuple[float, float]] = {}
        for cell in (cell for cell in grid.cells if cell.columns == 1):
            start, end = columns.get(cell.column, (cell.left, cell.right))
            columns[cell.column] = min(start, cell.left), max(end, cell.right)
        self._columns = sorted(columns.values()) or [self._box[::2]]
        left, right = self._box[0] + self._size, self._box[2] - self._size
        ruled = [
            rule
            for rule in rules.within(self._box, 2 * self._size).floors
            if rule[0] < left and rule[2] > right
        ]
        self._rules = [
            y
            for start, y, end, _ in rules.floors
            if start < right and end > left and 2 * (end - start) > right - left
        ]
        self._extent = enclose([self._box, *ruled])[::2] if len(ruled) > 1 else self._box[::2]
        rows = rows_of(own)
        spaces = [(lower[0].top - upper[0].bottom) / self._size for upper, lower in pairwise(rows)]
        self._reach = max(MAX_GAP, median(spaces or [0]) + MAX_GAP / 2)

    def among(self, lines: list[TextLine]) -> list[TextLine]:
        left, top, right, bottom = self._box
        near = [line for line in lines if line.left < right and line.right > left]
        above = [line for line in near if top - REACH_UP * self._size < line.middle < top]
        below = [line for line in near if bottom < line.middle < bottom + REACH_DOWN * self._size]
        return self._follow(rows_of(above)[::-1], top, True) + self._follow(rows_of(below), bottom, False)

    def _follow(self, rows: list[list[TextLine]], edge: float, upward: bool) -> list[TextLine]:
        found: list[list[TextLine]] = []
        labels: list[list[TextLine]] = []
        for row in rows:
            _, top, _, bottom = enclose([line.box for line in row])
            gap = (bottom, edge) if upward else (edge, top)
            if any(CAPTION.match(line.text) for line in row):
                if upward and found and len(found[-1]) == 1 and gap[1] - gap[0] < WRAP_GAP * self._size:
                    found.pop()  # It is the caption's last line.
                break
            fit = self._fit(row, gap, upward)
            if fit == "row" and labels and len(row) == 1 and len(phrases(row[0])) == 1:
                fit = "label"
            if fit == "none" or (fit == "label" and len(labels) > 1):
                break
            labels.append(row)
            if fit == "row":
                found, labels = found + labels, []
            edge = top if upward else bottom
        return [line for row in found for line in row]

    def _fit(self, row: list[TextLine], gap: tuple[float, float], upward: bool) -> Fit:
        size, space = self._size, (gap[1] - gap[0]) / self._size
        overhang = max(self._extent[0] - row[0].left, row[-1].right - self._extent[1]) / size
        is_alike = row[0].measured or SMALLER * size < usual_size(row) < LARGER * size
        if space > self._reach or overhang > REACH_ASIDE or not is_alike:
            return "none"
        rules = [y for y in self._rules if gap[0] - 1 < y < gap[1] + 1]
        is_other_table = rules and max(rules) - min(rules) > WRAP_GAP * size
        if is_other_table or (len(row) > 1 and is_justified(row)):
            return "none"
        pieces = [piece for own in phrase_rows(row) for piece in own]
        astride = sum(
            sum(start < piece.right and piece.left < end for start, end in self._columns) > 1
            for piece in pieces
        )
        is_clear = row[0].left > self._columns[0][1]
        is_heading = upward and is_clear and not any(line in self._prose for line in row)
        if len(pieces) > 1:
            is_row = len(pieces) <= len(self._columns) < 2 * len(pieces) and 3 * astride <= len(pieces)
            return "row" if is_row or (is_heading and len(row) > 1) else "none"
        is_ruled_off = bool(rules)
        if is_heading and not is_ruled_off and len(row[0].text) <= MAX_HEADING:
            return "row"
        is_wrapped = (
            not (upward or is_ruled_off) and space < WRAP_GAP and (is_clear or row[0].text[0].islower())
        )
        return "none" if astride else "row" if is_wrapped else "label"
