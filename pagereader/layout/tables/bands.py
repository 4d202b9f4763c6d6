"""Finds the tables that have rules across them, as those of most books and papers do."""

from bisect import bisect_left
from collections.abc import Container
from itertools import pairwise

from pagereader.blocks import Box
from pagereader.boxes import enclose
from pagereader.layout.parts import TextLine, rows_of
from pagereader.layout.patterns import CAPTION
from pagereader.layout.tables.phrases import is_justified, phrases

PADDING, MAX_PADDING = 1.5, 2.4  # Ems between a rule and the text that it belongs with.
SAME_WIDTH = 5.0  # Points by which the ends of one table's rules differ.
MIN_WIDTH = 40.0
LONG_BAND = 12  # Rows of text. Two rules with more between them may be a page's.


def between_rules(lines: list[TextLine], floors: list[Box], prose: Container[TextLine]) -> list[Box]:
    """Areas under one another between rules of one width, in which rows have several cells."""
    lines = sorted(lines, key=lambda line: line.middle)
    middles = [line.middle for line in lines]
    regions = []
    for family in families_of(floors):
        stretches: list[list[tuple[Box, int]]] = [[]]
        for upper, lower in pairwise(family):
            left, top, right, bottom = box = upper[0] - SAME_WIDTH, upper[1], upper[2] + SAME_WIDTH, lower[1]
            level = lines[bisect_left(middles, top) : bisect_left(middles, bottom)]
            count = _rows_of_cells(
                [line for line in level if line.left < right and line.right > left], box, prose
            )
            if count is None:
                stretches.append([])
            else:
                stretches[-1].append((box, count))
        regions += [
            enclose([box for box, _ in bands])
            for bands in stretches
            if any(count for _, count in bands) and (len(bands) > 1 or bands[0][1] <= LONG_BAND)
        ]
    return regions


def families_of(floors: list[Box]) -> list[list[Box]]:
    """Rules of one width, one under another."""
    families: list[list[Box]] = []
    for rule in sorted((rule for rule in floors if rule[2] - rule[0] > MIN_WIDTH), key=lambda rule: rule[1]):
        for family in families:
            if max(abs(family[0][0] - rule[0]), abs(family[0][2] - rule[2])) < SAME_WIDTH:
                family.append(rule)
                break
        else:
            families.append([rule])
    return families


def _rows_of_cells(lines: list[TextLine], box: Box, prose: Container[TextLine]) -> int | None:
    """How many rows between two rules have several cells. None if the band is no part of a table."""
    left, top, right, bottom = box
    if not lines:
        return 0 if bottom - top < 2 * SAME_WIDTH else None
    if any(line.left < left or line.right > right or CAPTION.match(line.text) for line in lines):
        return None
    rows = rows_of(lines)
    margin = max(rows[0][0].top - top, bottom - rows[-1][0].bottom) / rows[0][0].size
    cellular = [row for row in rows if _has_cells(row, prose)]
    # A line of a paragraph runs from the margin to where other rows have their last cell.
    start = min(row[0].left for row in rows) if len(rows) > LONG_BAND else left
    flush = [row for row in rows if row[0].left < start + (right - start) / 8]
    lasts = [max(row[-1].left, (row[0].left + row[-1].right) / 2) for row in cellular]
    end = min(lasts, default=right - (right - left) / 4)
    wide = sum(row[-1].right > end for row in flush if row not in cellular)
    if not cellular or (len(cellular) == 1 and len(rows[0]) == 1 and wide):
        return 0 if len(rows) <= (2 if wide else 4) and margin < PADDING and wide < 2 else None
    is_text = wide > max(1, len(cellular) / 2) or (wide and len(flush) > 4 * len(cellular))
    return None if is_text or margin > (MAX_PADDING if len(rows) > 2 else 2 * MAX_PADDING) else len(cellular)


def _has_cells(row: list[TextLine], prose: Container[TextLine]) -> bool:
    if len(row) == 1:
        return len(phrases(row[0])) > 1 and row[0] not in prose
    in_turn = abs(row[1].drawn - row[0].drawn) < LONG_BAND and not row[0].measured
    return (in_turn or any(line not in prose for line in row)) and not is_justified(row)
