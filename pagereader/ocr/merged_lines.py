"""The detector may take closely set small print for one thick line. This looks at that again, nearer."""

import math
import statistics

from pagereader.boxes import holds_centre
from pagereader.evidence import Strip
from pagereader.ocr import recognition
from pagereader.ocr.detection import find_lines
from pagereader.ocr.legibility import LEGIBLE, is_read
from pagereader.ocr.strips import angle, box_of, move
from pagereader.ocr.survey import SURE
from pagereader.pixels import Picture

Read = tuple[Strip, str, float]
"""A line with its text and confidence."""

RUN_TOGETHER = 1.6  # Times the usual thickness.


def split_merged_lines(picture: Picture, lines: list[Read]) -> list[Read]:
    thicknesses = [strip.thickness for strip, text, confidence in lines if confidence >= SURE for _ in text]
    thick = RUN_TOGETHER * statistics.median(thicknesses or [math.inf])
    for line in lines.copy():
        strip, text, confidence = line
        is_failed = confidence < LEGIBLE or not is_read(strip, text)
        if is_failed and strip.thickness > thick and not angle(strip) and (parts := _parts(picture, strip)):
            # Some of them were found before too, or pieces of them.
            boxes = [box_of(part) for part, _, _ in parts]
            rest = (one for one in lines if not any(holds_centre(box, box_of(one[0])) for box in boxes))
            lines = [one for one in rest if one is not line] + parts
    return lines


def _parts(picture: Picture, strip: Strip) -> list[Read]:
    """None unless there are several, and they read well."""
    box, margin = box_of(strip), strip.thickness
    left, top = (int(max(0, side - margin) * picture.scale) / picture.scale for side in box[:2])
    found = find_lines(Picture(picture.window(box, margin), picture.scale))
    moved = (move(one, lambda x, y: (x + left, y + top)) for one in found)
    within = [one for one in moved if holds_centre(box, box_of(one), margin / 8)]
    readings = [recognition.read_strip(picture, one) for one in within] if len(within) > 1 else []
    if recognition.confidence(readings) < LEGIBLE:
        return []
    return [(one, reading.text, reading.confidence) for one, reading in zip(within, readings, strict=True)]
