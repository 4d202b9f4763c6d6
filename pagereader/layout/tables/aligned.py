"""Tables whose columns are held apart by white space."""

from bisect import bisect_left
from collections import Counter
from itertools import pairwise

from pagereader.blocks import Box
from pagereader.boxes import enclose, holds_centre, merge_nearby
from pagereader.layout.formulas import is_formula
from pagereader.layout.joining import Joiner
from pagereader.layout.listings import as_listing
from pagereader.layout.paragraphs import PROSE_LETTERS, is_prose
from pagereader.layout.parts import Part, TextLine, part_of, rows_of, usual_size, without
from pagereader.layout.patterns import CAPTION, NUMBER
from pagereader.layout.tables.columns import find_columns, reach, table_by_alignment

MIN_ROWS = 3
ROW_REACH = 1.7  # Ems of white space between rows; a sub-heading's line fits in it.
SAME_WIDTH = 6.0  # Points by which the ends of one table's rules differ.
IN_TURN = 0.7  # The share of rows that are drawn cell after cell. Columns of text are drawn one by one.
MIN_FILLED = 0.4  # Labels scattered over a chart line up only here and there.
MAX_REGIONS = 40


def aligned_tables(
    stacks: list[list[TextLine]], turned: list[TextLine], level: list[Box], joiner: Joiner
) -> list[Part]:
    lines = [line for stack in stacks for line in stack]
    prose = {line for stack in stacks if is_prose(stack) for line in stack}
    strips = _strips(lines, prose)
    if len(strips) < 2:
        return []
    pad = ROW_REACH * usual_size(lines) / 2
    grown = merge_nearby([(left, top - pad, right, bottom + pad) for left, top, right, bottom in strips], 0)
    regions = [(box, True) for box in _between_rules(lines, level, prose)]
    regions += [
        ((left, top + pad, right, bottom - pad), False)
        for left, top, right, bottom in grown
        if bottom - top > 4 * pad
    ]
    tables = []
    for box, ruled in regions[:MAX_REGIONS]:
        inside = [line for line in lines if holds_centre(box, line.box)]
        if len(inside) >= 2 * MIN_ROWS and _is_table(inside, ruled, prose):
            inside += _heading_lines(box, lines, prose)
            frame = enclose([box, *(line.box for line in inside)])
            floors = [rule for rule in level if holds_centre(frame, rule, 2)]
            inside += [line for line in turned if holds_centre(frame, line.box)]
            lines, turned = without(inside, lines), without(inside, turned)
            tables.append(table_by_alignment(inside, floors, joiner))
    return tables


def _strips(lines: list[TextLine], prose: set[TextLine]) -> list[Box]:
    """Stretches of short lines side by side, with a line of prose before them if it is their label."""
    strips = []
    for row in rows_of(lines):
        groups = [[row[0]]]
        for last, line in pairwise(row):
            in_turn = 0 < line.drawn - last.drawn <= 2 and not line.measured
            if line in prose or (last in prose and not (in_turn and NUMBER.fullmatch(line.text))):
                groups.append([])
            groups[-1].append(line)
        strips += [enclose([line.box for line in group]) for group in groups if len(group) > 1]
    return strips


def _between_rules(lines: list[TextLine], level: list[Box], prose: set[TextLine]) -> list[Box]:
    """Areas under one another between rules of one width, in which rows have several cells."""
    families: list[list[Box]] = []
    for rule in level:
        if rule[2] - rule[0] > 15 * SAME_WIDTH:
            family = next(
                (
                    rules
                    for rules in families
                    if abs(rules[0][0] - rule[0]) + abs(rules[0][2] - rule[2]) < 2 * SAME_WIDTH
                ),
                None,
            )
            if family is None:
                families.append(family := [])
            family.append(rule)
    lines = sorted(lines, key=lambda line: line.middle)
    middles = [line.middle for line in lines]
    regions = []
    for family in families:
        areas: list[list[Box]] = [[]]
        for upper, lower in pairwise(family):
            box = upper[0] - SAME_WIDTH, upper[1], upper[2] + SAME_WIDTH, lower[1]
            band = lines[bisect_left(middles, box[1]) : bisect_left(middles, box[3])]
            inside = [line for line in band if line.left < box[2] and line.right > box[0]]
            if _is_tabular(inside, box, prose, bool(areas[-1])):
                areas[-1].append(box)
            else:
                areas.append([])
        regions += [enclose(boxes) for boxes in areas if boxes]
    return regions


def _is_tabular(lines: list[TextLine], box: Box, prose: set[TextLine], follows: bool) -> bool:
    if any(line.left < box[0] or line.right > box[2] or CAPTION.match(line.text) for line in lines):
        return False
    rows = rows_of(lines)
    if follows and len(rows) <= 1:
        return box[3] - box[1] < 30
    cellular = sum(len(row) > 1 and any(line not in prose for line in row) for row in rows)
    return cellular >= max(1, len(rows) / (4 if follows else 2.5))


def _heading_lines(box: Box, lines: list[TextLine], prose: set[TextLine]) -> list[TextLine]:
    """Short lines close above a table, clear of its first column."""
    left, top, right, _ = box
    found: list[TextLine] = []
    above = [
        line
        for line in lines
        if top - 8 * line.size < line.middle < top and line.left < right and line.right > left
    ]
    for row in reversed(rows_of(above)):
        if (
            top - row[0].bottom > ROW_REACH * row[0].size
            or row[0].left < left + (right - left) / 5
            or row[-1].right > right + 2 * row[0].size
        ):
            break
        if any(
            line in prose or CAPTION.match(line.text) or len(line.text) > 2 * PROSE_LETTERS for line in row
        ):
            break
        found += row
        top = row[0].top
    return found


def _is_table(lines: list[TextLine], ruled: bool, prose: set[TextLine]) -> bool:
    """Text in columns, such as an index or a list of names, must not be read across as a table is."""
    rows = rows_of(lines)
    full_rows = [row for row in rows if len(row) > 1]
    columns = find_columns(rows)
    if len(full_rows) < MIN_ROWS - ruled or len(columns) < 2 or (len(columns) == 2 and as_listing(lines)):
        return False
    numbers = Counter(
        reach(line.left, line.right, columns)[0] for line in lines if NUMBER.fullmatch(line.text)
    )
    numeric = sum(count >= len(full_rows) / 2 for count in numbers.values())
    drawn_across = sum(upper[-1].drawn < lower[0].drawn for upper, lower in pairwise(full_rows))
    in_turn = drawn_across >= IN_TURN * (len(full_rows) - 1) and not lines[0].measured
    wordy = sum(line in prose for line in lines) > len(lines) / 2
    filled = len(lines) / (len(rows) * len(columns))
    if ruled:
        return filled > MIN_FILLED / 1.5 and bool(numeric or in_turn or not wordy)
    mathematical = sum(line.math for line in lines) > sum(len(line.text) for line in lines) / 5
    if wordy or mathematical or is_formula(part_of(lines)) or filled < MIN_FILLED:
        return False
    return numeric >= 2 or (in_turn and (numeric > 0 or len(columns) > 2))
