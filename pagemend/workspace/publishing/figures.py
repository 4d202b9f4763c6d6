"""A document's figures as PNG files, in a folder of its own under `markdown/figures/`."""

import logging
import re
from collections.abc import Collection, Sequence
from pathlib import Path

import msgspec

from pagemend.document import Page
from pagemend.runner import Runner
from pagemend.workers import TaskError
from pagemend.workspace.ledger.rows import FileRow
from pagemend.workspace.store import Store
from pagereader.blocks import Block, Box
from pagereader.boxes import enclose, holds_centre
from pagereader.errors import UnreadableError
from pagereader.evidence import PageRef

FOLDER = "markdown/figures/"
DPI, LONGEST_SIDE = 150, 2400
LABEL_REACH = 30  # Points: an axis's numbers, and its title beyond them.
_NAME = r"figures/[0-9a-f]{24}/[0-9a-f]{8}-\d+-\d+\.png"
_LINK = re.compile(rf"!\[.*\]\((\.\./)*{_NAME}\)", re.DOTALL)
log = logging.getLogger("pagemend")


def is_link(block: Block) -> bool:
    return block.kind == "figure" and bool(_LINK.fullmatch(block.text))


def boxes_in(blocks: Sequence[Block]) -> list[Box]:
    """Each picture's, with the labels around it."""
    labels = [block.box for block in blocks if block.kind == "figure" and block.text]
    return [
        enclose([block.box, *(label for label in labels if holds_centre(block.box, label, LABEL_REACH))])
        for block in blocks
        if block.kind == "figure" and not block.text
    ]


async def illustrate(
    row: FileRow, first: PageRef, page: Page, folder: Path, runner: Runner
) -> tuple[Page, dict[str, Path]]:
    """The page with links to its figures, and their files in `folder` by their names in the store."""
    boxes = page.result.figures
    names = [
        f"{FOLDER}{row.document}/{str(row.sha256)[:8]}-{page.number}-{number}.png"
        for number in range(1, len(boxes) + 1)
    ]
    files = [folder / f"{row.file_id}-{Path(name).name}" for name in names]
    try:
        await runner.work(_draw, msgspec.structs.replace(first, number=page.number), boxes, files)
    except (TaskError, UnreadableError) as error:
        log.warning("The figures of %r, page %d, could not be drawn: %s.", row.path, page.number, error)
        return page, {}
    blocks = list(page.blocks)
    for box, name in zip(boxes, names, strict=True):
        _link(blocks, box, "../" * row.output.count("/") + name.removeprefix("markdown/"), page.number)
    return Page(page.number, blocks, page.result), dict(zip(names, files, strict=True))


def _draw(ref: PageRef, boxes: list[Box], files: list[Path]) -> None:
    from pagereader.pdf import open_page  # Only workers load pdfium.

    with open_page(ref) as page:
        width, height = page.get_size()
        for (left, top, right, bottom), file in zip(boxes, files, strict=True):
            scale = min(DPI / 72, LONGEST_SIDE / max(right - left, bottom - top))
            crop = [max(0, margin) for margin in (left, height - bottom, width - right, top)]
            page.render(scale, crop=crop, rev_byteorder=True).to_pil().save(file, compress_level=3)


def _link(blocks: list[Block], box: Box, address: str, page: int) -> None:
    """In the place that the engine gave the figure, or else before the first text below it."""
    for place, block in enumerate(blocks):
        is_picture = block.kind == "figure" and (not block.text or block.text.startswith("!["))
        if is_picture and not is_link(block) and holds_centre(block.box, box):
            label = block.text.rpartition("](")[0] or "![Figure"
            blocks[place] = msgspec.structs.replace(block, text=f"{label}]({address})", box=box)
            return
    left, top, right, bottom = box
    below = (
        place
        for place, block in enumerate(blocks)
        if not block.left_out
        and 2 * block.box[1] > top + bottom
        and block.box[0] < right
        and left < block.box[2]
    )
    place = next(below, len(blocks))
    section = blocks[max(0, place - 1)].section if blocks else []
    blocks.insert(place, Block("figure", f"![Figure]({address})", box, page=page, section=section))


def remove(store: Store, row: FileRow, kept: Collection[str]) -> None:
    for name in list(store.list(f"{FOLDER}{row.document}/")):
        if name not in kept and re.fullmatch(f"markdown/{_NAME}", name):
            store.delete(name)
