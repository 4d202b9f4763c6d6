"""Where Markdown holds formulas, with any of the usual delimiters."""

import re

from pagereader.markdown.code import mask_code
from pagereader.markdown.extents import Extent

# A formula ends with its paragraph and holds no code, so that one left open swallows nothing.
_LINE_BREAK = r"\\?\n(?![ \t]*\n)"
_DOLLAR_FREE = rf"(?:[^\\$\n\0]|\\[^()\[\]\0\n]|{_LINE_BREAK})"
_MATH = re.compile(
    rf"""\\\((?:[^\\\n\0]++|\\[^()\0\n]|{_LINE_BREAK})*+\\\)
    | \\\[(?:[^\\\n\0]++|\\[^\[\]\0\n]|{_LINE_BREAK})*+\\\]
    | \\begin\{{(?P<name>(?:equation|align|gather|multline|eqnarray)\*?)\}}
        (?:(?!\\(?:begin|end)\{{(?P=name)\}}){_DOLLAR_FREE})*+\\end\{{(?P=name)\}}
    | (?P<escape>\\.)
    | \$\$(?P<display>{_DOLLAR_FREE}++)\$\$(?!\$)
    | (?P<dollars>\$\$+)
    | \$(?=(?P<inline>{_DOLLAR_FREE}++)\$)""",
    re.VERBOSE,
)
_TEX = re.compile(r"\\[A-Za-z]|[\w)\]}][_^][\w{(\\*+-]|[_^]\{")
_PROSE = re.compile(r"(?:[^\W\d_]{2}[.,]?|\d)\s++[^\W\d_]{2}|[^\x00-\u07ff\u2000-\u2bff]|\n")
_BARE_FORMULA = re.compile(r"(?:[\w(\[{|+\\-]|[^\x00-\x7f])(?:.*(?:[\w)\]}|'!]|[^\x00-\x7f]))?")
_CELL_BORDER = re.compile(r"</?t[dhr]\b| \| ")


def find_math(text: str) -> list[Extent]:
    """In order, with their delimiters."""
    if "\\" not in text and "$" not in text:
        return []
    text = mask_code(text)
    formulas, position = [], 0
    while match := _MATH.search(text, position):
        start, position = match.span()
        if match["inline"]:
            if _is_inline(text, start, end := match.end("inline") + 1):
                formulas.append((start, position := end))
        elif _is_display(text, match) if match["display"] else not (match["escape"] or match["dollars"]):
            formulas.append((start, position))
    return formulas


def _is_display(text: str, match: re.Match[str]) -> bool:
    """Inside a line, `$$` may be a restaurant's price class."""
    content = match["display"].strip()
    if _CELL_BORDER.search(content) and not _TEX.search(content):
        return False
    opens_line = text[match.start() - 1 : match.start()] in "\n"
    closes_line = text[match.end() : match.end() + 1] in "\n"
    is_symbol = content.isalpha() and len(content) == 1
    return bool(
        content and (_TEX.search(content) or "=" in content or is_symbol or (opens_line and closes_line))
    )


def _is_inline(text: str, start: int, end: int) -> bool:
    """Whether two dollar signs hold a formula, and are not those of two prices or shell variables."""
    before, content, after = text[start - 1 : start], text[start + 1 : end - 1], text[end : end + 1]
    if (before.isascii() and before.isalnum() and not _TEX.search(content)) or after.isdigit():
        return False
    if "</t" in content:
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
