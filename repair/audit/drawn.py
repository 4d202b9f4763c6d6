"""Measures a text against lines that are drawn but not in the layer: their length, and OCR's samples."""

from functools import cached_property

from rapidfuzz import fuzz

from pagereader.blocks import Box, Line
from pagereader.markdown.extents import enclosing
from pagereader.markdown.parsing import find_images
from repair.audit.alignment import Side
from repair.audit.reference import Reference
from repair.audit.words import Words

LETTERS_PER_SQUARE = 1.8
"""Letters in a stretch of line as long as it is high, where no sample shows the page's own figure."""
LETTERS_PER_WORD = 5
ROUGH_VOLUMES = (0.45, 3.0)
"""Bounds on the text's length, as a share of what the lines hold. Handwriting varies this much."""
SAMPLED_VOLUMES = (0.6, 1.7)
"""The same where samples give the page's own figure. Whole pages of print lie between 0.67 and 1.2."""
WHOLE_VOLUME = 0.85
"""The share from which a text that was cut off can still be all of the page."""
MIN_SAMPLE_LETTERS = 12
"""A shorter sample matches any page by chance."""
SAME_LINE = 68
"""Similarity in percent. Misread copies of a line score above it, and other lines below."""
MIN_WITNESSES = 3
"""Samples that can speak for a whole page."""
LETTERHEAD = 0.3
"""Share of the page's height in which lines above all the text that was converted may be a letterhead."""


def letters(keys: list[str]) -> int:
    """An Indic syllable or a CJK character is as wide as two Latin letters."""
    return sum(len(key) * (2 if "\u0900" <= key < "\u0e00" or key >= "\u2e80" else 1) for key in keys)


def _squares(box: Box) -> float:
    thin, long = sorted((box[2] - box[0], box[3] - box[1]))
    return long / max(thin, 1)


def volumes(page: Reference) -> tuple[float, float]:
    return SAMPLED_VOLUMES if len(page.samples) >= MIN_WITNESSES else ROUGH_VOLUMES


def expected_letters(page: Reference) -> float:
    """About how many letters the unread lines hold."""
    samples, rate = page.samples, LETTERS_PER_SQUARE
    if len(samples) >= MIN_WITNESSES:
        squares = sum(_squares(line.box) for line in samples)
        rate = sum(letters(Words(line.text).keys) for line in samples) / max(squares, 1)
    return rate * sum(map(_squares, page.unread))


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

    @cached_property
    def found(self) -> list[Line]:
        return self.samples_in(range(len(self._keys)))

    @cached_property
    def missing(self) -> list[Line]:
        """The samples that the text lacks and should have: not those of a letterhead or of furniture."""
        top = min([LETTERHEAD * self._page.height, *(line.box[1] for line in self.found)])
        lacking = (line for line, _ in self._samples if line not in self.found)
        return [line for line in lacking if line.box in self._page.unread and line.box[1] >= top]

    @cached_property
    def _samples(self) -> list[tuple[Line, str]]:
        samples = ((line, Words(line.text).keys) for line in self._page.samples)
        return [(line, "".join(keys)) for line, keys in samples if letters(keys) >= MIN_SAMPLE_LETTERS]

    def samples_in(self, words: range) -> list[Line]:
        text = "".join(self._keys[words.start : words.stop]) if self._samples else ""
        return [
            line
            for line, sample in self._samples
            if 100 * len(text) >= SAME_LINE * len(sample)
            and fuzz.partial_ratio(sample, text, score_cutoff=SAME_LINE)
        ]

    @property
    def agrees(self) -> bool:
        """Whether the lines bear the text out in both length and wording."""
        enough = min(MIN_WITNESSES, len(self._page.unread))
        return len(self.found) >= enough and not self.missing and self.written >= WHOLE_VOLUME * self.expected

    def may_hold(self, run: range) -> bool:
        """Whether unpaired words may be a reading of the lines, and so no invention."""
        unread = self._page.drawn_lines
        if not unread or not self._page.is_exact:
            return bool(unread)
        facing = self._ours.facing(run, self._theirs)
        if facing is not None and facing.start and facing.stop in self._page.block_at(facing.start - 1)[1]:
            return False  # No picture stands in the middle of a paragraph.
        room = ROUGH_VOLUMES[1] * LETTERS_PER_SQUARE * sum(map(_squares, unread))
        if letters(self._keys[run.start : run.stop]) > room:
            return False
        return len(self._samples) < MIN_WITNESSES or bool(self.samples_in(run))

    def needs(self, words: range) -> bool:
        """Whether the lines hold clearly more than the text would without these words, and room for them."""
        if not self._page.unread or self.missing:
            return False
        without = self.written - letters(self._keys[words.start : words.stop])
        return without < WHOLE_VOLUME * self.expected and WHOLE_VOLUME * self.written <= self.expected
