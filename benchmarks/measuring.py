"""Wall time, CPU time and peak memory of a command and all that it starts."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import psutil

PAGEMEND = Path(sys.executable).with_name("pagemend")
SAMPLE_SECONDS = 0.25


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of the whole machine, which must be otherwise idle."""
    peak_megabytes: float
    """Resident memory, summed over the processes."""


def _busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system


def measure(command: Sequence[object], succeeds: Sequence[int] = (0, 3)) -> Measured:
    peak = 0
    with tempfile.TemporaryFile("w+") as log:
        started, busy = time.perf_counter(), _busy_seconds()
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log)
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                peak = max(peak, sum(each.memory_info().rss for each in (parent, *parent.children(True))))
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(SAMPLE_SECONDS)
        measured = Measured(time.perf_counter() - started, _busy_seconds() - busy, peak / 1e6)
        if process.returncode not in succeeds:
            log.seek(0)
            raise RuntimeError(f"{command} failed:\n{log.read()[-2000:]}")
    return measured
