"""What a PDF's pages print, in the form that finding them in a text needs."""

import sys
from collections.abc import Sequence
from functools import cached_property

from pagereader.evidence import Evidence
from repair.audit.words import Words

Phrase = int
"""The hash of three words in a row, valid in this process. Two words agree by chance on any page."""

WORD_WIDTH = 3.0
"""A word and its space are about this many times as wide as the line is high."""


def phrases(keys: Sequence[str]) -> list[Phrase]:
    return list(map(hash, zip(keys, keys[1:], keys[2:], strict=False)))


class PrintedPage:
    """`evidence` is None for a page that cannot be opened. `recognised` is its text by OCR, if any."""

    def __init__(self, number: int, evidence: Evidence | None, recognised: str = "") -> None:
        self.number = number
        self.blank = evidence is not None and evidence.blank
        blocks, samples, unread = (
            (evidence.blocks, evidence.samples, evidence.unread) if evidence else ([], [], [])
        )
        self.text = "\n\n".join(
            [recognised, *(block.text for block in blocks if block.kind == "furniture")]
            if recognised
            else [*(block.text for block in blocks), *(line.text for line in samples)]
        )
        self.is_known = evidence is not None and evidence.layer == "trusted" and not unread
        """Its text layer is right and complete."""
        self.unread_words = sum(
            max(right - left, bottom - top) / max(1, min(right - left, bottom - top)) / WORD_WIDTH
            for left, top, right, bottom in unread
        )
        self._layer_words = sum(len(block.text.split()) for block in blocks)

    @property
    def size(self) -> float:
        """About how many words are on the page."""
        return max(1, self._layer_words + self.unread_words)

    @cached_property
    def keys(self) -> list[str]:
        return list(map(sys.intern, Words(self.text).keys))

    @cached_property
    def vocabulary(self) -> set[str]:
        return set(self.keys)

    @cached_property
    def sequence(self) -> list[Phrase]:
        return phrases(self.keys)

    @cached_property
    def phrases(self) -> set[Phrase]:
        return set(self.sequence)
