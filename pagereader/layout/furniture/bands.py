"""Bands of text near the top and the bottom of a page, and what they are measured against."""

import re
from collections import Counter
from typing import NamedTuple

from pagereader.blocks import Box
from pagereader.boxes import enclose
from pagereader.layout.furniture.wording import IMPRINT, PAGE_NUMBER, WORDED
from pagereader.layout.parts import Part
from pagereader.layout.patterns import ITEM, NOTE_SIGNS
from pagereader.scripts import SUPERSCRIPTS
from pagereader.stated import ARTIFACT

# Depths: shares of the page's height, from its nearer edge.
STAMP = 0.045  # Where libraries and printers add their marks.
TRIM = 0.07  # Body text hardly ever comes this close to the edge.
MARGIN = 0.10  # A margin of one inch, and a line.
FOOT = 0.125  # Bottom margins are wider than top ones.
# In ems of the body text.
TIGHT_GAP, CLEAR_GAP, WIDE_GAP = 0.45, 0.9, 2.2
FINE_PRINT, SMALLER, LARGER, LARGE, DISPLAY = 0.7, 0.95, 1.05, 1.25, 1.7
LONG_RULE = 20
ENTRY_PITCH = INDENT = 3.5
RUNNING_LINES = 12  # No header and footer together have more lines of one size.
MAX_LINES, MAX_TABLE_LINES = 6, 12  # A letterhead's address, and a box of document control.
TITLE_LETTERS = 12  # Shorter large text is a logo or a chapter's number.


class Band(NamedTuple):
    """Parts that stand side by side, or close under one another."""

    worded: list[Part]
    numbers: list[Part]
    """Further parts, which may be page numbers."""
    imprint: bool
    depth: float
    """How far in from the edge it reaches, as a share of the page."""
    gap: float
    """Ems of white space on its inner side."""
    ruled: bool
    runs_on: bool
    """The text after it begins in the middle of a sentence, which nothing of the text itself can precede."""
    at_top: bool
    outermost: bool

    @property
    def paged(self) -> int:
        return len(self.numbers)


class PageMetrics:
    """The page's size, type and rules, which a band is measured against."""

    def __init__(
        self, parts: list[Part], rules: list[Box], walls: list[Box], width: float, height: float, em: float
    ) -> None:
        self.parts, self.width, self.height, self.em = parts, width, height, em
        self._rules = [rule for rule in rules if rule[2] - rule[0] > LONG_RULE * em]
        self._walls = walls
        self._titles = [
            part
            for part in parts
            if part.size > LARGE * em and part.box[1] < height / 3 and len(part.text) > TITLE_LETTERS
        ]
        artifacts = sum(len(part.text) for part in parts if part.lines[0].tag == ARTIFACT)
        self.is_untagged = 2 * artifacts > sum(len(part.text) for part in parts)
        self._lines_by_size: Counter[float] = Counter()
        self._letters_by_type: Counter[tuple[float, str]] = Counter()
        for part in parts:
            self._letters_by_type[part.size, part.lines[0].font] += len(part.text)
            self._lines_by_size[part.size] += len(part.lines)

    def rows(self) -> list[list[Part]]:
        """The parts from the top, grouped where no white space runs across the page between them."""
        rows: list[list[Part]] = []
        reach = float("-inf")
        for part in sorted(self.parts, key=lambda part: part.box[1]):
            if WORDED.search(part.text):
                if part.box[1] > reach - 0.2 * part.size:
                    rows.append([])
                rows[-1].append(part)
                reach = max(reach, part.box[3])
        return rows

    def measure(self, parts: list[Part], inner: list[Part], at_top: bool, outermost: bool) -> Band:
        def inward(box: Box) -> tuple[float, float]:
            return (box[1], box[3]) if at_top else (self.height - box[3], self.height - box[1])

        end = max(inward(part.box)[1] for part in parts)
        start = min((inward(part.box)[0] for part in inner), default=self.height)
        worded = [part for part in parts if not PAGE_NUMBER.fullmatch(part.text)]
        return Band(
            worded=worded,
            numbers=[part for part in parts if part not in worded],
            imprint=end < self.height / 3 and any(map(self._is_imprint, worded)),
            depth=end / self.height,
            gap=(start - end) / min(self.em, LARGE * max(part.size for part in parts)),
            ruled=any(end - 2 < inward(rule)[0] < start for rule in self._rules),
            runs_on=at_top and outermost and _runs_on(inner),
            at_top=at_top,
            outermost=outermost,
        )

    def _is_imprint(self, part: Part) -> bool:
        """The search is slow, and a paragraph of the text is no imprint whatever it cites."""
        return (len(part.lines) <= MAX_LINES or part.role == "table") and bool(IMPRINT.search(part.text))

    def is_running_type(self, part: Part) -> bool:
        """Whether much else on the page is set in the part's size, as the last of many references is."""
        return self._lines_by_size[part.size] > RUNNING_LINES

    def is_body_type(self, part: Part) -> bool:
        """Whether it has the size of the text, and a font that other text has too."""
        shared = self._letters_by_type[part.size, part.lines[0].font] > 2 * len(part.text)
        return SMALLER < part.size / self.em < LARGER and (shared or part.lines[0].measured)

    def is_in_cell(self, part: Part) -> bool:
        """Whether rules stand on both its sides, and a third in its row."""
        left, top, right, bottom = part.box
        walls = [x for x, start, _, end in self._walls if start < (top + bottom) / 2 < end]
        return len(walls) > 2 and min(walls) < left and right < max(walls)

    def is_adrift(self, part: Part) -> bool:
        """Whether it stands neither at a side of the text nor in its middle, as a page's number does."""
        left, _, right, _ = enclose([other.box for other in self.parts])
        start, _, end, _ = part.box
        off_centre = min(abs(start + end - left - right), abs(start + end - self.width)) / 2
        # One overfull line moves the text's edge, but not that of the rule under the header.
        off_rule = min((abs(rule[2] - end) for rule in self._rules), default=off_centre)
        return min(start - left, right - end, off_centre, off_rule * INDENT) > INDENT * self.em

    def is_drawn_first(self, part: Part) -> bool:
        """As a page's template is. What flows with the text is drawn with it."""
        text = [other.lines[0].drawn for other in self.parts if other.role != "furniture"]
        return not part.lines[0].measured and part.lines[0].drawn < min(text, default=0)

    def is_flush(self, part: Part) -> bool:
        """Whether it begins where a paragraph does, give or take an indent."""
        lefts = (other.box[0] for other in self.parts if other is not part and len(other.lines) > 1)
        return any(abs(left - part.box[0]) < INDENT * self.em for left in lefts)

    def is_like_heading(self, part: Part) -> bool:
        return part.size > LARGER * self.em or (part.size > SMALLER * self.em and part.lines[0].bold)

    def is_under_heading(self, part: Part) -> bool:
        """As a section's first lines are, however near the foot they stand."""
        return any(
            0 < part.box[1] - other.box[3] < 1.5 * self.em
            and abs(other.box[0] - part.box[0]) < self.em
            and len(other.lines) == 1
            and other.size > part.size
            and self.is_like_heading(other)
            for other in self.parts
        )

    def refers_to(self, note: Part) -> bool:
        """Whether the number that the part begins with stands raised in the text."""
        mark = re.escape(note.text.split()[0].translate(SUPERSCRIPTS))
        raised = re.compile(rf"(?<![{NOTE_SIGNS}]){mark}(?![{NOTE_SIGNS}])")
        return any(raised.search(part.text) for part in self.parts if part is not note)

    def is_last_entry(self, row: list[Part], inner: list[Part]) -> bool:
        """Whether the row ends in a number, right under or over another that does: a list of contents."""
        last = max(row, key=lambda part: part.box[2]).lines[0]
        return last.text[-1].isdecimal() and any(
            line.text[-1].isdecimal()
            and abs(line.right - last.right) < last.size / 2
            and abs(line.middle - last.middle) < ENTRY_PITCH * last.size
            and SMALLER**3 < line.size / last.size < LARGE
            for part in inner
            for line in part.lines
        )

    def has_number(self) -> bool:
        return any(part.role == "furniture" and PAGE_NUMBER.fullmatch(part.text) for part in self.parts)

    def is_over_title(self, part: Part) -> bool:
        """What stands in the margin above a larger title is the masthead."""
        return any(title.size > LARGER * part.size and title.box[1] > part.box[3] for title in self._titles)

    def has_footer(self) -> bool:
        return any(part.role == "furniture" for part in self.parts)

    def matches_footer(self, part: Part) -> bool:
        """Headers and footers are set alike, in a type that little else on the page has."""
        return not self.is_running_type(part) and any(
            other.role == "furniture" and other.box[1] > self.height / 2 and other.size == part.size
            for other in self.parts
        )


def _runs_on(parts: list[Part]) -> bool:
    first = min(parts, key=lambda part: part.box[0] + 4 * part.box[1], default=None)
    lines = first.lines if first and first.role != "code" else []
    return len(lines) > 1 and lines[0].text[0].islower() and not ITEM.match(lines[0].text)
