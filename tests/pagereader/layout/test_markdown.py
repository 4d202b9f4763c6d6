import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pagereader.layout.joining import Joiner
from pagereader.markdown.escaping import escape_paragraph


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["the har-", "bour"], "the harbour"),
        (["a deep-sea port, a deep-", "sea boat"], "a deep-sea port, a deep-sea boat"),
        (["self-", "contained"], "self-contained"),
        (["Anglo-", "Danish"], "Anglo-Danish"),
        (["pages 12-", "19"], "pages 12-19"),
        (["short-", "and long-term"], "short- and long-term"),
        (["at https://example.org/har-", "bour"], "at https://example.org/har-bour"),
        (["a pause -", "then"], "a pause - then"),
        (["山の上", "の空"], "山の上の空"),
    ],
)
def test_lines_are_joined(lines, joined):
    assert Joiner(lines).join(lines) == joined


@pytest.mark.parametrize(
    "text", ["p < 0.05*", "snake_case_name", "3 * 4 * 5", "R&D [12] #1", r"C:\dues", "$5 or $6"]
)
def test_what_markdown_reads_rightly_is_untouched(text):
    assert escape_paragraph(text) == text


PIECES = [*"*_`~\\<>[]()!#-+=&|: a", "<b>", "<!--", "&amp;", "](x)", "```", "~~~", "**", "word"]


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map("".join).map(str.strip).filter(bool))
def test_any_text_renders_as_itself(text):
    tokens = MarkdownIt("commonmark").enable("strikethrough").parse(escape_paragraph(text))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert [(token.type, token.content) for token in tokens[1].children] == [("text", text)]
