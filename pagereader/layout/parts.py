"""The records that layout works on. Text is upright and reads from the left in all of them."""

from operator import attrgetter
from typing import Literal

import msgspec

from pagereader.blocks import BlockKind, Box, Cell
from pagereader.boxes import enclose
from pagereader.runs import Mark, Style

Role = BlockKind | Literal["title"]

_LEFT = attrgetter("left")
LEVEL = 0.45  # Ems by which the middles of lines in one row may differ.


class TextLine(msgspec.Struct, gc=False, eq=False):
    """One line of one column or cell."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool
    font: str
    math: int
    drawn: int
    """Its place in the order of drawing."""
    measured: bool
    """Its size and box come from recognition, and are rough."""
    runs: "list[TextLine] | None" = None
    """What it was joined from, which a table may part again."""
    marks: tuple[Mark, ...] = ()
    italic: bool = False
    fixed_width: bool = False
    tag: str = ""
    """What the PDF itself calls it."""
    spaces: tuple[float, ...] = ()
    is_labelled: bool = False
    """It begins with a label that hangs to its left, and so begins an entry."""
    margin: float = 0
    """The right edge of its column, once it is in a paragraph."""

    @property
    def box(self) -> Box:
        return self.left, self.top, self.right, self.bottom

    @property
    def letter_width(self) -> float:
        return (self.right - self.left) / len(self.text)

    @property
    def first_word(self) -> float:
        """Roughly how wide that is."""
        return self.letter_width * (self.text + " ").index(" ")

    @property
    def turns(self) -> list[int]:
        """The places of its runs in the order of drawing."""
        return [run.drawn for run in self.runs or [self]]

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def begins_in(self, style: Style) -> bool:
        """A style that the whole page has leaves no mark."""
        return any(mark.style == style and not mark.start for mark in self.marks)


class Part(msgspec.Struct, gc=False, eq=False):
    """Lines that belong together, on their way to being a block."""

    lines: list[TextLine]
    text: str
    box: Box
    size: float
    role: Role = "paragraph"
    cells: list[Cell] = []
    hard: bool = False
    """A table whose cells may have been told apart wrongly."""
    left_out: str | None = None
    is_edge: bool = False
    heads_slide: bool = False
    is_set_off: bool = False
    """It is underlined, or in a typeface that no text on the page has."""
    is_entry: bool = False
    """Of the contents, by the link on it."""
    depth: int = 0
    """A heading's, where the PDF states it, or how many list items anything else stands in."""


def part_of(lines: list[TextLine], role: Role = "paragraph") -> Part:
    if len(lines) == 1:
        return Part(lines, lines[0].text, lines[0].box, lines[0].size, role)
    size = sorted([line.size for line in lines])[len(lines) // 2]
    return Part(
        lines, " ".join([line.text for line in lines]), enclose([line.box for line in lines]), size, role
    )


def usual_size(lines: list[TextLine]) -> float:
    """The size of the median character."""
    remaining = sum(len(line.text) for line in lines) / 2
    for line in sorted(lines, key=lambda line: line.size):
        remaining -= len(line.text)
        if remaining <= 0:
            break
    return line.size


def rows_of(lines: list[TextLine]) -> list[list[TextLine]]:
    """Lines that stand level with one another, from the top, and each row from the left."""
    rows: list[list[TextLine]] = []
    level = size = 0.0
    for line in sorted(lines, key=lambda line: line.top + line.bottom):
        middle = (line.top + line.bottom) / 2
        if rows and (middle - level < LEVEL * size or middle - level < LEVEL * line.size):
            rows[-1].append(line)
        else:
            rows.append([line])
            level, size = middle, line.size
    return [sorted(row, key=_LEFT) if len(row) > 1 else row for row in rows]


def without(taken: list[TextLine], lines: list[TextLine]) -> list[TextLine]:
    gone = set(taken)
    return [line for line in lines if line not in gone] if gone else lines[:]
