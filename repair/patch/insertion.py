"""Puts missing text in at its place."""

import re

from pagereader.markdown.extents import Edit, enclosing
from repair.audit.checks.omissions import place_of
from repair.audit.comparison import Comparison
from repair.patch.donors import Gift

MAX_DEBRIS = 3
"""Words in the place of a missing passage that can only be what is left of it."""


def insert(seen: Comparison, piece: range, gift: Gift) -> Edit:
    """`piece` is the words of the layer that `gift` stands for."""
    layer, whole = seen.page.words, seen.page.block_at(piece.start)[1]
    if gift.is_whole_block:
        piece = whole
    follows = piece.start > whole.start and seen.theirs.paired[piece.start - 1]
    precedes = piece.stop < whole.stop and seen.theirs.paired[piece.stop]
    if follows and layer.pause(piece.start) < 2:
        return _after(seen, piece, gift)
    if precedes and layer.pause(piece.stop) < 2:
        start = _unbroken(seen, seen.theirs.partner[piece.stop])[0]
        return Edit(start, start, gift.text + _space(layer.before(piece.stop)), gift.engine)
    position = place_of(seen, piece)
    if position == 0:
        return Edit(0, 0, gift.text + "\n\n", gift.engine)
    if precedes and not follows:  # The first items of a list go in above the item that is there.
        position = seen.text.rfind("\n", 0, seen.words.starts[seen.theirs.partner[piece.stop]]) + 1
        return Edit(position, position, gift.text + "\n", gift.engine)
    is_item = follows and layer.pause(piece.start) == 2
    if not is_item and (line_end := _line_end_before_next_block(seen, piece, position)):
        return Edit(line_end, line_end, f"\n\n{gift.text}\n", gift.engine)
    position = end_of_block(seen, position, "\n" if is_item else "\n\n")
    return Edit(position, position, ("\n" if is_item else "\n\n") + gift.text, gift.engine)


def _line_end_before_next_block(seen: Comparison, piece: range, position: int) -> int | None:
    """Plain extractors put no blank line between blocks, so there the place is between two lines."""
    if piece.stop == len(seen.theirs.paired) or not seen.theirs.paired[piece.stop]:
        return None
    line_end = end_of_block(seen, position, "\n")
    following = seen.words.starts[seen.theirs.partner[piece.stop]]
    return line_end if line_end < following and seen.text.count("\n", line_end, following) == 1 else None


def end_of_block(seen: Comparison, position: int, separator: str) -> int:
    """The first `separator` from `position` on that is in no table or formula."""
    extents = sorted([*seen.reworded, *((table.start, table.end) for table in seen.tables)])
    text = seen.text.rstrip()
    while True:
        found = min(at for at in (text.find(separator, position), len(text)) if at >= 0)
        inside = enclosing(extents, found)
        if not inside or found == len(text):
            return found
        position = inside[1]


def _after(seen: Comparison, piece: range, gift: Gift) -> Edit:
    """Continues the sentence or paragraph of the word before."""
    word = seen.theirs.partner[piece.start - 1]
    end = _unbroken(seen, word)[1]
    debris = _debris(seen, word, piece)
    if debris:
        return Edit(*seen.words.clinging(debris), gift.text, gift.engine)
    # A text that was cut off lacks the comma or full stop after its last word too.
    layer = seen.page.words
    between = layer.text[layer.ends[piece.start - 1] : layer.clinging(piece)[0]]
    present = seen.text[seen.words.ends[word] : end].strip()
    between = "".join(char for char in between if char.isspace() or char not in present)
    return Edit(end, end, re.sub(r"\s+", " ", between) + gift.text, gift.engine)


def _debris(seen: Comparison, word: int, piece: range) -> range | None:
    """The few words after `word` that stand for the passage: a paraphrase, or its start cut in half."""
    run = next(iter(seen.ours.runs(word + 1, word + MAX_DEBRIS + 2)), None)
    if not run or run.start != word + 1 or len(run) > MAX_DEBRIS or any(map(seen.is_reworded, (word, *run))):
        return None
    ours = "".join(seen.words.keys[run.start : run.stop])
    is_start = "".join(seen.page.words.keys[piece.start : piece.start + MAX_DEBRIS]).startswith(ours)
    is_inside = all(seen.words.pause(at) < 2 for at in range(run.start, run.stop + 1))
    return run if is_start or (is_inside and seen.ours.facing(run, seen.theirs) == piece) else None


def _unbroken(seen: Comparison, word: int) -> tuple[int, int]:
    start, end = seen.words.clinging(range(word, word + 1))
    formula = enclosing(seen.reworded, seen.words.starts[word]) or (start, end)
    return min(start, formula[0]), max(end, formula[1])


def _space(gap: str) -> str:
    return " " if any(map(str.isspace, gap)) else ""
