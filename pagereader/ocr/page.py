"""Reads the lines that the evidence found, and lays them out with the usable text layer."""

import statistics
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from pagereader.blocks import Block
from pagereader.boxes import turn
from pagereader.evidence import Evidence, PageRef, Strip
from pagereader.layout.sheet import lay_out
from pagereader.ocr import legibility, tesseract
from pagereader.ocr import strips as geometry
from pagereader.ocr.legibility import is_read
from pagereader.ocr.lines import ReadLine
from pagereader.ocr.marks import stray_marks
from pagereader.ocr.packs import VIETNAMESE, usable_packs
from pagereader.ocr.parting import Read, with_lines_parted
from pagereader.ocr.recognition import HEIGHT, Reading, confidence, read_strip
from pagereader.ocr.sheet import assemble, split_at_gaps
from pagereader.ocr.survey import SURE, merit, samples, survey
from pagereader.pdf import open_page
from pagereader.pixels import Picture, close_up, may_be_scan
from pagereader.runs import Sheet

# The recogniser's time follows a line's width, and it drops letters that get under about 13 pixels each.
PIXELS_PER_CHARACTER = 14.5
STRETCHES = (0.9, 1.25)  # Narrowing further is unsafe where the samples are in wider type than the rest.
WORN = 0.98  # While the last few lines read worse than this, the next is read with care.
LAST_FEW = 4
NOISE = 0.5  # PaddleOCR's own limit: a line read with less confidence is dirt or ornament.
SPECK = 0.8  # A mark that reads as one or two characters must be read this well.


class Recognised(NamedTuple):
    blocks: list[Block]
    lines: list[ReadLine]
    """All that was drawn beside the text layer, whether it could be read or not."""
    complaint: str = ""
    """Why the blocks do not convert the page, if they do not."""


def recognise(ref: PageRef, evidence: Evidence) -> Recognised:
    """Keeps the usable text layer and reads what it lacks."""
    if not evidence.strips:
        return Recognised(evidence.blocks, [])
    kept = msgspec.msgpack.decode(evidence.kept, type=Sheet)
    with open_page(ref) as page:
        picture = close_up(page, kept)
    return _recognised(picture, evidence, kept)


def recognise_anew(ref: PageRef, evidence: Evidence) -> Recognised:
    """Reads the whole page from its pixels, as if it had no text layer."""
    bare = Sheet(evidence.width, evidence.height, [], images=evidence.images)
    with open_page(ref) as page:
        picture = close_up(page, bare)
    strips, probes, rotation = survey(picture)
    unread = [geometry.box_of(strip) for strip in strips]
    found = replace(evidence, strips=strips, unread=unread, samples=samples(probes), rotation=rotation)
    return _recognised(picture, found, bare)


def _recognised(picture: Picture, evidence: Evidence, kept: Sheet) -> Recognised:
    read = with_lines_parted(picture, list(_read_lines(picture, evidence)))
    complaint = legibility.complaint(read, sum(geometry.length(geometry.along_run(run)) for run in kept.runs))
    language = legibility.unsupported_language(" ".join(text for _, text, _ in read))
    lines = [
        ReadLine(strip, text if _is_text(strip, text, sure) else "", sure, is_legible)
        for strip, text, sure in read
        for is_legible in [legibility.is_legible(strip, text, sure, language)]
    ]
    rotation = evidence.rotation
    if foreign := _in_another_script(picture, lines, kept, rotation, language):
        lines, complaint = foreign, ""
        rotation = rotation if kept.runs else geometry.angle(foreign[-1].strip)
    written = [line for line in lines if line.text]
    sheet = assemble([(line.strip, line.text) for line in written], kept, rotation, picture)
    lines += _marks(picture, lines, kept)
    blocks, back = lay_out(sheet)[0], -rotation % 360
    for line in lines:
        line.box = geometry.box_of(line.strip)
    for line, run in zip(written, sheet.runs[len(kept.runs) :], strict=True):
        line.box = turn(run.box, back, sheet.width, sheet.height)
    for block in blocks:
        block.box = turn(block.box, back, sheet.width, sheet.height)
        block.lines = [
            replace(one, box=turn(one.box, back, sheet.width, sheet.height)) for one in block.lines
        ]
    return Recognised(blocks, lines, complaint)


def _in_another_script(
    picture: Picture, lines: Sequence[ReadLine], kept: Sheet, rotation: int, language: str | None
) -> list[ReadLine]:
    """The lines again, with those that our recogniser failed at read by Tesseract. Empty if that cannot."""
    failed = [line.strip for line in lines if not line.is_legible and geometry.is_long(line.strip)]
    if not (language or legibility.may_be_another_script(lines)) or not failed or not usable_packs():
        return []
    # Short words in Greek or Cyrillic capitals pass for Latin ones.
    latin = [line for line in lines if line.is_legible and legibility.is_latin_phrase(line)]
    rest = picture.without([*(run.box for run in kept.runs), *(geometry.box_of(one.strip) for one in latin)])
    sample = sorted(failed, key=geometry.length)[len(failed) * 3 // 4]
    for angle in (rotation, (rotation + 180) % 360):  # Our recogniser could not tell which way is up.
        if language == "Vietnamese":
            packs = [VIETNAMESE] if VIETNAMESE in usable_packs() else []
        else:
            packs = tesseract.likely_packs(rest, angle, sample)
        if packs and (found := tesseract.read_lines(rest, angle, packs, failed)):
            return latin + found
    return []


def _marks(picture: Picture, lines: Sequence[ReadLine], kept: Sheet) -> list[ReadLine]:
    """Beside a text layer, other ink is figures, which the evidence has weighed already."""
    if not lines or (kept.runs and not may_be_scan(kept)):
        return []
    strips = [line.strip for line in lines]
    thicknesses = [line.strip.thickness for line in lines for _ in line.text or " "]
    em = statistics.median(thicknesses) / geometry.THICKNESS_PER_EM
    return [
        ReadLine(mark, "", 0, False)
        for mark in stray_marks(picture, strips, [run.box for run in kept.runs], em)
    ]


def _is_text(strip: Strip, text: str, sure: float) -> bool:
    if not text or not is_read(strip, text):
        return sure >= SURE and any(map(str.isalnum, text))
    return sure >= (NOISE if len(text) > 2 else SPECK)


def _read_lines(picture: Picture, evidence: Evidence) -> Iterator[Read]:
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
