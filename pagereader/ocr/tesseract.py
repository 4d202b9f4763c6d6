"""Tesseract, where it is on PATH, for the scripts that the built-in recogniser lacks."""

import csv
import functools
import os
import statistics
import subprocess
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import cv2
import numpy as np

from pagereader.blocks import Box
from pagereader.boxes import enclose, holds_centre, turn
from pagereader.evidence import Point, Strip
from pagereader.ocr import strips as geometry
from pagereader.ocr.lines import ReadLine
from pagereader.ocr.packs import LATIN, SCRIPTS, installed_packs
from pagereader.pixels import Grey, Picture

SAMPLE_REACH = 4  # Line heights above and below a line: the piece of the page on which packs are tried.
LEAST_CONFIDENCE = 0.4  # Print read with another script's pack scores 0.1 to 0.3, and Sanskrit verse 0.4.
FINALISTS = 2  # Packs of one script differ too little for a sample to choose between them.
THINNEST = 0.6  # Of the usual line. Tesseract takes a row of accents for a line of its own.
LEGIBLE = 0.8
GAP = 1.5  # Line heights between two words, beyond which they are in two cells or columns.
AUTOMATIC, ONE_BLOCK = "3", "6"  # Page segmentation modes.
OUTPUTS = ("-c", "tessedit_create_tsv=1", "-c", "tessedit_create_txt=1", "-c", "preserve_interword_spaces=1")
_DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f"))


class Word(NamedTuple):
    line: tuple[str, ...]
    box: Box
    text: str
    confidence: float

    @property
    def height(self) -> float:
        return self.box[3] - self.box[1]


def likely_packs(picture: Picture, rotation: int, strip: Strip) -> list[str]:
    """The installed packs that read the lines around this one best, if they do so better than English."""
    by_script = [[pack for pack in packs if pack in installed_packs()] for packs in SCRIPTS.values()]
    sample = _upright(picture.window(geometry.box_of(strip), SAMPLE_REACH * strip.thickness), rotation)

    @functools.cache
    def confidence_with(pack: str) -> float:
        return _confidence(_words(sample, pack, ONE_BLOCK)) if pack in installed_packs() else 0

    # One pack tells the script, so that a machine with all of them does not try each.
    packs = max(filter(None, by_script), key=lambda packs: confidence_with(packs[0]), default=[])
    return [
        pack
        for pack in sorted(packs, key=confidence_with, reverse=True)[:FINALISTS]
        if confidence_with(pack) > confidence_with(LATIN)
    ]


def read_lines(
    picture: Picture, rotation: int, packs: Sequence[str], strips: Sequence[Strip]
) -> list[ReadLine]:
    """By the pack that is surest of them, and none if no pack is fairly sure.

    Tesseract finds the lines itself, as our detector clips the marks above and below these scripts.
    It skips some without notice, so those of our `strips` that it did not reach are read afterwards.
    """
    readings = {pack: _words(_upright(picture.pixels, rotation), pack, AUTOMATIC) for pack in packs}
    pack = max(readings, key=lambda pack: _confidence(readings[pack]))
    if _confidence(readings[pack]) < LEAST_CONFIDENCE:
        return []
    lines = _lines(readings[pack], picture, rotation, pack)
    read = [geometry.box_of(line.strip) for line in lines if line.text]
    skipped = [
        box
        for box in map(geometry.box_of, strips)
        if not any(holds_centre(box, other) or holds_centre(other, box) for other in read)
    ]
    if not skipped:
        return lines
    rest = Picture(np.full_like(picture.pixels, np.median(picture.pixels)), picture.scale)
    for box in skipped:
        margin = min(box[2] - box[0], box[3] - box[1]) / 3
        rest.window(box, margin)[:] = picture.window(box, margin)
    return lines + _lines(_words(_upright(rest.pixels, rotation), pack, ONE_BLOCK), picture, rotation, pack)


def _lines(found: Sequence[Word], picture: Picture, rotation: int, pack: str) -> list[ReadLine]:
    height, width = np.rot90(picture.pixels, rotation // 90).shape

    def back(x: float, y: float) -> Point:
        x, y = turn((x, y, x, y), -rotation % 360, width, height)[:2]
        return x / picture.scale, y / picture.scale

    usual = statistics.median([word.height for word in found for _ in word.text] or [1])
    lines = []
    for _, group in groupby(found, lambda word: word.line):
        whole = list(group)
        thickness = float(np.percentile([word.height for word in whole], 75))
        for words in _split_at_gaps(whole, GAP * max(thickness, usual)):
            strip = geometry.move(_strip(words, whole, thickness), back, 1 / picture.scale)
            text, confidence = " ".join(word.text for word in words), _confidence(words)
            is_text = thickness >= THINNEST * usual and (geometry.is_long(strip) or confidence >= LEGIBLE)
            lines.append(
                ReadLine(strip, text if is_text else "", confidence, is_text and confidence >= LEGIBLE, pack)
            )
    return lines


def _upright(pixels: Grey, rotation: int) -> Grey:
    return np.ascontiguousarray(np.rot90(pixels, -rotation // 90))


def _split_at_gaps(words: list[Word], gap: float) -> Iterator[list[Word]]:
    part = words[:1]
    for before, word in pairwise(words):
        if max(word.box[0] - before.box[2], before.box[0] - word.box[2]) > gap:
            yield part
            part = []
        part.append(word)
    yield part


def _strip(words: list[Word], line: list[Word], thickness: float) -> Strip:
    """The words' stretch of a straight course through their whole line."""
    xs, ys = ([(word.box[axis] + word.box[axis + 2]) / 2 for word in line] for axis in (0, 1))
    slope, level = statistics.linear_regression(xs, ys) if len(set(xs)) > 3 else (0, statistics.mean(ys))
    margin = geometry.END_MARGIN * thickness
    left, right = min(word.box[0] for word in words) - margin, max(word.box[2] for word in words) + margin
    start, middle, end = ((x, level + slope * x) for x in (left, (left + right) / 2, right))
    return Strip(start, middle, end, thickness)


def _confidence(words: Sequence[Word]) -> float:
    letters = sum(len(word.text) for word in words)
    return sum(word.confidence * len(word.text) for word in words) / max(letters, 1)


def _words(pixels: Grey, pack: str, segmentation: str) -> list[Word]:
    """Its table has a row for each syllable of Korean or Thai. Only its plain text shows the spaces."""
    output = subprocess.run(
        ["tesseract", "stdin", "stdout", "-l", pack, "--psm", segmentation, *OUTPUTS],
        input=cv2.imencode(".pgm", pixels)[1].tobytes(),
        env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # The worker pool is the parallelism.
        capture_output=True,
        check=True,
    ).stdout.decode(errors="replace")
    printed = output.translate(_DIRECTION_MARKS).split("\n")
    plain, read = "\n".join(line for line in printed if "\t" not in line), 0
    words: list[Word] = []
    for row in csv.DictReader(
        (line for line in printed if "\t" in line), delimiter="\t", quoting=csv.QUOTE_NONE
    ):
        if text := (row["text"] or "").strip():
            left, top, width, height = (int(row[name]) for name in ("left", "top", "width", "height"))
            line = (row["block_num"], row["par_num"], row["line_num"])
            word = Word(line, (left, top, left + width, top + height), text, float(row["conf"]) / 100)
            if words and words[-1].line == line and plain.startswith(text, read):
                last = words.pop()
                word = Word(line, enclose([last.box, word.box]), last.text + text, _confidence([last, word]))
            words.append(word)
            read = plain.find(text, read) + len(text)
    return words
