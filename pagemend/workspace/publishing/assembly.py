"""A document's pages as they are published: what depends on other pages is applied here."""

from collections.abc import Mapping
from typing import NamedTuple

from pagemend.workspace.results import PageResult
from pagereader.running_text import find_running_text
from repair.records import Span


class PublishedPage(NamedTuple):
    number: int
    text: str
    spans: list[Span]
    result: PageResult


def assemble(results: Mapping[int, PageResult], keep_furniture: bool) -> list[PublishedPage]:
    ordered = sorted(results.items())
    running = find_running_text([[] if keep_furniture else result.edges for _, result in ordered])
    pages = []
    for (number, result), paragraphs in zip(ordered, running, strict=True):
        text, spans = (result.settled.text, result.settled.spans) if result.settled else ("", [])
        for paragraph in paragraphs:
            text, spans = _without(paragraph, text, spans)
        pages.append(PublishedPage(number, text, spans, result))
    return pages


def _without(paragraph: str, text: str, spans: list[Span]) -> tuple[str, list[Span]]:
    """Cuts the copy of the paragraph that is nearest to an end of the text."""
    padded, whole = f"\n\n{text}\n\n", f"\n\n{paragraph}\n\n"
    first, last = padded.find(whole), padded.rfind(whole)
    if first < 0:
        return text, spans
    start = first if first <= len(text) - last - len(paragraph) else last
    end = start + len(paragraph) + 2
    if end > len(text):
        start, end = max(0, start - 2), len(text)

    def moved(offset: int) -> int:
        return min(offset, start) + max(0, offset - end)

    kept = [Span(moved(span.start), moved(span.end), span.engine) for span in spans]
    return text[:start] + text[end:], [span for span in kept if span.end > span.start]
