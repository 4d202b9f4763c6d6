"""Reads a page's lines in turn, each with as much care as those before it needed."""

import statistics
from collections import deque
from collections.abc import Iterator

from pagereader.evidence import Evidence
from pagereader.ocr import strips as geometry
from pagereader.ocr.legibility import is_read
from pagereader.ocr.merged_lines import Read
from pagereader.ocr.quick import CLEAN, read_quickly
from pagereader.ocr.recognition import (
    CAREFUL,
    USUAL,
    USUAL_PITCH,
    Reading,
    confidence,
    pitch_of,
    read,
    read_strip,
    rectify,
)
from pagereader.ocr.sheet import split_at_gaps
from pagereader.ocr.survey import SURE, sure_characters
from pagereader.pixels import Picture

STRETCHES = (0.9, 1.25)  # Narrowing further is unsafe where the samples are in wider type than the rest.
WORN = 0.98  # While the last few lines read worse than this, the next is read with care.
LAST_FEW = 4


def read_lines(picture: Picture, evidence: Evidence) -> Iterator[Read]:
    sampled = {sample.box: sample.text for sample in evidence.samples}
    known = {
        strip: sampled[box]
        for strip, box in zip(evidence.strips, evidence.unread, strict=True)
        if box in sampled
    }
    stretch = USUAL_PITCH / statistics.median([pitch_of(*line) for line in known.items()] or [USUAL_PITCH])
    stretch = min(max(stretch, STRETCHES[0]), STRETCHES[1])
    recent: deque[Reading] = deque(maxlen=LAST_FEW)
    for strip in evidence.strips:
        lately, is_long = confidence(recent) if recent else CLEAN, geometry.is_long(strip)
        if lately < WORN:
            reading = read(rectify(picture, strip, CAREFUL, max(stretch, 1.0)))
        elif strip in known:
            yield strip, known[strip], SURE
            continue
        elif lately >= CLEAN and (quick := read_quickly(picture, strip, known)):
            reading = quick
        else:
            reading = read(rectify(picture, strip, USUAL, stretch if is_long else max(stretch, 1.0)))
        if is_long:
            recent.append(reading)
        if geometry.angle(strip) != evidence.rotation and reading.confidence < SURE:
            other = read_strip(picture, geometry.reverse(strip))
            if sure_characters([other]) > sure_characters([reading]):
                strip, reading = geometry.reverse(strip), other
        whole = not reading.text or not is_read(strip, reading.text)
        for part, text in [(strip, reading.text)] if whole else split_at_gaps(strip, reading):
            yield part, text, reading.confidence
