"""A page's evidence in the form that the checks read."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from pagereader.boxes import area, enclose, merge_nearby
from pagereader.evidence import Block, Box, Evidence, Line
from repair.audit.markup import Table, find_tables, flatten
from repair.audit.words import Words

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
INDENT = 40
"""Points by which a heading may stand in from its text, or hang out by twice as much."""


class Page:
    """The text layer as one Markdown text, whose words lead back to blocks and boxes."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.is_exact = evidence.layer == "trusted"
        """The layer is right to the letter, as no OCR is."""

    @cached_property
    def words(self) -> Words:
        return Words("\n\n".join(block.markdown for block in self.evidence.blocks))

    @property
    def printed(self) -> list[Line]:
        """Every line whose wording is known, with no Markdown in it."""
        return [*(line for block in self.evidence.blocks for line in block.lines), *self.evidence.samples]

    @cached_property
    def tables(self) -> list[Table]:
        return find_tables(self.words.text)

    @cached_property
    def _firsts(self) -> list[int]:
        """Each block's first word, then the count of all words."""
        offsets = accumulate((len(block.markdown) + 2 for block in self.evidence.blocks), initial=0)
        return [self.words.within(offset, offset).start for offset in offsets]

    def block_at(self, word: int) -> tuple[Block, range]:
        """The block that holds a word, and all the words of that block."""
        number = bisect_right(self._firsts, word) - 1
        return self.evidence.blocks[number], range(self._firsts[number], self._firsts[number + 1])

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
            return block.markdown
        text = self.words.text[slice(*self.words.passage(piece))]
        return flatten(text) if block.role == "table" else text

    def box(self, run: range) -> Box:
        """Where the words are drawn, to the line."""
        boxes = []
        for piece in self.pieces(run):
            block, whole = self.block_at(piece.start)
            ends = list(accumulate(len(Words(line.text)) for line in block.lines))
            if not ends or block.role == "table":
                boxes.append(block.box)
                continue
            first, last = (
                min(len(ends) - 1, bisect_right(ends, (word - whole.start + 0.5) * ends[-1] / len(whole)))
                for word in (piece.start, piece.stop - 1)
            )
            boxes += [line.box for line in block.lines[first : last + 1]]
        return enclose(boxes)

    def in_margin(self, box: Box) -> bool:
        return box[3] < MARGIN * self.evidence.height or box[1] > (1 - MARGIN) * self.evidence.height

    def may_be_furniture(self, block: Block) -> bool:
        """A line or two in the margin, unless layout found the real furniture further out."""
        if len(block.lines) > 2 or not self.in_margin(block.box):
            return False
        outer = (other.box for other in self.evidence.blocks if other.role == "furniture")
        if block.box[1] < self.evidence.height / 2:
            return all(box[3] + LINE > block.box[1] for box in outer)
        return all(box[1] - LINE < block.box[3] for box in outer)

    def may_be_a_label(self, block: Block) -> bool:
        """Text on a picture, or a narrow block beside a figure."""
        if any(enclose([picture, block.box]) == picture for picture in self.pictures):
            return True
        labels = [other.box for other in self.evidence.blocks if other.role == "figure"]
        is_narrow = block.box[2] - block.box[0] < NARROW * self.evidence.width
        return is_narrow and self.is_out_of_line(block.box) and _is_near(block.box, [*self.pictures, *labels])

    @cached_property
    def pictures(self) -> list[Box]:
        largest = MAX_PICTURE * self.evidence.width * self.evidence.height
        return merge_nearby((image for image in self.evidence.images if area(image) < largest), LINE)

    @cached_property
    def has_pictures(self) -> bool:
        return sum(map(area, self.evidence.images)) > MIN_PICTURE * self.evidence.width * self.evidence.height

    @cached_property
    def unread(self) -> list[Box]:
        """The drawn lines that the layer lacks and a conversion must have."""
        # Above a title that a trusted layer has, drawn text is a masthead or a logo.
        titles = (block.box[1] for block in self.evidence.blocks if block.role == "title" and self.is_exact)
        masthead = min(min(titles, default=0), 2 * MARGIN * self.evidence.height)
        return [box for box in self.evidence.unread if box[3] > masthead and not self.in_margin(box)]

    @property
    def has_math(self) -> bool:
        return not {"display_math", "inline_math"}.isdisjoint(self.evidence.hazards)

    def is_out_of_line(self, box: Box) -> bool:
        """Whether the box lines up with no running text, at either edge or in the middle."""
        texts = [block.box for block in self.evidence.blocks if block.role in ("body", "list", "table")]
        columns = [text for text in texts if text[2] - text[0] >= NARROW * self.evidence.width]
        return bool(columns) and not any(
            -2 * INDENT < box[0] - left < INDENT
            or abs(box[2] - right) < INDENT / 4
            or abs(box[0] + box[2] - left - right) < INDENT / 2
            for left, _, right, _ in [*columns, (0, 0, self.evidence.width, 0)]
        )


def _is_near(box: Box, others: list[Box]) -> bool:
    return any(len(merge_nearby([box, other], LABEL_REACH)) == 1 for other in others)
