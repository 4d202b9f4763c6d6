"""Where a Markdown text holds formulas and tables."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagereader.code_spans import mask_code

Extent = tuple[int, int]
"""Start and end, in characters."""

# A formula holds no second opener, so one that is never closed cannot swallow the page.
_MATH = re.compile(
    r"\\\((?:[^\\\n]|\\[^()]|\n(?!\n))*+\\\)"
    r"|(?<!\\)\\\[(?:[^\\]|\\[^\[\]])*+\\\]"
    r"|(?<!\\)\$\$(?:[^$\\\n]|\\.|\$(?!\$)|\n(?!\n))*+\$\$"
    r"|\\begin\{((?:equation|align|gather|multline|eqnarray)\*?)\}(?:(?!\\begin\{\1\}).)*?\\end\{\1\}"
    r"|(?<![\\$])\$(?:(?![\s$])(?:[^$\\\n]|\\.)++(?<!\s)|(?=[^$\n]*?[\\^=])(?![\d$])[^$\n]++)\$(?!\d)",
    re.DOTALL,
)
_IMAGE = re.compile(r"!\[[^\[\]]*+\]\([^()]*+\)")
_PIPE_TABLE = re.compile(
    r"^[^\n|]*\|[^\n]*\n[ \t]*(?=[^\n]*\|)[|:][-|: \t]*-[-|: \t]*\r?$(?:\n[^\n|]*\|[^\n]*)*", re.M
)
_HTML_TABLE = re.compile(
    r"<table\b(?:(?!<table\b|\n\n(?!\s*<)).)*?(?:</table>|(?=<table\b|\n\n(?!\s*<))|\Z)", re.S
)
_HTML_ROW = re.compile(r"<tr\b(?:(?!<tr\b|</table>).)*?(?:</tr>|(?=<tr\b|</table>)|\Z)", re.S)
_HTML_CELL = re.compile(r"<t[dh]\b([^<>]*)>((?:(?!</?t[dhr]\b).)*)", re.S)
_SPAN = re.compile(r"(col|row)span=[\"']?(\d{1,2})")
_BETWEEN_CELLS = re.compile(r"(?:</?t[adhrb]\w*[^<>]*>|(?<=\|)[ :]*-{3,}:?|\s|(?<!\\)\|)+")
_BAR = re.compile(r"(?<!\\)\|")


class Cell(NamedTuple):
    start: int
    end: int
    column: int
    width: int = 1


class Row(NamedTuple):
    start: int
    end: int
    cells: list[Cell]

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


def find_math(text: str) -> list[Extent]:
    if "\\" not in text and "$" not in text:
        return []
    return [match.span() for match in _MATH.finditer(mask_code(text))]


def find_images(text: str) -> list[Extent]:
    return [match.span() for match in _IMAGE.finditer(text)] if "![" in text else []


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


def blank_out(text: str, extents: Sequence[Extent]) -> str:
    """The text with NULs in the place of each of the ordered extents."""
    pieces, position = [], 0
    for start, end in extents:
        pieces += [text[position:start], "\0" * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def enclosing(extents: Sequence[Extent], position: int) -> Extent | None:
    """The one of the ordered extents that holds the character at `position`."""
    index = bisect_right(extents, (position, float("inf"))) - 1
    return extents[index] if index >= 0 and position < extents[index][1] else None


def overlaps(extents: Sequence[Extent], extent: Extent) -> bool:
    """Whether any of the ordered extents shares a character with `extent`, or surrounds it."""
    index = bisect_right(extents, (extent[1], -1)) - 1
    return index >= 0 and extent[0] < extents[index][1]


def _pipe_rows(table: str, offset: int) -> Iterator[Row]:
    for number, line in enumerate(table.split("\n")):
        if number != 1:
            line_end = len(line.rstrip())
            formulas = [(start, end) for start, end in find_math(line) if " | " not in line[start:end]]
            bars = [bar.start() for bar in _BAR.finditer(blank_out(line, formulas))]
            opens = [] if line.lstrip().startswith("|") else [-1]
            closes = [] if bars and bars[-1] == line_end - 1 else [line_end]
            edges = [*opens, *bars, *closes]
            cells = [Cell(offset + edges[n] + 1, offset + edges[n + 1], n) for n in range(len(edges) - 1)]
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
            cells.append(Cell(*cell.span(2), column, spans.get("col", 1)))
            covered_until |= dict.fromkeys(
                range(column, column + cells[-1].width), number + spans.get("row", 1)
            )
            column += cells[-1].width
        yield Row(*row.span(), cells)
