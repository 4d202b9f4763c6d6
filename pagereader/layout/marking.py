"""Puts the marks of lines on the text that was made of them, however it was joined or trimmed."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Protocol

from rapidfuzz.distance import Indel

from pagereader.markdown.escaping import BLOCK_MARKUP, escape, escape_paragraph
from pagereader.markdown.inline import Span, write_inline
from pagereader.runs import Mark, Style

MEANINGFUL: tuple[Style, ...] = ("struck", "raised", "lowered")
LONGEST = 20_000  # Characters. Aligning takes time by the square of this, and no paragraph is as long.


class MarkedLine(Protocol):
    text: str
    marks: tuple[Mark, ...]


def marked_paragraph(text: str, lines: Sequence[MarkedLine]) -> str:
    """As `escape_paragraph`, with every mark."""
    if not (spans := _spans(text, lines)):
        return escape_paragraph(text)
    written = write_inline(text, spans)
    return "\\" + written if written[0] == text[0] and BLOCK_MARKUP.match(text) else written


def marked_label(text: str, lines: Sequence[MarkedLine]) -> str:
    """As `escape`, for a heading or a cell: only the marks that change meaning, as HTML tags."""
    spans = _spans(text, lines, MEANINGFUL)
    return write_inline(text, spans, as_html=True) if spans else escape(text)


def _spans(text: str, lines: Sequence[MarkedLine], only: Collection[Style] = ()) -> list[Span]:
    if not any(line.marks for line in lines):
        return []
    printed = [span for span in _as_printed(lines) if not only or span.style in only]
    if not printed or len(text) > LONGEST:
        return []
    source = " ".join([line.text for line in lines])
    same = Indel.opcodes(source, text).as_matching_blocks()
    spans = []
    for span in printed:
        kept = [
            (max(span.start, old) + new - old, min(span.end, old + size) + new - old)
            for old, new, size in same
            if old < span.end and span.start < old + size
        ]
        if kept:
            spans.append(span._replace(start=kept[0][0], end=kept[-1][1]))
    return spans


def _as_printed(lines: Sequence[MarkedLine]) -> Iterator[Span]:
    """Spans in the lines as spaces join them. Marks that only a space or a line's end parts are one."""
    open_spans: dict[tuple[Style, str], Span] = {}
    offset = 0
    for line in lines:
        for mark in line.marks:
            if (start := find_mark(mark, line.text)) is None:
                continue
            span = Span(mark.style, offset + start, offset + start + len(mark.text), mark.target)
            if last := open_spans.get((mark.style, mark.target)):
                if (
                    0 <= span.start - last.end <= 1
                    and not line.text[max(last.end - offset, 0) : start].strip()
                ):
                    span = span._replace(start=last.start)
                else:
                    yield last
            open_spans[mark.style, mark.target] = span
        offset += len(line.text) + 1
    yield from open_spans.values()


def find_mark(mark: Mark, text: str) -> int | None:
    if text.startswith(mark.text, mark.start):
        return mark.start
    starts = [found.start() for found in re.finditer(re.escape(mark.text), text)]
    return min(starts, key=lambda start: abs(start - mark.start), default=None)
