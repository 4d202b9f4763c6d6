"""Compares a text layer with a few lines that OCR read."""

from collections.abc import Sequence

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from pagereader.blocks import Box
from pagereader.folding import squeeze
from pagereader.ocr.legibility import is_read, unsupported_language
from pagereader.ocr.recognition import confidence
from pagereader.ocr.strips import box_of
from pagereader.ocr.survey import SURE, Probe
from pagereader.runs import Run
from pagereader.trust.wording import is_beyond_ocr, mixes_scripts

PRINT_CONFIDENCE = 0.99
ERRORS_PER_DOUBT = 1.5  # OCR's error rate is about this many times the confidence that it lacks.
MOST_DOUBT = 0.08  # Text that OCR reads worse than this it cannot vouch for.
MOST_ERRORS = 0.35  # Beyond this, two texts have no more in common than chance gives.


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
