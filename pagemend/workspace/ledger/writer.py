"""Gathers a run's rows and makes them durable within about a second."""

import threading
import time
import uuid
from collections import Counter, defaultdict
from typing import Self

from pagemend.workspace.ledger import Ledger
from pagemend.workspace.ledger.parts import Part
from pagemend.workspace.ledger.rows import WRITE_ORDER, Row

FLUSH_SECONDS = 0.8
STALLED_SECONDS = 3


class Writer:
    def __init__(self, ledger: Ledger, batch: str) -> None:
        self._ledger = ledger
        self.batch = batch
        self._name = uuid.uuid4().hex[:12]
        self._written: Counter[type[Row]] = Counter()
        self._rows: defaultdict[type[Row], list[Row]] = defaultdict(list)
        self._adding = threading.Lock()
        self._flushing = threading.Lock()
        self._stop = threading.Event()
        self._failure: BaseException | None = None
        self._writing_since: float | None = None
        self._flusher = threading.Thread(target=self._flush_often, daemon=True)

    def __enter__(self) -> Self:
        self._flusher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._flusher.join()
        self.flush()

    @property
    def is_stalled(self) -> bool:
        """The store is taking far longer over a file than it should."""
        since = self._writing_since
        return since is not None and time.monotonic() - since > STALLED_SECONDS

    def add(self, *rows: Row) -> None:
        """Raises once a write has failed, so that no more work is paid for and then lost."""
        if self._failure:
            raise self._failure
        with self._adding:
            for row in rows:
                self._rows[type(row)].append(row)

    def flush(self) -> None:
        with self._flushing:
            if self._failure:
                raise self._failure
            with self._adding:
                taken, self._rows = self._rows, defaultdict(list)
            try:
                for table in filter(taken.__contains__, WRITE_ORDER):
                    number, self._writing_since = self._written[table], time.monotonic()
                    self._ledger.add(Part(table.table, self.batch, self._name, number, number), taken[table])
                    self._written[table] += 1
            except BaseException as error:
                self._failure = error
                raise
            finally:
                self._writing_since = None

    def _flush_often(self) -> None:
        while not self._stop.wait(FLUSH_SECONDS):
            try:
                self.flush()
            except Exception:
                return  # The next `add` or `flush` raises it on the run's own thread.
