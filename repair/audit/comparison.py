"""What every check is given, and what it gives back."""

import re
from functools import cached_property
from typing import NamedTuple

from conversion.evidence import Box
from repair.audit.alignment import Alignment
from repair.audit.markup import Extent, Table, enclosing, find_math, find_tables
from repair.audit.page import Page
from repair.audit.words import Words
from repair.records import Kind

QUOTE_LENGTH = 60


class Fault(NamedTuple):
    """A finding, with what the patcher needs to mend it."""

    kind: Kind
    message: str
    span: Extent
    words: int
    """How many words are wrong or missing."""
    source: range | None = None
    """The words of the text layer that belong in `span`."""
    fix: str | None = None
    """The text that belongs in `span`, where no engine is needed to know it."""
    box: Box | None = None
    """Only for faults with no `source`."""


class Comparison:
    """A candidate text beside its page. `ours` is the candidate and `theirs` is the text layer."""

    def __init__(self, page: Page, text: str, engine: str) -> None:
        self.page, self.text, self.engine = page, text, engine
        self.words = Words(text)
        self.alignment = Alignment(self.words, page.words)
        self.ours, self.theirs = self.alignment.ours, self.alignment.theirs

    @cached_property
    def math(self) -> list[Extent]:
        return find_math(self.text)

    @cached_property
    def tables(self) -> list[Table]:
        return find_tables(self.text)

    def in_math(self, word: int) -> bool:
        return enclosing(self.math, self.words.starts[word]) is not None

    def table_at(self, word: int) -> Table | None:
        position = self.words.starts[word]
        return next((table for table in self.tables if table.start <= position < table.end), None)

    def cut(self, kind: Kind, message: str, run: range) -> Fault:
        """A fault that is mended by taking the words out. `{}` in the message stands for them."""
        return Fault(kind, message.format(quote(self.words, run)), self.words.passage(run), len(run), fix="")


def quote(words: Words, run: range) -> str:
    start, end = words.span(run)
    return quote_text(words.text[start:end])


def quote_text(text: str) -> str:
    flat = re.sub(r"(?:</?t\w+[^<>]*>|[\s|])+", " ", text[: 8 * QUOTE_LENGTH]).strip()
    return f"“{flat[:QUOTE_LENGTH]}…”" if len(flat) > QUOTE_LENGTH else f"“{flat}”"
