"""Workers for all that touches a PDF. It is light, so that they can start before the rest is imported."""

import atexit
import functools
import os

from pagemend.machine import worker_count
from pagemend.workers import WorkerPool

PAGE_WORKER_BYTES = 1 << 30  # With the OCR models loaded and a large scan in hand.
# glibc keeps what one page has freed for the next, which spares half of the page faults and 4% of the time.
MALLOC_SETTINGS = {"MALLOC_TRIM_THRESHOLD_": str(64 << 20), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}


def page_pool(workers: int | None = None) -> WorkerPool:
    size = workers or worker_count(PAGE_WORKER_BYTES)
    return WorkerPool(
        size,
        lambda _slot: MALLOC_SETTINGS,
        preload=["pagereader.gather", "repair.settling"],
        samples_memory=False,
    )


def shared_pool() -> WorkerPool:
    """The API's workers, one of them started. They outlive a call, so only the first pays for their start."""
    pool = _pool_of(os.getpid())
    pool.warm(1)
    return pool


@functools.cache
def _pool_of(process: int) -> WorkerPool:
    """A fork needs its own."""
    pool = page_pool()
    atexit.register(lambda: pool.close() if os.getpid() == process else None)
    return pool
