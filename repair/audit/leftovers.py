"""Which unpaired words the other text has after all: out of order, split or misspelt."""

from collections import Counter

from rapidfuzz import fuzz, process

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
            if not (common.take(key) or (may_take_any and rest.take(key)) or common.has_near(key)):
                words.add(word)
    return words


def _strangers(ours: list[Passage], theirs: list[Passage]) -> set[range]:
    """Our long passages that are like none of theirs."""
    others = [set(keys) for _, keys in theirs if len(keys) >= LONG][:MAX_COMPARED]
    return {
        run
        for run, keys in ours
        if len(keys) >= LONG and not any(_are_kin(set(keys), other) for other in others)
    }


def _are_kin(ours: set[str], theirs: set[str]) -> bool:
    return 2 * len(ours & theirs) >= MIN_KINSHIP * (len(ours) + len(theirs))


class _Pool:
    def __init__(self, passages: list[list[str]]) -> None:
        self._spare = Counter(key for keys in passages for key in keys)
        self._joined = " ".join("".join(keys) for keys in passages)[: 10 * MAX_SEARCHED]
        self._choices = [key for key in self._spare if len(key) >= MIN_LETTERS][:MAX_SEARCHED]
        self._near: dict[str, bool] = {}

    def take(self, key: str) -> bool:
        if not self._spare.get(key):
            return False
        self._spare[key] -= 1
        return True

    def has_near(self, key: str) -> bool:
        if len(key) < MIN_LETTERS or not key.isalpha() or key in self._spare:
            return False
        if key not in self._near and len(self._near) < MAX_SEARCHED:
            self._near[key] = key in self._joined or bool(
                process.extractOne(key, self._choices, scorer=fuzz.ratio, score_cutoff=NEAR_MATCH)
            )
        return self._near.get(key, False)
