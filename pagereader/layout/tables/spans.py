"""Lets headings and labels take the empty places that they stand for."""

from statistics import median

from pagereader.boxes import enclose
from pagereader.layout.rules import JOIN
from pagereader.layout.tables.columns import in_line
from pagereader.layout.tables.grid import Cell, Rules

NEAR = 12  # Rows in which to look for how a column is set.
# In ems.
CENTRED = 0.9
UNDERLINE_REACH = 1.7
LEVEL = 0.35


class ColumnSpans:
    """Widens the headings of groups and sections, in rows of text."""

    def __init__(self, rows: list[list[Cell]], head: int, borders: list[float], rules: Rules) -> None:
        self._rows, self._head, self._rules = rows, head, rules
        self._walls = [
            [(top, bottom) for at, top, _, bottom in rules.walls if abs(at - x) <= JOIN] for x in borders
        ]
        """Along each border."""
        self.guessed = False
        own: list[list[Cell]] = [[] for _ in range(len(borders) + 1)]
        for cell in (cell for row in rows[head - 1 :] if len(row) > 1 for cell in row if cell.columns == 1):
            own[cell.column].append(cell)
        sides = [min(row[0].left for row in rows), *borders, max(row[-1].right for row in rows)]
        self._extents = [
            (min(cell.left for cell in cells), max(cell.right for cell in cells))
            if cells
            else (sides[at], sides[at + 1])
            for at, cells in enumerate(own)
        ]

    def widen(self, partial: set[Cell]) -> None:
        """`partial` are lines of taller cells or rows, which look alone in their row of text and are not."""
        for row in self._rows:
            for place, cell in enumerate(row):
                start = row[place - 1].across.stop if place else 0
                stop = row[place + 1].column if place + 1 < len(row) else len(self._extents)
                if stop - start == 1:
                    continue
                room = self._unwalled(cell, range(start, stop))
                span = self._underlined(cell, row) or self._walled(cell, room)
                if not span and cell not in partial:
                    span = self._guess(cell, room, len(row) == 1)
                    self.guessed |= len(span) > 1 and cell.columns < len(self._extents)
                if span:
                    stop = min(stop, max(span.stop, cell.across.stop))
                    cell.column = max(start, min(span.start, cell.column))
                    cell.columns = stop - cell.column

    def _unwalled(self, cell: Cell, room: range) -> range:
        middle = cell.middle
        walled = [at for at in room[:-1] for top, bottom in self._walls[at] if top < middle < bottom]
        return range(
            max([at + 1 for at in walled if at < cell.column], default=room.start),
            min([at + 1 for at in walled if at + 1 >= cell.across.stop], default=room.stop),
        )

    def _walled(self, cell: Cell, room: range) -> range | None:
        """The room, if rules part its columns in other rows and leave off for this cell."""
        if len(room) < 2 or not all(self._walls[room.start : room.stop - 1]):
            return None
        middle = cell.middle
        return room if any(top < middle < bottom for _, top, _, bottom in self._rules.walls) else None

    def _underlined(self, cell: Cell, row: list[Cell]) -> range | None:
        """The columns over a short rule that lies under this heading and no other."""
        if cell.row >= self._head - 1 and (len(row) > 1 or not cell.column):
            return None
        floors = self._rules.floors_between(cell.middle, cell.middle + UNDERLINE_REACH * cell.size)
        if floors and len(row) == 1:  # Its rule may be drawn column by column.
            floors = [enclose([rule for rule in floors if rule[1] == floors[0][1]])]
        for left, _, right, _ in floors:
            if left < cell.centre < right:
                under = [
                    at for at, (start, end) in enumerate(self._extents) if left < (start + end) / 2 < right
                ]
                if sum(left < other.centre < right for other in row) == 1 and 0 < len(under) < len(
                    self._extents
                ):
                    return range(under[0], under[-1] + 1)
        return None

    def _guess(self, cell: Cell, room: range, is_alone: bool) -> range:
        is_group = cell.row < self._head - 1
        if is_alone and cell.column == 0 and len(room) == len(self._extents):
            return room if cell.columns > 1 or (not is_group and self._heads_section(cell)) else cell.across
        if not is_group and self._is_flush(cell) and not (is_alone and self._is_ruled_off(cell)):
            return cell.across
        first = room.start if is_alone or not (is_group and cell.column) else max(room.start, 1)
        offsets = {
            range(start, stop): abs((self._extents[start][0] + self._extents[stop - 1][1]) / 2 - cell.centre)
            for start in range(first, cell.column + 1)
            for stop in range(cell.across.stop, room.stop + 1)
        }
        if centred := [span for span, offset in offsets.items() if offset < CENTRED * cell.size]:
            return max(centred, key=len)
        return min(offsets, key=offsets.__getitem__) if is_group or is_alone else cell.across

    def _is_ruled_off(self, cell: Cell) -> bool:
        above = self._rows[cell.row - 1][0].middle if cell.row else cell.middle - 2 * cell.size
        return self._rules.has_floor(self._extents[-1][0], above, cell.middle)

    def _heads_section(self, cell: Cell) -> bool:
        below = self._rows[cell.row + 1 : cell.row + 2]
        is_boxed = bool(below) and self._is_ruled_off(below[0][0])
        peers = [row[0] for row in self._rows[self._head :] if len(row) == 1 and not row[0].column]
        is_usual = is_boxed or all(map(self._is_ruled_off, peers[:NEAR]))
        return self._is_ruled_off(cell) and is_usual and not (below and below[0][0].column)

    def _is_flush(self, cell: Cell) -> bool:
        """Whether it stands as another cell of its column does."""
        return cell.columns == 1 and any(
            in_line(cell.left, cell.right, other.left, other.right, cell.size)
            for row in self._rows[max(0, cell.row - NEAR) : cell.row + NEAR]
            if len(row) > 1
            for other in row
            if other.column == cell.column and other.columns == 1 and other is not cell
        )


class RowSpans:
    """Lengthens headings, and the labels of groups of rows."""

    def __init__(self, cells: list[Cell], head: int, borders: list[float], rules: Rules) -> None:
        self._cells, self._head, self._rules = cells, head, rules
        self.guessed = any(cell.rows > 1 for cell in cells if cell.row >= head)
        self._owners = {(row, at): cell for cell in cells for row in cell.down for at in cell.across}
        self._width = max(cell.across.stop for cell in cells)
        levels: list[list[float]] = [[] for _ in range(len(borders) + 1)]
        for cell in cells:
            levels[cell.row] += [cell.middle] * (cell.rows == 1)
        sides = borders or [cells[0].middle]
        self._middles = [
            median(own) if own else sides[min(at, len(sides) - 1)] for at, own in enumerate(levels)
        ]

    def lengthen(self) -> None:
        # Where headings wrap, they stand at the top or the foot of their cells as often as in the middle.
        is_wrapped = any(cell.is_wrapped for cell in self._cells if cell.row < self._head)
        for cell in sorted(self._cells, key=lambda cell: (cell.column, cell.row)):
            room = self._room(cell)
            if len(room) == cell.rows:
                continue
            if cell.row < self._head:
                span = room if is_wrapped or cell.rows > 1 or room.start < cell.row < room[-1] else cell.down
            else:
                span = self._group_of(cell, room) if cell.rows > 1 or self._is_label(cell) else cell.down
                self.guessed |= len(span) > 1
            cell.row, cell.rows = span.start, len(span)
            self._owners |= {(row, at): cell for row in cell.down for at in cell.across}

    def _is_ruled(self, cell: Cell, row: int) -> bool:
        """Whether the table ends, or a rule runs, above that row of the cell's column."""
        if not 0 < row < len(self._middles):
            return True
        return self._rules.has_floor(cell.centre, self._middles[row - 1], self._middles[row])

    def _room(self, cell: Cell) -> range:
        def is_open(row: int, border: int) -> bool:
            for at in across:
                if (row, at) in self._owners:
                    return False
            return not (border == self._head or self._is_ruled(cell, border))

        across, start, stop = cell.across, cell.row, cell.row + cell.rows
        while is_open(start - 1, start):
            start -= 1
        while is_open(stop, stop):
            stop += 1
        return range(start, stop)

    def _is_label(self, cell: Cell) -> bool:
        """Whether it has only other groups' labels before it, and a row after it."""
        before = [self._owners.get((cell.row, at)) for at in range(cell.column)]
        has_row = any((cell.row, at) in self._owners for at in range(cell.across.stop, self._width))
        return has_row and all(label and label.rows > 1 for label in before)

    def _group_of(self, cell: Cell, room: range) -> range:
        """The rows that rules close in with the label, or that it is centred on."""
        if self._is_ruled(cell, room.start) and self._is_ruled(cell, room.stop):
            return room
        for start in range(cell.row if self._is_drawn_in_place(cell) else room.start, cell.row + 1):
            for stop in range(room.stop, cell.down.stop - 1, -1):
                if (
                    abs((self._middles[start] + self._middles[stop - 1]) / 2 - cell.middle)
                    < LEVEL * cell.size
                ):
                    return range(start, stop)
        return cell.down

    def _is_drawn_in_place(self, cell: Cell) -> bool:
        """A label is drawn with the first row of its group, wherever it stands."""
        above, beside = (self._owners.get((row, cell.across.stop)) for row in (cell.row - 1, cell.row))
        if cell.rows > 1 or cell.lines[0].measured or not (above and beside):
            return False
        return above.lines[0].drawn < cell.lines[0].drawn < beside.lines[0].drawn
