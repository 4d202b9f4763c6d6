"""Goes from what the PDF states to what must be guessed. Each table takes its lines from the rest."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from pagereader.blocks import Box
from pagereader.boxes import area, enclose, holds_centre
from pagereader.layout.joining import Joiner
from pagereader.layout.paragraphs import is_prose, stack_lines
from pagereader.layout.parts import Part, TextLine, rows_of, usual_size, without
from pagereader.layout.patterns import CAPTION, NUMBER
from pagereader.layout.rules import JOIN
from pagereader.layout.tables.aligned import aligned_grid
from pagereader.layout.tables.bands import between_rules
from pagereader.layout.tables.contents import contents_entries
from pagereader.layout.tables.fringe import Fringe
from pagereader.layout.tables.grid import Grid, Rules, table_of
from pagereader.layout.tables.lookalikes import Candidate, is_displayed_formula, is_drawn_over
from pagereader.layout.tables.regions import drawn_across, side_by_side
from pagereader.layout.tables.ruled import as_stated, lattices, ruled_grid
from pagereader.layout.tables.shading import with_shading
from pagereader.layout.tables.tagged import tagged_grids
from pagereader.runs import Sheet

MAX_REGIONS = 40
MIN_LINES = 3
MAX_LINES = 4_000  # In one table. More are the labels of a map.
SHORT = 30  # Characters.
FORM_ROWS = 8
SPARSE = 0.7  # Of a grid's boxes. A chart's lines or a diagram's close in fewer that hold text.
ADJOINING = 1.2  # Ems from a frame to rows that it does not close in.


class Prose:
    """The lines of wrapped paragraphs. Most pages never need to know them."""

    def __init__(self, lines: list[TextLine]) -> None:
        self._all = lines

    @cached_property
    def _lines(self) -> set[TextLine]:
        return {line for stack in stack_lines(self._all) if is_prose(stack) for line in stack}

    def __contains__(self, line: object) -> bool:
        return line in self._lines


class Search:
    def __init__(
        self, lines: list[TextLine], turned: list[TextLine], rules: Rules, sheet: Sheet, joiner: Joiner
    ) -> None:
        self._lines, self._turned, self._sheet, self._joiner = lines, turned, sheet, joiner
        self._all = lines
        self._drawn, self._rules = rules, with_shading(rules, sheet.fills)
        self._size, self._prose = usual_size(lines), Prose(lines)
        self._frames: list[Box] = []
        """Of rules that close in more than one cell to a box, or only part of a table."""
        self._tried: set[tuple[object, ...]] = set()
        self._unclear: list[TextLine] = []
        self.parts: list[Part] = []

    @property
    def has_doubt(self) -> bool:
        return any(part.hard for part in self.parts) or not set(self._unclear).isdisjoint(self._lines)

    def by_tags(self) -> None:
        for inside, grid in tagged_grids(self._lines + self._turned, self._sheet.cells):
            if {*self._lines, *self._turned}.issuperset(inside):
                self._take(inside, contents_entries(inside) or [table_of(inside, grid, self._joiner)])

    def by_boxes(self) -> None:
        found = sorted(lattices(self._rules), key=lambda rules: -len(rules.floors + rules.walls))
        for lattice in found[:MAX_REGIONS]:
            left, _, right, _ = frame = enclose(lattice.floors + lattice.walls)
            inside = self._inside(frame)
            if len(inside) < MIN_LINES:
                continue
            if not (grid := ruled_grid(inside, frame, lattice)):
                self._unclear += inside if self._is_form(inside, lattice) else []
                continue
            _, top, _, bottom = enclose([line.box for cell in grid.cells for line in cell.lines])
            inside = [line for line in inside if top <= line.middle <= bottom]
            is_plain = grid.filled > SPARSE and grid.height > 2 and not grid.guessed
            if not is_plain and is_drawn_over(inside, self._sheet):
                continue
            if not (stated := as_stated(grid)) or self._goes_on(frame, grid) or self._is_stripe(frame):
                self._frames += [(left, top, right, bottom)] * (grid.height > 1)
            elif grid.records > 1 or (grid.height == 1 and self._is_lone_row(frame, grid)):
                self._take(inside, [table_of(inside, stated, self._joiner)])
            elif max(len(cell.lines) for cell in grid.cells) <= MIN_LINES < grid.height:
                self._take(inside, [table_of(inside, grid._replace(guessed=True), self._joiner)])

    def _is_form(self, lines: list[TextLine], rules: Rules) -> bool:
        """Many phrases among many rules, though those make no grid."""
        count = min(len(rules.floors), sum(len(line.text) >= SHORT for line in lines))
        return count >= FORM_ROWS and len(rules.walls) > 2 and not is_drawn_over(lines, self._sheet)

    def _is_lone_row(self, frame: Box, grid: Grid) -> bool:
        """A table's head at the foot of a page, or its last row overleaf."""
        adjoin = all(last.across.stop == cell.column for last, cell in pairwise(grid.cells))
        is_short = all(len(cell.lines) <= MIN_LINES for cell in grid.cells)
        is_apart = len(self._drawn.within(frame, 4 * self._size).floors) <= 3
        if grid.width < 3 or grid.guessed or not (adjoin and is_short and is_apart):
            return False
        above = [line for line in self._all if line.middle < frame[1]]
        below = [line for line in self._all if line.middle > frame[3]]
        return min(len(above), len(below)) < MIN_LINES and not is_drawn_over(self._inside(frame), self._sheet)

    def _widened(self, box: Box) -> Box:
        """With the columns beside it that were drawn in turn with its own."""
        turns = [line.drawn for line in self._inside(box) if not line.measured]
        during = range(min(turns) - 1, max(turns)) if turns else range(0)
        level = [line for line in self._lines if line.drawn in during and box[1] < line.middle < box[3]]
        beside = [
            line for line in level if (line.right < box[0] or line.left > box[2]) and line not in self._prose
        ]
        return enclose([box, *(line.box for line in beside)]) if len(rows_of(beside)) > 1 else box

    def _goes_on(self, frame: Box, grid: Grid) -> bool:
        """Whether a row of cells stands just outside the frame, or a column beside an open side."""
        left, top, right, bottom = frame
        reach, wide = ADJOINING * self._size, self._widened(frame)
        sides = [x for x, *_ in self._drawn.within((left - JOIN, top, right + JOIN, bottom), 0).walls]
        if wide != frame and not (sides and max(sides) - min(sides) > right - left - 2 * JOIN):
            return True
        near = [
            line
            for line in self._lines
            if left - JOIN < line.left
            and line.right < right + JOIN
            and (line.middle < top < line.bottom + reach or line.top - reach < bottom < line.middle)
        ]
        return any(
            len(row) >= max(2, grid.width - 1) and not CAPTION.match(row[0].text) for row in rows_of(near)
        )

    def _is_stripe(self, frame: Box) -> bool:
        """Whether the frame is only the shaded rows of a table that rules close in."""
        if self._rules is self._drawn or len(self._drawn.within(frame, JOIN).floors) > 2:
            return False
        regions = between_rules(self._lines, self._drawn.floors, self._prose)
        count = len(self._inside(frame))
        return any(holds_centre(box, frame) and len(self._inside(box)) > count + 1 for box in regions)

    def by_rules(self) -> None:
        regions = between_rules(self._lines, self._drawn.floors, self._prose)
        for frame in self._frames:
            if len(self._drawn.within(frame, self._size).floors) > 1:  # Stripes alone show no table's end.
                around = [box for box in regions if holds_centre(box, frame) or holds_centre(frame, box)]
                own = [box for box in around if box[2] - box[0] < frame[2] - frame[0] + 4 * self._size]
                regions = [*(box for box in regions if box not in around), enclose([frame, *own])]
        regions = sorted(regions, key=area, reverse=True)[:MAX_REGIONS]
        for at, box in enumerate(regions, 1):
            self._try(self._widened(box), True, regions[at:])

    def by_alignment(self) -> None:
        for box in drawn_across(self._lines, self._size)[:MAX_REGIONS]:
            self._try(box, False)
        for frame in self._frames:
            self._try(frame, True)
        short = [line for line in self._lines if len(line.text) < SHORT]
        headings = max(map(len, rows_of([line for line in short if line.bold])), default=0)
        if max(headings, sum(bool(NUMBER.fullmatch(line.text)) for line in short)) >= MIN_LINES:
            for box in side_by_side(self._lines, self._prose, self._size)[:MAX_REGIONS]:
                self._try(box, False)

    def _try(self, box: Box, is_ruled: bool, others: Sequence[Box] = ()) -> None:
        """`others` are the areas of tables yet to be tried."""
        if (
            box[3] - box[1] < 1.2 * self._size
            or not MIN_LINES <= len(inside := self._inside(box)) <= MAX_LINES
        ):
            return
        if (is_ruled, *inside) in self._tried or (not is_ruled and is_displayed_formula(inside)):
            return
        self._tried.add((is_ruled, *inside))
        if entries := contents_entries(inside):
            self._take(inside, entries)
        elif grid := aligned_grid(inside, self._rules):
            verdict = Candidate(grid, self._prose, self._sheet).verdict(is_ruled)
            if verdict == "unclear":
                self._unclear += inside
            elif verdict != "other":
                self._take_with_fringe(
                    inside, grid._replace(guessed=grid.guessed or verdict == "likely"), others
                )

    def _take_with_fringe(self, inside: list[TextLine], grid: Grid, others: Sequence[Box]) -> None:
        rest = without(inside, self._lines)
        free = [line for line in rest if not any(holds_centre(box, line.box) for box in others)]
        fringe = Fringe(grid, self._rules, self._prose).among(free)
        if fringe and (grown := aligned_grid(inside + fringe, self._rules)):
            inside, grid = inside + fringe, grown._replace(guessed=True)
        self._take(inside, [table_of(inside, grid, self._joiner)])

    def _inside(self, box: Box) -> list[TextLine]:
        left, top, right, bottom = box
        return [
            line
            for line in self._lines + self._turned
            if 2 * top <= line.top + line.bottom <= 2 * bottom
            and 2 * left <= line.left + line.right <= 2 * right
        ]

    def _take(self, lines: list[TextLine], parts: list[Part]) -> None:
        self._lines, self._turned = without(lines, self._lines), without(lines, self._turned)
        self.parts += parts
