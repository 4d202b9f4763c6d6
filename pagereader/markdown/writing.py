"""Blocks as Markdown."""

import re
import textwrap
from collections.abc import Iterable

from msgspec.structs import replace

from pagereader.blocks import Block

INDENT = "    "  # Deep enough to nest under `10.`, and not so deep as to be code under `-`.


def write_markdown(blocks: Iterable[Block]) -> str:
    """Without the blocks that are left out."""
    pieces, items, follows_item = [], list[Block](), False
    for block in blocks:
        if block.text and not block.left_out:
            is_item = block.kind == "list_item" and bool(block.marker)
            # A page or a chunk may begin inside a list, and an indent with no item above it would be code.
            items = [item for item in items if item.level < block.level and block.kind != "heading"]
            if is_item:
                text = write_block(replace(block, level=len(items)))
                items.append(block)
            else:
                text = textwrap.indent(write_block(block), _indent_under(items))
            pieces += ["\n" if is_item and follows_item else "\n\n", text]
            follows_item = is_item
    return "".join(pieces[1:])


def _indent_under(items: list[Block]) -> str:
    return INDENT * (len(items) - 1) + INDENT.ljust(len(items[-1].marker) + 1) if items else ""


def write_block(block: Block) -> str:
    if block.kind == "heading":
        return f"{'#' * block.level} {block.text}"
    if block.kind == "list_item" and block.marker:
        start = f"{INDENT * block.level}{block.marker} "
        return start + block.text.replace("  \n", "  \n" + " " * len(start))
    if block.kind == "code":
        fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", block.text))])
        return f"{fence}{block.marker}\n{block.text}\n{fence}"
    return block.text
