"""A formula tree as the LaTeX that a person would write."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from pagereader.math.symbols import (
    BARS,
    BINARY,
    CLOSING,
    COMMANDS,
    FACES,
    FUNCTIONS,
    NEGATED,
    NEGATION,
    OPENING,
    OPERATORS,
    RELATIONS,
)
from pagereader.math.tree import Accent, Fraction, Grid, Node, Root, Row, Scripts, Space, Stack, Symbol

_PLAIN = {
    "−": "-",
    "∗": "*",
    "°": r"^\circ",
    NEGATION: r"\not",
    "‐": r"\text{-}",
    "“": r"\text{“}",
    "”": r"\text{”}",
}
_MATRICES = {"()": "pmatrix", "[]": "bmatrix", "{}": "Bmatrix", "||": "vmatrix", "‖‖": "Vmatrix"}
_SIZES = ("", r"\big", r"\Big", r"\bigg", r"\Bigg")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_BEFORE_A_TERM = RELATIONS | OPENING | BINARY | {","}
_FUNCTION = re.compile("|".join(sorted(FUNCTIONS, key=len, reverse=True)))
_PRIME = Symbol("′")


def write_latex(row: Row) -> str:
    """Without delimiters, on one line."""
    return _write(row, True)


def _write(row: Row, with_spaces: bool = False) -> str:
    """Relations and signs get spaces around them only `with_spaces`, which a script is not."""
    return _joined(_pieces(row, with_spaces))


def _joined(pieces: Iterable[str]) -> str:
    text = ""
    for piece in pieces:
        if piece[:1] in ("_", "^", "'") and not text.endswith("\\ "):
            text = text.rstrip(" ")
        is_glued = piece[:1].isalnum() and text[-1:].isalpha() and _ENDS_IN_COMMAND.search(text[-24:])
        text += " " + piece if is_glued else piece.lstrip(" ") if text[-1:] in " " else piece
    return text[:-1] if text.endswith(" ") and not text.endswith("\\ ") else text


def _pieces(row: Row, with_spaces: bool) -> Iterator[str]:
    has_grid = any(isinstance(node, Grid) for node in row)
    pairs = _paired(row) if any(isinstance(node, Symbol) and node.height for node in row) else {}
    place, is_named = 0, False
    while place < len(row):
        node, before, taken = row[place], row[place - 1] if place else None, 1
        if fenced := has_grid and _fenced_grid(row[place : place + 3]):
            text, taken = fenced
        elif isinstance(node, Space) and not node.quads and is_named:
            text = ""  # LaTeX spaces a function's name itself.
        elif isinstance(node, Symbol) and node.face and not node.height:
            text, taken = _lettering(row, place)
        elif isinstance(node, Symbol):
            text = (pairs.get(place) or _SIZES[min(node.height, 4)]) + _sign(node.text)
            is_assignment = node.text == ":" and row[place + 1 : place + 2] == (Symbol("="),)
            text = " :" if is_assignment else _spaced(text, node.text, before) if with_spaces else text
        else:
            is_loose = isinstance(node, Scripts) and (before is None or isinstance(before, Scripts | Space))
            text = "{}" * is_loose + _structure(node, with_spaces)
        is_named = text[1:] in FUNCTIONS
        yield text
        place += taken


def _sign(sign: str) -> str:
    if sign in NEGATED and sign not in COMMANDS:
        return r"\not" + _sign(unicodedata.normalize("NFD", sign)[0])
    return _PLAIN.get(sign) or (f"\\{COMMANDS[sign]}" if sign in COMMANDS else sign)


def _spaced(text: str, sign: str, before: Node | None) -> str:
    follows_term = before is not None and not (isinstance(before, Symbol) and before.text in _BEFORE_A_TERM)
    if sign == "=" and before == Symbol(":"):
        return f"{text} "
    if sign in RELATIONS or (sign in BINARY and follows_term):
        return f" {text} "
    return f"{text} " if sign in ",;" else text


def _paired(row: Row) -> dict[int, str]:
    """`\\left` and `\\right` for the tall delimiters that hold something tall between them."""
    pairs, opened = dict[int, str](), list[tuple[int, Symbol]]()
    place = 0
    while place < len(row):
        node, fenced = row[place], _fenced_grid(row[place : place + 3])
        if isinstance(node, Symbol) and node.height and not fenced:
            first, opening = opened[-1] if opened else (0, Symbol(""))
            if opening.height == node.height and (node.text in CLOSING or node.text == opening.text in BARS):
                opened.pop()
                if node.height > 4 or any(map(_is_tall, row[first + 1 : place])):
                    pairs |= {first: r"\left", place: r"\right"}
            elif node.text in OPENING | BARS:
                opened.append((place, node))
        place += fenced[1] if fenced else 1
    return pairs


def _is_tall(node: Node) -> bool:
    if isinstance(node, Symbol):
        return node.text in OPERATORS or node.height > 0
    return not isinstance(node, Space)


def _fenced_grid(nodes: Row) -> tuple[str, int] | None:
    """A matrix, a binomial or cases that the nodes begin with, and how many of them it takes."""
    match nodes:
        case (Symbol(opening), Grid() as grid, Symbol(closing)) if opening + closing in _MATRICES:
            if opening == "(" and [*map(len, grid.rows)] == [1, 1]:
                return r"\binom" + "".join(_group(cell) for (cell,) in grid.rows), 3
            if set(grid.columns) <= {"c"}:
                return _environment(_MATRICES[opening + closing], grid), 3
            return rf"\left{_sign(opening)} {_grid(grid)} \right{_sign(closing)}", 3
        case (Symbol("{"), Grid() as grid, *_):
            if max(map(len, grid.rows), default=0) <= 2 and "r" not in grid.columns:
                return _environment("cases", grid), 2
            return rf"\left\{{ {_grid(grid)} \right.", 2
        case (Grid() as grid, Symbol("}"), *_):
            return rf"\left. {_grid(grid)} \right\}}", 2
    return None


def _lettering(row: Row, first: int) -> tuple[str, int]:
    """The symbols of one face from `first` on, with the spaces between words, and how many they are."""
    head = row[first]
    assert isinstance(head, Symbol)
    signs = []
    for node in row[first:]:
        if isinstance(node, Symbol) and node.face == head.face and not node.height:
            signs.append(node.text)
        elif node == Space() and head.face == "upright" and "".join(signs) not in FUNCTIONS:
            signs.append(" ")
        else:
            break
    text = "".join(signs)
    if head.face == "upright" and "".join(names := _FUNCTION.findall(text)) == text:
        return f"\\{names[0]}", len(names[0])  # As in log log n, the next may follow with no space.
    if head.face == "upright" and (" " in text or not text.isascii()) and not set(text) & set(COMMANDS):
        return rf"\text{{{text.replace('−', '-')}}}", len(signs)
    return f"\\{FACES[head.face]}{{{_joined(map(_sign, signs))}}}", len(signs)


def _structure(node: Node, with_spaces: bool) -> str:
    match node:
        case Scripts(below, above):
            primes = "'" * len(above) if set(above) == {_PRIME} else ""
            return primes + _script("_", below) + _script("^", () if primes else above)
        case Fraction(above, below, is_small):
            return (
                (r"\tfrac" if is_small else r"\frac")
                + _group(above, with_spaces)
                + _group(below, with_spaces)
            )
        case Root(body, degree):
            index = _write(degree)
            index = f"{{{index}}}" if "]" in index else index
            return r"\sqrt" + f"[{index}]" * bool(index) + _group(body, with_spaces)
        case Accent(command, body):
            return f"\\{command}{_group(body, with_spaces)}"
        case Stack():
            return _stack(node)
        case Grid():
            return _grid(node)
        case Space(quads) if quads:
            return r" \qquad " * (quads // 2) + r" \quad " * (quads % 2)
        case Space(is_thin=True):
            return r"\,"
    return "\\ "


def _stack(stack: Stack) -> str:
    if stack.body in ((Symbol("⟶"),), (Symbol("⟵"),)):
        way = "right" if stack.body == (Symbol("⟶"),) else "left"
        return rf" \x{way}arrow" + f"[{_group(stack.below)}]" * bool(stack.below) + _group(stack.above) + " "
    text = _write(stack.body)
    for command, label in (("underset", stack.below), ("overset", stack.above)):
        text = rf"\{command}{_group(label)}{{{text}}}" if label else text
    return text


def _group(row: Row, with_spaces: bool = False) -> str:
    return f"{{{_write(row, with_spaces)}}}"


def _script(mark: str, row: Row) -> str:
    match row:
        case (Grid(rows),) if all(len(cells) == 1 for cells in rows):
            return mark + r"{\substack{" + r" \\ ".join(_cell(cell) for (cell,) in rows) + "}}"
    text = _write(row)
    return text and mark + (text if len(text) == 1 else f"{{{text}}}")


def _grid(grid: Grid) -> str:
    width = max(map(len, grid.rows), default=1)
    if grid.columns == "aligned":
        return _environment("aligned", grid)
    if set(grid.columns) <= {"c"}:
        return _environment("gathered" if width == 1 else "matrix", grid)
    return _environment("array", grid, f"{{{grid.columns}}}")


def _environment(name: str, grid: Grid, columns: str = "") -> str:
    lines = r" \\ ".join(" & ".join(map(_cell, cells)).strip() for cells in grid.rows)
    return rf"\begin{{{name}}}{columns} {lines} \end{{{name}}}"


def _cell(row: Row) -> str:
    text = _write(row, True)
    return "{}" + text if text[:1] in ("[", "*") else text  # After \\ these would be its options.
