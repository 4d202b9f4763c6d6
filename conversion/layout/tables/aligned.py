"""Tables whose columns are held apart by white space."""

from bisect import bisect_left, bisect_right
from collections import Counter

from conversion.boxes import enclose, holds_centre, merge_nearby
from conversion.evidence import Box
from conversion.layout.markdown import Joiner
from conversion.layout.paragraphs import is_prose
from conversion.layout.parts import Part, TextLine, rows_of, usual_size
from conversion.layout.patterns import CAPTION, NUMBER
from conversion.layout.tables.grid import Cell, table_of

MIN_ROWS = 3
ROW_REACH = 1.7  # Ems of white space between rows; a sub-heading's line fits in it.
SAME_WIDTH = 6.0  # Points by which the ends of one table's rules differ.
IN_TURN = 0.7  # The share of rows that are drawn cell after cell. Columns of text are drawn one by one.
MAX_REGIONS = 40


def aligned_tables(stacks: list[list[TextLine]], level: list[Box], joiner: Joiner) -> list[Part]:
    lines = [line for stack in stacks for line in stack]
    prose = {line for stack in stacks if is_prose(stack) for line in stack}
    strips = _strips(lines, prose)
    if len(strips) < 2:
        return []
    regions = [(box, True) for box in _between_rules(lines, level, prose)]
    reach = ROW_REACH * usual_size(lines) / 2
    grown = merge_nearby(
        [(left, top - reach, right, bottom + reach) for left, top, right, bottom in strips], 0
    )
    regions += [
        ((left, top + reach, right, bottom - reach), False)
        for left, top, right, bottom in grown
        if bottom - top > 4 * reach
    ]
    tables = []
    for box, ruled in regions[:MAX_REGIONS]:
        inside = [line for line in lines if holds_centre(box, line.box)]
        floors = [rule for rule in level if holds_centre(box, rule, 2)]
        if len(inside) >= 2 * MIN_ROWS and (table := _table(inside, floors, ruled, prose, joiner)):
            tables.append(table)
            taken = set(table.lines)
            lines = [line for line in lines if line not in taken]
    return tables


def _strips(lines: list[TextLine], prose: set[TextLine]) -> list[Box]:
    """Stretches of short lines side by side, with a line of prose before them if it is their label."""
    strips = []
    for row in rows_of(lines):
        groups = [[row[0]]]
        for last, line in zip(row, row[1:], strict=False):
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
        for upper, lower in zip(family, family[1:], strict=False):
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


def _columns(rows: list[list[TextLine]]) -> list[tuple[float, float]]:
    """Each column's extent. Fuller rows go first, so that a cell that spans columns does not fuse them."""
    columns: list[tuple[float, float]] = []
    for row in sorted(rows, key=len, reverse=True):
        for line in row if len(row) > 1 else []:
            first, last = _reach(line, columns)
            if first == last:
                columns.insert(first, (line.left, line.right))
            elif last == first + 1:
                columns[first] = min(columns[first][0], line.left), max(columns[first][1], line.right)
    # A heading that stands clear of its own numbers makes a column that shares no row with theirs.
    users: list[set[int]] = [set() for _ in columns]
    for number, row in enumerate(rows):
        for line in row:
            first, last = _reach(line, columns)
            if last == first + 1:
                users[first].add(number)
    for place in range(len(columns) - 1, 0, -1):
        if (
            min(len(users[place]), len(users[place - 1])) <= 1
            and not users[place] & users[place - 1]
            and place > 1
        ):
            columns[place - 1 : place + 1] = [(columns[place - 1][0], columns[place][1])]
            users[place - 1] |= users[place]
    return columns


def _reach(line: TextLine, columns: list[tuple[float, float]]) -> tuple[int, int]:
    """The range of columns that the line overlaps."""
    first = bisect_right(columns, line.left, key=lambda column: column[1])
    return first, max(first, bisect_left(columns, line.right, key=lambda column: column[0]))


def _table(
    lines: list[TextLine], floors: list[Box], ruled: bool, prose: set[TextLine], joiner: Joiner
) -> Part | None:
    rows = rows_of(lines)
    full_rows = [row for row in rows if len(row) > 1]
    columns = _columns(rows)
    if len(full_rows) < MIN_ROWS - ruled or len(columns) < 2:
        return None
    numbers = Counter(_reach(line, columns)[0] for line in lines if NUMBER.fullmatch(line.text))
    numeric = sum(count >= 0.5 * len(full_rows) for count in numbers.values())
    in_turn = sum(0 < row[-1].drawn - row[0].drawn < 4 * len(row) for row in full_rows) >= IN_TURN * len(
        full_rows
    )
    in_turn &= not lines[0].measured
    wordy = sum(line in prose for line in lines) > len(lines) / 2
    if sum(line.math for line in lines) > 0.25 * sum(len(line.text) for line in lines) and not ruled:
        return None
    if not ruled and len(lines) < 0.4 * len(rows) * len(columns):
        return None
    if not (ruled and (numeric or in_turn or len(floors) > 2)) and (
        wordy or not (numeric >= 2 or (in_turn and (numeric or len(columns) > 2)))
    ):
        return None
    return _assign(rows, columns, floors, joiner)


def _assign(
    rows: list[list[TextLine]], columns: list[tuple[float, float]], floors: list[Box], joiner: Joiner
) -> Part:
    width = columns[-1][1] - columns[0][0]
    long_floors = [
        rule[1] for rule in floors if rule[2] - rule[0] > 0.8 * width and rule[1] > rows[0][0].middle
    ]
    head_end = (
        long_floors[0]
        if long_floors and sum(row[0].middle < long_floors[0] for row in rows) <= min(5, len(rows) / 2)
        else 0
    )
    table: list[list[Cell]] = []
    header_rows, wrapped = 1, 0
    for upper, row in zip([None, *rows], rows, strict=False):
        in_head = row[0].middle < head_end
        cells = _cells(row, len(table), columns, floors if in_head else [])
        parted = upper is None or any(upper[0].middle < rule[1] < row[0].middle for rule in floors)
        if upper and not parted and _wraps(cells, table[-1], in_head, row[0].top - upper[0].bottom):
            by_column = {cell.column: cell for cell in table[-1]}
            for cell in cells:
                if cell.column in by_column:
                    by_column[cell.column].lines += cell.lines
                else:
                    cell.row -= 1
                    table[-1].append(cell)
            wrapped += not in_head
        else:
            table.append(cells)
        header_rows = len(table) if in_head else header_rows
    return table_of([cell for row in table for cell in row], joiner, header_rows, wrapped > 1)


def _cells(
    row: list[TextLine], number: int, columns: list[tuple[float, float]], floors: list[Box]
) -> list[Cell]:
    cells: list[Cell] = []
    for line in row:
        first, last = _reach(line, columns)
        # A short rule under one heading shows which columns it spans.
        for left, y, right, _ in floors:
            over = [other for other in row if other.left < right and other.right > left]
            if over == [line] and 0 < y - line.middle < 1.5 * line.size and left > columns[0][1]:
                first, last = _reach(TextLine("", left, y, right, y, 0, False, "", 0, 0, False), columns)
        first = min(first, len(columns) - 1)
        if cells and first < cells[-1].column + cells[-1].columns:
            if first <= cells[-1].column:
                cells[-1].lines.append(line)
                continue
            cells[-1].columns = first - cells[-1].column
        cells.append(Cell(number, first, [line], 1, max(last - first, 1)))
    return cells


def _wraps(cells: list[Cell], upper: list[Cell], in_head: bool, gap: float) -> bool:
    """Whether a row of text only carries on the cells of the row above."""
    spans = {cell.column: cell.columns for cell in upper}
    covered = {at for cell in upper for at in range(cell.column, cell.column + cell.columns)}
    for cell in cells:
        if spans.get(cell.column) != cell.columns and covered.intersection(
            range(cell.column, cell.column + cell.columns)
        ):
            return False
    if in_head or gap < -0.2 * cells[0].lines[0].size:
        return True
    texts = [cell.lines[0].text for cell in cells]
    if gap > 0.6 * cells[0].lines[0].size or any(NUMBER.fullmatch(text) and text[0] != "(" for text in texts):
        return False
    if len(cells) >= len(upper):
        return False
    return cells[0].column > 0 or texts[0][0].islower() or texts[0][0] == "("
