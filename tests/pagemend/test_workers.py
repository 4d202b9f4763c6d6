import os
import time

import pytest

from pagemend.workers import TaskError, WorkerPool


def test_a_worker_lives_on_until_it_dies_or_hangs_and_is_then_replaced():
    with WorkerPool(1) as pool:

        def worker():
            return pool.submit(os.getpid, timeout=60).result()

        first = worker()
        with pytest.raises(TaskError, match="ValueError"):
            pool.submit(int, "x", timeout=60).result()
        assert worker() == first
        with pytest.raises(TaskError, match="SIGABRT"):
            pool.submit(os.abort, timeout=60).result()
        second = worker()
        with pytest.raises(TaskError, match="took over"):
            pool.submit(time.sleep, 60, timeout=0.3).result()
        assert len({first, second, worker()}) == 3
        assert pool.peak_bytes > 1 << 20
