from contextlib import closing

from reportlab.pdfgen.canvas import Canvas

from pagereader.evidence import PageRef
from pagereader.pdf import open_page
from pagereader.stated import outline_of
from pagereader.text_layer import read_sheet


def test_artifacts_and_bookmarks_are_read(tmp_path):
    canvas = Canvas(str(tmp_path / "a.pdf"))
    canvas.showPage()
    canvas._code.append("/Artifact BMC")
    canvas.drawString(60, 800, "Harbour Board")
    canvas._code.append("EMC")
    canvas.drawString(60, 600, "Tides")
    for depth, title in enumerate(["Tides", "Gauges"]):
        canvas.bookmarkPage(title)
        canvas.addOutlineEntry(title, title, depth)
    canvas.save()
    with open_page(PageRef(str(tmp_path / "a.pdf"), 2)) as page, closing(page.get_textpage()) as text_page:
        sheet = read_sheet(page, text_page)
        outline = outline_of(page.pdf)
    assert {run.text: run.tag for run in sheet.runs} == {"Harbour Board": "Artifact", "Tides": ""}
    assert outline == {2: [(1, "Tides"), (2, "Gauges")]}
