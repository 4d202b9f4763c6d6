"""Cells lost from a table that layout read column by column, so that it has no rows to compare."""

from collections import Counter
from collections.abc import Iterator

from repair.audit.alignment import Side
from repair.audit.checks.tables import is_worth_a_cell, matched_tables
from repair.audit.comparison import Comparison, Fault, quote

ORDER = 60
MIN_WORDS = 8
"""A shorter block shares its words with a table by chance."""
MIN_IN_TABLE = 0.8
"""Share of a block's words that a table must hold, out of order, for the block to be a column of it."""


def check(diff: Comparison) -> Iterator[Fault]:
    if not diff.tables or not diff.page.is_exact:
        return
    layer = diff.page.words
    matched = [table for pair in matched_tables(diff) for table in pair.ours]
    for table in (table for table in diff.tables if table not in matched):
        words = diff.words.within(table.start, table.end)
        held = Counter(diff.words.keys[word] for word in words if _is_loose(diff.ours, word))
        lost = [
            word
            for block in (diff.page.pieces(range(len(layer))) if held.total() >= MIN_WORDS else ())
            if _is_column(diff, block, held)
            for word in block
            if word in diff.alignment.lost and is_worth_a_cell(layer.keys[word])
        ]
        if lost := [word for word in lost if word not in diff.misread]:
            first = range(lost[0], lost[0] + 1)
            message = f"The table lacks {len(lost)} of the page's words, such as {quote(layer, first)}."
            yield Fault("table", message, (table.start, table.end), len(lost), first)


def _is_column(diff: Comparison, block: range, held: Counter[str]) -> bool:
    loose = Counter(diff.page.words.keys[word] for word in block if _is_loose(diff.theirs, word))
    is_out_of_order = loose.total() >= max(MIN_WORDS, len(block) / 2)
    return (
        is_out_of_order
        and (loose & held).total() >= loose.total() / 2  # The rest may be misread.
        and sum(word not in diff.alignment.lost for word in block) >= MIN_IN_TABLE * len(block)
    )


def _is_loose(side: Side, word: int) -> bool:
    """Whether the word is unpaired, or paired with no neighbour following it there."""
    partner = side.partner[word]
    beside = [*side.partner[max(0, word - 1) : word], *side.partner[word + 1 : word + 2]]
    return partner < 0 or not any(other >= 0 and abs(other - partner) <= 1 for other in beside)
