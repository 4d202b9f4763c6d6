"""What every check is given, and what it gives back."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from pagereader.blocks import Box
from pagereader.markdown.extents import Extent, enclosing, overlaps
from pagereader.markdown.math import find_math
from pagereader.markdown.parsing import find_images
from pagereader.markdown.tables import Row, Table, find_tables, flatten
from repair.audit.alignment import Alignment, Side
from repair.audit.differences import MAX_WORDS, Difference, find_differences
from repair.audit.drawn import Drawn
from repair.audit.formulas import extent_of, pair_formulas
from repair.audit.pixels import Wording, drawn_wording
from repair.audit.reference import Reference
from repair.audit.words import Words, is_number
from repair.records import Kind, Traits

_BULLET = re.compile(r"[-*+•◦○▪■□●➢] ")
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
    blamed: range | None = None
    """The part of `source` that is wrong, where all of it is replaced."""

    @property
    def is_gap(self) -> bool:
        return self.kind in ("omission", "truncation")


class Comparison:
    """A candidate text beside its page. `ours` is the candidate and `theirs` is the text layer."""

    def __init__(self, page: Reference, text: str, engine: Traits) -> None:
        self.page, self.text, self.engine = page, text, engine
        self.words = Words(text)
        self.formulas = pair_formulas(text, page.words.text) if page.is_exact and page.words else []
        known = [
            (self.words.within(*extent_of(pair.ours)), page.words.within(*extent_of(pair.theirs)))
            for pair in self.formulas
            if pair.ours and pair.theirs and (pair.agrees or pair.is_one_formula)
        ]
        self.alignment = Alignment(self.words, page.words, known)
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

    @cached_property
    def differences(self) -> list[Difference]:
        """Those in the page's formulas are left to `formulas`."""
        found = find_differences(self.alignment) if self.page.is_exact and self.page.words else ()
        return [one for one in found if not overlaps(self.page.math, one.printed)]

    @cached_property
    def misread(self) -> set[int]:
        """The layer's words that the text has others for, one for one."""
        return {word for one in self.differences if len(one.ours) == len(one.theirs) for word in one.theirs}

    def drawn_wording(self, difference: Difference) -> Wording:
        return drawn_wording(
            self.page, difference.anchor, difference.printed, self.words.bare[slice(*difference.span)]
        )

    @cached_property
    def spare(self) -> tuple[Counter[str], Counter[str]]:
        """The words that the text has more of than the layer, letter for letter, and the reverse.

        A whole passage that one side lacks does not account for a word that the other has to spare.
        """
        ours, theirs, our_strays, their_strays = (Counter[str]() for _ in range(4))
        for side, every, strays in ((self.ours, ours, our_strays), (self.theirs, theirs, their_strays)):
            for run in side.runs():
                keys = [
                    side.words.keys[word] for word in run if side is self.ours or not self.may_be_lost(word)
                ]
                every.update(keys)
                strays.update(keys if len(keys) <= MAX_WORDS or self._is_scrambled(side, run) else ())
        return ours - their_strays, theirs - our_strays

    def _is_scrambled(self, side: Side, run: range) -> bool:
        unexplained = self.alignment.added if side is self.ours else self.alignment.lost
        return 2 * sum(word in unexplained for word in run) < len(run)

    def may_be_lost(self, word: int) -> bool:
        """Whether a good conversion may lack this word of the layer."""
        layer = self.page.words
        is_unprinted = enclosing(layer.unprinted, layer.starts[word]) is not None
        return self.may_be_left_out(word) or is_unprinted or self._is_bullet(word)

    def may_be_left_out(self, word: int) -> bool:
        """Whether a good conversion may lack the whole block of this word."""
        block = self.page.block_at(word)[0]
        return block.kind in ("furniture", "figure") or bool(block.left_out) or self._is_dropped_edge(word)

    def _is_dropped_edge(self, word: int) -> bool:
        """Whether the text takes for furniture a line in the margin that layout kept in doubt."""
        block, whole = self.page.block_at(word)
        return block.is_edge and 2 * self.theirs.paired.count(1, whole.start, whole.stop) < len(whole)

    def _is_bullet(self, word: int) -> bool:
        """Whether a lone letter stands where the text begins an item, as "o" or a symbol font's "l" does."""
        keys, partner = self.page.words.keys, self.theirs.partner
        if len(keys[word]) > 1 or is_number(keys[word]) or word + 1 == len(keys) or partner[word + 1] < 0:
            return False
        lines = self.page.block_at(word)[0].lines
        opens_lines = sum(line.text.split()[:1] == [self.page.words.written(word)] for line in lines)
        return bool(
            opens_lines and keys[word] not in "ai" and _BULLET.search(self.words.before(partner[word + 1]))
        )

    def may_be_added(self, word: int) -> bool:
        """Whether a good conversion may have this word, though the layer does not."""
        if self.is_reworded(word) or enclosing(self.words.unprinted, self.words.starts[word]):
            return True
        # A cell that spans is rightly written in each of its places. Layout may not have seen that it spans.
        is_repeated = word in self.alignment.added and enclosing(
            self._repeated_cells, self.words.starts[word]
        )
        return bool(is_repeated) and self.words.keys[word] in self._may_span

    @cached_property
    def _may_span(self) -> set[str]:
        cells = (cell for block in self.page.blocks for cell in block.cells if cell.rows * cell.columns > 1)
        paired = (key for key, other in zip(self.words.keys, self.ours.partner, strict=True) if other >= 0)
        return {
            *Words(" ".join(cell.text for cell in cells)).keys,
            *(key for key in paired if not is_number(key)),
        }

    @cached_property
    def _repeated_cells(self) -> list[Extent]:
        """Those that say what a cell beside, above or below them does."""
        repeated = []
        for table in self.tables:
            cells = {
                (number, cell.column): cell for number, row in enumerate(table.rows) for cell in row.cells
            }
            texts = {place: self.text[cell.start : cell.end].strip() for place, cell in cells.items()}
            repeated += [
                (cell.start, cell.end)
                for (row, column), cell in cells.items()
                if texts[row, column]
                in map(
                    texts.get, [(row, column - 1), (row, column + 1), (row - 1, column), (row + 1, column)]
                )
            ]
        return repeated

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
