"""Reads a line anew from the pixels, where two texts differ and neither can be taken on trust."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from pagereader.blocks import Box
from pagereader.boxes import holds_centre
from pagereader.evidence import Evidence, PageRef, Strip
from pagereader.folding import squeeze
from pagereader.ocr import models
from pagereader.ocr.lines import ReadLine
from pagereader.ocr.recognition import Reading, probabilities_along, read_strip
from pagereader.ocr.strips import along_run
from pagereader.pdf import open_page
from pagereader.pixels import Picture, close_up
from pagereader.runs import Run, Sheet

ANYTHING = "*"  # Stands for any letters, or none.
LEAST_PROBABILITY = 1e-6  # No one letter may outweigh a whole word.


class SecondLook:
    """The page is drawn when the first line is asked for."""

    def __init__(self, ref: PageRef, evidence: Evidence, lines: Sequence[ReadLine] = ()) -> None:
        """`lines` are those that OCR read, whose course on a slanting scan no box gives."""
        self._ref, self._evidence, self._lines = ref, evidence, lines
        self._letters = functools.cache(self._letters_along)

    @functools.cached_property
    def _picture(self) -> Picture:
        evidence = self._evidence
        with open_page(self._ref) as page:
            return close_up(page, Sheet(evidence.width, evidence.height, [], images=evidence.images))

    def read(self, line: Box) -> Reading:
        angle = self._evidence.rotation
        size = line[2] - line[0] if angle % 180 else line[3] - line[1]
        drawn = [one.strip for one in self._lines if one.text and holds_centre(line, one.box)]
        strip = drawn[0] if len(drawn) == 1 else along_run(Run("", line, size, angle=angle))
        return read_strip(self._picture, strip, careful=True)

    def odds(self, strips: Sequence[Strip], before: str, letters: str, after: str) -> float:
        """The log odds, at most 0, that the lines have these letters in a place, against the likeliest.

        All three texts are squeezed. Asking this is fairer than reading again: a worn letter allows two.
        """
        lines = [self._letters(strip) for strip in strips]
        return _log_probability(lines, before + letters + after) - _log_probability(
            lines, before + ANYTHING + after
        )

    def _letters_along(self, strip: Strip) -> dict[str, models.Floats]:
        """Each squeezed letter's probability at each step. Under "" is that of no letter."""
        probabilities, spelt = probabilities_along(self._picture, strip), _squeezed_alphabet()
        letters: dict[str, models.Floats] = {}
        for number in [0, *np.flatnonzero(probabilities[:, 1:].max(axis=0) > LEAST_PROBABILITY) + 1]:
            letters[spelt[number]] = probabilities[:, number] + letters.get(spelt[number], 0)
        return letters | {ANYTHING: np.max(list(letters.values()), axis=0)}


@functools.cache
def _squeezed_alphabet() -> list[str]:
    return [squeeze(character) for character in models.head().characters]


def _log_probability(lines: Sequence[dict[str, models.Floats]], text: str) -> float:
    """That of the text's best path through the steps, by CTC's rules (Graves et al., 2006)."""
    states = ["", *(state for letter in text for state in (letter, ""))]
    steps = np.vstack(
        [np.stack([line.get(state, 0 * line[""]) for state in states], axis=1) for line in lines]
    )
    barred = np.array(
        [0 if state != before else -math.inf for before, state in zip(states, states[2:], strict=False)]
    )
    best = np.full(len(states), -math.inf)
    best[0] = 0
    for step in np.log(steps.clip(LEAST_PROBABILITY)):
        reached = best.copy()
        reached[1:] = np.maximum(reached[1:], best[:-1])
        reached[2:] = np.maximum(reached[2:], best[:-2] + barred)
        best = reached + step
    return float(best[-2:].max())
