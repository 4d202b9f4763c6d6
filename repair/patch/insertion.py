"""Puts missing text in at its place."""

import re

from pagereader.markdown.extents import Edit, enclosing
from repair.audit.checks.omissions import place_of
from repair.audit.comparison import Comparison
from repair.patch.donors import Excerpt

MAX_DEBRIS = 3
"""Words in the place of a missing passage that can only be what is left of it."""


def insert(diff: Comparison, piece: range, excerpt: Excerpt) -> Edit:
    """`piece` is the words of the layer that `excerpt` stands for."""
    layer, whole = diff.page.words, diff.page.block_at(piece.start)[1]
    if excerpt.is_whole_block:
        piece = whole
    follows = piece.start > whole.start and diff.theirs.paired[piece.start - 1]
    precedes = piece.stop < whole.stop and diff.theirs.paired[piece.stop]
    if follows and layer.pause(piece.start) < 2:
        return _after(diff, piece, excerpt)
    if precedes and layer.pause(piece.stop) < 2:
        start = _unbroken(diff, diff.theirs.partner[piece.stop])[0]
        return Edit(start, start, excerpt.text + _space(layer.before(piece.stop)), excerpt.engine)
    position = place_of(diff, piece)
    if position == 0:
        return Edit(0, 0, excerpt.text + "\n\n", excerpt.engine)
    if precedes and not follows:  # The first items of a list go in above the item that is there.
        position = diff.text.rfind("\n", 0, diff.words.starts[diff.theirs.partner[piece.stop]]) + 1
        return Edit(position, position, excerpt.text + "\n", excerpt.engine)
    is_item = follows and layer.pause(piece.start) == 2
    if not is_item and (line_end := _line_end_before_next_block(diff, piece, position)):
        return Edit(line_end, line_end, f"\n\n{excerpt.text}\n", excerpt.engine)
    position = end_of_block(diff, position, "\n" if is_item else "\n\n")
    return Edit(position, position, ("\n" if is_item else "\n\n") + excerpt.text, excerpt.engine)


def _line_end_before_next_block(diff: Comparison, piece: range, position: int) -> int | None:
    """Plain extractors put no blank line between blocks, so there the place is between two lines."""
    if piece.stop == len(diff.theirs.paired) or not diff.theirs.paired[piece.stop]:
        return None
    line_end = end_of_block(diff, position, "\n")
    following = diff.words.starts[diff.theirs.partner[piece.stop]]
    return line_end if line_end < following and diff.text.count("\n", line_end, following) == 1 else None


def end_of_block(diff: Comparison, position: int, separator: str) -> int:
    """The first `separator` from `position` on that is in no table or formula."""
    extents = sorted([*diff.reworded, *((table.start, table.end) for table in diff.tables)])
    text = diff.text.rstrip()
    while True:
        found = min(at for at in (text.find(separator, position), len(text)) if at >= 0)
        inside = enclosing(extents, found)
        if not inside or found == len(text):
            return found
        position = inside[1]


def _after(diff: Comparison, piece: range, excerpt: Excerpt) -> Edit:
    """Continues the sentence or paragraph of the word before."""
    word = diff.theirs.partner[piece.start - 1]
    end = _unbroken(diff, word)[1]
    debris = _debris(diff, word, piece)
    if debris:
        return Edit(*diff.words.clinging(debris), excerpt.text, excerpt.engine)
    # A text that was cut off lacks the comma or full stop after its last word too.
    layer = diff.page.words
    between = layer.text[layer.ends[piece.start - 1] : layer.clinging(piece)[0]]
    present = diff.text[diff.words.ends[word] : end].strip()
    between = "".join(char for char in between if char.isspace() or char not in present)
    return Edit(end, end, re.sub(r"\s+", " ", between) + excerpt.text, excerpt.engine)


def _debris(diff: Comparison, word: int, piece: range) -> range | None:
    """The few words after `word` that stand for the passage: a paraphrase, or its start cut in half."""
    run = next(iter(diff.ours.runs(word + 1, word + MAX_DEBRIS + 2)), None)
    if not run or run.start != word + 1 or len(run) > MAX_DEBRIS or any(map(diff.is_reworded, (word, *run))):
        return None
    ours = "".join(diff.words.keys[run.start : run.stop])
    is_start = "".join(diff.page.words.keys[piece.start : piece.start + MAX_DEBRIS]).startswith(ours)
    is_inside = all(diff.words.pause(at) < 2 for at in range(run.start, run.stop + 1))
    return run if is_start or (is_inside and diff.ours.facing(run, diff.theirs) == piece) else None


def _unbroken(diff: Comparison, word: int) -> tuple[int, int]:
    start, end = diff.words.clinging(range(word, word + 1))
    formula = enclosing(diff.reworded, diff.words.starts[word]) or (start, end)
    return min(start, formula[0]), max(end, formula[1])


def _space(gap: str) -> str:
    return " " if any(map(str.isspace, gap)) else ""
