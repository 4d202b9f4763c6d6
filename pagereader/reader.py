"""The `reader` engine: laid-out blocks as Markdown."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from pagereader.engine import Answer
from pagereader.evidence import Block

EDGE = 0.16  # Of the page's height. A letterhead or a legal footer reaches this far in.
EDGE_LINES = 4
EDGE_ROLES = ("body", "heading", "figure")


def write_markdown(blocks: Sequence[Block], height: float, keep_furniture: bool) -> Answer:
    kept = [block for block in blocks if keep_furniture or block.role != "furniture"]
    text = "\n\n".join(block.markdown for block in kept)
    return Answer(text, edges=[] if keep_furniture else _edges(kept, height))


def _edges(blocks: list[Block], height: float) -> list[str]:
    """Short paragraphs with nothing but their like between them and the top or the bottom of the page."""

    def is_slight(block: Block) -> bool:
        return block.role in EDGE_ROLES and len(block.lines) <= EDGE_LINES

    downward = sorted(blocks, key=lambda block: block.box[1])
    upward = sorted(blocks, key=lambda block: -block.box[3])
    top = list(takewhile(lambda block: is_slight(block) and block.box[3] < EDGE * height, downward))
    bottom = list(takewhile(lambda block: is_slight(block) and block.box[1] > (1 - EDGE) * height, upward))
    # What flows straight on into the body is its first or last paragraph.
    while top and (len(top) == len(blocks) or not _apart(top[-1], downward[len(top)])):
        top.pop()
    while bottom and (len(bottom) == len(blocks) or not _apart(upward[len(bottom)], bottom[-1])):
        bottom.pop()
    edges = [block.markdown for block in top + bottom]
    counts = Counter(block.markdown for block in blocks)
    if 2 * sum(map(len, edges)) > sum(len(block.markdown) for block in blocks):
        return []  # They are the page's substance, as on a run of identical notices.
    return [edge for edge in edges if counts[edge] == 1]


def _apart(upper: Block, lower: Block) -> bool:
    _, top, _, bottom = upper.lines[-1].box
    return lower.box[1] - upper.box[3] > bottom - top
