"""MinerU's worker pool."""

import functools
import json
import logging
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from importlib.metadata import version

from pagemend import machine
from pagemend.engines.mineru import tasks
from pagemend.engines.mineru.plan import WORKER_BYTES, Plan, plan_mineru
from pagemend.engines.mineru.weights import Weights
from pagemend.engines.pooled import PoolEngine
from pagemend.settings import Settings
from pagemend.workers import TaskError, WorkerPool
from pagereader.engine import Answer, Engine, Identity, Job
from pagereader.errors import PagemendError

PROBE_SECONDS = 15
"""Behind a firewall that drops packets, this is all that the first run loses."""
DOWNLOAD_SECONDS = 3600
PAGES_BEFORE_TRUSTING_PEAK = 16
"""MinerU loads its table and formula models only when a page has one, so an early peak is too low."""
PEAK_HEADROOM = 1.25


class MineruEngine(PoolEngine):
    """Resizes its pool to the memory that workers are seen to take."""

    def __init__(self, plan: Plan, pool: WorkerPool, settings: Settings, memory: int) -> None:
        """`memory` is what was available before any worker started."""
        assert plan.tier
        models = "+".join(Weights(plan.tier, bool(plan.devices)).names) if plan.has_models else "none"
        options = json.dumps({"keep_furniture": settings.keep_furniture})
        convert = functools.partial(tasks.parse_page, tier=plan.tier, keep_furniture=settings.keep_furniture)
        identity = Identity(f"mineru:{plan.tier}", models, version("mineru"), options)
        super().__init__(identity, pool, convert, settings.page_seconds)
        self._guess = WORKER_BYTES[plan.tier]
        self._most = min(settings.workers or machine.cores(), len(plan.devices) or machine.cores())
        self._memory = memory
        self._pages = 0

    def submit(self, job: Job) -> Future[Answer]:
        self._pages += 1
        each = int(self._pool.peak_bytes * PEAK_HEADROOM)
        if not each or self._pages <= PAGES_BEFORE_TRUSTING_PEAK:
            each = max(each, self._guess)
        # Other programs may have grown since the start.
        memory = min(self._memory, machine.available_memory() + self._pool.size * self._pool.peak_bytes)
        self._pool.size = min(self._most, machine.worker_count(each, memory))
        return super().submit(job)


@contextmanager
def open_mineru(settings: Settings) -> Iterator[Engine | None]:
    """Its tier can be lighter than `plan_mineru` foresaw: only now are weights downloaded and loaded."""
    memory = machine.available_memory()
    plan = plan_mineru(settings)
    while plan.tier:
        with WorkerPool(plan.workers, functools.partial(worker_environment, plan)) as pool:
            failure = _start_models(plan, pool) if plan.has_models else None
            if failure is None:
                if plan.fell_short:
                    _say_once(plan.reason)
                yield MineruEngine(plan, pool, settings, memory)
                return
        plan = plan_mineru(settings, failure)
    if plan.fell_short:
        _say_once(plan.reason)
    yield None


def _start_models(plan: Plan, pool: WorkerPool) -> str | None:
    """Why the tier did not start, if it did not."""
    assert plan.tier
    weights = Weights(plan.tier, bool(plan.devices))
    trouble = f"its weights could not be downloaded from {weights.source}"
    try:
        if not weights.present():
            if weights.source == "huggingface":
                pool.submit(tasks.probe_hub, weights.names[0], timeout=PROBE_SECONDS).result()
            _say_once(f"Downloading the weights of MinerU's tier {plan.tier} to {weights.folder}.")
        pool.submit(tasks.fetch_weights, plan.tier, timeout=DOWNLOAD_SECONDS).result()
        trouble = "its models did not load"
        pool.submit(tasks.load, plan.tier, timeout=DOWNLOAD_SECONDS).result()
    except (TaskError, PagemendError, OSError) as error:
        failure = f"{trouble}: {error}"
        weights.remember_failure(failure)
        return failure
    return None


def worker_environment(plan: Plan, slot: int) -> dict[str, str]:
    """Overrides whatever in the user's MinerU settings would change our results or send pages away."""
    gpu = plan.devices[slot] if plan.devices else ""
    threads = str(max(1, machine.cores() // plan.workers))
    source = Weights(str(plan.tier), bool(gpu)).source if plan.has_models else "local"
    return {
        "MINERU_MODEL_SOURCE": source,
        "MINERU_MODEL_SMALL_BACKEND": "torch" if gpu else "onnx",
        "MINERU_MODEL_VLM_ENGINE": "vllm" if gpu else "llama-cpp",
        "MINERU_MODEL_VLM_SERVER_URL": "",
        "MINERU_LLM_AIDED_FEATURES_TITLE_LEVELING": "false",
        "MINERU_LLM_AIDED_FEATURES_CROSS_PAGE_TABLE_CELL_MERGE": "false",
        "MINERU_RENDER_LATEX_DELIMITERS_INLINE_LEFT": r"\(",
        "MINERU_RENDER_LATEX_DELIMITERS_INLINE_RIGHT": r"\)",
        "MINERU_RENDER_LATEX_DELIMITERS_DISPLAY_LEFT": r"\[",
        "MINERU_RENDER_LATEX_DELIMITERS_DISPLAY_RIGHT": r"\]",
        "MINERU_DEVICE_MODE": "cuda" if gpu else "cpu",
        "CUDA_VISIBLE_DEVICES": gpu,
        "GGML_VK_VISIBLE_DEVICES": "",  # llama.cpp would reach a GPU through Vulkan.
        "MINERU_INTRA_OP_NUM_THREADS": threads,
        "MINERU_MALLOC_TRIM": "1",
        "DOCVORTEX_PDF_RENDER_THREADS": "1",
        "VLLM_NO_USAGE_STATS": "1",
    }


@functools.cache
def _say_once(notice: str) -> None:
    logging.getLogger("pagemend").warning(notice)
