"""Asks the page's pixels which of two wordings they show. A font's map can be wrong, and so can a model."""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import Literal
from weakref import WeakKeyDictionary

from rapidfuzz.distance import Levenshtein

from pagereader.blocks import Box, Line
from pagereader.folding import fold
from pagereader.markdown.extents import Extent
from repair.audit.reference import Reference
from repair.audit.signs import SIGNS, plain_signs

Wording = Literal["layer", "text", "unclear"]

MAX_LINES = 40
"""Lines of one page that are read, at about 50 ms each. A text that differs in more has greater faults."""
CONTEXTS = ((24, 24), (24, 0), (0, 24), (6, 6), (6, 0), (0, 6), (2, 0), (0, 2), (0, 0))
"""Characters on each side by which words are found in their line. A cell's neighbours are in other lines."""
_KEPT = f"{SIGNS}-()"
_MERE_PUNCTUATION = re.compile(r"[.,(-](?!\d)(?![$€£¥]\d)|(?<!\d)[.,)]")
_LOOK_ALIKES = str.maketrans("1i0", "llo")
_readings: WeakKeyDictionary[object, dict[Box, str]] = WeakKeyDictionary()


def drawn_wording(page: Reference, anchor: int, printed: Extent, written: str) -> Wording:
    """Whether the layer's text at `printed`, in the block of the word `anchor`, is drawn, or `written` is.

    A reading of the line takes a side only if it agrees with that side wherever the two differ.
    """
    # Where OCR wrote the page's words, `Disputes` looks again at each fault.
    if page.second_look is None or not page.is_in_the_layer(range(anchor, anchor + 1)):
        return "layer"
    block, whole = page.block_at(anchor)
    start, end = page.words.clinging(whole)
    bare = page.words.bare
    before, inside, after = (
        _comparable(bare[slice(*extent)])
        for extent in (
            (max(start, printed[0] - 200), printed[0]),
            printed,
            (printed[1], min(end, printed[1] + 200)),
        )
    )
    texts = [_comparable(line.text).removesuffix("-") for line in block.lines]
    joined, ends = "".join(texts), list(accumulate(map(len, texts)))
    at = _find(joined, before, inside, after)
    if at is None:
        return "unclear"
    reach = 0 if inside else 1  # Between two lines, both are read.
    first = bisect_right(ends, max(0, at - reach))
    last = min(len(ends) - 1, bisect_right(ends, at + len(inside) - 1 + reach))
    head, tail = joined[ends[first] - len(texts[first]) : at], joined[at + len(inside) : ends[last]]
    reading = _read(page, block.lines[first : last + 1])
    if reading is None:
        return "unclear"
    wordings = [
        _MERE_PUNCTUATION.sub("", each)
        for each in (head + inside + tail, head + _comparable(written) + tail, reading)
    ]
    if _side(*wordings) == "layer":
        return "layer"
    # OCR is no judge of "O" against "0": such a slip neither clears the text nor spoils a reading.
    return _side(*(each.translate(_LOOK_ALIKES) for each in wordings))


def _side(layer: str, text: str, read: str) -> Wording:
    apart = Levenshtein.distance(layer, text)
    lead = Levenshtein.distance(read, text) - Levenshtein.distance(read, layer)
    if not apart or abs(lead) < apart or not read:
        return "unclear"
    return "layer" if lead > 0 else "text"


def is_drawn(page: Reference, words: range) -> bool:
    """Whether the pixels show these words of the layer, letter for letter."""
    return drawn_wording(page, words.start, page.words.span(words), "") == "layer"


def _find(joined: str, before: str, inside: str, after: str) -> int | None:
    for left, right in CONTEXTS:
        lead = before[-left:] if left else ""
        wanted = lead + inside + after[:right]
        if wanted and (at := joined.find(wanted)) >= 0:
            return at + len(lead)
    return None


def _read(page: Reference, lines: list[Line]) -> str | None:
    assert page.second_look
    readings = _readings.setdefault(page.second_look, {})
    for line in lines:
        if line.box not in readings:
            if len(readings) >= MAX_LINES:
                return None
            readings[line.box] = page.second_look.read(_with_margins(line.box)).text
    return "".join(_comparable(readings[line.box]).removesuffix("-") for line in lines)


def _with_margins(box: Box) -> Box:
    """Room for a sign at the line's end that is drawn and that the layer lacks."""
    left, top, right, bottom = box
    margin = 0.7 * (bottom - top) if right - left > bottom - top else 0
    return left - margin, top, right + margin, bottom


def _comparable(text: str) -> str:
    return "".join(char if char in _KEPT else fold(char) for char in plain_signs(text))
