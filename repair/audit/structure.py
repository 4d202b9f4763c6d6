"""How far a text and the page's layout, which read order and cells apart, disagree on them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from rapidfuzz.distance import Indel

from pagereader.blocks import Block, Box
from pagereader.markdown.extents import enclosing
from pagereader.markdown.tables import Row, Table
from repair.audit.comparison import Comparison
from repair.audit.leftovers import may_be_reversed
from repair.audit.words import Words, is_lexical

RUNNING_TEXT = ("paragraph", "heading", "list_item", "code")
"""Other blocks float, and may rightly stand in several places."""
MAX_CROSSED = 1 / 3
"""Share of a table's rows. A cell that spans rows is printed amid them, and crosses one."""


def words_out_of_order(diff: Comparison) -> int:
    """Those that must move for the running text, and each caption or note, to read as on the page."""
    running, floats = list[int](), []
    for block, words in _blocks(diff):
        if block.kind in RUNNING_TEXT and not (block.is_edge or block.left_out):
            running += words
        elif block.kind in ("caption", "footnote"):
            floats.append(words)
    return _moved(diff, [running, *floats])


def words_in_other_cells(diff: Comparison) -> int:
    """A word for each cell of the rows that only one side has, or else the words that must move."""
    ours, theirs = _rows(diff.words, diff.tables), _rows(diff.page.words, diff.page.tables)
    unmatched = max(sum(map(len, own.elements())) for own in (ours - theirs, theirs - ours))
    return unmatched or _moved(diff, [words for block, words in _blocks(diff) if block.kind == "table"])


def has_crossed_rows(diff: Comparison) -> bool:
    """Whether a table's rows often hold words that the page prints level with those of the next row.

    This needs no cell that layout guessed. Only words that both tables have once can be placed.
    """
    lines = [line for block in diff.page.blocks if block.kind == "table" for line in block.lines]
    places = defaultdict(list)
    for line in lines or diff.page.printed:
        for key in Words(line.text).keys:
            places[key].append(line.box)
    for table in diff.tables:
        spans = (diff.words.within(row.start, row.end) for row in table.rows)
        keys = [diff.words.keys[words.start : words.stop] for words in spans]
        once = {key for key, count in Counter(chain(*keys)).items() if count == len(places[key]) == 1}
        placed = (
            [places[key][0] for key in own if key in once and _is_level(places[key][0])] for own in keys
        )
        rows = [boxes for boxes in placed if boxes]
        crossed = [
            max((box[1] + box[3]) / 2 for box in upper) > min(box[1] for box in lower)
            for upper, lower in pairwise(rows)
        ]
        if sum(crossed) > max(1, MAX_CROSSED * len(crossed)):
            return True
    return False


def _is_level(line: Box) -> bool:
    return line[2] - line[0] > line[3] - line[1]


def _blocks(diff: Comparison) -> Iterator[tuple[Block, range]]:
    return (diff.page.block_at(words.start) for words in diff.page.pieces(range(len(diff.page.words))))


def _moved(diff: Comparison, passages: Sequence[Sequence[int]]) -> int:
    """Keys are compared and not places, since of two equal words either may have been paired."""
    layer, partner, moved = diff.page.words, diff.theirs.partner, 0
    # Too few in a row to be paired. The text has them, and not in their place.
    strays = {word for run in diff.theirs.runs() if not diff.theirs.facing(run, diff.ours) for word in run}
    strays -= diff.alignment.lost
    for words in passages:
        prose = [word for word in words if not enclosing(diff.page.math, layer.starts[word])]
        paired = [word for word in prose if partner[word] >= 0 and not diff.is_reworded(partner[word])]
        as_written = sorted(paired, key=partner.__getitem__)
        moved += Indel.distance(*([layer.keys[word] for word in each] for each in (paired, as_written))) // 2
        keys = (layer.keys[word] for word in strays.intersection(prose))
        moved += sum(is_lexical(key) and not may_be_reversed(key) for key in keys)
    return moved


def _rows(words: Words, tables: list[Table]) -> Counter[tuple[tuple[int, str], ...]]:
    def filled(row: Row) -> tuple[tuple[int, str], ...]:
        inside = ((cell.column, words.within(cell.start, cell.end)) for cell in row.cells)
        cells = tuple((column, "".join(words.keys[own.start : own.stop])) for column, own in inside if own)
        # A cell that spans columns may be written in each of them.
        return cells[:1] if len({text for _, text in cells}) == 1 else cells

    return Counter(filter(None, (filled(row) for table in tables for row in table.rows)))
