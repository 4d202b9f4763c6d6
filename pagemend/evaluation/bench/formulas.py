"""The math test: some formula of the output holds the wanted symbols, each with the same neighbours."""

import re
from collections import Counter
from collections.abc import Iterator

from rapidfuzz import fuzz

from pagemend.evaluation.bench.cases import Formula
from pagemend.evaluation.bench.typesetter import CannotTypesetError, Symbol, Typesetter

ALIGNED_WITHIN_PIXELS = 5
"""At 24 px type; from olmOCR-Bench."""
MOST_STEPS = 200_000
"""The search is exponential on a formula of many equal symbols. Real ones take a few thousand steps."""
_BRACKETED = (r"\\\((.+?)\\\)", r"\\\[(.+?)\\\]")
_DOLLARED = (r"\$\$(.+?)\$\$", r"\$(.+?)\$")


def check_formula(case: Formula, output: str, typesetter: Typesetter) -> str | None:
    wanted = typesetter.symbols(case.math)
    if not wanted:
        raise CannotTypesetError("KaTeX cannot read the test's own formula")
    formulas = []
    for pattern in _BRACKETED + (() if case.ignore_dollar_delimited else _DOLLARED):
        pieces = re.split(pattern, output, flags=re.DOTALL)
        formulas += [formula.strip() for formula in pieces[1::2]]
        output = "".join(pieces[::2])
    formulas.sort(key=lambda formula: -fuzz.ratio(formula, case.math))
    if any(formula == case.math or _holds(typesetter.symbols(formula), wanted) for formula in formulas):
        return None
    return f"no formula matches {case.math}"


def _neighbours(symbols: list[Symbol]) -> list[list[int | None]]:
    """For each symbol, the index of the nearest one above, below, to the left and to the right."""

    def nearest(centre: Symbol, right: int, down: int) -> int | None:
        offsets = ((other.x - centre.x, other.y - centre.y) for other in symbols)
        ahead = [
            (x * right + y * down, index)
            for index, (x, y) in enumerate(offsets)
            if x * right + y * down > 0 and abs(x * down + y * right) <= ALIGNED_WITHIN_PIXELS
        ]
        return min(ahead)[1] if ahead else None

    return [[nearest(symbol, *way) for way in ((0, -1), (0, 1), (-1, 0), (1, 0))] for symbol in symbols]


def _holds(found: list[Symbol], wanted: list[Symbol]) -> bool:
    lacking = Counter(symbol.text for symbol in wanted) - Counter(symbol.text for symbol in found)
    return not lacking and _can_place(found, wanted)


def _can_place(found: list[Symbol], wanted: list[Symbol]) -> bool:
    around_wanted, around_found = _neighbours(wanted), _neighbours(found)
    placed: list[int] = []

    def agrees(mine: int | None, theirs: int | None) -> bool:
        if mine is None or theirs is None:
            return mine is None
        return placed[mine] == theirs if mine < len(placed) else wanted[mine].text == found[theirs].text

    def places(index: int) -> Iterator[int]:
        for place, symbol in enumerate(found):
            fits = symbol.text == wanted[index].text and place not in placed
            if fits and all(map(agrees, around_wanted[index], around_found[place])):
                yield place

    choices = [places(0)]
    for _ in range(MOST_STEPS):
        if (place := next(choices[-1], None)) is not None:
            placed.append(place)
            if len(placed) == len(wanted):
                return True
            choices.append(places(len(placed)))
        elif placed:
            placed.pop()
            choices.pop()
        else:
            break
    return False
