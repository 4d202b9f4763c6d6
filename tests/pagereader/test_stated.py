from contextlib import closing

from reportlab.pdfgen.canvas import Canvas

from pagereader.evidence import PageRef
from pagereader.pdf import open_page, open_with_file
from pagereader.stated import outline_of
from pagereader.text_layer import read_sheet


def test_a_long_file_is_reopened_and_its_outline_is_read_once(tmp_path, monkeypatch):
    canvas = Canvas(file := str(tmp_path / "a.pdf"))
    for _ in range(3):
        canvas.showPage()
    canvas.save()
    monkeypatch.setattr("pagereader.pdf.PAGES_BETWEEN_REOPENS", 2)
    documents, outlines = [], []
    for number in (1, 2, 3):
        with open_with_file(PageRef(file, number)) as (page, pdf):
            documents.append(page.pdf)
            outlines.append(pdf.outline)
    assert documents[0] is documents[1] is not documents[2]
    assert outlines[0] is outlines[2]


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
