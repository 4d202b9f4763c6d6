"""The worker pool, as the report, the training set and the user's tests take it."""

from collections.abc import Callable
from typing import Any

from pagemend.engines.roster import Engines
from pagemend.evaluation.page_work import Result, Workers
from pagemend.workers import TaskError
from pagereader.errors import UnreadableError


def page_workers(engines: Engines) -> Workers:
    def call(function: Callable[..., Result], /, *arguments: Any) -> Result:
        try:
            return engines.pool.submit(function, *arguments, timeout=engines.settings.page_seconds).result()
        except TaskError as error:
            raise UnreadableError(str(error)) from error

    return Workers(call, engines.pool.size)
