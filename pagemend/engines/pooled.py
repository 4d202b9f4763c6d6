"""An engine whose calls run in a worker pool."""

import time
from collections.abc import Callable
from concurrent.futures import Future

from pagemend.workers import TaskError, WorkerPool
from pagereader.engine import Answer, Identity, Job
from pagereader.errors import UnreadableError


def _timed(convert: Callable[[Job], Answer], job: Job) -> Answer:
    started = time.perf_counter()
    answer = convert(job)
    answer.seconds = answer.seconds or time.perf_counter() - started
    return answer


class PoolEngine:
    """`convert` must be picklable: a module's function, or a partial of one."""

    def __init__(
        self, identity: Identity, pool: WorkerPool, convert: Callable[[Job], Answer], page_seconds: float
    ) -> None:
        self.identity = identity
        self._pool = pool
        self._convert = convert
        self._page_seconds = page_seconds

    @property
    def capacity(self) -> int:
        return 2 * self._pool.size

    def submit(self, job: Job) -> Future[Answer]:
        answer: Future[Answer] = Future()

        def finish(task: Future[Answer]) -> None:
            try:
                answer.set_result(task.result())
            except (TaskError, UnreadableError) as error:
                answer.set_result(Answer(outcome="error", detail=f"{self.identity.name} failed: {error}"))
            except BaseException as error:
                answer.set_exception(error)

        self._pool.submit(_timed, self._convert, job, timeout=self._page_seconds).add_done_callback(finish)
        return answer
