"""Formulas and HTML tables that are opened and never closed, or closed and never opened."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from pagereader.markdown.code import mask_code
from pagereader.markdown.extents import Extent, blank_out
from repair.audit.comparison import Comparison, Fault, quote_text

ORDER = 90
_DELIMITER = re.compile(r"\\\\|\\\$|\\[()\[\]]|\$\$")
_DOLLAR = re.compile(r"(?<![\\$])\$(?!\$)")
_LINE_WITH_DOLLAR = re.compile(r"^[^\n$]*\$[^\n]*", re.MULTILINE)
_CLOSER = {r"\(": r"\)", r"\[": r"\]", "$$": "$$"}
_NESTING = re.compile(r"\\(?:begin|end)\{[\w*]+\}|\\(?:left|right)(?![A-Za-z])|\\.|[{}]", re.DOTALL)
_TAG = re.compile(r"<(/?)(table|su[bp])\b[^<>]*>")
_END_OF_WORD = re.compile(r"[\s<]|\Z")
_END_OF = {"sub": _END_OF_WORD, "sup": _END_OF_WORD, "table": re.compile(r"\n\n(?!\s{0,80}</?t[rdhb])|\Z")}
_LATEX = re.compile(r"\\[A-Za-z]{2}|[\^=\0]|_\{|\A\n")
_COMMAND = re.compile(r"\\[A-Za-z]{2}|[\^_]\{")
# A formula that was left open ends where prose, a cell or a paragraph begins.
_PROSE = re.compile(
    r"[.,;]?(?: [^\W\d_]{2,}(?=,? [^\W\d_]{2,}|[.?!]?(?:\n|\Z)|[.?!] )| \|(?= |\n|\Z)|</t[dh]>|\s*\n\n|\s*\Z)"
)
_TEXT = re.compile(r"\\(?:text|mbox)\w*\{[^{}]*\}")
MAX_STRAYS = 50
"""More are a loop, which is another check's to find."""
NEAR = 40
"""Characters within which LaTeX shows that a stray closer was meant to end a formula."""
MAX_FORMULA = 2000
"""Characters. No formula that fits a page is longer."""


def check(diff: Comparison) -> Iterator[Fault]:
    if not any(sign in diff.text for sign in "\\$<"):
        return
    text, printed = mask_code(diff.text), "\n".join(line.text for line in diff.page.printed)
    strays = chain(
        _delimiters(blank_out(text, diff.math)),
        _dollars(text),
        (stray for formula in diff.math for stray in _nesting(text, formula)),
        _tags(text),
    )
    for mark, span, fix in islice(strays, MAX_STRAYS):
        if mark not in printed or mark in "{}":  # A printed brace is escaped in a formula.
            context = quote_text(diff.text[max(0, span[0] - 40) : span[1] + 15])
            yield Fault("unbalanced", f"{mark} has no partner near {context}.", span, 1, fix=fix)


def _end_of_formula(text: str, start: int, limit: int) -> int:
    body = text[start : min(limit, start + MAX_FORMULA)]
    prose = _PROSE.search(blank_out(body, [words.span() for words in _TEXT.finditer(body)]))
    return start + (prose.start() if prose else 0)


def _delimiters(text: str) -> Iterator[tuple[str, Extent, str]]:
    """`text` has its whole formulas blanked out, so any delimiter left stands alone."""
    for match in _DELIMITER.finditer(text):
        mark = match[0]
        if mark in _CLOSER:
            following = text.find(mark, match.end(), match.end() + MAX_FORMULA)
            end = _end_of_formula(text, match.end(), following if following >= 0 else len(text))
            # An escaped bracket may be just a bracket.
            if mark == r"\(" or _LATEX.search(text[match.end() : end]):
                yield mark, (end, end), _CLOSER[mark]
                continue
        is_near_latex = _COMMAND.search(text, max(0, match.start() - NEAR), match.end() + NEAR)
        if mark == r"\)" or (mark in (r"\]", "$$") and is_near_latex):
            yield mark, match.span(), ""


def _dollars(text: str) -> Iterator[tuple[str, Extent, str]]:
    """In a line with an odd number of dollars, the first formula whose closer looks like an opener."""
    for line in _LINE_WITH_DOLLAR.finditer(text):
        dollars = [dollar.start() for dollar in _DOLLAR.finditer(text, *line.span())]
        if len(dollars) % 2 == 0 or not _COMMAND.search(line[0]):
            continue
        for start, limit in zip(dollars[::2], [*dollars[1::2], line.end()], strict=True):
            if limit == line.end() or (text[limit - 1] in " ([" and text[start + 1] != " "):
                end = _end_of_formula(text, start + 1, limit)
                body = text[start + 1 : end]
                if _COMMAND.search(body) or body[:1].isalpha():  # Not money.
                    yield "$", (end, end), "$"
                break


def _nesting(text: str, formula: Extent) -> Iterator[tuple[str, Extent, str]]:
    start, end = formula
    is_bare = text.startswith(r"\begin", start)
    last = end - (0 if is_bare else 1 if text[start] == "$" != text[start + 1] else 2)
    stack: list[tuple[str, str]] = []
    for match in _NESTING.finditer(text, start, last):
        mark = match[0]
        if mark in ("{", r"\left") or mark.startswith(r"\begin"):
            stack.append((mark, {"{": "}", r"\left": r"\right"}.get(mark) or mark.replace("begin", "end")))
        elif mark in ("}", r"\right") or mark.startswith(r"\end"):
            if all(mark != closer for _, closer in stack):
                yield mark, match.span(), ""
                continue
            while (opened := stack.pop())[1] != mark:
                yield opened[0], (match.start(), match.start()), _written(opened[1])
    last = start + len(text[start:last].rstrip())
    for mark, closer in reversed(stack):
        yield mark, (last, last), _written(closer)


def _written(closer: str) -> str:
    return closer + "." if closer == r"\right" else closer


def _tags(text: str) -> Iterator[tuple[str, Extent, str]]:
    opened: dict[str, list[int]] = {name: [] for name in _END_OF}
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened[tag[2]].append(tag.end())
        elif opened[tag[2]]:
            opened[tag[2]].pop()
        else:
            yield tag[0], tag.span(), ""
    for name, starts in opened.items():
        for start in reversed(starts):
            end = next(_END_OF[name].finditer(text, start)).start()
            yield f"<{name}", (end, end), f"</{name}>"
