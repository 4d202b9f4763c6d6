"""The smallest edits that make a text's LaTeX say what the page's does, so that the rest keeps its spelling.

The two are compared token by token. Most differences are of spelling, so each is tried, and kept only if the
parsed formula comes nearer to the page's.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise

from rapidfuzz.distance import Indel, Levenshtein

from pagereader.markdown.extents import Extent, blank_out
from pagereader.math.parsing import LatexError, parse_latex
from pagereader.math.symbols import ACCENTS, FACES
from pagereader.math.tree import leaves
from repair.audit.terms import STOPS, Sign, equation_numbers, numbered_formulas, terms

MAX_PARSED = 150_000
"""Characters of all the trials for one formula: half a second. One that needs more has little to keep."""
_TOKEN = re.compile(r"\\(?:begin|end)\{\w+\*?\}(?:\{[lcr |]+\})?|\\[A-Za-z]+|\\?\S")
_STRUCTURE = re.compile(r"[_^]|\\[dt]?(frac|binom)|\\sqrt")
_STYLES = {f"\\{name}" for name in (*ACCENTS, *FACES.values(), "text", "operatorname")}
_DOUBLE_SCRIPT = re.compile(r"[_^][_^]|([_^])x(?:[_^]x)?\1")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")

Token = tuple[str, int, int]
"""What it means, its start and its end."""


def mend_latex(written: str, printed: str) -> str:
    """Both are whole formulas with their delimiters. `printed` itself if no edits lead there.

    The text keeps its own faces, and accents that the reader may have missed, but lacks none of the page's.
    """
    wanted = _signs(printed)

    def distance(text: str) -> tuple[int, int]:
        """In symbols and their places, and then in faces and accents, which no edit may change."""
        signs = _signs(text)
        plain = Levenshtein.distance(*([sign.unadorned for sign in side] for side in (signs, wanted)))
        return plain, Levenshtein.distance(signs, wanted) - plain

    (wrong, unsettled), trials = distance(written), MAX_PARSED // len(written)
    for with_groups in (False, True):
        while wrong:
            for edited in islice(_edits(written, printed, with_groups), trials):
                found, trials = distance(edited), trials - 1
                if found[0] < wrong and found[1] == unsettled and not _has_double_script(edited):
                    written, wrong = edited, found[0]
                    break
            else:
                break
    # A label means something else without the brace that it stands under.
    return printed if wrong or _accents(wanted) - _accents(_signs(written)) else written


def _accents(signs: list[Sign]) -> Counter[str]:
    return Counter(place for sign in signs for place in sign.path if place in ACCENTS)


def _signs(text: str) -> list[Sign]:
    """Empty unless it is all formulas that parse."""
    found = list(terms(text, numbered_formulas(text), 0, len(text)))
    is_sound = all(term.is_formula and not term.error for term in found)
    return [sign for term in found for sign in term.signs] if is_sound else []


def _has_double_script(latex: str) -> bool:
    """The parser forgives `x^a^b` and `x_^a`, which TeX does not."""
    shape = "".join(token if token in "{}_^" else "x" for token in _TOKEN.findall(latex))
    while not _DOUBLE_SCRIPT.search(shape):
        shape, groups = re.subn(r"\{[^{}]*\}", "x", shape)
        if not groups:
            return False
    return True


def _tokens(latex: str, with_groups: bool) -> list[Token]:
    """Without spaces, sizes, delimiters, the equation's number and a final stop."""
    tokens: list[Token] = []
    for found in _TOKEN.finditer(blank_out(latex, equation_numbers(latex), " ")):
        is_group = found[0] in ("{", "}") or found[0] in _STYLES
        keys = [found[0]] * with_groups if is_group else _meaning(found[0])
        tokens += [(key, *found.span()) for key in keys]
    while tokens and tokens[-1][0] in STOPS:
        tokens.pop()
    return tokens


def _meaning(token: str) -> list[str]:
    """`\\log` has three symbols, as `\\mathrm{log}` has."""
    if found := _STRUCTURE.fullmatch(token):
        return [found[1] or token]
    try:
        return [symbol.text for _, symbol in leaves(parse_latex(token))]
    except LatexError:
        return []


def _edits(written: str, printed: str, with_groups: bool) -> Iterator[str]:
    """`written` with one stretch as it is in `printed`, those that span fewest differences first."""
    ours, theirs = _tokens(written, with_groups), _tokens(printed, with_groups)
    opcodes = Indel.opcodes(*([key for key, _, _ in side] for side in (ours, theirs)))
    changes = [opcode for opcode in opcodes if opcode.tag != "equal"]
    for reach in range(len(changes)):
        for first, last in zip(changes, changes[reach:], strict=False):
            old, new = slice(first.src_start, last.src_end), theirs[first.dest_start : last.dest_end]
            piece = printed[slice(*_whole_groups(printed, new, not ours[old]))] if new else ""
            for start, end in _places(written, ours, old):
                lead = " " * bool(piece[:1].isalpha() and _ENDS_IN_COMMAND.search(written, 0, start))
                trail = " " * bool(written[end : end + 1].isalpha() and _ENDS_IN_COMMAND.search(piece))
                is_script = written[:start].rstrip().endswith(("_", "^"))
                if not (is_script and piece.startswith("\\")):  # TeX takes no x_\sqrt{p}.
                    yield written[:start] + lead + piece + trail + written[end:]
                yield f"{written[:start]}{{{piece}}}{written[end:]}"


def _places(latex: str, tokens: list[Token], chosen: slice) -> list[Extent]:
    """Of some tokens. For none, each place between their neighbours, in a group or outside it."""
    if tokens[chosen]:
        return [_whole_groups(latex, tokens[chosen], False)]
    before, after = tokens[: chosen.start], tokens[chosen.start :]
    start, end = before[-1][2] if before else 0, after[0][1] if after else len(latex)
    between = _TOKEN.finditer(latex, start, end)
    return [
        (place, place) for place in (start, *(found.end() for found in between if found[0] not in _STYLES))
    ]


def _whole_groups(latex: str, tokens: list[Token], with_style: bool) -> Extent:
    """Their extent, widened to the partner of each brace in it, and if asked to a style that they fill."""
    start, end = tokens[0][1], tokens[-1][2]
    opened, ends = list[tuple[int, int]](), [start, end]
    for before, found in pairwise(_TOKEN.finditer(latex)):
        if found[0] == "{":
            opened.append((before.start() if before[0] in _STYLES else found.start(), found.start()))
        elif found[0] == "}" and opened:
            (first, left), right = opened.pop(), found.start()
            is_filled = first < left < start < right and latex[left + 1 : right].strip() == latex[start:end]
            if start <= left < end or start <= right < end or (with_style and is_filled):
                ends += first, found.end()
    return min(ends), max(ends)
