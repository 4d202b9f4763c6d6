"""Which unpaired words the other text has after all: out of order, split or misspelt."""

import re
from collections import Counter

from rapidfuzz import fuzz, process

from pagereader.scripts import RIGHT_TO_LEFT

Passage = tuple[range, list[str]]
"""A stretch of unpaired words, and their keys."""

LONG = 6
"""Words from which a passage must resemble another to share words with it. Any two share "the" and "of"."""
MIN_KINSHIP = 0.4
"""Share of two passages' words that they have in common when one is the other, scrambled."""
MIN_LETTERS = 4
"""A shorter word is near too many others."""
NEAR_MATCH = 75
"""Similarity in percent at which a word is a misreading of another: one letter in four."""
STRING = 5
"""Letters in a row that two unrelated passages seldom share."""
GLUED = 14
"""Letters from which a word may be several that lost their spaces."""
_RIGHT_TO_LEFT = re.compile(f"[{RIGHT_TO_LEFT}]")
MAX_COMPARED = 200
MAX_SEARCHED = 3000
"""Passages compared, and distinct words searched for near matches. No real page has more."""


def unexplained(ours: list[Passage], theirs: list[Passage]) -> set[int]:
    """Our words that their passages cannot account for."""
    our_strangers, their_strangers = _strangers(ours, theirs), _strangers(theirs, ours)
    common = _Pool([keys for run, keys in theirs if run not in their_strangers])
    rest = _Pool([keys for run, keys in theirs if run in their_strangers])
    words = set()
    # Short passages go first: a moved cell has a better claim to a word than a whole missing paragraph.
    for run, keys in sorted(ours, key=lambda passage: len(passage[0])):
        may_take_any = run not in our_strangers
        for word, key in zip(run, keys, strict=True):
            if common.take(key) or (may_take_any and rest.take(key)) or common.has_near(key):
                continue
            if len(key) < GLUED or not rest.has_near(key):
                words.add(word)
    return words


def _strangers(ours: list[Passage], theirs: list[Passage]) -> set[range]:
    """Our long passages that are like none of theirs."""
    passages = [passage for passage in ours if len(passage[1]) >= LONG]
    others = [_traits(keys) for _, keys in theirs if passages and len(keys) >= LONG][:MAX_COMPARED]
    return {run for run, keys in passages if not others or not _has_kin(_traits(keys), others)}


def _traits(keys: list[str]) -> tuple[set[str], set[str]]:
    """A passage's words, and its strings of letters, which still agree where spaces were lost."""
    letters = "".join(keys[:MAX_SEARCHED])
    return set(map(_either_way, keys)), {letters[at : at + STRING] for at in range(len(letters) - STRING + 1)}


def _has_kin(traits: tuple[set[str], set[str]], others: list[tuple[set[str], set[str]]]) -> bool:
    return any(
        2 * len(ours & theirs) >= MIN_KINSHIP * (len(ours) + len(theirs)) > 0
        for other in others
        for ours, theirs in zip(traits, other, strict=True)
    )


def may_be_reversed(key: str) -> bool:
    """Text layers often hold right-to-left text backwards."""
    return bool(_RIGHT_TO_LEFT.match(key))


def _either_way(key: str) -> str:
    return min(key, key[::-1]) if may_be_reversed(key) else key


class _Pool:
    def __init__(self, passages: list[list[str]]) -> None:
        self._spare = Counter(_either_way(key) for keys in passages for key in keys)
        self._joined = " ".join("".join(keys) for keys in passages)[: 10 * MAX_SEARCHED]
        self._choices = list({key: 0 for keys in passages for key in keys if len(key) >= MIN_LETTERS})[
            :MAX_SEARCHED
        ]
        self._near: dict[str, bool] = {}

    def take(self, key: str) -> bool:
        key = _either_way(key)
        if not self._spare.get(key):
            return False
        self._spare[key] -= 1
        return True

    def has_near(self, key: str) -> bool:
        if may_be_reversed(key) and len(key) < MIN_LETTERS:  # With no vowels, most of its words are short.
            return len(key) > 1 and key in self._joined
        if len(key) < MIN_LETTERS or not key.isalpha() or key in self._spare:
            return False
        if key not in self._near and len(self._near) < MAX_SEARCHED:
            is_glued = (
                len(key) >= GLUED
                and fuzz.partial_ratio(key, self._joined) >= NEAR_MATCH
                and len(self._joined) >= len(key)
            )
            self._near[key] = (
                is_glued
                or key in self._joined
                or bool(process.extractOne(key, self._choices, scorer=fuzz.ratio, score_cutoff=NEAR_MATCH))
            )
        return self._near.get(key, False)
