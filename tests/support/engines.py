"""One engine by itself, driven from a test's own thread."""

import contextlib

from pagemend.engines.roster import Engines


class Started:
    def __init__(self, engines, kind):
        self._runner, self._engine = engines.runner, engines.runner.run(engines.started(kind))

    def submit(self, job):
        return self._runner.submit(self._engine.convert(job))

    def __getattr__(self, name):
        return getattr(self._engine, name)


@contextlib.contextmanager
def open_vlm(settings, pool, known_good=False):
    with Engines(settings, pool) as engines:
        engines.try_servers(known_good)
        yield Started(engines, "vlm")


@contextlib.contextmanager
def open_mineru(settings):
    with Engines(settings) as engines:
        yield Started(engines, "mineru")
