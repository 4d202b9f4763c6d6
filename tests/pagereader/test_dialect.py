import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagereader.markdown.code import code_spans
from pagereader.markdown.dialect import normalize

GRID = "<table><tr><th>Port</th><th>Tons</th></tr><tr><td>Leith &amp; Co</td><td>&lt;5</td></tr></table>"


@pytest.mark.parametrize(
    ("given_text", "wanted"),
    [
        ("Let $x$ and $y_1^2$ be.", r"Let \(x\) and \(y_1^2\) be."),
        ("the $n$th of $a + b = 3$", r"the \(n\)th of \(a + b = 3\)"),
        (r"so $ \alpha < 1 $ holds", r"so \( \alpha < 1 \) holds"),
        (r"H$_{2}$O at 5$^\circ$", r"H\(_{2}\)O at 5\(^\circ\)"),
        ("设$x$为", r"设\(x\)为"),
        ("$$\nE = mc^2\n$$", "\\[\nE = mc^2\n\\]"),
        (r"$$a \\[2pt] b$$", r"\[a \\[2pt] b\]"),
        ("It costs $5, and $x$ is free.", r"It costs $5, and \(x\) is free."),
        (r"\begin{align*}a&=b\end{align*}", r"\[\begin{align*}a&=b\end{align*}\]"),
        (f"Before{GRID}after", "Before\n\n| Port | Tons |\n| --- | --- |\n| Leith & Co | <5 |\n\nafter"),
        ("a\n\n![](data:image/png;base64,AAAA)\n\nb", "a\n\nb"),
        ("![A grey heron](data:image/png;base64,AAAA)", "![A grey heron]()"),
        ('a <img src="data:image/jpeg;base64,AA==" width=3>b', "a b"),
        ("cut short ![Image](data:image/png;base64,AAAA", "cut short"),
        ("a\r\n\r\n\r\n\r\nb\r\n", "a\n\nb"),
    ],
)
def test_other_dialects_become_ours(given_text, wanted):
    assert normalize(given_text) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "From $5 to $10, or $5-$10, or $5/$6.",
        "US$5 or US$ 6; 5$ or 6$; $3 million in A$.",
        "| Cost ($) | Price ($) |\n|---|---|\n| $ 5 | $ 6 |\n|$7|$8|",
        "Revenue $ 178 $ 141 $ 138",
        "Joe's $$ and Moe's $$, or $$$ for more",
        "Set $HOME/$USER, $my_dir/$name and $_GET[$key].",
        "售价$5，折后$，共",
        r"An escaped \$x\$ and \(\text{$y$}\)",
        "`$x$` and\n\n```sh\necho $a$ \n\n\n\n" + GRID + "\n```",
        "$$ x = \\frac{1}{2}\n\nThe next paragraph.",
        r"open \( x + 1 and $\frac{a}{b$",
        GRID.replace("<th>Port</th><th>", '<th colspan="2">'),
        GRID.replace("<td>&lt;5</td>", ""),
        GRID.replace("</td></tr></table>", "</table>"),
        GRID.removesuffix("</table>"),
        GRID.replace("Tons", "|x|"),
        GRID.replace("td>", "th>"),
    ],
)
def test_prices_code_and_broken_input_stay(text):
    assert normalize(text) == text


PIECES = [
    *["$", "$$", "\\(", "\\)", "\\[", "\\]", "\\", "x", "5", "a_1", "\\alpha", "=", "{", "}", "two words"],
    *[" ", "\n", "\n\n", "`", "\n```\n", "|", "<table>", "</table>", "<tr><td>", "</td></tr>", GRID],
    *["\\begin{align}", "\\end{align}", "![](data:image/png;base64,AAAA)"],
]
markdown = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(markdown)
def test_normalizing_twice_changes_nothing_and_loses_no_word_or_code(text):
    once = normalize(text)
    assert normalize(once) == once
    assert all(once.count(word) == text.count(word) for word in ("two words", "alpha", "Leith", "5"))
    # Code that a renderer would take for HTML is escaped.
    assert all(text[start:end].strip() in once or "<" in text[start:end] for start, end in code_spans(text))


@pytest.mark.parametrize(
    "unit", ["$", "$a ", "\\(", "\\[a", "<table>", "<tr><td>", "![", "`` ` ", "\\begin{align}", " ", "\n "]
)
def test_a_huge_loop_finishes_whole(unit):
    text = f"<table>$;base64,{unit * 30_000}."
    assert re.sub(r"\s", "", normalize(text)) == re.sub(r"\s", "", text)
