"""Words that the alignment paired by their letters, and that still say something else than the page."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pagereader.lexicon import is_word
from pagereader.markdown.extents import enclosing, overlaps
from repair.audit.comparison import Comparison
from repair.audit.words import Words, is_number

_UNIT = re.compile(r"[mM][A-Za-z]{0,2}|[A-Za-z]?[bB](?:ps)?")
"""Milli or mega, and bits or bytes."""
_NOT_PRINTED = re.compile(r"[*_]|(?<= ) +| +(?=\n)|(?<=\n) +")


def find_variants(diff: Comparison) -> Iterator[tuple[range, range]]:
    """The text's words and the layer's."""
    yield from (pair for pair in diff.alignment.respaced if _spacing_matters(diff, *pair))
    for word, other in enumerate(diff.ours.partner):
        is_variant = other >= 0 and (_is_other_unit(diff, word, other) or _is_struck_once(diff, word, other))
        if is_variant and not diff.may_be_left_out(other):
            yield range(word, word + 1), range(other, other + 1)


def count_spacing_slips(diff: Comparison) -> int:
    """The places between two words at which only one side has a space, as in "Table1" or "f ( x )"."""
    text, layer, slips = diff.words, diff.page.words, 0
    for word, (before, other) in enumerate(pairwise(diff.ours.partner), 1):
        if before >= 0 and other == before + 1 and text.gaps[word] != layer.gaps[other]:
            ours, theirs = (_NOT_PRINTED.sub("", gap) for gap in (text.before(word), layer.before(other)))
            is_prose = not (diff.is_reworded(word) or enclosing(diff.page.math, layer.starts[other]))
            slips += is_prose and ours != theirs and ours.replace(" ", "") == theirs.replace(" ", "")
    return slips


def _spacing_matters(diff: Comparison, run: range, facing: range) -> bool:
    """Whether a space more or less makes other words or numbers, as in "not able" or "2 50"."""
    text, layer = diff.words, diff.page.words
    is_math = diff.is_reworded(run.start) or overlaps(diff.page.math, layer.span(facing))
    if is_math or diff.may_be_lost(facing.start):
        return False
    lines = [Words(line.text).keys for line in diff.page.block_at(facing.start)[0].lines]
    printed = layer.keys[facing.start : facing.stop]
    if any(upper[-1:] + lower[:1] == printed for upper, lower in pairwise(lines)):
        return False  # Nothing says whether a line's end parts two words.
    words, split = (text, run) if len(run) > len(facing) else (layer, facing)
    if all(map(is_number, printed)):
        thousands = (len(re.split("[.,]", words.keys[word])[0]) == 3 for word in split[1:])
        return not all(thousands)
    is_spaced = all(words.gaps[word] == " " for word in split[1:])
    return is_spaced and all(len(key) > 1 and is_word(key) for key in printed)


def _is_other_unit(diff: Comparison, word: int, other: int) -> bool:
    written, layer = diff.words.written(word), diff.page.words
    if written == (printed := layer.written(other)) or written.lower() != printed.lower():
        return False
    return other > 0 and is_number(layer.keys[other - 1]) and bool(_UNIT.fullmatch(printed))


def _is_struck_once(diff: Comparison, word: int, other: int) -> bool:
    text, layer = diff.words, diff.page.words
    if not (text.struck or layer.struck):
        return False
    return bool(enclosing(text.struck, text.starts[word])) != bool(
        enclosing(layer.struck, layer.starts[other])
    )
