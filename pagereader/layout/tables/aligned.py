"""Reads the cells of a table that rules do not box in."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from pagereader.boxes import enclose
from pagereader.layout.parts import TextLine
from pagereader.layout.tables.columns import find_borders, in_columns
from pagereader.layout.tables.grid import Cell, Grid, Rules
from pagereader.layout.tables.phrases import phrase_rows
from pagereader.layout.tables.rows import place_in_rows
from pagereader.layout.tables.spans import ColumnSpans, RowSpans
from pagereader.layout.tables.wrapping import Wrapping

MAX_HEAD, MAX_UNRULED_HEAD = 8, 3  # Rows of text.
MAX_COLUMNS = 60
MIN_FILLED = 0.15
FULL_RULE = 0.9  # Of the table's width. Shorter rules stand under a heading or over a sum.


def aligned_grid(lines: list[TextLine], rules: Rules) -> Grid | None:
    """None if the lines are one column, or scattered as the labels of a map are."""
    left, _, right, _ = box = enclose([line.box for line in lines])
    rules = _without_underlines(rules.within(box, 2 * lines[0].size), lines)
    phrases = phrase_rows(lines)
    borders = find_borders(phrases, rules)
    filled = sum(map(len, phrases)) / (len(phrases) * (len(borders) + 1))
    if not 0 < len(borders) < MAX_COLUMNS or filled < MIN_FILLED:
        return None
    rows = in_columns(phrases, borders)
    is_crowded = any(len(cell.lines) > 1 for row in rows for cell in row)
    full = [
        y
        for start, y, end, _ in rules.floors
        if min(end, right) - max(start, left) > FULL_RULE * (right - left)
    ]
    middles = [row[0].middle for row in rows]
    ruled = [
        at
        for at, (upper, lower) in enumerate(pairwise(middles), 1)
        if bisect_right(full, upper) < bisect_left(full, lower)
    ]
    head = _ruled_head(rows, ruled, len(borders) + 1) or _unruled_head(rows, len(borders) + 1)

    wrapping = Wrapping(rows, head, rules, boxed=len(ruled) > 2)
    across = ColumnSpans(rows, head, borders, rules)
    across.widen(wrapping.partial())
    cells = wrapping.cells()
    headings = [cell for cell in cells if cell.row < head]
    levels = place_in_rows(cells, rows)
    header_rows = 1 + max(cell.row for cell in headings)
    down = RowSpans(cells, header_rows, levels, rules)
    down.lengthen()
    return Grid(cells, header_rows, is_crowded or across.guessed or wrapping.guessed or down.guessed)


def _without_underlines(rules: Rules, lines: list[TextLine]) -> Rules:
    """Links, emphasis and fractions have rules too, within the height of their text."""
    widest = max(line.right - line.left for line in lines) + 4
    floors = [
        (left, y, right, y)
        for left, y, right, _ in rules.floors
        if right - left > widest
        or not any(
            line.top < y < line.bottom + line.size / 8 and line.left - 2 < left and right < line.right + 2
            for line in lines
        )
    ]
    return Rules(floors, rules.walls)


def _is_data(row: list[Cell]) -> bool:
    """Years and counts may head columns. Fractions and amounts do not."""
    figures = [cell.text for cell in row[1:] if cell.is_number]
    return (
        not (row[0].column and row[0].is_number)
        and (row[0].column == 0 or len(figures) > 2)
        and 2 * len(figures) >= len(row) - 1 > 0
        and not all(map(str.isdecimal, figures))
    )


def _name_all(rows: list[list[Cell]], width: int) -> bool:
    """Whether each column after the first has a heading of its own in these rows."""
    return {cell.column for row in rows for cell in row if cell.columns == 1} >= set(range(1, width))


def _ruled_head(rows: list[list[Cell]], ruled: list[int], width: int) -> int:
    """How many rows of text a rule sets off as the head, if any. `ruled` have a full rule above them."""
    heads = [
        count
        for count in ruled[:3]
        if count <= MAX_HEAD
        and not any(map(_is_data, rows[1 : count - 1]))
        and not (count > 1 and _is_data(rows[count - 1]) and _name_all(rows[: count - 1], width))
    ]
    count = next((count for count in heads if _name_all(rows[:count], width)), heads[0] if heads else 0)
    return count if sum(len(row) == width for row in rows[:count]) < 4 else 0


def _unruled_head(rows: list[list[Cell]], width: int) -> int:
    count = 1
    for row in rows[1 : min(MAX_UNRULED_HEAD, len(rows) - 1)]:
        is_wording = row[0].column and len(row) == width - 1 and not any(cell.is_number for cell in row)
        is_section = len(row) == 1 and (row[0].column > 0 or rows[0][0].column == 0)
        if is_section or _is_data(row) or (_name_all(rows[:count], width) and not is_wording):
            break
        count += 1
    return count
