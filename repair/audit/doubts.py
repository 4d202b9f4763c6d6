"""Differences between a text and its page that are too unclear to be faults, and that deny it `verified`."""

from collections.abc import Iterator
from typing import NamedTuple

from pagereader.markdown.extents import enclosing, overlaps
from repair.audit.checks.omissions import BESIDE
from repair.audit.comparison import Comparison, quote, quote_text
from repair.audit.differences import Difference
from repair.audit.variants import find_variants
from repair.audit.words import is_lexical, is_number, runs_of

MAX_ASKED = 12
"""Differences that are put to the pixels in the hope of clearing the text."""


class Doubt(NamedTuple):
    message: str
    """A clause."""
    ours: range
    theirs: range
    """The words of the text and of the layer. Either may be empty."""


def doubts(diff: Comparison) -> Iterator[Doubt]:
    """Empty if every visible word of the layer is in the text, and the text adds nothing. It is lazy."""
    text, layer = diff.words, diff.page.words
    cleared, cleared_theirs = set[int](), set[int]()
    for number, difference in enumerate(one for one in diff.differences if _matters(diff, one)):
        cleared.update(difference.ours)
        cleared_theirs.update(difference.theirs)
        if number >= MAX_ASKED or diff.drawn_wording(difference) != "text":
            yield Doubt(_message(diff, difference), difference.ours, difference.theirs)
    lost = (word for word in diff.alignment.lost - cleared_theirs if not diff.may_be_lost(word))
    for run in runs_of(word for word in lost if not _is_a_symbol(diff, word)):
        yield Doubt(f"the text lacks {quote(layer, run)}", range(0), run)
    for run in runs_of(word for word in diff.alignment.added - cleared if not diff.may_be_added(word)):
        yield Doubt(f"nothing on the page bears out {quote(text, run)}", run, range(0))
    for run, facing in find_variants(diff):
        written, printed = diff.text[slice(*text.clinging(run))], layer.text[slice(*layer.clinging(facing))]
        yield Doubt(_versus(written, printed), run, facing)


def _matters(diff: Comparison, difference: Difference) -> bool:
    ours = [word for word in difference.ours if not diff.may_be_added(word)]
    theirs = [
        word for word in difference.theirs if not diff.may_be_lost(word) and not _is_a_symbol(diff, word)
    ]
    if diff.may_be_lost(difference.anchor):
        return False
    if not difference.ours and not difference.theirs:
        return not overlaps(diff.reworded, (difference.span[0] - 1, difference.span[1] + 1))
    if ours and theirs:
        return True
    # Words that are elsewhere in the text are in another order, which tells only within a sentence or a row.
    keys = [*(diff.words.keys[word] for word in ours), *(diff.page.words.keys[word] for word in theirs)]
    is_unpaired = not diff.alignment.added.isdisjoint(ours) or not diff.alignment.lost.isdisjoint(theirs)
    is_by_a_formula = overlaps(diff.math, (difference.span[0] - BESIDE, difference.span[1] + BESIDE))
    return is_unpaired or (bool(keys) and difference.is_enclosed and not is_by_a_formula)


def _is_a_symbol(diff: Comparison, word: int) -> bool:
    """LaTeX names much of what a layer has as stray letters."""
    key = diff.page.words.keys[word]
    if enclosing(diff.page.math, diff.page.words.starts[word]):
        return True  # Formulas are compared as such.
    if not diff.math or is_number(key):
        return False
    return (
        not is_lexical(key)
        or (not key.isascii() and len(key) < 4)
        or diff.page.block_at(word)[0].kind == "formula"
    )


def _message(diff: Comparison, difference: Difference) -> str:
    written, printed = diff.text[slice(*difference.span)], diff.page.words.text[slice(*difference.printed)]
    if not difference.ours and not difference.theirs:
        anchor = range(difference.anchor, difference.anchor + 1)
        return f"a sign beside {quote(diff.page.words, anchor)} differs from the text layer's"
    if not written or not printed:
        return (
            f"nothing on the page bears out {quote_text(written)}"
            if written
            else f"the text lacks {quote_text(printed)}"
        )
    return _versus(written, printed)


def _versus(written: str, printed: str) -> str:
    return f"the text has {quote_text(written)} where the text layer has {quote_text(printed)}"
