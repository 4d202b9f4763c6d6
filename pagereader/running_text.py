"""Running headers and footers that only other pages of the document reveal."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import inf
from statistics import median_high

from pagereader.blocks import Block
from pagereader.layout.furniture.reasons import BESIDE_IMPRINT, IS_IMPRINT
from pagereader.layout.furniture.wording import PAGE_NUMBER
from pagereader.layout.patterns import section_depth

MIN_PAGES = 3  # Two pages can begin alike by chance, unless they are the whole document.
USUAL = 0.25  # Of the pages. Left and right ones differ, and a chapter's first has no head.
MAX_STRIDE = 2  # Left and right pages have headers of their own.
WOBBLE, STRIP = 24, 6  # Points by which a running head shifts on scans, and at most in print.
WORD = re.compile(r"(?!(?i:page|seite)\b)\b[^\W\d]{4}")
NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)")
# "Invoice 7" and "Question 7" may count up with the pages too, so a short label must say "page".
SHORT_LABEL = re.compile(r"(?!(?i:p[aá]g|p\.|seite|sheet))[^\W\d]+(?: [^\W\d]+)?\W*\d+\W*")

Key = tuple[str, str, int]


def mark_running_text(pages: Sequence[Sequence[Block]]) -> None:
    """Leaves out the edges that other pages repeat, and brings back those that no other page bears out."""
    _bring_back_numbers(pages)
    repeated = _leave_out_repeats(pages)
    heights = Counter(
        height
        for blocks in pages
        for height in {height for block in blocks if _is_running(block) for height in _heights(block)}
    )
    headings: set[str] = set()
    for blocks in pages:
        own = {height for block in blocks if _is_running(block) for height in _heights(block)}
        for block in (block for block in blocks if block.is_edge and id(block) not in repeated):
            height = _heights(block)[1]
            others = heights[height] - (height in own)
            is_masthead = block.page == 1 and block.left_out in (IS_IMPRINT, BESIDE_IMPRINT)
            if _is_running(block) and not (others or is_masthead) and len(pages) >= MIN_PAGES:
                _bring_back(block)
            elif not block.left_out and others >= MIN_PAGES and _letters(block) in headings:
                _leave_out(block, "it repeats a heading, where other pages have their running head")
        headings.update(_letters(block) for block in blocks if block.kind == "heading")
        _leave_out_footers(blocks, headings)
    _leave_out_echoes(pages)
    _leave_out_by_place(pages)


def _leave_out_by_place(pages: Sequence[Sequence[Block]]) -> None:
    """A template keeps a place for its running head or its page's number, whatever that says on one page."""
    places = Counter(
        place
        for blocks in pages
        for place in {
            place
            for block in blocks
            if block.left_out and block.kind == "furniture"
            for place in _places(block)
        }
    )
    downward = sorted(
        min((block.box[1] for block in blocks if not (block.left_out or block.is_edge)), default=inf)
        for blocks in pages
    )
    for blocks in filter(None, pages):
        start = min(block.box[1] for block in blocks)
        for block in (block for block in blocks if not block.left_out and any(block.box)):
            is_number, bottom = bool(PAGE_NUMBER.fullmatch(block.text)), block.box[3]
            if not (is_number or (_may_run(block) and (block.is_edge or block.box[1] < start + STRIP))):
                continue
            count = max(places[place] for place in _places(block))
            is_head = bisect_left(downward, bottom) < USUAL * count
            # A note may stand where other pages have their footer, but no heading does.
            is_foot = block.kind == "heading" and bottom >= max(other.box[3] for other in blocks) - STRIP
            if count >= max(MIN_PAGES, USUAL * len(pages)) and (is_head or is_foot or is_number):
                _leave_out(block, f"it stands where {count} other pages have a header or a number")


def _may_run(block: Block) -> bool:
    style = block.style
    return block.kind == "paragraph" or bool(
        style and not (style.depth or style.heads_slide or block.is_title)
    )


def _places(block: Block) -> set[tuple[int, int, int, int, bool]]:
    """Each point by which a template may hold the block."""
    (left, top, right, bottom), is_number = block.box, bool(PAGE_NUMBER.fullmatch(block.text))
    return {
        (across, round(x), down, round(y), is_number)
        for across, x in enumerate((left, (left + right) / 2, right))
        for down, y in enumerate((top, bottom))
    }


def _leave_out_echoes(pages: Sequence[Sequence[Block]]) -> None:
    """A numbered heading stands once. In smaller type, outermost on its page, it is a running head."""
    rims = [(_outermost(blocks), blocks) for blocks in pages if blocks]
    heights = Counter(
        height for rim, _ in rims for height in {each for block in rim for each in _heights(block)}
    )
    headings: dict[str, float] = {}  # Only those so far: the contents name later ones.
    for rim, blocks in rims:
        for block in (block for block in blocks if block.kind == "heading"):
            name = _alphanumeric(block)
            headings[name] = max(headings.get(name, 0), block.box[3] - block.box[1])
        for block in rim:
            is_smaller = block.box[3] - block.box[1] < headings.get(_alphanumeric(block), 0) - 0.5
            is_usual = heights[_heights(block)[1]] >= MIN_PAGES
            if is_smaller and is_usual and not block.left_out and section_depth(block.text.lstrip("*")):
                _leave_out(block, "it repeats a numbered heading, where other pages have their running head")


def _outermost(blocks: Sequence[Block]) -> list[Block]:
    """The page's first row, and its last if that holds furniture."""
    top, bottom = min(block.box[1] for block in blocks), max(block.box[3] for block in blocks)
    last = [block for block in blocks if block.box[3] > bottom - STRIP]
    return [block for block in blocks if block.box[1] < top + STRIP] + last * any(
        block.left_out for block in last
    )


def _alphanumeric(block: Block) -> str:
    return "".join(filter(str.isalnum, block.text)).casefold()


def _leave_out_footers(blocks: Sequence[Block], headings: set[str]) -> None:
    """Those that name the section, which may be too short for other pages to repeat its name."""
    numbers = [block.box[1] for block in blocks if block.left_out and block.text.isdecimal()]
    for block in blocks:
        is_level = any(abs(block.box[1] - top) < STRIP for top in numbers)
        if is_level and block.kind == "paragraph" and block.is_edge and (_letters(block) or "?") in headings:
            _leave_out(block, "it repeats a heading, beside the page's number")


def _bring_back_numbers(pages: Sequence[Sequence[Block]]) -> None:
    """A page's number keeps step with another page's, or at least stands where that does."""
    numbers = [
        (block, int(found[0]) - block.page)
        for blocks in pages
        for block in blocks
        if block.left_out and (found := NUMBER.search(block.text))
    ]
    offsets = Counter(offset for _, offset in numbers)
    heights = Counter(height for block, _ in numbers for height in _heights(block))
    for block, offset in numbers if len(pages) > 1 else ():
        is_alone = offset and offsets[offset] == heights[_heights(block)[1]] == 1
        if is_alone and block.is_edge and block.text.isdecimal():
            _bring_back(block)


def _bring_back(block: Block) -> None:
    block.kind, block.left_out = "table" if block.cells else "paragraph", None
    if block.style:
        block.kind, block.level = "heading", 2


def _leave_out_repeats(pages: Sequence[Sequence[Block]]) -> set[int]:
    sightings: dict[Key, dict[int, Block]] = defaultdict(dict)
    for page, blocks in enumerate(pages):
        for block in blocks:
            for key in _keys(block, page) if block.is_edge else ():
                sightings[key][page] = block
    needed = max(2, min(MIN_PAGES, len(pages)))
    repeated = set()
    for by_page in (by_page for by_page in sightings.values() if len(by_page) >= needed):
        usual = median_high(block.box[1] for block in by_page.values())
        in_place = [page for page, block in by_page.items() if abs(block.box[1] - usual) < WOBBLE]
        for stretch in (stretch for stretch in _stretches(in_place) if len(stretch) >= needed):
            # Where a heading first stands, it heads the text.
            first = by_page[stretch[0]]
            for page in stretch[_heads_text(first, pages[: stretch[0] + 1]) :]:
                _leave_out(by_page[page], f"it stands at the edge of {len(stretch)} pages in a row")
                repeated.add(id(by_page[page]))
    return repeated


def _heads_text(first: Block, pages: Sequence[Sequence[Block]]) -> bool:
    """Unless the page before has it elsewhere, or it is a bold line among the furniture or at the foot."""
    *earlier, own = pages
    has_twin = any(block.text == first.text for blocks in earlier[-1:] for block in blocks)
    is_level = any(
        block.left_out and max(abs(block.box[1] - first.box[1]), abs(block.box[3] - first.box[3])) < 1
        for block in own
    )
    others = [block for block in own if block is not first and not block.left_out]
    is_last = bool(others) and all(block.box[3] < first.box[1] for block in others)
    return first.kind == "heading" and not (has_twin or is_level or is_last)


def _leave_out(block: Block, reason: str) -> None:
    block.kind, block.left_out = "furniture", reason


def _is_running(block: Block) -> bool:
    """Page numbers alone do not show that the words beside one are furniture."""
    return bool(block.left_out and WORD.search(block.text))


def _heights(block: Block) -> range:
    """The strip of the page that holds the block's top, and those above and below."""
    strip = int(block.box[1] / STRIP)
    return range(strip - 1, strip + 2)


def _letters(block: Block) -> str:
    return "".join(filter(str.isalpha, block.text)).casefold()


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
