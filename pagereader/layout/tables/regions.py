"""Finds the areas in which cells stand side by side with no rule to show it."""

from collections.abc import Container
from itertools import pairwise
from operator import sub

from pagereader.blocks import Box
from pagereader.boxes import enclose, merge_nearby
from pagereader.layout.parts import TextLine, rows_of
from pagereader.layout.patterns import MARKER, NUMBER
from pagereader.layout.tables.columns import in_line
from pagereader.layout.tables.phrases import WORD_SPACE, is_justified, phrases

# In ems.
ROW_REACH = 2.0  # White space between rows; a sub-heading's line fits in it.
COLUMN_REACH = 3.0  # The same, between cells that stand in line.
CELL_LEAD = 2.0
MAX_CELL_HEIGHT = 14
NEARBY = 24  # Cells, in the order of drawing.


def drawn_across(lines: list[TextLine], size: float) -> list[Box]:
    """Areas in which the pen goes on to the right, cell after cell, where in a column it would go down."""
    lines = sorted((line for line in lines if not line.measured), key=lambda line: line.drawn)
    words = _stretched_words(lines)
    steps: list[tuple[Box, TextLine, bool]] = []
    for at, line in enumerate(lines):
        if (
            at
            and line not in words
            and (cell := _cell_beside(lines[at - 1], lines[at : at + MAX_CELL_HEIGHT + 1]))
        ):
            is_tall = lines[at - 1].middle - line.middle > line.size and len(cell) > 2
            steps.append((enclose([own.box for own in (lines[at - 1], *cell)]), line, not is_tall))
        if last := _last_cell(line):
            steps.append((line.box, last, False))
    boxes = []
    for at, (box, line, is_sure) in enumerate(steps):
        near = steps[max(0, at - NEARBY) : at + NEARBY]
        column = [own for own, other, _ in near if other is not line and _in_line(line, other)]
        # The pen also goes up to the page's next column, and a line may have one wide space, but not in line.
        if is_sure or column:
            above = [own[3] for own in column if 0 < box[1] - own[3] < COLUMN_REACH * line.size]
            boxes.append((box[0], max(above, default=box[1]), box[2], box[3]))
    return _gathered(boxes, size)


def _in_line(line: TextLine, other: TextLine) -> bool:
    return in_line(line.left, line.right, other.left, other.right, line.size)


def _stretched_words(lines: list[TextLine]) -> set[TextLine]:
    rows = [[line] for line in lines[:1]]
    for last, line in pairwise(lines):
        if abs(last.middle - line.middle) > line.size / 2 or line.left < last.left:
            rows.append([])
        rows[-1].append(line)
    return {line for row in rows if len(row) > 1 and is_justified(row) for line in row[1:]}


def _cell_beside(last: TextLine, following: list[TextLine]) -> list[TextLine]:
    """The lines that make a cell on the right of the one drawn last, if they do."""
    first = following[0]
    if first.left < last.right - 1 or not -0.5 < (last.middle - first.middle) / first.size < MAX_CELL_HEIGHT:
        return []
    cell = [first]
    for upper, lower in pairwise(following):
        is_under = last.right < lower.left < upper.right and lower.right > upper.left
        if not (is_under and 0.5 < (lower.middle - upper.middle) / first.size < CELL_LEAD):
            break
        cell.append(lower)
    is_near = last.top - cell[-1].bottom < MAX_CELL_HEIGHT / 2 * first.size
    return cell if is_near and len(cell) <= MAX_CELL_HEIGHT else []


def _last_cell(line: TextLine) -> TextLine | None:
    """The last of the cells that the line holds, if some stood near enough to be joined."""
    widths = list(map(sub, line.spaces[1::2], line.spaces[::2]))
    if not line.runs and (
        not widths or max(widths) < max(WORD_SPACE * line.size, 1.1 * min(widths) * (len(widths) > 5))
    ):
        return None
    pieces = phrases(line)
    return pieces[-1] if len(pieces) > 1 + bool(MARKER.fullmatch(pieces[0].text)) else None


def side_by_side(lines: list[TextLine], prose: Container[TextLine], size: float) -> list[Box]:
    """Areas in which short lines or figures stand level, in whatever order they were drawn."""
    pairs = [pair for row in rows_of(lines) for pair in pairwise(row)]
    # A figure before a long line is the number of a note or an item.
    cells = [(a, b) for a, b in pairs if b not in prose and (a not in prose or NUMBER.fullmatch(b.text))]
    return _gathered([enclose([a.box, b.box]) for a, b in cells], size)


def _gathered(boxes: list[Box], size: float) -> list[Box]:
    pad = ROW_REACH * size / 2
    grown = merge_nearby([(left, top - pad, right, bottom + pad) for left, top, right, bottom in boxes], 0)
    return [(left, top + pad, right, bottom - pad) for left, top, right, bottom in grown]
