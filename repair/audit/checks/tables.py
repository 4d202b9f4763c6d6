"""Tables that lost rows or cells, gained rows, or hold their cells in the wrong columns."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel

from pagereader.markdown.tables import Row, Table
from repair.audit.comparison import Comparison, Fault, quote
from repair.audit.words import Words, is_lexical, is_number

ORDER = 50
MIN_SHARED = 0.2
"""Share of a table's words that must come from a table of the page for the two to be one table."""
SAME_ROW = 0.5
"""Similarity at which two rows are one row with some cells wrong."""
MAX_UNEQUAL_ROWS = 200
"""More unequal rows in a stretch are not paired one by one, which takes quadratic time."""
MIN_ADDED_WORDS = 3
"""A shorter row that the page lacks, if it has no number, may be a heading that the model supplied."""


class TablePair(NamedTuple):
    """Tables of the text and of the layer that hold the same words. Either may have split what is one."""

    ours: list[Table]
    theirs: list[Table]
    source: range
    """The layer's words from the first of its tables to the last."""

    @property
    def span(self) -> tuple[int, int]:
        return self.ours[0].start, self.ours[-1].end


def matched_tables(diff: Comparison) -> list[TablePair]:
    if not diff.tables or not diff.page.is_exact:
        return []
    layer = diff.page.words
    sources = [layer.within(table.start, table.end) for table in diff.page.tables]
    owner = {word: number for number, source in enumerate(sources) for word in source}
    groups: list[tuple[list[Table], set[int]]] = []
    for table in diff.tables:
        words = diff.words.within(table.start, table.end)
        shared = Counter(owner.get(diff.ours.partner[word], -1) for word in words)
        numbers = {
            number
            for number, count in shared.items()
            if number >= 0 and count >= max(MIN_SHARED * len(words), 1)
        } or _by_vocabulary(diff, words, sources)
        if groups and numbers & groups[-1][1]:
            groups[-1] = ([*groups[-1][0], table], numbers | groups[-1][1])
        elif numbers:
            groups.append(([table], numbers))
    return [
        TablePair(
            ours,
            [diff.page.tables[number] for number in sorted(numbers)],
            range(sources[min(numbers)].start, sources[max(numbers)].stop),
        )
        for ours, numbers in groups
    ]


def _by_vocabulary(diff: Comparison, words: range, sources: list[range]) -> set[int]:
    """A table so mangled that few of its words are in order still has the words of its original."""
    ours = set(diff.words.keys[words.start : words.stop])
    shared = [len(ours.intersection(diff.page.words.keys[source.start : source.stop])) for source in sources]
    return {shared.index(max(shared))} if ours and max(shared, default=0) > len(ours) / 2 else set()


def row_keys(words: Words, row: Row) -> tuple[str, ...]:
    inside = words.within(row.start, row.end)
    return tuple(words.keys[inside.start : inside.stop])


def pair_rows(diff: Comparison, pair: TablePair) -> list[tuple[Row | None, Row | None]]:
    """Our rows and the layer's, in order, side by side where they are the same row."""
    ours = [row for table in pair.ours for row in table.rows]
    theirs = [row for table in pair.theirs for row in table.rows]
    our_keys = [" ".join(row_keys(diff.words, row)) for row in ours]
    their_keys = [" ".join(row_keys(diff.page.words, row)) for row in theirs]
    rows: list[tuple[Row | None, Row | None]] = []
    at = other = 0
    for block in Indel.opcodes(our_keys, their_keys).as_matching_blocks():
        for number in range(at, block.a):
            choices = range(other, min(block.b, other + MAX_UNEQUAL_ROWS))
            likeness = [
                Indel.normalized_similarity(our_keys[number].split(), their_keys[choice].split())
                for choice in choices
            ]
            if max(likeness, default=0) < SAME_ROW:
                rows.append((ours[number], None))
                continue
            best = choices[likeness.index(max(likeness))]
            rows += [*((None, row) for row in theirs[other:best]), (ours[number], theirs[best])]
            other = best + 1
        rows += [(None, row) for row in theirs[other : block.b]]
        at, other = block.a + block.size, block.b + block.size
        rows += zip(ours[block.a : at], theirs[block.b : other], strict=True)
    return rows


def is_worth_a_cell(key: str) -> bool:
    """A single digit may be a footnote's mark."""
    return is_lexical(key) or (is_number(key) and len(key) > 1)


def lost_cells(diff: Comparison, ours: Row | None, theirs: Row, lost: set[str]) -> list[range]:
    """The words of each cell of the layer's row that is neither in our row nor anywhere else."""
    layer = diff.page.words
    spare = Counter(row_keys(layer, theirs)) - Counter(row_keys(diff.words, ours) if ours else ())
    cells = []
    for cell in theirs.cells:
        words = layer.within(cell.start, cell.end)
        keys = [key for key in layer.keys[words.start : words.stop] if is_number(key) or is_lexical(key)]
        gone = [key for key in keys if spare[key] > 0 and key in lost]
        lost_a_number = any(is_number(key) and is_worth_a_cell(key) for key in gone)
        if gone and (len(gone) == len(keys) or len(gone) >= MIN_ADDED_WORDS or lost_a_number):
            spare.subtract(gone)
            cells.append(words)
    return cells


def lost_keys(diff: Comparison, pair: TablePair) -> set[str]:
    """What the layer's table has more of than the text, leaving out words that were only misread."""
    if "![" in diff.text[slice(*pair.span)]:  # The words may label pictures in the cells.
        return set()
    lost = diff.alignment.lost - diff.misread
    return {diff.page.words.keys[word] for word in pair.source if word in lost}


def is_added(diff: Comparison, row: Row) -> bool:
    words = diff.words.within(row.start, row.end)
    added = sum(word in diff.alignment.added and not diff.is_reworded(word) for word in words)
    has_number = any(map(is_number, diff.words.keys[words.start : words.stop]))
    if diff.page.drawn_lines or added < max(MIN_ADDED_WORDS - has_number, 0.8 * len(words)):
        return False
    # A table that is split in two rightly has its header twice.
    return all(
        row_keys(diff.words, row) != row_keys(diff.page.words, table.rows[0]) for table in diff.page.tables
    )


def shifted_rows(diff: Comparison, rows: list[tuple[Row | None, Row | None]]) -> list[Row]:
    """Our rows whose numbers sit in other columns, in a table that otherwise has the layer's columns."""

    def layout(words: Words, row: Row) -> list[tuple[int, tuple[str, ...]]]:
        cells = [(cell.column, row_keys(words, Row(cell.start, cell.end, []))) for cell in row.cells]
        return [cell for cell in cells if cell[1]]

    agreeing, shifted = 0, []
    for ours, theirs in rows:
        if ours and theirs:
            mine, printed = layout(diff.words, ours), layout(diff.page.words, theirs)
            agreeing += mine == printed
            same_cells = [keys for _, keys in mine] == [keys for _, keys in printed]
            moved = [keys for column, keys in mine if (column, keys) not in printed]
            if same_cells and len(mine) > 1 and any(all(map(is_number, keys)) for keys in moved):
                shifted.append(ours)
    return shifted if agreeing >= len(rows) / 2 else []


def overflow(diff: Comparison, table: Table) -> int:
    """How many more columns a pipe table's rows fill than its header has. Renderers drop those cells."""
    if table.is_html:
        return 0
    filled = (
        cell.column + 1
        for row in table.rows
        for cell in row.cells
        if diff.text[cell.start : cell.end].strip()
    )
    return max(0, max(filled, default=0) - table.rows[0].width)


def check(diff: Comparison) -> Iterator[Fault]:
    faulty = []
    for pair in matched_tables(diff):
        rows = pair_rows(diff, pair)
        headers = [table.rows[0] for table in pair.ours]
        for row in (ours for ours, theirs in rows if ours and not theirs and ours not in headers):
            if is_added(diff, row):
                words = diff.words.within(row.start, row.end)
                message = f"The row {quote(diff.words, words)} is not in the page's table."
                yield Fault("invention", message, (row.start, row.end), len(words), fix="")
        if fault := _compare(diff, pair, rows):
            faulty += pair.ours
            yield Fault("table", fault[0], pair.span, fault[1], pair.source, blamed=fault[2])
    for table in diff.tables:
        if table not in faulty and (extra := overflow(diff, table)):
            message = f"The table's rows have {extra} more cells than its header."
            yield Fault("table", message, (table.start, table.end), extra)


def _compare(
    diff: Comparison, pair: TablePair, rows: list[tuple[Row | None, Row | None]]
) -> tuple[str, int, range | None] | None:
    lost = lost_keys(diff, pair)
    cells = [
        cell for ours, theirs in rows if theirs and lost for cell in lost_cells(diff, ours, theirs, lost)
    ]
    if cells:
        count = f"{len(cells)} cells, starting with" if len(cells) > 1 else "the cell"
        message = f"The table lost {count} {quote(diff.page.words, cells[0])}."
        return message, sum(map(len, cells)), range(cells[0].start, cells[-1].stop)
    if shifted := shifted_rows(diff, rows):
        row = quote(diff.words, diff.words.within(*shifted[0][:2]))
        return f"The row {row} has cells in the wrong columns.", len(shifted), None
    if extra := max(overflow(diff, table) for table in pair.ours):
        return f"The table's rows have {extra} more cells than its header.", extra, None
    return None
