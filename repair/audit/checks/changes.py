"""Words, numbers and signs that differ from the layer, where the pixels bear the layer out."""

import re
from collections import Counter
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from pagereader.boxes import enclose
from pagereader.lexicon import is_word
from pagereader.markdown.extents import enclosing, overlaps
from repair.audit.checks import omissions
from repair.audit.comparison import Comparison, Fault, quote_text
from repair.audit.differences import Difference, is_cell
from repair.audit.words import is_number
from repair.records import Kind

ORDER = 80
MAX_ASKED = 120
"""Differences of one page that are put to the pixels."""
MIN_LETTERS = 5
"""A shorter word is one slip away from too many others."""
LONG_WORD = 10
"""Letters from which two slips still leave only one word that was meant."""
EDGE = 10
"""Points."""
NEAR = 40
"""Characters within which a LaTeX command shows that words are part of a formula."""
_LATEX = re.compile(r"\\[A-Za-z]{2}|[\^_]\{")
_AUTHORS_MARKS = frozenset("@>[{—")
"""They open a citation or a remark that a person put in the place of the page's words."""
_CURRENCY = re.compile("[$€£¥]")


def check(diff: Comparison) -> Iterator[Fault]:
    if not diff.differences:
        return
    missing = {word for fault in omissions.check(diff) for word in fault.source or ()}
    for difference in diff.differences[:MAX_ASKED]:
        if (
            difference.edit
            and missing.isdisjoint(difference.theirs)
            and _is_certain(diff, difference)
            and diff.drawn_wording(difference) == "layer"
        ):
            yield _fault(diff, difference, *difference.edit)


def _is_certain(diff: Comparison, difference: Difference) -> bool:
    """Whether the edit is right if the layer is. It is not if words only moved, or are put in another way."""
    ours, theirs, text, layer = difference.ours, difference.theirs, diff.words, diff.page.words
    block = diff.page.block_at(difference.anchor)[0]
    if any(map(diff.may_be_lost, [difference.anchor, *theirs])):
        return False
    if block.kind == "formula" or _is_in_latex(diff, difference):
        return _is_digit_changed(diff, difference)
    is_label = any(map(layer.is_label, theirs)) or (not theirs and any(map(text.is_label, ours)))
    if is_label or any(map(diff.may_be_added, ours)) or _is_at_an_edge(diff, difference):
        return False
    if _is_slip_put_right(diff, difference) or _is_hyphenated(diff, difference):
        return False
    if ours and theirs:
        return _is_replaced(diff, ours, theirs)
    if ours:
        is_new = _is_spare(text.keys, ours, diff.spare[0], 0.6)
        is_new = is_new and (difference.is_enclosed or not diff.alignment.added.isdisjoint(ours))
        return is_new and (difference.is_enclosed or _has_no_room(diff, difference))
    if theirs:
        # Layout may have run a formula's number, which is a line of its own, into the paragraph beside it.
        alone = f"({layer.written(theirs.start)})"
        if len(theirs) == 1 and difference.is_enclosed and any(line.text == alone for line in block.lines):
            return False
        is_spare = difference.is_enclosed and _is_spare(layer.keys, theirs, diff.spare[1], 1)
        return is_spare or diff.alignment.lost.issuperset(theirs)
    # Accounts print a currency in a column of its own, which only a table keeps beside its amount.
    return (
        difference.is_enclosed
        or block.kind == "table"
        or not _CURRENCY.search(diff.text[slice(*difference.span)])
    )


def _is_replaced(diff: Comparison, ours: range, theirs: range) -> bool:
    text, layer = diff.words, diff.page.words
    written, printed = (
        "".join(text.keys[ours.start : ours.stop]),
        "".join(layer.keys[theirs.start : theirs.stop]),
    )
    if written == printed or (written.startswith(printed) and _is_cut_short(diff, theirs)):
        return False
    if _AUTHORS_MARKS.intersection(text.gaps[ours.start]).difference(layer.before(theirs.start)):
        return False
    return _is_spare(text.keys, ours, diff.spare[0]) and _is_spare(layer.keys, theirs, diff.spare[1])


def _is_cut_short(diff: Comparison, words: range) -> bool:
    """Whether the words end a block at the right margin, which may have cut a long address off."""
    (block, whole), page = diff.page.block_at(words.start), diff.page
    margin = max(other.box[2] for other in page.blocks)
    is_open = not page.words.before(words.stop).partition("\n")[0].strip("*_-")
    return (
        words.stop == whole.stop and is_open and bool(block.lines) and block.lines[-1].box[2] > margin - EDGE
    )


def _is_in_latex(diff: Comparison, difference: Difference) -> bool:
    """Also where its delimiters are broken."""
    start, end = difference.edit[0] if difference.edit else difference.span
    if overlaps(diff.reworded, (start, end)):
        return True
    near = range(max(0, start - NEAR), end + NEAR)
    strays = _LATEX.finditer(diff.text, near.start, near.stop)
    return any(not enclosing(diff.reworded, stray.start()) for stray in strays)


def _has_no_room(diff: Comparison, difference: Difference) -> bool:
    """Whether words at a line's end or in a cell can be neither drawn there nor a supplied heading."""
    ours, block = difference.ours, diff.page.block_at(difference.anchor)[0]
    if diff.drawn.may_hold(ours):
        return False
    if not is_cell(diff.words, ours):
        return True
    # A table that goes on from the page before has no header, so its rows are told by their lines.
    rows = [line for line in diff.words.lines(range(len(diff.words))) if is_cell(diff.words, line)]
    filled = [
        one.ours for one in diff.differences if one.ours and not one.theirs and is_cell(diff.words, one.ours)
    ]
    longer = [row for row in rows if any(cell.start in row for cell in filled)]
    return (
        all(map(is_number, diff.words.keys[ours.start : ours.stop]))
        and any(ours.start in row and any(diff.ours.paired[row.start : row.stop]) for row in longer)
        and len(longer) <= max(1, len(rows) / 2)  # A whole column more is one that a person worked out.
        and not any(enclose([block.box, image]) == block.box for image in diff.page.images)
    )


def _is_slip_put_right(diff: Comparison, difference: Difference) -> bool:
    """Whether the text only spells right what the author mistyped. No reader would want that undone."""
    ours, theirs, keys = difference.ours, difference.theirs, diff.page.words.keys
    if len(theirs) != 1 or len(ours) > 1:
        return False
    printed = keys[theirs.start]
    if not ours:  # A word typed twice.
        return printed in diff.words.keys[max(0, ours.start - 1) : ours.start + 1]
    key = diff.words.keys[ours.start]
    slips = 1 if len(key) < LONG_WORD else 2
    if len(key) < MIN_LETTERS or key[0] != printed[0] or OSA.distance(key, printed) > slips:
        return False
    if not printed.isalpha() or keys.count(printed) > max(1, keys.count(key)):
        return False  # What the page spells the same way twice is a term or a name.
    is_transposed = sorted(key) == sorted(printed)
    if is_word(printed):
        return is_transposed and keys.count(key) > keys.count(printed)
    # A rare name is one letter away from a common one, but seldom has its letters in another order.
    is_name = diff.words.written(ours.start)[0].isupper() and not diff.words.pause(ours.start)
    is_a_slip = not is_name or len(key) >= LONG_WORD or is_transposed
    return key in keys or (is_word(key) and is_a_slip)


def _is_hyphenated(diff: Comparison, difference: Difference) -> bool:
    """Whether the layer's words hold a hyphen that may only end a line."""
    layer, lines = diff.page.words, diff.page.block_at(difference.anchor)[0].lines
    halves = tuple(
        f"{layer.written(word - 1)}-" for word in difference.theirs[1:] if layer.before(word)[0:1] == "-"
    )
    return any(line.text.endswith(halves) for line in lines)


def _is_spare(keys: list[str], run: range, spare: Counter[str], share: float = 0.5) -> bool:
    return sum(keys[word] in spare for word in run) >= share * len(run)


def _is_digit_changed(diff: Comparison, difference: Difference) -> bool:
    """A formula's parts are drawn in another order than they are written, so there a place proves little."""
    if not len(difference.ours) == len(difference.theirs) == 1:
        return False
    (word,), (other,) = difference.ours, difference.theirs
    ours, theirs = diff.words.written(word), diff.page.words.written(other)
    return (
        ours[0].isdecimal()
        and theirs[0].isdecimal()
        and len(ours) == len(theirs) > 1
        and word in diff.alignment.added
        and other in diff.alignment.lost
    )


def _is_at_an_edge(diff: Comparison, difference: Difference) -> bool:
    """A converter may keep the two halves of a word or a sentence together, on either page."""
    ours, theirs, layer = difference.ours, difference.theirs, diff.page.words
    if not (ours or theirs):
        return False
    if ours.start == 0:
        return layer.written(min(theirs.start, len(layer) - 1))[0].islower()
    is_unfinished = layer.before(theirs.stop).partition("\n")[0] in ("", "-", ",")
    return ours.stop == len(diff.words) and is_unfinished and layer.written(theirs.stop - 1).islower()


def _fault(diff: Comparison, difference: Difference, span: tuple[int, int], fix: str) -> Fault:
    ours, theirs, text, layer = difference.ours, difference.theirs, diff.words, diff.page.words
    keys = [*text.keys[ours.start : ours.stop], *layer.keys[theirs.start : theirs.stop]]
    kind: Kind = "changed_number" if all(map(is_number, keys)) else "changed_word"
    if ours and theirs:
        written, printed = diff.text[slice(*span)], fix
    else:  # The words on both sides show where it is.
        start = (
            text.starts[ours.start - 1] if ours.start and span[0] == text.ends[ours.start - 1] else span[0]
        )
        end = text.ends[ours.stop] if ours.stop < len(text) and span[1] == text.starts[ours.stop] else span[1]
        written, printed = diff.text[start:end], diff.text[start : span[0]] + fix + diff.text[span[1] : end]
    message = f"The text has {quote_text(written)} where the page has {quote_text(printed)}."
    if not printed.strip():
        message = f"The text has {quote_text(written)} where the page has nothing."
    if ours and not theirs and text.is_passage(ours):
        kind, message = (
            "invention",
            f"{quote_text(diff.text[slice(*text.clinging(ours))])} is not on the page.",
        )
    source = theirs or range(difference.anchor, difference.anchor + 1)
    return Fault(kind, message, span, max(1, len(ours), len(theirs)), source, fix)
