"""Draws the demo's PDFs. The text is invented."""

import io
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image
from reportlab.lib.pagesizes import letter
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable, Frame, PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table
from reportlab.platypus import Image as Picture

STYLES = getSampleStyleSheet()
TIDES = (
    "The gauge on the north pier recorded the height of the water every six minutes for a full year. Its "
    "readings were compared each week with a painted staff, and never differed by more than a finger's width."
)
STORMS = (
    "Three storms raised the water above the quay. The worst came in February, when a westerly gale met a "
    "spring tide and left the fish market under 40 centimetres of water for most of a morning."
)
SILT = (
    "Silt continues to gather at the mouth of the inner basin. Soundings show a loss of 18 centimetres of "
    "depth since the last survey, most of it along the line where the old breakwater used to stand."
)
ADVICE = (
    "The channel should be dredged before the autumn, while the weather allows a barge to work. Waiting "
    "another season would close the basin to the larger trawlers at low water."
)
NOTICE = (
    "From the first of May no vessel may lie at the fuel berth overnight. Masters who need shelter should "
    "call the harbour office, which will find them a place along the east wall."
)
MOORINGS = (
    "Moorings are let by the year and may not be lent to another boat without written leave. Chains and "
    "shackles are inspected each spring, and any that are badly worn must be replaced by the holder."
)
DEPTHS = [
    ["Station", "Last survey", "This survey"],
    ["North pier", "6.2 m", "6.1 m"],
    ["Basin mouth", "4.4 m", "4.2 m"],
]


def _text(title: str, *paragraphs: str) -> list[Flowable]:
    return [
        Paragraph(title, STYLES["Heading1"]),
        *(Paragraph(each, STYLES["BodyText"]) for each in paragraphs),
    ]


def _photographed(story: list[Flowable], size: tuple[float, float]) -> Image.Image:
    drawn = io.BytesIO()
    canvas = Canvas(drawn, pagesize=size)
    Frame(0, 0, *size).addFromList(story, canvas)
    canvas.save()
    with pdfium.PdfDocument(drawn.getvalue()) as document:
        return document[0].render(200 / 72, grayscale=True).to_pil().copy()


def _build(file: Path, story: list[Flowable]) -> None:
    def footer(canvas: Canvas, document: SimpleDocTemplate) -> None:
        canvas.setFont("Helvetica", 8)
        canvas.drawString(72, 36, f"Harbour papers, page {document.page}")

    SimpleDocTemplate(str(file), pagesize=letter, invariant=True).build(story, footer, footer)


def draw(folder: Path) -> None:
    folder.mkdir(parents=True)
    table = Table(DEPTHS, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])
    first, second = _text("A year of tides", TIDES, STORMS), _text("Depths", SILT, ADVICE)
    _build(folder / "survey.pdf", [*first, PageBreak(), *second, Spacer(1, 18), table])

    pasted, size = io.BytesIO(), (456, 52)
    _photographed([Paragraph(NOTICE, STYLES["BodyText"])], size).save(pasted, "PNG")
    closing = Paragraph(ADVICE, STYLES["BodyText"])
    _build(folder / "rules.pdf", [*_text("Harbour rules", MOORINGS), Picture(pasted, *size), closing])

    page = Image.new("L", (1700, 2200), "white")
    page.paste(_photographed(_text("Notice to mariners", NOTICE, STORMS), (468, 300)), (200, 200))
    page.rotate(1, Image.Resampling.BICUBIC, fillcolor="white").save(folder / "scan.pdf", resolution=200)

    (folder / "download.pdf").write_text("<!DOCTYPE html><html><body>404: not found</body></html>")
