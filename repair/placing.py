"""A settled text as blocks, each with its box on the page and the engine that wrote it."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import msgspec

from pagereader.blocks import Block, Box, without_lines
from pagereader.boxes import area, enclose, holds_centre
from pagereader.evidence import Evidence
from pagereader.markdown.parsing import parse_markdown
from pagereader.markdown.writing import write_markdown
from repair.audit.alignment import Alignment
from repair.audit.reference import Reference
from repair.audit.words import Words
from repair.records import Settled

TOLD_BY_PLACE = ("caption", "footnote", "furniture")
"""Kinds that Markdown cannot mark, and that layout can tell."""
_ROLES = {"figure": "a figure's label"}


def placed_blocks(
    evidence: Evidence,
    settled: Settled,
    laid_out: Sequence[Block],
    keep_furniture: bool,
    regions: Sequence[Block] = (),
) -> list[Block]:
    """`laid_out` are the text layer's blocks, or those of OCR's reading. `regions` are the model's own."""
    printed = without_lines(laid_out, keep_furniture)
    if write_markdown(printed) == settled.text:
        return [msgspec.structs.replace(block, engine=settled.engine) for block in printed]
    page = Reference(laid_out)
    words = Words(settled.text)
    alignment = Alignment(words, page.words)
    blocks, boxes = [], []
    for block, (start, end) in parse_markdown(settled.text):
        authors = Counter[str]()
        for span in settled.spans:
            authors[span.engine] += max(0, min(end, span.end) - max(start, span.start))
        block.engine = max(authors, key=authors.__getitem__, default=settled.engine)
        partners = [alignment.ours.partner[word] for word in words.within(start, end)]
        boxes.append(_adopt_source(block, page, sorted(word for word in partners if word >= 0)))
        blocks.append(block)
    _adopt_regions(blocks, boxes, regions)
    _fill_boxes(blocks, boxes, evidence)
    unwritten = [
        msgspec.structs.replace(
            block,
            lines=[],
            is_edge=False,
            left_out=block.left_out
            or f"{settled.engine} left it out as {_ROLES.get(block.kind, 'a header or footer')}",
        )
        for block, own in map(page.block_at, (piece.start for piece in page.pieces(range(len(page.words)))))
        if (block.kind in ("furniture", "figure") or block.left_out or block.is_edge)
        and not any(alignment.theirs.paired[own.start : own.stop])
    ]
    known = [block.box for block in blocks + unwritten]
    unwritten += [  # Furniture that the model alone saw, such as handwriting.
        msgspec.structs.replace(region, engine=settled.engine)
        for region in regions
        if region.left_out
        and not keep_furniture
        and area(region.box)
        and not any(holds_centre(region.box, box) or holds_centre(box, region.box) for box in known)
    ]
    return blocks + unwritten


def _adopt_regions(blocks: Sequence[Block], boxes: list[Box | None], regions: Sequence[Block]) -> None:
    """A block that repair left as the model wrote it has the model's own kind and box."""
    by_text = defaultdict(list)
    for region in regions:
        by_text[region.text].append(region)
    for number, block in enumerate(blocks):
        if alike := by_text.get(block.text):
            region = min(alike, key=lambda each: bool(each.left_out))  # A title may be its running head too.
            alike.remove(region)
            if block.kind == "paragraph" and region.kind in (*TOLD_BY_PLACE, "list_item"):
                block.kind = region.kind
            if area(region.box):
                boxes[number] = region.box


def _adopt_source(block: Block, page: Reference, partners: list[int]) -> Box | None:
    """Takes over what layout knows of the printed block that has most of the words. Gives their box."""
    by_source: dict[range, list[int]] = {}
    for word in partners:
        by_source.setdefault(page.block_at(word)[1], []).append(word)
    if not by_source:
        return None
    most = max(by_source.values(), key=len)
    source, whole = page.block_at(most[0])
    if 2 * len(most) > max(len(partners), len(whole)):
        block.is_edge = source.is_edge
        block.style = source.style if block.kind == "heading" else None
        block.kind = source.kind if block.kind == "paragraph" and source.kind in TOLD_BY_PLACE else block.kind
    # A stray word or two may have been paired with a like one far away.
    shared = [own for whole, own in by_source.items() if own is most or 2 * len(own) > min(len(whole), 8)]
    return enclose(page.box(range(own[0], own[-1] + 1)) for own in shared)


def _fill_boxes(blocks: Sequence[Block], boxes: Sequence[Box | None], evidence: Evidence) -> None:
    """A block with no printed words lies between its neighbours if they are in order, else anywhere."""
    above: Box = (0, 0, evidence.width, 0)
    for number, block in enumerate(blocks):
        if box := boxes[number]:
            block.box = above = box
            continue
        floor = next((box[1] for box in boxes[number:] if box), evidence.height)
        top, bottom = (above[3], floor) if above[3] < floor else (0, evidence.height)
        block.box = (0, top, evidence.width, bottom)
