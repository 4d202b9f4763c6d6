"""Any engine's LaTeX as a formula tree."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache

from pagereader.math.canonical import canonical
from pagereader.math.symbols import ACCENTS, FACES, FUNCTIONS, NEGATION, SIGNS, negated, symbol_of
from pagereader.math.tree import Accent, Face, Fraction, Grid, Node, Root, Row, Scripts, Stack, Symbol

DEEPEST = 60  # Groups inside groups. Real formulas reach about ten.
_DELIMITED = re.compile(r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$", re.DOTALL)
_LENGTH = r"\s*-?\s*[\d.][\d.\s]*(?:p\s*t|e\s*[mx]|m\s*[um]|c\s*m|i\s*n)\s*"
_TOKEN = re.compile(
    rf"""\s+ | \\(?:[mh]?kern|[mhv]skip|raise|lower){_LENGTH} | \\[\s,;:!>/-] | ~
    | (\\\\)\*?(?:\[{_LENGTH}\])?
    | (\\(?:begin|end))\s*\{{\s*([A-Za-z]+)\*?\s*\}}
    | (\\[A-Za-z]+)(?:(?<=operatorname)\s*\*|(?<=space)\*|(?<=tag)\*)?
    | (\\?.)""",
    re.VERBOSE | re.DOTALL,
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_INVISIBLE = _words("""
    quad qquad enskip enspace thinspace medspace thickspace negthinspace space nobreakspace hfill displaystyle
    textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag hline hdashline strut mathstrut
    allowbreak nobreak relax protect tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge
    mathop mathbin mathrel mathord mathopen mathclose mathpunct mathinner boxed ensuremath mathclap mathllap
    mathrlap rlap llap vcenter lefteqn shoveleft shoveright""")
_INVISIBLE_ARGUMENT = _words(
    "tag label hspace vspace mspace phantom hphantom vphantom color textcolor cline noalign raisebox"
)
_SIZES = re.compile(r"middle|[bB]igg?[lrm]?")
_FACE_COMMANDS: dict[str, Face] = {
    **{command: face for face, command in FACES.items()},
    **dict.fromkeys(_words("text textrm textup textnormal textsc mbox hbox fbox operatorname"), "upright"),
    **dict.fromkeys(_words("mathit mathnormal textit emph"), ""),
    **dict.fromkeys(_words("textbf bold symbf"), "bold"),
    **dict.fromkeys(_words("bm pmb mathbfit"), "bold_italic"),
    **dict.fromkeys(_words("Bbb mathbbm mathds"), "blackboard"),
    "mathscr": "script", "frak": "fraktur", "textsf": "sans", "texttt": "typewriter",
}  # fmt: skip
_FACE_SWITCHES: dict[str, Face] = {
    "rm": "upright", "it": "", "mit": "", "sl": "", "bf": "bold", "boldmath": "bold_italic",
    "cal": "script", "sf": "sans", "tt": "typewriter",
}  # fmt: skip
_FENCES = {
    "pmatrix": "()", "bmatrix": "[]", "Bmatrix": "{}", "vmatrix": "||", "Vmatrix": "‖‖",
    "cases": "{ ", "dcases": "{ ", "rcases": " }", "choose": "()", "brack": "[]", "brace": "{}",
}  # fmt: skip
_WITH_COLUMNS = _words("array subarray tabular alignat alignedat")
_ENVIRONMENTS = _WITH_COLUMNS | _words(
    "matrix smallmatrix equation displaymath align aligned flalign split gather gathered multline eqnarray"
)
_INFIX = _words(r"\over \atop \choose \brack \brace")
_CELL_ENDS = _words(r"& \\ \cr")
_SCRIPT_CHARACTERS = {"<super>": "^", "<sub>": "_"}


class LatexError(ValueError):
    """The message says what does not parse."""


@lru_cache(maxsize=1024)  # The reader checks its LaTeX, and the audit then reads the same.
def parse_latex(latex: str) -> Row:
    """The canonical tree, so that two spellings of one formula are equal. Delimiters may stand around it."""
    if found := _DELIMITED.fullmatch(latex.strip()):
        latex = found[found.lastindex or 0]
    return canonical(_Parser(latex).lines("", ""))


def _tokens(latex: str) -> list[str]:
    found = _TOKEN.findall(unicodedata.normalize("NFC", latex))
    tokens = [
        token
        for line_break, edge, environment, command, other in found
        if (token := other or command or line_break or (edge and f"{edge} {environment}"))
    ]
    return tokens if latex.isascii() else [part for token in tokens for part in _as_script(token)]


def _as_script(token: str) -> list[str]:
    """² is ^ and 2."""
    form, _, plain = unicodedata.decomposition(token[0]).partition(" ")
    is_script = form in _SCRIPT_CHARACTERS and " " not in plain
    return [_SCRIPT_CHARACTERS[form], chr(int(plain, 16))] if is_script else [token]


def _spelt(word: str, face: Face = "upright") -> Row:
    return tuple(Symbol(letter, face) for letter in word if letter != " ")


def _fenced(name: str, grid: Grid) -> Row:
    fence = _FENCES.get(name, "  ")
    return (*_spelt(fence[0], ""), grid, *_spelt(fence[1], ""))


class _Parser:
    def __init__(self, latex: str) -> None:
        self._ahead = ["", *reversed(_tokens(latex))]
        self._depth = 0

    def lines(self, face: Face, end: str) -> Row:
        """All up to `end`, which is taken too."""
        grid = self._grid(face, end)
        return grid.rows[0][0] if [*map(len, grid.rows)] == [1] else (grid,)

    def _grid(self, face: Face, end: str) -> Grid:
        rows: list[list[Row]] = [[]]
        while True:
            rows[-1].append(self._row(face, {end, *_CELL_ENDS}))
            if (token := self._ahead.pop()) == end:
                return Grid(tuple(map(tuple, rows[:-1] if rows[1:] and rows[-1] == [()] else rows)))
            if token != "&":
                rows.append([])

    def _row(self, face: Face, ends: Collection[str]) -> Row:
        nodes: list[Node] = []
        while (token := self._ahead[-1]) not in ends:
            if not token:
                raise LatexError(f"{min(set(ends) - _CELL_ENDS)} is missing")
            if token in _INFIX:
                self._ahead.pop()
                above, below = tuple(nodes), self._row(face, {*ends, *_INFIX})
                stacked = _fenced(token[1:], Grid(((above,), (below,))))
                nodes = [Fraction(above, below)] if token == r"\over" else [*stacked]
            elif token[0] == "\\" and token[1:] in _FACE_SWITCHES:
                face = _FACE_SWITCHES[self._ahead.pop()[1:]]
            else:
                nodes += self._next(face)
        return tuple(nodes)

    def _next(self, face: Face) -> Row:
        """One symbol, group, script or command, as an argument is."""
        if not self._ahead[-1]:
            raise LatexError("an argument is missing at the end")
        if self._depth > DEEPEST:
            raise LatexError("it is nested too deeply")
        self._depth += 1
        row = self._read(self._ahead.pop(), face)
        self._depth -= 1
        return row

    def _read(self, token: str, face: Face) -> Row:
        if token.isalnum() and token.isascii():
            return (Symbol(token, face),)
        if token == "{":
            return self.lines(face, "}")
        if token in ("^", r"\sp"):
            return (Scripts(above=self._next(face)),)
        if token in ("_", r"\sb"):
            return (Scripts(below=self._next(face)),)
        if token in ("}", r"\right", *_CELL_ENDS) or token.startswith(r"\end "):
            raise LatexError(f"{token} is out of place")
        if token in ("$", r"\(", r"\)"):  # Math inside \text.
            return ()
        if token[0] == "\\":
            return self._command(token[1:], face)
        symbol = symbol_of(token)
        if primes := {"′": 1, "″": 2, "‴": 3}.get(symbol.text):
            return (Scripts(above=(Symbol("′"),) * primes),)
        return (Symbol(symbol.text, symbol.face or face),)

    def _command(self, name: str, face: Face) -> Row:
        if name in SIGNS:
            return (Symbol(SIGNS[name], face),)
        if name in FUNCTIONS:
            return _spelt(name)
        if name in _FACE_COMMANDS:
            return self._next(_FACE_COMMANDS[name] if face != "bold_italic" or name != "mathrm" else "bold")
        if name in ACCENTS:
            return (Accent(name, self._next(face)),)
        if name in _INVISIBLE_ARGUMENT:
            self._skip_argument()
        if name in _INVISIBLE or name in _INVISIBLE_ARGUMENT:
            return ()
        if name.startswith("begin "):
            return self._environment(name.removeprefix("begin "), face)
        if _SIZES.fullmatch(name):
            return self._delimiter()
        return self._structure(name, face) or self._shorthand(name, face)

    def _structure(self, name: str, face: Face) -> Row:
        match name:
            case "frac" | "dfrac" | "tfrac" | "cfrac":
                return (Fraction(self._next(face), self._next(face)),)
            case "binom" | "dbinom" | "tbinom":
                return _fenced("choose", Grid(((self._next(face),), (self._next(face),))))
            case "sqrt":
                degree = self._optional(face)
                return (Root(self._next(face), degree),)
            case "overset" | "stackrel" | "underset":
                label, body = self._next(face), self._next(face)
                return (Stack(body, below=label) if name == "underset" else Stack(body, above=label),)
            case "left":
                return (*self._delimiter(), *self.lines(face, r"\right"), *self._delimiter(), Scripts())
            case _ if name[:1] == "x" and name[1:] in SIGNS:
                return (Stack((Symbol(SIGNS[name[1:]]),), self._optional(face), self._next(face)),)
        return ()

    def _shorthand(self, name: str, face: Face) -> Row:
        match name:
            case "not":
                struck = self._next(face)
                sign = struck and isinstance(struck[0], Symbol) and negated(struck[0].text)
                return (Symbol(sign), *struck[1:]) if sign else (Symbol(NEGATION), *struck)
            case "mod" | "bmod":
                return _spelt("mod")
            case "argmax" | "argmin":
                return _spelt(name)
            case "varlimsup" | "varliminf":
                return (Accent("overline" if name == "varlimsup" else "underline", _spelt("lim")),)
            case "pmod":
                return (*_spelt("(mod"), *self._next(face), Symbol(")"))
            case "substack" | "smash":
                self._optional(face)
                return self._next(face)
            case "degree":
                return (Symbol("°"),)
        return (_rare_symbol(name),)

    def _environment(self, name: str, face: Face) -> Row:
        if name not in _ENVIRONMENTS and name not in _FENCES:
            raise LatexError(f"the environment {name} is unknown")
        if name in _WITH_COLUMNS:
            self._optional(face)
            self._skip_argument()
        grid = self._grid(face, rf"\end {name}")
        return grid.rows[0][0] if name.startswith("equation") and len(grid.rows) == 1 else _fenced(name, grid)

    def _delimiter(self) -> Row:
        sign = self._next("")
        if not (sign and isinstance(sign[0], Symbol)) or sign[0].text.isalnum() or sign[0].text in "+−=,":
            raise LatexError("a delimiter is missing")
        angles: dict[Row, Row] = {(Symbol("<"),): (Symbol("⟨"),), (Symbol(">"),): (Symbol("⟩"),)}
        return () if sign == (Symbol("."),) else angles.get(sign, sign)

    def _optional(self, face: Face) -> Row:
        if self._ahead[-1] != "[":
            return ()
        self._ahead.pop()
        return self.lines(face, "]")

    def _skip_argument(self) -> None:
        depth = 0
        while token := self._ahead.pop():
            if (depth := depth + (token == "{") - (token == "}")) <= 0:
                return
        raise LatexError("} is missing")


def _rare_symbol(name: str) -> Symbol:
    from latex2mathml.symbols_parser import convert_symbol  # Its table takes 20 ms to load.

    if not (code := name and convert_symbol(f"\\{name}")):
        raise LatexError(f"the command \\{name} is unknown")
    return symbol_of(chr(int(code, 16)))
