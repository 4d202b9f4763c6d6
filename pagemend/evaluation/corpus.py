"""A workspace as the report and the training set see it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

import msgspec

from pagereader.evidence import PageRef
from repair.records import Attempt, Settled


class PageHistory(msgspec.Struct):
    """A current page: what was published, and every attempt behind it."""

    source: str
    path: str
    page: int
    settled: Settled | None
    """None for a page that no engine saw: a blank one, or one that cannot be opened."""
    attempts: list[Attempt]
    size: tuple[float, float]
    """Width and height in points: the frame of every finding's box."""
    ref: PageRef | None
    """Valid until the iterator ends. None if the source file has changed or is out of reach."""


class Corpus(Protocol):
    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        """Rows from the ledger's views."""

    def histories(self, pages: Iterable[tuple[str, str, int]]) -> Iterator[PageHistory]:
        """The history of each (source, path, page), in the order that is cheapest to read."""
