"""Finds visible text whose font maps its glyphs to the wrong characters, or to none."""

import ctypes
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence

import pypdfium2 as pdfium

from conversion.ocr.strips import along_run
from conversion.ocr.survey import Probe, read_strip
from conversion.pixels import Picture
from conversion.runs import Run
from conversion.text_layer import bulk
from conversion.trust.agreement import agrees
from conversion.trust.wording import UNMAPPED, is_odd, is_salad, lacks_letters

FEWEST_GLYPHS = 5  # A font with less text than this draws bullets and signs.
UNMAPPED_SHARE = 0.2
SAMPLED_GLYPHS = 40
SHORT, TALL = frozenset("acemnorsuvwxz"), frozenset("bdfghklpqy")
CAPITALS = frozenset("ABCDEFGHIKLMNOPRSTUVWXYZ")  # J and Q may descend.
TALLER = 1.12  # An ascender adds more than this to a letter's height, and an overshoot less.
FEWEST_SHAPES = 10
MISFIT_SHARE = 0.2  # A cipher misfits about half of the letters; a true font, next to none.
GUESSED_TEXT = 200  # Characters from which a font with no Unicode map is worth a look.
PROBED_RUNS = 3
TOLERANCE = 0.025  # OCR of clean type errs less than this.
WORD = re.compile(r"\S\S\S")


def garbled_runs(
    runs: Sequence[Run], text_page: pdfium.PdfTextPage, close_up: Callable[[], Picture]
) -> list[bool]:
    """For each run, whether its text is not what it draws. `close_up` is called only in case of doubt."""
    by_font: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        by_font[run.font].append(run)
    bad = {font for font, own in by_font.items() if _is_garbled(own, text_page, close_up)}
    return [run.font in bad or lacks_letters(run.text) for run in runs]


def _is_garbled(runs: list[Run], text_page: pdfium.PdfTextPage, close_up: Callable[[], Picture]) -> bool:
    runs = [run for run in runs if 2 * run.math < len(run.text) and not run.tilted and WORD.search(run.text)]
    runs.sort(key=lambda run: -len(run.text))
    text = " ".join([run.text for run in runs[:20]])
    if len(text) < FEWEST_GLYPHS:
        return False
    if (
        len(UNMAPPED.findall(text)) > UNMAPPED_SHARE * len(text)
        and len(set(text)) > 2
        or text.count("\ufffd") > 20
        and text.count("\ufffd") > UNMAPPED_SHARE * len(text)
        or is_salad(text)
    ):
        return True
    if not (is_odd(text) or _glyphs_misfit(runs, text_page, len(text))):
        return False
    probes = [Probe(strip, read_strip(close_up(), strip)) for strip in map(along_run, runs[:PROBED_RUNS])]
    return not agrees(runs[:PROBED_RUNS], probes, TOLERANCE)


def _glyphs_misfit(runs: list[Run], text_page: pdfium.PdfTextPage, characters: int) -> bool:
    """Compares the heights of glyphs with those of the letters that they claim to be."""
    text = bulk.handle_of(text_page.raw)
    first = runs[0]
    indexes = range(first.start, first.start + min(len(first.text), SAMPLED_GLYPHS))
    guessed = 2 * bulk.values("FPDFText_HasUnicodeMapError", text, indexes).count(1) > len(indexes)
    if guessed and characters >= GUESSED_TEXT:
        return True

    sides = [ctypes.c_double() for _ in range(4)]  # Left, right, bottom, top.
    pointers = [ctypes.byref(side) for side in sides]
    low, high = sides[:2] if (first.angle + text_page.page.get_rotation()) % 180 else sides[2:]
    get_box = bulk.function("FPDFText_GetCharBox")
    heights: dict[frozenset[str], list[float]] = {SHORT: [], TALL: [], CAPITALS: []}
    for index, code in zip(indexes, bulk.values("FPDFText_GetUnicode", text, indexes), strict=True):
        for letters, found in heights.items():
            if 0 < code < 128 and chr(code) in letters:
                get_box(text, index, *pointers)
                found.append(high.value - low.value)
    short, tall, capitals = heights.values()
    count = len(short) + len(tall) + len(capitals)
    if count < FEWEST_SHAPES:
        return guessed and count < len(indexes) / 2
    misfits = _outliers(short) + _outliers(capitals)
    if short and (tall or capitals):
        limit = TALLER * statistics.median(short)
        misfits += sum(height < limit for height in tall + capitals)
    return misfits > MISFIT_SHARE * count


def _outliers(heights: list[float]) -> int:
    usual = statistics.median(heights or [0.0])
    return sum(not usual / TALLER <= height <= usual * TALLER for height in heights)
