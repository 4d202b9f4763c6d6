"""Finds the cells of a table from where its lines stand."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from pagereader.blocks import Box
from pagereader.boxes import enclose
from pagereader.layout.joining import Joiner
from pagereader.layout.lines import LEFTWARD, WORD_SPACE, merge_runs
from pagereader.layout.parts import Part, TextLine, rows_of
from pagereader.layout.patterns import NUMBER
from pagereader.layout.tables.grid import Cell, table_of

Column = tuple[float, float]

CURRENCY = ("$", "€", "£", "¥")  # Accounts set these far from their number.
MAX_HEAD_ROWS = 6
FULL_RULE = 0.8  # Of the table's width. Shorter rules stand under a heading or over a sum.
WRAP_GAP = 0.6  # Ems. The lines of one cell are closer than this.


def find_columns(rows: list[list[TextLine]]) -> list[Column]:
    """Each column's extent. Fuller rows go first, so that a cell that spans columns does not fuse them."""
    columns: list[Column] = []
    for row in sorted((row for row in rows if len(row) > 1), key=len, reverse=True):
        for line in row:
            first, last = reach(line.left, line.right, columns)
            if first == last:
                columns.insert(first, (line.left, line.right))
            elif last == first + 1:
                columns[first] = min(columns[first][0], line.left), max(columns[first][1], line.right)
    users: list[set[int]] = [set() for _ in columns]
    for number, row in enumerate(rows):
        for line in row:
            first, last = reach(line.left, line.right, columns)
            if last == first + 1:
                users[first].add(number)
    # A heading that stands clear of its own numbers makes a column that shares no row with theirs.
    for place in range(len(columns) - 1, 1, -1):
        if min(len(users[place]), len(users[place - 1])) <= 1 and not users[place] & users[place - 1]:
            columns[place - 1 : place + 1] = [(columns[place - 1][0], columns[place][1])]
            users[place - 1] |= users[place]
    return columns


def reach(left: float, right: float, columns: list[Column]) -> tuple[int, int]:
    """The range of columns that lie partly between `left` and `right`."""
    first = bisect_right(columns, left, key=lambda column: column[1])
    return first, max(first, bisect_left(columns, right, key=lambda column: column[0]))


def table_by_alignment(lines: list[TextLine], floors: list[Box], joiner: Joiner) -> Part:
    rows = [_with_currency(row) for row in rows_of(lines)]
    columns = find_columns(rows) or [(min(line.left for line in lines), max(line.right for line in lines))]
    rows = [[piece for line in row for piece in _parted(line, columns)] for row in rows]
    full = [y for left, y, right, _ in floors if right - left > FULL_RULE * (columns[-1][1] - columns[0][0])]
    head = _head_rows(rows, columns, full)
    # Where most rows have a rule of their own, all between two rules is one row.
    boxed = len(full) > max(3, sum(row[0].left < columns[0][1] for row in rows) / 2) and not any(
        NUMBER.fullmatch(row[-1].text) for row in rows
    )
    heights = sorted(rule[1] for rule in floors)
    table = [_cells(rows[0], 0, columns, floors)]
    header_rows, wrapped = 1, 0
    for number, (upper, row) in enumerate(pairwise(rows), 1):
        in_head = number < head
        cells = _cells(row, len(table), columns, floors if in_head else [])
        parted = number == head or bisect_left(heights, upper[0].middle) < bisect_left(heights, row[0].middle)
        gap = (row[0].top - max(line.bottom for line in upper)) / row[0].size
        if (
            not parted
            and _fits_under(cells, table[-1])
            and (in_head or boxed or _wraps(cells, table[-1], gap))
        ):
            _extend(table[-1], cells)
            wrapped += not in_head and not boxed
        else:
            table.append(cells)
        header_rows = len(table) if in_head else header_rows
    doubtful = wrapped > 1 or len({len(row) for row in rows[:head]}) > 1
    return table_of(lines, [cell for row in table for cell in row], joiner, header_rows, doubtful)


def _with_currency(row: list[TextLine]) -> list[TextLine]:
    joined = [row[0]]
    for line in row[1:]:
        if (joined[-1].text in CURRENCY and NUMBER.fullmatch(line.text)) or line.text in ("%", ")"):
            joined[-1] = merge_runs([joined[-1], line], mirrored=False)
            joined[-1].runs = None
        else:
            joined.append(line)
    return joined


def _parted(line: TextLine, columns: list[Column]) -> list[TextLine]:
    """The line cut at those of its wide gaps that lie between columns."""
    if not line.runs:
        return [line]
    groups = [[line.runs[0]]]
    for last, run in pairwise(line.runs):
        wide = run.left - last.right > WORD_SPACE * line.size
        if wide and reach(last.left, last.right, columns)[1] <= reach(run.left, run.right, columns)[0]:
            groups.append([])
        groups[-1].append(run)
    mirrored = bool(LEFTWARD.search(line.text))
    return [line] if len(groups) == 1 else [merge_runs(group, mirrored) for group in groups]


def _head_rows(rows: list[list[TextLine]], columns: list[Column], full_rules: list[float]) -> int:
    """How many rows of text head the table: those over its first rule, or else over its first label."""
    limit = min(MAX_HEAD_ROWS, len(rows) - 2)
    for y in full_rules:
        if 0 < (count := sum(row[0].middle < y for row in rows)) <= limit and not any(
            row[0].left < columns[0][1] and NUMBER.fullmatch(row[-1].text) for row in rows[1:count]
        ):
            return count
    count = next((number for number, row in enumerate(rows) if row[0].left < columns[0][1]), 0)
    return count if 0 < count <= limit else 0


def _cells(row: list[TextLine], number: int, columns: list[Column], floors: list[Box]) -> list[Cell]:
    cells: list[Cell] = []
    for line in row:
        first, last = reach(line.left, line.right, columns)
        # A short rule under one heading shows which columns it spans.
        for left, y, right, _ in _underlines(line, floors) if len(row) == 1 else floors:
            if (
                0 < y - line.middle < 1.5 * line.size
                and left > columns[0][1]
                and [other for other in row if other.left < right and other.right > left] == [line]
            ):
                first, last = reach(min(left, line.left), max(right, line.right), columns)
        first = min(first, len(columns) - 1)
        if cells and first <= cells[-1].column:
            cells[-1].lines.append(line)
            continue
        if cells:
            cells[-1].columns = min(cells[-1].columns, first - cells[-1].column)
        cells.append(Cell(number, first, [line], 1, max(last - first, 1)))
    return cells


def _underlines(line: TextLine, floors: list[Box]) -> list[Box]:
    """The rule under a heading that has its row to itself, whole even if it is drawn column by column."""
    pieces = [rule for rule in floors if 0 < rule[1] - line.middle < 1.5 * line.size]
    return [enclose([rule for rule in pieces if rule[1] == pieces[0][1]])] if pieces else []


def _fits_under(cells: list[Cell], upper: list[Cell]) -> bool:
    """Whether each cell has the very columns of the one above it, or nothing above it."""
    spans = {
        at: (cell.column, cell.columns)
        for cell in upper
        for at in range(cell.column, cell.column + cell.columns)
    }
    return all(
        spans.get(at, (cell.column, cell.columns)) == (cell.column, cell.columns)
        for cell in cells
        for at in range(cell.column, cell.column + cell.columns)
    )


def _wraps(cells: list[Cell], upper: list[Cell], gap: float) -> bool:
    """Whether a row of text only carries on the cells of the row above."""
    texts = [cell.lines[0].text for cell in cells]
    if gap < 0 and not {cell.column for cell in cells} & {cell.column for cell in upper}:
        return True  # Cells that are centred on a label of two lines.
    if len(upper) == 1 and upper[0].column == cells[0].column == 0 and texts[0][0].islower():
        return gap < WRAP_GAP  # A long label, with its numbers beside its last line.
    if gap > WRAP_GAP or any(NUMBER.fullmatch(text) and text[0] != "(" for text in texts):
        return False
    if len(cells) >= len(upper):
        return len(cells) == 1 and texts[0][0].islower()
    return gap < -0.2 or cells[0].column > 0 or texts[0][0].islower() or texts[0][0] == "("


def _extend(row: list[Cell], cells: list[Cell]) -> None:
    by_column = {cell.column: cell for cell in row}
    for cell in cells:
        if cell.column in by_column:
            by_column[cell.column].lines += cell.lines
        else:
            cell.row = row[0].row
            row.append(cell)
