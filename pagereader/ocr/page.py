"""Reads the lines that the evidence found, and lays them out with the usable text layer."""

import statistics
from collections import deque
from collections.abc import Iterator

import msgspec

from pagereader.blocks import Block
from pagereader.boxes import turn
from pagereader.evidence import Evidence, PageRef, Strip
from pagereader.layout import lay_out
from pagereader.ocr import strips as geometry
from pagereader.ocr.legibility import complaint, is_read
from pagereader.ocr.recognition import HEIGHT, Reading, confidence, read_strip
from pagereader.ocr.sheet import assemble, split_at_gaps
from pagereader.ocr.survey import SURE, merit
from pagereader.pdf import open_page
from pagereader.pixels import Picture, close_up
from pagereader.runs import Sheet

# The recogniser's time follows a line's width, and it drops letters that get under about 13 pixels each.
PIXELS_PER_CHARACTER = 14.5
STRETCHES = (0.9, 1.25)  # Narrowing further is unsafe where the samples are in wider type than the rest.
WORN = 0.98  # While the last few lines read worse than this, the next is read with care.
LAST_FEW = 4
NOISE = 0.5  # PaddleOCR's own limit: a line read with less confidence is dirt or ornament.
SPECK = 0.8  # A mark that reads as one or two characters must be read this well.


def recognise(ref: PageRef, evidence: Evidence) -> tuple[list[Block], str]:
    """Keeps the usable text layer and reads what it lacks. Also says what is wrong, if anything is."""
    if not evidence.strips:
        return evidence.blocks, ""
    sheet, detail = read_page(ref, evidence)
    blocks = lay_out(sheet)[0]
    for block in blocks:
        block.box = turn(block.box, -evidence.rotation % 360, sheet.width, sheet.height)
    return blocks, detail


def read_page(ref: PageRef, evidence: Evidence) -> tuple[Sheet, str]:
    """The page's sheet, and what is wrong with it if it is not to be relied on."""
    kept = msgspec.msgpack.decode(evidence.kept, type=Sheet)
    with open_page(ref) as page:
        picture = close_up(page, kept)
    lines = list(_read_lines(picture, evidence))
    sheet = assemble([line[:2] for line in lines if _is_text(*line)], kept, evidence.rotation, picture)
    return sheet, complaint(lines, sum(geometry.length(geometry.along_run(run)) for run in kept.runs))


def _is_text(strip: Strip, text: str, sure: float) -> bool:
    if not text or not is_read(strip, text):
        return sure >= SURE and any(map(str.isalnum, text))
    return sure >= (NOISE if len(text) > 2 else SPECK)


def _read_lines(picture: Picture, evidence: Evidence) -> Iterator[tuple[Strip, str, float]]:
    sampled = {sample.box: sample.text for sample in evidence.samples}
    known = {
        strip: sampled[box]
        for strip, box in zip(evidence.strips, evidence.unread, strict=True)
        if box in sampled
    }
    pitches = [geometry.length(strip) / strip.thickness * HEIGHT / len(text) for strip, text in known.items()]
    stretch = PIXELS_PER_CHARACTER / statistics.median(pitches) if pitches else 1.0
    stretch = min(max(stretch, STRETCHES[0]), STRETCHES[1])
    recent: deque[Reading] = deque(maxlen=LAST_FEW)
    for strip in evidence.strips:
        careful = bool(recent) and confidence(recent) < WORN
        if strip in known and not careful:
            yield strip, known[strip], SURE
            continue
        may_narrow = geometry.is_long(strip) and not careful
        reading = read_strip(picture, strip, stretch if may_narrow else max(stretch, 1.0), careful)
        if geometry.is_long(strip):
            recent.append(reading)
        if geometry.angle(strip) != evidence.rotation and reading.confidence < SURE:
            other = read_strip(picture, geometry.reverse(strip))
            if merit([other]) > merit([reading]):
                strip, reading = geometry.reverse(strip), other
        whole = not reading.text or not is_read(strip, reading.text)
        for part, text in [(strip, reading.text)] if whole else split_at_gaps(strip, reading):
            yield part, text, reading.confidence
