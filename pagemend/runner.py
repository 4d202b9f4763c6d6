"""One event loop in a thread of its own, on which all pages flow. Any thread can hand it work."""

import asyncio
import concurrent.futures
import contextlib
import threading
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, TypeVar

from pagemend.workers import WorkerPool

Result = TypeVar("Result")
Work = Coroutine[Any, Any, Result]

TASKS_FOR_A_WORKER = 3  # One running and two waiting, so that none idles while the loop is busy.
CLOSING_SECONDS = 3


class Runner:
    def __init__(self, pool: WorkerPool, page_seconds: float, window: Callable[[], int]) -> None:
        """`window` says how many pages may be in hand."""
        self.pool, self._page_seconds, self._window = pool, page_seconds, window
        self._pages = self._tasks = 0
        self._admitting, self._yielding, self._changed = asyncio.Lock(), asyncio.Lock(), asyncio.Event()
        self._submitted: set[concurrent.futures.Future[Any]] = set()
        self._stopped = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._serve, name="pagemend", daemon=True)
        self._thread.start()

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop):  # Leaving it cancels every task.
            self._loop.run_forever()

    def submit(self, work: Work[Result]) -> concurrent.futures.Future[Result]:
        future = asyncio.run_coroutine_threadsafe(_ungrouped(work), self._loop)
        self._submitted.add(future)
        future.add_done_callback(self._submitted.discard)
        if self._stopped:
            future.cancel()
        return future

    def run(self, work: Work[Result]) -> Result:
        future = self.submit(work)
        try:
            return future.result()
        finally:
            future.cancel()  # After an interrupt.

    def stop(self) -> None:
        """Cancels all work, that still to come included."""
        self._stopped = True
        for future in self._submitted.copy():
            future.cancel()

    def close(self, last: Work[object]) -> None:
        self.stop()
        with contextlib.suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(last, self._loop).result(CLOSING_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join(CLOSING_SECONDS)

    async def work(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Runs in a worker process. Raises `TaskError`, or the function's `PagemendError` or `OSError`."""
        self._tasks += 1
        try:
            return await asyncio.wrap_future(
                self.pool.submit(function, *arguments, timeout=self._page_seconds)
            )
        finally:
            self._tasks -= 1
            self._changed.set()

    async def admit(
        self, group: asyncio.TaskGroup, pages: Iterable[Callable[[], Work[Result]]]
    ) -> list[asyncio.Task[Result]]:
        """Starts each page when a worker has time for it, so that pages in hand go first."""
        tasks = []
        async with self._admitting:  # One document at a time: workers keep few of them open.
            for page in pages:
                await self._until(self._has_room)
                self._pages += 1
                tasks.append(group.create_task(page()))
                tasks[-1].add_done_callback(self._count_finished)
                await asyncio.sleep(0)  # It takes its worker before the next is weighed.
        return tasks

    async def idle_worker(self) -> None:
        """Returns when a worker has nothing else to do. New pages go first while the window has room."""
        async with self._yielding:
            await self._until(lambda: self._tasks < self.pool.size)

    def _has_room(self) -> bool:
        return self._pages < self._window() and self._tasks < TASKS_FOR_A_WORKER * self.pool.size

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._changed.clear()
            await self._changed.wait()

    async def each(self, pages: Iterable[Callable[[], Work[Result]]]) -> list[Result]:
        async with asyncio.TaskGroup() as group:
            tasks = await self.admit(group, pages)
        return [task.result() for task in tasks]

    def _count_finished(self, _task: object) -> None:
        self._pages -= 1
        self._changed.set()


async def _ungrouped(work: Work[Result]) -> Result:
    """Callers handle an outage or a full disk, not a group of them."""
    try:
        return await work
    except ExceptionGroup as group:
        first: Exception = group
        while isinstance(first, ExceptionGroup):
            first = first.exceptions[0]
        raise first from first.__cause__


async def in_thread(function: Callable[..., Result], *arguments: Any) -> Result:
    """Unlike `asyncio.to_thread`, a call that blocks for long does not hold up an interrupted process."""
    future: concurrent.futures.Future[Result] = concurrent.futures.Future()

    def call() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(*arguments))
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return await asyncio.wrap_future(future)
