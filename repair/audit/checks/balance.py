"""Formulas and HTML tables that are opened and never closed, or closed and never opened."""

import re
from collections.abc import Iterator

from conversion.code_spans import mask_code
from repair.audit.comparison import Comparison, Fault, quote_text
from repair.audit.markup import Extent, blank_out

_DELIMITER = re.compile(r"\\\\|\\\$|\\[()\[\]]|\$\$?")
_CLOSER = {r"\(": r"\)", r"\[": r"\]", "$$": "$$", "$": "$"}
_NESTING = re.compile(r"\\(?:begin|end)\{[\w*]+\}|\\(?:left|right)(?![A-Za-z])|\\.|[{}]", re.DOTALL)
_TAG = re.compile(r"<(/?)(table|su[bp])\b[^<>]*>")
_LATEX = re.compile(r"\\[A-Za-z]{2}|[\^_]\{|=")
_COMMAND = re.compile(r"\\[A-Za-z]{2}|[\^_]\{")
# A formula that was left open ends where prose, a cell or a paragraph begins.
_PROSE = re.compile(
    r"[.,;]?(?: [^\W\d_]{2,}[,.]?(?= [^\W\d_]{2,}|\n|\Z)| \|(?= |\n|\Z)|</t[dh]>|\s*\n\n|\s*\Z)"
)
MAX_FORMULA = 2000
"""Characters. No formula that fits a page is longer."""


def check(seen: Comparison) -> Iterator[Fault]:
    if not any(sign in seen.text for sign in "\\$<"):
        return
    text, printed = mask_code(seen.text), seen.page.words.text
    for mark, span, fix in (
        *_delimiters(blank_out(text, seen.math)),
        *(fault for formula in seen.math for fault in _nesting(text, formula)),
        *_tags(text),
    ):
        if mark not in printed.replace("\\" + mark, mark) or mark in "{}" or mark == "<table":
            context = quote_text(seen.text[max(0, span[0] - 40) : span[1] + 15])
            yield Fault("unbalanced", f"{mark} has no partner near {context}.", span, 1, fix=fix)


def _delimiters(text: str) -> Iterator[tuple[str, Extent, str]]:
    """`text` has its whole formulas blanked out, so any delimiter left stands alone."""
    done = 0
    for match in _DELIMITER.finditer(text):
        mark = match[0]
        if match.start() < done or mark in ("\\\\", "\\$"):
            continue
        if mark in _CLOSER:
            prose = _PROSE.search(text[match.end() : match.end() + MAX_FORMULA])
            end = match.end() + (prose.start() if prose else 0)
            body = text[match.end() : end]
            # A dollar may be money and an escaped bracket may be just a bracket.
            if mark == r"\(" or (_COMMAND if mark == "$" else _LATEX).search(body):
                done = end
                yield mark, (end, end), _CLOSER[mark]
                continue
        if mark == r"\)" or (
            mark != "$" and _COMMAND.search(text, max(0, match.start() - 40), match.end() + 40)
        ):
            yield mark, match.span(), ""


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
    tags = list(_TAG.finditer(text))
    opened: list[int] = []
    for number, tag in enumerate(tags):
        if not tag[1]:
            opened.append(number)
        elif opened and tags[opened[-1]][2] == tag[2]:
            opened.pop()
        elif not any(tags[earlier][2] == tag[2] for earlier in opened[-8:]):
            yield tag[0], tag.span(), ""
        else:
            opened.remove(next(earlier for earlier in reversed(opened) if tags[earlier][2] == tag[2]))
    for number in reversed(opened):
        tag = tags[number]
        limit = re.compile(r"\s*\n\n(?!\s*</?t[rdhb])|\s*\Z" if tag[2] == "table" else r"[\s<]|\Z")
        end = next(limit.finditer(text, tag.end())).start()
        yield f"<{tag[2]}", (end, end), f"</{tag[2]}>"
