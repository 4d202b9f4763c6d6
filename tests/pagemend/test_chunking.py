import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pagemend import UsageError
from pagemend.chunking import chunks_of
from pagereader.document import assemble
from pagereader.markdown.parsing import parse_markdown
from pagereader.markdown.writing import write_markdown
from tests.support.pdfs import paragraphs

HEAD = "| Port | Tons |\n| --- | --- |"
ROWS = [f"| Port {number} | {number * 7} |" for number in range(12)]
FORMULA = r"\(a + b + c + d = e. f + g\)"
SPANNING = (
    '<table>\n<tr><th>A</th><th>B</th></tr>\n<tr><td rowspan="2">x</td><td>y</td></tr>\n<tr><td>z</td></tr>'
)
PARTS = [
    *(
        "# Tides",
        "## Gauges",
        "### Old ones",
        paragraphs(1)[0],
        f"It holds that {FORMULA} at noon. " * 3 + "So.",
    ),
    *(
        "\n".join([HEAD, *ROWS]),
        "\\[\nx\n\n- y\n\\]".replace("\n\n", "\n"),
        "- one\n    - two\n- three",
        "3. third",
    ),
    *(
        "```py\na = 1\n\n# b = 2\n```",
        SPANNING + "\n<tr><td>v</td><td>w</td></tr>\n</table>",
        "![A map]()",
        "漢字" * 40,
    ),
]
documents = st.lists(st.sampled_from(PARTS), min_size=1, max_size=8).map("\n\n".join)


def chunks(*pages, limit=2000):
    parsed = {number: [block for block, _ in parse_markdown(text)] for number, text in enumerate(pages, 1)}
    blocks = [block for own in assemble(parsed, False).values() for block in own]
    return chunks_of(blocks, {1: "verified", 2: "unverified"}, limit)


def test_chunks_follow_sections_across_pages():
    found = chunks("# Tides\n\n## Gauges\n\none", "two\n\n## Dues\n\nthree")
    assert [(each.text, each.section, each.pages, each.status) for each in found] == [
        ("# Tides\n\n## Gauges\n\none\n\ntwo", ["Tides", "Gauges"], [1, 2], "unverified"),
        ("## Dues\n\nthree", ["Tides", "Dues"], [2], "unverified"),
    ]


def test_a_long_table_is_cut_between_rows_and_keeps_its_head():
    found = [each.text for each in chunks("\n".join([HEAD, *ROWS]), limit=100)]
    assert len(found) > 2 and all(text.startswith(HEAD) and len(text) <= 100 for text in found)
    assert [row for text in found for row in text.split("\n")[2:]] == ROWS


def test_a_size_of_nothing_is_refused():
    with pytest.raises(UsageError):
        chunks("one", limit=0)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(documents)
def test_writing_parsed_blocks_gives_the_text_back(text):
    written = write_markdown(block for block, _ in parse_markdown(text))
    assert written.replace("\n\n", "\n") == text.replace("\n\n", "\n")


@settings(derandomize=True, deadline=None, max_examples=150)
@given(documents, st.integers(1, 400))
def test_chunks_lose_nothing_and_cut_no_row_or_formula(text, limit):
    found = [each.text for each in chunks(text, limit=limit)]
    letters = iter("".join(found))
    assert all(letter in letters for letter in filter(str.isalpha, re.sub("```py|<.*?>", "", text)))
    for whole in (
        FORMULA,
        *ROWS,
        "\\[\nx\n- y\n\\]",
        '<td rowspan="2">x</td><td>y</td></tr>\n<tr><td>z</td>',
    ):
        assert sum(each.count(whole) for each in found) == text.count(whole)
    assert limit < 120 or max(map(len, found)) <= limit
