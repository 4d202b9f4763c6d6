"""Reads the lines that the evidence found, and lays them out with the usable text layer."""

import statistics
from collections.abc import Sequence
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
from pagereader.ocr.merged_lines import split_merged_lines
from pagereader.ocr.packs import VIETNAMESE, usable_packs
from pagereader.ocr.reading import read_lines
from pagereader.ocr.sheet import assemble
from pagereader.ocr.survey import SURE, samples, survey
from pagereader.pdf import open_page
from pagereader.pixels import Picture, close_up, dark_marks, may_be_scan
from pagereader.runs import Sheet

INK_PIXELS = 2_000_000  # Enough to show a hairline.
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
    read = split_merged_lines(picture, list(read_lines(picture, evidence)))
    complaint = legibility.complaint(read, sum(geometry.length(geometry.along_run(run)) for run in kept.runs))
    language = legibility.unsupported_language(" ".join(text for _, text, _ in read))
    lines = [
        ReadLine(strip, text if _is_text(strip, text, confidence) else "", confidence, is_legible)
        for strip, text, confidence in read
        for is_legible in [legibility.is_legible(strip, text, confidence, language)]
    ]
    rotation = evidence.rotation
    if foreign := _in_another_script(picture, lines, kept, rotation, language):
        lines, complaint = foreign, ""
        rotation = rotation if kept.runs else geometry.angle(foreign[-1].strip)
    written = [line for line in lines if line.text]
    rough = picture.shrunk(INK_PIXELS)
    ink = Picture(dark_marks(rough.pixels), rough.scale)
    sheet = assemble([(line.strip, line.text) for line in written], kept, rotation, ink)
    lines += _marks(ink, lines, kept)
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


def _marks(ink: Picture, lines: Sequence[ReadLine], kept: Sheet) -> list[ReadLine]:
    """Beside a text layer, other ink is figures, which the evidence has weighed already."""
    if not lines or (kept.runs and not may_be_scan(kept)):
        return []
    strips = [line.strip for line in lines]
    thicknesses = [line.strip.thickness for line in lines for _ in line.text or " "]
    em = statistics.median(thicknesses) / geometry.THICKNESS_PER_EM
    return [
        ReadLine(mark, "", 0, False) for mark in stray_marks(ink, strips, [run.box for run in kept.runs], em)
    ]


def _is_text(strip: Strip, text: str, confidence: float) -> bool:
    if not text or not is_read(strip, text):
        return confidence >= SURE and any(map(str.isalnum, text))
    return confidence >= (NOISE if len(text) > 2 else SPECK)
