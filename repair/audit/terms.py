"""Formulas, and the plain text between them, as symbols that can be compared."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from pagereader.markdown.extents import Extent, blank_out
from pagereader.markdown.math import find_math
from pagereader.math.parsing import LatexError, parse_latex
from pagereader.math.symbols import ACCENTS
from pagereader.math.tree import leaves

_NUMBER = r"\(\s*(?:[A-Z]\s*\.?\s*)?\d[\d. -]{0,8}[a-z]?\s*\)"
_NUMBER_AFTER = re.compile(rf"(?:\s*{_NUMBER})+(?=[ \t]*(?:\n|\Z))")
_NUMBER_BEFORE = re.compile(rf"(?:^|(?<=\n)){_NUMBER}\s*\Z")
_EQUATION_NUMBER = re.compile(
    rf"\A{_NUMBER}\s*|(?:\s*{_NUMBER})+\Z|\\(?:tag|label)\*?\{{[^{{}}]*\}}|"
    rf"(?:\\q?quad|\\hfill|\\eqno|&|\\ |~)\s*(?:\\\w+\s*\{{\s*{_NUMBER}\s*\}}|{_NUMBER})"
    r"(?=\s*(?:\\\\|\\end|\\\]|\$))"
)
_PLAIN = re.compile(
    r"""<(?P<script>su[bp])>(?P<inside>[^<>]*)</su[bp]>
    | (?P<markup>^[ \t]*(?:[-+>]|\#+)\ |</?[a-z][^<>]*>|\]\([^()\s]*\)|[*_`]|(?<=\s)\|(?=\s)|^\|)
    | &\#?\w+; | (?:\.\ ?){3} | \\[A-Za-z]+ | \\?[^\w\s] | \d+(?:[.,]\d+)* | [^\W_]+""",
    re.VERBOSE | re.MULTILINE,
)
_RESERVED = re.compile(r"[{}$&#%_]")
STOPS = frozenset(".,;:")


class Sign(NamedTuple):
    text: str
    path: tuple[str, ...] = ()
    """The scripts, fractions and the like that it stands in."""
    face: str | None = None
    """None in plain text, which has other ways to mark one."""

    @property
    def unadorned(self) -> tuple[str, tuple[str, ...]]:
        """Without its face and accents, which the reader may miss."""
        return self.text, tuple(place for place in self.path if place not in ACCENTS)

    def agrees_with(self, other: "Sign") -> bool:
        is_same_face = self.face == other.face or self.face is None or other.face is None
        return self[:2] == other[:2] and is_same_face


class Term(NamedTuple):
    """A formula with its number, or a word or a sign of plain text."""

    extent: Extent
    signs: tuple[Sign, ...]
    is_formula: bool
    error: str = ""
    """Why its LaTeX does not parse."""


def numbered_formulas(text: str) -> list[Extent]:
    """Each displayed one with the number that stands beside it."""
    extents: list[Extent] = []
    for start, end in find_math(text):
        if text.startswith(("\\[", "$$", "\\begin"), start):
            floor = max(start - 20, extents[-1][1] if extents else 0)
            before, after = _NUMBER_BEFORE.search(text, floor, start), _NUMBER_AFTER.match(text, end)
            start, end = before.start() if before else start, after.end() if after else end
        extents.append((start, end))
    return extents


def equation_numbers(formula: str) -> list[Extent]:
    """Inside its delimiters or beside them."""
    return [found.span() for found in _EQUATION_NUMBER.finditer(formula)]


def terms(text: str, formulas: Sequence[Extent], start: int, end: int) -> Iterator[Term]:
    """Those from `start` to `end`, where `formulas` lie. Punctuation is none."""
    for extent in [*formulas, (end, end)]:
        for found in _PLAIN.finditer(text, start, extent[0]):
            if not found["markup"] and (term := Term(found.span(), *_plain(found))).signs:
                yield term
        if extent[0] < extent[1]:
            yield Term(extent, *_formula(text[slice(*extent)]))
        start = extent[1]


def _plain(found: re.Match[str]) -> tuple[tuple[Sign, ...], bool, str]:
    written = html.unescape(found["inside"] if found["script"] else found[0])
    if re.match(r"\\[A-Za-z()\[\]]|\$", written):
        return (Sign(written),), False, "its delimiters have no partners"
    latex = _RESERVED.sub(r"\\\g<0>", unicodedata.normalize("NFC", written).replace("\\", ""))
    signs, error = _signs({"sup": f"^{{{latex}}}", "sub": f"_{{{latex}}}"}.get(found["script"], latex))
    return (Sign(written),) if error else tuple(Sign(*sign[:2]) for sign in signs), False, ""


def _formula(written: str) -> tuple[tuple[Sign, ...], bool, str]:
    signs, error = _signs(blank_out(written, equation_numbers(written), " "))
    return signs, True, error


@lru_cache(maxsize=4096)
def _signs(latex: str) -> tuple[tuple[Sign, ...], str]:
    try:
        signs = [Sign(symbol.text, path, symbol.face) for path, symbol in leaves(parse_latex(latex))]
    except LatexError as error:
        return (Sign(latex),), str(error)
    # A stop may be the sentence's, and so stand inside the formula or after it.
    around = zip([Sign(""), *signs], signs, [*signs[1:], Sign("")], strict=False)
    return tuple(
        sign
        for before, sign, after in around
        if sign.text not in STOPS or (sign.text == "." and before.text.isdigit() and after.text.isdigit())
    ), ""
