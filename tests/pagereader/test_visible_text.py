"""The text is what a person sees: no more, no less, and in the same styles."""

import pytest
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, TextStringObject
from reportlab.pdfbase.pdfmetrics import stringWidth

from pagereader import gather as gathering
from pagereader.markdown.writing import write_markdown
from tests.support.drawn_pages import evidence_of, prose, remap, text, write


def markdown_of(path, *painters, **options):
    return write_markdown(evidence_of(write(path / "page.pdf", *painters, **options)).blocks)


def width(words, size=11):
    return stringWidth(words, "Helvetica", size)


def raw(*operators):
    return lambda canvas: [canvas.addLiteral(operator) for operator in operators]


def styled(*pieces, top=500):
    """Each piece is its text, and then its font, size and rise."""

    def paint(canvas):
        line = canvas.beginText(72, top)
        for words, font, size, rise in (piece + ("", "Helvetica", 11, 0)[len(piece) :] for piece in pieces):
            line.setFont(font, size)
            line.setRise(rise)
            line.textOut(words)
        canvas.drawText(line)

    return paint


def entries(**values):
    return DictionaryObject({NameObject(f"/{name}"): value for name, value in values.items()})


def white_box(*box):
    return raw("q 1 g {} {} {} {} re f Q".format(*box))


def test_a_number_that_was_painted_over_gives_way_to_the_new_one(tmp_path):
    left = 72 + width("The fee is ")
    patch = white_box(left - 1, 686, 20, 14), text(["725"], left=left)
    assert markdown_of(tmp_path, text(["The fee is 950 pounds."]), *patch) == "The fee is 725 pounds."


def test_text_under_a_clear_highlight_stays(tmp_path):
    def highlight(canvas):
        canvas.setFillColorRGB(1, 1, 0, alpha=0.4)
        canvas.rect(70, 686, 200, 14, stroke=0, fill=1)

    assert markdown_of(tmp_path, text(["The fee is 950 pounds."]), highlight) == "The fee is 950 pounds."


def test_text_that_is_covered_and_drawn_again_is_read_once(tmp_path):
    line = text(["The fee is 950 pounds."])
    assert markdown_of(tmp_path, line, white_box(70, 686, 200, 14), line) == "The fee is 950 pounds."


def test_clipped_text_is_left_out_though_other_text_stands_there(tmp_path):
    edge = 72 + width("Northern Chain ")
    clipped = raw(f"q 0 0 {edge} 792 re W n"), text(["Northern Chain and Anchor"]), raw("Q")
    assert markdown_of(tmp_path, *clipped, text(["2278"], left=edge)) == "Northern Chain 2278"


def test_white_words_inside_a_line_are_left_out(tmp_path):
    left = 72 + width("Pay the harbour ")
    assert (
        markdown_of(tmp_path, text(["Pay the harbour"]), text(["nothing"], left=left, grey=1))
        == "Pay the harbour"
    )


def test_a_layer_that_is_off_is_left_out(tmp_path):
    layers = [
        part
        for name, line in (("Off", "Le tarif est de 40 euros."), ("On", "The fee is 35 pounds."))
        for part in (raw(f"/OC /{name} BDC"), text([line]), raw("EMC"))
    ]
    writer = PdfWriter(clone_from=write(tmp_path / "page.pdf", *layers))
    off, on = (
        writer._add_object(entries(Type=NameObject("/OCG"), Name=TextStringObject(name))) for name in "ab"
    )
    writer.pages[0]["/Resources"][NameObject("/Properties")] = entries(Off=off, On=on)
    writer.root_object.update(
        entries(OCProperties=entries(OCGs=ArrayObject([off, on]), D=entries(OFF=ArrayObject([off]))))
    )
    writer.write(tmp_path / "layers.pdf")
    assert write_markdown(evidence_of(tmp_path / "layers.pdf").blocks) == "The fee is 35 pounds."


@pytest.mark.parametrize(
    ("rise", "overhang", "expected"),
    [
        (3, 0, "The rent is ~~950~~ 1,100 pounds."),
        (-2, 0, "The rent is 950 1,100 pounds."),
        (3, 200, "The rent is 950 1,100 pounds."),
    ],
)
def test_only_a_line_through_its_own_words_strikes_them_out(tmp_path, rise, overhang, expected):
    left = 72 + width("The rent is ")
    line = raw(f"0.6 w {left} {690 + rise} m {left + width('950') + overhang} {690 + rise} l S")
    assert markdown_of(tmp_path, text(["The rent is 950 1,100 pounds."]), line) == expected


def test_check_boxes_and_links_outlast_flattening(tmp_path):
    def form(canvas):
        canvas.acroForm.checkbox(name="power", x=72, y=688, size=11, checked=True)
        canvas.acroForm.checkbox(name="water", x=72, y=648, size=11)
        canvas.linkURL(
            "https://example.org/tides (2031)",
            (72 + width("Read the "), 597, 72 + width("Read the tide tables"), 610),
        )
        canvas.linkURL("javascript:alert(1)", (72, 597, 72 + width("Read"), 610))

    labels = (
        text(["Shore power"], left=90),
        text(["Fresh water"], 650, 90),
        text(["Read the tide tables first."], 600),
    )
    path = write(tmp_path / "form.pdf", *labels, form)
    for _ in range(2):
        markdown = write_markdown(evidence_of(path).blocks)
        assert "☑ Shore power" in markdown
        assert "☐ Fresh water" in markdown
        assert "Read the [tide tables](https://example.org/tides%20%282031%29) first." in markdown


def test_drawn_boxes_are_told_apart_where_some_are_ticked(tmp_path):
    boxes = raw("72 688 10 10 re S 72 668 10 10 re S")
    tick = raw("1.2 w 74 693 m 76.5 690 l 80.5 696.5 l S")
    labels = text(["Shore power"], left=88), text(["Fresh water"], 670, 88)
    markdown = markdown_of(tmp_path, boxes, tick, *labels)
    assert "☑ Shore power" in markdown
    assert "☐ Fresh water" in markdown


def test_styles_are_marked_and_lines_stay_plain(tmp_path):
    line = styled(
        ("A ",), ("firm", "Helvetica-Bold"), (" and ",), ("slow", "Helvetica-Oblique"), (" run of ",),
        ("make_all", "Courier"), (" takes 2",), ("n+1", "Helvetica", 7, 4), (" steps on the 3",),
        ("rd", "Helvetica", 7, 4), (" at T",), ("c", "Helvetica", 7, -2), (".",),
    )  # fmt: skip
    evidence = evidence_of(write(tmp_path / "page.pdf", text(prose()), line))
    block = evidence.blocks[-1]
    assert (
        block.text == "A **firm** and *slow* run of `make_all` takes 2ⁿ⁺¹ steps on the 3rd at T<sub>c</sub>."
    )
    assert block.lines[0].text == "A firm and slow run of make_all takes 2n⁺¹ steps on the 3rd at Tc."
    assert not evidence.doubts


@pytest.mark.parametrize(
    ("rest", "start"), [("second survey", "A second survey"), ("fter the survey", "After the survey")]
)
def test_a_drop_capital_may_be_a_word(tmp_path, rest, start):
    lines = text([f"{rest} of the harbour was made", *prose(count=2)], left=102)
    assert markdown_of(tmp_path, text(["A"], 662, size=42), lines).startswith(start)


def test_a_tiled_watermark_is_left_out(tmp_path):
    def tiles(canvas):
        canvas.setFillGray(0.8)
        for top in (200, 450, 660):
            canvas.saveState()
            canvas.translate(100, top)
            canvas.rotate(30)
            canvas.drawString(0, 0, "Internal copy")
            canvas.restoreState()

    assert markdown_of(tmp_path, text(prose()), tiles) == " ".join(prose())


def test_slanted_heads_that_several_tables_share_are_kept(tmp_path):
    def heads(canvas):
        for top in (100, 250, 400):
            canvas.drawString(100, top - 14, "0.87")
            canvas.saveState()
            canvas.translate(100, top)
            canvas.rotate(45)
            canvas.drawString(0, 0, "Tonnage")
            canvas.restoreState()

    assert markdown_of(tmp_path, text(prose()), heads).count("Tonnage") == 3


def test_a_cluster_that_states_its_text_is_read_once_and_whole(tmp_path):
    """Chromium draws each glyph of a syllable as an object."""
    at = 72 + width("dues ")
    cluster = (
        raw("/Span <</ActualText (pay)>> BDC"),
        text(["m"], left=at),
        text(["w"], left=at + width("m")),
        raw("EMC"),
    )
    assert (
        markdown_of(tmp_path, text(["dues"]), *cluster, text(["able"], left=at + width("mw")))
        == "dues payable"
    )


def redraw_hash(path, glyph):
    writer = PdfWriter(clone_from=path)
    differences = ArrayObject([NumberObject(ord("#")), NameObject(glyph)])
    writer.pages[0]["/Resources"]["/Font"]["/F2"][NameObject("/Encoding")] = entries(Differences=differences)
    writer.write(path)
    return path


@pytest.mark.parametrize("claim", ["O", "8", "f", "i", " ", "\x01", "\ue001"])
def test_a_ligature_with_a_wrong_map_is_read_from_the_pixels(tmp_path, claim):
    line = text(["The speci#c bene#t of a de#nite plan by McDonald and McDowell"], font="Times-Roman")
    page = redraw_hash(write(tmp_path / "page.pdf", text(prose(), 600), line), "/fi")
    evidence = evidence_of(remap(page, lambda sign: sign.replace("#", claim)))
    assert "The specific benefit of a definite plan by McDonald and McDowell" in write_markdown(
        evidence.blocks
    )
    assert not evidence.all_doubts


def test_a_bullet_that_is_mapped_to_a_kana_is_a_bullet(tmp_path):
    items = text(["ropes and chains", "buoys and lights"], 500, left=84)
    page = write(tmp_path / "page.pdf", text(prose(), 700), text(["#", "#"], 500, font="Times-Roman"), items)
    evidence = evidence_of(remap(redraw_hash(page, "/bullet"), lambda sign: sign.replace("#", "ｴ")))
    assert write_markdown(evidence.blocks).endswith("- ropes and chains\n- buoys and lights")


@pytest.mark.parametrize("advance", [480, 600])
def test_a_font_whose_letters_are_all_as_wide_is_code_whatever_its_name(tmp_path, advance):
    listing = text(["trace (tide)", "fit (tide, list)", "print (fit)"], 400, font="Times-Roman")
    writer = PdfWriter(clone_from=write(tmp_path / "page.pdf", text(prose(), 700), listing))
    widths = ArrayObject([NumberObject(advance)] * 256)
    font = entries(FirstChar=NumberObject(0), LastChar=NumberObject(255), Widths=widths)
    writer.pages[0]["/Resources"]["/Font"]["/F2"].update(font | entries(BaseFont=NameObject("/Narrow")))
    writer.write(tmp_path / "page.pdf")
    assert evidence_of(tmp_path / "page.pdf").blocks[-1].kind == "code"


def test_a_page_too_wide_to_draw_is_not_blank(tmp_path):
    evidence = evidence_of(
        write(tmp_path / "page.pdf", text(["The harbour is closed."]), size=(1_000_000, 792))
    )
    assert not evidence.blank
    assert [line.text for block in evidence.blocks for line in block.lines] == ["The harbour is closed."]
    assert evidence.doubts == ["the page is too large to check its text against what is drawn"]


@pytest.mark.parametrize(
    ("old", "new", "doubt"),
    [
        ("not ", "", "the text lacks 3 characters (not), which the page shows"),
        ("5%", "5", "the text lacks 1 character (%), which the page shows"),
        ("5%", "55%", "the text has 1 character (5), which the page does not show"),
    ],
)
def test_what_layout_loses_or_adds_is_a_doubt(tmp_path, monkeypatch, old, new, doubt):
    lay_out = gathering.lay_out

    def faulty(sheet):
        blocks, *rest = lay_out(sheet)
        blocks[0].text = blocks[0].text.replace(old, new)
        return blocks, *rest

    monkeypatch.setattr(gathering, "lay_out", faulty)
    assert evidence_of(write(tmp_path / "page.pdf", text(["Dues are not 5% <up> & rising."]))).doubts == [
        doubt
    ]


def test_a_sign_with_no_unicode_is_a_doubt(tmp_path):
    path = write(tmp_path / "page.pdf", text([*prose(), "The depth is # 5 metres."], font="Times-Roman"))
    evidence = evidence_of(remap(path, lambda sign: sign.replace("#", "\ue000")))
    assert evidence.doubts == ["the PDF does not say which characters some glyphs are"]


def test_a_background_of_close_strokes_is_no_rules(tmp_path):
    def grid(canvas):
        canvas.setStrokeGray(0.9)
        canvas.grid(list(range(40, 500, 4)), list(range(500, 740, 4)))

    evidence = evidence_of(write(tmp_path / "a.pdf", grid, text(prose())))
    assert [block.text for block in evidence.blocks] == [" ".join(prose())]
