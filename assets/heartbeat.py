"""A run's progress in its log, and a sign of life. Dagster leaves a killed worker's run STARTED."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dagster as dg

from pagemend.progress import Progress

HEARTBEAT_TAG = ".dagster/pagemend_heartbeat"  # The UI hides tags with this prefix.
BEAT_SECONDS = 10
SILENCE_SECONDS = 60
NOTHING_COUNTED = "Listing files, reading the ledger, or waiting for another batch on this machine."


@contextmanager
def heartbeat(
    context: dg.AssetExecutionContext | dg.OpExecutionContext, progress: Progress
) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(BEAT_SECONDS):
            with suppress(Exception):  # The database's hiccup; the next beat tries again.
                context.instance.add_run_tags(context.run.run_id, {HEARTBEAT_TAG: str(time.time())})
                context.log.info("\n".join(progress.lines()) or NOTHING_COUNTED)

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
