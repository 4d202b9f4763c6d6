"""Builds what stands in two dimensions: fractions, roots, bars, limits and matrices.

Typesetters draw a formula's parts in turn, so each part is a stretch of the page's atoms.
"""

from bisect import bisect
from collections.abc import Callable
from itertools import accumulate

import numpy as np

from pagereader.blocks import Box
from pagereader.math.atoms import AXIS, Atom, bounds, compound
from pagereader.math.rows import COLUMN_GAP, ON_AXIS, SMALLER, read_block, read_grid, split_lines
from pagereader.math.symbols import BARS, CLOSING, LIMITED_FUNCTIONS, OPENING, OPERATORS, RELATIONS
from pagereader.math.tree import Accent, Fraction, Grid, Root, Row, Scripts, Space, Stack

# In ems.
FRACTION_REACH = 0.75  # From the bar to the ink of a numerator.
BAR_REACH = 0.3
OVERHANG = 0.4  # By which a bar may be longer than what it spans, at each end.
OFF_CENTRE = 0.25
CELL_GAP = 0.75
SMALL_COLUMN_GAP = 0.3  # In small print, signs have no space around them.
BRACES = {"⏞": "overbrace", "⏟": "underbrace"}
TWINS_APART = 8  # Points.
LONGEST_LIMIT, LONGEST_SCRIPT = 60, 20  # Atoms.


class _Index:
    """Finds the atoms near a bar. What is built keeps the place of its pieces, so they are in one stretch."""

    def __init__(self, atoms: list[Atom]) -> None:
        self._places = {atom.glyphs[0]: place for place, atom in enumerate(atoms)}
        self._axes = np.array([atom.axis for atom in atoms])
        self._reach = np.array([atom.bottom - atom.top + 2 * atom.size for atom in atoms])

    def near(self, atoms: list[Atom], bar: Box) -> list[int]:
        left, right, y = bar[0], bar[2], (bar[1] + bar[3]) / 2
        if not len(level := np.flatnonzero(abs(self._axes - y) < self._reach)):
            return []
        first, last = (
            bisect(atoms, int(place), key=lambda atom: self._places[atom.glyphs[0]])
            for place in level[[0, -1]]
        )
        first = max(first - 1, 0)
        return [
            place
            for place, atom in enumerate(atoms[first : last + 1], first)
            if atom.left < right
            and atom.right > left - 2
            and atom.top - atom.size < y < atom.bottom + atom.size
        ]


def build(atoms: list[Atom], bars: list[Box]) -> list[Atom]:
    """From the inside out: an inner bar is the shorter, and an inner delimiter the later."""
    atoms, index = list(atoms), _Index(atoms)
    waiting = sorted(set(bars), key=lambda bar: (round(bar[2] - bar[0]), bar[1]))
    for bar in list(waiting):
        # A fraction's bar may have to wait for an overline of the same length in its denominator.
        for tried in [bar, *(other for other in waiting if other[1] < bar[1] and _are_twins(bar, other))]:
            if tried not in waiting or not _take_bar(atoms, index.near(atoms, tried), tried, waiting, False):
                break
            waiting.remove(tried)
    _take_limits(atoms, waiting)
    for bar in waiting:
        _take_bar(atoms, index.near(atoms, bar), bar, waiting, True)
    _take_grids(atoms)
    return atoms


def _read_part(atoms: list[Atom]) -> tuple[Row, Atom]:
    """What a bar spans, which may have limits and matrices of its own."""
    whole = list(atoms)
    _take_limits(whole, [])
    _take_grids(whole)
    row, main = read_block(whole)
    atoms[0].is_doubtful |= isinstance(row[0], Grid) or any(atom.is_doubtful for atom in whole)
    return row, main


def _take_grids(atoms: list[Atom]) -> None:
    for place in reversed(range(len(atoms))):
        if atoms[place].is_tall and atoms[place].text in OPENING | BARS:
            _take_grid(atoms, place)


def _are_twins(bar: Box, other: Box) -> bool:
    return abs(bar[0] - other[0]) < 1 and abs(bar[2] - other[2]) < 1 and abs(bar[1] - other[1]) < TWINS_APART


def _take_bar(atoms: list[Atom], near: list[int], bar: Box, others: list[Box], may_underline: bool) -> bool:
    if not near:
        return False
    left, right, y = bar[0], bar[2], (bar[1] + bar[3]) / 2
    walls = [
        other[1] for other in others if other[0] < left + 1 and other[2] > right - 1 and other is not bar
    ]
    ceiling = max([wall for wall in walls if wall < y], default=-1e9)
    floor = min([wall for wall in walls if wall > y], default=1e9)
    above, below = _beside(atoms, near, bar, ceiling, y), _beside(atoms, near, bar, y, floor)
    for place in near:
        sign = atoms[place]
        if sign.text == "√" and abs(sign.right - left) < 0.3 * sign.size > abs(sign.top - y):
            return _take_root(atoms, place, bar)
    upper, lower = atoms[above.start : above.stop], atoms[below.start : below.stop]
    if _is_fraction(atoms, above, below, bar):
        (numerator, one), (denominator, other) = _read_part(upper), _read_part(lower)
        main = max(one, other, key=lambda atom: atom.size)
        atom = compound((Fraction(numerator, denominator),), upper + lower, main, bar=bar)
        atom.axis, atom.is_centred = y, True
        atom.is_math |= sum(len(piece.text) > 2 for piece in upper + lower) < len(upper + lower) or bool(
            main.is_italic
        )
        atom.left, atom.right = atom.left - 0.06 * main.size, atom.right + 0.06 * main.size
        atoms[min(above.start, below.start) : max(above.stop, below.stop)] = [atom]
        return True
    if upper and lower and _is_spanned(upper, bar, BAR_REACH) and y - bounds(upper)[3] < bounds(lower)[1] - y:
        lower = []  # It underlines the line above.
    if upper and upper[-1].text == "lim":  # Its limit is no part of what a bar over or under it spans.
        lower, may_underline = [], True
    elif lower and lower[0].text == "lim":
        below, lower = below[:1], lower[:1]
    for command, stretch, body in (("overline", below, lower), ("underline", above, upper))[
        : 1 + may_underline
    ]:
        if body and _is_spanned(body, bar, BAR_REACH) and not _is_text(body):
            row, main = _read_part(body)
            atom = compound((Accent(command, row),), body, main, bar=bar)
            atom.is_math |= command == "overline" and len(atom.glyphs) <= 3
            atoms[stretch.start : stretch.stop] = [atom]
            return True
    return False


def _beside(atoms: list[Atom], near: list[int], bar: Box, top: float, bottom: float) -> range:
    """The stretch between two heights that the bar spans, around the atom nearest to the bar."""
    y = (bar[1] + bar[3]) / 2

    def is_inside(atom: Atom) -> bool:
        return bar[0] < atom.centre < bar[2] and top < (atom.top + atom.bottom) / 2 < bottom

    inside = [place for place in near if is_inside(atoms[place])]
    if not inside:
        return range(0)
    nearest = min(inside, key=lambda place: min(abs(atoms[place].top - y), abs(atoms[place].bottom - y)))
    return _stretch_around(atoms, nearest, is_inside, max(atoms[place].size for place in inside))


def _stretch_around(atoms: list[Atom], seed: int, is_inside: Callable[[Atom], bool], size: float) -> range:
    """The atoms around `seed` that are on its line."""
    ends, first = [], atoms[seed]
    top, bottom = (
        min(first.top, first.axis - 0.4 * first.size),
        max(first.bottom, first.axis + AXIS * first.size),
    )
    for step in (-1, 1):
        place = seed
        while 0 <= place + step < len(atoms) and is_inside(atom := atoms[place + step]):
            last = atoms[place]
            is_attached = min(atom.size, last.size) < SMALLER * size or atom.is_tall or last.is_tall
            slack = 0.4 * size * is_attached
            if min(atom.top, atom.axis) > bottom + slack or max(atom.bottom, atom.axis) < top - slack:
                break
            top, bottom, place = min(top, atom.top), max(bottom, atom.bottom), place + step
        ends.append(place)
    return range(ends[0], ends[1] + 1)


def _is_spanned(body: list[Atom], bar: Box, reach: float) -> bool:
    left, top, right, bottom = bounds(body)
    size, y = max(atom.size for atom in body), (bar[1] + bar[3]) / 2
    reach += 0.25 * any(len(atom.text) > 1 for atom in body)  # The ink of a word is not measured.
    return (
        max(abs(left - bar[0]), abs(right - bar[2])) < OVERHANG * size
        and max(top - y, y - bottom) < reach * size
    )


def _is_fraction(atoms: list[Atom], above: range, below: range, bar: Box) -> bool:
    """Unlike the rows at a table's rule, its parts are centred and have no wide gaps."""
    if not (above and below and (above.stop == below.start or below.stop == above.start)):
        return False
    upper, lower = atoms[above.start : above.stop], atoms[below.start : below.stop]
    size = max(atom.size for atom in upper + lower)
    if _are_scripts(atoms[min(above.start, below.start) - 1], lower, size) or upper[-1].text == "lim":
        return False  # The bar underlines what is above it.
    if _is_text(upper) and _is_text(lower):  # Words over words need a sign beside the bar.
        first, stop = min(above.start, below.start), max(above.stop, below.stop)
        sides = atoms[max(first - 1, 0) : first] + atoms[stop : stop + 1]
        if not any(len(atom.text) < 2 and abs(atom.axis - bar[1]) < size / 4 for atom in sides):
            return False
    for part in (upper, lower):
        left, top, right, bottom = bounds(part)
        if (
            abs(left + right - bar[0] - bar[2]) > 1.4 * OFF_CENTRE * size
            or max(top - bar[3], bar[1] - bottom) > size
        ):
            return False
        if _has_cells(part):
            return False
    return _is_spanned(upper, bar, FRACTION_REACH) or _is_spanned(lower, bar, FRACTION_REACH)


def _are_scripts(before: Atom, lower: list[Atom], size: float) -> bool:
    """A subscript begins where its base ends, and a fraction keeps its distance."""
    is_letter = before.text.isalpha() and size < SMALLER * before.size
    return is_letter and -0.2 < (lower[0].left - before.right) / before.size < 0.02


def _has_cells(atoms: list[Atom]) -> bool:
    size = max(atom.size for atom in atoms)
    rights = accumulate((atom.right for atom in atoms), max)
    return any(atom.left - right > CELL_GAP * size for atom, right in zip(atoms[1:], rights, strict=False))


def _is_text(atoms: list[Atom]) -> bool:
    size = max(atom.size for atom in atoms)
    return any(len(atom.text) > 3 and atom.size == size for atom in atoms) or _has_cells(atoms)


def _take_root(atoms: list[Atom], place: int, bar: Box) -> bool:
    sign, first, stop = atoms[place], place, place + 1

    def is_inside(atom: Atom) -> bool:
        return bar[0] < atom.centre < bar[2] and bar[1] < (atom.top + atom.bottom) / 2 < sign.bottom + 1

    while stop < len(atoms) and is_inside(atoms[stop]):
        stop += 1
    while stop == place + 1 and first and is_inside(atoms[first - 1]):
        first -= 1
    if not (body := atoms[first:place] + atoms[place + 1 : stop]):
        return False
    start, edge = first, sign.left + 0.15 * sign.size
    while start and (atom := atoms[start - 1]).size < 0.8 * sign.size and edge < atom.right < sign.right:
        if not sign.top - sign.size < atom.axis < sign.bottom:
            break
        start, edge = start - 1, atom.left - 0.1 * sign.size
    row, main = _read_part(body)
    degree = read_block(atoms[start:first])[0] if start < first else ()
    atoms[start:stop] = [compound((Root(row, degree),), atoms[start:stop], main, bar=bar)]
    atoms[start].is_math = True
    atoms[start].is_doubtful |= atoms[start].right > bar[2] + OVERHANG * main.size
    return True


def _take_limits(atoms: list[Atom], bars: list[Box]) -> None:
    place = 0
    while place < len(atoms):
        if atoms[place].text in BRACES:
            place = _take_brace(atoms, place, bars)
        elif _may_have_label(atoms, place):
            place = _take_labels(atoms, place)
        place += 1


def _may_have_label(atoms: list[Atom], place: int) -> bool:
    before, atom, after = atoms[place - 1], atoms[place], atoms[(place + 1) % len(atoms)]
    small = SMALLER * atom.size
    if before.size >= small and after.size >= small:
        return False
    if len(atom.text) > 2 or atom.text in OPERATORS or atom.text in RELATIONS:
        return True
    # A label reaches over the middle, as a script does not. Scripts stand over one another by chance.
    is_covered = (before.size < small and before.right > atom.centre) or (
        after.size < small and after.left < atom.centre
    )
    earlier = atoms[max(place - LONGEST_SCRIPT, 0) : place]
    return is_covered and all(SMALLER * other.size < atom.size for other in earlier)


def _take_brace(atoms: list[Atom], place: int, bars: list[Box]) -> int:
    brace = atoms[place]
    step = 1 if brace.text == "⏞" else -1
    if not 0 <= place + step < len(atoms):
        return place
    stretch = _stretch_around(
        atoms,
        place + step,
        lambda atom: brace.left < atom.centre < brace.right and (atom.axis - brace.axis) * step > 0,
        brace.size,
    )
    body = atoms[stretch.start : stretch.stop]
    row, main = _read_part(body)
    brace.is_doubtful = False
    brace.bars = tuple(
        bar for bar in bars if brace.left < bar[0] < brace.right and brace.top < bar[3] < brace.bottom + 1
    )
    first = min(place, stretch.start)
    atoms[first : first + len(body) + 1] = [
        compound((Accent(BRACES[brace.text], row),), [brace, *body], main)
    ]
    return _take_labels(atoms, first)


def _take_labels(atoms: list[Atom], place: int) -> int:
    """Small print that is centred right over or under the atom. Returns where that now stands."""
    base, first, stop = atoms[place], place, place + 1
    labels: dict[bool, Row] = {}
    for step in (-1, 1, 1):
        start = first - 1 if step < 0 else stop
        label = _label(atoms, start, step, base)
        if label and (is_above := label[0].axis < base.axis) not in labels:
            labels[is_above] = read_block(label)[0]
            first, stop = (first - len(label), stop) if step < 0 else (first, stop + len(label))
    if not labels:
        return place
    below, above = labels.get(False, ()), labels.get(True, ())
    is_braced = isinstance(first_node := base.row[0], Accent) and first_node.command in BRACES.values()
    has_limits = base.text in OPERATORS or base.text in LIMITED_FUNCTIONS or is_braced
    row = (*base.row, Scripts(below, above)) if has_limits else (Stack(base.row, below, above),)
    atoms[first:stop] = [compound(row, atoms[first:stop], base, base.text)]
    if len(base.text) == 1 and base.text.isalpha():  # \stackrel centres a letter on the axis.
        atoms[first].text, atoms[first].is_centred = "", True
    return first


def _label(atoms: list[Atom], start: int, step: int, base: Atom) -> list[Atom]:
    found: list[Atom] = []
    best, left, right = 0, 1e9, -1e9
    for place in range(start, min(max(start + step * LONGEST_LIMIT, -1), len(atoms)), step):
        atom = atoms[place]
        if atom.size > SMALLER * base.size and not (found and atom.is_centred):
            break
        distance = max(base.top - atom.bottom, atom.top - base.bottom) / base.size
        if not -0.15 < distance < 2.5 or (found and (atom.axis < base.axis) != (found[0].axis < base.axis)):
            break
        found.append(atom)
        left, right = min(left, atom.left), max(right, atom.right)
        if abs((left + right) / 2 - base.centre) < OFF_CENTRE * base.size:
            _, top, _, bottom = bounds(found)
            best = len(found) if max(base.top - bottom, top - base.bottom) < 0.6 * base.size else best
    is_word = len(base.text) > 3 and base.text not in LIMITED_FUNCTIONS
    if is_word and 0 < best < len(found) and abs(found[best].centre - found[best - 1].centre) < 4 * base.size:
        return []  # It goes on, so it is the line under a title.
    is_math = base.is_math or base.text in RELATIONS or any(atom.is_math or atom.is_italic for atom in found)
    return found[:best][::step] if is_math else []


def _is_as_tall(atom: Atom, opening: Atom) -> bool:
    return (
        atom.is_tall
        and max(abs(atom.top - opening.top), abs(atom.bottom - opening.bottom)) < 0.2 * opening.size
    )


def _take_grid(atoms: list[Atom], place: int) -> None:
    """The lines after a tall delimiter, up to its partner or for as long as they stand beside it."""
    opening, stop, depth = atoms[place], place + 1, 0
    while stop < len(atoms):
        atom = atoms[stop]
        if _is_as_tall(atom, opening):
            depth += 1 if atom.text in OPENING else -(atom.text in CLOSING or atom.text == opening.text)
        slack = 0.2 * atom.size
        if (
            depth < 0
            or atom.left < opening.left
            or not opening.top - slack < atom.axis < opening.bottom + slack
        ):
            break
        stop += 1
    lines = split_lines(atoms[place + 1 : stop])
    if len(lines) > 2 and depth >= 0 and abs(lines[-1].main.axis - opening.axis) < ON_AXIS * opening.size:
        lines.pop()  # The formula goes on after its cases.
    if len(lines) < 2 or min(line.main.axis for line in lines) > opening.axis - ON_AXIS * opening.size:
        return
    inside = [atom for line in lines for atom in line.atoms]
    if depth >= 0 and opening.text != "{":
        return
    is_small = all(line.main.size < SMALLER * opening.size for line in lines)
    grid = read_grid(lines, SMALL_COLUMN_GAP if is_small else COLUMN_GAP)
    # Something that spans the columns of a matrix hides them.
    opening.is_doubtful |= depth < 0 and any(Space(1) in cell for cells in grid.rows for cell in cells)
    # A delimiter as tall as these, as that of \middle is, stands in no cell.
    opening.is_doubtful |= any(_is_as_tall(atom, opening) for atom in inside)
    atoms[place + 1 : place + 1 + len(inside)] = [compound((grid,), inside, opening)]
    atoms[place + 1].is_math = True
