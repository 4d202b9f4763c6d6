"""Leads from the words of OCR's reading back to the lines that they were read from."""

from collections.abc import Sequence
from itertools import accumulate

from pagereader.folding import squeeze
from pagereader.ocr.lines import ReadLine
from pagereader.ocr.strips import is_long, length
from repair.audit.words import Words

FROM_THE_LAYER = -1
LEGIBLE_SHARE = 2 / 3
"""Of a passage, or of a page, from which it was read well."""


def is_clean(lines: Sequence[ReadLine]) -> bool:
    """On a page of handwriting or worn print, even the lines that seem legible have wrong words."""
    found = [line for line in lines if line.text or is_long(line.strip)]
    legible = sum(length(line.strip) for line in found if line.is_legible)
    return legible > LEGIBLE_SHARE * sum(length(line.strip) for line in found)


class Reading:
    """It counts in squeezed letters, since layout joins a word that was split over two lines."""

    def __init__(self, words: Words, lines: Sequence[ReadLine]) -> None:
        self.lines = lines
        squeezed = [squeeze(key) for key in words.keys]
        self.letters = "".join(squeezed)
        self._offsets = list(accumulate(map(len, squeezed), initial=0))
        self._owners = [FROM_THE_LAYER] * len(self.letters)
        self.places: dict[int, range] = {}
        """Where each line stands in `letters`, by its number."""
        texts, free = [squeeze(line.text) for line in lines], self.letters
        # Long lines go first, so that a short one cannot take a piece of them. Like ones go down the page.
        for number in sorted(range(len(lines)), key=lambda at: (-len(texts[at]), lines[at].box[1])):
            if (text := texts[number]) and (start := free.find(text)) >= 0:
                stop = start + len(text)
                free = free[:start] + " " * len(text) + free[stop:]
                self.places[number], self._owners[start:stop] = range(start, stop), [number] * len(text)

    def span(self, words: range) -> range:
        """The words' place in `letters`."""
        return range(self._offsets[words.start], self._offsets[words.stop])

    def owners(self, letters: range) -> list[int]:
        """For each letter the number of its line, or `FROM_THE_LAYER`."""
        return self._owners[max(0, letters.start) : letters.stop]
