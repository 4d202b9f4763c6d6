"""What stands under a document's title: its subtitle, authors, addresses and date."""

import re
from collections.abc import Sequence
from itertools import takewhile

from pagereader.blocks import Block
from pagereader.heading_review import demote
from pagereader.layout.patterns import CONTENTS, SECTION_NAME, section_depth

TITLE_PAGES = 3  # A cover and its blank back may come first.
COVER_BLOCKS = 15
PROSE = re.compile(r"(?:\b[a-z]+,? ){8}")
_NUMBER = re.compile(r"[A-Z]\.")  # An initial looks like a section's letter.


def under_title(blocks: Sequence[Block]) -> list[Block]:
    """Those of `blocks` between the title and the text, or level with those. All of them must be shown."""
    return _front(blocks)[0]


def _front(blocks: Sequence[Block]) -> tuple[list[Block], Block | None]:
    """With the block that ends them, unless the page does."""
    headings = [block for block in blocks if block.kind == "heading" and block.page <= TITLE_PAGES]
    first = [block for block in headings if block.page == headings[0].page]
    title = max(first, key=lambda block: block.style.size if block.style else -block.level, default=None)
    if not title or _begins_text(title):
        return [], None
    page = [block for block in blocks if block.page == title.page]
    rest = page[[block is title for block in page].index(True) + 1 :]
    front = list(takewhile(lambda block: not _begins_text(block), rest))
    bottom = max((block.box[3] for block in front), default=0)
    later = rest[len(front) :]
    level = [block for block in later if title.box[3] < block.box[1] < bottom and not _begins_text(block)]
    return front + level, later[0] if later else None


def _begins_text(block: Block) -> bool:
    text = block.text.strip("*:. ")
    if block.kind == "heading":
        return bool(_is_named(block) or (section_depth(text) and not _NUMBER.match(text)))
    return block.kind in ("list_item", "code", "formula", "footnote") or bool(
        _is_named(block) or (len(text) > 150 and PROSE.search(text))
    )


def _is_named(block: Block) -> bool:
    text = block.text.strip("*:. ")
    return bool(SECTION_NAME.fullmatch(text) or CONTENTS.fullmatch(text))


def demote_front_matter(blocks: Sequence[Block]) -> None:
    """Large type heads no section on a cover, nor between a title and its abstract or first section."""
    shown = [block for block in blocks if block.text and not block.left_out]
    front, end = _front(shown)
    if not front or len(front) > COVER_BLOCKS or any(block.kind == "table" for block in front):
        return
    is_cover = (not end or end.kind == "footnote") and shown[-1].page > front[0].page == 1
    if not (is_cover or (end and _is_named(end))):
        size = end.style.size if end and end.style else 0
        front = list(takewhile(lambda block: block.style and block.style.size < size, reversed(front)))
    for block in front:
        if block.kind == "heading" and block.style and not block.style.depth:
            demote(block)
