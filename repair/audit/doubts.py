"""Differences between a text and its page that are too unclear to be faults, and that deny it `verified`."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pagereader.lexicon import is_word
from pagereader.markdown.extents import enclosing, overlaps
from repair.audit.comparison import Comparison, quote, quote_text
from repair.audit.differences import Difference
from repair.audit.words import Words, is_number, is_telling, runs_of

MAX_ASKED = 12
"""Differences that are put to the pixels in the hope of clearing the text."""


class Doubt(NamedTuple):
    message: str
    """A clause."""
    ours: range
    theirs: range
    """The words of the text and of the layer. Either may be empty."""


def doubts(seen: Comparison) -> Iterator[Doubt]:
    """Empty if every visible word of the layer is in the text, and the text adds nothing. It is lazy."""
    text, layer = seen.words, seen.page.words
    cleared, cleared_theirs = set[int](), set[int]()
    for number, difference in enumerate(one for one in seen.differences if _matters(seen, one)):
        cleared.update(difference.ours)
        cleared_theirs.update(difference.theirs)
        if number >= MAX_ASKED or seen.shows(difference) != "text":
            yield Doubt(_message(seen, difference), difference.ours, difference.theirs)
    lost = (word for word in seen.alignment.lost - cleared_theirs if not seen.may_be_lost(word))
    for run in runs_of(word for word in lost if not _is_a_symbol(seen, word)):
        yield Doubt(f"the text lacks {quote(layer, run)}", range(0), run)
    for run in runs_of(word for word in seen.alignment.added - cleared if not seen.may_be_added(word)):
        yield Doubt(f"nothing on the page bears out {quote(text, run)}", run, range(0))
    for run, facing in seen.alignment.respaced:
        if _spacing_matters(seen, run, facing):
            message = f"the text has {quote(text, run)} where the text layer has {quote(layer, facing)}"
            yield Doubt(message, run, facing)


def _spacing_matters(seen: Comparison, run: range, facing: range) -> bool:
    """Whether a space more or less makes other words or numbers, as in "not able" or "2 50"."""
    text, layer = seen.words, seen.page.words
    is_math = seen.is_reworded(run.start) or overlaps(seen.page.math, layer.span(facing))
    if is_math or seen.may_be_lost(facing.start):
        return False
    lines = [Words(line.text).keys for line in seen.page.block_at(facing.start)[0].lines]
    printed = layer.keys[facing.start : facing.stop]
    if any(upper[-1:] + lower[:1] == printed for upper, lower in pairwise(lines)):
        return False  # Nothing says whether a line's end parts two words.
    words, split = (text, run) if len(run) > len(facing) else (layer, facing)
    if all(map(is_number, printed)):
        thousands = (len(re.split("[.,]", words.keys[word])[0]) == 3 for word in split[1:])
        return not all(thousands)
    is_spaced = all(words.gaps[word] == " " for word in split[1:])
    return is_spaced and all(len(key) > 1 and is_word(key) for key in printed)


def _matters(seen: Comparison, difference: Difference) -> bool:
    ours = [word for word in difference.ours if not seen.may_be_added(word)]
    theirs = [
        word for word in difference.theirs if not seen.may_be_lost(word) and not _is_a_symbol(seen, word)
    ]
    if seen.may_be_lost(difference.anchor):
        return False
    if not difference.ours and not difference.theirs:
        return not overlaps(seen.reworded, (difference.span[0] - 1, difference.span[1] + 1))
    if ours and theirs:
        return True
    # Words that are elsewhere in the text are in another order, which tells only within a sentence or a row.
    keys = [*(seen.words.keys[word] for word in ours), *(seen.page.words.keys[word] for word in theirs)]
    is_unpaired = not seen.alignment.added.isdisjoint(ours) or not seen.alignment.lost.isdisjoint(theirs)
    return is_unpaired or (bool(keys) and difference.is_enclosed and not seen.math)


def _is_a_symbol(seen: Comparison, word: int) -> bool:
    """LaTeX names much of what a layer has as stray letters."""
    key = seen.page.words.keys[word]
    if enclosing(seen.page.math, seen.page.words.starts[word]):
        return True  # Formulas are compared as such.
    if not seen.math or is_number(key):
        return False
    return (
        not is_telling(key)
        or (not key.isascii() and len(key) < 4)
        or seen.page.block_at(word)[0].kind == "formula"
    )


def _message(seen: Comparison, difference: Difference) -> str:
    written, printed = seen.text[slice(*difference.span)], seen.page.words.text[slice(*difference.printed)]
    if not difference.ours and not difference.theirs:
        anchor = range(difference.anchor, difference.anchor + 1)
        return f"a sign beside {quote(seen.page.words, anchor)} differs from the text layer's"
    if not written or not printed:
        return (
            f"nothing on the page bears out {quote_text(written)}"
            if written
            else f"the text lacks {quote_text(printed)}"
        )
    return f"the text has {quote_text(written)} where the text layer has {quote_text(printed)}"
