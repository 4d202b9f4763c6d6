"""Sees a model fall into a loop while it is still writing. The page's evidence says what really repeats."""

import functools
import re

from pagereader.evidence import Evidence
from pagereader.folding import squeeze

# Copies of a phrase that pass unremarked. A model that writes something twice often goes on well.
FREE_COPIES = 2
# Characters of repeated words beyond what the page holds: some four lines of print.
LOOP_CHARACTERS = 300
# The least that a page without a trusted text layer may repeat: line finding can miss handwriting.
UNCHECKED_CHARACTERS = 700
# Letters in a stretch of a text line as long as it is high. Print has about two; narrow print, three.
LETTERS_PER_SQUARE = 3
# Tags and signs with no word among them. No real row has this many, and few blank forms have four times it.
MARKS_IN_A_ROW = 300
MARKS_IN_A_GRID = 4 * MARKS_IN_A_ROW
CHARACTERS_BETWEEN_LOOKS = 128
LONGEST_OPENING = 80  # So much is held back, that none is split.

_UNIT = re.compile(
    r"(</tr>|<nl>|\| ?\n|\\\\)"  # The end of a row.
    r"|(</?[a-z_][^<>\n]{0,40}>|\\[A-Za-z]+)"  # Markup, which the page does not draw.
    r"|([A-Za-z\u00c0-\u1fff\uac00-\ud7af]{1,24}|[^\W\d_])"
    r"|(\d{1,9})"
    r"|(\S)\5{0,7}|\s{4,8}|\n"  # Signs and blank space, about a token of them.
)
# What layout models write before every region. It counts as the end of a row, and not as words that repeat.
_REGION_OPENING = re.compile(
    r'"bbox":\s*\[[\d\s,.]*\]|"category":\s*"[\w-]*"|"text":'
    r"|<(?:div|[ou]l) [^<>]*>|!\[[\w+-]*\]\([\d, ]*\)"
)
_JSON_ESCAPE = re.compile(r'\\(?:u([0-9a-fA-F]{4})|([\\nt"]))')
_OPEN_ESCAPE = re.compile(r"\\(u\w{0,3})?$")


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1], 16)) if match[1] else {"n": "\n", "t": "\t"}.get(match[2], match[2])


class LoopWatch:
    """Keeps a score that rises with each word that is a repeat, and falls with each that is not.

    A repeat is a word that keeps following the same word, or a number that keeps the same step from the one
    before, more often than it is on the page. So numbered loops and loops that vary a little score too.
    """

    def __init__(self, evidence: Evidence, in_json: bool = False) -> None:
        self._evidence = evidence
        self._in_json = in_json
        self._pending = ""
        self._pairs: dict[tuple[str, str] | int, int] = {}
        self._written: dict[str, int] = {}
        self._on_page: dict[str, int] = {}
        self._last_word, self._last_number = "", 0
        self._characters = self._score = self._marks = self._marks_in_row = 0

    def feed(self, text: str) -> bool:
        """Takes the next part of the model's output, and says whether it is in a loop."""
        self._pending += text
        if len(self._pending) < CHARACTERS_BETWEEN_LOOKS + LONGEST_OPENING:
            return False
        self._pending = _REGION_OPENING.sub("<nl>", self._pending)
        ready = self._pending[:-LONGEST_OPENING]
        whole = max(ready.rfind(" "), ready.rfind(">")) + 1
        if len(ready) - whole >= CHARACTERS_BETWEEN_LOOKS:
            escape = _OPEN_ESCAPE.search(ready, len(ready) - len(r"\u000"))
            whole = escape.start() if escape else len(ready)
        text, self._pending = self._pending[:whole], self._pending[whole:]
        if self._in_json:
            text = _JSON_ESCAPE.sub(_unescape, text)
        for row_end, _, word, number, _ in _UNIT.findall(text):
            if word or number:
                self._marks = self._marks_in_row = 0
                self._weigh(word.casefold(), number)
            else:
                self._marks += 1
                self._marks_in_row = 0 if row_end else self._marks_in_row + 1
        if self._marks_in_row > MARKS_IN_A_ROW or self._marks > MARKS_IN_A_GRID:
            return max(self._marks_in_row, self._marks / 4) > MARKS_IN_A_ROW + self._marks_on_page
        return self._score > LOOP_CHARACTERS and self._score > LOOP_CHARACTERS + self._unread_repeats()

    def _weigh(self, word: str, number: str) -> None:
        pair: tuple[str, str] | int
        if word:
            pair, self._last_word = (self._last_word, word), word
        else:
            pair, self._last_number = int(number) - self._last_number, int(number)
        unit = word or number
        self._characters += len(unit)
        self._pairs[pair] = copies = self._pairs.get(pair, 0) + 1
        self._written[unit] = written = self._written.get(unit, 0) + 1
        if copies > FREE_COPIES and written > self._count_on_page(unit):
            self._score += len(unit)
        elif word and self._score:
            self._score = max(0, self._score - len(unit))

    def _count_on_page(self, unit: str) -> int:
        if unit not in self._on_page:
            self._on_page[unit] = self._page_text.count(squeeze(unit))
        return self._on_page[unit]

    @functools.cached_property
    def _page_text(self) -> str:
        return squeeze("".join(line.text for block in self._evidence.blocks for line in block.lines))

    @functools.cached_property
    def _marks_on_page(self) -> int:
        """The longest stretch without a word on the page itself, such as the empty cells of a form."""
        stretches = (re.findall(r"[\W_]+", block.text) for block in self._evidence.blocks)
        return max((len(stretch) for found in stretches for stretch in found), default=0)

    @functools.cached_property
    def _unread_characters(self) -> float:
        sides = [sorted((right - left, bottom - top)) for left, top, right, bottom in self._evidence.unread]
        return LETTERS_PER_SQUARE * sum(long / max(short, 1) for short, long in sides)

    def _unread_repeats(self) -> float:
        """Text that is drawn but not in the text layer may really repeat, as far as the rest leaves room."""
        used = max(0, self._characters - self._score - len(self._page_text))
        least = 0 if self._evidence.layer == "trusted" else UNCHECKED_CHARACTERS
        return max(least, self._unread_characters - used)
