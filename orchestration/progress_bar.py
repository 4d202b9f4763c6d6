"""Progress on stderr: bars on a terminal, an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from pagemend.progress import Meter, Progress

LOG_EVERY_SECONDS = 30


class ProgressBar(Progress):
    @contextmanager
    def _shown(self, meter: Meter) -> Iterator[Callable[[int], object]]:
        if not meter.total:
            yield lambda _: None
        elif sys.stderr.isatty():
            unit = f" {meter.unit}"
            with tqdm(desc=meter.doing, total=meter.total, unit=unit, leave=False, smoothing=0.05) as bar:
                yield bar.update
        else:
            started = logged = time.monotonic()

            def log(_: int) -> None:
                nonlocal logged
                if meter.done and time.monotonic() > logged + LOG_EVERY_SECONDS:
                    logged = time.monotonic()
                    print(meter.describe(logged - started), file=sys.stderr)

            yield log
