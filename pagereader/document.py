"""What needs other pages is decided here, for the whole document: running heads, levels, sections."""

import html
import re
from collections.abc import Mapping, Sequence

import msgspec

from pagereader.blocks import Block
from pagereader.heading_levels import set_levels
from pagereader.heading_review import demote_empty, demote_plain, settle_slide_titles
from pagereader.layout.patterns import SECTION_NAME, section_depth
from pagereader.overleaf import carry_over
from pagereader.running_text import mark_running_text
from pagereader.title_page import TITLE_PAGES, demote_front_matter

_MARKUP = re.compile(r"\\([^\w\s()]|_)|</?(?:su[bp]|del)>|\*\*")


def assemble(pages: Mapping[int, Sequence[Block]], keep_furniture: bool) -> dict[int, list[Block]]:
    """Copies of each page's blocks, by its number, as they stand in the document."""
    assembled = {
        number: [msgspec.structs.replace(block, page=number) for block in blocks]
        for number, blocks in sorted(pages.items())
    }
    if not keep_furniture:
        mark_running_text(list(assembled.values()))
    blocks = [block for blocks in assembled.values() for block in blocks]
    settle_slide_titles(assembled.values())
    demote_front_matter(blocks)
    demote_plain(blocks)
    set_levels(blocks)
    demote_empty(blocks)
    carry_over(assembled)
    _mark_sections(blocks)
    return assembled


def _mark_sections(blocks: Sequence[Block]) -> None:
    above: list[Block] = []
    for block in blocks:
        is_heading = block.kind == "heading" and not block.left_out
        if is_heading:
            above = [heading for heading in above if heading.level < block.level]
        block.section = [heading.text for heading in above]
        above += [block] * is_heading


def title_of(blocks: Sequence[Block]) -> str | None:
    """The first of the highest headings, as plain text, if it opens the document and is no mere section's."""
    headings = [block for block in blocks if block.kind == "heading" and not block.left_out]
    first = min(headings, key=lambda heading: heading.level, default=None)
    if (
        not first
        or first.page > TITLE_PAGES
        or section_depth(first.text)
        or SECTION_NAME.fullmatch(first.text)
    ):
        return None
    is_alone = first is headings[0] and sum(heading.level == first.level for heading in headings) == 1
    return html.unescape(_MARKUP.sub(r"\1", first.text)) if first.is_title or is_alone else None
