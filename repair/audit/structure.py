"""How far a text and the page's layout, which read order and cells apart, disagree on them."""

from collections import Counter
from itertools import pairwise

from pagereader.markdown.tables import Row, Table
from repair.audit.alignment import SURE
from repair.audit.comparison import Comparison
from repair.audit.words import Words

RUNNING_TEXT = ("paragraph", "heading", "list_item", "code")
"""Other blocks float, and may rightly stand in several places."""


def words_out_of_order(seen: Comparison) -> int:
    """At each step back on the page, those of the shorter passage."""
    tiles = [
        tile
        for tile in sorted(seen.alignment.tiles)
        if tile.length >= SURE
        and all(
            seen.page.block_at(word)[0].kind in RUNNING_TEXT
            for word in (tile.other, tile.other + tile.length - 1)
        )
    ]
    return sum(min(one.length, later.length) for one, later in pairwise(tiles) if later.other < one.other)


def words_in_other_cells(seen: Comparison) -> int:
    """A word for each cell of the rows that only one side has, on the side that has more of them."""
    ours, theirs = _rows(seen.words, seen.tables), _rows(seen.page.words, seen.page.tables)
    return max(sum(map(len, own.elements())) for own in (ours - theirs, theirs - ours))


def _rows(words: Words, tables: list[Table]) -> Counter[tuple[tuple[int, str], ...]]:
    def filled(row: Row) -> tuple[tuple[int, str], ...]:
        inside = ((cell.column, words.within(cell.start, cell.end)) for cell in row.cells)
        cells = tuple((column, "".join(words.keys[own.start : own.stop])) for column, own in inside if own)
        # A cell that spans columns may be written in each of them.
        return cells[:1] if len({text for _, text in cells}) == 1 else cells

    return Counter(filter(None, (filled(row) for table in tables for row in table.rows)))
