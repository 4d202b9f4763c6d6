"""The best place to cut a text between two pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from pagereader.markdown.code import code_spans
from pagereader.markdown.extents import Extent, blank_out, enclosing
from pagereader.markdown.math import find_math
from repair.audit.words import Words, is_lexical
from repair.documents.anchors import find_anchors
from repair.documents.printed import Phrase, PrintedPage, phrases

# What a word says for the page that is cut off, in units of a word that stands in one of its phrases.
LONE_WORD = 0.3
"""The page has the word, in other company."""
IN_SEQUENCE = 0.5
"""Added where the word is in the page's own order, which settles phrases that both pages have."""
STRANGE_WORD = -0.5
"""No page has the word, while one is missing that a model may have made up or OCR misread."""
PAUSES = (0.0, 0.2, 0.5, 0.9)
"""For `Words.pause`; a seam counts as a paragraph. Under one, as a page may end in mid-sentence."""
INSIDE_MARKUP = -6.0
"""Converters close their formulas and tables on the page that opened them."""
MIN_STRAY_WORDS = 6
"""A shorter passage from the next page is as likely a phrase that both use."""
MAX_STRAY_GAP = 3
"""Words of a stray passage that may fail to match, such as a formula or a footnote's number."""
LOOP_COPIES = 8
"""A phrase that comes this often is in a loop, whose many words would outvote all others."""
LONGEST_WORD = 40

_ENVIRONMENT = re.compile(
    r"<table\b(?:(?!<table\b).)*?</table>|\\begin\{(tabular)\}(?:(?!\\begin\{\1\}).)*?\\end\{\1\}", re.DOTALL
)
# Nougat puts nothing between pages, so a stop or a table's edge that runs straight on is likely a seam.
_GLUE = re.compile(r".*?\|(?=\|)|[^\n]* \|\Z|[^\s(]*?[.!?](?=\Z|[(\[|•#]|\*+\Z)(?![^\n]*\n)", re.DOTALL)
_BREAKS = [re.compile(pattern, re.DOTALL) for pattern in (r".*\n\s*\n", r".*\n", r".*?(?=#+ |!\[)", r".*\s")]


class Cutter:
    """Places are indexes of words: a cut at `n` falls just before word `n`."""

    def __init__(self, text: str, hidden: Sequence[Extent], pages: Sequence[PrintedPage]) -> None:
        bare = blank_out(text, hidden, "\n")
        self.words = Words(bare)
        self.phrases = phrases(self.words.keys)
        self.anchors = find_anchors(self.phrases, pages)
        self._anchored = {
            word + step: pages[index]
            for index, words in self.anchors.items()
            for word in words
            for step in range(3)
        }
        environments = (match.span() for match in _ENVIRONMENT.finditer(bare))
        self._markup = [sorted(extents) for extents in (find_math(bare), code_spans(bare), environments)]

    def place(self, offset: int) -> int:
        return self.words.within(offset, offset).start

    def end_of(
        self, page: PrintedPage, rivals: Sequence[PrintedPage], among: range, strange: float = 0
    ) -> int:
        """Where the page's text ends. Of equally good places, the last."""
        scores = self._scores(self._votes(page, rivals, among, strange), among)
        return max(scores, key=lambda place: (scores[place], place))

    def start_of(self, page: PrintedPage, rivals: Sequence[PrintedPage], among: range) -> int:
        """Where the page's text starts, after that of missing pages. Of equally good places, the first."""
        scores = self._scores([-vote for vote in self._votes(page, rivals, among, STRANGE_WORD)], among)
        return max(scores, key=lambda place: (scores[place], -place))

    def pause_near(self, place: int, among: range) -> int:
        """The strongest break, and of those the nearest."""
        return max(among, key=lambda other: (self.words.pause(other), -abs(other - place)), default=place)

    def offset(self, place: int) -> int:
        """The character to cut at: punctuation stays behind, and opening markup goes with its word."""
        text = self.words.text
        start = self.words.ends[place - 1] if place else 0
        if place == len(self.words):
            return len(text)
        end = self.words.starts[place]
        for extents in self._markup:
            closed, opened = enclosing(extents, start - 1), enclosing(extents, end)
            if closed != opened:
                start, end = max(start, closed[1] if closed else 0), min(end, opened[0] if opened else end)
        found = next(filter(None, (pattern.match(text, start, end) for pattern in (_GLUE, *_BREAKS))), None)
        return found.end() if found else end

    def seam(self, place: int, before: PrintedPage, after: PrintedPage) -> int | None:
        """The offset inside a word that is one page's last glued to the next one's first, as Nougat does."""
        keys = self.words.keys
        for word in range(max(2, place - 1), min(place + 1, len(keys) - 2)):
            key = keys[word]
            if len(key) != len(self.words.written(word)) or key in before.vocabulary | after.vocabulary:
                continue
            for split in range(1, min(len(key), LONGEST_WORD)):
                left, right = key[:split].rstrip("."), key[split:]  # Two numbers can meet at a full stop.
                ends = before.phrases.issuperset(phrases([*keys[word - 2 : word], left]))
                starts = after.phrases.issuperset(phrases([right, *keys[word + 1 : word + 3]]))
                if (ends and right in after.vocabulary) or (starts and left in before.vocabulary):
                    return self.words.starts[word] + split
        return None

    def splits_markup(self, offset: int) -> bool:
        found = (enclosing(extents, offset) for extents in self._markup)
        return any(extent and extent[0] < offset for extent in found)

    def strays(self, host: PrintedPage, among: range, home: PrintedPage, at_home: range) -> Iterator[Extent]:
        """Passages of `home` among the host's text, as when a paragraph is joined up over a footnote."""
        lacking = home.phrases - host.phrases - set(self.phrases[at_home.start : at_home.stop])
        runs: list[range] = []
        for word in range(among.start, among.stop - 2):
            if self.phrases[word] in lacking:
                joins = runs and word <= runs[-1].stop + MAX_STRAY_GAP
                runs.append(range(runs.pop().start if joins else word, word + 3))
        for run in runs:
            extent = self.offset(run.start), self.offset(run.stop)
            if len(run) >= MIN_STRAY_WORDS and not any(map(self.splits_markup, extent)):
                yield extent

    def _votes(
        self, page: PrintedPage, rivals: Sequence[PrintedPage], among: range, strange: float
    ) -> list[float]:
        ours, theirs = self._support([page], among), self._support(rivals, among)
        keys = self.words.keys[among.start : among.stop]
        votes = [
            own - other if own or other else strange * is_lexical(key)
            for key, own, other in zip(keys, ours, theirs, strict=True)
        ]
        copies = Counter(self.phrases[among.start : among.stop])
        for first, phrase in enumerate(self.phrases[among.start : among.stop], among.start):
            if copies[phrase] >= LOOP_COPIES:
                for word in range(first, min(first + 3, among.stop)):
                    votes[word - among.start] *= word in self._anchored
        return votes

    def _support(self, pages: Sequence[PrintedPage], among: range) -> list[float]:
        vocabulary = set[str]().union(*(page.vocabulary for page in pages))
        known = set[Phrase]().union(*(page.phrases for page in pages))
        support = [LONE_WORD * (key in vocabulary) for key in self.words.keys[among.start : among.stop]]
        for word in range(max(0, among.start - 2), min(among.stop, len(self.phrases))):
            if self.phrases[word] in known:
                for covered in range(max(word, among.start), min(word + 3, among.stop)):
                    support[covered - among.start] = 1 + IN_SEQUENCE * (self._anchored.get(covered) in pages)
        return support

    def _scores(self, votes: list[float], among: range) -> dict[int, float]:
        """The places that are near enough to the best for pauses and markup to matter."""
        sums = list(accumulate(votes, initial=0.0))
        floor = max(sums) + INSIDE_MARKUP - PAUSES[-1]
        return {
            place: round(total + self._pause(place) + INSIDE_MARKUP * self._inside(place), 3)
            for place, total in enumerate(sums, among.start)
            if total >= floor
        }

    def _pause(self, place: int) -> float:
        is_glued = _GLUE.match(self.words.before(place))
        return PAUSES[-1 if is_glued else self.words.pause(place)]

    def _inside(self, place: int) -> bool:
        return 0 < place < len(self.words) and self.splits_markup(self.offset(place))
