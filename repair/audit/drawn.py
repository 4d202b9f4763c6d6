"""Measures a text against the length of the drawn lines that nothing could read."""

from functools import cached_property

from pagereader.blocks import Box
from pagereader.markdown.extents import enclosing
from pagereader.markdown.parsing import find_images
from repair.audit.alignment import Side
from repair.audit.reference import Reference

LETTERS_PER_SQUARE = 1.8
"""Letters in a stretch of line as long as it is high."""
LETTERS_PER_WORD = 5
LEAST_VOLUME, MOST_VOLUME = 0.45, 3.0
"""Bounds on the text's length, as a share of what the lines hold. Handwriting varies this much."""
WHOLE_VOLUME = 0.85
"""The share from which a text that was cut off can still be all of the page."""


def letters(keys: list[str]) -> int:
    """An Indic syllable or a CJK character is as wide as two Latin letters."""
    return sum(len(key) * (2 if "\u0900" <= key < "\u0e00" or key >= "\u2e80" else 1) for key in keys)


def room_in(line: Box) -> float:
    """About how many letters a line holds."""
    thin, long = sorted((line[2] - line[0], line[3] - line[1]))
    return LETTERS_PER_SQUARE * long / max(thin, 1)


def expected_letters(page: Reference) -> float:
    return sum(map(room_in, page.unread))


class Drawn:
    """A page's unread lines beside a text."""

    def __init__(self, page: Reference, ours: Side, theirs: Side) -> None:
        self._page, self._ours, self._theirs = page, ours, theirs
        self._keys = ours.words.keys
        self.expected = expected_letters(page)

    @cached_property
    def written(self) -> int:
        """How many letters the text has beyond those of the layer."""
        images, starts = find_images(self._ours.words.text), self._ours.words.starts
        words = (word for run in self._ours.runs() for word in run)
        return letters(
            [self._keys[word] for word in words if not (images and enclosing(images, starts[word]))]
        )

    def may_hold(self, run: range) -> bool:
        """Whether unpaired words may be a reading of the lines, and so no invention."""
        unread = self._page.drawn_lines
        if not unread or not self._page.is_exact:
            return bool(unread)
        if self._page.lines:
            return False  # The checks' faults are weighed afterwards, line by line.
        facing = self._ours.facing(run, self._theirs)
        if facing is not None and facing.start and facing.stop in self._page.block_at(facing.start - 1)[1]:
            return False  # No picture stands in the middle of a paragraph.
        return letters(self._keys[run.start : run.stop]) <= MOST_VOLUME * sum(map(room_in, unread))

    def needs(self, words: range) -> bool:
        """Whether the lines hold clearly more than the text would without these words, and room for them."""
        if not self._page.unread:
            return False
        without = self.written - letters(self._keys[words.start : words.stop])
        return without < WHOLE_VOLUME * self.expected and WHOLE_VOLUME * self.written <= self.expected
