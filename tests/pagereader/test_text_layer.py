import io

import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfgen.canvas import Canvas

from pagereader.evidence import PageRef
from pagereader.pdf import open_page
from pagereader.text_layer import read_sheet
from pagereader.text_layer.graphics import MAX_OBJECTS
from pagereader.text_layer.spelling import logical_order, spell
from tests.support import drawn_pages


def sheet_of(draw, rotation=0, crop=None):
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(600, 800))
    canvas.setFont("Helvetica", 10)
    draw(canvas)
    canvas.showPage()
    canvas.save()
    with pdfium.PdfDocument(file.getvalue()) as document:
        page = document[0]
        page.set_rotation(rotation)
        if crop:
            page.set_cropbox(*crop)
        with pdfium.PdfDocument(saved(document)) as changed:
            return read_sheet(changed[0])


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def texts(draw):
    return [run.text for run in sheet_of(draw).runs]


def width(text, size=10):
    return pdfmetrics.stringWidth(text, "Helvetica", size)


def mapped_page(codes, letters, font="Helvetica"):
    """A page that shows `codes` in a font whose Unicode map is `letters`."""
    pairs = "".join(
        f"<{ord(code):02x}> <{text.encode('utf-16-be').hex()}>\n" for code, text in letters.items()
    )
    cmap = f"1 begincodespacerange <00> <ff> endcodespacerange {len(letters)} beginbfchar\n{pairs}endbfchar"
    content = f"BT /F 10 Tf 100 700 Td ({codes}) Tj ET"
    bodies = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 4 0 R>>>>/Contents 6 0 R>>",
        f"<</Type/Font/Subtype/Type1/BaseFont/{font}/ToUnicode 5 0 R>>",
        *(f"<</Length {len(stream)}>>stream\n{stream}\nendstream" for stream in (cmap, content)),
    ]
    objects = "".join(f"{number} 0 obj\n{body}\nendobj\n" for number, body in enumerate(bodies, 1))
    with pdfium.PdfDocument(f"%PDF-1.4\n{objects}trailer<</Root 1 0 R>>".encode()) as document:
        return [run.text for run in read_sheet(document[0]).runs]


def test_a_run_has_its_place_size_and_style():
    def draw(canvas):
        canvas.setFont("Helvetica-Bold", 20)
        canvas.drawString(100, 700, "Harbour dues")

    [run] = sheet_of(draw).runs
    assert (run.text, run.size, run.bold, run.invisible, run.angle) == ("Harbour dues", 20, True, False, 0)
    assert run.box == pytest.approx((100, 84, 230, 104), abs=1)


@pytest.mark.parametrize(
    ("rotation", "box"),
    [(0, (50, 42, 72, 52)), (90, (598, 50, 608, 72)), (180, (428, 598, 450, 608)), (270, (42, 428, 52, 450))],
)
def test_boxes_follow_rotation_and_the_crop_box(rotation, box):
    def draw(canvas):
        canvas.drawString(100, 700, "quay")
        canvas.drawString(100, 20, "printer's mark")

    [run] = sheet_of(draw, rotation, crop=(50, 100, 550, 750)).runs
    assert (run.text, run.angle) == ("quay", -rotation % 360)
    assert run.box == pytest.approx(box, abs=1)


def test_text_and_rules_inside_a_form_xobject_are_placed_by_its_matrix():
    def draw(canvas):
        canvas.beginForm("inset")
        canvas.setFont("Helvetica", 10)
        canvas.drawString(10, 10, "inset")
        canvas.line(10, 5, 60, 5)
        canvas.endForm()
        canvas.translate(100, 400)
        canvas.scale(2, 2)
        canvas.doForm("inset")

    sheet = sheet_of(draw)
    assert (sheet.runs[0].size, sheet.runs[0].box[0], sheet.runs[0].box[3]) == pytest.approx((20, 120, 384))
    assert sheet.rules == [pytest.approx((120, 390, 220, 390), abs=2.1)]


def test_a_gutter_or_a_rule_ends_a_run():
    def draw(canvas):
        canvas.drawString(100, 700, "left column")
        canvas.drawString(100 + width("left column") + 9, 700, "right column")
        canvas.drawString(100, 600, "12")
        canvas.line(114, 590, 114, 615)
        canvas.drawString(117, 600, "34")

    assert texts(draw) == ["left column", "right column", "12", "34"]


def test_overprinted_text_is_read_once_and_double_letters_stay():
    def draw(canvas):
        canvas.drawString(100, 700, "Mill fees 1100")
        for row in range(8):
            canvas.drawString(100, 600 - 12 * row, f"row {row}")
        canvas.drawString(100.3, 700.3, "Mill fees 1100")

    assert [text for text in texts(draw) if not text.startswith("row")] == ["Mill fees 1100"]


def test_spaces_are_mended_in_spread_and_in_tight_lines():
    assert mapped_page("S U M M A R Y", {"x": "x"}) == ["SUMMARY"]
    assert mapped_page("A B C D E F G", {"x": "x"}) == ["A B C D E F G"]

    def draw(canvas):
        canvas.addLiteral("BT /F1 10 Tf -1.78 Tw 100 700 Td [(one two three)-100(four five)] TJ ET")

    assert texts(draw) == ["one two three four five"]


def test_symbol_fonts_are_decoded():
    assert mapped_page("ab", {"a": "\uf061", "b": "\uf0b3"}, "Symbol") == ["α≥"]


def test_a_loose_accent_joins_its_letter():
    def draw(canvas):
        canvas.drawString(100, 700, "caf")
        canvas.drawString(101 + width("caf"), 700, "´")
        canvas.drawString(100 + width("caf"), 700, "e noir, `quoted")

    assert texts(draw) == ["café noir, `quoted"]


def test_an_accent_that_is_drawn_within_a_later_word_leaves_no_space_there():
    def draw(canvas):
        canvas.drawString(100, 700, "Jan Min")
        canvas.drawString(101 + width("J"), 700, "´")
        canvas.drawString(100 + width("Jan Min"), 700, "ac wrote")

    assert texts(draw) == ["Ján Minac wrote"]


def test_indexes_keep_their_meaning_even_when_drawn_last():
    def draw(canvas):
        first, second = 100 + width("10"), 100 + width("10 H") + width("5", 7)
        canvas.drawString(100, 700, "10")
        canvas.drawString(second - width("H"), 700, "H")
        canvas.drawString(second + width("2", 7), 700, "O")
        canvas.drawString(100, 500, "elsewhere")
        canvas.setFont("Helvetica", 7)
        canvas.drawString(first, 704, "5")
        canvas.drawString(100, 400, "later")
        canvas.drawString(second, 698, "2")

    assert texts(draw)[0] == "10⁵ H₂O"


def test_invisible_and_slanted_text_are_flagged():
    def draw(canvas):
        canvas.saveState()
        canvas.drawString(100, 700, "hidden", mode=3)
        canvas.restoreState()
        canvas.rotate(40)
        canvas.drawString(400, 100, "DRAFT", mode=0)

    flags = {run.text: (run.invisible, run.tilted) for run in sheet_of(draw).runs}
    assert flags == {"hidden": (True, False), "DRAFT": (False, True)}


def test_japanese_written_downward_is_read_column_by_column():
    downward = (
        "a) Tj 0 -10 Td (b) Tj 0 -10 Td (a) Tj 0 -10 Td (d) Tj -15 30 Td (d) Tj 0 -10 Td (b) Tj 0 -10 Td (a"
    )
    assert mapped_page(downward, {"a": "山", "b": "の", "d": "川"}) == ["山の山川", "川の山"]


def test_right_to_left_text_comes_in_logical_order():
    hebrew = {"a": "ש", "b": "ל", "c": "ו", "d": "ם"}
    assert mapped_page("dcba 12.5 PDF dcba", hebrew) == ["שלום PDF 12.5 שלום"]
    assert mapped_page("cba", {"a": "س", "b": "لا", "c": "م"}) == ["سلام"]
    assert mapped_page("cba", {"a": "س", "b": "ال", "c": "م"}) == ["سلام"]
    assert logical_order("(בא) דג") == logical_order(")בא( דג") == "גד (אב)"
    assert logical_order("בא New York דג") == "גד New York אב"


def test_brackets_and_guillemets_in_right_to_left_text_face_their_words():
    assert logical_order("«גב» (בא) א") == "א (אב) «בג»"


def test_ligatures_astral_letters_and_unmapped_glyphs():
    assert mapped_page("oAce Bx", {"A": "ﬃ", "B": "𝛼"}) == ["office 𝛼x"]
    assert mapped_page("a A b", {"A": "\x01"}) == ["a \ufffd b"]
    assert spell("e\x0bort and \x0cnal soft\xadware") == "effort and final software"


def test_a_filled_form_value_is_read(tmp_path):
    canvas = Canvas(str(tmp_path / "form.pdf"))
    canvas.acroForm.textfield(name="port", value="Bergen", x=100, y=700)
    canvas.showPage()
    canvas.save()
    with open_page(PageRef(str(tmp_path / "form.pdf"), 1)) as page:
        assert [run.text for run in read_sheet(page).runs] == ["Bergen"]


def test_graphics_are_told_apart():
    def draw(canvas):
        canvas.rect(100, 600, 200, 100)
        canvas.rect(100, 500, 200, 50, stroke=0, fill=1)
        canvas.circle(200, 300, 50)
        canvas.drawImage(ImageReader(Image.new("L", (4, 4))), 400, 100, 100, 50)

    sheet = sheet_of(draw)
    assert set(sheet.rules) == {
        (100, 100, 300, 100),
        (100, 200, 300, 200),
        (100, 100, 100, 200),
        (300, 100, 300, 200),
    }
    assert sheet.images == [(400, 650, 500, 700)]
    assert sheet.drawings == [pytest.approx((150, 450, 250, 550), abs=4)]


def test_a_glyph_is_never_larger_than_its_page():
    def draw(canvas):
        canvas.setFont("Helvetica", 2_000_000)
        canvas.drawString(0, 0, "W")

    assert [run.size for run in sheet_of(draw).runs] == [800]


def test_a_map_of_many_strokes_is_sampled():
    def draw(canvas):
        canvas.addLiteral(
            "\n".join(f"{n % 500} {n % 701} m {n % 500 + 9} {n % 701} l S" for n in range(3 * MAX_OBJECTS))
        )
        canvas.drawString(100, 750, "Legend")

    sheet = sheet_of(draw)
    assert [run.text for run in sheet.runs] == ["Legend"]
    assert 0 < len(sheet.rules) <= MAX_OBJECTS


def test_a_ligature_that_overlaps_the_same_letter_keeps_its_own():
    """In italics the box of "fi" starts inside the "i" before it."""
    assert mapped_page(") Tj [(i) 120 (A)] TJ (c", {"A": "fi"}, "Times-Italic") == ["ific"]


def test_ticks_in_wingdings_2_and_words_hollow_bullet():
    assert mapped_page("RA", {"R": "\uf052", "A": "\uf0a3"}, "Wingdings2") == ["☑☐"]

    def draw(canvas):
        canvas.drawString(100, 720, "Dues")
        canvas.setFont("Courier", 10)
        canvas.drawString(100, 700, "o")
        canvas.setFont("Helvetica", 10)
        canvas.drawString(118, 700, "Berths")

    assert texts(draw) == ["Dues", "◦", "Berths"]


def drawn(canvas, operators):
    canvas.setFont("Courier", 10)
    canvas._code.append(f"BT 100 700 Td {operators} ET")


@pytest.mark.parametrize(
    ("operators", "text"),
    [
        ("/F1 10 Tf (the) Tj 2.5 Tc (yw) Tj 0 Tc [250 (ill sail at noon)] TJ", "they will sail at noon"),
        ("/F2 10 Tf [(/) -150 (usr) -150 (/) -150 (bin) -700 (make)] TJ", "/usr/bin make"),
        ("/F2 10 Tf 6 Tc (hroratr) Tj 6 0 Td (abumse) Tj", "harbourmaster"),
    ],
    ids=["word gaps as letter spacing", "a listing's columns", "drawn in two passes"],
)
def test_words_are_parted_where_a_reader_sees_a_space(operators, text):
    assert texts(lambda canvas: drawn(canvas, operators)) == [text]


def test_small_capitals_are_marked():
    [run] = sheet_of(lambda canvas: drawn(canvas, "/F1 10 Tf (T) Tj /F1 8 Tf (IDES) Tj")).runs
    assert [(mark.style, mark.text) for mark in run.marks] == [("small_capitals", "IDES")]


def test_a_drawn_hyphen_stays_though_its_font_calls_it_soft(tmp_path):
    path = drawn_pages.write(tmp_path / "page.pdf", drawn_pages.text(["sail -f to-day"], font="Times-Roman"))
    drawn_pages.remap(path, lambda sign: "\xad" if sign == "-" else sign)
    assert drawn_pages.layer_text(drawn_pages.evidence_of(path)) == ["sail -f to-day"]


def test_a_stroke_between_two_words_is_an_underscore_and_an_underline_is_not():
    def draw(canvas):
        for top, (start, width) in ((700, (123.2, 3.5)), (650, (100, 50))):
            canvas.drawString(100, top, "moor")
            canvas.drawString(127, top, "boat")
            canvas.rect(start, top, width, 0.4, stroke=0, fill=1)

    assert texts(draw) == ["moor_boat", "moor boat"]


def test_a_space_that_only_kerns_two_letters_is_no_space():
    def draw(canvas):
        text = canvas.beginText(72, 700)
        text.textOut("It was not so, howev")
        text.setWordSpace(-pdfmetrics.stringWidth(" ", "Helvetica", 10) - 0.15)
        text.textOut(" er")
        canvas.drawText(text)

    assert texts(draw) == ["It was not so, however"]
