"""Finds a table's columns from the white space that runs down it."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from pagereader.layout.parts import TextLine
from pagereader.layout.patterns import NUMBER
from pagereader.layout.rules import JOIN
from pagereader.layout.tables.grid import Cell, Rules
from pagereader.layout.tables.gutters import gutters
from pagereader.layout.tables.phrases import MAX_STRETCH, Gap, cut, gaps_in, join_phrases

WIDE_GAP = 0.7  # Ems. One such gap shows a gutter, and two narrower ones.
LOOSE_SPACE = 0.55  # Ems.
LONE_LINE = 0.25  # How much a line with a row to itself counts against a gutter that it crosses.
SAMPLE = 40  # So many of a column's lines show how it is set.
ALIGNED = 0.2  # Ems.


def find_borders(rows: list[list[TextLine]], rules: Rules) -> list[float]:
    """Where one column ends and the next begins."""
    lines = [line for row in rows if len(row) > 1 for line in row]
    starts, centres = sorted(line.left for line in lines), sorted(line.left + line.right for line in lines)
    gaps = [
        (last.right, line.left, 1 if _is_clear(last, line) else 0.5)
        for row in rows
        for last, line in pairwise(row)
        if not _is_stretched(last, line, starts, centres)
    ]
    gaps += [
        (left, right, 0.5) for upper, lower in pairwise(rows) for left, right in _staggered(upper, lower)
    ]
    ink = [(line.left, line.right, 1 if len(row) > 1 else LONE_LINE) for row in rows for line in row]
    middles = sorted(row[0].middle for row in rows)
    walls = sorted(
        {x for x, top, _, bottom in rules.walls if bisect_right(middles, top) < bisect_left(middles, bottom)}
    )
    walls = [x for last, x in pairwise([-JOIN * 2, *walls]) if x - last > JOIN]
    borders = gutters(gaps, ink, walls, least=1.5 if len(walls) > 2 else 1)
    # Rules at the table's sides, or around an empty column, part no text.
    used = {bisect_right(borders, line.left + line.size / 4) for row in rows for line in row}
    return [x for at, x in enumerate(borders, 1) if at in used and at > min(used)]


def _is_clear(last: TextLine, line: TextLine) -> bool:
    return line.left - last.right > WIDE_GAP * line.size or (_is_figure(last.text) and _is_figure(line.text))


def _staggered(upper: list[TextLine], lower: list[TextLine]) -> list[Gap]:
    """The gaps beside cells that are centred between two rows, and so share a row of text with neither."""
    if lower[0].middle - upper[0].middle > lower[0].size:
        return []
    both = sorted(upper + lower, key=lambda line: line.left)
    return [
        (last.right, line.left)
        for last, line in pairwise(both)
        if (last in upper) != (line in upper) and line.left - last.right > WIDE_GAP * line.size
    ]


def _is_stretched(last: TextLine, line: TextLine, starts: list[float], centres: list[float]) -> bool:
    """Whether the gap is a space in a justified cell: the sentence goes on, and no column stands there."""
    if (
        not (line.text[0].islower() and last.text[-1].isalpha())
        or line.left - last.right > MAX_STRETCH * line.size
    ):
        return False
    slack = ALIGNED * line.size
    return all(
        bisect_right(places, x + slack) - bisect_left(places, x - slack) < 3
        for places, x in ((starts, line.left), (centres, line.left + line.right))
    )


def in_columns(rows: list[list[TextLine]], borders: list[float]) -> list[list[Cell]]:
    """A cell for each row of text in each column."""
    own: list[list[TextLine]] = [[] for _ in range(len(borders) + 1)]
    for line in (line for row in rows for line in row):
        first, last = _reach(line, borders)
        if first == last:
            own[first].append(line)
    own = [lines[:: 1 + len(lines) // SAMPLE] for lines in own]
    return [
        _cells(
            [piece for line in _rejoined(row, borders, own) for piece in _parted(line, borders, own)],
            number,
            borders,
        )
        for number, row in enumerate(rows)
    ]


def _reach(line: TextLine, borders: list[float]) -> tuple[int, int]:
    slack = min(1.0, line.size / 4)
    first = bisect_right(borders, line.left + slack)
    return first, bisect_left(borders, line.right - slack, first)


def _rejoined(row: list[TextLine], borders: list[float], own: list[list[TextLine]]) -> list[TextLine]:
    """Close words that stand as no column's others do are one heading over both."""
    joined = [row[0]]
    for line in row[1:]:
        last = joined[-1]
        if line.left - last.right < LOOSE_SPACE * line.size and not _is_clear(last, line):
            before, after = _reach(last, borders)[1], _reach(line, borders)[0]
            if before < after and not (_aligns(last, own[before]) or _aligns(line, own[after])):
                joined[-1] = join_phrases(last, line)
                continue
        joined.append(line)
    return joined


def _parted(line: TextLine, borders: list[float], own: list[list[TextLine]]) -> list[TextLine]:
    """A phrase that crosses columns is several cells, if its words stand as those columns' others do."""
    first, last = _reach(line, borders)
    if first == last or not (gaps := gaps_in(line)) or not all(own[first : last + 1]):
        return [line]
    chosen = set()
    for at in range(first, last):
        low, high = max(other.right for other in own[at]), min(other.left for other in own[at + 1])
        reach = line.size
        near = [gap for gap in gaps if gap[1] > low - reach and gap[0] < high + reach]
        if not near:
            return [line]
        chosen.add(
            max(near, key=lambda gap: sum(map(_aligns, cut(line, [gap]), own[at : at + 2])) + gap[1] - gap[0])
        )
    pieces = cut(line, chosen)
    if len(pieces) != last - first + 1:
        return [line]
    is_cells = all(map(_aligns, pieces, own[first:])) or all(_is_figure(piece.text) for piece in pieces)
    return pieces if is_cells else [line]


def _is_figure(text: str) -> bool:
    return bool(NUMBER.fullmatch(text)) and text[-1].isdigit()


def _aligns(line: TextLine, others: list[TextLine]) -> bool:
    slack = line.size * (2 if line.measured else 0.4)
    return 2 * sum(in_line(line.left, line.right, other.left, other.right, slack) for other in others) > len(
        others
    )


def in_line(left: float, right: float, other_left: float, other_right: float, size: float) -> bool:
    """Whether two texts are flush at the left or the right, or centred on one another."""
    start, end = left - other_left, right - other_right
    return min(abs(start), abs(end), abs(start + end) / 2) < ALIGNED * size


def _cells(row: list[TextLine], number: int, borders: list[float]) -> list[Cell]:
    cells: list[Cell] = []
    for line in row:
        first, last = _reach(line, borders)
        if cells and first < cells[-1].across.stop:
            if first > cells[-1].column:
                cells[-1].columns = first - cells[-1].column
            elif last >= cells[-1].across.stop:
                first = cells[-1].across.stop
            else:
                cells[-1].lines.append(line)
                continue
        cells.append(Cell(number, first, [line], 1, last - first + 1))
    return cells
