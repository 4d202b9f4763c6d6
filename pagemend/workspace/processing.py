"""A batch from its first page to its publication."""

from concurrent.futures import Future, ThreadPoolExecutor

from pagemend.flow import Step
from pagemend.workspace.batch import Batch
from pagemend.workspace.converting import convert_batch
from pagemend.workspace.publishing.batch import publish

BATCHES_AT_ONCE = 2  # They keep a GPU busy while one of them is starting or publishing.


class Processor:
    """Dagster runs one batch at a time in a process, so the command begins the next ahead of its run."""

    def __init__(self) -> None:
        self.begun: dict[str, Future[None]] = {}
        self.threads = ThreadPoolExecutor(BATCHES_AT_ONCE)

    def begin(self, batch: Batch, again: bool) -> None:
        """Unless `again`, a batch that another run completes meanwhile is left as it is."""
        self.begun[batch.name] = self.threads.submit(_process, batch, "mend", again)

    def finish(self, batch: Batch, last: Step) -> None:
        if begun := self.begun.pop(batch.name, None):
            begun.result()
        else:
            _process(batch, last, again=True)


def _process(batch: Batch, last: Step, again: bool) -> None:
    with batch.opened():
        if again or batch.name not in batch.ledger.completed_batches():
            convert_batch(batch, last)
            if last == "mend":
                publish(batch)
