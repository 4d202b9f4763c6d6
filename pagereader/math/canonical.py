"""One tree for all the ways to set a formula."""

from pagereader.math.symbols import BARS, CLOSING, OPENING, RELATIONS, WIDE_ACCENTS
from pagereader.math.tree import Accent, Face, Fraction, Grid, Node, Root, Row, Scripts, Stack, Symbol

_SAME_MEANING = dict(zip("∣∖⋯⌀⟶⟵⟷⟹⟸⟺⟼⩽⩾≦≧ϵϕϑϱϰ◃▹ο‐ıȷ⨿“”", '|\\…∅→←↔⇒⇐⇔↦≤≥≤≥εφθρκ⊲⊳o−ij∐""', strict=True))
_SPELT_OUT = {
    "‖": "||",
    "∥": "||",
    "≔": ":=",
    "≕": "=:",
    "∬": "∫∫",
    "∭": "∫∫∫",
    "≪": "<<",
    "≫": ">>",
    "⋘": "<<<",
    "⋙": ">>>",
}
_BUILT_UP: dict[str, Row] = {
    "°": (Scripts(above=(Symbol("∘"),)),),
    "≜": (Symbol("="), Scripts(above=(Symbol("△"),))),
    "≐": (Accent("dot", (Symbol("="),)),),
    "⊮": (Symbol("1", "blackboard"),),  # AMS's font prints this for \mathbb{1}.
}
_AS_ACCENT = {"∘": "mathring", "→": "vec", "←": "overleftarrow", "↔": "overleftrightarrow", "∼": "tilde"}
_MEANINGFUL_FACES: dict[Face, Face] = {
    "bold": "bold",
    "bold_italic": "bold",
    "blackboard": "blackboard",
    "script": "script",
    "fraktur": "fraktur",
}
_NARROW = {wide: narrow for narrow, wide in WIDE_ACCENTS.items()}
_ELLIPSES = [Symbol(".")] * 3, [Symbol("⋅")] * 3
_CHANGING = frozenset([*_SAME_MEANING, *_SPELT_OUT, *_BUILT_UP, ".", "⋅"])


def canonical(row: Row) -> Row:
    """Without spaces, sizes, line breaks and the slant of letters. Stacks become scripts."""
    nodes: list[Node] = []
    for place, node in enumerate(row):
        if isinstance(node, Symbol) and not (node.face or node.height or node.text in _CHANGING):
            nodes.append(node)
            continue
        for plain in _lines(node, nodes, row[place + 1 :]) if isinstance(node, Grid) else _plain(node):
            if isinstance(plain, Scripts) and nodes and isinstance(last := nodes[-1], Scripts):
                nodes[-1] = Scripts(last.below + plain.below, last.above + plain.above)
            elif not isinstance(plain, Scripts) or plain.below or plain.above:
                nodes.append(plain)
            if isinstance(plain, Symbol) and plain.text in ".⋅" and nodes[-3:] in _ELLIPSES:
                nodes[-3:] = [Symbol("…")]
    return tuple(nodes)


def _plain(node: Node) -> Row:
    match node:
        case Symbol(text) if text in _BUILT_UP:
            return _BUILT_UP[text]
        case Symbol(text, face):
            face = _MEANINGFUL_FACES.get(face, "") if text.isalnum() else ""
            return tuple(Symbol(sign, face) for sign in _SPELT_OUT.get(text, _SAME_MEANING.get(text, text)))
        case Scripts(below, above):
            return (Scripts(_script(below), _script(above)),)
        case Fraction(above, below):
            return (Fraction(canonical(above), canonical(below)),)
        case Root(body, degree):
            return (Root(canonical(body), canonical(degree)),)
        case Stack():
            return canonical(_unstacked(node))
        case Accent(command, body):
            body, command = canonical(body), _NARROW.get(command, command)
            if len(body) == 2 and isinstance(body[1], Scripts):  # People write \hat{x_i} for \hat{x}_i.
                return Accent(command, body[:1]), body[1]
            return (Accent(command, body),)
    return ()


def _unstacked(stack: Stack) -> Row:
    match stack:
        case Stack((Symbol("="),), (), (Symbol("Δ"),)):
            return (Symbol("≜"),)
        case Stack((Symbol(letter),), (), (Symbol(mark),)) if mark in _AS_ACCENT and letter not in RELATIONS:
            return (Accent(_AS_ACCENT[mark], stack.body),)
    return (*stack.body, Scripts(stack.below, stack.above))


def _script(row: Row) -> Row:
    """People write x_{_p} for a smaller p, and x^{'} for x'."""
    match row := canonical(row):
        case (Scripts(below, above),) if not (below and above):
            return below or above
    return row


def _lines(grid: Grid, before: list[Node], after: Row) -> Row:
    """Only a grid with a delimiter is a matrix or cases. Any other is a formula broken into lines."""
    opening = before[-1].text if before and isinstance(before[-1], Symbol) else ""
    closing = after[0].text if after and isinstance(after[0], Symbol) else ""
    lines = [canonical(sum(cells, ())) for cells in grid.rows]
    if [*map(len, grid.rows)] == [1]:
        return lines[0]
    if opening == "{" or (closing == "}" and opening not in OPENING):
        return (Grid(tuple((line,) for line in lines)),)
    if opening in OPENING | BARS or closing in CLOSING:
        return (Grid(tuple(_without_empty_end(tuple(map(canonical, cells))) for cells in grid.rows)),)
    return sum(lines, ())


def _without_empty_end(cells: tuple[Row, ...]) -> tuple[Row, ...]:
    while cells and not cells[-1]:
        cells = cells[:-1]
    return cells
