"""What every check is given, and what it gives back."""

from functools import cached_property
from typing import NamedTuple

from pagereader.blocks import Box
from pagereader.markdown.extents import Extent, enclosing
from pagereader.markdown.math import find_math
from pagereader.markdown.parsing import find_images
from pagereader.markdown.tables import Row, Table, find_tables, flatten
from repair.audit.alignment import Alignment
from repair.audit.drawn import Drawn
from repair.audit.reference import Reference
from repair.audit.words import Words
from repair.records import Kind, Traits

QUOTE_LENGTH = 60
MAX_MISREAD = 3
"""Words in a row that may be misread at the edge of a passage that does not belong."""


class Fault(NamedTuple):
    """A finding, with what the patcher needs to mend it."""

    kind: Kind
    message: str
    span: Extent
    words: int
    """How many words are wrong or missing."""
    source: range | None = None
    """The words of the text layer that belong in `span`."""
    fix: str | None = None
    """The text that belongs in `span`, where no engine is needed to know it."""
    box: Box | None = None
    """Only for faults with no `source`."""

    @property
    def is_gap(self) -> bool:
        return self.kind in ("omission", "truncation")


class Comparison:
    """A candidate text beside its page. `ours` is the candidate and `theirs` is the text layer."""

    def __init__(self, page: Reference, text: str, engine: Traits) -> None:
        self.page, self.text, self.engine = page, text, engine
        self.words = Words(text)
        self.alignment = Alignment(self.words, page.words)
        self.ours, self.theirs = self.alignment.ours, self.alignment.theirs

    @cached_property
    def drawn(self) -> Drawn:
        return Drawn(self.page, self.ours, self.theirs)

    @cached_property
    def math(self) -> list[Extent]:
        return find_math(self.text)

    @cached_property
    def reworded(self) -> list[Extent]:
        """Formulas and descriptions of images, where a model rightly writes what the layer lacks."""
        return sorted(self.math + find_images(self.text))

    @cached_property
    def tables(self) -> list[Table]:
        return find_tables(self.text)

    def is_reworded(self, word: int) -> bool:
        return enclosing(self.reworded, self.words.starts[word]) is not None

    def table_at(self, word: int) -> Table | None:
        position = self.words.starts[word]
        return next((table for table in self.tables if table.start <= position < table.end), None)

    def row_of(self, run: range) -> Row | None:
        """The table row that holds all the words."""
        table, (start, end) = self.table_at(run.start), self.words.span(run)
        return (
            next((row for row in table.rows if row.start <= start and end <= row.end), None)
            if table
            else None
        )

    def is_in_one_cell(self, run: range) -> bool:
        row, (start, end) = self.row_of(run), self.words.span(run)
        return row is not None and any(cell.start <= start and end <= cell.end for cell in row.cells)

    def surplus(self, run: range) -> range:
        """The unpaired run, less the words at its ends that are only a misreading of the layer's."""
        facing, keys = self.ours.facing(run, self.theirs), self.words.keys
        counts = range(1, min(len(facing or ()) + 1, MAX_MISREAD, len(run) // 2) + 1) if facing else ()
        for count in counts:
            if keys[run.start : run.start + count] == keys[run.stop - count : run.stop]:
                return range(run.start + count, run.stop)
        start = next(
            (run.start + count for count in (0, *counts) if self.words.pause(run.start + count)), run.start
        )
        stop = next(
            (run.stop - count for count in (0, *counts) if self.words.pause(run.stop - count)), run.stop
        )
        return range(start, stop) or run

    def cut(self, kind: Kind, message: str, run: range) -> Fault:
        """A fault that is mended by taking the words out. `{}` in the message stands for them."""
        return Fault(kind, message.format(quote(self.words, run)), self.words.passage(run), len(run), fix="")


def quote(words: Words, run: range) -> str:
    start, end = words.span(run)
    return quote_text(words.text[start:end])


def quote_text(text: str) -> str:
    flat = flatten(text[: 8 * QUOTE_LENGTH])
    return f"“{flat[:QUOTE_LENGTH]}…”" if len(flat) > QUOTE_LENGTH else f"“{flat}”"
