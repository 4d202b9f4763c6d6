"""Finds stretches of text that are one piece over and over, in linear time."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(r"[^\W\d]{1,24}|\d{1,12}|\S|\s{32}")
CONTEXT = 6
"""Tokens that must recur to suggest a period. With fewer, a word that recurs inside the piece hides it."""
MIN_TOKENS = 16
"""Shorter repeats are everywhere, and are never a fault."""
MIN_COUNTING = 0.9
"""Share of a numbered repeat's numbers that stay the same or go up by one. A table's figures do neither."""


class Repeat(NamedTuple):
    """`text[start:second]` is the first copy, and the rest run up to `end`."""

    start: int
    second: int
    end: int
    copies: int
    is_exact: bool
    """Otherwise a number counts up from copy to copy."""


def find_repeats(text: str) -> Iterator[Repeat]:
    """Exact repeats in order, then numbered ones."""
    matches = list(_TOKEN.finditer(text))
    tokens = [match[0] for match in matches]
    shapes = ["0" if token.isdecimal() else token for token in tokens]
    for compared in (tokens, shapes) if shapes != tokens else (tokens,):
        for first, period, stop in _periods(compared):
            if compared is shapes and not _counts_up(tokens[first:stop], period):
                continue
            is_at_end = stop >= len(tokens) - 1  # The last token may have been cut in half.
            # Ending on a whole copy leaves the markup around the cut as it was.
            last = len(tokens) if is_at_end else stop - (stop - first) % period
            ends = matches[first + period - 1].end(), matches[last - 1].end()
            yield Repeat(matches[first].start(), *ends, (stop - first) // period, compared is tokens)


def _counts_up(tokens: list[str], period: int) -> bool:
    pairs = zip(tokens, tokens[period:], strict=False)
    steps = [int(later) - int(token) for token, later in pairs if token.isdecimal()]
    ups = steps.count(1)
    return ups >= len(tokens) / period / 2 and ups + steps.count(0) >= MIN_COUNTING * len(steps)


def _periods(tokens: list[str]) -> Iterator[tuple[int, int, int]]:
    """Start, period and stop of each stretch with at least two copies."""
    last_seen: dict[tuple[str, ...], int] = {}
    tried_until: dict[int, int] = {}
    done = 0
    for at, context in enumerate(zip(*(tokens[skip:] for skip in range(CONTEXT)), strict=False)):
        if at < done:
            continue
        period = at - last_seen.get(context, at)
        last_seen[context] = at
        if not period or at < tried_until.get(period, 0):
            continue
        start, stop = at, at + CONTEXT
        while stop < len(tokens) and tokens[stop] == tokens[stop - period]:
            stop += 1
        while start > period and tokens[start - 1] == tokens[start - 1 - period]:
            start -= 1
        tried_until[period] = stop
        if stop - start >= max(period, MIN_TOKENS - period):
            yield start - period, period, stop
            done = stop - period
