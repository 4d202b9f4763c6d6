"""Where the recogniser all but saw an English word, as in "refiect", that word wins the tie."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby, pairwise

import numpy as np

from pagereader.lexicon import is_word
from pagereader.ocr.models import Floats

# By how much a rival's score may trail: odds of 1 in 50. A clear misprint leads by more, and stays.
MARGIN = 4.0
MOST_RIVALS = 8  # Characters that are tried in one word, one or two at a time.
FEWEST_KNOWN, KNOWN_SHARE = 2, 0.6  # Of a line's other words. In another language, fewer are known.
LETTERS = re.compile(r"[^\W\d_]{3}")
EDGES = re.compile(r"^\W+|(?:['’]s)?\W*$")
WORD = re.compile(r"[A-Z]?[a-z]{2,}|[aAI]")


def settle(scores: Floats, best: np.ndarray, alphabet: Sequence[str]) -> np.ndarray:
    """`best` has each step's likeliest character. This gives it with rivals where they spell a word."""
    spaces = np.flatnonzero(best == alphabet.index(" ")).tolist()
    spans = [slice(start + 1, stop) for start, stop in pairwise([-1, *spaces, len(best)])]
    words = [(span, text) for span in spans if LETTERS.search(text := _spelt(best[span], alphabet))]
    unknown = [(span, text) for span, text in words if not _is_known(text)]
    if len(words) - len(unknown) < max(FEWEST_KNOWN, KNOWN_SHARE * (len(words) - 1)):
        return best
    best = best.copy()
    for span, text in unknown:
        may_be_half = text.endswith("-") or (span.start == 0 and text[0].islower())
        if not (may_be_half or text.isupper()):
            # The dictionary has no accents, so it says less against a word with one.
            rivals = _rivals(scores[span], best[span], MARGIN if text.isascii() else MARGIN / 2)
            best[span] = next((path for path in rivals if _is_known(_spelt(path, alphabet))), best[span])
    return best


def _spelt(path: np.ndarray, alphabet: Sequence[str]) -> str:
    return "".join([alphabet[number] for number, _ in groupby(path.tolist())])


def _is_known(text: str) -> bool:
    words = [EDGES.sub("", word) for word in re.split(r" |\b[—–-]\b", text)]
    return all(WORD.fullmatch(word) and is_word(word) for word in words)


def _rivals(scores: Floats, best: np.ndarray, margin: float) -> Iterator[np.ndarray]:
    """The other paths within the margin, the likeliest first."""
    costs = scores.max(axis=1, keepdims=True) - scores
    changes = sorted(
        (float(costs[step, number]), step, number)
        for step, number in np.argwhere(costs < margin).tolist()
        if number != best[step]
    )[:MOST_RIVALS]
    choices = [*combinations(changes, 1), *combinations(changes, 2)]
    for cost, choice in sorted((sum(cost for cost, _, _ in choice), choice) for choice in choices):
        if cost < margin:
            path = best.copy()
            for _, step, number in choice:
                path[step] = number
            yield path
