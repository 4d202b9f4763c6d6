"""Progress on stderr: bars on a terminal, an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from tqdm import tqdm

from pagemend.progress import Progress

LOG_EVERY_SECONDS = 30


class ProgressBar(Progress):
    @contextmanager
    def meter(self, doing: str, total: int, unit: str = "pages") -> Iterator[Callable[[int], object]]:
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
                    pace = f"{rate:.1f} a second" if rate >= 1 else f"one every {1 / rate:.1f} s"
                    left = timedelta(seconds=round((total - done) / rate))
                    print(
                        f"{doing}: {done:,} of {total:,} {unit}, {pace}, {left} left",
                        file=sys.stderr,
                    )

            yield advance
