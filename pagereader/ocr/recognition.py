"""Reads one line of text."""

import functools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pagereader.evidence import Strip
from pagereader.ocr import models
from pagereader.ocr.near_ties import settle
from pagereader.ocr.strips import length, point_at, scaled
from pagereader.pixels import Grey, Picture, resize


class Crop(NamedTuple):
    """How a line is cut out for the recogniser, whose time follows the pixels."""

    height: int
    looseness: float
    """Times the strip's thickness."""


QUICK = Crop(24, 0.85)  # Enough for clean print with no accents.
USUAL = Crop(32, 1.0)  # It reads most print as well as PaddleOCR's own crop, which is the next.
CAREFUL = Crop(48, 1.28)  # A tenth fewer errors on worn print.
SQUARE = 32  # Pixels of a crop's width for each length of the strip's thickness, unless it is stretched.
USUAL_PITCH = 14.5  # Pixels for each character. With a tenth fewer, one of two narrow letters may be lost.
CROWDED, UNHARMED = 0.9 * USUAL_PITCH, 0.99  # A pitch, and the confidence which shows that it did no harm.
MOST_SAMPLES = 4  # Of the page's pixels, along each side of one of the crop's.
# It has the very shape of the letter. After one or two digits, a single one may be an ordinal's or a degree.
OLD_STYLE_ZERO = re.compile(r"(?<=\d)o+(?=\d)|(?<=\d)oo+\b|(?<=\b1[5-9]\d)o\b")
CJK_START = "\u2e80"
# Scoring 16,000 CJK characters is a fifth of the work, so it waits for a step at which no other character
# scores this high. Of 1,126 CJK characters, over 99% came at such a step; one is enough for its line.
SETTLED = 19.0
QUICKLY_SETTLED = 12.0  # Amid English. Of 539 CJK characters, 95% came at such a step.


class Reading(NamedTuple):
    text: str
    probabilities: models.Floats
    """The model's probability for each character."""
    positions: models.Floats
    """Where each character lies, from 0 at the strip's start to 1 at its end."""

    @property
    def confidence(self) -> float:
        return confidence([self])


def confidence(readings: Sequence[Reading]) -> float:
    """The mean probability of a character."""
    count = sum(len(reading.text) for reading in readings)
    return sum(float(reading.probabilities.sum()) for reading in readings) / max(count, 1)


def read_strip(picture: Picture, strip: Strip, careful: bool = False) -> Reading:
    crop = CAREFUL if careful else USUAL
    reading = read(rectify(picture, strip, crop))
    if reading.text and reading.confidence < UNHARMED and (pitch := pitch_of(strip, reading.text)) < CROWDED:
        wider = read(rectify(picture, strip, crop, USUAL_PITCH / pitch))
        return max(reading, wider, key=lambda one: one.confidence)
    return reading


def pitch_of(strip: Strip, text: str) -> float:
    """Pixels for each character, in a crop that is not stretched."""
    return length(strip) / strip.thickness * SQUARE / len(text)


def probabilities_along(picture: Picture, strip: Strip) -> models.Floats:
    """For each step of a careful reading, the probability of each of the recogniser's characters."""
    head = models.head()
    scores = models.features(rectify(picture, strip, CAREFUL)) @ head.weights + head.biases
    probabilities: models.Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    return probabilities


def rectify(picture: Picture, strip: Strip, crop: Crop = USUAL, stretch: float = 1.0) -> Grey:
    """The strip's pixels as a level line of the size that the recogniser is to take."""
    strip = scaled(strip, picture.scale)
    span, thickness = max(length(strip), 1e-3), max(strip.thickness, 1e-3)
    width = int(np.clip(span / thickness * SQUARE * stretch, models.NARROWEST, models.WIDEST))
    width += -width % models.STEP  # The recogniser drops part of a step, and the last letter with it.
    samples = min(math.ceil(thickness * crop.looseness / crop.height), MOST_SAMPLES)
    spine = np.array(point_at(strip, np.linspace(0, 1, width * samples))) - 0.5
    rows = crop.height * samples
    across = ((np.arange(rows) + 0.5) / rows - 0.5) * thickness * crop.looseness
    right, down = np.subtract(strip.end, strip.start) / span
    xs, ys = (
        np.add.outer(offsets.astype(np.float32), places.astype(np.float32))
        for offsets, places in zip((-across * down, across * right), spine, strict=True)
    )
    method = cv2.INTER_LINEAR if samples > 1 else cv2.INTER_CUBIC
    line = cv2.remap(picture.pixels, xs, ys, method, borderMode=cv2.BORDER_REPLICATE)
    return resize(np.asarray(line, np.uint8), width, crop.height)


def read(line: Grey, quick: bool = False) -> Reading:
    best, probabilities = _classify(models.features(line, quick), quick)

    # A character may last several steps: it is as likely as its best one.
    firsts = np.flatnonzero(np.diff(best, prepend=-1))
    probabilities = np.maximum.reduceat(probabilities, firsts)
    alphabet = models.head().characters
    characters = [alphabet[number] for number in best[firsts]]
    seen = [at for at, character in enumerate(characters) if character.strip()]
    kept = [at for at in range(seen[0], seen[-1] + 1) if characters[at]] if seen else []
    positions = ((firsts[kept] + 0.5) / len(best)).astype(np.float32)
    text = OLD_STYLE_ZERO.sub(lambda zeros: "0" * len(zeros[0]), "".join(characters[at] for at in kept))
    return Reading(text, probabilities[kept], positions)


def _classify(features: models.Floats, quick: bool) -> tuple[np.ndarray, models.Floats]:
    head = models.head()
    common, alphabet, weights, biases = _common_head()
    scores = features @ weights + biases
    rivals = (
        features[scores.max(axis=1) < (QUICKLY_SETTLED if quick else SETTLED)] @ head.weights + head.biases
    )
    if any(head.characters[number] >= CJK_START for number in rivals.argmax(axis=1)):
        return _likeliest(features @ head.weights + head.biases)
    best, probabilities = _likeliest(scores)
    # A quick reading's unknown words are read again, which is surer than taking the nearest known one.
    return common[best if quick else settle(scores, best, alphabet)], probabilities


def _likeliest(scores: models.Floats) -> tuple[np.ndarray, models.Floats]:
    return scores.argmax(axis=1), 1 / np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)


@functools.cache
def _common_head() -> tuple[np.ndarray, list[str], models.Floats, models.Floats]:
    head = models.head()
    common = np.flatnonzero([character < CJK_START for character in head.characters])
    alphabet = [head.characters[number] for number in common]
    return common, alphabet, np.ascontiguousarray(head.weights[:, common]), head.biases[common]
