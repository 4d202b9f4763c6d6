import pytest
from reportlab.pdfgen.canvas import Canvas

from pagemend.filters import Filters, rejection
from pagereader.errors import UsageError
from pagereader.evidence import PageRef
from tests.support.pdfs import write_pdf

ENGLISH = (
    "The harbour master wrote to the council that the old crane could no longer lift the weight of a loaded "
    "wagon, and that the fishermen had begun to land their catch in the next town along the coast. "
)
GERMAN = (
    "Der Hafenmeister schrieb dem Stadtrat, dass der alte Kran das Gewicht eines beladenen Wagens nicht mehr "
    "heben könne und dass die Fischer ihren Fang inzwischen in der nächsten Stadt an Land bringen würden. "
)


@pytest.fixture
def page(tmp_path):
    return PageRef(str(write_pdf(tmp_path / "plain.pdf", [1])), 1)


def test_filters_are_off_by_default(page):
    assert not Filters()
    assert Filters(drop_spam=True)
    assert rejection(Filters(), "", page) is None


def test_too_little_text_does_not_count_spaces(page):
    assert (
        rejection(Filters(min_characters=5), "a b\n\nc d", page) == "too little text: 4 characters, under 5"
    )
    assert rejection(Filters(min_characters=4), "a b\n\nc d", page) is None


@pytest.mark.parametrize(
    ("text", "languages", "reason"),
    [
        (ENGLISH, ("en",), None),
        (GERMAN, ("en", "fr"), "language: de, not en or fr"),
        (GERMAN, ("DE",), None),
        (ENGLISH * 2 + GERMAN * 40, ("en",), "language: de, not en"),
        (ENGLISH * 20 + GERMAN * 20, ("en",), None),
        ("Inhalt", ("en",), None),
    ],
    ids=["wanted", "unwanted", "upper case", "foreign abstract", "bilingual", "too short to tell"],
)
def test_language(page, text, languages, reason):
    assert rejection(Filters(languages), text, page) == reason


def test_a_wrong_language_code_lists_the_right_ones():
    with pytest.raises(UsageError, match=r"'english' is no language code.* el en eo "):
        Filters(("english",))


def test_spam_needs_several_kinds_of_bait(page):
    filters = Filters(drop_spam=True)
    spam = "Download The Old Crane free ebook PDF EPUB. " * 4 + ENGLISH * 10
    manual = "Open the PDF, then download the PDF again. " * 20 + ENGLISH
    assert rejection(filters, spam, page).startswith("download spam")
    assert rejection(filters, manual, page) is None
    assert rejection(filters, "Download the free PDF.", page) is None


@pytest.mark.parametrize("password", [None, "sesame"])
def test_a_field_on_a_later_page_makes_a_form(tmp_path, page, password):
    canvas = Canvas(str(tmp_path / "form.pdf"), encrypt=password)
    canvas.showPage()
    canvas.acroForm.textfield(name="surname", x=72, y=600)
    canvas.showPage()
    canvas.save()
    form = PageRef(str(tmp_path / "form.pdf"), 1, password)
    assert rejection(Filters(drop_forms=True), ENGLISH, form) == "fillable form: 1 field"
    assert rejection(Filters(drop_forms=True), ENGLISH, page) is None
