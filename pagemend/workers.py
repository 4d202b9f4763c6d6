"""Long-lived worker processes. One that hangs or dies costs its task alone and is replaced."""

import contextlib
import functools
import logging
import os
import queue
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from multiprocessing import Pipe
from typing import Any, NamedTuple, Self, TypeVar

import psutil

Result = TypeVar("Result")

WORKER_ENVIRONMENT = {
    "PYTHONSAFEPATH": "1",  # Our package names are common: never import from the working directory.
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "OMP_NUM_THREADS": "1",  # The pool is the parallelism.
    "OPENBLAS_NUM_THREADS": "1",
}
MEMORY_SAMPLE_SECONDS = 0.25
_CREDENTIALS = re.compile(r"//[^/\s]*@")  # A library may quote the address of a proxy.


@functools.lru_cache(maxsize=1024)
def warn_once(notice: str) -> None:
    logging.getLogger("pagemend").warning(notice)


class TaskError(Exception):
    """A task raised something unforeseen, ran out of time, or took its worker down."""


class _Task(NamedTuple):
    future: Future[Any]
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    timeout: float


class _Worker:
    def __init__(self, environment: Mapping[str, str], preload: Sequence[str]) -> None:
        self.connection, theirs = Pipe()
        self.peak_bytes = 0
        self.process = subprocess.Popen(
            [sys.executable, "-m", "pagemend.worker_main", str(theirs.fileno()), str(os.getpid()), *preload],
            env={**os.environ, **WORKER_ENVIRONMENT, **environment},
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=None if os.environ.get("PAGEMEND_DEBUG") else subprocess.DEVNULL,
            start_new_session=True,
        )
        theirs.close()

    def run(self, task: _Task, samples_memory: bool) -> Any:
        deadline = time.monotonic() + task.timeout
        try:
            self.connection.send((task.function, task.arguments))
            while not self.connection.poll(MEMORY_SAMPLE_SECONDS):
                if samples_memory:
                    self._sample_memory()
                if time.monotonic() > deadline:
                    self.kill()
                    raise TaskError(f"it took over {task.timeout:g} seconds")
            result, error, warnings = self.connection.recv()
        except (EOFError, OSError):
            self.kill()
            code = self.process.returncode
            cause = signal.Signals(-code).name if code < 0 else f"exit status {code}"
            raise TaskError(f"its worker process died ({cause})") from None
        for warning in warnings:
            warn_once(_CREDENTIALS.sub("//", warning.strip()))
        if error is not None:
            raise TaskError(error) if isinstance(error, str) else error
        return result

    def _sample_memory(self) -> None:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            used = sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
            self.peak_bytes = max(self.peak_bytes, used)

    def kill(self) -> None:
        if self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class WorkerPool:
    """Runs importable functions in up to `size` processes, each started when there is work for it.

    `size` may be changed at any time. `environment` gives the extra variables of each numbered slot.
    """

    def __init__(
        self,
        size: int,
        environment: Callable[[int], Mapping[str, str]] = lambda _slot: {},
        preload: Sequence[str] = (),
        samples_memory: bool = True,
    ) -> None:
        self.size = size
        self.peak_bytes = 0
        """The most memory that one worker and its children were seen to hold."""
        self._samples_memory = samples_memory  # Finding its children means reading the whole process table.
        self._environment = environment
        self._preload = preload
        self._tasks: queue.SimpleQueue[_Task | None] = queue.SimpleQueue()
        self._workers: dict[int, _Worker] = {}
        self._unfinished = 0
        self._closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def submit(self, function: Callable[..., Result], *arguments: Any, timeout: float) -> Future[Result]:
        """The future raises `TaskError`, or the function's own `PagemendError` or `OSError`."""
        future: Future[Result] = Future()
        with self._lock:
            self._unfinished += 1
        self.warm(self._unfinished)
        self._tasks.put(_Task(future, function, arguments, timeout))
        return future

    def warm(self, count: int) -> None:
        """Starts workers until `count` run, as far as the size allows."""
        with self._lock:
            for slot in range(min(count, self.size)):
                if slot not in self._workers and not self._closed:
                    self._workers[slot] = _Worker(self._environment(slot), self._preload)
                    threading.Thread(target=self._serve, args=(slot,), daemon=True).start()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            workers = list(self._workers.values())
        for worker in workers:
            worker.kill()
            self._tasks.put(None)

    def _serve(self, slot: int) -> None:
        while slot < max(1, self.size) and (task := self._tasks.get()):
            if self._closed:
                task.future.cancel()
            if task.future.set_running_or_notify_cancel():
                self._run(slot, task)
            else:
                self._count_finished()
        with self._lock:
            worker = self._workers.pop(slot)
        worker.kill()
        worker.connection.close()

    def _run(self, slot: int, task: _Task) -> None:
        try:
            with self._lock:
                if self._workers[slot].process.poll() is not None and not self._closed:
                    self._workers[slot].connection.close()
                    self._workers[slot] = _Worker(self._environment(slot), self._preload)
                worker = self._workers[slot]
            try:
                result = worker.run(task, self._samples_memory)
            finally:
                self.peak_bytes = max(self.peak_bytes, worker.peak_bytes)
        except Exception as error:
            self._count_finished()
            task.future.set_exception(error)
        else:
            self._count_finished()
            task.future.set_result(result)

    def _count_finished(self) -> None:
        with self._lock:
            self._unfinished -= 1
