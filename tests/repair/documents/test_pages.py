"""Dividing a text into its pages, and telling whether it came from a PDF at all."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagereader.blocks import Block
from pagereader.evidence import Evidence
from repair.documents.boundaries import stated_parts
from repair.documents.excerpt import Excerpt
from repair.documents.fit import fit
from repair.documents.printed import PrintedPage
from repair.documents.records import ConvertedText
from repair.documents.recovery import recover_parts
from tests.support.pdfs import page_text, paragraphs

SCAN = object()
LINE = (72, 100, 540, 112)
LETTER = (
    "Dear colleagues, the committee reviewed eleven proposals during September and funded three projects "
    "about coastal erosion, regional dialects and medieval bookbinding. Applicants receive written comments."
)


def printed(*texts):
    def evidence(text):
        if text is SCAN:
            return Evidence("k", 612, 792, "absent", unread=[LINE] * 15)
        blocks = [Block("paragraph", paragraph, LINE) for paragraph in text.split("\n\n") if paragraph]
        return Evidence("k", 612, 792, "trusted" if text else "absent", not text, blocks)

    return [PrintedPage(number, evidence(text)) for number, text in enumerate(texts, 1)]


def shown(text, parts):
    return [Excerpt(text, part, "\n", 2).text for part in parts]


def recovered(written, pages, joint="\n\n"):
    text = joint.join(written)
    return shown(text, recover_parts(text, printed(*pages)))


A, B, C, D = PAGES = [page_text(seed) for seed in range(4)]


@pytest.mark.parametrize("joint", ["", "\n", "\n\n", "\r\n\r\n"])
def test_pages_are_found_even_when_glued_in_the_middle_of_a_sentence(joint):
    pages = [A[:-1] + " beside", "another " + B, "## 3 Results\n\n" + C, "[12] " + D]
    assert recovered(pages, pages, joint) == pages


@pytest.mark.parametrize(
    "lost",
    [
        ["[MISSING_PAGE_FAIL:2]", "[MISSING_PAGE_FAIL:3]"],
        ["[MISSING_PAGE_EMPTY:4]", "[MISSING_PAGE_EMPTY:58]"],
        ["[MISSING_PAGE_POST]", "<--- failed_to_process_page --->"],
        ["", "[MISSING_PAGE_FAIL:3]"],
        ["+++ ==ERROR: No output for this page==\nof the\n+++", ""],
        [LETTER, ""],
        ["", ""],
    ],
)
def test_a_markers_place_says_which_page_it_stands_for(lost):
    assert recovered([A, *lost, D], PAGES) == [A, *lost, D]


def test_lost_pages_at_either_end_and_blank_ones():
    written = ["[MISSING_PAGE_FAIL:1]", B, "[MISSING_PAGE_EMPTY:77]", "", C, "", "[MISSING_PAGE_FAIL:7]"]
    assert recovered(written, [A, B, "", D, C, "", page_text(9)]) == written


def test_formulas_and_loops_stay_with_their_page_beside_a_lost_one():
    first = A + "\n\n\\[\n\\frac{x_1}{y} = 2\n\\]"
    last = "\\[ z = 3 \\]\n\n" + C + " again and" * 300 + "<--- stop_reason_length --->"
    written = [first, "[MISSING_PAGE_FAIL:2]", last, D]
    assert recovered(written, PAGES) == written


def test_a_loop_stays_with_its_page_though_the_next_has_its_words():
    written = [A + " Reviewed by committee" * 200, f"{B}\n\n{LETTER}"]
    assert recovered(written, [A, written[1]]) == written


def test_identical_pages_and_a_shared_header_each_keep_their_own():
    assert recovered([A] * 12, [A] * 12) == [A] * 12
    headed = [f"{LETTER}\n\n{page}" for page in PAGES]
    written = [headed[0], "", headed[2], headed[3]]
    assert recovered(written, headed) == written


def test_columns_in_another_order():
    swapped = ["\n\n".join(paragraphs(seed)[::-1]) for seed in range(4)]
    assert recovered(swapped, PAGES) == swapped


def test_a_paragraph_joined_up_over_a_footnote_is_audited_with_its_own_page():
    opening, rest = B.split("\n\n", 1)
    first, second = recovered([A, opening, LETTER, rest], [f"{A}\n\n{LETTER}", B])
    assert (first, second) == (f"{A}\n\n{LETTER}", B)


def test_bounds_among_unreadable_scans_are_only_guessed():
    text = "\n\n".join([A, B, C, "[MISSING_PAGE_FAIL:4]", LETTER, D])
    parts = recover_parts(text, printed(A, SCAN, SCAN, SCAN, SCAN, D))
    assert [part.exact for part in parts] == [True, False, False, True, True, True]
    assert shown(text, parts)[3:5] == ["[MISSING_PAGE_FAIL:4]", LETTER]


@settings(derandomize=True, max_examples=120, deadline=None)
@given(
    st.lists(st.sampled_from([A, B, C, "", "Part II", SCAN]), min_size=2, max_size=5),
    st.lists(
        st.sampled_from(
            [A, B, C, B[:200], LETTER, "Part II", "\n\n", "\\[", "\\]", "<!-- page 2 -->", "```\n"]
            + [f"\n[MISSING_PAGE_{name}]\n" for name in ("FAIL:2", "EMPTY:1", "POST")]
        ),
        max_size=7,
    ),
)
def test_the_pages_always_tile_the_text(pages, pieces):
    text = "".join(pieces)
    parts = recover_parts(text, printed(*pages))
    assert "".join(text[part.start : part.end] for part in parts) == text
    bounds = [at for extent in sorted(each for part in parts for each in part.visible) for at in extent]
    assert bounds == sorted(bounds)


@pytest.mark.parametrize(
    "text",
    [
        "<!-- page 1 -->\na\n<!-- page 2 -->\n<!-- page 3 -->\nc <!-- mine -->\n",
        "a\f\fc\f",
        "a\n<!-- page break -->\n<!-- page break -->\nc",
        "".join(f"\n{{{number}}}{'-' * 48}\n{page}" for number, page in enumerate(["a", "", "c"])),
    ],
)
def test_stated_boundaries(text):
    assert shown(text, stated_parts(ConvertedText(text), [1, 2, 3])) == ["a", "", "c"]


@pytest.mark.parametrize(
    "text", ["<!-- page 1 -->a<!-- page 2 -->b", "a<!-- page 2 -->b<!-- page 7 -->c", "a"]
)
def test_boundaries_that_do_not_add_up_are_not_believed(text):
    assert stated_parts(ConvertedText(text), [1, 2, 3]) is None


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[MISSING_PAGE_FAIL:1]",
        "the table of " * 200,
        " ".join(sorted(A.split())),
        "I'm sorry, but I can't assist with that.",
        "The image shows a page of printed prose.",
        "A list of things: " + ", ".join(sorted(set(A.lower().replace(".", "").split()))[:20]),
    ],
)
def test_a_failed_conversion_may_be_of_the_pdf_but_proves_nothing(text):
    assert fit(text, printed(A))[1:] == (False, True)


def test_another_documents_text_does_not_fit():
    assert fit(A[:300], printed(A)).proven
    assert fit(LETTER, printed(SCAN)).plausible
    assert not fit(LETTER, printed(A)).plausible
    assert not fit(B, printed(A)).plausible
    assert not fit("Minutes of the committee", printed(A)).plausible
    assert not fit(f"{A}\n\n[MISSING_PAGE_FAIL:2]", printed(C, D)).plausible
