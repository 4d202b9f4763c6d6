import numpy as np
import pytest
import typst
from PIL import Image, ImageDraw
from rapidfuzz import fuzz

from tests.support.drawn_pages import image, landscape, photograph, prose, recognise, text, write


def assert_reads(answer, lines):
    assert answer.outcome == "ok"
    assert fuzz.ratio(" ".join(answer.text.split()), " ".join(lines)) > 99


@pytest.mark.parametrize(
    ("turn", "rotation"), [(0, 0), (90, 90), (180, 180), (270, 270), (4, 0), (-7, 0), (93, 90)]
)
def test_turned_and_skewed_scans(tmp_path, turn, rotation):
    scan = photograph(text(prose(count=4), 250, 50), size=(420, 420)).rotate(
        turn, Image.Resampling.BICUBIC, fillcolor=255
    )
    evidence, answer = recognise(write(tmp_path / "a.pdf", image(scan, (0, 0, 420, 420)), size=(420, 420)))
    assert evidence.rotation == rotation
    assert_reads(answer, prose(count=4))


def test_tiny_print_in_two_columns(tmp_path):
    left, right = prose(1, 8), prose(2, 8)
    scan = photograph(text(left, 600, 72, size=4), text(right, 600, 200, size=4), dpi=300)
    assert_reads(recognise(write(tmp_path / "a.pdf", image(scan)))[1], left + right)


def test_a_mixed_page_keeps_its_text_layer_and_gains_the_rest_in_order(tmp_path):
    inset = photograph(text(prose(2, 4), 60, 2), size=(340, 80))
    pdf = write(
        tmp_path / "a.pdf", text(prose(1, 4)), image(inset, (70, 530, 340, 80)), text(prose(3, 4), 500)
    )
    evidence, answer = recognise(pdf)
    assert (evidence.layer, len(evidence.unread)) == ("trusted", 4)
    assert_reads(answer, prose(1, 4) + prose(2, 4) + prose(3, 4))


@pytest.mark.parametrize("drawn", [[], [lambda canvas: canvas.line(72, 740, 540, 740)]])
def test_a_ruled_table(tmp_path, drawn):
    rows = [
        ("Item", "Count", "Price"),
        ("Kettle", "12", "4.50"),
        ("Ladder", "47", "81.25"),
        ("Anchor", "30", "7.00"),
    ]
    columns = [
        text([row[n] for row in rows[r : r + 1]], 600 - 24 * r, 80 + 100 * n)
        for n in range(3)
        for r in range(4)
    ]
    scan = photograph(*columns, lambda canvas: canvas.grid([72, 172, 272, 372], [616, 592, 568, 544, 520]))
    assert "| Ladder | 47 | 81.25 |" in recognise(write(tmp_path / "a.pdf", image(scan), *drawn))[1].text


def test_a_script_that_the_model_lacks_is_not_passed_off_as_converted(tmp_path):
    scan = photograph(text(prose(count=2)))
    pen, chance = ImageDraw.Draw(scan), np.random.default_rng(0)
    for row in range(6):  # Letters of our own, hanging from a bar as Devanagari's do.
        for word in range(8):
            left, top = 130 + 75 * word, 300 + 28 * row
            pen.line([left, top, left + 64, top], 0, 2)
            for x in range(left + 2, left + 60, 12):
                pen.line([x + 9, top, x + 9, top + 14], 0, 2)
                pen.arc([x, top + 3, x + 9, top + 12], start := int(chance.integers(360)), start + 250, 0, 2)
    evidence, answer = recognise(write(tmp_path / "a.pdf", image(scan)))
    assert answer.outcome == "invalid"
    assert "script" in answer.detail
    assert prose()[0] in answer.text
    assert {sample.text for sample in evidence.samples} <= set(prose())


def test_a_photo_gives_no_text(tmp_path):
    evidence, answer = recognise(write(tmp_path / "a.pdf", image(landscape())))
    assert (evidence.unread, answer.text, answer.outcome) == ([], "", "ok")


def test_lines_to_write_on_are_not_unread_text(tmp_path):
    scan = photograph(
        text(["Phone"], 640),
        text(["." * 60], 500, size=14),
        lambda canvas: canvas.lines([(72, 400, 250, 400), (360, 400, 540, 400)]),
    )
    evidence, answer = recognise(write(tmp_path / "a.pdf", image(scan)))
    assert (len(evidence.unread), answer.text, answer.outcome) == (1, "Phone", "ok")


def test_columns_that_only_a_rule_divides(tmp_path):
    left, right = ([line[:38].ljust(38, "n") for line in prose(seed, 12)] for seed in (1, 2))
    columns = text(left, 600, 72, "Courier", 9), text(right, 600, 282, "Courier", 9)
    scan = photograph(*columns, lambda canvas: canvas.line(279.6, 610, 279.6, 465))
    assert_reads(recognise(write(tmp_path / "a.pdf", image(scan)))[1], left + right)


def test_formulas_of_the_layer_stay_latex_beside_lines_that_are_read(tmp_path):
    photograph(text(prose(2, 4), 60, 2), size=(340, 80)).save(tmp_path / "inset.png")
    source = f'{" ".join(prose())} $ x = a / b $ {" ".join(prose(3))}\n\n#image("inset.png", width: 340pt)'
    (tmp_path / "a.typ").write_text(source, encoding="utf-8")
    typst.compile(tmp_path / "a.typ", output=tmp_path / "a.pdf", ignore_system_fonts=True)
    evidence, answer = recognise(tmp_path / "a.pdf")
    assert evidence.unread
    assert r"\[x = \frac{a}{b}\]" in answer.text
