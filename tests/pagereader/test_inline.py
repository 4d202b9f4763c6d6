import html
import re
from types import SimpleNamespace
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pagereader.accounting import miscounts, tally
from pagereader.blocks import Block
from pagereader.layout.joining import Joiner
from pagereader.layout.marking import marked_label, marked_paragraph
from pagereader.markdown.inline import Span, write_inline
from pagereader.markdown.math import find_math
from pagereader.markdown.parsing import parse_markdown
from pagereader.markdown.writing import write_markdown
from pagereader.runs import Mark, Style

PARSER = MarkdownIt("commonmark").enable("strikethrough")
ON_THE_LINE = str.maketrans("ᵃᵇₐ₍₎", "aba()")


def line(text, *marks):
    return SimpleNamespace(
        text=text, marks=tuple(Mark(style, words, text.index(words), *rest) for style, words, *rest in marks)
    )


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    st.text("ab1 .,*_`~\\[]()<>&!;#山€", min_size=1, max_size=14).map(lambda text: " ".join(text.split())),
    st.lists(
        st.tuples(st.sampled_from(get_args(Style)), st.integers(0, 13), st.integers(1, 6)),
        min_size=1,
        max_size=5,
    ),
)
def test_marks_never_change_the_text(text, stretches):
    spans = [
        Span(style, start, min(start + length, len(text)), "https://example.org/a_(b)*" * (style == "link"))
        for style, start, length in stretches
        if start < len(text)
    ]
    written = write_inline(text, spans)
    assert html.unescape(re.sub("<[^<>]*>", "", PARSER.renderInline(written))).translate(ON_THE_LINE) == text
    assert not miscounts(tally([text]), [Block("paragraph", written)])
    assert "\\" in text or not find_math(written)


def test_a_mark_goes_on_past_a_line_end_and_a_bullet_that_was_cut():
    lines = [line("• See the har-", ("bold", "the har-")), line("bour rules today", ("bold", "bour rules"))]
    assert marked_paragraph("See the harbour rules today", lines) == "See **the harbour rules** today"


def test_an_address_that_is_printed_is_no_link():
    lines = [line("at example.org/tides.", ("link", "example.org/tides", "https://www.example.org/tides/"))]
    assert marked_paragraph(lines[0].text, lines) == "at example.org/tides."


def test_a_heading_or_a_cell_keeps_only_marks_that_change_its_meaning():
    lines = [line("Old fee 0.45b", ("bold", "Old fee"), ("struck", "Old"), ("raised", "b"))]
    assert marked_label(lines[0].text, lines) == "<del>Old</del> fee 0.45ᵇ"


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("some n-", "octanal", "some n-octanal"),
        ("a decision-", "making body", "a decision-making body"),
        ("to under-", "stand", "to understand"),
        ("a non-", "pulmonary case", "a non-pulmonary case"),
        ("the flight PK-", "LQP", "the flight PK-LQP"),
        ("THE HAR-", "BOUR", "THE HARBOUR"),
        ("knkt/baru/sea-", "wall", "knkt/baru/sea-wall"),
    ],
)
def test_a_word_keeps_its_own_hyphen(first, second, joined):
    assert Joiner(["One of the lines", first, second]).join([first, second]) == joined


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("an indus.", "trious man", "an industrious man"),
        ("a se·", "vere one", "a severe one"),
        ("see no.", "one here", "see no. one here"),
    ],
)
def test_a_hyphen_that_was_read_as_a_dot_joins_its_word(first, second, joined):
    assert Joiner([first, second], recognised=[first, second]).join([first, second]) == joined


def test_an_items_broken_lines_stand_under_its_words():
    written = write_markdown([Block("list_item", "Keeper  \nPier Road", marker="1.")])
    assert written == "1. Keeper  \n   Pier Road"
    assert [block.text for block, _ in parse_markdown(written)] == ["Keeper  \nPier Road"]
