"""Test results, and their summary."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

import msgspec
import numpy as np

RESAMPLES = 10_000


class Result(msgspec.Struct):
    category: str
    id: str
    pdf: str
    page: int
    type: str
    passed: bool | None
    """None if the test could not run."""
    reason: str = ""


class Score(msgspec.Struct):
    """Figures are percentages of the tests that ran."""

    categories: dict[str, float]
    mean: float
    interval: tuple[float, float]
    """The bootstrap 95% interval of the mean."""
    tests: int
    skipped: dict[str, int]
    """How many tests could not run, for each reason."""


def summarise(results: Sequence[Result]) -> Score:
    outcomes = defaultdict(list)
    for result in results:
        if result.passed is not None:
            outcomes[result.category].append(result.passed)
    skipped = dict(Counter(result.reason for result in results if result.passed is None))
    if not outcomes:
        return Score({}, 0.0, (0.0, 0.0), 0, skipped)
    rates = {name: fmean(passed) for name, passed in outcomes.items()}
    # Resampling n passes and failures with replacement is a draw from the binomial.
    chance = np.random.default_rng(0)
    draws = [
        chance.binomial(len(each), rates[name], RESAMPLES) / len(each) for name, each in outcomes.items()
    ]
    low, high = np.percentile(np.mean(draws, axis=0), [2.5, 97.5])
    return Score(
        {name: _percent(rate) for name, rate in rates.items()},
        _percent(fmean(rates.values())),
        (_percent(low), _percent(high)),
        sum(map(len, outcomes.values())),
        skipped,
    )


def _percent(share: float) -> float:
    return round(100 * float(share), 1)
