"""Where Markdown holds code, whose content is neither markup nor a failure marker."""

import re
from collections.abc import Iterator

from pagereader.markdown.extents import Extent, blank_out

_FENCE = re.compile(r"^[ \t]*(`{3,}(?=[^`\n]*$)|~{3,})(.*)$", re.MULTILINE)
_TICKS_OR_BREAK = re.compile(r"`+|\n[ \t\r]*(?=\n)")


def code_spans(text: str) -> list[Extent]:
    """Start and end of each fenced block and inline span, in order.

    Unlike in CommonMark, a fence that is never closed is not code: a truncated page leaves one behind,
    and it must not hide the rest of the document.
    """
    if "`" not in text and "~~~" not in text:
        return []
    spans: list[Extent] = []
    position = 0
    for start, end in fenced_code(text):
        spans += _inline(text, position, start)
        spans.append((start, end))
        position = end
    return [*spans, *_inline(text, position, len(text))]


def mask_code(text: str) -> str:
    """The text with a NUL for each character of code, so that offsets into it still hold."""
    return blank_out(text, code_spans(text))


def fenced_code(text: str) -> Iterator[Extent]:
    opening = None
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            yield opening.start(), fence.end(1)
            opening = None


def _inline(text: str, start: int, end: int) -> Iterator[Extent]:
    """A run of backticks pairs with the next run of its length in the same paragraph."""
    runs = list(_TICKS_OR_BREAK.finditer(text, start, end))
    partners: list[re.Match[str] | None] = []
    next_of_length: dict[str, re.Match[str]] = {}
    for run in reversed(runs):
        partners.append(next_of_length.get(run[0]))
        if run[0].startswith("`"):
            next_of_length[run[0]] = run
        else:
            next_of_length.clear()
    for run, partner in zip(runs, reversed(partners), strict=True):
        if partner and run.start() >= start:
            yield run.start(), partner.end()
            start = partner.end()
