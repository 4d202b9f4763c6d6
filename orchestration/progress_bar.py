"""Progress on stderr: bars on a terminal, an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from tqdm import tqdm

from pagemend.progress import Item, Progress

LOG_EVERY_SECONDS = 30


class ProgressBar(Progress):
    def track(self, items: Iterable[Item], doing: str, total: int, unit: str = "pages") -> Iterator[Item]:
        with _meter(doing, total, unit) as advance:
            for item in items:
                yield item
                advance(1)

    @contextmanager
    def overall(self, pages: int, batches: int) -> Iterator[Callable[[int], object]]:
        with _meter(f"All {batches} batches", pages if batches > 1 else 0, "pages") as advance:
            yield advance


@contextmanager
def _meter(doing: str, total: int, unit: str) -> Iterator[Callable[[int], object]]:
    if not total:
        yield lambda _: None
    elif sys.stderr.isatty():
        with tqdm(desc=doing, total=total, unit=f" {unit}", leave=False, smoothing=0.05) as bar:
            yield bar.update
    else:
        started = logged = time.monotonic()
        done = 0

        def advance(count: int) -> None:
            nonlocal done, logged
            done += count
            if done and time.monotonic() > logged + LOG_EVERY_SECONDS:
                logged = time.monotonic()
                rate = done / (logged - started)
                left = timedelta(seconds=round((total - done) / rate))
                print(
                    f"{doing}: {done:,} of {total:,} {unit}, {rate:.1f} a second, {left} left",
                    file=sys.stderr,
                )

        yield advance
