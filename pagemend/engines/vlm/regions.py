"""What a layout model answers with, whatever its markup: labelled regions of the page. They become blocks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pagereader.blocks import Block, BlockKind, Box, without_lines
from pagereader.boxes import turn
from pagereader.markdown.dialect import normalize
from pagereader.markdown.math import find_math
from pagereader.markdown.parsing import parse_markdown
from pagereader.markdown.writing import write_block, write_markdown

# All the models' labels, in lower case with underscores. Any other is running text.
_LABELS: dict[BlockKind, str] = {
    "furniture": "(page_)?(header|footer|number)",
    "figure": "figure|picture|(header_|footer_)?image|chart|diagram|blank_page",
    "caption": r"(\w+_)?caption|figure_title",
    "footnote": r"(\w+_)?footnote",
    "heading": "title|section(_header)?",
    "formula": "formula|equation_block",
    "code": "code(_block)?",
    "list_item": "list(_item|_group)?",
}
_BULLET = re.compile(r"^([ \t]*)(?:- )?[•·▪◦●][ \t]*", re.MULTILINE)
_BLANK_LINES = re.compile(r"\n\s*\n")
_NUMBER = re.compile(r"\d{1,6}(?:\.\d+)?")


class Region(NamedTuple):
    label: str
    corners: object
    """Left, top, right and bottom in the model's units, in any notation."""
    markdown: str
    depth: int = 0
    """How many lists its own is nested in."""


class Frame(NamedTuple):
    """How the image that the model saw lies on the page."""

    units: tuple[float, float] = (1000, 1000)
    """The image's width and height, as the model counts them."""
    page: tuple[float, float] = (1000, 1000)
    rotation: int = 0

    def box(self, corners: object) -> Box:
        """Empty where the model gave none that makes sense."""
        numbers = [float(number) for number in _NUMBER.findall(str(corners))]
        if len(numbers) != 4:
            return (0, 0, 0, 0)
        size = self.page[::-1] if self.rotation % 180 else self.page
        left, top, right, bottom = (
            round(min(1, number / self.units[at % 2]) * size[at % 2], 1) for at, number in enumerate(numbers)
        )
        is_sound = left < right and top < bottom
        return turn((left, top, right, bottom), -self.rotation % 360, *size) if is_sound else (0, 0, 0, 0)


def blocks_of(regions: Iterable[Region], frame: Frame, printed: str) -> Iterator[Block]:
    for region in regions:
        label = region.label.lower().replace("-", "_")
        kind = _kind(label)
        if kind == "figure" or not region.markdown.strip():
            continue  # A picture's description, or the values guessed from a chart, are not on the page.
        markdown = normalize(_marked_up(region.markdown.strip(), kind, label), printed)
        for block, _ in parse_markdown(markdown):
            block.box = frame.box(region.corners)
            block.level += region.depth
            if kind == "furniture":
                block.kind, block.left_out = kind, "the model took it for a header or footer"
            elif block.kind == "paragraph" and kind in ("caption", "footnote", "list_item"):
                block.kind = kind
            yield block


def text_of(blocks: Sequence[Block], keep_furniture: bool) -> str:
    """Normalized once more, since the halves of some markup may stand in different blocks."""
    return normalize(write_markdown(without_lines(blocks, keep_furniture)))


def _kind(label: str) -> BlockKind:
    for kind, labels in _LABELS.items():
        if re.fullmatch(labels, label):
            return kind
    return "paragraph"


def _marked_up(text: str, kind: BlockKind, label: str) -> str:
    """With the marks that the label stands for, where the model wrote none."""
    if kind == "heading" and not text.startswith("#"):
        return f"{'#' if label == 'title' else '##'} {' '.join(text.split())}"
    if kind == "formula" and not find_math(text):
        text = _BLANK_LINES.sub("\n", text)
        return text if text.startswith(("$", r"\[")) else rf"\[ {text} \]"
    if kind == "code" and not text.startswith("```"):
        return write_block(Block("code", text))
    return _BULLET.sub(r"\1- ", text) if kind == "list_item" else text
