r"""One Markdown for all engines: pipe tables (HTML where cells span), \( \) and \[ \] math, no base64.

What is broken or doubtful stays as it is, so that the audit still sees it.
"""

import html
import re
from collections.abc import Callable

from pagereader.code_spans import mask_code

_DATA_URI = r"data:[\w/+.;=-]{0,80};base64,[A-Za-z0-9+/=]*+"
_EMBEDDED = re.compile(
    rf"""!\[(?P<alt>[^\[\]\0]*+)\]\({_DATA_URI}(?:[ ]"[^"\n\0]{{0,200}}")?\)?
    | <img\s[^<>\0]{{0,200}}?{_DATA_URI}[^<>\0]{{0,200}}>
    | {_DATA_URI}""",
    re.VERBOSE,
)
_BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n){2,}")

_TABLE = re.compile(r"<table\b[^<>\0]*+>((?:[^<\0]++|<(?!/?table\b))*+)</table>", re.IGNORECASE)
_GROUPING = re.compile(r"</?t(?:head|body|foot)\b[^<>]*+>", re.IGNORECASE)
_CELL_TEXT = r"((?:[^<|`]++|<(?![A-Za-z/!])|</?(?:br ?/?|b|i|em|strong|su[bp])>)*+)"
_CELL = re.compile(rf"\s*+<(t[dh])\b[^<>]*+>{_CELL_TEXT}</\1>", re.IGNORECASE)
_ROW = re.compile(r"\s*+<tr\b[^<>]*+>((?:[^<]++|<(?!/?tr\b))*+)</tr>", re.IGNORECASE)
_SPAN = re.compile(r"""(?:col|row)span\s*=\s*+["']?+(?!1\b)""", re.IGNORECASE)
_NEEDLESS_ENTITY = re.compile(r"&(?:amp;(?![\w#])|lt;(?![A-Za-z/!?])|gt;|quot;|#39;|#x27;)")

# A formula ends with its paragraph and holds no code, so that one left open swallows nothing.
_LINE_BREAK = r"\\?\n(?![ \t]*\n)"
_DOLLAR_FREE = rf"(?:[^\\$\n\0]|\\[^()\[\]\0\n]|{_LINE_BREAK})"
_MATH = re.compile(
    rf"""\\\((?:[^\\\n\0]++|\\[^()\0\n]|{_LINE_BREAK})*+\\\)
    | \\\[(?:[^\\\n\0]++|\\[^\[\]\0\n]|{_LINE_BREAK})*+\\\]
    | (?P<environment>\\begin\{{(?P<name>(?:equation|align|gather)\*?)\}}
        (?:(?!\\(?:begin|end)\{{(?P=name)\}}){_DOLLAR_FREE})*+\\end\{{(?P=name)\}})
    | \\.
    | \$\$(?P<display>{_DOLLAR_FREE}++)\$\$(?!\$)
    | \$\$+
    | \$(?=(?P<inline>{_DOLLAR_FREE}++)\$)""",
    re.VERBOSE,
)
_TEX = re.compile(r"\\[A-Za-z]|[\w)\]}][_^][\w{(\\*+-]|[_^]\{")
_PROSE = re.compile(r"(?:[^\W\d_]{2}[.,]?|\d)\s++[^\W\d_]{2}|[^\x00-\u07ff\u2000-\u2bff]|\n")
_BARE_FORMULA = re.compile(r"(?:[\w(\[{|+\\-]|[^\x00-\x7f])(?:.*(?:[\w)\]}|'!]|[^\x00-\x7f]))?")
_CELL_BORDER = re.compile(r"</?t[dhr]\b| \| ")


def normalize(markdown: str) -> str:
    text = markdown.replace("\r\n", "\n").replace("\r", "\n")
    if ";base64," in text:
        text = _replace(_EMBEDDED, _without_payload, text)
    text = _replace(_TABLE, _pipe_table, text.strip())
    if "$" in text or "\\begin" in text:
        text = _with_backslash_math(text)
    return _replace(_BLANK_LINES, lambda _: "\n\n", text).strip()


def _replace(pattern: re.Pattern[str], change: Callable[[re.Match[str]], str], text: str) -> str:
    """Like `sub`, outside code. The pattern must not match across a NUL, which stands for code."""
    if not pattern.search(text):
        return text
    pieces, position = [], 0
    for match in pattern.finditer(mask_code(text)):
        pieces += [text[position : match.start()], change(match)]
        position = match.end()
    return "".join([*pieces, text[position:]])


def _without_payload(image: re.Match[str]) -> str:
    """A description stays, but not a stock word such as `Image`."""
    return f"![{image['alt']}]()" if " " in (image["alt"] or "") else ""


def _pipe_table(table: re.Match[str]) -> str:
    """Only a well-formed grid with at most one row of headings loses nothing as a pipe table."""
    found = None if _SPAN.search(table[1]) else _tile(_ROW, _GROUPING.sub("", table[1]))
    rows = [_tile(_CELL, row[1]) for row in found or ()]
    if len(rows) < 2 or not rows[0] or any(len(row) != len(rows[0]) for row in rows):
        return table[0]
    if any(cell[1].lower() == "th" for row in rows[1:] for cell in row[1:]):
        return table[0]
    lines = ["| " + " | ".join(_cell_text(cell[2]) for cell in row) + " |" for row in rows]
    lines.insert(1, "|" + " --- |" * len(rows[0]))
    return "\n\n" + "\n".join(lines) + "\n\n"


def _tile(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Back-to-back matches that make up the whole text, or none."""
    matches, position = [], 0
    while match := pattern.match(text, position):
        matches.append(match)
        position = match.end()
    return [] if text[position:].strip() else matches


def _cell_text(content: str) -> str:
    return _NEEDLESS_ENTITY.sub(lambda entity: html.unescape(entity[0]), " ".join(content.split()))


def _with_backslash_math(text: str) -> str:
    visible = mask_code(text)
    pieces, copied, position = [], 0, 0
    while match := _MATH.search(visible, position):
        start, position = match.span()
        if match["environment"]:
            formula = rf"\[{match[0]}\]"
        elif match["display"] and _is_display(visible, match):
            formula = rf"\[{match['display']}\]"
        elif match["inline"] and _is_inline(visible, start, match.end("inline") + 1):
            formula, position = rf"\({match['inline']}\)", match.end("inline") + 1
        else:
            continue
        pieces += [text[copied:start], formula]
        copied = position
    return "".join([*pieces, text[copied:]])


def _is_display(text: str, match: re.Match[str]) -> bool:
    """Inside a line, `$$` may be a restaurant's price class."""
    content = match["display"].strip()
    if _CELL_BORDER.search(content) and not _TEX.search(content):
        return False
    opens_line = text[match.start() - 1 : match.start()] in "\n"
    closes_line = text[match.end() : match.end() + 1] in "\n"
    return bool(content and (_TEX.search(content) or "=" in content or (opens_line and closes_line)))


def _is_inline(text: str, start: int, end: int) -> bool:
    """Whether two dollar signs hold a formula, and are not those of two prices or shell variables."""
    before, content, after = text[start - 1 : start], text[start + 1 : end - 1], text[end : end + 1]
    if (before.isascii() and before.isalnum() and not _TEX.search(content)) or after.isdigit():
        return False
    if "</t" in content or content.count("{") != content.count("}"):
        return False
    if content[0].isspace() != content[-1].isspace():
        return False
    if _TEX.search(content):
        return "\\" in content or not (
            _PROSE.search(content) or content[0].isspace() or content[-1] in "/:.[("
        )
    if (
        _PROSE.search(content)
        or _CELL_BORDER.search(content)
        or (after.isascii() and after.isalpha() and len(content) > 1)
    ):
        return False
    return bool(_BARE_FORMULA.fullmatch(content))
