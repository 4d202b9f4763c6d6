"""Tells tables from charts, lists, formulas, code and columns of prose, which line up too."""

import re
from collections import defaultdict
from collections.abc import Container
from itertools import pairwise
from typing import Literal

from pagereader.blocks import Box
from pagereader.boxes import area, enclose, holds_centre
from pagereader.layout.formulas import EQUATION_NUMBER, WORD, is_formula
from pagereader.layout.listings import as_listing
from pagereader.layout.parts import TextLine, part_of
from pagereader.layout.patterns import MARKER
from pagereader.layout.tables.columns import in_line
from pagereader.layout.tables.grid import Cell, Grid
from pagereader.runs import Sheet

Verdict = Literal["table", "likely", "unclear", "other"]
"""A `likely` table is written and doubted. `unclear` text is doubted and left as it is."""

MIN_FILLED, WELL_FILLED = 0.5, 0.7
MIN_ALIGNED, WELL_ALIGNED = 0.6, 0.85
MIN_RECORDS = 3
LONG_CELL = 24  # Characters. A newspaper's column has more to a line.
OPERATORS = ("+", "=", "≤", "≥", "≈", "×")
NOTE_LABEL = re.compile(r"(?i)(?:notes?|sources?|nb):")
BRACKET_PIECE = re.compile("[⎛-⎭\uf8e6-\uf8fe]")
MIN_BARS = 3
STROKE = 2.5  # Ems. A tick or an icon in a cell is smaller.
BACKGROUND = 0.7  # Of the page.


class Candidate:
    """A grid that may be a table."""

    def __init__(self, grid: Grid, prose: Container[TextLine], sheet: Sheet) -> None:
        self._grid, self._prose, self._sheet = grid, prose, sheet
        self._lines = [line for cell in grid.cells for line in cell.lines]
        by_column: dict[int, list[Cell]] = defaultdict(list)
        for cell in sorted(grid.cells, key=lambda cell: (cell.column, cell.row)):
            by_column[cell.column].append(cell)
        self._columns = list(by_column.values())
        self._records = grid.records
        self._numeric = sum(
            2 * sum(cell.is_number for cell in column) >= max(self._records, MIN_RECORDS)
            for column in self._columns[1:]
        )
        """Columns of figures, after the first."""
        self._aligned = _aligned_share(self._columns)
        self._plain = sum(cell.rows == cell.columns == 1 for cell in grid.cells) / (grid.height * grid.width)
        self._is_regular = self._plain > WELL_FILLED and self._aligned >= WELL_ALIGNED

    def verdict(self, is_ruled: bool) -> Verdict:
        if min(len(self._columns), self._records) < 2 or self._is_running_text():
            return "other"
        is_plain = self._is_regular or (self._is_drawn_by_rows() and self._has_wording())
        if not is_plain and is_drawn_over(self._lines, self._sheet):
            return "other"
        if is_ruled:
            return self._between_rules()
        if self._is_row_of_figures():
            return "likely"
        if self._is_list() or self._is_code() or self._is_mathematics():
            return "other"
        if self._grid.filled < MIN_FILLED or self._plain < MIN_FILLED / 2:
            is_sparse_table = (
                self._numeric > 1 and self._records > MIN_RECORDS and self._aligned >= MIN_ALIGNED
            )
            return "unclear" if is_sparse_table else "other"
        return self._drawn_by_rows() if self._is_drawn_by_rows() else self._by_places()

    def _between_rules(self) -> Verdict:
        if len(self._columns) == 2 and not self._is_regular and as_listing(self._lines):
            return "other"
        if self._grid.filled < MIN_FILLED / 2:
            return "unclear"
        return "table" if self._aligned > MIN_ALIGNED else "likely"

    def _drawn_by_rows(self) -> Verdict:
        width = len(self._columns)
        if self._records < MIN_RECORDS:
            is_headed = self._grid.height == 2 and self._is_regular and not self._columns[0][0].is_number
            if is_headed and self._has_bold_head():
                return "likely"
            return "unclear" if is_headed else "other"
        if self._numeric:
            return "table" if width > 2 and self._aligned >= MIN_ALIGNED else "likely"
        if self._aligned < MIN_ALIGNED or (self._aligned < WELL_ALIGNED and self._grid.filled < 1):
            return "other"
        # Some programs draw a page's columns line by line, but then no cell has two lines.
        is_wrapped = any(cell.is_wrapped for cell in self._grid.cells) and (
            width > 2 or not self._grid.guessed
        )
        is_fresh = not any(cell.text[0].islower() for cell in self._grid.cells)
        return "likely" if is_wrapped or is_fresh or not all(map(_is_long, self._columns)) else "unclear"

    def _by_places(self) -> Verdict:
        """With no rules or order of drawing, only figures or a bold head tell a table from an index."""
        if self._records < MIN_RECORDS or self._aligned < MIN_ALIGNED:
            return "other"
        if not self._numeric:
            return "unclear" if self._has_bold_head() and self._is_regular else "other"
        is_headed = self._grid.filled > WELL_FILLED and not any(
            column[0].is_number or column[0].row for column in self._columns[1:]
        )
        if 2 * sum(line in self._prose for line in self._lines) > len(self._lines):
            return "likely" if is_headed and self._is_regular else "other"
        if self._numeric > 1:
            return "table" if self._is_regular else "likely"
        return "likely" if is_headed else "unclear" if self._is_regular else "other"

    def _is_row_of_figures(self) -> bool:
        """Under their headings, in whatever order they were drawn."""
        figures = sum(cell.is_number for cell in self._grid.cells if cell.row)
        is_shaped = self._grid.height == 2 and self._is_regular and figures + 1 >= len(self._columns) > 2
        return is_shaped and not (self._is_code() or self._is_mathematics())

    def _has_bold_head(self) -> bool:
        return all(column[0].lines[0].bold > column[-1].lines[0].bold for column in self._columns)

    def _is_drawn_by_rows(self) -> bool:
        pen = sorted(
            (line.drawn, cell.column, cell.row)
            for cell in self._grid.cells
            for line in cell.lines
            if not line.measured
        )
        returns = sum(next_[1] < last[1] and next_[2] > last[2] for last, next_ in pairwise(pen))
        return 2 * returns >= self._records - 1

    def _has_wording(self) -> bool:
        """Whether it has sentences in good order, as a slide's table over a backdrop has and no chart."""
        is_orderly = self._aligned >= WELL_ALIGNED and self._grid.filled > WELL_FILLED
        return is_orderly and self._records > MIN_RECORDS and any(map(_is_long, self._columns))

    def _is_running_text(self) -> bool:
        """Columns of the page, cut into rows, start in the middle of their sentences."""
        cells = self._grid.cells
        if 5 * sum(cell.text[-1] in ",;" for cell in cells) > 2 * len(cells):
            return True
        starts = [cell.text for cell in self._columns[0]]
        mid_sentence = 2 * sum(text[0].islower() and " " in text for text in starts) >= len(starts)
        if self._grid.guessed and not self._numeric and mid_sentence and self._records <= MIN_RECORDS + 1:
            return True
        if self._grid.guessed and all(cell.text[0].islower() for cell in cells):
            return True
        return all(
            _is_long(column) and 3 * sum(cell.text[0].islower() for cell in column) > len(column)
            for column in self._columns
        )

    def _is_list(self) -> bool:
        """Bullets, labels, terms or the numbers of notes, each before its text."""
        labels = [10 * sum(map(_is_label, column)) > 7 * len(column) for column in self._columns]
        in_columns = labels == [True, False] * (len(labels) // 2) and all(map(_is_long, self._columns[1::2]))
        terms = [cell.text for cell in self._columns[0]]
        are_terms = all(term[-1] == ":" for term in terms) or any(map(NOTE_LABEL.fullmatch, terms))
        return all(labels[:-1]) or in_columns or (are_terms and len(labels) == 2)

    def _is_code(self) -> bool:
        is_typed = all(line.fixed_width for line in self._lines)
        return (is_typed and len(self._columns) == 2 and not self._numeric) or bool(as_listing(self._lines))

    def _is_mathematics(self) -> bool:
        lines, last = self._lines, self._columns[-1]
        has_words = sum(len(cell.text) > 3 and cell.text[:4].isalpha() for cell in self._grid.cells) > 1
        if 2 * sum(bool(EQUATION_NUMBER.fullmatch(cell.text)) for cell in last) > len(last):
            return self._numeric < 2
        if (
            5 * sum(cell.text in OPERATORS for cell in self._grid.cells) > len(self._grid.cells)
            and not has_words
        ):
            return True
        in_math_fonts = 5 * sum(line.math for line in lines) > sum(len(line.text) for line in lines)
        return self._numeric + has_words < 2 and (in_math_fonts or is_formula(part_of(lines)))


def is_displayed_formula(lines: list[TextLine]) -> bool:
    """A matrix or a system of equations has tall brackets, or an equals sign at the end of a piece."""
    if sum(bool(WORD.search(line.text)) for line in lines) > len(lines) / 3:
        return False
    brackets = sum(bool(BRACKET_PIECE.search(line.text)) for line in lines)
    related = any("=" in (line.text[0], line.text[-1]) for line in lines)
    return brackets > 1 or (related and any(line.math for line in lines))


def _is_label(cell: Cell) -> bool:
    text = cell.text.replace("].", "]")
    return len(text) == 1 or text.isdecimal() or bool(MARKER.fullmatch(text))


def _is_long(column: list[Cell]) -> bool:
    return sum(len(cell.text) for cell in column) > LONG_CELL * len(column)


def _aligned_share(columns: list[list[Cell]]) -> float:
    """Of the cells, those in line with the one above or below."""
    aligned = count = 0
    for column in columns:
        own = [cell for cell in column if cell.columns == 1]
        slack = 3 if own and own[0].lines[0].measured else 1
        pairs = [in_line(a.left, a.right, b.left, b.right, slack * a.size) for a, b in pairwise(own)]
        aligned += sum(above or below for above, below in pairwise([False, *pairs, False]))
        count += len(own)
    return aligned / max(count, 1)


def is_drawn_over(lines: list[TextLine], sheet: Sheet) -> bool:
    """Whether the lines lie among a chart's bars or a drawing's strokes."""
    box, size = enclose([line.box for line in lines]), lines[0].size
    pictures = [
        other
        for other in sheet.drawings + sheet.images
        if area(other) < BACKGROUND * sheet.width * sheet.height
    ]
    strokes = [
        other
        for other in sheet.drawings
        if holds_centre(box, other) and max(other[2] - other[0], other[3] - other[1]) > STROKE * size
    ]
    return (
        sum(_shared_area(box, other) for other in pictures) > area(box) / 4
        or len(strokes) > 1
        or _are_bars([fill for fill in sheet.fills if holds_centre(box, fill, size)])
    )


def _shared_area(one: Box, other: Box) -> float:
    width, height = (min(one[at + 2], other[at + 2]) - max(one[at], other[at]) for at in (0, 1))
    return max(0, width) * max(0, height)


def _are_bars(fills: list[Box]) -> bool:
    """Shaded cells end where their row and column do. Bars start together and end where they like."""
    ends: dict[tuple[int, int], set[int]] = defaultdict(set)
    for left, top, right, bottom in fills:
        ends[0, round(left)].add(round(right))
        ends[1, round(bottom)].add(round(top))
    return any(len(own) >= MIN_BARS for own in ends.values())
