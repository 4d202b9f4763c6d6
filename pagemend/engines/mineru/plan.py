"""Which MinerU tier this machine can run, in how many workers, and where."""

from importlib.util import find_spec
from typing import Literal

import msgspec

from pagemend import machine
from pagemend.engines.mineru.weights import Weights
from pagemend.machine import GIB
from pagemend.settings import Settings
from pagereader.errors import UsageError

Tier = Literal["flash", "basic", "standard"]

WORKER_BYTES: dict[Tier, int] = {"standard": 8 * GIB, "basic": 6 * GIB, "flash": GIB // 2}
"""Heaviest first. The model tiers' are cautious guesses, which the peak observed replaces."""
WORKER_VRAM: dict[Tier, int] = {"standard": 16 * GIB, "basic": 4 * GIB}
"""Guesses too. MinerU gives the vLLM inside `standard` 6 GB, or a tenth of a larger card."""
FREE_VRAM_SHARE = 0.5
"""A GPU with less than this free belongs to someone. vLLM takes nine tenths, and may dip into the rest."""

_GPU_MODULES = ("torch", "torchvision", "transformers", "accelerate", "safetensors")


class TierPlan(msgspec.Struct, frozen=True):
    tier: Tier | None
    workers: int
    devices: tuple[str, ...]
    """The GPU of each worker that there is VRAM for, by UUID. Empty on the CPU."""
    reason: str
    """For a person: why this tier, and how to get a better one."""
    fell_short: bool = False
    """The tier is lighter than the one wanted."""

    @property
    def has_models(self) -> bool:
        """Weights that are yet to be downloaded count until a download fails."""
        return self.tier in ("basic", "standard")


def plan_mineru(settings: Settings, failure: str | None = None) -> TierPlan:
    """`failure` says why the model tier that an earlier plan chose did not start."""
    if settings.mineru_tier == "off":
        return TierPlan(None, 0, (), "MinerU is turned off by the setting mineru_tier.")
    wanted = "basic" if settings.mineru_tier == "auto" else settings.mineru_tier
    tiers = list(WORKER_BYTES)
    memory = machine.available_memory()
    obstacles = []
    for tier in tiers[tiers.index(wanted) :]:
        devices = _gpu_slots(tier, settings)
        obstacle = _weights_obstacle(tier, bool(devices), settings, failure)
        if not obstacle and memory < WORKER_BYTES[tier]:
            obstacle = f"it needs {WORKER_BYTES[tier] / GIB:g} GB of memory and {memory / GIB:.1f} GB is free"
        if obstacle:
            obstacles.append(f"MinerU's tier {tier} cannot run: {obstacle}.")
            continue
        workers = min(machine.worker_count(WORKER_BYTES[tier], memory), most_workers(tier, devices, settings))
        return TierPlan(
            tier, workers, devices, " ".join([*obstacles, _describe(tier, devices)]), bool(obstacles)
        )
    return TierPlan(None, 0, (), " ".join([*obstacles, "Going on without MinerU."]), fell_short=True)


def most_workers(tier: Tier, devices: tuple[str, ...], settings: Settings) -> int:
    """On the CPU `standard` runs llama.cpp, which takes every core, and MinerU has no setting for that."""
    places = len(devices) or (1 if tier == "standard" else machine.cores())
    return min(places, settings.workers or places)


def _weights_obstacle(tier: Tier, on_gpu: bool, settings: Settings, failure: str | None) -> str | None:
    if tier == "flash":
        return None
    weights = Weights(tier, on_gpu)
    asked_for = tier == settings.mineru_tier
    obstacle = failure or weights.forbidden() or (None if asked_for else weights.recent_failure())
    if not obstacle:
        return None
    obstacle += f" (`{weights.command}` fetches the weights)"
    if asked_for:
        raise UsageError(f"MinerU's tier {tier} cannot run: {obstacle}. Or set mineru_tier to auto.")
    return obstacle


def _gpu_slots(tier: Tier, settings: Settings) -> tuple[str, ...]:
    """Dealt round the free GPUs, so that few workers still spread over them all."""
    if tier == "flash" or settings.serve or not all(find_spec(module) for module in _GPU_MODULES):
        return ()
    if tier == "standard" and not _has_fit_vllm():
        return ()  # Its other backend on Linux is llama.cpp, which always starts.
    room = {
        gpu.uuid: gpu.free_bytes // WORKER_VRAM[tier]
        for gpu in machine.gpus()
        if gpu.free_bytes >= FREE_VRAM_SHARE * gpu.total_bytes
    }
    return tuple(uuid for turn in range(max(room.values(), default=0)) for uuid in room if turn < room[uuid])


def _has_fit_vllm() -> bool:
    """Whether the installed vLLM is one that MinerU declares. That of our extra `gpu` is too new."""
    from importlib.metadata import distributions, requires

    from packaging.requirements import Requirement

    wanted = [each.specifier for each in map(Requirement, requires("mineru") or ()) if each.name == "vllm"]
    return any(vllm.version in versions for vllm in distributions(name="vllm") for versions in wanted)


def _describe(tier: Tier, devices: tuple[str, ...]) -> str:
    if tier == "flash":
        return "Using tier flash, which needs a good text layer and reads no formulas."
    weights = Weights(tier, bool(devices))
    download = (
        "" if weights.present() else f", if its weights download from {weights.source} when first needed"
    )
    return f"Using tier {tier} on the {'GPU' if devices else 'CPU'}{download}."
