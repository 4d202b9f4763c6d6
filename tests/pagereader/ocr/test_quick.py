import numpy as np
import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth

from pagereader.ocr.models import STEP
from pagereader.ocr.quick import read_quickly, with_word_read_again
from pagereader.ocr.recognition import Reading, read_strip, rectify
from pagereader.ocr.strips import level
from pagereader.pixels import Picture
from tests.support.drawn_pages import photograph, text

ENGLISH = "The keeper found the figures in the ledger, and he wrote them all down."


def drawn(line):
    scan = photograph(text([line], 20, 10), size=(400, 48), dpi=200)
    strip = level((10, 19, 10 + stringWidth(line, "Helvetica", 11), 30), 12.6)
    return Picture(np.array(scan), 200 / 72), strip


@pytest.mark.parametrize(
    ("line", "known", "expected"),
    [
        (ENGLISH, ENGLISH, ENGLISH),
        (ENGLISH.replace("ledger,", "ledger ;"), ENGLISH, ENGLISH.replace("ledger,", "ledger;")),
        (ENGLISH.replace("figures", "fgures"), ENGLISH, ENGLISH.replace("figures", "fgures")),
        (ENGLISH.replace("he wrote", "1 wrote"), ENGLISH, None),
        (ENGLISH.replace("keeper", "émigré"), ENGLISH, None),
        (ENGLISH, ENGLISH.replace("keeper", "émigré"), None),
        (ENGLISH, "Penjaga menemukan angka dalam buku besar, lalu menuliskan semuanya.", None),
    ],
    ids=[
        "english",
        "hair space",
        "a misprint stays",
        "1 or I",
        "accents",
        "accents elsewhere on the page",
        "Indonesian",
    ],
)
def test_only_english_is_read_quickly(line, known, expected):
    picture, strip = drawn(line)
    reading = read_quickly(picture, strip, {strip: known})
    assert (reading and reading.text) == expected


def test_a_dropped_letter_returns_in_its_place():
    picture, strip = drawn(ENGLISH)
    whole, at = read_strip(picture, strip), ENGLISH.index("figures")
    short = Reading(ENGLISH.replace("fig", "fg"), *(np.delete(values, at + 1) for values in whole[1:]))
    mended = with_word_read_again(picture, strip, short, at, at + len("fgures"))
    assert mended.text == ENGLISH
    assert mended.positions == pytest.approx(whole.positions, abs=0.015)


def test_no_part_of_a_step_is_left_at_a_lines_end():
    picture, strip = drawn("Skill")
    assert {rectify(picture, strip, stretch=stretch).shape[1] % STEP for stretch in (1, 1.03, 1.06)} == {0}


def test_an_old_style_zero_is_a_digit():
    assert read_strip(*drawn("Born in 18o5, and weighed 5oz.")).text == "Born in 1805, and weighed 5oz."
