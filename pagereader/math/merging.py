"""Browsers draw scripts and operators after the rest of their line. This puts them where they stand."""

from itertools import pairwise

from pagereader.math.atoms import TOUCHING, Atom
from pagereader.math.rows import ON_AXIS, SMALLER, AtomLine, split_lines

REACH = 0.6  # Ems. No gutter is as narrow.
MAX_PAIRS = 100_000  # A page with more is a table or a chart.


def merge_fragments(lines: list[AtomLine]) -> list[AtomLine]:
    fragments = [line for line in lines if not any(len(atom.text) > 3 for atom in line.atoms)]
    if len(fragments) * len(lines) > MAX_PAIRS:
        return lines
    groups = {line: [line] for line in lines}
    for fragment in fragments:
        for other in lines:
            if _adjoins(fragment, other) and groups[fragment] is not groups[other]:
                group = groups[other] + groups[fragment]
                groups.update(dict.fromkeys(group, group))
    merged: list[AtomLine] = []
    taken: set[AtomLine] = set()
    for line in lines:
        if line not in taken:
            whole = _as_one(groups[line]) if len(groups[line]) > 1 else None
            merged.append(whole or line)
            taken.update(groups[line] if whole else ())
    return merged


def _adjoins(fragment: AtomLine, other: AtomLine) -> bool:
    size, offset = other.main.size, abs(fragment.main.axis - other.main.axis)
    if offset > 0.7 * size or max(fragment.left - other.right, other.left - fragment.right) > REACH * size:
        return False
    return offset < ON_AXIS * size or fragment.main.size < SMALLER * size


def _as_one(fragments: list[AtomLine]) -> AtomLine | None:
    """None unless they make one line with a formula in it, with nothing drawn over anything else."""
    pieces: list[list[Atom]] = []
    for line in fragments:
        right = float("-inf")
        for term in line.terms():
            if term.left - right > TOUCHING * line.main.size:
                pieces.append([])
            pieces[-1] += term.atoms
            right = term.right
    atoms = [atom for piece in sorted(pieces, key=lambda piece: piece[0].left) for atom in piece]
    whole, *rest = split_lines(atoms)
    bases = [term.base for term in whole.terms()]
    is_clear = all(one.centre < other.left for one, other in pairwise(bases))
    return whole if is_clear and not rest and any(atom.is_math or atom.is_italic for atom in atoms) else None
