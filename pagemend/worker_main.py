"""The loop inside a worker process. Kept apart from the pool so that a worker imports little."""

import contextlib
import importlib
import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection

from pagereader.errors import PagemendError


def _die_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os.killpg(0, signal.SIGKILL)


def serve(connection: Connection) -> None:
    while True:
        function, arguments = connection.recv()
        try:
            connection.send((function(*arguments), None))
        except (PagemendError, OSError) as error:
            connection.send((None, error))
        except Exception as error:  # A library's own exception may not survive pickling.
            connection.send((None, f"{type(error).__name__}: {error}"))


if __name__ == "__main__":
    threading.Thread(target=_die_with, args=(int(sys.argv[2]),), daemon=True).start()
    for module in sys.argv[3:]:
        importlib.import_module(module)
    with contextlib.suppress(EOFError, ConnectionError):
        serve(Connection(int(sys.argv[1])))
    os.killpg(0, signal.SIGKILL)  # Takes along whatever a library has spawned.
