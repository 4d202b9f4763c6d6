"""Chooses where to part things that lie along an axis: columns across a table, and rows down it."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Stretch = tuple[float, float, float]
"""Its start, its end, and how much it counts."""


def gutters(gaps: list[Stretch], ink: list[Stretch], stated: list[float], least: float) -> list[float]:
    """The `stated` places, and in turn each that opens the most gaps still closed, less the ink it crosses.

    A place that scores under `least` is not taken.
    """
    chosen = list(stated)
    if not gaps:
        return sorted(chosen)
    starts, ends, weights = np.array(gaps).T
    ink_starts, ink_ends, ink_weights = np.array(ink).T
    edges = np.unique(np.concatenate([starts, ends, ink_starts, ink_ends]))

    def profile(firsts: ArrayLike, lasts: ArrayLike, amounts: ArrayLike) -> NDArray[np.float64]:
        steps = np.bincount(firsts, amounts, len(edges)) - np.bincount(lasts, amounts, len(edges))
        return np.cumsum(steps)[:-1].round(3)

    crossed = profile(np.searchsorted(edges, ink_starts), np.searchsorted(edges, ink_ends), ink_weights)
    firsts, lasts = np.searchsorted(edges, starts), np.searchsorted(edges, ends)
    known = np.sort(stated)
    closed = (firsts < lasts) & (np.searchsorted(known, starts) == np.searchsorted(known, ends))
    widths = np.diff(edges)
    while closed.any():
        opened = profile(firsts, lasts, weights * closed)
        scores = np.where(opened > 0, opened - crossed, -np.inf)
        if scores.max() < least:
            break
        best = np.argmax(widths * (scores == scores.max()))
        chosen.append(float(edges[best] + widths[best] / 2))
        closed &= (firsts > best) | (lasts <= best)
    return sorted(chosen)
