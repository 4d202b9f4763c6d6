from pathlib import Path

import pytest

from pagereader.errors import UnreadableError
from repair.documents.sources import SourceFinder, read_name


@pytest.mark.parametrize(
    ("converted", "stated", "pdfs", "wanted"),
    [
        ("a/x.md", "../y.pdf", ["text/y.pdf", "text/a/x.pdf"], {"text/y.pdf": True}),
        ("a/x.md", None, ["text/a/x.PDF", "pdfs/a/x.pdf"], {"text/a/x.PDF": True}),
        (
            "a/x.v2.mmd",
            None,
            ["pdfs/a/x.v2.pdf", "pdfs/b/x.v2.pdf", "pdfs/x.v2.pdf"],
            {"pdfs/a/x.v2.pdf": True},
        ),
        ("tool/x_pg2_repeat1.md", None, ["pdfs/x.pdf", "pdfs/b/x.pdf"], {"pdfs/x.pdf": True}),
        ("a/x.md", None, ["pdfs/b/x.pdf"], {"pdfs/b/x.pdf": False}),
        ("x.md", None, ["pdfs/a/x.pdf", "pdfs/b/x.pdf"], {"pdfs/a/x.pdf": False, "pdfs/b/x.pdf": False}),
        ("r.jsonl", "s3://bucket/b/x.pdf", ["pdfs/a/x.pdf", "pdfs/b/x.pdf"], {"pdfs/b/x.pdf": True}),
        ("n.qmd", "C:\\scans\\cafe\u0301.pdf", ["pdfs/café.pdf"], {"pdfs/café.pdf": True}),
        ("x.pdf.md", "\0" + "y" * 5000, ["pdfs/x.pdf"], {"pdfs/x.pdf": True}),
    ],
)
def test_where_a_pdf_is_found(tmp_path, converted, stated, pdfs, wanted):
    for name in (f"text/{converted}", *pdfs):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    found = SourceFinder(tmp_path / "pdfs").find(tmp_path / "text" / converted, Path(converted), stated)
    assert {str(each.file.resolve().relative_to(tmp_path)): each.certain for each in found} == wanted


def test_a_missing_pdf_is_named(tmp_path):
    with pytest.raises(UnreadableError, match=r"x\.pdf is not beside it and no --pdfs"):
        SourceFinder(None).find(tmp_path / "x.md", Path("x.md"), None)


def test_bench_names_hold_one_page():
    assert read_name(Path("book_pg1_pg12_repeat3.md")) == ("book_pg1.pdf", 12)
    assert read_name(Path("book_pg1.md")) == ("book_pg1.pdf", None)
