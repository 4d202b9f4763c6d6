"""The engines that this machine and these settings give, each started when a page first needs it."""

import asyncio
import functools
import importlib
import pkgutil
from collections import defaultdict
from contextlib import AsyncExitStack
from typing import Self

from pagemend import engines
from pagemend.engines.base import Engine
from pagemend.page_pool import page_pool
from pagemend.results import Content
from pagemend.runner import TASKS_FOR_A_WORKER, Runner
from pagemend.settings import Settings
from pagemend.workers import WorkerPool
from repair.records import EXTERNAL, Traits

RECENT_PAGES = 16_384  # Four batches: those in work cannot yet find one another's calls in the ledger.


@functools.cache
def engine_types() -> dict[str, type[Engine]]:
    """By kind, in the cascade's order."""
    for module in pkgutil.iter_modules(engines.__path__, f"{engines.__name__}."):
        importlib.import_module(module.name)
    return {each.kind: each for each in sorted(Engine.__subclasses__(), key=lambda each: each.order)}


def kind_of(name: str) -> str:
    return name.partition(":")[0]


@functools.cache
def traits_of(name: str) -> Traits:
    known = engine_types().get(kind_of(name))
    return known.traits(name) if known else EXTERNAL


class Engines:
    """A `pool` that is given stays open afterwards."""

    def __init__(self, settings: Settings, pool: WorkerPool | None = None) -> None:
        self.settings = settings
        self.pool, self._owns_pool = pool or page_pool(settings.workers), pool is None
        self._stack = AsyncExitStack()
        self._started: set[str] = set()
        self._starting: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self.runner = Runner(self.pool, settings.page_seconds, self._window)
        self.content = functools.lru_cache(RECENT_PAGES)(lambda _key: Content())

    @functools.cached_property
    def by_kind(self) -> dict[str, Engine]:
        return {kind: make(self.settings, self.runner) for kind, make in engine_types().items()}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.runner.close(self._stack.aclose())
        if self._owns_pool:
            self.pool.close()

    def available(self) -> list[Traits]:
        return [traits_of(engine.identity.name) for engine in self.by_kind.values() if engine.identity]

    async def started(self, name: str) -> Engine:
        """The engine of that name's kind. Only now is its identity sure."""
        engine = self.by_kind[kind_of(name)]
        async with self._starting[engine.kind]:
            if engine.identity and engine.kind not in self._started:
                await engine.start(self._stack)
                self._started.add(engine.kind)
        return engine

    def try_servers(self, known_good: bool = False) -> str | None:
        """The model that they serve, if any. A wrong URL, key or model shows now, before any work."""
        if not self.settings.servers:
            return None
        self.by_kind["vlm"].known_good = known_good
        identity = self.runner.run(self.started("vlm")).identity
        return identity.model if identity else None

    def _window(self) -> int:
        """As many pages again are made ready as all engines have in work."""
        return 2 * (
            TASKS_FOR_A_WORKER * self.pool.size + sum(each.capacity for each in self.by_kind.values())
        )
