import re

import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pagereader.markdown.dialect import normalize

RENDERER = MarkdownIt("commonmark").enable("table")
RENDERER.validateLink = lambda url: True  # Many renderers follow any scheme.
HARMLESS = {
    "p",
    "a",
    "img",
    "b",
    "i",
    "em",
    "strong",
    "sub",
    "sup",
    "br",
    "code",
    "pre",
    "ul",
    "ol",
    "li",
    "hr",
    "h1",
    "h2",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
}


def shown(markdown, printed=""):
    return BeautifulSoup(RENDERER.render(normalize(markdown, printed)), "html.parser")


@pytest.mark.parametrize(
    ("written", "printed", "wanted"),
    [
        ("So 2*3*4 is 24.", "", "So 2*3*4 is 24."),
        (
            "Call __init__ with a*b and c*d.",
            "Call __init__ with a*b and c*d.",
            "Call __init__ with a*b and c*d.",
        ),
        ("A <td> tag holds a cell.", "", "A <td> tag holds a cell."),
        ("Write <b>this</b>.", "Write <b>this</b>.", "Write <b>this</b>."),
        ("Write <b>this</b> and *that*.", "Write this and that.", "Write this and that."),
        ("<script>alert(1)</script>", "", "<script>alert(1)</script>"),
        ("Seen <!-- unseen --> here", "", "Seen <!-- unseen --> here"),
        ("<!-- image -->\n\n<div align='center'>Tides</div>", "", "Tides"),
        ("a\0b \x1b[31mred\x1b[0m", "", "ab red"),
        ("[1]: Smith", "", "[1]: Smith"),
        ("```html\n<script>x</script>\n```", "", "<script>x</script>"),
    ],
)
def test_text_stays_text(written, printed, wanted):
    assert shown(written, printed).get_text().strip() == wanted


def test_formulas_links_and_spans_keep_working():
    table = '<table><tr><td colspan="2">a</td></tr></table>'
    assert normalize(table.replace("<td ", '<td onclick="x()" ')) == table
    assert normalize(r"\(a<b\), [port](https://example.org) ![A map](page_1.png)") == (
        r"\(a< b\), [port](https://example.org) ![A map](page_1.png)"
    )


PIECES = [
    *[
        "<script>",
        "</script>",
        "<img src=x onerror=y>",
        "<",
        "script>",
        "<div>",
        "</div>",
        "<b onclick=y>",
        "</b>",
    ],
    *["[a]", "(javascript:y)", "(java&#115;cript:y)", ": javascript:y", "!", "(https://example.org/x.png)"],
    *[
        "<javascript:y>",
        "<!--",
        "-->",
        "`",
        "\\",
        "\n```\n",
        "\\(",
        "\\)",
        "$",
        "\n",
        "\n\n",
        " ",
        "x",
        "|",
        "\0",
    ],
    *["<table><tr><td>", "</td></tr></table>", "\n| a | b |\n|---|---|\n", "- ", "    "],
]


@settings(derandomize=True, max_examples=800, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_nothing_can_run_fetch_or_hide(markdown):
    page = shown(markdown)
    assert "<!--" not in str(page)
    for tag in page.find_all(True):
        assert tag.name in HARMLESS
        assert set(tag.attrs) <= {"href", "src", "alt", "title", "class"}
        assert not re.match(r"javascript:", tag.get("href", ""))
        assert ":" not in tag.get("src", "")
