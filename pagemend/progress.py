"""Tells whoever is watching how far the work is."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TypeVar

from pagemend.wording import counted

Item = TypeVar("Item")


@dataclass(eq=False)
class Meter:
    doing: str
    total: int
    unit: str
    done: int = 0
    started: float = field(default_factory=time.monotonic)

    def describe(self, seconds: float) -> str:
        count = f"{self.doing}: {self.done:,} of {counted(self.total, self.unit.removesuffix('s'))}"
        if not self.done:
            return count
        rate = self.done / seconds
        pace = f"{rate:.1f} a second" if rate >= 1 else f"one every {1 / rate:.1f} s"
        return f"{count}, {pace}, {timedelta(seconds=round((self.total - self.done) / rate))} left"


class Progress:
    """Shows nothing by itself: another thread can ask for its `lines`."""

    def __init__(self) -> None:
        self._meters: list[Meter] = []

    @contextmanager
    def meter(self, doing: str, total: int, unit: str = "pages") -> Iterator[Callable[[int], object]]:
        meter = Meter(doing, total, unit)
        self._meters.append(meter)
        try:
            with self._shown(meter) as show:

                def advance(count: int) -> None:
                    meter.done += count
                    show(count)

                yield advance
        finally:
            self._meters.remove(meter)

    @contextmanager
    def _shown(self, meter: Meter) -> Iterator[Callable[[int], object]]:
        yield lambda _: None

    def track(self, items: Iterable[Item], doing: str, total: int, unit: str = "pages") -> Iterator[Item]:
        with self.meter(doing, total, unit) as advance:
            for item in items:
                yield item
                advance(1)

    def lines(self) -> list[str]:
        return [each.describe(time.monotonic() - each.started) for each in self._meters.copy() if each.total]


def printable(line: str) -> str:
    """File names and quoted text must not steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
