"""A vision-language model behind OpenAI-compatible servers: the user's, or vLLM started by us."""

import importlib.util
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext

from pagemend.engines.vlm.endpoint import Endpoint, check_server_url
from pagemend.engines.vlm.own_servers import PYTHON_VARIABLE, hold, use_own_servers
from pagemend.machine import gpus
from pagemend.settings import Settings
from pagemend.workers import WorkerPool
from pagereader.engine import Engine
from pagereader.errors import UsageError

__all__ = ["DEFAULT_MODEL", "can_serve", "check_server_url", "hold_servers", "open_vlm"]

DEFAULT_MODEL = "allenai/olmOCR-7B-0225-preview"


def _has_vllm() -> bool:
    return bool(os.environ.get(PYTHON_VARIABLE) or importlib.util.find_spec("vllm"))


def can_serve() -> bool:
    """Whether this machine has vLLM and an NVIDIA GPU."""
    return _has_vllm() and bool(gpus())


def hold_servers(settings: Settings) -> AbstractContextManager[None]:
    """Starts nothing, but keeps our own servers alive from one batch to the next."""
    return hold() if not settings.servers and _has_vllm() else nullcontext()


@contextmanager
def open_vlm(settings: Settings, pool: WorkerPool, *, known_good: bool = False) -> Iterator[Engine]:
    """`known_good` says that the servers have answered before, so that silence is an outage."""
    from pagemend.engines.vlm.engine import open_engine

    with ExitStack() as stack:
        if settings.servers:
            endpoints = [Endpoint.from_url(url) for url in settings.servers]
        elif settings.serve and _has_vllm():
            model = settings.model or DEFAULT_MODEL
            endpoints, known_good = stack.enter_context(use_own_servers(model, settings)), True
        else:
            raise UsageError("serving a model needs vLLM: install the extra `gpu`, or give --server URL")
        yield stack.enter_context(open_engine(endpoints, settings, pool, known_good))
