"""Lines as the text of a paragraph."""

import re
from collections.abc import Iterable
from functools import cached_property

from pagereader.lexicon import is_word
from pagereader.scripts import UNSPACED

HYPHENS = "-‐‑¬"
WORD = re.compile(r"[^\W\d_]+")
UNSPACED_PAIR = re.compile(f"[{UNSPACED}]{{2}}")
ADDRESS = re.compile(r"https?:|www\.|doi:|@|%[\dA-F]{2}|/.*/|\.(?:com|org|gov|edu|net)\b")
WEB = re.compile(r"https?://|www\.")
REST_OF_ADDRESS = re.compile(r"(?!www\.)[a-z\d-]{2,}[./][a-z\d~]")
REST_OF_PATH = re.compile(r"[a-z]{3,}/[a-z]")
ENGLISH = re.compile(r" (?:the|of|and|with|for) ")
CONJUNCTIONS = frozenset(["and", "or", "und", "oder", "bzw"])  # As in "short- and long-term".
LINKING_WORDS = frozenset(["of", "to", "by", "in", "on", "the", "for"])
PREFIXES = frozenset(["non", "multi", "semi", "anti", "off"])
BROKEN = re.compile(rf"\b([a-z]+)[{HYPHENS}] ([a-z]+)")
HOMOGRAPHS = (
    "re-sign", "re-sent", "re-cover", "re-creat", "re-form", "re-sort", "re-lease", "re-press", "re-count",
    "re-collect", "re-serve", "re-solve", "re-store", "re-treat", "re-mark", "re-lay", "re-strain", "re-fuse",
    "un-ioni", "co-op",
)  # fmt: skip
"""Without their hyphen, these are other words."""
WHOLE_WORD = 4  # Shorter pieces, such as "in" and "to", are as often syllables.
LONGEST_PAGE = 50_000  # Characters. Searching a longer one for each hyphen would cost too much.


def _is_broken_address(last: str, line: str) -> bool:
    """After a path's first slash or an address's dot, where what follows has a further dot or slash in it."""
    if last.endswith(" /"):
        return bool(REST_OF_PATH.match(line))
    return last[-1] == "." and bool(REST_OF_ADDRESS.match(line) and WEB.search(last.rpartition(" ")[2]))


def _ends_in_worn_hyphen(last: str, line: str) -> bool:
    """OCR reads one as a dot. Then the next line begins with no word, but with the end of one."""
    if last[-1] not in ".·" or not line[0].islower():
        return False
    head, tail = last[last.rfind(" ") + 1 : -1], WORD.match(line)
    return bool(tail and len(head) > 1 and is_word(head + tail[0]) and not is_word(tail[0]))


class Joiner:
    """The page's other words, and then a word list, say whether a word owns the hyphen at a line's end."""

    def __init__(self, lines: Iterable[str], recognised: Iterable[str] = ()) -> None:
        self._text = " ".join(lines).lower()
        self._recognised = set(recognised)

    @cached_property
    def _words(self) -> set[str]:
        return set(self._text.replace("- ", "").split())

    @cached_property
    def _is_english(self) -> bool:
        return bool(ENGLISH.search(self._text))

    @cached_property
    def _is_hyphenated(self) -> bool:
        """Whether some word is surely broken. Most word processors break only at a word's own hyphen."""
        return any(
            is_word(head + tail) and not f"{head}-{tail}".startswith(HOMOGRAPHS)
            for head, tail in BROKEN.findall(self._text)
        )

    def join(self, lines: list[str]) -> str:
        pieces = [lines[0]]
        for line in lines[1:]:
            last = pieces[-1]
            if last[-1] in HYPHENS + "–—/" and last[-2:-1].strip():
                pieces[-1] = self._mend(last, line)
            elif last in self._recognised and _ends_in_worn_hyphen(last, line):
                pieces[-1] = last[:-1]
            elif not (UNSPACED_PAIR.match(last[-1] + line[0]) or _is_broken_address(last, line)):
                pieces.append(" ")
            pieces.append(line)
        return "".join(pieces)

    def _mend(self, last: str, line: str) -> str:
        """The line that ends in a hyphen, dash or slash, as it stands before the next."""
        head, tail = last[last.rfind(" ") + 1 : -1].lower().lstrip("(“\"'"), WORD.match(line)
        if last[-1] not in HYPHENS or not tail or not head[-1:].isalpha():
            return last
        if ADDRESS.search(last.rpartition(" ")[2][-200:]) or "@" in line.partition(" ")[0]:
            return last
        if tail[0] in CONJUNCTIONS and not (
            head + tail[0] in self._text or (head[1:] and is_word(head + tail[0]))
        ):
            return last + " "
        if line[0].isupper() != last[-2].isupper():
            return last
        if line.startswith("-", tail.end()) and tail[0] in LINKING_WORDS and not is_word(head + tail[0]):
            return last  # As in "beginning-" and "of-year".
        # Capitals in a line of small letters are a code, such as "PK-LQP", and codes are not hyphenated.
        is_code = line[0].isupper() and not (last.isupper() or is_word(head + tail[0]))
        return last if self._is_compound(head, tail[0].lower(), is_code) else last[:-1]

    def _is_compound(self, head: str, tail: str, is_code: bool) -> bool:
        piece = re.split(r"[\W\d_]", head)[-1]
        if len(self._text) <= LONGEST_PAGE:
            if f"{piece}-{tail}" in self._text and head + tail not in self._text:
                return True
            if head + tail in self._text:
                return False
        if is_code or (len(piece) == 1 and piece.isascii() and not is_word(piece + tail)):
            return True  # No typesetter breaks off one letter, as in "n-octanal".
        if self._is_english or piece == "self":
            if is_word(piece + tail):
                return f"{piece}-{tail}".startswith(HOMOGRAPHS) and not self._is_hyphenated
            if (
                is_word(tail)
                and (piece in PREFIXES or is_word(piece))
                and (min(len(piece), len(tail)) >= WHOLE_WORD or "-" in head or piece in PREFIXES)
            ):
                return True
        if "-" in head:  # As in "across-the-" and "board".
            return piece in ("of", "by") or (len(piece) > 2 and piece in self._words) or "/" in head
        return min(len(head), len(tail)) >= WHOLE_WORD and head in self._words and tail in self._words
