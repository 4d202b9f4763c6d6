"""Putting a mended page back, in the document's own form."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagereader.errors import UnreadableError
from pagereader.markdown.extents import Edit, apply_edits
from repair.documents.boundaries import stated_parts
from repair.documents.dolma import DolmaRecord
from repair.documents.excerpt import Excerpt
from repair.documents.markdown import MarkdownFile
from repair.documents.outcome import prefers_dollars, text_to_write, with_dollars
from repair.documents.records import ConvertedText, Mend, Revision, line_end
from repair.records import Audit, Finding, Settled

TIME = "2027-01-02T03:04:05Z"
STAMP = f'repaired-pages-mineru: "{TIME}"\nmended-pages:\n  - {{page: 2, engines: [ocr], faults: [loop]}}\n'
NAMED = {"Source-File": "x.pdf", "pdf-total-pages": "n/a"}
CELL = "```{python}\nprint(1)\n```"


def excerpt(text):
    return Excerpt(text, stated_parts(ConvertedText(text), [1])[0], line_end(text), 2)


def edited(text, new):
    return apply_edits(text, sorted(excerpt(text).edits(new), key=lambda edit: edit[:2]))


def revision(text, pages=None, edits=(), page=2):
    return Revision(text, pages or {}, [list(edits)], [Mend(page, ["ocr"], ["loop"])], [], TIME)


@pytest.mark.parametrize(
    ("before", "new", "after"),
    [
        ("a 17 b  \r\nc\nd\r\n", "a 71 b  \nc\nd", "a 71 b  \r\nc\nd\r\n"),
        ("a\r\n\r\nc\r\n", "a\n\nb\nb\n\nc", "a\r\n\r\nb\r\nb\r\n\r\nc\r\n"),
        ("a\r\rc\r", "a\n\nb\n\nc", "a\r\rb\r\rc\r"),
        ("a b <!-- mine --> b b", "a b", "a b<!-- mine -->"),
        (f"old\n\n{CELL}\n\nolder\n", "new", f"new\n\n{CELL}\n\n\n"),
        ("old\n\n![](fig.png)\n", "new", "new\n\n![](fig.png)\n"),
        ("", "new", "new\n"),
        ("<!-- mine -->", "new", "<!-- mine -->\n\nnew\n"),
    ],
)
def test_only_what_differs_is_touched(before, new, after):
    assert edited(before, new) == after


texts = st.lists(st.sampled_from(["a", "bb", " ", "\n", "\n\n", "é"]), max_size=12).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(texts, min_size=1, max_size=3), texts, st.sampled_from(["\n", "\r\n"]))
def test_the_page_then_reads_as_wanted_and_keeps_its_comments(pieces, new, newline):
    before = ("<!-- mine -->".join(pieces) + "\n").replace("\n", newline)
    after = edited(before, new.strip())
    assert "".join(excerpt(after).text.split()) == "".join(new.split())
    assert after.count("<!-- mine -->") == len(pieces) - 1
    assert not {"\r", "\n"} & set(after.replace(newline, ""))
    assert edited(before, excerpt(before).text) == before


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_front_matter_keeps_its_form(bom, newline):
    fields = "# mine\ntitle: Tides: a history\nsource-pdf:   'a b.pdf'  # scanned\ntags:\n- x\n"
    file = MarkdownFile(f"{bom}---\n{fields}...\nold\n".replace("\n", newline).encode())
    assert (file.document.source, file.document.text) == ("a b.pdf", f"old{newline}")
    wanted = f"{bom}---\n{fields}{STAMP}...\nnew"
    assert file.rewrite(revision("new")) == wanted.replace("\n", newline).encode()


def test_a_rule_is_not_front_matter():
    text = "---\n\nSome words.\n\n---\nMore."
    assert MarkdownFile(text.encode()).rewrite(revision(text)).decode() == f"---\n{STAMP}---\n\n{text}"


def test_a_later_repair_adds_to_the_stamp():
    file = MarkdownFile(f"---\nfailed-pages: [1]\n{STAMP}last: 1\n---\n".encode())
    both = STAMP.replace("  - ", "  - {page: 1, engines: [ocr], faults: [loop]}\n  - ")
    assert file.rewrite(revision("", page=1)).decode() == f"---\nfailed-pages: []\n{both}last: 1\n---\n"


def test_dolma_offsets_and_lists_follow_the_text():
    attributes = {
        "pdf_page_numbers": [[0, 2, 1], [2, 3, 3]],
        "is_table": [True, False],
        "toxic": [[2, 3, 0.5]],
    }
    record = DolmaRecord(
        json.dumps({"text": "é\nc", "metadata": NAMED, "attributes": attributes}).encode() + b"\r\n"
    )
    line = record.rewrite(revision("é\nb\nc", {1: (0, 2), 2: (2, 4), 3: (4, 5)}, [Edit(2, 2, "b\n")]))
    assert line.isascii()
    assert line.endswith(b"}\r\n")
    assert json.loads(line)["attributes"] == {
        "pdf_page_numbers": [[0, 2, 1], [2, 4, 2], [4, 5, 3]],
        "is_table": [True, None, False],
        "toxic": [[4, 5, 0.5]],
    }


def test_stale_dolma_offsets_are_not_believed():
    line = json.dumps(
        {
            "text": "edited since",
            "metadata": NAMED,
            "attributes": {"pdf_page_numbers": [[0, 2, 1], [2, 4, 2]]},
        }
    )
    assert DolmaRecord(line.encode()).document.pages is None


@pytest.mark.parametrize("line", [b"{", b"[]", b'{"text": "a chunk"}', b'{"text": "\xff"}', b"[" * 100_000])
def test_other_json_is_refused(line):
    with pytest.raises(UnreadableError, match="not a Dolma record"):
        DolmaRecord(line)


@pytest.mark.parametrize(
    ("before", "best", "engine", "for_training", "written"),
    [
        ("[MISSING_PAGE_EMPTY:9]", "", "external", False, "[MISSING_PAGE_EMPTY:9]"),
        ("[MISSING_PAGE_EMPTY:9]", "half", "ocr", False, "[MISSING_PAGE_EMPTY:9]\n\nhalf"),
        ("[MISSING_PAGE_EMPTY:9]", "half", "ocr", True, "[MISSING_PAGE_EMPTY:9]"),
        ("", "half", "ocr", False, "[MISSING_PAGE_FAIL:2]\n\nhalf"),
        ("a a a[MISSING_PAGE_POST]", "a", "external", False, "a\n\n[MISSING_PAGE_POST]"),
    ],
)
def test_a_page_that_stays_failed_says_so(before, best, engine, for_training, written):
    failed = Audit("failed", [Finding("marker", "")])
    assert (
        text_to_write(2, before, failed, Settled(best, failed, "", engine, [], True), for_training) == written
    )


@pytest.mark.parametrize(
    ("before", "best"),
    [
        ("", "R59\n\n11.0K\n\nC38\n\n100PF\n\nAGND\n\nOUT1L\n\nU17"),
        ("The first page.", "The \ufffdrst page."),
    ],
)
def test_neither_a_drawings_labels_nor_unnamed_glyphs_replace_a_page(before, best):
    first = Audit("failed", [Finding("omission", "")])
    assert (
        text_to_write(2, before, first, Settled(best, Audit("verified"), "", "reader", [], True), False)
        == before
    )


def test_new_formulas_follow_the_documents_dollar_signs():
    assert prefers_dollars(r"$x$ and $$y$$ and \(z\)", is_quarto=False)
    assert prefers_dollars("No math yet, at $5.", is_quarto=True)
    assert not prefers_dollars(r"\(z\)", is_quarto=False)
    assert with_dollars(r"\(z\) and \( x \) \[y\]", r"\(z\)") == r"\(z\) and $x$ $$y$$"
