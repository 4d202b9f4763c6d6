"""Finds visible text whose font maps its glyphs to the wrong characters, or to none."""

import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import starmap

import numpy as np

from pagereader.ocr.recognition import read_strip
from pagereader.ocr.strips import along_run
from pagereader.ocr.survey import Probe
from pagereader.pixels import Picture
from pagereader.runs import Run
from pagereader.text_layer import TextLayer, bulk
from pagereader.text_layer.glyphs import ink_boxes
from pagereader.trust.agreement import agrees
from pagereader.trust.wording import is_odd, is_unmapped, lacks_letters, mixes_scripts

FEWEST_GLYPHS = 5  # A font with less text than this draws bullets and signs.
SAMPLED_RUNS, SAMPLED_GLYPHS = 20, 40
SHAPES = {
    ord(letter): shape
    for shape, letters in enumerate(["acemnorsuvwxz", "bdfghklpqy", "ABCDEFGHIKLMNOPRSTUVWXYZ"])
    for letter in letters
}
"""Short letters, tall ones and capitals. The rest vary with the typeface."""
TALLER = 1.12  # An ascender adds more than this to a letter's height, and an overshoot less.
FEWEST_SHAPES = 10
MISFIT_SHARE = 0.2  # A cipher misfits about half of the letters; a true font, next to none.
IDEOGRAPH = re.compile("[\u3400-\u9fff]")
NARROWEST_IDEOGRAPH = 0.7  # Ems.
GUESSED_TEXT = 200  # Characters from which a font with no Unicode map is worth a look.
PROBED_RUNS = 3
# The share of letters that OCR may read otherwise: more than it errs on clean type, and on ornate type.
SLIPS, CIPHER = 0.025, 0.3
WORD = re.compile(r"\S\S\S")
LETTERS = re.compile(r"[^\W\d]{3}|\d\d")


def garbled_runs(runs: Sequence[Run], layer: TextLayer, close_up: Callable[[], Picture]) -> list[bool]:
    """For each run, whether its text is not what it draws. `close_up` is called only in case of doubt."""
    by_font: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        by_font[run.font].append(run)
    bad = {font for font, own in by_font.items() if _is_garbled(own, layer, close_up)}
    return [run.font in bad or lacks_letters(run.text) for run in runs]


def _is_garbled(runs: list[Run], layer: TextLayer, close_up: Callable[[], Picture]) -> bool:
    runs = [run for run in runs if not run.math and not run.tilted and WORD.search(run.text)]
    runs.sort(key=lambda run: -len(run.text))
    text = " ".join([run.text for run in runs[:SAMPLED_RUNS]])
    if len(text) < FEWEST_GLYPHS:
        return False
    if is_unmapped(text) or mixes_scripts(text):
        return True
    first = runs[0]
    indexes = range(first.start, first.start + min(len(first.text), SAMPLED_GLYPHS))
    errors = bulk.values("FPDFText_HasUnicodeMapError", layer.text, indexes)
    if 2 * errors.count(1) > len(indexes) and (len(text) >= GUESSED_TEXT or not LETTERS.search(text)):
        tolerance = SLIPS  # With no map, pdfium takes glyph numbers for characters. Only most may be right.
    elif is_odd(text) or _is_too_narrow(first) or _glyphs_misfit(layer, indexes, first.angle):
        tolerance = CIPHER
    else:
        return False
    probes = [Probe(strip, read_strip(close_up(), strip)) for strip in map(along_run, runs[:PROBED_RUNS])]
    return not agrees(runs[:PROBED_RUNS], probes, tolerance)


def _is_too_narrow(run: Run) -> bool:
    """Ideographs are square, and the Latin letters that a wrong map passes off as them are not."""
    longer_side = max(run.box[2] - run.box[0], run.box[3] - run.box[1])
    return not run.text.isascii() and longer_side < NARROWEST_IDEOGRAPH * run.size * len(
        IDEOGRAPH.findall(run.text)
    )


def _glyphs_misfit(layer: TextLayer, indexes: range, angle: int) -> bool:
    """Compares the heights of glyphs with those of the letters that they claim to be."""
    glyphs = layer.glyphs
    own = np.flatnonzero((glyphs.index >= indexes.start) & (glyphs.index < indexes.stop))
    if len(own) < FEWEST_SHAPES:
        return False
    left, bottom, right, top = ink_boxes(layer.text, glyphs.index[own].tolist()).T
    heights = (right - left if (angle + layer.page.get_rotation()) % 180 else top - bottom) / glyphs.size[own]
    # A line may change its typeface, and with it the height of its short letters.
    by_font: dict[int, list[list[float]]] = defaultdict(lambda: [[], [], []])
    for font, code, height in zip(
        glyphs.font[own].tolist(), glyphs.code[own].tolist(), heights.tolist(), strict=True
    ):
        if code in SHAPES:
            by_font[font][SHAPES[code]].append(height)
    count = sum(len(shape) for shapes in by_font.values() for shape in shapes)
    return count >= FEWEST_SHAPES and sum(starmap(_misfits, by_font.values())) > MISFIT_SHARE * count


def _misfits(short: list[float], tall: list[float], capitals: list[float]) -> int:
    misfits = _outliers(short) + _outliers(capitals)
    if short and _outliers(short + tall):  # Small capitals are all of one height, as no cipher's letters are.
        limit = TALLER * statistics.median(short)
        misfits += sum(height < limit for height in tall + capitals)
    return misfits


def _outliers(heights: list[float]) -> int:
    usual = statistics.median(heights or [0.0])
    least, most = usual / TALLER, usual * TALLER
    return sum([not least <= height <= most for height in heights])
