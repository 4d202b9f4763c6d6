"""Tells the lines of a wrapped cell from the rows of a table."""

from collections import Counter
from itertools import pairwise

from pagereader.layout.tables.grid import Cell, Rules
from pagereader.layout.tables.rows import between_rows

# In ems.
USUAL_LEAD, MAX_LEAD = 1.4, 2.2  # From line to line of one cell.
TIGHTER = 0.15  # Lines that are this much closer than rows are, are one cell's.
OFF_LEVEL = 0.3
OPEN_ENDS = ("-", ",", "/", "&", "–", " of", " and", " the", " in", " to", " for", " with", " or")


class Wrapping:
    """Joins cells of one line each to those above them that they carry on."""

    def __init__(self, rows: list[list[Cell]], head: int, rules: Rules, boxed: bool) -> None:
        """`head` counts rows of text. In a `boxed` table, rules part the rows of the body too."""
        self._rows, self._head, self._rules, self._boxed = rows, head, rules, boxed
        self.guessed = False
        self._widths: dict[int, float] = {}
        for cell in (cell for row in rows for cell in row if cell.columns == 1):
            self._widths[cell.column] = max(self._widths.get(cell.column, 0), cell.right - cell.left)
        leads = sorted(lower[0].middle - upper[0].middle for upper, lower in pairwise(rows[head:]))
        self._row_lead = leads[-1 - len(leads) // 6] if leads else 0.0
        self._between = between_rows(rows)
        stacks = _drawn_downward(rows)
        self._drawn_on = {cell for stack in stacks for cell in stack[1:]}
        self._stated = _within_cells(stacks)

    def partial(self) -> set[Cell]:
        """The cells whose rows of text are only part of a row of the table."""
        partial = {cell for at in self._between for cell in self._rows[at]} | self._stated
        for upper, lower in pairwise(self._rows):
            below = {cell.across: cell for cell in lower}
            for cell in upper:
                if not (under := below.get(cell.across)):
                    continue
                is_close = under.middle - cell.middle < USUAL_LEAD * cell.size
                is_heading = len(upper) == 1 < len(lower)
                if under in self._stated or (is_close and not is_heading and _reads_on(cell, under)):
                    partial.add(cell)
        return partial

    def cells(self) -> list[Cell]:
        """New cells, which stand in rows of text."""
        cells: list[Cell] = []
        lowest: dict[int, Cell] = {}
        for number, row in enumerate(self._rows):
            uppers = self._uppers(row, lowest)
            joined = [cell for cell in uppers if cell in self._stated]
            rest = [cell for cell in row if cell not in joined]
            if number < self._head:
                joined += [cell for cell in rest if cell in uppers and uppers[cell].across == cell.across]
            elif rest and (guesses := self._carried_on(rest, uppers)):
                joined, self.guessed = joined + guesses, True
            elif len(rest) == len(row) == 1 and row[0] in uppers:
                self.guessed |= self._may_be_wrapped(uppers[row[0]], row[0])
            for cell in row:
                if cell in joined:
                    own = uppers[cell]
                    first, stop = min(own.column, cell.column), max(own.across.stop, cell.across.stop)
                    own.lines, own.rows = own.lines + cell.lines, number - own.row + 1
                    own.column, own.columns = first, stop - first
                else:
                    cells.append(own := Cell(number, cell.column, cell.lines, 1, cell.columns))
                lowest |= dict.fromkeys(own.across, own)
        return cells

    def _uppers(self, row: list[Cell], lowest: dict[int, Cell]) -> dict[Cell, Cell]:
        """For each cell, the one that it could carry on: which is above it alone, and close."""
        above = {cell: set(filter(None, map(lowest.get, cell.across))) for cell in row}
        below = Counter(upper for uppers in above.values() for upper in uppers)
        return {
            cell: upper
            for cell, uppers in above.items()
            for upper in uppers
            if len(uppers) == below[upper] == 1 and self._is_close(upper, cell)
        }

    def _is_close(self, upper: Cell, cell: Cell) -> bool:
        last = upper.lines[-1]
        if cell.middle - last.middle > MAX_LEAD * max(cell.size, last.size):
            return False
        if self._rules.has_floor(cell.centre, last.middle, cell.middle):
            return False
        return not upper.row < self._head <= cell.row or cell in self._stated or _reads_on(upper, cell)

    def _carried_on(self, cells: list[Cell], uppers: dict[Cell, Cell]) -> list[Cell]:
        """Which cells of a row of text go on from above, by their words and spacing."""
        first, before = cells[0], self._rows[cells[0].row - 1]
        if first in uppers and len(before) == 1 < len(cells) and first.column == before[0].column == 0:
            # A long label may have its figures beside its last line.
            label = uppers[first]
            if len(self._rows[label.row]) == 1 and len(self._rows[label.down[-1]]) == 1:
                return [first] if _reads_on(label, first) and self._is_full(label, first) else []
        if not all(cell in uppers and uppers[cell].across == cell.across for cell in cells):
            return []
        if any(
            cell.is_number and cell.text[0] != "(" and not _reads_on(uppers[cell], cell) for cell in cells
        ):
            return []
        if first.row - 1 in self._between and len(before) > len(cells):
            return cells  # The rest of the row is centred on these.
        if self._stated and not self._drawn_on.issuperset(cells):
            return []
        return cells if self._look_wrapped({cell: uppers[cell] for cell in cells}) else []

    def _look_wrapped(self, uppers: dict[Cell, Cell]) -> bool:
        first = next(iter(uppers))
        lead = first.middle - uppers[first].lines[-1].middle
        is_close = self._boxed or lead < self._row_lead - TIGHTER * first.size
        reads_on = any(_reads_on(upper, cell) for cell, upper in uppers.items())
        is_full = all(self._is_full(upper, cell) for cell, upper in uppers.items())
        if len(uppers) >= len(self._rows[min(upper.row for upper in uppers.values())]):
            return reads_on and is_full and (is_close or len(uppers) == 1)
        if len(uppers) > 1 and all(cell.is_number for cell in uppers):
            return False  # Standard errors under their estimates.
        if not first.column:  # It may as well head a section.
            return is_full and (reads_on or is_close)
        is_long = all(upper.text.count(" ") > 2 for upper in uppers.values())
        return reads_on or (is_full and is_long) or (is_close and (is_full or len(uppers) == 1))

    def _may_be_wrapped(self, upper: Cell, cell: Cell) -> bool:
        """Whether a line that stays a row by itself might have been the end of the cell above."""
        is_set_apart = cell.lines[0].bold != upper.lines[-1].bold or cell.text.endswith(":")
        return not is_set_apart and (_reads_on(upper, cell) or self._is_full(upper, cell))

    def _is_full(self, upper: Cell, cell: Cell) -> bool:
        """Whether the cell's first word had no room on the line above."""
        last, line = upper.lines[-1], cell.lines[0]
        word = (line.right - line.left) * (line.text + " ").index(" ") / len(line.text)
        return last.right - last.left + word + line.size > self._widths.get(cell.column, 0)


def _reads_on(upper: Cell, cell: Cell) -> bool:
    above, start = upper.text, cell.text[0]
    is_open = above.endswith(OPEN_ENDS) and len(above) > 2
    return is_open or (start.islower() and not above[0].islower()) or start == "(" != above[0]


def _drawn_downward(rows: list[list[Cell]]) -> list[list[Cell]]:
    """The lines in their order of drawing, in stacks that go down. None if that order says nothing."""
    cells = sorted((cell for row in rows for cell in row), key=lambda cell: (cell.lines[0].drawn, cell.left))
    if cells[0].lines[0].measured:
        return []
    stacks = [[cells[0]]]
    for last, cell in pairwise(cells):
        if cell.row <= last.row or cell.column >= last.across.stop or cell.across.stop <= last.column:
            stacks.append([])
        stacks[-1].append(cell)
    whole_columns = sum(len(stack) > max(2, 0.6 * len(rows)) for stack in stacks)
    returns = sum(stack[0].column < last[0].column for last, stack in pairwise(stacks))
    return [] if whole_columns > 1 and returns < 2 else stacks


def _within_cells(stacks: list[list[Cell]]) -> set[Cell]:
    """The lines that surely carry on a cell.

    Most programs draw a table cell by cell, so a pen that went down and then back up was within one cell.
    """
    stated = set()
    for at, stack in enumerate(stacks):
        before, after = stacks[max(at - 1, 0)][-1], stacks[min(at + 1, len(stacks) - 1)]
        margin = OFF_LEVEL * stack[0].size
        top, bottom = stack[0].middle, stack[-1].middle
        is_centred = (
            top + margin < after[0].middle
            and abs(after[0].middle + after[-1].middle - top - bottom) < 2 * margin
        )
        for upper, cell in pairwise(stack):
            goes_up = after[0].column > cell.column and (is_centred or after[0].middle < cell.middle - margin)
            came_up = before.column < cell.column and before.middle > upper.middle + margin
            if (goes_up or came_up) and not _are_figures(upper, cell):
                stated.add(cell)
    return stated


def _are_figures(upper: Cell, lower: Cell) -> bool:
    """Two numbers, and not one with its index or a range that is broken after its dash."""
    is_apart = lower.middle - upper.middle > upper.size and (upper.text[-1] + lower.text[0]).isdigit()
    return is_apart and upper.is_number and lower.is_number
