import subprocess
import sys

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageFilter, ImageOps
from pypdf import PdfWriter
from pypdf.annotations import FreeText
from pypdf.generic import (
    ArrayObject,
    BooleanObject,
    DictionaryObject,
    NameObject,
    RectangleObject,
    StreamObject,
)

from pagereader.errors import UnreadableError
from tests.support.drawn_pages import (
    evidence_of,
    image,
    landscape,
    layer_text,
    photograph,
    prose,
    text,
    write,
)
from tests.support.pdfs import write_pdf

TINY = (0, 0, 30, 20)


def test_a_usual_page_is_trusted_without_loading_a_model(tmp_path):
    chart = photograph(
        lambda canvas: canvas.grid([9, 60, 190], [9, 50, 140]), text(["2019"], 70, 70), size=(200, 150)
    )
    pdf = write(
        tmp_path / "a.pdf",
        text(prose()),
        image(landscape(), (72, 300, 200, 200)),
        image(chart, (320, 300, 200, 150)),
    )
    script = """
import sys
from pagereader.evidence import PageRef
from pagereader.errors import UnreadableError
from pagereader.errors import UnreadableError
from pagereader.gather import gather
evidence = gather(PageRef(sys.argv[1], 1))
print(evidence.layer, evidence.unread, len(evidence.images), "onnxruntime" in sys.modules)
"""
    assert (
        subprocess.check_output([sys.executable, "-c", script, pdf], text=True).strip()
        == "trusted [] 2 False"
    )


def test_a_page_has_the_same_evidence_in_any_file_and_after_any_page(tmp_path):
    alone = evidence_of(write_pdf(tmp_path / "a.pdf", [7]))
    book = write_pdf(tmp_path / "b.pdf", [1, 2, 7])
    assert evidence_of(book, 1).key != evidence_of(book, 2).key
    assert evidence_of(book, 3) == replace(alone, metadata={})


def test_the_key_sees_one_pixel_of_an_image_too_fine_to_show(tmp_path):
    other = landscape()
    other.putpixel((5, 5), other.getpixel((5, 5)) ^ 1)
    first, second = (
        write(tmp_path / f"{n}.pdf", text(prose()), image(picture, TINY))
        for n, picture in enumerate([landscape(), other])
    )
    assert evidence_of(first).key != evidence_of(second).key


def test_the_key_sees_fonts_drawings_form_values_and_rotation(tmp_path):
    def form(value):
        return lambda canvas: canvas.acroForm.textfield(name="total", value=value, x=72, y=300)

    pages = [
        [text(prose())],
        [text(prose(), font="Helvetica-Oblique")],
        [text(prose()), lambda canvas: canvas.circle(300, 300, 20)],
        [text(prose()), form("18")],
        [text(prose()), form("13")],
        [text(prose()), lambda canvas: canvas.setPageRotation(180)],
    ]
    found = [evidence_of(write(tmp_path / f"{n}.pdf", *painters)) for n, painters in enumerate(pages)]
    assert len({evidence.key for evidence in found}) == len(pages)
    assert "18" in layer_text(found[3])
    assert found[5].rotation == 180


def test_a_typed_note_is_in_the_text_layer(tmp_path):
    look = StreamObject()
    look.set_data(b"BT /F1 12 Tf 2 5 Td (Paid in full) Tj ET")
    writer = PdfWriter(clone_from=write(tmp_path / "a.pdf", text(prose())))
    look[NameObject("/BBox")] = RectangleObject((0, 0, 100, 20))
    look[NameObject("/Resources")] = writer.pages[0]["/Resources"]
    note = FreeText(text="Paid in full", rect=(72, 300, 172, 320))
    note[NameObject("/AP")] = DictionaryObject({NameObject("/N"): writer._add_object(look)})
    writer.add_annotation(0, note)
    writer.write(tmp_path / "noted.pdf")
    assert layer_text(evidence_of(tmp_path / "noted.pdf")) == [*prose(), "Paid in full"]


def old_paper(*painters):
    """Grain, specks, and the mirrored blur of print on the other side."""
    chance = np.random.default_rng(0)
    behind = ImageOps.mirror(photograph(text(prose(2, 12)))).filter(ImageFilter.GaussianBlur(0.8))
    pixels = np.minimum(190 + 0.14 * np.asarray(behind), np.asarray(photograph(*painters)))
    for y, x in chance.integers(100, 1000, (25, 2)):
        pixels[y : y + 3, x : x + 3] = 60
    return Image.fromarray((pixels + chance.normal(0, 2, pixels.shape)).clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize(
    ("painters", "blank"),
    [
        (list, True),
        (lambda: [image(old_paper())], True),
        (lambda: [text(prose(), grey=1)], True),
        (lambda: [image(old_paper(text(["End"], 300, 280)))], False),
        (lambda: [image(photograph(text(["II"], 300, 280)))], False),
        (lambda: [image(photograph(text(prose(count=2), grey=0.8)))], False),
        (lambda: [image(landscape())], False),
    ],
    ids=["empty", "show-through", "white text", "one word", "numeral", "faint print", "photo"],
)
def test_blank(tmp_path, painters, blank):
    evidence = evidence_of(write(tmp_path / "a.pdf", *painters()))
    assert (evidence.blank, evidence.blocks) == (blank, [])


def test_a_form_that_pdfium_cannot_draw_fails_with_the_reason(tmp_path):
    writer = PdfWriter(clone_from=write(tmp_path / "a.pdf"))
    writer.root_object[NameObject("/AcroForm")] = DictionaryObject({NameObject("/XFA"): ArrayObject()})
    writer.root_object[NameObject("/NeedsRendering")] = BooleanObject(True)
    writer.write(tmp_path / "form.pdf")
    with pytest.raises(UnreadableError, match="XFA"):
        evidence_of(tmp_path / "form.pdf")


def test_a_scan_gives_its_lines_and_samples_down_to_the_last(tmp_path):
    lines = prose(count=14)
    evidence = evidence_of(write(tmp_path / "a.pdf", image(photograph(text(lines)))))
    assert (evidence.layer, len(evidence.unread)) == ("absent", 14)
    assert {sample.text for sample in evidence.samples} <= set(lines)
    assert evidence.samples[0].text in lines[:3]
    assert evidence.samples[-1].text == lines[-1]
    assert evidence.unread[0][0] == pytest.approx(72, abs=4)


@pytest.mark.parametrize("size", [(3, 3), (14400, 14400), (3, 14400), (14400, 3)])
def test_pages_of_any_size(tmp_path, size):
    pdf = write(
        tmp_path / "a.pdf", lambda canvas: canvas.rect(0, 0, size[0] / 2, size[1] / 2, fill=1), size=size
    )
    evidence = evidence_of(pdf)
    assert (evidence.width, evidence.height, evidence.blank) == (*size, False)
