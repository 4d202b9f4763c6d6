"""The blocks that other pages may show to be running headers or footers."""

from collections import Counter
from itertools import takewhile

from pagereader.blocks import Block

EDGE = 0.16  # Of the page's height. A letterhead or a legal footer reaches this far in.
EDGE_LINES = 4
EDGE_KINDS = ("paragraph", "heading", "figure")


def mark_edges(blocks: list[Block], height: float) -> None:
    """Short paragraphs with nothing but their like between them and the top or the bottom of the page."""

    def is_slight(block: Block) -> bool:
        return block.kind in EDGE_KINDS and not block.is_title and len(block.lines) <= EDGE_LINES

    downward = sorted(blocks, key=lambda block: block.box[1])
    upward = sorted(blocks, key=lambda block: -block.box[3])
    top = list(takewhile(lambda block: is_slight(block) and block.box[3] < EDGE * height, downward))
    bottom = list(takewhile(lambda block: is_slight(block) and block.box[1] > (1 - EDGE) * height, upward))
    # What flows straight on into the body is its first or last paragraph.
    while top and (len(top) == len(blocks) or not _apart(top[-1], downward[len(top)])):
        top.pop()
    while bottom and (len(bottom) == len(blocks) or not _apart(upward[len(bottom)], bottom[-1])):
        bottom.pop()
    counts = Counter(block.text for block in blocks)
    # Edges that are half of the text are the page's substance, as on a run of identical notices.
    if 2 * sum(len(block.text) for block in top + bottom) <= sum(len(block.text) for block in blocks):
        for block in top + bottom:
            block.is_edge = counts[block.text] == 1


def _apart(upper: Block, lower: Block) -> bool:
    _, top, _, bottom = upper.lines[-1].box
    return lower.box[1] - upper.box[3] > bottom - top
