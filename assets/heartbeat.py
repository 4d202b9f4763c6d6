"""A sign of life from a run. Dagster leaves a killed worker's run STARTED, which would hold its batch."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dagster as dg

HEARTBEAT_TAG = ".dagster/pagemend_heartbeat"  # The UI hides tags with this prefix.
BEAT_SECONDS = 10
SILENCE_SECONDS = 60


@contextmanager
def heartbeat(instance: dg.DagsterInstance, run_id: str) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(BEAT_SECONDS):
            with suppress(Exception):  # The database's hiccup; the next beat tries again.
                instance.add_run_tags(run_id, {HEARTBEAT_TAG: str(time.time())})

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def has_gone_silent(run: dg.RunRecord) -> bool:
    last_sign = float(run.dagster_run.tags.get(HEARTBEAT_TAG) or run.start_time or time.time())
    return time.time() - last_sign > SILENCE_SECONDS
