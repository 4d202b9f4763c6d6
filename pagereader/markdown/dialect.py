r"""One Markdown for all engines: pipe tables (HTML where cells span), \( \) and \[ \] math, no base64.

What is broken or doubtful stays, as inert text, so that the audit still sees it.
"""

import html
import re
from collections.abc import Callable, Iterator

from pagereader.markdown.code import mask_code
from pagereader.markdown.extents import Edit, apply_edits
from pagereader.markdown.inert import inert
from pagereader.markdown.math import find_math
from pagereader.markdown.tables import cells_of, find_tables, needs_html, write_table

_DATA_URI = r"data:[\w/+.;=-]{0,80};base64,[A-Za-z0-9+/=]*+"
_EMBEDDED = re.compile(
    rf"""!\[(?P<alt>[^\[\]\0]*+)\]\({_DATA_URI}(?:[ ]"[^"\n\0]{{0,200}}")?\)?
    | <img\s[^<>\0]{{0,200}}?{_DATA_URI}[^<>\0]{{0,200}}>
    | {_DATA_URI}""",
    re.VERBOSE,
)
_BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n){2,}")

_WELL_FORMED = re.compile(
    r"""<table\b[^<>]*+>(?:\s|</?t(?:head|body|foot)\b[^<>]*+>|<tr\b[^<>]*+>
        (?:\s*+<(t[dh])\b[^<>]*+>(?:[^<|`]++|<(?![A-Za-z/!])|</?(?:br\ ?/?|b|i|em|strong|su[bp])>)*+</\1>)*
        \s*+</tr>)*+</table>""",
    re.VERBOSE,
)
_NEEDLESS_ENTITY = re.compile(r"&(?:amp;(?![\w#])|lt;(?![A-Za-z/!?])|gt;|quot;|#39;|#x27;)")


def normalize(markdown: str, printed: str = "") -> str:
    """`printed` is the page's own text, as far as it is known."""
    text = markdown.replace("\r\n", "\n").replace("\r", "\n")
    if ";base64," in text:
        text = _replace(_EMBEDDED, _without_payload, text)
    text = inert(text, printed).strip()
    for edits in (_as_pipe_tables, _with_backslashes):
        text = apply_edits(text, edits(text))
    return _replace(_BLANK_LINES, lambda _: "\n\n", text).strip()


def _replace(pattern: re.Pattern[str], change: Callable[[re.Match[str]], str], text: str) -> str:
    """Like `sub`, outside code. The pattern must not match across a NUL, which stands for code."""
    if not pattern.search(text):
        return text
    return apply_edits(
        text, (Edit(*match.span(), change(match)) for match in pattern.finditer(mask_code(text)))
    )


def _without_payload(image: re.Match[str]) -> str:
    """A description stays, but not a stock word such as `Image`."""
    return f"![{image['alt']}]()" if " " in (image["alt"] or "") else ""


def _as_pipe_tables(text: str) -> Iterator[Edit]:
    """Only a well-formed, full grid loses nothing when it is written anew."""
    for table in find_tables(text) if "<table" in text else ():
        is_grid = len(table.rows) > 1 and {len(row.cells) for row in table.rows} == {table.width} != {0}
        if is_grid and _WELL_FORMED.fullmatch(text, table.start, table.end):
            cells = cells_of(text, table)
            for cell in cells:
                cell.text = _NEEDLESS_ENTITY.sub(lambda entity: html.unescape(entity[0]), cell.text)
            if not needs_html(cells):
                yield Edit(table.start, table.end, f"\n\n{write_table(cells)[0]}\n\n")


def _with_backslashes(text: str) -> Iterator[Edit]:
    for start, end in find_math(text):
        formula = text[start:end]
        if formula.startswith("\\begin"):
            yield Edit(start, end, rf"\[{formula}\]")
        elif formula.startswith("$$"):
            yield Edit(start, end, rf"\[{formula[2:-2]}\]")
        elif formula[0] == "$" and formula.count("{") == formula.count("}"):
            yield Edit(start, end, rf"\({formula[1:-1]}\)")
