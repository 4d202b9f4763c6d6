"""Which lines are displayed formulas, and which of those belong together."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pagereader.blocks import Box
from pagereader.boxes import holds_centre
from pagereader.math.atoms import Atom, bounds
from pagereader.math.inline import OPERATIONS, ProseLine
from pagereader.math.rows import ALIGNED, QUAD, Term, alignment, extent, read_grid, read_terms
from pagereader.math.symbols import RELATIONS, SHORT_WORDS
from pagereader.math.tree import Grid, Row, Space, Symbol

NUMBER = re.compile(r"\((?:[A-Z]{1,3}[.‐]?)?\d{1,3}(?:[.‐]\d{1,3})*\.?[a-z]?′?\)|\([∗†⋆]+\)")
ITEM = re.compile(r"[∙∘−‐∗]$|\(?\w{1,3}\)$|\d+\.$|\[\d+\]$")
PROSE_WORDS = 4
LABEL_GLYPHS = 3  # Fewer are most likely a label in a figure.
NEARBY = 8  # Lines.
# In ems.
SET_APART = 1.4  # From one axis to the next. Lines of a paragraph are closer.
INDENTED = 2.2  # More than a paragraph's first line.
LINE_GAP = (0.6, 1.3)  # Between the inks of a display's lines: any, and those that a sign links.
COLUMNS_APART = 9
TABLE_REACH = 30


class Display:
    def __init__(self) -> None:
        self.lines: list[tuple[ProseLine, list[Term]]] = []
        self.number: list[Term] = []

    @property
    def atoms(self) -> list[Atom]:
        return [atom for _, terms in self.lines for term in terms for atom in term.atoms]

    def row(self) -> Row:
        (first, terms), *rest = self.lines
        if not rest:
            return read_terms(terms, first.line, True)
        columns = alignment([terms for _, terms in self.lines], first.size)
        cuts = self._cuts()
        if cuts is None and not self.number and columns != "c":
            grid = read_grid([line.line for line, _ in self.lines])
            if len(grid.columns) > 1 and all(len(line.terms) == len(terms) for line, terms in self.lines):
                return (grid,)
        if cuts is None and columns == "c":
            return (Grid(tuple((read_terms(terms, line.line, True),) for line, terms in self.lines)),)
        rows = [
            (read_terms(terms[:cut], line.line, True), _closed_up(read_terms(terms[cut:], line.line, True)))
            for (line, terms), cut in zip(self.lines, cuts or [0] * len(self.lines), strict=True)
        ]
        return (Grid(tuple(rows), "aligned"),)

    def _cuts(self) -> list[int] | None:
        """Where each line reaches a relation of the first, at which they are aligned."""
        first, terms = self.lines[0]
        later = [x for _, own in self.lines[1:] for x in _relations(own)]
        for x in sorted(_relations(terms), key=lambda x: -sum(abs(x - other) < 1 for other in later)):
            cuts = []
            for _, own in self.lines:
                cut = next((at for at, term in enumerate(own) if term.left > x - ALIGNED * first.size), None)
                if cut is None or (cut and abs(own[cut].left - x) > ALIGNED * first.size):
                    break
                cuts.append(cut)
            else:
                return cuts
        return None


def _closed_up(row: Row) -> Row:
    """Without the space that eqnarray leaves after the relation."""
    match row:
        case (Symbol(sign) as relation, Space(), *rest) if sign in RELATIONS:
            return (relation, *rest)
    return row


def spelt(terms: Sequence[Term]) -> str:
    return "".join(
        node.text for term in terms for atom in term.atoms for node in atom.row if hasattr(node, "text")
    )


def find_displays(lines: list[ProseLine], rules: list[Box], pictures: list[Box]) -> list[Display]:
    displays: list[Display] = []
    last, loose = None, list[Term]()
    for place, line in enumerate(lines):
        terms, number = _without_number(line) if line.spans or len(line.terms) < 10 else (line.terms, [])
        if not terms:
            if last and not last.number and _is_level(number, last):
                last.number = number
            else:
                loose = number
            continue
        if not line.spans or not _is_display(lines, place, terms, bool(number), rules, pictures):
            last, loose = None, []
            continue
        if not last or not _goes_on(last, line, terms, bool(number)):
            displays.append(last := Display())
        last.lines.append((line, terms))
        last.number = last.number or number
        if loose and not last.number and _is_level(loose, last):
            last.number, loose = loose, []
    return displays


def _without_number(line: ProseLine) -> tuple[list[Term], list[Term]]:
    terms = line.terms
    gaps = [at for at in range(1, len(terms)) if terms[at].left - terms[at - 1].right > 0.7 * line.size]
    if NUMBER.fullmatch(spelt(terms[(cut := gaps[-1] if gaps else 0) :])):
        return terms[:cut], terms[cut:]
    if gaps and NUMBER.fullmatch(spelt(terms[: gaps[0]])):
        return terms[gaps[0] :], terms[: gaps[0]]
    return terms, []


def _is_level(number: list[Term], display: Display) -> bool:
    _, top, _, bottom = bounds(display.atoms)
    return top - 1.5 * number[0].base.size < number[0].base.axis < bottom + 1.5 * number[0].base.size


def _goes_on(display: Display, line: ProseLine, terms: list[Term], is_numbered: bool) -> bool:
    last, before = display.lines[-1]
    if (is_numbered and display.number) or terms[0].left > before[-1].right + 2 * line.size:
        return False
    gap = (extent(line.line)[0] - extent(last.line)[1]) / line.size
    pitch = (line.line.main.axis - last.line.main.axis) / line.size
    is_linked = terms[0].base.text in RELATIONS or before[-1].base.text in OPERATIONS
    is_linked |= any(
        abs(x - other) < ALIGNED * line.size for x in _relations(before) for other in _relations(terms)
    )
    return pitch > 0 and (gap < LINE_GAP[is_linked] or pitch < 1.8)


def _relations(terms: list[Term]) -> list[float]:
    return [term.left for term in terms if term.base.text in RELATIONS]


def _is_display(
    lines: list[ProseLine],
    place: int,
    terms: list[Term],
    is_numbered: bool,
    rules: list[Box],
    pictures: list[Box],
) -> bool:
    line = lines[place]
    size, left, right = line.size, terms[0].left, terms[-1].right
    in_formulas = sum(
        len(atom.glyphs)
        for span in line.spans
        for term in line.terms[span.start : span.stop]
        for atom in term.atoms
    )
    if line.words > in_formulas:
        return False
    first_gap = next(
        (at for at in range(1, len(terms)) if terms[at].left - terms[at - 1].right > 0.3 * size), 0
    )
    if line.spans[0].start and not is_numbered and ITEM.match(spelt(terms[:first_gap])):
        return False
    nearby = lines[max(place - NEARBY, 0) : place] + lines[place + 1 : place + NEARBY]
    column = [other for other in nearby if other.line.left < right and other.line.right > left]
    prose = [other.line for other in column if other.words >= PROSE_WORDS]
    has_prose = any(abs(other.main.axis - line.line.main.axis) < 4 * size for other in prose)
    if _is_cell_or_label(line, terms, rules, pictures, has_prose or is_numbered):
        return False
    if is_numbered and (terms[0] is line.terms[0] or line.words == 0):
        return True
    pitches = [(other.line.main.axis - line.line.main.axis) / size for other in column if other.words]
    is_flush = any(abs(other.left - left) < 0.2 * size for other in prose)
    is_apart = not any(abs(pitch) < SET_APART for pitch in pitches)
    is_mostly_math = 4 * line.words <= in_formulas
    if is_flush and line.words > sum(term.base.text in SHORT_WORDS for term in terms):
        return False
    if is_apart and is_mostly_math and in_formulas >= LABEL_GLYPHS and _is_set_for_display(terms, size):
        return True
    if any(
        0 < line.line.main.axis - other.main.axis < 1.6 * size and left - other.left < INDENTED * size
        for other in prose
    ):
        return False  # The paragraph goes on.
    is_centred = any(
        abs(other.left + other.right - left - right) < size < left - other.left for other in prose
    )
    if in_formulas < LABEL_GLYPHS:
        return is_centred and not line.words
    if not line.words:
        return not is_flush or (is_apart and not any(0 < -pitch < SET_APART + 0.4 for pitch in pitches))
    is_indented = all(left - other.left > INDENTED * size for other in prose)
    return is_apart and not is_flush and (is_centred or (is_indented and is_mostly_math))


def _is_set_for_display(terms: list[Term], size: float) -> bool:
    """With a large operator or fraction, or a quad in it."""
    return any(
        term.base.is_centred and term.base.bottom - term.base.top > 1.7 * size for term in terms
    ) or any(other.left - one.right > QUAD * size for one, other in pairwise(terms) if one.base.text != ".")


def _is_cell_or_label(
    line: ProseLine, terms: list[Term], rules: list[Box], pictures: list[Box], has_prose: bool
) -> bool:
    """Two rules with prose between them are a frame."""
    left, right, y = terms[0].left, terms[-1].right, line.line.main.axis
    around = [rule for rule in rules if rule[0] < left + 1 and rule[2] > right - 1]
    for upper in (rule for rule in around if 0 < y - rule[1] < TABLE_REACH * line.size):
        alike = [rule[1] for rule in around if abs(rule[0] - upper[0]) + abs(rule[2] - upper[2]) < 2]
        if len(alike) > 1 + has_prose and max(alike) > y:
            return True
    if any(other.left - one.right > COLUMNS_APART * line.size for one, other in pairwise(terms)):
        return True
    if any(term.base.text in RELATIONS for term in terms):
        return False
    gaps = sum(
        other.left - one.right > QUAD * line.size for one, other in pairwise(terms) if one.base.text != ","
    )
    return gaps > line.words or any(holds_centre(box, (left, y, right, y), line.size) for box in pictures)
