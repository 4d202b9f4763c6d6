"""Text as comparable words: no markup, case, accents or direction, in any script."""

import html
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, groupby, pairwise

from pagereader.folding import fold

# Scripts written without spaces, where each character counts as a word: Thai, Lao, Myanmar, Khmer, CJK.
_UNSPACED = (
    "\u0e01-\u0e30\u0e32\u0e33\u0e40-\u0e46\u0e81-\u0eb0\u1000-\u102a\u1780-\u17b3"
    "\u2e80-\u2fdf\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
)
# Marks and loose accents that stand inside a word, though `\w` does not match them.
_INSIDE = (
    "\u00a8\u00ad\u00b4\u02d8-\u02dd\u0300-\u036f"  # Latin.
    "\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff"  # Hebrew, Arabic, Indic.
)
_RAISED = "²³¹⁰⁴-⁹₀-₉ⁱⁿʰʲʳʷʸˡˢˣ\u1d2c-\u1d5b\u1d9c\u1da0\u1dbb"
_LETTER = rf"[^\W\d_{_UNSPACED}{_RAISED}]"
_WORD = re.compile(
    rf"({_LETTER}+(?:[{_INSIDE}]+{_LETTER}*)*|\d+(?:[.,]\d+)*|[{_UNSPACED}]|[{_RAISED}]+)",
)
_IS_RAISED = re.compile(f"[{_RAISED}]")
_UNNAMED = re.compile("[\ufffd\ue000-\uf8ff]")
_ASCII_WORD = re.compile(r"([A-Za-z]+|[0-9]+(?:[.,][0-9]+)*)")
_MARKUP = re.compile(
    r"<!--[^<>]*-->|<summary>[^<>]{0,80}</summary>"
    r"|</?(?:t[dhr]|table|thead|tbody|tfoot|caption|col|colgroup|br|hr|su[bp]|[abipus]|em|strong|span|div"
    r"|img|[uo]l|li|h[1-6]|center|figure|figcaption|html|body|code|pre|details|summary|small|del|ins|mark|kbd|font)"
    r"(?:\s[^<>]{0,400})?/?>"
    r"|\]\((?:data:[^)]*|<[^<>\n]{0,2000}>|[^()\s]{0,2000}[./#:_][^()\s]{1,2000}|image\w*)\)"
    r"|&#?\w{2,8};|<(?:[a-z]{2,8}://|mailto:|[\w.+-]{1,64}@)[^<>\s]{1,2000}>"
    r"|\\(?:begin\{(?:array|tabular)\}\{[^{}]*\}|(?:begin|end|[hv]space|label)\*?\{[^{}]*\}|[A-Za-z]+)"
)
_STRUCK = re.compile(r"~~[^~\n]{1,2000}~~|<del>[^\n]{0,2000}?</del>")
_UNPRINTED = re.compile(
    r"^[ \t]*+(?:```|~~~)[^\n`]*+$|\[\^[\w-]{1,20}\]|\{[#.][\w =.#\"-]{1,80}\}"
    r"|</?[a-z][\w-]{0,30}(?: [^<>\n]{0,200})?/?>(?<!<del>)"
    f"|{_STRUCK.pattern}",
    re.MULTILINE,
)
_AUTOLINK = re.compile(r"<[\w.+-]+[:@]")
_SENTENCE_END = re.compile(r"[.!?:;؟।]\S{0,8}\s|[。！？]")
_CLINGING = re.compile(r"(?:</su[bp]>|[^\s|<>])*")
_OPENS_REMARK = re.compile(r"(?:[(\[{*_`~=>@]|(?:—|--|\s[-–]) ?)\Z")
_OPERATORS = frozenset("sin cos tan cot sec log ln exp lim max min det sup inf dim gcd arg ker".split())  # noqa: SIM905

# Shorter Latin words are as likely to be variables, units or list labels.
MIN_LEXICAL_LETTERS = 3
MIN_PASSAGE = 3
"""Fewer words in a sentence, with nothing to set them off, are a slip such as "do not" and no remark."""


@lru_cache(maxsize=1024)
def _stand_in(markup: str) -> str:
    """What a piece of markup draws, padded to the same length so that offsets hold."""
    drawn = ""
    if markup[0] == "<" and _AUTOLINK.match(markup):
        drawn = f"{markup[1:-1]} "
    elif markup[0] == "&":
        drawn = html.unescape(markup) if html.unescape(markup) != markup else ""
    elif markup[1:] in _OPERATORS:
        drawn = markup[1:]
    elif markup[0] == "\\" and markup[1:].isalpha():
        name = markup[1:].upper().removeprefix("VAR").replace("LAMBDA", "LAMDA")
        try:
            drawn = unicodedata.lookup(f"GREEK SMALL LETTER {name}")
        except KeyError:
            drawn = ""
    return drawn.rjust(len(markup))


def unnamed_glyphs(text: str) -> int:
    """How many characters stand for a glyph that its font does not name. No mend may bring one in."""
    return len(_UNNAMED.findall(text))


def is_number(key: str) -> bool:
    return key[0].isdigit()


def is_lexical(key: str) -> bool:
    """Whether the word says something alone, unlike a number or a symbol in a formula."""
    return not is_number(key) and (len(key) >= MIN_LEXICAL_LETTERS or key[0] >= "\u0e00")


def runs_of(words: Iterable[int]) -> Iterator[range]:
    for _, group in groupby(enumerate(sorted(words)), lambda each: each[1] - each[0]):
        run = [word for _, word in group]
        yield range(run[0], run[-1] + 1)


class Words:
    """`keys[n]` is the comparable form of `text[starts[n]:ends[n]]`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.bare = bare = _MARKUP.sub(lambda match: _stand_in(match[0]), text)
        """The text with what each piece of markup draws in its place."""
        self._parts: list[str] = (_ASCII_WORD if bare.isascii() else _WORD).split(bare)
        self.keys = [word.lower() if word.isascii() else fold(word) or word for word in self._parts[1::2]]

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate(map(len, self._parts)))

    @cached_property
    def starts(self) -> list[int]:
        return self._offsets[:-1:2]

    @cached_property
    def ends(self) -> list[int]:
        return self._offsets[1::2]

    def written(self, index: int) -> str:
        return self._parts[2 * index + 1]

    def before(self, index: int) -> str:
        """The spaces, punctuation and markup ahead of a word, or after the last one."""
        start = self.ends[index - 1] if index else 0
        return self.text[start : self.starts[index] if index < len(self) else None]

    def gap(self, index: int) -> tuple[int, int]:
        """Where `before` lies."""
        return self.ends[index - 1] if index else 0, self._offsets[2 * index]

    @cached_property
    def gaps(self) -> list[str]:
        """What `before` gives for each word, with tags and links blanked out."""
        return self._parts[::2]

    @cached_property
    def unprinted(self) -> list[tuple[int, int]]:
        """Words that a page and its conversion need not share: Markdown's own labels, and struck text."""
        return [found.span() for found in _UNPRINTED.finditer(self.text)]

    @cached_property
    def struck(self) -> list[tuple[int, int]]:
        return [found.span() for found in _STRUCK.finditer(self.text)]

    def is_label(self, index: int) -> bool:
        """Whether the word is raised, as a footnote's mark is, or numbers an item of a list."""
        lead, word = self.before(index), self.written(index)
        if lead.endswith(("<sup>", "<sub>", "^", "^{")) or _IS_RAISED.match(word):
            return True
        opens_line = index == 0 or "\n" in lead
        return opens_line and len(word) <= 3 and self.text.startswith((". ", ") "), self.ends[index])

    @property
    def longest_gap(self) -> int:
        """The most characters in a row that hold no word."""
        return max(map(len, self._parts[::2]))

    def span(self, words: range) -> tuple[int, int]:
        return self.starts[words.start], self.ends[words.stop - 1]

    def clinging(self, words: range) -> tuple[int, int]:
        """The span with the punctuation that clings to its ends."""
        start, end = self.span(words)
        lead, trail = self.before(words.start)[::-1], self.before(words.stop)
        head, tail = (next(_CLINGING.finditer(gap)).end() for gap in (lead, trail))
        # Punctuation with no space around it belongs to the word before.
        if head == len(lead) and words.start:
            head = 2 * lead.startswith("[^")  # But for the start of Pandoc's inline footnote.
        return start - head, end + tail

    def passage(self, words: range) -> tuple[int, int]:
        """The words' whole lines if they fill them, and otherwise what clings to them."""
        start, end = self.span(words)
        lead, trail = self.before(words.start), self.before(words.stop)
        if ("\n" in lead or words.start == 0) and ("\n" in trail or words.stop == len(self)):
            # A whole paragraph takes its lines that have no words along, such as the fences of code.
            is_paragraph = min(self.pause(words.start), self.pause(words.stop)) == 3
            edge = "\n\n" if is_paragraph else "\n"
            return start - len(lead.rpartition(edge)[2]), end + len(trail.partition(edge)[0].rstrip())
        return self.clinging(words)

    def lines(self, words: range) -> list[range]:
        """The words, split where lines and rows end."""
        starts = [words.start, *(word for word in words[1:] if self.pause(word) >= 2)]
        return [range(*ends) for ends in pairwise([*starts, words.stop])]

    def is_passage(self, words: range) -> bool:
        """Whether the words say something of their own, as a remark does, or only alter a sentence."""
        if min(self.pause(words.start), self.pause(words.stop)) >= 2:
            return True
        if all(map(is_number, self.keys[words.start : words.stop])):
            return self.before(words.start).endswith("[")
        first = self.written(words.start)
        is_sentence = all(self.pause(at) or "|" in self.before(at) for at in (words.start, words.stop))
        is_shouted = len(first) > 3 and first.isupper()
        return len(words) >= MIN_PASSAGE or is_sentence or is_shouted or self.is_set_off(words)

    def is_set_off(self, words: range) -> bool:
        """Whether brackets, dashes or marks of emphasis stand around the words."""
        return bool(_OPENS_REMARK.search(self.before(words.start)) and self.before(words.stop).strip(" "))

    def within(self, start: int, end: int) -> range:
        """The words that start between two character offsets."""
        return range(bisect_left(self.starts, start), bisect_left(self.starts, end))

    def pause(self, index: int) -> int:
        """How strong the break ahead of a word is: 3 a paragraph, 2 a line, 1 a sentence, 0 none."""
        gap = self.before(index)
        if index in (0, len(self)) or "\n\n" in gap:
            return 3
        if "\n" in gap or "</tr>" in gap:
            return 2
        return int(bool(_SENTENCE_END.search(gap)))
