"""A table's cells, from the lines that stand in them."""

from bisect import bisect_left, bisect_right
from collections import Counter
from operator import itemgetter
from typing import NamedTuple

import msgspec

from pagereader import blocks
from pagereader.blocks import Box
from pagereader.layout.joining import Joiner
from pagereader.layout.marking import marked_label
from pagereader.layout.parts import Part, TextLine, part_of, rows_of
from pagereader.layout.patterns import NUMBER

_HEIGHT = itemgetter(1)


class Cell(msgspec.Struct, gc=False, eq=False):
    row: int
    column: int
    lines: list[TextLine]
    rows: int = 1
    columns: int = 1

    @property
    def left(self) -> float:
        return self.lines[0].left if len(self.lines) == 1 else min([line.left for line in self.lines])

    @property
    def right(self) -> float:
        return self.lines[0].right if len(self.lines) == 1 else max([line.right for line in self.lines])

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_wrapped(self) -> bool:
        return self.lines[-1].top > self.lines[0].middle

    @property
    def middle(self) -> float:
        first, last = self.lines[0], self.lines[-1]
        return (first.top + first.bottom + (last.top + last.bottom)) / 4

    @property
    def size(self) -> float:
        return self.lines[0].size

    @property
    def text(self) -> str:
        return self.lines[0].text if len(self.lines) == 1 else " ".join([line.text for line in self.lines])

    @property
    def is_number(self) -> bool:
        return bool(NUMBER.fullmatch(self.text))

    @property
    def across(self) -> range:
        return range(self.column, self.column + self.columns)

    @property
    def down(self) -> range:
        return range(self.row, self.row + self.rows)


class Grid(NamedTuple):
    cells: list[Cell]
    """Only those with text."""
    header_rows: int = 1
    guessed: bool = False
    """Some cell's extent is neither stated by the PDF nor plain from its place."""

    @property
    def height(self) -> int:
        return len({cell.row for cell in self.cells})

    @property
    def width(self) -> int:
        return len({cell.column for cell in self.cells})

    @property
    def records(self) -> int:
        """How many rows have several cells."""
        return sum(count > 1 for count in Counter(cell.row for cell in self.cells).values())

    @property
    def filled(self) -> float:
        return sum(cell.rows * cell.columns for cell in self.cells) / (self.height * self.width)


class Rules(NamedTuple):
    floors: list[Box]
    """From the top."""
    walls: list[Box]

    def within(self, box: Box, margin: float) -> "Rules":
        left, top, right, bottom = box
        return Rules(
            [
                r
                for r in self.floors
                if top - margin <= r[1] <= bottom + margin and r[0] < right and r[2] > left
            ],
            [r for r in self.walls if left < r[0] < right and r[1] < bottom and r[3] > top],
        )

    def has_floor(self, x: float, top: float, bottom: float) -> bool:
        return any(left < x < right for left, _, right, _ in self.floors_between(top, bottom))

    def floors_between(self, top: float, bottom: float) -> list[Box]:
        return self.floors[
            bisect_right(self.floors, top, key=_HEIGHT) : bisect_left(self.floors, bottom, key=_HEIGHT)
        ]


def table_of(lines: list[TextLine], grid: Grid, joiner: Joiner) -> Part:
    """Rows and columns in which no text starts are left out."""
    rows = {row: place for place, row in enumerate(sorted({cell.row for cell in grid.cells}))}
    columns = {at: place for place, at in enumerate(sorted({cell.column for cell in grid.cells}))}
    owners: dict[tuple[int, int], Cell] = {}
    guessed = grid.guessed
    for cell in sorted(grid.cells, key=lambda cell: (cell.row, cell.column)):
        down = [rows[row] for row in cell.down if row in rows]
        across = [columns[at] for at in cell.across if at in columns]
        if owner := owners.get((down[0], across[0])):
            owner.lines, guessed = owner.lines + cell.lines, True
            continue
        width = next((n for n, at in enumerate(across) if (down[0], at) in owners), len(across))
        placed = Cell(down[0], across[0], cell.lines, len(down), width)
        owners |= {(row, at): placed for row in placed.down for at in placed.across}
    header_rows = sum(row < grid.header_rows for row in rows)
    header_rows = max(header_rows, *(cell.rows for (row, _), cell in owners.items() if row == 0))
    if all(cell.rows * cell.columns == 1 for cell in owners.values()):
        header_rows = 1
    table = part_of([line for row in rows_of(lines) for line in row], "table")
    table.hard = guessed
    for row in range(len(rows)):
        for column in range(len(columns)):
            own = owners.get((row, column)) or Cell(row, column, [])
            if (own.row, own.column) == (row, column):
                text = _text_of(own.lines, joiner) if own.lines else ""
                table.cells.append(blocks.Cell(row, column, text, own.rows, own.columns, row < header_rows))
    return table


def _text_of(lines: list[TextLine], joiner: Joiner) -> str:
    lines = lines if len(lines) == 1 else [line for row in rows_of(lines) for line in row]
    return marked_label(joiner.join([line.text for line in lines]), lines)
