"""Running headers and footers that only other pages of the document reveal."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

MIN_PAGES = 3  # Two pages can begin alike by chance, unless they are the whole document.
MAX_STRIDE = 2  # Left and right pages have headers of their own.
NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
# "Invoice 7" and "Question 7" may count up with the pages too, so a short label must say "page".
SHORT_LABEL = re.compile(r"(?!(?i:p[aá]g|p\.|seite|sheet))[^\W\d]+(?: [^\W\d]+)?\W*\d+\W*")

Key = tuple[str, str, int]


def find_running_text(edges_by_page: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each page, those of its `Answer.edges` that are furniture."""
    sightings: dict[Key, dict[int, str]] = defaultdict(dict)
    for page, edges in enumerate(edges_by_page):
        for edge in edges:
            for key in _keys(edge, page):
                sightings[key][page] = edge
    needed = max(2, min(MIN_PAGES, len(edges_by_page)))
    running: set[tuple[int, str]] = set()
    for by_page in sightings.values():
        for stretch in _stretches(list(by_page)):
            if len(stretch) >= needed:
                is_heading = by_page[stretch[0]].startswith("#")  # Where it first stands, it heads the text.
                running.update((page, by_page[page]) for page in stretch[is_heading:])
    return [[edge for edge in edges if (page, edge) in running] for page, edges in enumerate(edges_by_page)]


def _keys(edge: str, page: int) -> Iterator[Key]:
    """Equal for two edges that are the same, or differ in one number that keeps step with the page."""
    yield edge, "", 0
    if not edge.startswith("#") and not SHORT_LABEL.fullmatch(edge):
        for number in NUMBER.finditer(edge):
            yield edge[: number.start()] + "\0", edge[number.end() :], int(number[0]) - page


def _stretches(pages: list[int]) -> Iterator[list[int]]:
    start = 0
    for end in range(1, len(pages) + 1):
        if end == len(pages) or pages[end] - pages[end - 1] > MAX_STRIDE:
            yield pages[start:end]
            start = end
