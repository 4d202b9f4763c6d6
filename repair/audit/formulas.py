"""Pairs a text's formulas with the page's, by the prose around them and then symbol by symbol."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from pagereader.markdown.extents import Extent, blank_out
from repair.audit.alignment import Alignment, Side
from repair.audit.terms import Sign, Term, numbered_formulas, terms
from repair.audit.words import Words

MIN_LIKENESS = 0.7
"""Share of their symbols from which two formulas are one, though the prose does not show it."""
MAX_GAP = 20_000
"""Characters between two paired words. More are a loop, or another page's text."""


class Pair(NamedTuple):
    """Terms of the text and of the page that stand for each other. Either side may have none."""

    ours: Sequence[Term]
    theirs: Sequence[Term]
    after: tuple[int, int]
    """Where what comes before them ends, in the text and on the page."""
    is_certain: bool
    """The prose on both sides agrees, and no stray word or lost one stands beside them."""

    @property
    def agrees(self) -> bool:
        ours, theirs = signs_of(self.ours), signs_of(self.theirs)
        return len(ours) == len(theirs) and all(map(Sign.agrees_with, ours, theirs))

    @property
    def is_one_formula(self) -> bool:
        """Whether the page has nothing here but formulas, and the text something like them."""
        ours, theirs = ([sign.text for sign in signs_of(side)] for side in (self.ours, self.theirs))
        is_alike = self.is_certain or Levenshtein.normalized_similarity(ours, theirs) >= MIN_LIKENESS
        return is_alike and all(term.is_formula for term in self.theirs)


def signs_of(some: Sequence[Term]) -> list[Sign]:
    return [sign for term in some for sign in term.signs]


def extent_of(some: Sequence[Term]) -> Extent:
    return some[0].extent[0], some[-1].extent[1]


class _Source:
    def __init__(self, text: str) -> None:
        self.text, self.formulas = text, numbered_formulas(text)

    @cached_property
    def words(self) -> Words:
        """Those outside the formulas."""
        return Words(blank_out(self.text, self.formulas, " "))


_source_of_page = lru_cache(maxsize=1)(_Source)
"""Each candidate for a page, and each patch of one, is paired with the same text."""


class _Prose:
    """A text whose paired words divide the rest into gaps, each named by the words on its two sides."""

    def __init__(self, source: _Source, side: Side) -> None:
        self._text, words = source.text, side.words
        paired = [-1, *(word for word, other in enumerate(side.partner) if other >= 0), len(words)]
        self.next, self.previous = dict(pairwise(paired)), dict(pairwise(paired[::-1]))
        self._starts, self._ends = [*words.starts, len(source.text)], [*words.ends, 0]
        self.formulas: dict[int, list[Extent]] = {}
        """By the paired word before them."""
        for formula in source.formulas:
            word = side.paired.rfind(1, 0, words.within(0, formula[0]).stop)
            self.formulas.setdefault(word, []).append(formula)

    def start(self, word: int) -> int:
        return self._ends[word]

    def terms_after(self, word: int) -> list[Term]:
        start, end = self._ends[word], self._starts[self.next[word]]
        formulas = self.formulas.get(word, [])
        if end - start > MAX_GAP:
            return [Term(extent, (Sign(""),), True, "it is lost in other text") for extent in formulas]
        return list(terms(self._text, formulas, start, end))


def pair_formulas(text: str, printed: str) -> list[Pair]:
    """Every formula of either is in one pair."""
    own, page = _Source(text), _source_of_page(printed)
    if not (own.formulas or page.formulas):
        return []
    prose = Alignment(own.words, page.words)
    ours, theirs = _Prose(own, prose.ours), _Prose(page, prose.theirs)
    partner = dict(enumerate(prose.theirs.partner)) | {-1: -1, len(prose.theirs.words): len(prose.ours.words)}
    pairs, taken = list[Pair](), set[int]()
    for word, following in theirs.next.items():
        # Where the text goes on in another order, it has one gap after this word and one before the next.
        gaps = list(dict.fromkeys([partner[word], ours.previous[partner[following]]]))
        is_enclosed = len(gaps) == 1
        if word in theirs.formulas or (is_enclosed and gaps[0] in ours.formulas):
            written = [term for gap in gaps if gap not in taken for term in ours.terms_after(gap)]
            taken.update(gaps)
            after = ours.start(gaps[0]), theirs.start(word)
            pairs += _pair(written, theirs.terms_after(word), after, is_enclosed)
    for gap in ours.formulas.keys() - taken:
        pairs += _pair(ours.terms_after(gap), [], (ours.start(gap), 0), False)
    return _with_moved(pairs)


def _pair(ours: list[Term], theirs: list[Term], after: tuple[int, int], is_enclosed: bool) -> Iterator[Pair]:
    cuts = list(pairwise(dict.fromkeys(_cuts(ours, theirs))))
    parts = [(ours[start[0] : stop[0]], theirs[start[1] : stop[1]]) for start, stop in cuts]
    is_stray = [
        not (own and other) and not any(term.is_formula for term in own + other) for own, other in parts
    ]
    for number, (own, other) in enumerate(parts):
        if any(term.is_formula for term in own + other):
            is_alone = not any(is_stray[max(0, number - 1) : number + 2])
            yield Pair(own, other, after, is_enclosed and is_alone)
        after = (own[-1].extent[1] if own else after[0], other[-1].extent[1] if other else after[1])


def _cuts(ours: list[Term], theirs: list[Term]) -> Iterator[tuple[int, int]]:
    """Counts of terms at which both sides can be cut, without parting a symbol from what replaced it."""
    counts = [
        {end: count for count, end in enumerate(accumulate((len(term.signs) for term in side), initial=0))}
        for side in (ours, theirs)
    ]
    edits = Levenshtein.opcodes(*([sign.text for sign in signs_of(side)] for side in (ours, theirs)))
    yield 0, 0
    for _, group in groupby(edits, lambda edit: edit.tag == "equal"):
        first, *others = group
        last = others[-1] if others else first
        mine, yours = range(first.src_start, last.src_end + 1), range(first.dest_start, last.dest_end + 1)
        if first.tag == "equal":
            places = list(zip(mine, yours, strict=True))
        elif len(mine) == 1 or len(yours) == 1:
            places = [(at, other) for at in mine for other in yours]
        else:
            places = [(mine[-1], yours[-1])]
        yield from (
            (counts[0][at], counts[1][other])
            for at, other in places
            if at in counts[0] and other in counts[1]
        )
    yield len(ours), len(theirs)


def _with_moved(pairs: list[Pair]) -> list[Pair]:
    """A formula that the text has in another place is neither lost nor added."""
    spare = [pair for pair in pairs if not pair.theirs]
    joined = []
    for pair in (pair for pair in pairs if pair.theirs):
        moved = (own for own in spare if not pair.ours and pair._replace(ours=own.ours).agrees)
        if own := next(moved, None):
            spare.remove(own)
        joined.append(pair._replace(ours=own.ours) if own else pair)
    return joined + spare
