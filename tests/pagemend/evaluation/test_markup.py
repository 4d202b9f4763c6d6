import pytest
from bs4 import BeautifulSoup
from hypothesis import given, settings
from hypothesis import strategies as st

from pagemend.evaluation.report.markup import MOST_CHARACTERS, Highlight, render

PAGE = """# Harbours

1. Leith
2. **Wick** \\(a<b\\)

| Port | Tons |
|---|---|
| Leith | 120 |

<table><tr><td colspan="2">Salt &amp; coal</td></tr></table>

\\[
\\frac{1}{2}
\\]

```
\\(code\\)
```
"""


def parse(text, marks=()):
    return BeautifulSoup(render(text, marks), "html.parser")


def test_tables_and_math_are_rendered_but_not_in_code():
    page = parse(PAGE)
    assert [cell.text for cell in page.select("td")] == ["Leith", "120", "Salt & coal"]
    assert page.select_one("td[colspan='2']")
    assert [math["display"] for math in page.select("math")] == ["inline", "block"]
    assert page.select_one("li math").text == "a<b"
    assert page.select_one("pre").text.strip() == "\\(code\\)"


def test_a_long_formula_can_break_before_its_outermost_signs():
    page = parse(r"\[ \alpha = \left( b + c \right) + \frac{1 + x}{2} - \beta \gamma \]")
    assert [row.text for row in page.select("math > mrow")] == ["α", "=(b+c)", "+1+x2", "−βγ"]


def test_a_mark_runs_across_blocks():
    page = parse(PAGE, [Highlight(PAGE.index("2. "), PAGE.index(" 120"), "fault", "1 loop")])
    assert [mark.text for mark in page.select("mark")] == ["Wick", "a<b", "Port", "Tons", "Leith"]
    assert page.select_one(".flag").text == "1 loop"


def test_a_missing_paragraph_is_flagged_between_its_neighbours():
    at = PAGE.index("<table>")
    assert parse(PAGE, [Highlight(at, at, "fault", "gap")]).select_one("table + p:has(+ table)").text == "gap"


@pytest.mark.parametrize(
    "text", ["![alt](http://example.org/a.png)", "[a](javascript:alert(1))", "<svg onload=x>", "a <b and c"]
)
def test_what_is_not_rendered_stays_visible(text):
    assert parse(text).text.strip() == text


def test_broken_and_endless_text_is_shown():
    assert parse("\\(x^\\) and \\(open\n\nNext \\(y\\)").text.split() == [
        "\\(x^\\)",
        "and",
        "(open",
        "Next",
        "y",
    ]
    assert parse(r"\(\def\a{\a\a}\a\)").select_one("code")
    assert "7 more characters" in parse("a" * (MOST_CHARACTERS + 7)).text


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(0, len(PAGE)), st.integers(0, len(PAGE)))
def test_a_mark_never_changes_the_structure(one, other):
    def structure(page):
        return [tag.name for tag in page.find_all(True) if tag.name not in ("mark", "span", "p")]

    marked = parse(PAGE, [Highlight(min(one, other), max(one, other), "fault", "here")])
    assert structure(marked) == structure(parse(PAGE))
    assert len(marked.select(".flag")) == 1


PIECES = [
    "<script>", "</script>", "<td onclick='x' colspan='", "'>", "<table><tr>", "<b style=x>", "<math><mtext>",
    "<!--", "-->", "\\(", "\\)", "\\text{", "}", "\\href{javascript:x}{y}", "<img src=x>", "`", "\n\n",
    "word ", "\ufdd3", "&#xFDD0;", "&#64979;", "7", "\ufdd4", "[a](b)",
]  # fmt: skip


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14), st.integers(0, 40))
def test_text_never_becomes_active(pieces, start):
    for tag in parse("".join(pieces), [Highlight(start, start + 9, "fault", "<script>")]).find_all(True):
        assert tag.name not in ("script", "img", "a", "style")
        assert not {"onclick", "style", "href", "src"} & tag.attrs.keys()
