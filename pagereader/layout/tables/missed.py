"""Tables that the search missed, as the finished layout betrays them."""

from itertools import chain, groupby, pairwise, starmap

from pagereader.blocks import Box
from pagereader.boxes import enclose, holds_centre
from pagereader.layout.paragraphs import is_in_column, is_wrapped, same_size
from pagereader.layout.parts import Part, TextLine, rows_of
from pagereader.layout.patterns import NUMBER
from pagereader.layout.tables.bands import SAME_WIDTH, families_of
from pagereader.layout.tables.columns import in_line

MIN_ROWS = 3
ROW_PITCH = 2.5  # Ems.
CELL_LETTERS = 30
TEXT = ("paragraph", "heading")


def has_missed_table(ordered: list[Part], floors: list[Box]) -> bool:
    rest = [part for part in ordered if part.role != "table"]
    return _are_rows_read_downward(rest) or _has_two_rows(rest) or _has_ruled_column(rest, floors)


def _has_two_rows(ordered: list[Part]) -> bool:
    """Whether a row of short entries has another right under it, entry under entry."""
    parts = [part for part in ordered if part.role in TEXT and not part.is_edge]
    owners = {line: part for part in parts for line in part.lines}
    rows = rows_of(list(owners))
    for upper, lower in pairwise(rows):
        if (
            owners[upper[0]] is not owners[upper[-1]]  # An entry of contents is read across already.
            and len(lower) - len(upper) in (0, 1)  # A corner may be empty.
            and lower[0].top - upper[0].top < ROW_PITCH * upper[0].size
            and not upper[0].measured
            and sum(len(line.text) >= CELL_LETTERS for line in upper + lower) <= len(upper) // 3
            and all(map(_is_under, reversed(lower), reversed(upper)))
            and all(starmap(_are_cells, chain(pairwise(upper), pairwise(lower))))
            and not is_in_column(upper[0], upper[1], [part.box for part in ordered if is_wrapped(part.lines)])
        ):
            return True
    return False


def _has_ruled_column(ordered: list[Part], floors: list[Box]) -> bool:
    """Whether entries stand one under another, close between three rules or more."""
    for family in (family for family in families_of(floors) if len(family) > 2):
        entries = [_entries(ordered, enclose(pair)) for pair in pairwise(family)]
        for bands in (list(adjacent) for is_filled, adjacent in groupby(entries, bool) if is_filled):
            lines = list(chain(*bands))
            if len(bands) > 1 and len(lines) >= MIN_ROWS and all(map(_is_under, lines[1:], lines)):
                return True
    return False


def _entries(parts: list[Part], band: Box) -> list[TextLine]:
    """The lines in the band, if they fill it and are no running text."""
    inside = {line: part for part in parts for line in part.lines if holds_centre(band, line.box)}
    if not inside or any(part.role not in TEXT or is_wrapped(part.lines) for part in inside.values()):
        return []
    left, top, right, bottom = enclose([line.box for line in inside])
    is_snug = max(top - band[1], band[3] - bottom) < min(line.size for line in inside)
    return list(inside) if is_snug and band[0] - SAME_WIDTH < left and right < band[2] + SAME_WIDTH else []


def _are_rows_read_downward(ordered: list[Part]) -> bool:
    """Whether entries stand level with others, row after row, and yet are read column by column."""
    parts = [part for part in ordered if part.role in TEXT]
    places = {line: at for at, line in enumerate(line for part in parts for line in part.lines)}
    firsts = {part.lines[0] for part in parts}
    beside = {line: other for row in rows_of(list(places)) for line, other in pairwise(row)}
    columns = [part.box for part in ordered if is_wrapped(part.lines)]
    rows: list[tuple[TextLine, TextLine]] = []
    for line in places:
        if not (other := beside.get(line)) or not _are_cells(line, other):
            rows = []
        elif rows and places[line] < places[rows[0][1]] and all(map(_is_under, (line, other), rows[-1])):
            rows.append((line, other))
        else:
            rows = [(line, other)] if {line, other} <= firsts else []
        if len(rows) == MIN_ROWS and not is_in_column(*rows[0], columns):
            return True
    return False


def _are_cells(line: TextLine, other: TextLine) -> bool:
    """The entries of an index end in their pages."""
    is_index = all(each.text[-1].isdecimal() and not NUMBER.fullmatch(each.text) for each in (line, other))
    return same_size(line, other) and abs(line.bottom - other.bottom) < line.size / 5 and not is_index


def _is_under(line: TextLine, upper: TextLine) -> bool:
    return line.top > upper.top and in_line(line.left, line.right, upper.left, upper.right, line.size)
