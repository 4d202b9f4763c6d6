"""Tables that lost rows or cells, gained rows, or hold their cells in the wrong columns."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Indel

from pagereader.markdown.tables import Row, Table
from repair.audit.comparison import Comparison, Fault, quote
from repair.audit.words import Words, is_number, is_telling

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


def matched_tables(seen: Comparison) -> list[TablePair]:
    if not seen.tables or not seen.page.is_exact:
        return []
    layer = seen.page.words
    sources = [layer.within(table.start, table.end) for table in seen.page.tables]
    owner = {word: number for number, source in enumerate(sources) for word in source}
    groups: list[tuple[list[Table], set[int]]] = []
    for table in seen.tables:
        words = seen.words.within(table.start, table.end)
        shared = Counter(owner.get(seen.ours.partner[word], -1) for word in words)
        numbers = {
            number
            for number, count in shared.items()
            if number >= 0 and count >= max(MIN_SHARED * len(words), 1)
        } or _by_vocabulary(seen, words, sources)
        if groups and numbers & groups[-1][1]:
            groups[-1] = ([*groups[-1][0], table], numbers | groups[-1][1])
        elif numbers:
            groups.append(([table], numbers))
    return [
        TablePair(
            ours,
            [seen.page.tables[number] for number in sorted(numbers)],
            range(sources[min(numbers)].start, sources[max(numbers)].stop),
        )
        for ours, numbers in groups
    ]


def _by_vocabulary(seen: Comparison, words: range, sources: list[range]) -> set[int]:
    """A table so mangled that few of its words are in order still has the words of its original."""
    ours = set(seen.words.keys[words.start : words.stop])
    shared = [len(ours.intersection(seen.page.words.keys[source.start : source.stop])) for source in sources]
    return {shared.index(max(shared))} if ours and max(shared, default=0) > len(ours) / 2 else set()


def row_keys(words: Words, row: Row) -> tuple[str, ...]:
    inside = words.within(row.start, row.end)
    return tuple(words.keys[inside.start : inside.stop])


def pair_rows(seen: Comparison, pair: TablePair) -> list[tuple[Row | None, Row | None]]:
    """Our rows and the layer's, in order, side by side where they are the same row."""
    ours = [row for table in pair.ours for row in table.rows]
    theirs = [row for table in pair.theirs for row in table.rows]
    our_keys = [" ".join(row_keys(seen.words, row)) for row in ours]
    their_keys = [" ".join(row_keys(seen.page.words, row)) for row in theirs]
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
    return is_telling(key) or (is_number(key) and len(key) > 1)


def lost_cells(seen: Comparison, ours: Row | None, theirs: Row, lost: set[str]) -> list[range]:
    """The words of each cell of the layer's row that is neither in our row nor anywhere else."""
    layer = seen.page.words
    spare = Counter(row_keys(layer, theirs)) - Counter(row_keys(seen.words, ours) if ours else ())
    cells = []
    for cell in theirs.cells:
        words = layer.within(cell.start, cell.end)
        keys = [key for key in layer.keys[words.start : words.stop] if is_number(key) or is_telling(key)]
        gone = [key for key in keys if spare[key] > 0 and key in lost]
        lost_a_number = any(is_number(key) and is_worth_a_cell(key) for key in gone)
        if gone and (len(gone) == len(keys) or len(gone) >= MIN_ADDED_WORDS or lost_a_number):
            spare.subtract(gone)
            cells.append(words)
    return cells


def lost_keys(seen: Comparison, pair: TablePair) -> set[str]:
    """What the layer's table has more of than the text, leaving out words that were only misread."""
    if "![" in seen.text[slice(*pair.span)]:  # The words may label pictures in the cells.
        return set()
    lost = seen.alignment.lost - seen.misread
    return {seen.page.words.keys[word] for word in pair.source if word in lost}


def is_added(seen: Comparison, row: Row) -> bool:
    words = seen.words.within(row.start, row.end)
    added = sum(word in seen.alignment.added and not seen.is_reworded(word) for word in words)
    has_number = any(map(is_number, seen.words.keys[words.start : words.stop]))
    if seen.page.drawn_lines or added < max(MIN_ADDED_WORDS - has_number, 0.8 * len(words)):
        return False
    # A table that is split in two rightly has its header twice.
    return all(
        row_keys(seen.words, row) != row_keys(seen.page.words, table.rows[0]) for table in seen.page.tables
    )


def shifted_rows(seen: Comparison, rows: list[tuple[Row | None, Row | None]]) -> list[Row]:
    """Our rows whose numbers sit in other columns, in a table that otherwise has the layer's columns."""

    def layout(words: Words, row: Row) -> list[tuple[int, tuple[str, ...]]]:
        cells = [(cell.column, row_keys(words, Row(cell.start, cell.end, []))) for cell in row.cells]
        return [cell for cell in cells if cell[1]]

    agreeing, shifted = 0, []
    for ours, theirs in rows:
        if ours and theirs:
            mine, printed = layout(seen.words, ours), layout(seen.page.words, theirs)
            agreeing += mine == printed
            same_cells = [keys for _, keys in mine] == [keys for _, keys in printed]
            moved = [keys for column, keys in mine if (column, keys) not in printed]
            if same_cells and len(mine) > 1 and any(all(map(is_number, keys)) for keys in moved):
                shifted.append(ours)
    return shifted if agreeing >= len(rows) / 2 else []


def overflow(seen: Comparison, table: Table) -> int:
    """How many more columns a pipe table's rows fill than its header has. Renderers drop those cells."""
    if table.is_html:
        return 0
    filled = (
        cell.column + 1
        for row in table.rows
        for cell in row.cells
        if seen.text[cell.start : cell.end].strip()
    )
    return max(0, max(filled, default=0) - table.rows[0].width)


def check(seen: Comparison) -> Iterator[Fault]:
    faulty = []
    for pair in matched_tables(seen):
        rows = pair_rows(seen, pair)
        headers = [table.rows[0] for table in pair.ours]
        for row in (ours for ours, theirs in rows if ours and not theirs and ours not in headers):
            if is_added(seen, row):
                words = seen.words.within(row.start, row.end)
                message = f"The row {quote(seen.words, words)} is not in the page's table."
                yield Fault("invention", message, (row.start, row.end), len(words), fix="")
        if fault := _compare(seen, pair, rows):
            faulty += pair.ours
            yield Fault("table", fault[0], pair.span, fault[1], pair.source, blamed=fault[2])
    for table in seen.tables:
        if table not in faulty and (extra := overflow(seen, table)):
            message = f"The table's rows have {extra} more cells than its header."
            yield Fault("table", message, (table.start, table.end), extra)


def _compare(
    seen: Comparison, pair: TablePair, rows: list[tuple[Row | None, Row | None]]
) -> tuple[str, int, range | None] | None:
    lost = lost_keys(seen, pair)
    cells = [
        cell for ours, theirs in rows if theirs and lost for cell in lost_cells(seen, ours, theirs, lost)
    ]
    if cells:
        count = f"{len(cells)} cells, starting with" if len(cells) > 1 else "the cell"
        message = f"The table lost {count} {quote(seen.page.words, cells[0])}."
        return message, sum(map(len, cells)), range(cells[0].start, cells[-1].stop)
    if shifted := shifted_rows(seen, rows):
        row = quote(seen.words, seen.words.within(*shifted[0][:2]))
        return f"The row {row} has cells in the wrong columns.", len(shifted), None
    if extra := max(overflow(seen, table) for table in pair.ours):
        return f"The table's rows have {extra} more cells than its header.", extra, None
    return None
