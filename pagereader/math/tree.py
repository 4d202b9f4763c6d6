"""The formula tree. A formula is a `Row` of nodes, and equal trees are equal values."""

from collections.abc import Iterator
from typing import Literal, TypeAlias

import msgspec

Face = Literal["", "upright", "bold", "bold_italic", "blackboard", "script", "fraktur", "sans", "typewriter"]
"""Empty for what LaTeX sets unasked: italic letters, and upright digits and signs."""


class Symbol(msgspec.Struct, frozen=True):
    text: str
    """One character."""
    face: Face = ""
    height: int = 0
    """A delimiter's, from 1 for `\\big` to 4 for `\\Bigg`, or more."""


class Scripts(msgspec.Struct, frozen=True):
    """They belong to what stands before them. An operator's limits and a prime are scripts too."""

    below: "Row" = ()
    above: "Row" = ()


class Fraction(msgspec.Struct, frozen=True):
    above: "Row"
    below: "Row"
    is_small: bool = False
    """Set smaller than a display's would be."""


class Root(msgspec.Struct, frozen=True):
    body: "Row"
    degree: "Row" = ()


class Accent(msgspec.Struct, frozen=True):
    """A mark, bar or brace over or under its body."""

    command: str
    body: "Row"


class Stack(msgspec.Struct, frozen=True):
    """Something set right over or under a body that takes no limits by itself."""

    body: "Row"
    below: "Row" = ()
    above: "Row" = ()


class Grid(msgspec.Struct, frozen=True):
    """A matrix, cases or several lines. Its delimiters are the symbols beside it."""

    rows: "tuple[tuple[Row, ...], ...]"
    columns: str = ""
    """`l`, `c` or `r` for each column, or `aligned`."""


class Space(msgspec.Struct, frozen=True):
    quads: int = 0
    """0 for a space between words, or a thin one."""
    is_thin: bool = False


Node: TypeAlias = Symbol | Scripts | Fraction | Root | Accent | Stack | Grid | Space
Row: TypeAlias = tuple[Node, ...]


def parts(node: Node) -> list[tuple[str, Row]]:
    """The rows inside a node in reading order, each with the name of its place."""
    match node:
        case Scripts(below, above):
            return [("subscript", below), ("superscript", above)]
        case Fraction(above, below):
            return [("numerator", above), ("denominator", below)]
        case Root(body, degree):
            return [("degree", degree), ("root", body)]
        case Accent(command, body):
            return [(command, body)]
        case Stack(body, below, above):
            return [("stack", body), ("subscript", below), ("superscript", above)]
        case Grid(rows):
            return [(f"cell {y},{x}", cell) for y, row in enumerate(rows, 1) for x, cell in enumerate(row, 1)]
    return []


def leaves(row: Row, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Symbol]]:
    """Each symbol in reading order, after the places that lead to it, such as a numerator."""
    for node in row:
        if isinstance(node, Symbol):
            yield path, node
        for place, inner in parts(node):
            yield from leaves(inner, (*path, place))
