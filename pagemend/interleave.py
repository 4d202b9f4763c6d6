"""Runs many pages' step-by-step work side by side on one thread, with bounded memory."""

import queue
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from pagereader.engine import Engine, Job

Result = TypeVar("Result")
Steps = Generator[Future[Any] | tuple[Engine, Job], Any, Result]
"""Yields a future, or an engine and a job for it, and is resumed with the result or the exception."""


class _Interleaver(Generic[Result]):
    def __init__(self) -> None:
        self.finished: deque[Result] = deque()
        self.active = 0
        self._ready: queue.SimpleQueue[tuple[Steps[Result], Future[Any], Engine | None]] = queue.SimpleQueue()
        self._in_flight: Counter[Engine] = Counter()
        self._waiting: defaultdict[Engine, deque[tuple[Steps[Result], Job]]] = defaultdict(deque)

    def start(self, steps: Steps[Result]) -> None:
        self.active += 1
        self._advance(steps, None, None)

    def resume_one(self) -> None:
        steps, future, engine = self._ready.get()
        error = future.exception()
        self._advance(steps, None if error else future.result(), error)
        if engine is not None:
            self._in_flight[engine] -= 1
            self._feed(engine)

    def _advance(self, steps: Steps[Result], value: object, error: BaseException | None) -> None:
        try:
            wanted = steps.throw(error) if error else steps.send(value)
        except StopIteration as stop:
            self.active -= 1
            self.finished.append(stop.value)
            return
        if isinstance(wanted, Future):
            self._watch(steps, wanted, None)
        else:
            engine, job = wanted
            self._waiting[engine].append((steps, job))
            self._feed(engine)

    def _feed(self, engine: Engine) -> None:
        while self._waiting[engine] and self._in_flight[engine] < engine.capacity:
            steps, job = self._waiting[engine].popleft()
            self._in_flight[engine] += 1
            self._watch(steps, engine.submit(job), engine)

    def _watch(self, steps: Steps[Result], future: Future[Any], engine: Engine | None) -> None:
        future.add_done_callback(lambda done: self._ready.put((steps, done, engine)))


def interleave(work: Iterable[Steps[Result]], window: Callable[[], int]) -> Iterator[Result]:
    """Each result as it comes, with at most `window()` pieces of work begun and unfinished."""
    interleaver: _Interleaver[Result] = _Interleaver()
    upcoming = iter(work)
    while True:
        if interleaver.active < window() and (steps := next(upcoming, None)):
            interleaver.start(steps)
        elif interleaver.active:
            interleaver.resume_one()
        else:
            return
        while interleaver.finished:
            yield interleaver.finished.popleft()
