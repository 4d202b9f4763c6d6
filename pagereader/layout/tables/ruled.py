"""Tables whose cells are boxed in by rules."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, starmap

import numpy as np

from pagereader.blocks import Box
from pagereader.layout.parts import TextLine, rows_of
from pagereader.layout.patterns import CAPTION, MARKER, NUMBER
from pagereader.layout.rules import JOIN
from pagereader.layout.tables.grid import Cell, Grid, Rules
from pagereader.layout.tables.phrases import cut, gaps_in, is_justified, phrase_rows

Closed = set[tuple[int, int]]
"""Pairs of a border's number and a slot's number along it, where a rule is drawn."""

FEW = 0.3
MAX_WRAPPED = 4  # Lines. More that were drawn across a row of boxes are rows of their own.
MIN_FILLED = 0.2  # A chart's grid is nearly empty.
MIN_REGULAR = 0.12  # Cells for each crossing of borders. A schematic's wires close far fewer.
FRAME_SHARE = 0.6  # Where one of many cells fills the area, the rest are a drawing's frame and title block.
MAX_CELL_LINES = 40  # A box with more is a frame around a column of the page.
NARROWEST = 0.6  # Ems.
MIN_CELLS, MAX_CELLS = 3, 20_000
TITLE = re.compile(r"(?i)(?:table|exhibit) [A-Z]{1,2}[-.]\d")
NOTE = re.compile(r"(?i)(?:notes?|sources?)\b|\*")


def lattices(rules: Rules) -> Iterator[Rules]:
    """Each set of rules that are connected by crossings."""
    level, upright = rules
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
            yield Rules(
                [level[at] for at in np.flatnonzero(floors)], [upright[at] for at in np.flatnonzero(walls)]
            )


def _borders(rules: list[Box], axis: int, frame: Box, least: float) -> list[float]:
    """Rules that are too close to have text between them are one border."""
    borders = [frame[axis]]
    for place in sorted({rule[axis] for rule in rules}):
        if borders[-1] + least < place < frame[axis + 2] - least:
            borders.append(place)
    return [*borders, frame[axis + 2]]


def _closed(rules: list[Box], axis: int, borders: list[float], across: list[float]) -> Closed:
    middles = [(low + high) / 2 for low, high in pairwise(across)]
    halfway = [(low + high) / 2 for low, high in pairwise(borders)]
    return {
        (bisect_right(halfway, rule[axis]), slot)
        for rule in rules
        for slot in range(bisect_right(middles, rule[1 - axis]), bisect_right(middles, rule[3 - axis]))
    }


def ruled_grid(lines: list[TextLine], frame: Box, rules: Rules) -> Grid | None:
    """The boxes that hold text, but for a caption or notes that the frame takes in."""
    least = max(JOIN, NARROWEST * min(line.size for line in lines))
    xs, ys = _borders(rules.walls, 0, frame, least), _borders(rules.floors, 1, frame, least)
    width, height = len(xs) - 1, len(ys) - 1
    if not MIN_CELLS <= width * height <= MAX_CELLS:
        return None
    walled, floored = _closed(rules.walls, 0, xs, ys), _closed(rules.floors, 1, ys, xs)
    boxes = _boxes(width, height, walled, floored)
    cells = list(dict.fromkeys(boxes.values()))
    if len(cells) < MIN_REGULAR * width * height or _largest_share(cells, xs, ys) > FRAME_SHARE:
        return None
    astride = 0
    for line in (piece for row in rows_of(lines) for whole in row for piece in _cut_at_walls(whole, rules)):
        x = min(
            (line.left + line.right) / 2, line.left + line.size
        )  # Text that overflows starts in its cell.
        cell = boxes[bisect_right(ys, line.middle, 1, height) - 1, bisect_right(xs, x, 1, width) - 1]
        cell.lines.append(line)
        astride += max(line.right - xs[cell.across.stop], xs[cell.column] - line.left) > line.size / 2
    filled = [cell for cell in cells if cell.lines]
    broken = sum(not _is_whole(cell, width, height, walled, floored) for cell in filled)
    if (
        len(filled) < max(MIN_CELLS, MIN_FILLED * len(cells))
        or 3 * astride > len(lines)
        or 3 * broken > len(filled)
    ):
        return None
    filled = sorted(
        (own for cell in filled for own in _by_rows(cell, ys)), key=lambda own: (own.row, own.column)
    )
    first, last = filled[0], filled[-1]
    if first.columns == width and (CAPTION.match(first.lines[0].text) or TITLE.match(first.text)):
        filled.remove(first)
    if last.columns == width > 1 and NOTE.match(last.text):
        filled.remove(last)
    return Grid(filled, filled[0].row + 1, guessed=bool(astride or broken))


def _by_rows(cell: Cell, ys: list[float]) -> list[Cell]:
    """A column that the rules leave out is one tall box, with a label in each row."""
    rows = [bisect_right(ys, line.middle, 1, len(ys) - 1) - 1 for line in cell.lines]
    is_column = len(set(rows)) == len(rows) > max(MAX_WRAPPED - 1, (1 - FEW) * cell.rows)
    if not is_column or 3 * sum(line.text[0].islower() for line in cell.lines) > len(rows):
        return [cell]
    return [
        Cell(row, cell.column, [line], 1, cell.columns) for row, line in zip(rows, cell.lines, strict=True)
    ]


def _is_whole(cell: Cell, width: int, height: int, walled: Closed, floored: Closed) -> bool:
    """Whether rules run along all its inner sides, and none into it. A diagram's boxes leave other shapes."""
    return all(
        ((border, slot) in closed) == (border in (own.start, own.stop))
        for closed, own, along, last in (
            (walled, cell.across, cell.down, width),
            (floored, cell.down, cell.across, height),
        )
        for border in range(max(own.start, 1), min(own.stop + 1, last))
        for slot in along
    )


def _cut_at_walls(line: TextLine, rules: Rules) -> list[TextLine]:
    """Lines stop at drawn rules, but run on over the edges of shading."""
    walls = [x for x, top, _, end in rules.walls if line.left < x < line.right and top < line.middle < end]
    gaps = gaps_in(line) if walls else []
    return cut(line, [(left, right) for left, right in gaps if any(left < x < right for x in walls)])


def _boxes(width: int, height: int, walled: Closed, floored: Closed) -> dict[tuple[int, int], Cell]:
    """The cell at each row and column."""
    boxes: dict[tuple[int, int], Cell] = {}
    for row, column in np.ndindex(height, width):
        if (row, column) in boxes:
            continue
        right, bottom = column + 1, row + 1
        while right < width and (right, row) not in walled and (row, right) not in boxes:
            right += 1
        while bottom < height and not any((bottom, at) in floored for at in range(column, right)):
            bottom += 1
        cell = Cell(row, column, [], bottom - row, right - column)
        boxes |= {(y, x): cell for y in cell.down for x in cell.across}
    return boxes


def _largest_share(cells: list[Cell], xs: list[float], ys: list[float]) -> float:
    largest = max((xs[c.column + c.columns] - xs[c.column]) * (ys[c.row + c.rows] - ys[c.row]) for c in cells)
    return largest / ((xs[-1] - xs[0]) * (ys[-1] - ys[0])) if len(cells) > 12 else 0


def as_stated(grid: Grid) -> Grid | None:
    """The grid, if each box holds one cell. Many tables rule only their head, or only some columns."""
    by_row: dict[int, list[Cell]] = defaultdict(list)
    for cell in grid.cells:
        by_row[cell.row].append(cell)
    crowded = [cell for cell in grid.cells if _holds_columns(cell)]
    if len(crowded) >= max(2, FEW * len(by_row)) or any(
        cell.columns > 1 and not cell.row for cell in crowded
    ):
        return None
    stacked = [cell for row in by_row.values() if _holds_rows(row) for cell in row]
    lines = [len(cell.lines) for cell in grid.cells]
    if sum(len(cell.lines) for cell in stacked) > FEW * sum(lines) or max(lines) > MAX_CELL_LINES:
        return None
    is_mixed = len(crowded) > 1 or any(cell.is_wrapped for cell in crowded)
    return grid._replace(guessed=grid.guessed or bool(stacked) or is_mixed)


def _holds_columns(cell: Cell) -> bool:
    def are_cells(last: TextLine, line: TextLine) -> bool:
        is_apart = line.left - last.right > line.size or bool(NUMBER.fullmatch(line.text))
        return is_apart and not MARKER.fullmatch(last.text)

    rows = phrase_rows(cell.lines)
    return 2 * sum(any(starmap(are_cells, pairwise(row))) and not is_justified(row) for row in rows) > len(
        rows
    )


def _holds_rows(row: list[Cell]) -> bool:
    """Whether a row of boxes holds figures under one another, or lines that go across it and do not wrap."""
    tall = [cell for cell in row if cell.is_wrapped]
    stacked = sum(sum(map(_is_figure, cell.lines)) > max(1, len(cell.lines) / 2) for cell in tall)
    if stacked >= max(1, len(row) / 3):
        return True
    if len(tall) < 2:
        return False
    later = [line for cell in tall for line in cell.lines[1:]]
    wraps = 3 * sum(line.text[0].islower() for line in later) >= len(later)
    counts = {len(cell.lines) for cell in row}
    if len(counts) == 1 and min(counts) > 2 and not wraps and later[0].text[0].isupper():
        return True
    in_turn = not later[0].measured and any(
        left.lines[-1].drawn > right.lines[0].drawn > left.lines[0].drawn for left, right in pairwise(tall)
    )
    return in_turn and (len(tall[0].lines) > MAX_WRAPPED or (not wraps and tall[0].row > 0))


def _is_figure(line: TextLine) -> bool:
    """A whole one: not a note in brackets, nor the start of a range or a list."""
    return bool(NUMBER.fullmatch(line.text)) and line.text[0] != "(" and line.text[-1] not in "-–,"
