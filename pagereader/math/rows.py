"""Atoms as lines, a line as symbols with their scripts, and several lines as a grid."""

from itertools import pairwise

import msgspec

from pagereader.math.atoms import AXIS, TOUCHING, Atom, bounds
from pagereader.math.symbols import (
    BINARY,
    CLOSING,
    DELIMITERS,
    FUNCTIONS,
    INTEGRALS,
    OPENING,
    OPERATORS,
    RELATIONS,
    SHORT_WORDS,
)
from pagereader.math.tree import Fraction, Grid, Node, Root, Row, Scripts, Space, Symbol

SMALLER = 0.9  # A script is less than this of its base's size.
LONGEST_PRESCRIPT = 4  # Atoms.
SMALLEST = 7.5  # Points, from which a script may be as large as its base.
# In ems.
ON_AXIS, ROUGHLY_ON_AXIS = 0.11, 0.17
WORD_SPACE = 0.2
STAGGERED = (TOUCHING, 0.3)  # A subscript's offset, and a superscript's, which a slanted base adds to.
TALLEST_SCRIPT = 1.6
QUAD = 0.9
COLUMN_GAP = 0.45
ALIGNED = 0.12
SPACED = RELATIONS | BINARY | frozenset("|‖\\…⋯")
RELATION_OF = {"|": "∣", "‖": "∥", "\\": "∖"}


class Term(msgspec.Struct, gc=False, eq=False):
    """An atom on its line's axis, with the scripts after it."""

    base: Atom
    atoms: list[Atom]
    left: float
    right: float


class AtomLine:
    """Atoms that were drawn in turn along one axis, with their scripts."""

    def __init__(self, first: Atom) -> None:
        self.atoms, self._last = [first], first
        self.main = first
        """The atom that gives the line its axis and its size."""
        self.left, self.right = first.left, first.right

    def takes(self, atom: Atom) -> bool:
        """Adds the atom if it goes on with the line."""
        main, last, size = self.main, self._last, self.main.size
        offset, gap = abs(atom.axis - main.axis), atom.left - self.right
        if not offset and atom.size == size and gap >= 0 and not main.is_centred and atom.right > atom.left:
            self.atoms.append(atom)  # As nearly all do.
            self._last, self.right = atom, atom.right
            return True
        if gap > QUAD * size and len(atom.text) > 2 and not self.is_base(atom):
            return False  # A word in smaller type, such as the next cell's, is no script.
        if _share_axis(atom, main) and atom.right > last.left:
            # An operator may come from a font of any size.
            tells_size = main.is_centred and (atom.size >= SMALLER * size or self.atoms[-1].text in OPERATORS)
            if not (atom.is_centred or atom.text in DELIMITERS) and (
                atom.size * SMALLER > size or tells_size
            ):
                self.main = atom
            if atom.size >= SMALLER * min(self.main.size, last.size) or atom.is_centred:
                self._last = atom
        elif size < SMALLER * atom.size and -0.3 < gap / atom.size < 0.5 and offset < 0.7 * atom.size:
            if atom.is_centred or len(self.atoms) > LONGEST_PRESCRIPT:
                return False
            self.main = self._last = atom  # What came before was a script.
        elif not self._may_be_script(atom, gap):
            return False
        self.atoms.append(atom)
        self.left, self.right = min(self.left, atom.left), max(self.right, atom.right)
        return True

    def _may_be_script(self, atom: Atom, gap: float) -> bool:
        last, size = self._last, self.main.size
        if atom.left < max(last.left + 0.05 * size, last.right - 0.8 * size):
            return False
        top, bottom = min(last.top, last.axis - 0.45 * size), max(last.bottom, last.axis + AXIS * size)
        if not (atom.bottom > top - 0.45 * size and atom.top < bottom + 0.35 * size):
            return False
        if atom.size < SMALLER * size:
            return gap < (COLUMN_GAP if len(atom.text) > 2 or len(last.text) > 2 else 2.5) * size
        # The smallest scripts, and the glyphs of an extension font, shrink no further.
        is_boxed = gap < 0.08 * size and abs(atom.axis - last.axis) < 0.45 * size  # Nor does an \mbox.
        return is_boxed or (gap < 0.2 * size and (atom.is_centred or last.is_centred or size < SMALLEST))

    def terms(self) -> list[Term]:
        """Scripts before the first base make a term of their own."""
        terms: list[Term] = []
        for atom in self.atoms:
            is_nested = (
                terms
                and len(terms[-1].atoms) > 1
                and atom.size < SMALLER * min(self.main.size, terms[-1].base.size)
            )
            if (
                not terms
                or (self.is_base(atom) and (atom.is_centred or not is_nested))
                or _is_parted(terms[-1], atom)
            ):
                terms.append(Term(atom, [atom], atom.left, atom.right))
            else:
                terms[-1].atoms.append(atom)
                terms[-1].right = max(terms[-1].right, atom.right)
        return terms

    def is_base(self, atom: Atom) -> bool:
        main = self.main
        if atom.axis == main.axis and atom.size == main.size:
            return True
        if atom.is_centred or main.is_centred or atom.size >= SMALLER * main.size:
            return _share_axis(atom, main)
        return abs(atom.axis + AXIS * atom.size - main.axis - AXIS * main.size) < 0.015 * main.size


def _is_parted(term: Term, script: Atom) -> bool:
    """A script after a word and a space belongs to what follows."""
    word = term.base
    is_word = len(term.atoms) == 1 and len(word.text) > 1 and not word.is_italic
    return is_word and script.left - word.right > WORD_SPACE * word.size


def _share_axis(one: Atom, other: Atom) -> bool:
    """A font's axis may be higher than the usual, and an operator's ink may be off it."""
    is_rough = one.is_centred or other.is_centred
    return abs(one.axis - other.axis) < (ROUGHLY_ON_AXIS if is_rough else ON_AXIS) * max(one.size, other.size)


def split_lines(atoms: list[Atom]) -> list[AtomLine]:
    lines: list[AtomLine] = []
    for atom in atoms:
        if not lines or not lines[-1].takes(atom):
            lines.append(AtomLine(atom))
    return lines


def read_block(atoms: list[Atom]) -> tuple[Row, Atom]:
    """The atoms as one row or a grid, and an atom that stands on the first line."""
    lines = split_lines(atoms)
    if len(lines) == 1:
        return read_terms(lines[0].terms(), lines[0]), lines[0].main
    atoms[0].is_doubtful |= any(lower.main.axis < upper.main.axis for upper, lower in pairwise(lines))
    return (read_grid(lines),), lines[0].main


def read_terms(terms: list[Term], line: AtomLine, is_display: bool = False) -> Row:
    nodes: list[Node] = []
    size = line.main.size
    for place, term in enumerate(terms):
        if place:
            nodes += _space(terms[place - 1], term, size)
        base, *scripts = term.atoms
        if not line.is_base(base):
            base.is_doubtful |= any(atom.text in RELATIONS for atom in term.atoms)  # No index begins so.
            nodes += _scripts(term.atoms, line.main)
            continue
        nodes += _as_spaced(terms, place) or (_at_size(base, size) if is_display else base.row)
        if not scripts:
            continue
        found, following = _scripts(scripts, base), terms[place + 1].base if place + 1 < len(terms) else None
        if following and following.right < term.right and base.text not in OPERATORS:
            base.is_doubtful = True  # They stand over what follows.
        if base.text == "(" and following and following.text == ")" and found[0].below and found[0].above:
            nodes += [Grid(((pair.above,), (pair.below,))) for pair in found]  # A small binomial.
            continue
        if base.text == "′" and not any(pair.below for pair in found):  # What seems its exponent follows it.
            nodes += [node for pair in found for node in pair.above]
            continue
        if _takes_no_scripts(base, scripts[0]):
            base.is_doubtful |= base.is_tall or len(scripts) > LONGEST_PRESCRIPT
            nodes.append(Scripts())
        elif base.text in INTEGRALS and isinstance(limit := nodes[-1], Scripts):  # One limit seemed centred.
            nodes[-1] = Scripts(limit.below + found[0].below, limit.above + found.pop(0).above)
        nodes += found
    return tuple(nodes)


def _takes_no_scripts(base: Atom, script: Atom) -> bool:
    """Then they belong to what follows."""
    if base.text in SPACED:
        return script.left - base.right > WORD_SPACE * base.size
    return base.text in OPENING or base.text == "," or isinstance(base.row[0], Fraction)


def _as_spaced(terms: list[Term], place: int) -> Row:
    """A bar is a relation if it has a relation's space on both sides. Nothing for any other atom."""
    atom = terms[place].base
    if atom.text not in RELATION_OF or atom.is_centred:
        return ()
    around = terms[max(place - 1, 0) : place + 2]
    is_relation = len(around) == 3 and all(
        other.left - one.right > (TOUCHING if atom.text == "\\" else WORD_SPACE) * atom.size
        for one, other in pairwise(around)
    )
    return (Symbol(RELATION_OF[atom.text] if is_relation else atom.text),)


def _at_size(atom: Atom, size: float) -> Row:
    if atom.size < SMALLER * size and isinstance(fraction := atom.row[0], Fraction):
        return (Fraction(fraction.above, fraction.below, is_small=True),)
    return atom.row


def _space(before: Term, term: Term, size: float) -> Row:
    gap, sides = (term.left - before.right) / size, (before.base, term.base)
    if gap < -0.35 and not (before.base.is_centred or before.base.is_italic or len(before.atoms) > 1):
        term.base.is_doubtful = True  # One is drawn over the other.
    if any(isinstance(atom.row[0], Grid) for atom in sides) and gap < 2 * QUAD:
        return ()
    if gap > QUAD:
        return (Space(1 if gap < 2 * QUAD else 2),)
    if all(len(atom.text) > 1 and _is_upright(atom) for atom in sides):
        return (Space(is_thin=gap < WORD_SPACE),) if gap > 0.05 else ()
    if gap > WORD_SPACE and any(
        len(atom.text) > 1 and atom.text in SHORT_WORDS and _is_upright(atom) for atom in sides
    ):
        return (Space(),)
    # A script, a slanted letter and a root bring some space of their own.
    own = 0.04 * len(before.atoms[1:3]) + 0.06 * (before.base.is_italic or isinstance(term.base.row[0], Root))
    if (
        gap < TOUCHING + own + 0.1 * (before.base.text == "∂")
        or before.base.text in OPENING
        or term.base.text in CLOSING
        or any(atom.text in SPACED for atom in sides)
    ):
        return ()
    is_thin = gap < WORD_SPACE + 0.05 * len(before.atoms[1:2])
    if term.base.text in FUNCTIONS:
        return (Space(is_thin=is_thin),) if _is_upright(before.base) or gap > COLUMN_GAP else ()
    # LaTeX itself sets a thin space after a comma or a function, and beside an operator.
    if (
        before.base.text in FUNCTIONS
        or before.base.text in (",", ";")
        or any(atom.is_centred for atom in sides)
    ):
        is_word = any(_is_upright(atom) and atom.text not in FUNCTIONS for atom in sides)
        return (Space(),) if gap > COLUMN_GAP - 0.15 * is_word else ()
    return (Space(is_thin=is_thin),)


def _is_upright(atom: Atom) -> bool:
    return atom.text.isalpha() and atom.face == "upright"


def _scripts(atoms: list[Atom], base: Atom) -> list[Scripts]:
    """One pair, or several where the indexes of a tensor take turns."""
    stretches: list[tuple[bool, AtomLine]] = []
    for atom in atoms:
        is_above = atom.axis < base.axis
        atom.is_doubtful |= atom.is_centred and atom.bottom - atom.top > TALLEST_SCRIPT * base.size
        if stretches:
            side, line = stretches[-1]
            is_near = (
                atom.size < SMALLER * line.main.size or abs(atom.axis - line.main.axis) < 0.4 * atom.size
            )
            is_inner = is_near and atom.left > line.atoms[-1].left
            if (side == is_above or is_inner) and line.takes(atom):
                continue
        stretches.append((is_above, AtomLine(atom)))
    found: list[Scripts] = []
    last = None
    for is_above, line in sorted(stretches, key=lambda stretch: stretch[1].left):
        row = read_terms(line.terms(), line)
        line.atoms[0].is_doubtful |= isinstance(row[0], Scripts) or Space(1) in row or Space(2) in row
        is_stacked = last is not None and (
            base.text in OPERATORS
            or line.left < max(last.right - 0.03 * base.size, last.left + 0.25 * base.size)
        )
        is_tensor = is_stacked and base.text not in OPERATORS
        if last and is_tensor and line.left - last.left > STAGGERED[is_above] * base.size:
            row = (Space(), *row)  # The order of its indexes matters.
        pair = Scripts(above=row) if is_above else Scripts(below=row)
        if is_stacked and not (found[-1].above if is_above else found[-1].below):
            found[-1] = Scripts(found[-1].below + pair.below, found[-1].above + pair.above)
        else:
            line.atoms[0].is_doubtful |= is_stacked or (
                len(row) > 1 and bool(found and (found[-1].above if is_above else found[-1].below))
            )
            found.append(pair)
        last = line
    return found


def read_grid(lines: list[AtomLine], column_gap: float = COLUMN_GAP) -> Grid:
    """Columns are parted by the gaps that all lines share."""
    size = max(line.main.size for line in lines)
    rows: list[list[tuple[Term, AtomLine]]] = []
    for line in sorted(lines, key=lambda line: line.main.axis):  # Some producers draw column by column.
        if not rows or line.main.axis - rows[-1][0][1].main.axis > ON_AXIS * size:
            rows.append([])
        rows[-1] += [(term, line) for term in line.terms()]
    columns: list[list[float]] = []
    for term in sorted((term for row in rows for term, _ in row), key=lambda term: term.left):
        gap = column_gap + 0.1 * (term.base.text in RELATIONS)
        if columns and term.left - columns[-1][1] < gap * size:
            columns[-1][1] = max(columns[-1][1], term.right)
        else:
            columns.append([term.left, term.right])
    cells = [
        [[term for term, _ in row if left <= term.left <= right] for left, right in columns] for row in rows
    ]
    return Grid(
        tuple(
            tuple(read_terms(cell, row[0][1]) for cell in own) for own, row in zip(cells, rows, strict=True)
        ),
        "".join(alignment([cell for cell in column if cell], size) for column in zip(*cells, strict=True)),
    )


def alignment(cells: list[list[Term]], size: float) -> str:
    """`c`, `l` or `r`. Cells that line up in no way count as flush left."""
    edges = [(cell[0].left, cell[-1].right) for cell in cells]
    lefts, rights = zip(*edges, strict=True)
    centres = [(left + right) / 2 for left, right in edges]
    spreads = {
        "c": max(centres) - min(centres) - 0.1,
        "l": max(lefts) - min(lefts),
        "r": max(rights) - min(rights),
    }
    best = min(spreads, key=spreads.__getitem__)
    return best if spreads[best] < 2 * ALIGNED * size else "l"


def extent(line: AtomLine) -> tuple[float, float]:
    """Its top and bottom."""
    return bounds(line.atoms)[1::2]
