"""Running headers and footers that only other pages of the document reveal."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pagereader.blocks import Block

MIN_PAGES = 3  # Two pages can begin alike by chance, unless they are the whole document.
MAX_STRIDE = 2  # Left and right pages have headers of their own.
NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
# "Invoice 7" and "Question 7" may count up with the pages too, so a short label must say "page".
SHORT_LABEL = re.compile(r"(?!(?i:p[aá]g|p\.|seite|sheet))[^\W\d]+(?: [^\W\d]+)?\W*\d+\W*")

Key = tuple[str, str, int]


def mark_running_text(pages: Sequence[Sequence[Block]]) -> None:
    """Leaves out the edges that stand on page after page."""
    sightings: dict[Key, dict[int, Block]] = defaultdict(dict)
    for page, blocks in enumerate(pages):
        for block in blocks:
            for key in _keys(block, page) if block.is_edge else ():
                sightings[key][page] = block
    needed = max(2, min(MIN_PAGES, len(pages)))
    for by_page in sightings.values():
        for stretch in _stretches(list(by_page)):
            if len(stretch) >= needed:
                is_heading = (
                    by_page[stretch[0]].kind == "heading"
                )  # Where it first stands, it heads the text.
                for page in stretch[is_heading:]:
                    by_page[page].kind = "furniture"
                    by_page[page].left_out = f"it stands at the edge of {len(stretch)} pages in a row"


def _keys(edge: Block, page: int) -> Iterator[Key]:
    """Equal for two edges that are the same, or differ in one number that keeps step with the page."""
    text = edge.text
    yield text, "", 0
    if edge.kind != "heading" and not SHORT_LABEL.fullmatch(text):
        for number in NUMBER.finditer(text):
            yield text[: number.start()] + "\0", text[number.end() :], int(number[0]) - page


def _stretches(pages: list[int]) -> Iterator[list[int]]:
    start = 0
    for end in range(1, len(pages) + 1):
        if end == len(pages) or pages[end] - pages[end - 1] > MAX_STRIDE:
            yield pages[start:end]
            start = end
