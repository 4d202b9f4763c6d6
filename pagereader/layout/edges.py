"""The blocks that other pages may show to be running headers or footers."""

from collections import Counter
from itertools import takewhile

from pagereader.blocks import Block
from pagereader.layout.furniture.wording import MESSAGE
from pagereader.layout.parts import Part
from pagereader.runs import Sheet

EDGE = 0.16  # Of the page's height. A letterhead or a legal footer reaches this far in.
SIDE = 0.11  # Of its width. Text seldom begins, and never ends, this near the side.
FULL = 0.85  # Of the text's width. A longer line wraps.
EDGE_LINES = 4
EDGE_KINDS = ("paragraph", "heading", "figure")


def mark_edges(blocks: list[Block], sheet: Sheet) -> None:
    """Short paragraphs with nothing but their like between them and the page's edge."""
    width, height = sheet.width, sheet.height

    def is_slight(block: Block) -> bool:
        # Several slides may have one title, and that makes no header of it.
        is_title = block.is_title or (block.kind == "heading" and sheet.may_be_slide)
        return block.kind in EDGE_KINDS and not is_title and len(block.lines) <= EDGE_LINES

    def is_at_side(block: Block) -> bool:
        return is_slight(block) and min(block.box[2], width - block.box[0]) < SIDE * width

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
        for block in (*top, *bottom, *filter(is_at_side, blocks)):
            block.is_edge |= counts[block.text] == 1 and not MESSAGE.search(block.text)


def may_be_running_head(ordered: list[Part], height: float) -> bool:
    """Whether the first part stands clear over all the rest, so that no sentence should go on from it."""
    if len(ordered) < 2 or len((first := ordered[0]).lines) > 2 or first.box[3] > EDGE * height:
        return False
    measure = max(part.box[2] for part in ordered) - min(part.box[0] for part in ordered)
    is_short = first.box[2] - first.box[0] < FULL * measure
    return (
        is_short
        and ordered[1].role == "paragraph"
        and all(part.box[1] - first.box[3] > first.size for part in ordered[1:])
    )


def _apart(upper: Block, lower: Block) -> bool:
    _, top, _, bottom = upper.lines[-1].box
    return lower.box[1] - upper.box[3] > bottom - top
