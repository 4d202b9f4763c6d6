import pytest

from pagemend.document import Page
from pagemend.language import language_of
from pagemend.results import PageResult
from pagemend.workspace.publishing.citing import citation
from pagereader.blocks import Block
from repair.records import Audit, Settled
from tests.pagemend.test_filters import ENGLISH, GERMAN


def cited(blocks, engine="reader", **stated):
    settled = Settled("", Audit("unverified"), "id", engine, [], False, blocks)
    return citation([Page(1, blocks, PageResult(settled.audit, settled=settled, stated=stated))])


BYLINE = "**Ada Quay**<sup>a</sup>, Dr. BEN MOLE²,³\\* and Zoe\u0308 van Wharf"
ALL = ["Ada Quay", "BEN MOLE", "Zoë van Wharf"]


@pytest.mark.parametrize(
    ("stated", "printed", "authors"),
    [
        ("Ada Quay, Ben Mole and Zoë van Wharf", BYLINE, ALL),
        ("Mole, Ben", BYLINE, ALL),
        ("Ada Quay; Tom Typist", BYLINE, None),
        ("Ada", BYLINE, None),
        ("Microsoft Office User", BYLINE, None),
        ("Ada Quay", "Ada Quay, Harbour University", None),
        ("Ada Quay", "With thanks to Ada Quay", None),
    ],
)
def test_the_authors_are_the_byline_that_has_the_stated_names(stated, printed, authors):
    assert cited([Block("paragraph", printed)], Author=stated).get("authors") == authors


@pytest.mark.parametrize(
    ("blocks", "doi"),
    [
        ([("furniture", "Tides | DOI: 10.1234/a\\_1 | 3"), ("paragraph", "doi:10.9999/b2")], "10.1234/a_1"),
        ([("furniture", "Tides 3 (2027), doi:10.1234/a1.")], "10.1234/a1"),
        ([("paragraph", "[10.1234/a1](https://doi.org/10.1234/a1)")], "10.1234/a1"),
        ([("paragraph", "A comment on Quay (2026), doi:10.1234/a1")], None),
        ([("paragraph", "doi:10.1234/a1"), ("paragraph", "doi:10.1234/a2")], None),
        ([("furniture", "https://doi.org/10.1234/tides.2027. 0194893")], None),
        ([("furniture", "From https://example.org/doi/10.1234/a1/77/a.pdf")], None),
    ],
)
def test_a_doi_is_the_documents_own_and_whole(blocks, doi):
    assert cited([Block(*block) for block in blocks]).get("doi") == doi


def test_a_stated_doi_is_taken_and_a_recognised_one_is_not():
    footer = [Block("furniture", "doi:10.1234/al0")]
    assert cited(footer, "ocr") == {}
    assert cited(footer, "ocr", Subject="Tides 3. doi:10.1234/a10") == {"doi": "10.1234/a10"}


@pytest.mark.parametrize(
    ("text", "language"),
    [(GERMAN + "\0\x85\uffff", "de"), (ENGLISH + GERMAN, None), ("Inhalt", None), ("12 34 " * 99, None)],
)
def test_a_language_is_named_only_where_it_is_sure(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("printed", "authors"),
    [
        (["User Manual", "Ada B. Quay and Ben Mole"], ["Ada B. Quay", "Ben Mole"]),
        (["by Ada Quay", "May 2020"], ["Ada Quay"]),
        (["Ada Quay¹ Ben Mole²"], ["Ada Quay", "Ben Mole"]),
        (["Ada Quay  \nquay@hull.org", "Ben Mole", "Harbour University"], ["Ada Quay", "Ben Mole"]),
        (["Ada B. Quay", "Supervisor: Dr. Ben Mole"], ["Ada B. Quay"]),
        (["Spring Tides", "Harbour University"], None),
        (["Ada B. Quay", "Harbour University", "Ben Mole"], None),
        (["Ada B. Quay", "Ben Mole Harbour University ben@hull.org", "ada@hull.org"], None),
        (["Ada Quay Ben Mole", "Harbour University"], None),
    ],
)
def test_a_byline_under_the_title_gives_all_of_the_authors_or_none(printed, authors):
    blocks = [Block("heading", "Tides", level=1), *(Block("paragraph", text) for text in printed)]
    assert cited([*blocks, Block("heading", "Abstract", level=2)]).get("authors") == authors
