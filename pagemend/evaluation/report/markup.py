"""A page's Markdown as HTML that can do nothing but show it, with stretches of the source marked."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

import nh3
from bs4 import BeautifulSoup
from latex2mathml.converter import convert as latex_to_mathml
from markdown_it import MarkdownIt
from markupsafe import Markup

from pagereader.markdown.extents import Extent, blank_out
from pagereader.markdown.math import find_math

MOST_CHARACTERS = 40_000
"""Five dense pages. Only a loop is longer, and its end adds nothing."""
SHORT_FORMULA = 50
"""Characters of LaTeX that fit any screen."""
_BREAKS = set("=+−±×·≤≥<>≈≡→⇒,")

_TAGS = set(
    """p h1 h2 h3 h4 h5 h6 ul ol li blockquote pre code hr br b i u s em strong sub sup
    table caption thead tbody tfoot tr th td""".split()  # noqa: SIM905
)
_MATH_TAGS = set(
    """math mrow mi mn mo ms mtext mspace mfrac msqrt mroot mstyle mpadded mphantom menclose msub msup msubsup
    munder mover munderover mtable mtr mtd""".split()  # noqa: SIM905
)
_MATH_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "linethickness", "accent", "width"}
_clean_text = nh3.Cleaner(
    _TAGS,
    attributes={"*": set(), "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}, "ol": {"start"}},
    attribute_filter=lambda _tag, _name, value: value if value.isdecimal() else None,
).clean
_clean_math = nh3.Cleaner(_MATH_TAGS, attributes={"*": _MATH_ATTRIBUTES}).clean
# Links and images stay as the text that they are written in.
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["link", "image", "autolink", "reference"])

_OTHER_TAG = re.compile(rf"<(?!/?(?:{'|'.join(_TAGS)})(?:\s+[\w-]+=[^<>]*|\s*/?)>)", re.IGNORECASE)
_MACRO = re.compile(r"\\(?:def|(?:re)?new(?:command|environment)|Declare)")  # One can expand without end.
_SYNTAX = re.compile(r"</?[A-Za-z][^<>]*>|&#?\w+;|^[ \t>]*\d+[.)](?=\s)|^[ \t]*(?:```|~~~).*", re.MULTILINE)

# Unicode's noncharacters carry marks and formulas through the Markdown parser and the sanitiser.
_OPEN, _CLOSE, _GAP, _MATH, _END = "\ufdd0\ufdd1\ufdd2\ufdd3\ufdd4"
_RESERVED = re.compile(f"[{_OPEN}-{_END}]|&#(?:x0*fdd[0-4]|0*649(?:7[6-9]|80))", re.IGNORECASE)
_PIECE = re.compile(f"([{_OPEN}-{_MATH}])(\\d+){_END}|(<[^>]*>)|([^<{_OPEN}-{_END}]+)")


class Highlight(NamedTuple):
    start: int
    end: int
    """Equal to `start` where something is missing."""
    style: str
    label: str
    anchor: str = ""
    """By which a link reaches it."""


def render(text: str, marks: Sequence[Highlight] = ()) -> Markup:
    shown = _RESERVED.sub(lambda match: "\ufffd" * len(match[0]), text[:MOST_CHARACTERS])
    formulas = [
        (start, end) for start, end in find_math(shown) if shown[start + 1] in "([" and shown[start] != "$"
    ]
    edits = [(start, 2, end, f"{_MATH}{number}{_END}") for number, (start, end) in enumerate(formulas)]
    pieces, position = [], 0
    for start, _, end, inserted in sorted(edits + _place_marks(shown, formulas, marks)):
        pieces += [shown[position:start], inserted]
        position = end
    page = _clean_text(_OTHER_TAG.sub("&lt;", _MARKDOWN.render("".join([*pieces, shown[position:]]))))
    if len(text) > MOST_CHARACTERS:
        page += f'<p class="quiet">and {len(text) - MOST_CHARACTERS:,} more characters</p>'
    return Markup(_fill_in(page, [shown[start:end] for start, end in formulas], marks))


def _place_marks(
    text: str, formulas: Sequence[Extent], marks: Sequence[Highlight]
) -> list[tuple[int, int, int, str]]:
    """Each mark shrinks to the words and formulas that it holds, so that it breaks no Markdown syntax."""
    bare = blank_out(_SYNTAX.sub(lambda match: " " * len(match[0]), text), formulas, _MATH)
    atoms = [match.span() for match in re.finditer(f"{_MATH}+|[^\\W_][.,;:?]?", bare if marks else "")]
    edits = []
    for number, mark in enumerate(marks):
        inside = [(start, end) for start, end in atoms if start < mark.end and end > mark.start]
        if inside and mark.end > mark.start:
            (start, _), (_, end) = inside[0], inside[-1]
            edits += [(start, 1, start, f"{_OPEN}{number}{_END}"), (end, 0, end, f"{_CLOSE}{number}{_END}")]
        else:
            at, flag = _place_gap(text, atoms, mark.start, f"{_GAP}{number}{_END}")
            edits.append((at, 0, at, flag))
    return edits


def _place_gap(text: str, atoms: Sequence[tuple[int, int]], position: int, flag: str) -> tuple[int, str]:
    """After the last word before the position, or on a line of its own if a paragraph ends there."""
    after = max((end for _, end in atoms if end <= position), default=0)
    before = next((start for start, _ in atoms if start >= after), len(text) + 2)
    pause = f"{text}\n\n".find("\n\n", after, before) if after else 0
    return (after, flag) if pause < 0 else (pause, f"\n\n{flag}\n\n")


def _fill_in(page: str, formulas: Sequence[str], marks: Sequence[Highlight]) -> str:
    pieces: list[str] = []
    opened: dict[int, Highlight] = {}
    for kind, number, tag, words in _PIECE.findall(page):
        if kind == _CLOSE:
            opened.pop(int(number), None)
        elif kind in (_OPEN, _GAP):
            mark = marks[int(number)]
            anchor = f' id="{mark.anchor}"' * bool(mark.anchor)
            if mark.label:
                pieces.append(f'<span class="flag {mark.style}"{anchor}>{html.escape(mark.label)}</span>')
            opened |= {int(number): mark} if kind == _OPEN else {}
        else:
            content = _mathml(formulas[int(number)]) if kind == _MATH else _quieten_addresses(words)
            if opened and content.strip():
                content = f'<mark class="{next(reversed(opened.values())).style}">{content}</mark>'
            pieces.append(tag or content)
    return "".join(pieces)


def _quieten_addresses(words: str) -> str:
    """Where a link leads is not on the page."""
    return re.sub(r"(?<=\])\([^\s()]{8,}\)", r'<span class="address">\g<0></span>', words)


def _mathml(formula: str) -> str:
    written = f"<code>{html.escape(formula)}</code>"
    if _MACRO.search(formula):
        return written
    try:
        converted = latex_to_mathml(formula[2:-2], display="inline" if formula[1] == "(" else "block")
    except Exception:  # It has many exception types and no base class.
        return written
    return _breakable(_clean_math(converted)) if len(formula) > SHORT_FORMULA else _clean_math(converted)


def _breakable(mathml: str) -> str:
    """No browser breaks a formula, so it is cut before its outermost signs into rows that the style wraps."""
    page = BeautifulSoup(mathml, "html.parser")
    if not page.math or len(page.math.contents) != 1 or not page.math.mrow:
        return mathml
    row = page.new_tag("mrow")
    parts = page.math.mrow.extract().find_all(recursive=False)
    page.math.append(row)
    for part in parts:
        if row.contents and part.name == "mo" and part.text in _BREAKS:
            part["form"] = "infix"
            page.math.append(row := page.new_tag("mrow"))
        row.append(part)
    return str(page)
