"""The engines that this machine and these settings give, each opened when a page first needs it."""

import functools
import json
import time
from concurrent.futures import Future
from contextlib import ExitStack
from typing import Self

from pagemend.engines.mineru import open_mineru, plan_mineru
from pagemend.engines.pooled import PoolEngine
from pagemend.engines.vlm import open_vlm
from pagemend.machine import worker_count
from pagemend.routing import Route, choose_route
from pagemend.settings import Settings
from pagemend.workers import WorkerPool
from pagereader import ocr
from pagereader.engine import Answer, Engine, Identity, Job
from pagereader.evidence import Evidence
from pagereader.reader import write_markdown
from pagereader.version import READER_VERSION

PAGE_WORKER_BYTES = 1 << 30  # With the OCR models loaded and a large scan in hand.


def page_pool(settings: Settings) -> WorkerPool:
    """Workers for all that touches a PDF."""
    return WorkerPool(settings.workers or worker_count(PAGE_WORKER_BYTES), preload=["pagereader.gather"])


class _Reader:
    """Layout is part of the evidence, so what is left is too little to send to a worker."""

    capacity = 1

    def __init__(self, identity: Identity, keep_furniture: bool) -> None:
        self.identity = identity
        self._keep_furniture = keep_furniture

    def submit(self, job: Job) -> Future[Answer]:
        started = time.perf_counter()
        answer = write_markdown(job.evidence.blocks, job.evidence.height, self._keep_furniture)
        answer.seconds = time.perf_counter() - started
        future: Future[Answer] = Future()
        future.set_result(answer)
        return future


class Engines:
    """`known_good` says that the servers have answered before, so that silence is an outage."""

    def __init__(self, settings: Settings, known_good: bool = True, pool: WorkerPool | None = None) -> None:
        self.settings = settings
        self._known_good = known_good
        self._stack = ExitStack()
        self.pool = pool or self._stack.enter_context(page_pool(settings))
        keep = settings.keep_furniture
        shared = json.dumps({"keep_furniture": keep, "revision": READER_VERSION})
        self._opened: dict[str, Engine | None] = {
            "reader": _Reader(Identity("reader", "pdfium", str(READER_VERSION), shared), keep),
            "ocr": PoolEngine(
                Identity("ocr", ocr.MODEL, str(READER_VERSION), shared),
                self.pool,
                functools.partial(ocr.recognise_page, keep_furniture=keep),
                settings.page_seconds,
            ),
        }
        self._mineru_plan = plan_mineru(settings)
        if not settings.has_vlm:
            self._opened["vlm"] = None
        if self._mineru_plan.tier is None:
            self._opened["mineru"] = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def names(self) -> list[str]:
        """Strongest first. The name of an engine not yet opened is a forecast."""
        forecast = {"vlm": "vlm:unopened", "mineru": f"mineru:{self._mineru_plan.tier}"}
        opened = {kind: engine and engine.identity.name for kind, engine in self._opened.items()}
        return [name for name in (forecast | opened).values() if name]

    def open(self, name: str) -> Engine | None:
        """The engine of that name's kind."""
        kind = name.partition(":")[0]
        if kind not in self._opened:
            self._opened[kind] = self._stack.enter_context(
                open_vlm(self.settings, self.pool, known_good=self._known_good)
                if kind == "vlm"
                else open_mineru(self.settings)
            )
        return self._opened[kind]

    def route(self, evidence: Evidence) -> Route:
        choose = functools.partial(choose_route, evidence, self.settings.route, self.settings.has_vlm)
        route = choose(self._mineru_plan.has_models)
        if route.target != "mineru":
            return route
        mineru = self.open("mineru")  # Only now is it known whether the weights can be had.
        return route if mineru and mineru.identity.name != "mineru:flash" else choose(False)

    def window(self) -> int:
        """How many pages to have in hand so that every open engine stays busy."""
        return 2 * sum(engine.capacity for engine in self._opened.values() if engine)
