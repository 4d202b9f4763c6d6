"""Where the text for a patch comes from."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagereader.markdown.extents import Extent, enclosing
from repair.audit.checks.tables import matched_tables
from repair.audit.reference import Reference
from repair.audit.signs import plain_signs
from repair.audit.verdict import Verdict
from repair.records import Rank

MIN_PAIRED = 0.8
"""Share of a passage that another answer must have right to be worth more than the layer's plain copy."""
MOST = 0.6
"""Share of a table that must be missing for the whole of it to go in."""
SIGN_CATEGORIES = ("Sm", "Sc", "So", "Ps", "Pe", "Co")
"""Unicode's, for signs, brackets and the glyphs that a font does not name."""


class Excerpt(NamedTuple):
    text: str
    engine: str
    is_whole_block: bool = False


class Donors:
    """Other answers for the page, best first, and last the page's own text."""

    def __init__(self, page: Reference, answers: Sequence[Verdict], author: str, layer_is_free: bool) -> None:
        """`author` wrote the page's text. Unless `layer_is_free`, only small plain pieces are taken."""
        self.page, self.answers, self.author, self.layer_is_free = page, answers, author, layer_is_free

    def passage(self, piece: range, is_small: bool) -> Excerpt | None:
        """Text for some words of one block of the layer."""
        block, whole = self.page.block_at(piece.start)
        kind = block.kind
        if kind == "table" and len(piece) >= MOST * len(whole):
            return next(self.tables(whole), None)
        excerpts = self._passages(piece, kind == "formula")
        if excerpt := next(excerpts, None):
            return excerpt
        has_math = self.page.has_math and (kind == "formula" or self._has_symbols(piece))
        if self.layer_is_free or (is_small and kind != "table" and not has_math):
            return Excerpt(self.page.excerpt(piece), self.author)
        return None

    def tables(self, source: range) -> Iterator[Excerpt]:
        """Whole tables for those of the layer that `source` takes in."""
        for answer in self.answers:
            for pair in matched_tables(answer.diff):
                if (
                    pair.source == source
                    and answer.engine.rank != Rank.FLAT
                    and _is_sound(answer, *pair.span)
                ):
                    yield Excerpt(answer.diff.text[slice(*pair.span)], answer.engine.name, True)
        if self.layer_is_free:
            pieces = (
                piece
                for piece in self.page.pieces(source)
                if self.page.block_at(piece.start)[0].kind == "table"
            )
            yield Excerpt("\n\n".join(map(self.page.excerpt, pieces)), self.author, True)

    def _has_symbols(self, piece: range) -> bool:
        text = self.page.words.text[slice(*self.page.words.span(piece))]
        return any(
            char in "=<>^\\" or "\u0370" <= char <= "\u03ff" or "\u2190" <= char <= "\u22ff" for char in text
        )

    def _passages(self, piece: range, is_formula: bool) -> Iterator[Excerpt]:
        for answer in self.answers:
            diff = answer.diff
            partners = [word for word in diff.theirs.partner[piece.start : piece.stop] if word >= 0]
            if is_formula and not partners:
                words = diff.theirs.facing(piece, diff.ours)
            elif partners and (is_formula or _is_faithful(partners, piece, answer)):
                words = range(min(partners), max(partners) + 1)
            else:
                continue
            if not words or any(
                diff.ours.paired[word] and diff.ours.partner[word] not in piece for word in words
            ):
                continue
            start, end = diff.words.passage(words)
            start = min(start, (enclosing(diff.math, diff.words.starts[words.start]) or (start,))[0])
            end = max(end, (enclosing(diff.math, diff.words.starts[words[-1]]) or (end,))[-1])
            if _drops_a_sign(answer, (start, end), piece):
                continue
            if _is_sound(answer, start, end) and not any(map(diff.table_at, (words.start, words[-1]))):
                yield Excerpt(diff.text[start:end], answer.engine.name)


def _is_faithful(partners: list[int], piece: range, answer: Verdict) -> bool:
    """An engine that only copies the layer has no reason to differ from it."""
    share = 1 if answer.engine.copies_layer and answer.page.is_in_the_layer(piece) else MIN_PAIRED
    return len(partners) >= share * len(piece) and partners == sorted(partners)


def _drops_a_sign(answer: Verdict, extent: Extent, piece: range) -> bool:
    """A copy of the layer that lacks one of its signs or brackets has misread a font."""
    if not answer.engine.copies_layer or not answer.page.is_in_the_layer(piece):
        return False
    layer = answer.page.words
    printed = plain_signs(layer.bare[slice(*layer.span(piece))])
    written = plain_signs(answer.diff.words.bare[slice(*extent)])
    signs = (char for char in set(printed) if unicodedata.category(char) in SIGN_CATEGORIES)
    return any(printed.count(sign) > written.count(sign) for sign in signs)


def _is_sound(answer: Verdict, start: int, end: int) -> bool:
    return not any(fault.span[0] < end and start < fault.span[1] for fault in answer.faults)
