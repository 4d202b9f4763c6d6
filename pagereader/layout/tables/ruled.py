"""Tables whose cells are boxed in by rules."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pagereader.blocks import Box
from pagereader.layout.parts import TextLine, rows_of
from pagereader.layout.patterns import CAPTION, MARKER, NUMBER
from pagereader.layout.rules import JOIN
from pagereader.layout.tables.grid import Cell, Grid, Rules
from pagereader.layout.tables.phrases import cut, gaps_in, phrase_rows

MIN_FILLED = 0.2  # A chart's grid is nearly empty.
MIN_REGULAR = 0.12  # Cells for each crossing of borders. A schematic's wires close far fewer.
FRAME_SHARE = 0.6  # Where one of many cells fills the area, the rest are a drawing's frame and title block.
MAX_CELL_LINES = 40  # A box with more is a frame around a column of the page.
NARROWEST = 0.6  # Ems.
MAX_CELLS = 20_000
MIN_LIST = 4  # Rows. Fewer boxes under one another are a panel and its title.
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


def _closed(rules: list[Box], axis: int, borders: list[float], across: list[float]) -> set[tuple[int, int]]:
    """Pairs of a border's number and a slot's number along it, where a rule is drawn."""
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
    if height < (2 if width > 1 else MIN_LIST) or width * height > MAX_CELLS:
        return None
    boxes = _boxes(xs, ys, rules)
    cells = list(dict.fromkeys(boxes.values()))
    astride = 0
    for line in (piece for whole in lines for piece in _cut_at_walls(whole, rules)):
        row = bisect_right(ys, line.middle, 1, height) - 1
        # Text that is too long for its cell starts in it.
        x = min((line.left + line.right) / 2, line.left + line.size)
        cell = boxes[row, bisect_right(xs, x, 1, width) - 1]
        cell.lines.append(line)
        astride += (
            line.right > xs[cell.across.stop] + line.size / 2 or line.left < xs[cell.column] - line.size / 2
        )
    filled = [cell for cell in cells if cell.lines]
    if len(cells) < MIN_REGULAR * width * height or _largest_share(cells, xs, ys) > FRAME_SHARE:
        return None
    if len(filled) < max(3, MIN_FILLED * len(cells)) or astride > len(lines) / 3:
        return None
    for cell in filled:
        cell.lines = [line for row in rows_of(cell.lines) for line in row]
    first, last = filled[0], filled[-1]
    if first.columns == width and (CAPTION.match(first.lines[0].text) or TITLE.match(first.text)):
        filled.remove(first)
    if last.columns == width > 1 and NOTE.match(last.text):
        filled.remove(last)
    return Grid(filled, filled[0].row + 1, guessed=astride > 0)


def _cut_at_walls(line: TextLine, rules: Rules) -> list[TextLine]:
    """Lines stop at drawn rules, but run on over the edges of shading."""
    walls = [
        x for x, top, _, bottom in rules.walls if line.left < x < line.right and top < line.middle < bottom
    ]
    return (
        cut(line, [(low, high) for low, high in gaps_in(line) if any(low < x < high for x in walls)])
        if walls
        else [line]
    )


def _boxes(xs: list[float], ys: list[float], rules: Rules) -> dict[tuple[int, int], Cell]:
    """The cell at each row and column."""
    width, height = len(xs) - 1, len(ys) - 1
    walled, floored = _closed(rules.walls, 0, xs, ys), _closed(rules.floors, 1, ys, xs)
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


def states_cells(grid: Grid) -> bool:
    """Whether each box holds one cell. Many tables rule only their head, or only some columns."""
    by_row: dict[int, list[Cell]] = defaultdict(list)
    for cell in grid.cells:
        by_row[cell.row].append(cell)
    crowded = [cell for cell in grid.cells if _holds_columns(cell)]
    if len(crowded) >= max(2, 0.3 * len(by_row)) or any(
        cell.columns > 1 and cell.row == 0 for cell in crowded
    ):
        return False
    return not any(map(_holds_rows, by_row.values())) and all(
        len(cell.lines) <= MAX_CELL_LINES for cell in grid.cells
    )


def _holds_columns(cell: Cell) -> bool:
    rows = phrase_rows(cell.lines)
    parted = [
        row
        for row in rows
        if any(
            not MARKER.fullmatch(last.text)
            and (line.left - last.right > line.size or NUMBER.fullmatch(line.text))
            for last, line in pairwise(row)
        )
    ]
    return 2 * len(parted) > len(rows)


def _holds_rows(row: list[Cell]) -> bool:
    """Whether the lines in a row of boxes are figures under one another, or were drawn across it in turn."""
    tall = [cell for cell in row if cell.is_wrapped]
    stacked = sum(
        sum(
            bool(NUMBER.fullmatch(line.text)) and line.text[0] != "(" and line.text[-1] not in "-–"
            for line in cell.lines
        )
        > max(1, len(cell.lines) / 2)
        for cell in tall
    )
    if stacked >= max(1, len(row) / 3):
        return True
    if len(tall) < 2 or tall[0].lines[0].measured:
        return False
    in_turn = any(
        left.lines[-1].drawn > right.lines[0].drawn > left.lines[0].drawn for left, right in pairwise(tall)
    )
    carried_on = sum(line.text[0].islower() for cell in tall for line in cell.lines[1:])
    return (in_turn and 3 * carried_on < sum(len(cell.lines) - 1 for cell in tall) and tall[0].row > 0) or (
        in_turn and len(tall[0].lines) > 4
    )
