"""What a text is checked against."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from statistics import median

import msgspec

from pagereader.blocks import Block, Box, Line
from pagereader.boxes import area, enclose, holds_centre, merge_nearby
from pagereader.evidence import Evidence, Hazard, PageRef
from pagereader.markdown.extents import Extent, enclosing
from pagereader.markdown.math import find_math
from pagereader.markdown.tables import Table, flatten, write_table
from pagereader.markdown.writing import write_block
from pagereader.ocr.lines import ReadLine
from pagereader.ocr.second_look import SecondLook
from pagereader.ocr.strips import is_long
from pagereader.runs import Formula
from repair.audit.reading import FROM_THE_LAYER, Reading, is_clean
from repair.audit.words import Words
from repair.records import Answer

MARGIN = 0.1
"""Share of the page's height, at the top and at the bottom, where running headers and footers live."""
MIN_PICTURE = 0.02
"""Share of the page under which pictures are logos and icons, with no room for a sentence."""


MAX_PICTURE = 0.7
"""Share of the page above which an image is a background, or the scan of the page itself."""
LABEL_REACH = 40
"""Points between a figure and its label: three lines."""
LINE = 12
"""Points. Blocks closer than a line belong together."""
NARROW = 0.25
"""Share of the page's width that a column of running text exceeds."""
PHRASE = 12
"""Letters, whose mean width tells the size of their type."""
LARGER = 1.2
"""Than the body's type, from which a line is set to stand out."""
INDENT = 40
"""Points by which a heading may stand in from its text, or hang out by twice as much."""


@dataclass(eq=False)
class Reference:
    """Blocks as one Markdown text whose words lead back to boxes, and what else is known of their page.

    With nothing known, only the faults that a text shows by itself are found.
    """

    blocks: Sequence[Block] = ()
    is_exact: bool = False
    """The blocks are to be compared word for word, as an earlier OCR's are not."""
    width: float = 1
    height: float = 1
    blank: bool = False
    is_garbled: bool = False
    hazards: Sequence[Hazard] = ()
    images: Sequence[Box] = ()
    drawn_lines: Sequence[Box] = ()
    """Those that the blocks lack."""
    doubts: Sequence[str] = ()
    second_look: SecondLook | None = None
    """None where the PDF is not at hand."""
    formulas: Sequence[Formula] = ()
    lines: Sequence[ReadLine] = ()
    """Those that OCR read for the blocks. A fault found against them counts only if `Disputes` upholds it."""
    layer: "Reference | None" = None
    """Where there are `lines`, the page without them."""

    @classmethod
    def of(cls, page: Evidence, ref: PageRef | None = None, reading: Answer | None = None) -> "Reference":
        """`reading` is the `ocr` engine's answer."""
        layer = cls(
            page.blocks, page.layer == "trusted", page.width, page.height, page.blank,
            page.layer == "garbled", page.hazards, page.images, page.unread,
            page.doubts, SecondLook(ref, page) if ref else None, page.formulas,
        )  # fmt: skip
        if not reading or not reading.lines or (page.layer == "hidden" and not is_clean(reading.lines)):
            return layer
        lines = reading.lines
        return replace(
            layer,
            blocks=_with_titles_kept(reading.blocks, page.blocks if layer.is_exact else ()),
            is_exact=True,
            images=[box for box in page.images if not any(holds_centre(box, line.box) for line in lines)],
            drawn_lines=[line.box for line in lines if not line.is_legible and is_long(line.strip)],
            second_look=SecondLook(ref, page, lines) if ref else None,
            lines=lines,
            layer=layer,
        )

    @cached_property
    def reading(self) -> Reading:
        return Reading(self.words, self.lines)

    def is_in_the_layer(self, words: range) -> bool:
        """Whether these words, of which there are some, are the PDF's own and not OCR's."""
        if not self.layer:
            return bool(words)
        owners = set(self.reading.owners(self.reading.span(words)))
        return self.layer.is_exact and bool(self.layer.blocks) and owners == {FROM_THE_LAYER}

    @cached_property
    def _written(self) -> list[str]:
        return [write_table(block.cells)[0] if block.cells else write_block(block) for block in self.blocks]

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate((len(text) + 2 for text in self._written), initial=0))

    @cached_property
    def words(self) -> Words:
        return Words("\n\n".join(self._written))

    @cached_property
    def math(self) -> list[Extent]:
        """The formulas that were read from their glyphs, surely or not."""
        return find_math(self.words.text)

    @cached_property
    def guesses(self) -> list[Extent]:
        """Those that the reader is not sure of."""
        text, sure = self.words.text, {formula.latex for formula in self.formulas if formula.is_sure}
        return [
            (start, end)
            for start, end in self.math
            if self.has_math and text[start + 2 : end - 2] not in sure
        ]

    @property
    def printed(self) -> list[Line]:
        """Every line whose wording is known, with no Markdown in it."""
        return [line for block in self.blocks for line in block.lines]

    @cached_property
    def tables(self) -> list[Table]:
        placed = zip(self.blocks, self._offsets, strict=False)
        return [write_table(block.cells, offset)[1] for block, offset in placed if block.cells]

    @cached_property
    def _firsts(self) -> list[int]:
        """Each block's first word, then the count of all words."""
        return [self.words.within(offset, offset).start for offset in self._offsets]

    def block_at(self, word: int) -> tuple[Block, range]:
        """The block that holds a word, and all the words of that block."""
        number = bisect_right(self._firsts, word) - 1
        return self.blocks[number], range(self._firsts[number], self._firsts[number + 1])

    def words_at(self, extent: Extent) -> range:
        """Those in it, or else the one before it."""
        words = self.words.within(*extent)
        return words or range(max(0, words.start - 1), max(1, words.start))

    def pieces(self, run: range) -> Iterator[range]:
        """The run, split where blocks end."""
        start = run.start
        while start < run.stop:
            stop = min(run.stop, self.block_at(start)[1].stop)
            yield range(start, stop)
            start = stop

    def excerpt(self, piece: range) -> str:
        """The Markdown of some words of one block. Part of a table comes as plain words."""
        block, whole = self.block_at(piece.start)
        if piece == whole:
            return write_block(block)
        start, end = self.words.passage(piece)
        first, last = (enclosing(self.math, self.words.starts[word]) for word in (piece.start, piece[-1]))
        text = self.words.text[min(start, (first or (start,))[0]) : max(end, (last or (end,))[-1])]
        return flatten(text) if block.kind == "table" else text

    def box(self, run: range) -> Box:
        """Where the words are drawn, to the line."""
        boxes = []
        for piece in self.pieces(run):
            block, whole = self.block_at(piece.start)
            ends = list(accumulate(len(Words(line.text)) for line in block.lines))
            if not ends or block.kind == "table":
                boxes.append(block.box)
                continue
            first, last = (
                min(len(ends) - 1, bisect_right(ends, (word - whole.start + 0.5) * ends[-1] / len(whole)))
                for word in (piece.start, piece.stop - 1)
            )
            boxes += [line.box for line in block.lines[first : last + 1]]
        return enclose(boxes)

    def close_box(self, run: range) -> Box:
        """Like `box`, but in a table it is that of the lines which print the words."""
        block, whole = self.block_at(run.start)
        if block.kind != "table" or run.stop > whole.stop or run == whole:
            return self.box(run)
        printed: dict[str, list[Box]] = {}
        for line in reversed(block.lines):
            for key in Words(line.text).keys:
                printed.setdefault(key, []).append(line.box)
        keys = self.words.keys[whole.start : run.stop]  # A word that recurs takes its lines in turn.
        boxes = [printed[key].pop() if printed.get(key) else None for key in keys]
        return enclose([box for box in boxes[-len(run) :] if box] or [block.box])

    def in_margin(self, box: Box) -> bool:
        return box[3] < MARGIN * self.height or box[1] > (1 - MARGIN) * self.height

    def may_be_furniture(self, block: Block) -> bool:
        """Text in the margin, unless layout found the real furniture further out."""
        if block.kind == "footnote" or not self.in_margin(block.box):
            return False
        outer = (other.box for other in self.blocks if other.kind == "furniture")
        if block.box[1] < self.height / 2:
            return all(box[3] + LINE > block.box[1] for box in outer)
        return all(box[1] - LINE < block.box[3] for box in outer)

    def may_be_a_label(self, block: Block) -> bool:
        """Text on a picture, or a narrow block beside a figure."""
        if any(enclose([picture, block.box]) == picture for picture in self.pictures):
            return True
        labels = [other.box for other in self.blocks if other.kind == "figure"]
        is_narrow = block.box[2] - block.box[0] < NARROW * self.width
        return is_narrow and self.is_out_of_line(block.box) and _is_near(block.box, [*self.pictures, *labels])

    @cached_property
    def pictures(self) -> list[Box]:
        largest = MAX_PICTURE * self.width * self.height
        return merge_nearby((image for image in self.images if area(image) < largest), LINE)

    @cached_property
    def has_pictures(self) -> bool:
        return sum(map(area, self.images)) > MIN_PICTURE * self.width * self.height

    @cached_property
    def unread(self) -> list[Box]:
        """The drawn lines that the layer lacks and a conversion must have."""
        # Above a title that a trusted layer has, drawn text is a masthead or a logo.
        titles = (block.box[1] for block in self.blocks if block.is_title and self.is_exact)
        masthead = min(min(titles, default=0), 2 * MARGIN * self.height)
        return [box for box in self.drawn_lines if box[3] > masthead and not self.in_margin(box)]

    @property
    def has_math(self) -> bool:
        return not {"display_math", "inline_math"}.isdisjoint(self.hazards)

    def is_out_of_line(self, box: Box) -> bool:
        """Whether the box lines up with no running text or title, at either edge or in the middle."""
        texts = [
            block.box for block in self.blocks if block.kind in ("paragraph", "list_item", "table", "code")
        ]
        columns = [text for text in texts if text[2] - text[0] >= NARROW * self.width]
        titles = [block.box for block in self.blocks if block.is_title]
        return bool(columns) and not any(
            -2 * INDENT < box[0] - left < INDENT
            or abs(box[2] - right) < INDENT / 4
            or abs(box[0] + box[2] - left - right) < INDENT / 2
            for left, _, right, _ in [*columns, *titles, (0, 0, self.width, 0)]
        )


def _with_titles_kept(blocks: Sequence[Block], typeset: Sequence[Block]) -> list[Block]:
    """A scan has no fonts to tell a title by. A running head is a line or two, no larger than the text."""

    def size(line: Line) -> tuple[float, float]:
        """Its height, and its letters' width, which is the finer measure unless they are capitals."""
        thin, long = sorted((line.box[2] - line.box[0], line.box[3] - line.box[1]))
        return thin, 0 if line.text.isupper() or len(line.text) < PHRASE else long / len(line.text)

    def stands_out(block: Block) -> bool:
        measures = (zip(size(line), body, strict=True) for line in block.lines)
        return len(block.lines) > 2 or any(
            own > LARGER * usual > 0 for both in measures for own, usual in both
        )

    sizes = [each for block in blocks for line in block.lines for each in [size(line)] * len(line.text)]
    body = [median(measure) for measure in zip(*sizes, strict=True)]
    return [
        msgspec.structs.replace(block, is_edge=False)
        if block.is_edge and all(block.box != other.box for other in typeset) and stands_out(block)
        else block
        for block in blocks
    ]


def _is_near(box: Box, others: list[Box]) -> bool:
    return any(len(merge_nearby([box, other], LABEL_REACH)) == 1 for other in others)
