"""Pages whose text layer and ink differ in known ways."""

import io
import textwrap

import numpy as np
import pypdfium2 as pdfium
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import NameObject, StreamObject
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from pagemend.engines.base import Job
from pagemend.engines.ocr import recognise_page
from pagereader.evidence import PageRef
from pagereader.gather import gather
from tests.support.pdfs import paragraphs

LETTER = (612, 792)


def prose(seed=1, count=6):
    return textwrap.wrap(" ".join(paragraphs(seed)), 60)[:count]


def text(lines, top=690, left=72, font="Helvetica", size=11, mode=0, grey=0):
    def paint(canvas):
        canvas.saveState()
        canvas.setFillGray(grey)
        for row, line in enumerate(lines):
            canvas.setFont(font, size)
            canvas.drawString(left, top - 1.3 * size * row, line, mode=mode)
        canvas.restoreState()

    return paint


def image(picture, box=(0, 0, *LETTER)):
    return lambda canvas: canvas.drawImage(ImageReader(picture), *box)


def write(target, *painters, size=LETTER):
    canvas = Canvas(target if isinstance(target, io.BytesIO) else str(target), pagesize=size, invariant=True)
    for paint in painters:
        paint(canvas)
    canvas.showPage()
    canvas.save()
    return target


def photograph(*painters, size=LETTER, dpi=130):
    with pdfium.PdfDocument(write(io.BytesIO(), *painters, size=size).getvalue()) as document:
        return document[0].render(dpi / 72, grayscale=True).to_pil().copy()


def landscape(seed=0):
    """Soft shapes, as in a photo."""
    blots = np.random.default_rng(seed).integers(0, 255, (12, 12), np.uint8)
    return Image.fromarray(blots).resize((600, 600), Image.Resampling.BICUBIC)


def remap(path, meaning, font="/Times-Roman"):
    """Makes the font claim that it draws `meaning(character)`, and changes nothing that is drawn."""
    codes = [*range(33, 127), ord("²")]
    pairs = [f"<{code:02x}> <{meaning(chr(code)).encode('utf-16-be').hex()}>" for code in codes]
    cmap = StreamObject()
    cmap.set_data(
        "\n".join(
            [
                "begincmap 1 begincodespacerange <00> <ff> endcodespacerange",
                f"{len(pairs)} beginbfchar",
                *pairs,
                "endbfchar endcmap",
            ]
        ).encode()
    )
    writer = PdfWriter(clone_from=path)
    for entry in writer.pages[0]["/Resources"]["/Font"].values():
        if entry.get_object()["/BaseFont"] == font:
            entry.get_object()[NameObject("/ToUnicode")] = writer._add_object(cmap)
    writer.write(path)
    return path


def evidence_of(path, number=1):
    return gather(PageRef(str(path), number))


def layer_text(evidence):
    return [line.text for block in evidence.blocks for line in block.lines]


def recognise(path):
    evidence = evidence_of(path)
    return evidence, recognise_page(Job(PageRef(str(path), 1), evidence), keep_furniture=True)
