"""The loop inside a worker process. Kept apart from the pool so that a worker imports little."""

import contextlib
import gc
import importlib
import itertools
import logging
import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection

from pagereader.errors import PagemendError

# Garbage is collected between tasks, when little is alive. The defaults took a twentieth of a page's time.
ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
TASKS_BETWEEN_FULL_COLLECTIONS = 512


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os.killpg(0, signal.SIGKILL)


class _Warnings(logging.Handler):
    """Kept for the main process, which logs them when the task ends."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.said: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.said.append(record.getMessage())


def serve(connection: Connection) -> None:
    logging.root.addHandler(warnings := _Warnings())
    logging.captureWarnings(True)
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It remarks on flaws that pdfium reads past.
    logging.getLogger("pypdfium2._helpers.bitmap").setLevel(logging.ERROR)  # On how MinerU closes them.
    for count in itertools.count(1):
        function, arguments = connection.recv()
        said = warnings.said = []
        try:
            connection.send((function(*arguments), None, said))
        except (PagemendError, OSError) as error:
            connection.send((None, error, said))
        except Exception as error:  # A library's own exception may not survive pickling.
            connection.send((None, f"{type(error).__name__}: {error}", said))
        gc.collect(1 if count % TASKS_BETWEEN_FULL_COLLECTIONS else 2)


if __name__ == "__main__":
    threading.Thread(target=_die_with, args=(int(sys.argv[2]),), daemon=True).start()
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    for module in sys.argv[3:]:
        importlib.import_module(module)
    gc.freeze()
    with contextlib.suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
    os.killpg(0, signal.SIGKILL)  # Takes along whatever a library has spawned.
