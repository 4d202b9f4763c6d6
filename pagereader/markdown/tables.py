"""Pipe and HTML tables: where a text holds them, and how cells are written."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagereader.blocks import Cell
from pagereader.markdown.code import mask_code
from pagereader.markdown.extents import blank_out
from pagereader.markdown.math import find_math

_PIPE_TABLE = re.compile(
    r"^[^\n|]*\|[^\n]*\n[ \t]*(?=[^\n]*\|)[|:][-|: \t]*-[-|: \t]*\r?$(?:\n[^\n|]*\|[^\n]*)*", re.M
)
_HTML_TABLE = re.compile(
    r"<table\b(?:(?!<table\b|\n\n(?!\s*<)).)*?(?:</table>|(?=<table\b|\n\n(?!\s*<))|\Z)", re.S
)
_HTML_ROW = re.compile(r"<tr\b(?:(?!<tr\b|</table>).)*?(?:</tr>|(?=<tr\b|</table>)|\Z)", re.S)
_HTML_CELL = re.compile(r"<t([dh]\b[^<>]*)>((?:(?!</?t[dhr]\b).)*)", re.S)
_SPAN = re.compile(r"(col|row)span=[\"']?(\d{1,2})")
_BETWEEN_CELLS = re.compile(r"(?:</?t[adhrb]\w*[^<>]*>|(?<=\|)[ :]*-{3,}:?|\s|(?<!\\)\|)+")
_BAR = re.compile(r"(?<!\\)\|")
_UNFIT_FOR_HTML = re.compile(r"\\[(\[].*?\\[)\]]|\\([*_`~|\]\\])|(&(?!#?\w+;)|<(?![A-Za-z/]))")


class Slot(NamedTuple):
    """Where a cell stands in a text."""

    start: int
    end: int
    column: int
    width: int = 1
    height: int = 1
    is_header: bool = False


class Row(NamedTuple):
    start: int
    end: int
    cells: list[Slot]

    @property
    def width(self) -> int:
        return self.cells[-1].column + self.cells[-1].width if self.cells else 0


class Table(NamedTuple):
    start: int
    end: int
    rows: list[Row]
    """Without a pipe table's line of dashes."""
    is_html: bool

    @property
    def width(self) -> int:
        return max(row.width for row in self.rows)

    @property
    def columns(self) -> int:
        """How many are rendered: a pipe table has only those of its header."""
        return max(1, self.width if self.is_html else self.rows[0].width)


def find_tables(text: str) -> list[Table]:
    if "|" not in text and "<table" not in text:
        return []
    text = mask_code(text)
    tables = [
        Table(*match.span(), list(_html_rows(text, *match.span())), True)
        for match in _HTML_TABLE.finditer(text)
    ]
    text = blank_out(text, [(table.start, table.end) for table in tables])
    tables += [
        Table(*match.span(), list(_pipe_rows(match[0], match.start())), False)
        for match in _PIPE_TABLE.finditer(text)
    ]
    return sorted(table for table in tables if table.rows)


def flatten(text: str) -> str:
    """The text on one line, with no table markup."""
    return _BETWEEN_CELLS.sub(" ", text).strip()


def _pipe_rows(table: str, offset: int) -> Iterator[Row]:
    for number, line in enumerate(table.split("\n")):
        if number != 1:
            line_end = len(line.rstrip())
            formulas = [(start, end) for start, end in find_math(line) if " | " not in line[start:end]]
            bars = [bar.start() for bar in _BAR.finditer(blank_out(line, formulas))]
            opens = [] if line.lstrip().startswith("|") else [-1]
            closes = [] if bars and bars[-1] == line_end - 1 else [line_end]
            edges = [*opens, *bars, *closes]
            cells = [
                Slot(offset + edges[n] + 1, offset + edges[n + 1], n, is_header=not number)
                for n in range(len(edges) - 1)
            ]
            yield Row(offset, offset + line_end, cells)
        offset += len(line) + 1


def _html_rows(text: str, start: int, end: int) -> Iterator[Row]:
    covered_until: dict[int, int] = {}
    for number, row in enumerate(_HTML_ROW.finditer(text, start, end)):
        cells, column = [], 0
        for cell in _HTML_CELL.finditer(text, *row.span()):
            spans = {name: max(1, int(count)) for name, count in _SPAN.findall(cell[1])}
            while covered_until.get(column, 0) > number:
                column += 1
            cells.append(
                Slot(*cell.span(2), column, spans.get("col", 1), spans.get("row", 1), cell[1][0] == "h")
            )
            covered_until |= dict.fromkeys(range(column, column + cells[-1].width), number + cells[-1].height)
            column += cells[-1].width
        yield Row(*row.span(), cells)


def cells_of(text: str, table: Table) -> list[Cell]:
    return [
        Cell(number, column, " ".join(text[start:end].replace("\\|", "|").split()), height, width, is_header)
        for number, row in enumerate(table.rows)
        for start, end, column, width, height, is_header in row.cells
    ]


def needs_html(cells: Sequence[Cell]) -> bool:
    """A pipe table has no spans and one row of headings, and a bar in a formula would end its cell."""
    return any(
        cell.rows * cell.columns > 1
        or (cell.is_header and cell.row and cell.column)
        or ("|" in cell.text and find_math(cell.text))
        for cell in cells
    )


def write_table(cells: Sequence[Cell], offset: int = 0) -> tuple[str, Table]:
    """The Markdown of cells that fill a grid, and where they stand in a text that has it at `offset`."""
    is_html = needs_html(cells)
    by_row: list[list[Cell]] = [[] for _ in range(1 + max(cell.row for cell in cells))]
    for cell in cells:
        by_row[cell.row].append(cell)
    text, rows = "<table>\n" * is_html, list[Row]()
    for own in by_row:
        line, row = write_row(own, is_html, offset + len(text))
        text += line + "\n" + ("" if is_html or rows else "|" + " --- |" * len(own) + "\n")
        rows.append(row)
    text = text + "</table>" if is_html else text[:-1]
    return text, Table(offset, offset + len(text), rows, is_html)


def write_row(cells: Sequence[Cell], is_html: bool, offset: int = 0) -> tuple[str, Row]:
    line, slots = "<tr>" if is_html else "|", []
    for cell in cells:
        if is_html:
            tag = "th" if cell.is_header else "td"
            spans = f' rowspan="{cell.rows}"' * (cell.rows > 1) + f' colspan="{cell.columns}"' * (
                cell.columns > 1
            )
            opening, text, closing = f"<{tag}{spans}>", _UNFIT_FOR_HTML.sub(_for_html, cell.text), f"</{tag}>"
        else:
            opening, text, closing = "", " " + _BAR.sub(r"\\|", cell.text) + " ", "|"
        start = offset + len(line) + len(opening)
        slots.append(Slot(start, start + len(text), cell.column, cell.columns, cell.rows, cell.is_header))
        line += opening + text + closing
    line += "</tr>" * is_html
    return line, Row(offset, offset + len(line), slots)


def _for_html(found: re.Match[str]) -> str:
    """Markdown's backslashes mean nothing there. Formulas keep theirs."""
    return found[1] or {"&": "&amp;", "<": "&lt;"}.get(found[2], found[0])
