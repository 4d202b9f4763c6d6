"""A page's text as the audit sees it, and the way back from there into the document."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from msgspec.structs import replace
from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from pagereader.markdown.extents import Edit, Extent
from repair.documents.boundaries import without
from repair.documents.records import PagePart

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_FIGURE = re.compile(r"!\[[^\[\]]*+\]\([^()\s]++\)")
_LINE_ENDS = "\r\n"
_TOKEN = re.compile(r"\s*\S+|\s+")
MIN_STAYING = 3
"""Fewer words in a row agree by chance."""


class Excerpt:
    """`text` has plain line ends, and neither comments nor space at its ends."""

    def __init__(self, document: str, part: PagePart, newline: str, gap: int) -> None:
        """New text takes `newline`, and `gap` of them part it from a neighbouring page."""
        self._document, self._part, self._newline, self._gap = document, part, newline, gap
        # A piece ends before each CRLF's line feed, so that one character here is one or two there.
        self._pieces: list[Extent] = []
        for start, end in part.visible:
            while (pair := document.find("\r\n", start, end)) >= 0:
                self._pieces.append((start, pair + 1))
                start = pair + 2
            self._pieces.append((start, end))
        self._firsts = list(accumulate((end - start for start, end in self._pieces), initial=0))
        whole = "".join(document[start:end] for start, end in self._pieces).replace("\r", "\n")
        self.text = whole.strip()
        self._margin = len(whole) - len(whole.lstrip())

    def locate(self, span: Extent) -> Extent:
        """A span of `text` as offsets in the document."""
        if not self.text:
            is_bare = self._part.visible == [(self._part.start, self._part.end)]
            place = self._part.start if is_bare else self._part.end  # After any comment.
            return place, place
        start, end = (min(at, len(self.text)) for at in span)
        first = self._offset(start) if start < len(self.text) else self._offset(start - 1) + 1
        if start == end:
            return first, first
        last = self._offset(end - 1)
        return first, last + 1 + self._document.startswith("\r\n", last)

    def without(self, spans: Iterable[Extent]) -> "Excerpt":
        """The page with some ordered spans of `text` hidden, so that edits leave them be."""
        visible = without(self._part.visible, [self.locate(span) for span in spans])
        return Excerpt(self._document, replace(self._part, visible=visible), self._newline, self._gap)

    def edits(self, text: str) -> list[Edit]:
        """The least that turns the page into `text`. Comments and links to figures stay."""
        figures = dict.fromkeys(figure for figure in _FIGURE.findall(self.text) if figure not in text)
        text = "\n\n".join(filter(None, [text, *figures]))
        edits = []
        for start, end, new, _ in _differences(self.text, text):
            if "\n" in self.text[start:end] and len(list(self._cuts(*self.locate((start, end))))) > 1:
                start, end, new = self._whole_lines(start, end, new)
            low, high = self.locate((start, end))
            if " " in new or not self.text:  # More than a corrected word: it must not run into a neighbour.
                new = self._parting(low, -1) * (start == 0) + new
                new += self._parting(high, 1) * (end == len(self.text))
            cuts = self._cuts(low, high) if text else self._cuts(low, self._part.end)
            edits += [Edit(low, low, new.replace("\n", self._newline)), *(Edit(*cut, "") for cut in cuts)]
        return edits

    def _whole_lines(self, start: int, end: int, new: str) -> tuple[int, int, str]:
        """The same edit, widened so that no hidden line ends up in the middle of a new one."""
        first = self.text.rfind("\n", 0, start) + 1
        last = end if self.text[end - 1] == "\n" and new.endswith("\n") else f"{self.text}\n".index("\n", end)
        return first, last, self.text[first:start] + new + self.text[end:last]

    def _offset(self, index: int) -> int:
        piece = bisect_right(self._firsts, index + self._margin) - 1
        return self._pieces[piece][0] + index + self._margin - self._firsts[piece]

    def _cuts(self, low: int, high: int) -> Iterator[Extent]:
        """What the audit saw between two offsets. A line that it did not see keeps the line end before it."""
        for start, end in self._part.visible:
            start = max(start, low)
            if start < min(end, high):
                is_before_hidden = end <= high and end != self._part.end
                kept = len(self._document[start:end].rstrip(_LINE_ENDS))
                yield start, start + kept if is_before_hidden else min(end, high)

    def _parting(self, offset: int, direction: int) -> str:
        """The line ends that are lacking on one side of `offset`."""
        reach = 4 * self._gap
        side = (
            self._document[offset : offset + reach]
            if direction > 0
            else self._document[max(0, offset - reach) : offset][::-1]
        )
        if not side:  # A file ends with a line end, and a record does not.
            return "\n" * (direction > 0 and not self.text) * (self._gap - 1)
        if not side.strip() and len(side) < reach:
            return ""
        blank = side[: len(side) - len(side.lstrip())]
        return "\n" * (self._gap - max(blank.count("\n"), blank.count("\r")))


def _differences(old: str, new: str) -> Iterator[Edit]:
    """Found line by line, then narrowed to the character."""
    old_lines, new_lines = _LINE.findall(old), _LINE.findall(new)
    old_at, new_at = (list(accumulate(map(len, lines), initial=0)) for lines in (old_lines, new_lines))
    blocks = Levenshtein.opcodes(old_lines, new_lines).as_matching_blocks()
    old_line = new_line = 0
    for block in blocks:
        start, gone = old_at[old_line], old[old_at[old_line] : old_at[block.a]]
        come = new[new_at[new_line] : new_at[block.b]]
        if block.a - old_line == block.b - new_line:
            for line, other in zip(range(old_line, block.a), new_lines[new_line : block.b], strict=True):
                yield from _by_word(old_at[line], old_lines[line], other)
        else:
            yield from _narrowed(start, gone, come)
        old_line, new_line = block.a + block.size, block.b + block.size


def _by_word(start: int, gone: str, come: str) -> Iterator[Edit]:
    """Stretches that stay divide a line's edit, so that what is hidden in them keeps its place."""
    old, new = _TOKEN.findall(gone), _TOKEN.findall(come)
    old_at, new_at = (list(accumulate(map(len, tokens), initial=0)) for tokens in (old, new))
    at = other = 0
    for block in Levenshtein.opcodes(old, new).as_matching_blocks():
        if not 0 < block.size < MIN_STAYING:
            yield from _narrowed(start + at, gone[at : old_at[block.a]], come[other : new_at[block.b]])
            at, other = old_at[block.a + block.size], new_at[block.b + block.size]


def _narrowed(start: int, gone: str, come: str) -> Iterator[Edit]:
    if gone != come:
        head = Prefix.similarity(gone, come)
        tail = Postfix.similarity(gone[head:], come[head:])
        yield Edit(start + head, start + len(gone) - tail, come[head : len(come) - tail])
