"""A batch from its first page to its publication."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from pagemend.flow import Step
from pagemend.workspace.batch import Batch
from pagemend.workspace.converting import convert_batch
from pagemend.workspace.publishing.batch import publish

BATCHES_AT_ONCE = 4  # One feeds the servers, while others start up, await their last pages or publish.


class Processor:
    """Dagster runs one batch at a time in a process, so the command begins the next ahead of its run."""

    def __init__(self) -> None:
        self.begun: dict[str, Future[None]] = {}
        self._has_turn = threading.Event()
        self._has_turn.set()
        self.threads = ThreadPoolExecutor(BATCHES_AT_ONCE)

    def begin(self, batch: Batch, again: bool) -> None:
        """Unless `again`, a batch that another run completes meanwhile is left as it is."""
        previous, self._has_turn = self._has_turn, threading.Event()
        self.begun[batch.name] = self.threads.submit(self._in_order, batch, again, previous, self._has_turn)

    @staticmethod
    def _in_order(batch: Batch, again: bool, previous: threading.Event, has_turn: threading.Event) -> None:
        previous.wait()
        try:
            _process(batch, "mend", again, has_turn.set)
        finally:
            has_turn.set()

    def finish(self, batch: Batch, last: Step) -> None:
        if begun := self.begun.pop(batch.name, None):
            begun.result()
        else:
            _process(batch, last, again=True)


def _process(batch: Batch, last: Step, again: bool, on_turn: Callable[[], None] = lambda: None) -> None:
    with batch.opened():
        if again or batch.name not in batch.ledger.completed_batches():
            # Batches on one machine take turns to begin their pages, so one takes over as another ends.
            with batch.workspace.lock("beginning") as turn:
                on_turn()
                convert_batch(batch, last, turn.release)
            if last == "mend":
                publish(batch)
