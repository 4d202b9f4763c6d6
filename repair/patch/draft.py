"""A text that remembers who wrote each part of it."""

from collections.abc import Iterable

from pagereader.markdown.extents import Edit
from repair.records import Span


class Draft:
    def __init__(self, parts: Iterable[tuple[str, str]]) -> None:
        """Each part is a text and its engine."""
        self.spans: list[Span] = []
        texts, length = [], 0
        for text, engine in parts:
            if text and self.spans and self.spans[-1].engine == engine:
                self.spans[-1].end += len(text)
            elif text:
                self.spans.append(Span(length, length + len(text), engine))
            texts.append(text)
            length += len(text)
        self.text = "".join(texts)

    def edited(self, edits: Iterable[Edit]) -> "Draft":
        """An edit that overlaps an earlier one is left out. Insertions at one place keep their order."""
        parts, position = [], 0
        for edit in sorted(edits, key=lambda edit: edit[:2]):
            if edit.start >= position:
                parts += [*self._parts(position, edit.start), (edit.text, edit.engine)]
                position = edit.end
        return Draft([*parts, *self._parts(position, len(self.text))])

    def _parts(self, start: int, end: int) -> list[tuple[str, str]]:
        return [
            (self.text[max(start, span.start) : min(end, span.end)], span.engine)
            for span in self.spans
            if span.start < end and start < span.end
        ]


def removal(text: str, start: int, end: int) -> Edit:
    """Takes a passage out along with the weaker of the two breaks around it."""
    before, after = len(text[:start].rstrip()), len(text) - len(text[end:].lstrip())
    if before == 0 or after == len(text):
        return Edit(before, after)
    lead, trail = text[before:start], text[end:after]
    if not lead or not trail:
        return Edit(start, end)
    return Edit(start, after) if lead.count("\n") > trail.count("\n") else Edit(before, end)
