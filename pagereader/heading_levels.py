"""Heading levels for a whole document, so that one style has one level on every page.

Tags and the outline state some levels. The rest follow from section numbers, and from type: a heading
lies under the nearest one before it that is set more prominently.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pagereader.blocks import Block, HeadingStyle
from pagereader.layout.patterns import SECTION_NAME, section_depth

DEEPEST = 6
LONG = 12  # Pages. A shorter document seldom has a cover.
COVER_LETTERS = 400
SAME_SIZE, ROUGHLY_SAME_SIZE = 1.04, 1.25


class Look(NamedTuple):
    """Sorts from the slightest to the most prominent."""

    size: float
    capitals: bool
    bold: bool
    upright: bool


class Rank(NamedTuple):
    look: Look
    shallowness: int
    """Minus the depth of its section number."""


def set_levels(blocks: Sequence[Block]) -> None:
    """Headings with no style keep the level that their engine gave them."""
    styled = [(block, block.style) for block in blocks if block.kind == "heading" and block.style]
    if not styled:
        return
    headings, styles = [block for block, _ in styled], [style for _, style in styled]
    ranks = _ranks(headings, styles)
    title = _title(headings, ranks, blocks)
    sections = [place for place in range(len(headings)) if place != title]
    if not sections:
        headings[0].level = 1
        return
    highest = max(ranks[place] for place in sections)
    top = 2 - (
        title is None and any(headings[place].is_title for place in sections if ranks[place] == highest)
    )
    # Authors skip levels to get the type that they want.
    depths = sorted({styles[place].depth for place in sections} - {0})
    stated = [styles[place].depth and depths.index(styles[place].depth) + top for place in sections]
    body = {ranks[place] for place in sections if not _is_front_matter(headings[place], blocks[-1].page)}
    # The level of a heading with no number says nothing of the numbered ones that look like it.
    votes = [
        level * bool(section_depth(headings[place].text) or not ranks[place].shallowness)
        for place, level in zip(sections, stated, strict=True)
    ]
    levels = _levels([ranks[place] for place in sections], votes, top, set(ranks) - body)
    for place, level in zip(sections, stated, strict=True):
        headings[place].level = min(level or levels[ranks[place]], DEEPEST)
    _sink([(headings[place], styles[place], ranks[place]) for place in sections], body)
    if title is not None:
        headings[title].level = 1


def _sink(sections: list[tuple[Block, HeadingStyle, Rank]], body: set[Rank]) -> None:
    """A slight heading does not end the section that it stands in, nor any heading its slide."""
    above: list[tuple[Rank, int]] = []
    slides: dict[int, int] = {}
    for heading, style, rank in sections:
        above = [(other, level) for other, level in above if other > rank]
        if style.heads_slide:
            slides[heading.page] = heading.level
        elif not (style.depth or section_depth(heading.text)):
            holder = max(slides.get(heading.page, 0), above[-1][1] if above and not rank.shallowness else 0)
            heading.level = min(max(heading.level, holder + 1), DEEPEST)
        above += [(rank, heading.level)] * (rank in body)


def _is_front_matter(heading: Block, last_page: int) -> bool:
    """A cover's type, or a large "Abstract", says nothing of the sections after it."""
    return (heading.page == 1 and last_page >= LONG) or bool(SECTION_NAME.fullmatch(heading.text))


def _ranks(headings: list[Block], styles: list[HeadingStyle]) -> list[Rank]:
    """A heading with no number, such as "References", ranks with the numbered ones that look like it."""
    sizes: dict[float, float] = {}
    step = float("inf")
    for style in sorted(styles, key=lambda style: -style.size):
        step = (
            style.size if style.size * (ROUGHLY_SAME_SIZE if style.is_rough else SAME_SIZE) < step else step
        )
        sizes.setdefault(style.size, step)
    looks = [Look(sizes[style.size], style.capitals, style.bold, not style.italic) for style in styles]
    # "FAQ" is in capitals by chance.
    counts = Counter(looks)
    looks = [
        lower if len(heading.text) < 8 and counts[lower := look._replace(capitals=False)] else look
        for heading, look in zip(headings, looks, strict=True)
    ]
    depths = [section_depth(heading.text) for heading in headings]
    numbered: dict[Look, set[int]] = defaultdict(set)
    for look, depth in zip(looks, depths, strict=True):
        numbered[look] |= {depth} - {0}
    ranks, last = [], 0
    for heading, look, depth in zip(headings, looks, depths, strict=True):
        last, usual = depth or last, min(numbered[look], default=0)
        # A type that serves several depths does not show which is meant.
        is_under = len(numbered[look]) > 1 and not SECTION_NAME.fullmatch(heading.text)
        ranks.append(Rank(look, -(depth or (max(usual, last + 1) if is_under else usual))))
    return ranks


def _title(headings: list[Block], ranks: list[Rank], blocks: Sequence[Block]) -> int | None:
    """The most prominent heading of the first page that has any, if no other in the document is like it."""
    page = headings[0].page
    place = max((place for place, each in enumerate(headings) if each.page == page), key=ranks.__getitem__)
    title, look = headings[place], ranks[place].look
    alike = [other for other, rank in zip(headings, ranks, strict=True) if rank.look == look]
    first_page = blocks[0].page
    is_bare = sum(len(block.text) for block in blocks if block.page == page) < COVER_LETTERS
    is_cover = page == 1 < blocks[-1].page and (is_bare or blocks[-1].page >= LONG)
    if is_cover and not SECTION_NAME.fullmatch(title.text):
        # Sections or slides may share its type, unless the next page begins just as it does.
        alike = [
            other
            for other in alike
            if other.page == 1 or (other.page == 2 and abs(other.box[1] - title.box[1]) < 2)
        ]
    is_alone = len(alike) == 1
    stands_out = title.is_title or (page == first_page == 1 and (is_cover or not place) and len(headings) > 1)
    return (
        place if is_alone and stands_out and page - first_page < 3 and not section_depth(title.text) else None
    )


def _levels(ranks: list[Rank], stated: list[int], top: int, front: set[Rank]) -> dict[Rank, int]:
    """`front` are the ranks that hold no others. Nor does a lone "Contents" hold numbered sections."""
    parents: dict[Rank, Counter[Rank | None]] = defaultdict(Counter)
    votes: dict[Rank, Counter[int]] = defaultdict(Counter)
    counts = Counter(ranks)
    above: list[Rank] = []
    for rank, depth in zip(ranks, stated, strict=True):
        above = [other for other in above if other > rank]
        holders = [
            other
            for other in above
            if other not in front and (counts[other] > 1 or other.shallowness or not rank.shallowness)
        ]
        parents[rank][holders[-1] if holders else None] += 1
        votes[rank].update([depth] if depth else [])
        above.append(rank)
    levels: dict[Rank, int] = {}
    numbered: dict[int, int] = {}
    for rank in sorted(counts, reverse=True):
        parent = parents[rank].most_common(1)[0][0]
        level = levels[parent] + 1 if parent else top
        if votes[rank]:
            level = votes[rank].most_common(1)[0][0]
        elif rank.shallowness < -1:
            level = numbered.get(-1, top) - rank.shallowness - 1
        levels[rank] = level
        numbered.setdefault(rank.shallowness, level)
    return levels
