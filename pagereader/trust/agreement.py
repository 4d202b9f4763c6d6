"""Compares a text layer with a few lines that OCR read."""

import re
from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from pagereader.blocks import Box
from pagereader.boxes import holds_centre
from pagereader.evidence import Strip
from pagereader.folding import squeeze
from pagereader.lexicon import is_word
from pagereader.ocr.legibility import LEGIBLE, is_read, unsupported_language
from pagereader.ocr.recognition import confidence, read_strip
from pagereader.ocr.strips import box_of, is_long
from pagereader.ocr.survey import SURE, Probe
from pagereader.pixels import Picture
from pagereader.runs import Run
from pagereader.trust.wording import STOPS, is_beyond_ocr, mixes_scripts

PRINT_CONFIDENCE = 0.99
ERRORS_PER_DOUBT = 1.5  # OCR's error rate is about this many times the confidence that it lacks.
MOST_DOUBT = 0.08  # Text that OCR reads worse than this it cannot vouch for.
MOST_ERRORS = 0.35  # Beyond this, two texts have no more in common than chance gives.
ODDEST, MOST_SLIPS = 4, 4  # Lines, and the words in them that only our reading makes English.
SMALL_WORD = re.compile(r"[a-z][^-—]{2,}")


def agrees(runs: Sequence[Run], probes: Sequence[Probe], tolerance: float) -> bool:
    """`tolerance` is the share of letters that may differ, beyond those that OCR itself doubts."""
    layers = [_text_at(runs, box_of(one.strip)) for one in probes]
    claimed, errors = " ".join(layers), _error_rate(layers, probes)
    sure = confidence([one.reading for one in probes])
    if is_beyond_ocr(claimed):
        # OCR cannot confirm such text. It can only refute it, by reading something else with ease.
        read = " ".join(one.reading.text for one in probes)
        with_ease = sure >= SURE and all(is_read(one.strip, one.reading.text) for one in probes)
        refuted = with_ease and not unsupported_language(read) and errors > MOST_ERRORS
        return not refuted and not mixes_scripts(claimed)
    doubt = min(max(PRINT_CONFIDENCE - sure, 0.0), MOST_DOUBT)
    return errors <= tolerance + ERRORS_PER_DOUBT * doubt


def has_slips(runs: Sequence[Run], strips: Sequence[Strip], picture: Picture) -> bool:
    """An earlier OCR's slips cluster, so a sample may miss them. This reads its oddest lines again."""
    lines = [(strip, box_of(strip)) for strip in strips if is_long(strip)]
    odd: dict[Strip, list[str]] = defaultdict(list)
    for run in runs:
        if words := _odd_words(run.text):
            for strip in [strip for strip, box in lines if holds_centre(box, run.box)][:1]:
                odd[strip] += words
    mended = 0
    for strip in sorted(odd, key=lambda strip: -len(odd[strip]))[:ODDEST]:
        reading = read_strip(picture, strip)
        if reading.confidence >= LEGIBLE and is_read(strip, reading.text):
            mended += len(odd[strip]) - len(_odd_words(reading.text))
    return mended >= MOST_SLIPS


def _odd_words(text: str) -> list[str]:
    words = (word.strip(STOPS) for word in text.split())
    return [word for word in words if SMALL_WORD.fullmatch(word) and not is_word(word)]


def _text_at(runs: Sequence[Run], box: Box) -> str:
    near = [
        run
        for run in runs
        if run.box[0] < box[2] and box[0] < run.box[2] and run.box[1] < box[3] and box[1] < run.box[3]
    ]
    return " ".join(run.text for run in near)


def _error_rate(layers: Sequence[str], probes: Sequence[Probe]) -> float:
    errors = letters = 0
    for claimed, (strip, reading) in zip(layers, probes, strict=True):
        layer, recognised = squeeze(claimed), squeeze(reading.text)
        # The layer's text takes in the lines around. A few stray letters would be found in any text.
        is_part = len(layer) > len(recognised) > 0 and is_read(strip, reading.text)
        if is_part and (found := fuzz.partial_ratio_alignment(recognised, layer)):
            layer = layer[found.dest_start : found.dest_end]
        errors += Levenshtein.distance(layer, recognised)
        letters += max(len(layer), len(recognised))
    return errors / letters if letters else 0.0
