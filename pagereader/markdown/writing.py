"""Blocks as Markdown."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from pagereader.blocks import Block

INDENT = "    "  # Deep enough to nest under `10.`, and not so deep as to be code under `-`.


def write_markdown(blocks: Iterable[Block]) -> str:
    """Without the blocks that are left out."""
    pieces, open_levels = [], list[int]()
    for block in blocks:
        if block.text and not block.left_out:
            is_item = block.kind == "list_item" and bool(block.marker)
            pieces.append("\n" if is_item and open_levels else "\n\n")
            # A page or a chunk may begin inside a list, and an indent with no item above it would be code.
            open_levels = [*(level for level in open_levels if level < block.level), block.level] * is_item
            pieces.append(write_block(replace(block, level=len(open_levels) - 1) if is_item else block))
    return "".join(pieces[1:])


def write_block(block: Block) -> str:
    if block.kind == "heading":
        return f"{'#' * block.level} {block.text}"
    if block.kind == "list_item" and block.marker:
        return f"{INDENT * block.level}{block.marker} {block.text}"
    if block.kind == "code":
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", block.text))])
        return f"{fence}{block.marker}\n{block.text}\n{fence}"
    return block.text
