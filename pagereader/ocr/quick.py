"""Reads clean English print in two thirds of the usual time."""

import re
import statistics
from collections.abc import Mapping

import numpy as np

from pagereader.evidence import Strip
from pagereader.lexicon import is_word
from pagereader.ocr.legibility import is_read
from pagereader.ocr.recognition import QUICK, USUAL, Reading, pitch_of, read, rectify
from pagereader.ocr.strips import is_long, part
from pagereader.pixels import Picture

# Pixels of a crop's width for each character. The recogniser drops letters that get fewer than the least.
PITCH, LEAST_PITCH, ROOMY_PITCH = 13.0, 11.3, 17.0
WIDEST_STRETCH = 1.25
CLEAN = 0.98  # A line's confidence. It is above all of the audit's limits, so those weigh usual readings.
SURE_WORD = 0.9  # The least probability in a number, and the mean in a word that is read again.
FEWEST_KNOWN = 60  # Characters.
ACCENTED = 0.005  # Of the characters. English has fewer, with OCR's slips, and Italian has more.
IN_DICTIONARY = 0.75  # Of the lower-case words. In another language nothing would show a slip.
OTHER_LETTER = re.compile(r"[^\W\x00-\x7f]")
WORD = re.compile(r"\S+")
PLAIN_WORD = re.compile(r"(?<![\w'’-])[A-Z]?[a-z]{2,}(?![\w'’-])")  # Whole, and no broken half.
LOST_SPACE = re.compile(r"[a-z]{2}[.,;][\"”]?[A-Za-z]")
ONE_OR_I = re.compile(r"(?<!\S)1 [a-z]")  # Only a usual reading of the whole line tells them apart.
HAIR_SPACE = re.compile(r"(?<=[a-z]{2}) (?=[;:?!](?!\w))")  # Older English printing has one.


def read_quickly(picture: Picture, strip: Strip, known: Mapping[Strip, str]) -> Reading | None:
    """None unless the line is such print, as are those of its page that are `known` to be read well."""
    if not (is_long(strip) and _is_english(" ".join(known.values()))):
        return None
    stretch = min(PITCH / statistics.median(pitch_of(*line) for line in known.items()), WIDEST_STRETCH)
    line = read(rectify(picture, strip, QUICK, stretch), quick=True)
    if line.confidence < CLEAN or not is_read(strip, line.text) or OTHER_LETTER.search(line.text):
        return None
    if pitch_of(strip, line.text) * stretch < LEAST_PITCH or ONE_OR_I.search(line.text):
        return None
    for word in reversed(list(WORD.finditer(line.text))):
        if _is_doubtful(word[0], line.probabilities[word.start() : word.end()]):
            line = with_word_read_again(picture, strip, line, *word.span())
    spaces = [space.start() for space in HAIR_SPACE.finditer(line.text)]
    return Reading(
        HAIR_SPACE.sub("", line.text),
        np.delete(line.probabilities, spaces),
        np.delete(line.positions, spaces),
    )


def with_word_read_again(picture: Picture, strip: Strip, line: Reading, first: int, stop: int) -> Reading:
    """A quick reading's usual slip is to drop a narrow letter. The dictionary only says where to look."""
    start = float(line.positions[first - 1]) if first else 0.0
    end = float(line.positions[stop]) if stop < len(line.text) else 1.0
    stretch = max(1.0, ROOMY_PITCH / pitch_of(strip, line.text))
    word = read(rectify(picture, part(strip, start, end), USUAL, stretch))
    if (
        len(word.text) < stop - first - 1
        or word.confidence < SURE_WORD
        or _is_doubtful(word.text, word.probabilities)
    ):
        return line
    return Reading(
        line.text[:first] + word.text + line.text[stop:],
        np.concatenate([line.probabilities[:first], word.probabilities, line.probabilities[stop:]]),
        np.concatenate(
            [line.positions[:first], start + (end - start) * word.positions, line.positions[stop:]]
        ),
    )


def _is_english(text: str) -> bool:
    if len(text) < FEWEST_KNOWN or len(OTHER_LETTER.findall(text)) > ACCENTED * len(text):
        return False
    words = PLAIN_WORD.findall(text)
    return sum(map(is_word, words)) > IN_DICTIONARY * len(words)


def _is_doubtful(text: str, probabilities: np.ndarray) -> bool:
    if OTHER_LETTER.search(text) or LOST_SPACE.search(text):
        return True
    if any(map(str.isdigit, text)):
        return bool(probabilities.min() < SURE_WORD)
    return not all(map(is_word, PLAIN_WORD.findall(text)))
