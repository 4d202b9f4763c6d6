"""Tells whoever is watching how far the work is."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

Item = TypeVar("Item")


class Progress:
    """Shows nothing. The command line brings its own."""

    def meter(
        self, doing: str, total: int, unit: str = "pages"
    ) -> AbstractContextManager[Callable[[int], object]]:
        return nullcontext(lambda _: None)

    def track(self, items: Iterable[Item], doing: str, total: int, unit: str = "pages") -> Iterator[Item]:
        with self.meter(doing, total, unit) as advance:
            for item in items:
                yield item
                advance(1)


def printable(line: str) -> str:
    """File names and quoted text must not steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
