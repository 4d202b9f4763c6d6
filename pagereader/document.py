"""What needs other pages is decided here, for the whole document: running heads, levels, sections."""

from collections.abc import Mapping, Sequence

import msgspec

from pagereader.blocks import Block
from pagereader.heading_levels import set_levels
from pagereader.overleaf import carry_over
from pagereader.running_text import mark_running_text


def assemble(pages: Mapping[int, Sequence[Block]], keep_furniture: bool) -> dict[int, list[Block]]:
    """Copies of each page's blocks, by its number, as they stand in the document."""
    assembled = {
        number: [msgspec.structs.replace(block, page=number) for block in blocks]
        for number, blocks in sorted(pages.items())
    }
    if not keep_furniture:
        mark_running_text(list(assembled.values()))
    blocks = [block for blocks in assembled.values() for block in blocks]
    set_levels(blocks)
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
    """The first heading, if no later one outranks it."""
    headings = [block for block in blocks if block.kind == "heading" and not block.left_out]
    first = min(headings, key=lambda heading: heading.level, default=None)
    return first.text if first and (first.is_title or first is headings[0]) else None
