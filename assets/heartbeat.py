"""A run's progress in its log, and a batch's sign of life. Dagster leaves a killed worker's run STARTED."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import dagster as dg

from assets.partitions import PARTITION_TAG
from pagemend.progress import Progress

OBSERVED = dg.AssetKey("ingested_pages")  # Every run of a batch goes at least this far.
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
                line = "\n".join(progress.lines()) or NOTHING_COUNTED
                if context.has_partition_key:  # Outside the run, whose log it would clutter.
                    sign = dg.AssetObservation(OBSERVED, line, partition=context.partition_key)
                    context.instance.report_runless_asset_event(sign)
                context.log.info(line)

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def has_gone_silent(instance: dg.DagsterInstance, run: dg.RunRecord) -> bool:
    """Of a batch's run that has started."""
    since = time.time() - SILENCE_SECONDS
    beats = dg.AssetRecordsFilter(OBSERVED, [run.dagster_run.tags[PARTITION_TAG]], after_timestamp=since)
    return (run.start_time or since) < since and not instance.fetch_observations(beats, 1).records
