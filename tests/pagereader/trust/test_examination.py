import textwrap

import pytest

from pagereader.trust.unlisted import UNLISTED_DOUBT
from tests.support.drawn_pages import (
    evidence_of,
    image,
    landscape,
    layer_text,
    photograph,
    prose,
    remap,
    text,
    write,
)

TIMES = "Times-Roman"


@pytest.mark.parametrize(
    "meaning",
    [
        lambda letter: chr(ord(letter) - 1),
        lambda letter: chr(ord(letter) - 29) if letter.islower() else letter,
        lambda letter: chr(ord(letter) + 128),
        lambda letter: chr(0xE000 + ord(letter)),
        lambda letter: chr(0x391 + ord(letter) % 5 * 0x120 + ord(letter) % 16),
        lambda letter: chr(0x4E00 + ord(letter)),
    ],
    ids=["next letter", "glyph numbers", "wrong code page", "private use", "many alphabets", "ideographs"],
)
def test_gibberish_is_left_out_and_its_lines_are_unread(tmp_path, meaning):
    evidence = evidence_of(remap(write(tmp_path / "a.pdf", text(prose(count=3), font=TIMES)), meaning))
    assert (evidence.layer, evidence.blocks, len(evidence.unread)) == ("garbled", [], 3)


def test_one_bad_font_costs_only_its_own_lines(tmp_path):
    pdf = write(tmp_path / "a.pdf", text(prose()), text(prose(2, 1), 500, font=TIMES))
    evidence = evidence_of(remap(pdf, lambda letter: chr(ord(letter) + 1)))
    assert (evidence.layer, layer_text(evidence)) == ("trusted", prose())
    assert [sample.text for sample in evidence.samples] == prose(2, 1)


def test_a_line_with_a_hole_in_a_word_is_unread(tmp_path):
    pdf = write(tmp_path / "a.pdf", text([*prose(), "The lazy heron waits."], font=TIMES))
    lines = [line for line in prose() if "z" not in line]
    evidence = evidence_of(remap(pdf, lambda letter: "\x01" if letter == "z" else letter))
    assert layer_text(evidence) == lines
    assert evidence.samples[-1].text == "The lazy heron waits."


def test_code_that_looks_like_gibberish_is_cleared_by_a_look(tmp_path):
    code = ["a[i]+=b*c; x={y|z}; p=&q;", "m<<=n; k=$v+#w; r=s%t;"]
    evidence = evidence_of(write(tmp_path / "a.pdf", text(code, font="Courier")))
    assert (evidence.layer, layer_text(evidence), evidence.unread) == ("trusted", code, [])


def test_text_that_is_not_drawn_is_not_evidence(tmp_path):
    pdf = write(
        tmp_path / "a.pdf",
        text(prose()),
        text(["white on white"], 500, grey=1),
        text(["invisible over paper"], 450, mode=3),
        text(["under a redaction"], 400),
        lambda canvas: canvas.rect(60, 385, 200, 35, fill=1),
        text(prose(), mode=3, top=689, left=75),
    )
    evidence = evidence_of(pdf)
    assert (evidence.layer, layer_text(evidence)) == ("trusted", prose())


def test_text_over_a_background_picture_is_trusted(tmp_path):
    evidence = evidence_of(
        write(tmp_path / "a.pdf", image(landscape().point(lambda v: 160 + v // 3)), text(prose()))
    )
    assert (evidence.layer, layer_text(evidence), evidence.unread) == ("trusted", prose(), [])


@pytest.mark.parametrize("under", [False, True], ids=["invisible", "under the scan"])
def test_good_hidden_ocr_is_used_but_not_trusted(tmp_path, under):
    lines = [*prose(), "“Quoted” – with marks beyond ASCII"]
    scan = image(photograph(text(lines)))
    painters = (text(lines), scan) if under else (scan, text(lines, mode=3))
    evidence = evidence_of(write(tmp_path / "a.pdf", *painters))
    assert (evidence.layer, layer_text(evidence), evidence.unread) == ("hidden", lines, [])


@pytest.mark.parametrize(
    "misread", [[line.replace("e", "c") for line in prose()], prose(count=4)], ids=["slips", "gaps"]
)
def test_bad_hidden_ocr_is_garbled(tmp_path, misread):
    evidence = evidence_of(write(tmp_path / "a.pdf", image(photograph(text(prose()))), text(misread, mode=3)))
    assert (evidence.layer, evidence.blocks, len(evidence.unread)) == ("garbled", [], 6)


def test_a_stamp_does_not_make_a_scan_born_digital(tmp_path):
    evidence = evidence_of(
        write(tmp_path / "a.pdf", image(photograph(text(prose()))), text(["EXHIBIT 12"], 30))
    )
    assert (layer_text(evidence), len(evidence.unread)) == (["EXHIBIT 12"], 6)


@pytest.mark.parametrize(
    ("caption", "turn", "unread"),
    [("Table 2: Stock", 0, 6), ("Table 2: Stock", 90, 6), ("Figure 2: A dialog", 0, 0)],
)
def test_text_in_an_image_is_unread_unless_it_is_a_figure(tmp_path, caption, turn, unread):
    inset = photograph(text(prose(2), 200, 10), size=(350, 350)).rotate(turn)
    evidence = evidence_of(
        write(tmp_path / "a.pdf", text(prose()), image(inset, (72, 200, 350, 350)), text([caption], 185))
    )
    assert (evidence.layer, len(evidence.unread)) == ("trusted", unread)


def test_pypdf_reads_a_font_that_pdfium_garbles(tmp_path):
    # A map may give a whole word to its first glyph and nothing to the rest. pdfium makes up characters then.
    words = {"q": "quarry", "j": "jacket", "g": "garden"}
    pdf = write(tmp_path / "a.pdf", text(["quarry jacket garden"], font=TIMES))
    evidence = evidence_of(remap(pdf, lambda letter: words.get(letter, "")))
    assert (evidence.layer, layer_text(evidence)) == ("hidden", ["quarry jacket garden"])


def test_capitals_of_two_sizes_in_a_line_need_no_ocr(tmp_path, monkeypatch):
    def heading(canvas):
        line = canvas.beginText(72, 720)
        for size, letters in [(12, "A"), (9, "NALYSIS USING "), (12, "PSNR AND SSIM")]:
            line.setFont("Times-Roman", size)
            line.textOut(letters)
        canvas.drawText(line)

    monkeypatch.setattr("pagereader.trust.fonts.read_strip", None)
    assert evidence_of(write(tmp_path / "a.pdf", heading)).layer == "trusted"


def test_hidden_ocr_with_slips_between_the_sampled_lines_is_garbled(tmp_path):
    lines = textwrap.wrap(" ".join(prose(1, 20) + prose(2, 20)), 60)
    scan = image(photograph(text(lines)))
    sampled = {line.text for line in evidence_of(write(tmp_path / "a.pdf", scan)).samples}
    worn = [line for line in lines if line not in sampled][:3]
    misread = [line.replace("t", "r").replace("e", "c") if line in worn else line for line in lines]
    assert evidence_of(write(tmp_path / "b.pdf", scan, text(misread, mode=3))).layer == "garbled"


def test_glyphs_that_pdfium_does_not_list_are_read_and_doubted(tmp_path):
    def sentence(canvas):
        left = 72
        for words, font in [
            ("The sum of ", "Helvetica"),
            ("W", TIMES),
            (" and the rest is small.", "Helvetica"),
        ]:
            text([words], 500, left, font)(canvas)
            left += canvas.stringWidth(words, font, 11)

    evidence = evidence_of(remap(write(tmp_path / "a.pdf", text(prose()), sentence), lambda letter: " "))
    assert layer_text(evidence)[-1] == "The sum of W and the rest is small."
    assert evidence.doubts == [UNLISTED_DOUBT]
