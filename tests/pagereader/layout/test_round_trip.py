import pytest

from benchmarks.round_trip import Author, parts_of, printed
from pagereader.blocks import without_lines
from pagereader.document import assemble
from pagereader.evidence import PageRef
from pagereader.gather import gather
from pagereader.pdf import open_document


@pytest.mark.parametrize("seed", [0, 2])
def test_what_typst_prints_comes_back(seed, tmp_path):
    written = Author(seed).document()
    pdf = str(printed(written, "typst", tmp_path / "document"))
    numbers = range(1, len(open_document(pdf, None)) + 1)
    pages = assemble(
        {number: without_lines(gather(PageRef(pdf, number)).blocks) for number in numbers}, False
    )
    assert parts_of([block for page in pages.values() for block in page]) == parts_of(written)
