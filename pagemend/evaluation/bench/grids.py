"""Pipe and HTML tables, read as olmOCR-Bench reads them so that scores stay comparable."""

import itertools
from collections import defaultdict
from dataclasses import dataclass, field

from bs4 import BeautifulSoup, Tag

LONGEST_SPAN = 1000
"""HTML's own limit on `colspan`."""


@dataclass
class Grid:
    rows: list[list[str]] = field(default_factory=list)
    heading_rows: set[int] = field(default_factory=set)
    heading_columns: set[int] = field(default_factory=set)
    over_column: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    beside_row: defaultdict[int, list[str]] = field(default_factory=lambda: defaultdict(list))

    def pad(self) -> None:
        width = max(map(len, self.rows))
        for row in self.rows:
            row.extend([""] * (width - len(row)))


def pipe_grids(markdown: str) -> list[Grid]:
    grids = []
    for piped, group in itertools.groupby(markdown.split("\n"), lambda line: "|" in line):
        lines = list(group)
        rows = [_pipe_cells(line) for line in lines if line.strip().strip("-:| ")]
        if piped and len(lines) > 1 and rows:
            grid = Grid(rows, {0}, {0})
            grid.pad()
            grid.over_column.update({column: [text] for column, text in enumerate(rows[0])})
            grid.beside_row.update({number: [row[0]] for number, row in enumerate(rows) if number})
            grids.append(grid)
    return grids


def _pipe_cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def html_grids(markdown: str) -> list[Grid]:
    soup = BeautifulSoup(markdown, "html.parser") if "<table" in markdown.lower() else None
    if soup is None:
        return []
    for line_break in soup.find_all("br"):
        line_break.replace_with("\n")
    return [_html_grid(table) for table in soup.find_all("table") if table.find("tr")]


def _span(cell: Tag, name: str) -> int:
    value = str(cell.get(name, "")).strip()
    return min(int(value), LONGEST_SPAN) if value.isdecimal() else 1


def _html_grid(table: Tag) -> Grid:
    grid = Grid()
    carried: dict[tuple[int, int], str] = {}
    wide_headings: list[tuple[int, str]] = []
    for number, row in enumerate(table.find_all("tr")):
        if row.find_parent("thead"):
            grid.heading_rows.add(number)
        texts, column = [], 0
        for cell in row.find_all(["th", "td"]):
            while (number, column) in carried:
                texts.append(carried[number, column])
                column += 1
            text = cell.get_text().strip()
            texts.append(text)  # A wide cell takes one place in its row.
            rows = range(number, number + _span(cell, "rowspan"))
            columns = range(column, column + _span(cell, "colspan"))
            carried |= {
                (down, across): text if across == column else "" for down in rows for across in columns
            }
            _note_headings(grid, cell.name == "th", text, rows, columns)
            if cell.name == "th" and text and len(columns) > 1:
                wide_headings.append((column, text))
            column += len(columns)
        grid.rows.append(texts)
    _spread_headings(grid, wide_headings)
    grid.pad()
    return grid


def _note_headings(grid: Grid, is_heading: bool, text: str, rows: range, columns: range) -> None:
    if is_heading:
        grid.heading_rows.update(rows)
        grid.heading_columns.update(columns)
        for column in columns:
            grid.over_column[column].append(text)
    if len(rows) > 1 and columns.start in grid.heading_columns:
        for row in rows if is_heading else rows[1:]:
            grid.beside_row[row].append(text)


def _spread_headings(grid: Grid, wide_headings: list[tuple[int, str]]) -> None:
    """A wide heading stands over all columns from its first on; a heading column's cells head their rows."""
    body = (row for number, row in enumerate(grid.rows) if number not in grid.heading_rows)
    width = max(map(len, body), default=0)
    for first, text in wide_headings:
        for column in range(first, width):
            grid.over_column[column].append(text)
    for number, row in enumerate(grid.rows):
        grid.beside_row[number] += [
            text for at, text in enumerate(row) if text and at in grid.heading_columns
        ]
