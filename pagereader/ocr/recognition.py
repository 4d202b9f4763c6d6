"""Reads one line of text."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from msgspec.structs import replace

from pagereader.evidence import Strip
from pagereader.ocr import models
from pagereader.ocr.strips import length, scaled
from pagereader.pixels import Grey, Picture, resize

# A tight crop 32 pixels high reads clean print as well as PaddleOCR's loose one of 48, and sooner.
HEIGHT = 32
CAREFUL_HEIGHT, CAREFUL_LOOSENESS = 48, 1.28
NARROWEST, WIDEST = 32, 6400  # Attention over a line takes memory by the square of its width.
CJK_START = "\u2e80"
# Scoring 16,000 CJK characters is a fifth of the work, so it waits for a step at which no other character
# scores this high. Of 1,126 CJK characters, over 99% came at such a step; one is enough for its line.
SETTLED_SCORE = 19.0


class Reading(NamedTuple):
    text: str
    chances: models.Floats
    """The model's probability for each character."""
    places: models.Floats
    """Where each character lies, from 0 at the strip's start to 1 at its end."""

    @property
    def confidence(self) -> float:
        return confidence([self])


def confidence(readings: Sequence[Reading]) -> float:
    """The mean probability of a character."""
    count = sum(len(reading.text) for reading in readings)
    return sum(float(reading.chances.sum()) for reading in readings) / max(count, 1)


def read_strip(picture: Picture, strip: Strip, stretch: float = 1.0, careful: bool = False) -> Reading:
    """A `careful` reading takes half as long again, and makes a tenth fewer errors on worn print."""
    height, looseness = (CAREFUL_HEIGHT, CAREFUL_LOOSENESS) if careful else (HEIGHT, 1.0)
    line = straighten(picture, replace(strip, thickness=strip.thickness * looseness), height)
    return read(line, stretch * looseness * HEIGHT / height, height)


def chances_along(picture: Picture, strip: Strip) -> models.Floats:
    """For each step of a careful reading, the probability of each of the recogniser's characters."""
    line = straighten(picture, replace(strip, thickness=strip.thickness * CAREFUL_LOOSENESS), CAREFUL_HEIGHT)
    model = models.recogniser()
    scores = (
        _features(line, CAREFUL_LOOSENESS * HEIGHT / CAREFUL_HEIGHT, CAREFUL_HEIGHT) @ model.weights
        + model.biases
    )
    chances: models.Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


def straighten(picture: Picture, strip: Strip, least_height: int = HEIGHT) -> Grey:
    """The strip's pixels as a level line, no smaller than the recogniser takes it."""
    strip = scaled(strip, picture.scale)
    start, middle, end = map(np.array, (strip.start, strip.middle, strip.end))
    span = max(length(strip), 1e-3)
    height = int(np.clip(strip.thickness, least_height, 4 * HEIGHT))
    width = int(np.clip(span * height / max(strip.thickness, 1e-3), 1, 4 * WIDEST))
    steps = np.linspace(-1, 1, width)[:, None]
    spine = middle + steps * (end - start) / 2 + steps**2 * ((start + end) / 2 - middle) - 0.5
    across = ((np.arange(height) + 0.5) / height - 0.5)[:, None] * strip.thickness
    right, down = (end - start) / span
    xs, ys = (
        (spine[:, 0] - across * down).astype(np.float32),
        (spine[:, 1] + across * right).astype(np.float32),
    )
    return np.asarray(
        cv2.remap(picture.pixels, xs, ys, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE), np.uint8
    )


def read(line: Grey, stretch: float = 1.0, height: int = HEIGHT) -> Reading:
    model = models.recogniser()
    best, chances = _classify(_features(line, stretch, height))

    # A character may last several steps: it is as likely as its best one.
    firsts = np.flatnonzero(np.diff(best, prepend=-1))
    chances = np.maximum.reduceat(chances, firsts)
    characters = [model.characters[number] for number in best[firsts]]
    seen = [at for at, character in enumerate(characters) if character.strip()]
    kept = [at for at in range(seen[0], seen[-1] + 1) if characters[at]] if seen else []
    places = ((firsts[kept] + 0.5) / len(best)).astype(np.float32)
    return Reading("".join(characters[at] for at in kept), chances[kept], places)


def _features(line: Grey, stretch: float, height: int) -> models.Floats:
    width = int(np.clip(line.shape[1] * height / line.shape[0] * stretch, NARROWEST, WIDEST))
    return models.run(models.recogniser().body, resize(line, width, height))


def _classify(features: models.Floats) -> tuple[np.ndarray, models.Floats]:
    model = models.recogniser()
    common, weights, biases = _common_head()
    scores = features @ weights + biases
    rivals = features[scores.max(axis=1) < SETTLED_SCORE] @ model.weights + model.biases
    if not np.isin(rivals.argmax(axis=1), common).all():
        return _likeliest(features @ model.weights + model.biases)
    best, chances = _likeliest(scores)
    return common[best], chances


def _likeliest(scores: models.Floats) -> tuple[np.ndarray, models.Floats]:
    return scores.argmax(axis=1), 1 / np.exp(scores - scores.max(axis=1, keepdims=True)).sum(axis=1)


@functools.cache
def _common_head() -> tuple[np.ndarray, models.Floats, models.Floats]:
    model = models.recogniser()
    common = np.flatnonzero([character < CJK_START for character in model.characters])
    return common, np.ascontiguousarray(model.weights[:, common]), model.biases[common]
