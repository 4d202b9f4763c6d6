"""Tables whose cells are boxed in by rules."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, pairwise

import numpy as np

from pagereader.blocks import Box
from pagereader.boxes import enclose, holds_centre
from pagereader.layout.joining import Joiner
from pagereader.layout.parts import LEVEL, Part, TextLine, rows_of, without
from pagereader.layout.patterns import NUMBER
from pagereader.layout.rules import JOIN
from pagereader.layout.tables.columns import table_by_alignment
from pagereader.layout.tables.grid import Cell, table_of

MIN_FILLED = 0.2  # A chart's grid is nearly empty.
MIN_REGULAR = 0.12  # Cells for each crossing of borders. A schematic's wires close far fewer.
FRAME_SHARE = 0.6  # Where one of many cells fills the area, the rest are a drawing's frame and title block.
MAX_CELL_LINES = 25  # A box with more is a frame around a column of the page.
CROWDED = 0.4  # Cells a row that hold lines side by side. With more, not every column has a rule.
MAX_CELLS = 20_000


def ruled_tables(lines: list[TextLine], level: list[Box], upright: list[Box], joiner: Joiner) -> list[Part]:
    tables = []
    for floors, walls in sorted(
        _lattices(level, upright), key=lambda rules: len(rules[0]) + len(rules[1]), reverse=True
    ):
        frame = enclose(floors + walls)
        inside = [line for line in lines if holds_centre(frame, line.box)]
        if len(inside) >= 4 and (cells := _fill(inside, frame, floors, walls)):
            crowded = sum(len(cell.lines) > len(rows_of(cell.lines)) for cell in cells if len(cell.lines) > 1)
            is_boxed = crowded < max(2, CROWDED * len({cell.row for cell in cells}))
            tables.append(
                table_of(inside, cells, joiner) if is_boxed else table_by_alignment(inside, floors, joiner)
            )
            lines = without(inside, lines)
    return tables


def _lattices(level: list[Box], upright: list[Box]) -> Iterator[tuple[list[Box], list[Box]]]:
    """Each set of rules that are connected by crossings."""
    if len(level) < 2 or not upright:
        return
    left, y, right, _ = np.array(level).T[:, :, None]
    x, top, _, bottom = np.array(upright).T
    crosses = (left - JOIN <= x) & (x <= right + JOIN) & (top - JOIN <= y) & (y <= bottom + JOIN)
    unseen = crosses.any(axis=0)
    while unseen.any():
        walls = np.arange(len(upright)) == unseen.argmax()
        while True:
            floors = crosses[:, walls].any(axis=1)
            reached = crosses[floors].any(axis=0)
            if (reached == walls).all():
                break
            walls = reached
        unseen &= ~walls
        if floors.sum() >= 2:
            yield [level[at] for at in np.flatnonzero(floors)], [upright[at] for at in np.flatnonzero(walls)]


def _borders(rules: list[Box], axis: int, frame: Box) -> list[float]:
    low, high = frame[axis], frame[axis + 2]
    return [low, *sorted({rule[axis] for rule in rules if low + JOIN < rule[axis] < high - JOIN}), high]


def _closed(rules: list[Box], axis: int, borders: list[float], across: list[float]) -> set[tuple[int, int]]:
    """Pairs of a border's number and a slot's number along it, where a rule is drawn."""
    middles = [(low + high) / 2 for low, high in pairwise(across)]
    numbers = {border: number for number, border in enumerate(borders)}
    return {
        (numbers[rule[axis]], slot)
        for rule in rules
        if rule[axis] in numbers
        for slot in range(bisect_right(middles, rule[1 - axis]), bisect_right(middles, rule[3 - axis]))
    }


def _fill(lines: list[TextLine], frame: Box, floors: list[Box], walls: list[Box]) -> list[Cell]:
    xs, ys = _borders(walls, 0, frame), _borders(floors, 1, frame)
    width, height = len(xs) - 1, len(ys) - 1
    if width < 2 or height < 2 or width * height > MAX_CELLS:
        return []
    walled, floored = _closed(walls, 0, xs, ys), _closed(floors, 1, ys, xs)
    cells: list[Cell] = []
    cell_at: dict[tuple[int, int], Cell] = {}
    for row, column in np.ndindex(height, width):
        if (row, column) in cell_at:
            continue
        right, bottom = column + 1, row + 1
        while right < width and (right, row) not in walled and (row, right) not in cell_at:
            right += 1
        while bottom < height and not any((bottom, at) in floored for at in range(column, right)):
            bottom += 1
        cells.append(Cell(row, column, [], bottom - row, right - column))
        cell_at |= {(y, x): cells[-1] for y in range(row, bottom) for x in range(column, right)}
    for line in lines:
        row = bisect_right(ys, line.middle, 1, height) - 1
        cell_at[row, bisect_right(xs, (line.left + line.right) / 2, 1, width) - 1].lines.append(line)
    if len(cells) < MIN_REGULAR * width * height or _largest_share(cells, xs, ys) > FRAME_SHARE:
        return []
    filled = [cell for cell in cells if cell.lines]
    if len(filled) < max(4, MIN_FILLED * len(cells)) or len({cell.column for cell in filled}) < 2:
        return []
    cells = _split_unruled_rows(filled, height)
    return cells if max(len(cell.lines) for cell in cells) <= MAX_CELL_LINES else []


def _largest_share(cells: list[Cell], xs: list[float], ys: list[float]) -> float:
    largest = max((xs[c.column + c.columns] - xs[c.column]) * (ys[c.row + c.rows] - ys[c.row]) for c in cells)
    return largest / ((xs[-1] - xs[0]) * (ys[-1] - ys[0])) if len(cells) > 12 else 0


def _split_unruled_rows(cells: list[Cell], height: int) -> list[Cell]:
    """Many tables rule only their head, or every fifth row. Stacked numbers show the rows between."""
    by_row: list[list[Cell]] = [[] for _ in range(height)]
    for cell in cells:
        by_row[cell.row].append(cell)
    text_rows = [_text_rows(row) for row in by_row]
    firsts = [0, *accumulate(max(len(rows), 1) for rows in text_rows)]
    split = []
    for row, rows in zip(by_row, text_rows, strict=True):
        middles = [text_row[0].middle for text_row in rows]
        for cell in row:
            pieces: dict[int | None, list[TextLine]] = defaultdict(list)
            for line in cell.lines:
                pieces[_level_with(line, middles)].append(line)
            if None in pieces:
                height = firsts[cell.row + cell.rows] - firsts[cell.row]
                split.append(Cell(firsts[cell.row], cell.column, cell.lines, height, cell.columns))
            else:
                split += [
                    Cell(firsts[cell.row] + (at or 0), cell.column, lines, 1, cell.columns)
                    for at, lines in pieces.items()
                ]
    return split


def _text_rows(row: list[Cell]) -> list[list[TextLine]]:
    """The rows of text within one ruled row, if enough of its cells are stacks of numbers."""
    tall = [cell for cell in row if len(cell.lines) > 1]
    stacked = sum(
        all(NUMBER.fullmatch(line.text) and line.text[0] != "(" for line in cell.lines) for cell in tall
    )
    if stacked < max(1, len(row) / 3) or any(cell.rows > 1 for cell in row):
        return []
    return rows_of([line for cell in tall for line in cell.lines])


def _level_with(line: TextLine, middles: list[float]) -> int | None:
    place = bisect_right(middles, line.middle + LEVEL * line.size) - 1
    return place if place >= 0 and line.middle - middles[place] < LEVEL * line.size else None
