"""A first look at drawn text: where its lines run, which way is up, and what a few of them say."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pagereader.blocks import Line
from pagereader.evidence import Strip
from pagereader.ocr import strips as geometry
from pagereader.ocr.detection import find_lines
from pagereader.ocr.legibility import is_read, unsupported_language
from pagereader.ocr.quick import read_quickly
from pagereader.ocr.recognition import Reading, read, read_strip, rectify
from pagereader.ocr.sheet import split_at_gaps
from pagereader.pixels import Picture

BANDS = 5  # One line is read from each, and then the page's last line.
SURE = 0.97  # Mean probability of a character. Print reads at 0.99; handwriting and inverted text under 0.9.
FAIR = 0.8  # Most handwriting reaches this; letters of an unknown script seldom do, either way up.
SHORTEST_SAMPLE = 4
UPRIGHT_BIAS = 1.3  # Pages are seldom upside down, and hard handwriting reads badly either way.
PALE = 0.85  # Of the paper's brightness. Show-through too blurred to read in a mirror is paler.
INVERTED_PROBES = 3
CLEAR_LEAD = 10  # Characters.


class Probe(NamedTuple):
    strip: Strip
    reading: Reading


class Survey(NamedTuple):
    strips: list[Strip]
    """In points."""
    probes: list[Probe]
    rotation: int


def survey(picture: Picture) -> Survey:
    strips = find_lines(picture)
    on_end = sum(geometry.length(strip) for strip in strips if geometry.angle(strip))
    rotation = 0
    if 2 * on_end > sum(map(geometry.length, strips)):  # The detector is much better at level lines.
        width = picture.pixels.shape[1] / picture.scale
        turned = find_lines(Picture(np.ascontiguousarray(np.rot90(picture.pixels)), picture.scale))
        strips, rotation = [geometry.move(strip, lambda x, y: (width - y, x)) for strip in turned], 270

    probes = probe(picture, [strip for strip in strips if geometry.angle(strip) == rotation])
    if _is_inverted(picture, probes, bias=1 if rotation else UPRIGHT_BIAS):
        strips, rotation = [geometry.reverse(strip) for strip in strips], (rotation + 180) % 360
        probes = probe(picture, [strip for strip in strips if geometry.angle(strip) == rotation])
    if not any(map(geometry.is_long, strips)) and not any(map(_is_word, probes)):
        return Survey([], [], 0)  # The shapes of a drawing.
    return Survey(strips, probes, rotation)


def _is_inverted(picture: Picture, probes: Sequence[Probe], bias: float) -> bool:
    doubtful = [one for one in probes if not _is_sure(one)]
    if 2 * len(doubtful) <= len(probes):
        return False
    forward, backward = sure_characters([one.reading for one in probes if _is_sure(one)]), 0.0
    for strip, reading in doubtful[:INVERTED_PROBES]:
        inverted = read_strip(picture, geometry.reverse(strip))
        forward += sure_characters([reading]) + 1
        backward += (
            sure_characters([inverted]) if is_read(strip, inverted.text) and inverted.confidence > FAIR else 0
        )
        if forward > bias * backward + CLEAR_LEAD:
            return False
    return backward > bias * forward


def sure_characters(readings: Sequence[Reading]) -> float:
    """Grows with the number of characters that the model is sure of."""
    return sum(float((reading.probabilities**8).sum()) for reading in readings)


def probe(picture: Picture, strips: Sequence[Strip]) -> list[Probe]:
    """Reads a few of the longer lines, spread from the first to the last."""
    candidates = sorted([strip for strip in strips if geometry.is_long(strip)] or strips, key=_depth)
    count = len(candidates)
    bands = [candidates[count * band // BANDS : count * (band + 1) // BANDS] for band in range(BANDS)]
    chosen = [_upper_quartile(band) for band in bands if band] + candidates[-1:]
    probes: list[Probe] = []
    for strip in dict.fromkeys(chosen):
        known = {one.strip: one.reading.text for one in probes if _is_sure(one)}
        probes.append(Probe(strip, read_quickly(picture, strip, known) or read_strip(picture, strip)))
    return probes


def _depth(strip: Strip) -> float:
    x, y = strip.middle
    return {0: y, 90: x, 180: -y, 270: -x}[geometry.angle(strip)]


def _upper_quartile(strips: list[Strip]) -> Strip:
    """A full line, though not the longest: that may be two columns' lines run together."""
    return sorted(strips, key=geometry.length)[3 * len(strips) // 4]


def _is_sure(one: Probe) -> bool:
    return one.reading.confidence >= SURE and is_read(one.strip, one.reading.text)


def _is_word(one: Probe) -> bool:
    """A single character counts only where the model is sure of it."""
    return sum(map(str.isalnum, one.reading.text)) >= (1 if _is_sure(one) else 2)


def samples(probes: Sequence[Probe]) -> list[Line]:
    if unsupported_language(" ".join(one.reading.text for one in probes)):
        return []
    return [
        Line(one.reading.text, geometry.box_of(one.strip))
        for one in probes
        if _is_sure(one) and len(one.reading.text) >= SHORTEST_SAMPLE and len(split_at_gaps(*one)) == 1
    ]


def shows_writing(picture: Picture) -> bool:
    """Whether faint lines are on this side of the paper. Those behind it read better in a mirror."""
    probes = survey(picture).probes
    if any(_is_sure(one) and _is_word(one) for one in probes):
        return True
    lines = [rectify(picture, one.strip) for one in probes]
    mirrored = max(sure_characters([read(np.flip(line, axis)) for line in lines]) for axis in (0, 1))
    lead = sure_characters([one.reading for one in probes]) - mirrored
    if abs(lead) > len(probes):
        return lead > 0
    # Neither way reads: it is too blurred, or in another script.
    tones = [np.percentile(line, [5, 90]) for line in lines]
    return any(ink < PALE * paper for ink, paper in tones)
