"""The `reader` engine: laid-out blocks as Markdown."""

from collections.abc import Sequence

from conversion.engine import Answer
from conversion.evidence import Block


def write_markdown(blocks: Sequence[Block], height: float, keep_furniture: bool) -> Answer:
    kept = [block for block in blocks if keep_furniture or block.role != "furniture"]
    return Answer("\n\n".join(block.markdown for block in kept))
