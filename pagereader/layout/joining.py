"""Lines as the text of a paragraph."""

import re
from collections.abc import Iterable
from functools import cached_property

from pagereader.scripts import UNSPACED

HYPHENS = "-‐‑¬"
LAST_WORD = re.compile(r"[\w-]+$")
WORD = re.compile(r"[^\W\d_]+")
UNSPACED_PAIR = re.compile(f"[{UNSPACED}]{{2}}")
ADDRESS_END = re.compile(r"(?:https?:|www\.|doi:)\S*[-/_.=]$")
# Each also stands alone as a word, so a line that ends in one and a hyphen most likely breaks a compound.
COMPOUND_STARTS = frozenset(
    ["self", "well", "cross", "half", "high", "low", "long", "short", "two", "three", "four"]
)
CONJUNCTIONS = frozenset(["and", "or", "und", "oder", "bzw"])  # As in "short- and long-term".
WHOLE_WORD = 4  # Shorter pieces, such as "in" and "to", are as often syllables.


class Joiner:
    """Joins lines. The page's other words say whether a hyphen at a line's end belongs to the word."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._text = " ".join(lines).lower()

    @cached_property
    def _words(self) -> set[str]:
        return set(self._text.replace("- ", "").split())

    def join(self, lines: list[str]) -> str:
        pieces = [lines[0]]
        for line in lines[1:]:
            last = pieces[-1]
            if last[-1] in HYPHENS + "–—/" and last[-2:-1].strip():
                pieces[-1] = self._mend(last, line)
            elif not UNSPACED_PAIR.match(last[-1] + line[0]):
                pieces.append(" ")
            pieces.append(line)
        return "".join(pieces)

    def _mend(self, last: str, line: str) -> str:
        """The line that ends in a hyphen, dash or slash, as it stands before the next."""
        head, tail = last[last.rfind(" ") + 1 : -1].lower().lstrip("(“\"'"), WORD.match(line)
        if last[-1] not in HYPHENS or not tail or not head[-1:].isalpha() or ADDRESS_END.search(last[-100:]):
            return last
        if tail[0] in CONJUNCTIONS and head + tail[0] not in self._text:
            return last + " "
        if line[0].isupper() != last[-2].isupper():
            return last
        return last if self._is_compound(head, tail[0].lower()) else last[:-1]

    def _is_compound(self, head: str, tail: str) -> bool:
        if len(self._text) > 50_000:  # Searching a page this long for each hyphen would cost too much.
            return False
        if head + tail in self._text:
            return False
        if f"{head}-{tail}" in self._text or (head in COMPOUND_STARTS and len(tail) >= WHOLE_WORD):
            return True
        if "-" in head:  # As in "across-the-" and "board".
            piece = head.rsplit("-", 1)[1]
            return piece in ("of", "by") or (len(piece) > 2 and piece in self._words) or "/" in head
        return min(len(head), len(tail)) >= WHOLE_WORD and head in self._words and tail in self._words
