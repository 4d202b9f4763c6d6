"""MinerU's worker pool."""

import asyncio
import functools
import json
from contextlib import AsyncExitStack

import msgspec

from pagemend import machine
from pagemend.engines.base import Engine, Identity, Job, or_error, timed
from pagemend.engines.mineru import tasks
from pagemend.engines.mineru.plan import WORKER_BYTES, TierPlan, most_workers, plan_mineru
from pagemend.engines.mineru.weights import Weights
from pagemend.runner import Runner, in_thread
from pagemend.settings import Settings
from pagemend.workers import TaskError, WorkerPool, warn_once
from pagereader.errors import PagemendError
from pagereader.markdown.math import find_math
from repair.records import Answer, Rank, Traits

PROBE_SECONDS = 15
"""Behind a firewall that drops packets, this is all that the first run loses."""
DOWNLOAD_SECONDS = 3600
PAGES_BEFORE_TRUSTING_PEAK = 16
"""MinerU loads its table and formula models only when a page has one, so an early peak is too low."""
PEAK_HEADROOM = 1.25


class Mineru(Engine):
    """Resizes its pool to the memory that workers are seen to take."""

    kind, order = "mineru", 50

    def __init__(self, settings: Settings, runner: Runner) -> None:
        super().__init__(settings, runner)
        self._pages = 0
        self._adopt(plan_mineru(settings))

    @classmethod
    def traits(cls, name: str) -> Traits:
        if name == "mineru:flash":
            return Traits(name, Rank.FLAT, copies_layer=True, reads_ink=False)
        return Traits(name, Rank.SMALL_MODELS, shares_ocr=name == "mineru:basic")

    def _adopt(self, plan: TierPlan) -> None:
        self._plan, self.identity = plan, None
        if plan.tier:
            models = "+".join(Weights(plan.tier, bool(plan.devices)).names) if plan.has_models else "none"
            # What `basic` read before it had a guard for other scripts is read again.
            guard = {"guarded": True} if plan.tier == "basic" else {}
            options = json.dumps({"keep_furniture": self.settings.keep_furniture} | guard)
            self.identity = Identity(f"mineru:{plan.tier}", models, "", options)

    async def start(self, stack: AsyncExitStack) -> None:
        """Its tier can be lighter than foreseen: only now are weights downloaded and loaded."""
        from importlib.metadata import version

        self.memory = machine.available_memory()
        while (plan := self._plan).tier:
            self.pool = stack.enter_context(
                WorkerPool(plan.workers, functools.partial(worker_environment, plan))
            )
            if not plan.has_models or not (failure := await in_thread(_start_models, plan, self.pool)):
                break
            self.pool.close()
            self._adopt(plan_mineru(self.settings, failure))
        if plan.fell_short:
            warn_once(plan.reason)
        if self.identity:
            self.identity = msgspec.structs.replace(self.identity, version=version("mineru"))

    async def convert(self, job: Job) -> Answer:
        is_guarded = self._plan.tier == "basic" and tasks.reads_ink(job, "basic")
        return await or_error(
            f"mineru:{self._plan.tier}", (self._guarded if is_guarded else self._parse)(job)
        )

    async def _guarded(self, job: Job) -> Answer:
        complaint, is_foreign = await self.runner.work(_legibility, job)
        answer = Answer() if is_foreign else await self._parse(job)
        if complaint and not find_math(answer.text):  # OCR is unsure of formulas too, and MinerU reads those.
            answer.outcome, answer.detail = "invalid", complaint
        return answer

    async def _parse(self, job: Job) -> Answer:
        plan, pool, settings = self._plan, self.pool, self.settings
        assert plan.tier
        self._pages += 1
        each = int(pool.peak_bytes * PEAK_HEADROOM)
        if not each or self._pages <= PAGES_BEFORE_TRUSTING_PEAK:
            each = max(each, WORKER_BYTES[plan.tier])
        # Other programs may have grown since the start.
        memory = min(self.memory, machine.available_memory() + pool.size * pool.peak_bytes)
        most = most_workers(plan.tier, plan.devices, settings)
        self.capacity = pool.size = min(most, machine.worker_count(each, memory))
        convert = functools.partial(tasks.parse_page, tier=plan.tier, keep_furniture=settings.keep_furniture)
        return await asyncio.wrap_future(pool.submit(timed, convert, job, timeout=settings.page_seconds))


def _legibility(job: Job) -> tuple[str, bool]:
    from pagemend.engines.mineru.guard import legibility  # Only page workers load OCR.

    return legibility(job)


def _start_models(plan: TierPlan, pool: WorkerPool) -> str | None:
    """Why the tier did not start, if it did not."""
    assert plan.tier
    weights = Weights(plan.tier, bool(plan.devices))
    trouble = f"its weights could not be downloaded from {weights.source}"
    try:
        if not weights.present():
            if weights.source == "huggingface":
                pool.submit(tasks.probe_hub, weights.names[0], timeout=PROBE_SECONDS).result()
            warn_once(f"Downloading the weights of MinerU's tier {plan.tier} to {weights.folder}.")
        pool.submit(tasks.fetch_weights, plan.tier, timeout=DOWNLOAD_SECONDS).result()
        trouble = "its models did not load"
        pool.submit(tasks.load, plan.tier, timeout=DOWNLOAD_SECONDS).result()
    except (TaskError, PagemendError, OSError) as error:
        failure = f"{trouble}: {error}"
        weights.remember_failure(failure)
        return failure
    return None


def worker_environment(plan: TierPlan, slot: int) -> dict[str, str]:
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
