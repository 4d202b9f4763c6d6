"""Chooses where to part things that lie along an axis: columns across a table, and rows down it."""

from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike, NDArray

Stretch = tuple[float, float, float]
"""Its start, its end, and how much it counts."""


def gutters(gaps: list[Stretch], ink: list[Stretch], stated: list[float], least: float) -> list[float]:
    """The `stated` places, and in turn each that opens the most gaps still closed, less the ink it crosses.

    A place that scores under `least` is not taken.
    """
    chosen = sorted(stated)
    is_closed = [
        start < end and bisect_left(chosen, start) == bisect_left(chosen, end) for start, end, _ in gaps
    ]
    if not any(is_closed):
        return chosen
    starts, ends, weights = np.array(gaps).T
    ink_starts, ink_ends, ink_weights = np.array(ink).T
    edges = np.unique(np.concatenate([starts, ends, ink_starts, ink_ends]))

    def profile(firsts: ArrayLike, lasts: ArrayLike, amounts: ArrayLike) -> NDArray[np.float64]:
        steps = np.bincount(firsts, amounts, len(edges)) - np.bincount(lasts, amounts, len(edges))
        return steps.cumsum()[:-1].round(3)

    crossed = profile(edges.searchsorted(ink_starts), edges.searchsorted(ink_ends), ink_weights)
    firsts, lasts = edges.searchsorted(starts), edges.searchsorted(ends)
    closed, widths = np.array(is_closed), edges[1:] - edges[:-1]
    while closed.any():
        opened = profile(firsts, lasts, weights * closed)
        scores = np.where(opened > 0, opened - crossed, -np.inf)
        if (most := scores.max()) < least:
            break
        best = (widths * (scores == most)).argmax()
        chosen.append(float(edges[best] + widths[best] / 2))
        closed &= (firsts > best) | (lasts <= best)
    return sorted(chosen)
