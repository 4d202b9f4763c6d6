"""The cores, memory and GPUs that this process may use."""

import contextlib
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

GIB = 1 << 30
CGROUP_ROOT = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")
USABLE_SHARE = 0.8
"""Of available memory. The rest is left for the main process and for pages larger than usual."""


@dataclass(frozen=True)
class Gpu:
    index: int
    """As `nvidia-smi` counts, which CUDA may not: name the device to a process by its `uuid`."""
    uuid: str
    name: str
    total_bytes: int
    free_bytes: int


def cores() -> int:
    """The fewest that the machine, the CPU affinity and the container's quota allow."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for folder in _cgroup_folders("cpu"):
        quota = _numbers(folder / "cpu.max") or (
            _numbers(folder / "cpu.cfs_quota_us") + _numbers(folder / "cpu.cfs_period_us")
        )
        if len(quota) == 2 and min(quota) > 0:
            count = min(count, math.ceil(quota[0] / quota[1]))
    return count


def available_memory() -> int:
    """Bytes that can be taken now without swapping or meeting the container's limit."""
    available = int(psutil.virtual_memory().available)
    for folder in _cgroup_folders("memory"):
        limits = [
            limit
            for name in ("memory.max", "memory.high", "memory.limit_in_bytes")
            for limit in _numbers(folder / name)
        ]
        if limits:
            used = sum(_numbers(folder / "memory.current") or _numbers(folder / "memory.usage_in_bytes"))
            available = min(available, min(limits) - max(0, used - _reclaimable(folder)))
    return max(0, available)


def worker_count(bytes_each: int, memory: int | None = None) -> int:
    """One worker a core, as far as `memory` or the memory available now allows, and never none."""
    memory = available_memory() if memory is None else memory
    return max(1, min(cores(), int(memory * USABLE_SHARE) // bytes_each))


def gpus() -> list[Gpu]:
    """The NVIDIA GPUs that CUDA would show this process, in its order. Asking takes no VRAM."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    if visible is None:
        return _devices(partitions=False)
    if not visible.strip():
        return []
    devices = _devices(partitions="MIG-" in visible)
    chosen: list[Gpu] = []
    for name in (name.strip() for name in visible.split(",")):
        matches = [
            gpu
            for gpu in devices
            if (gpu.index == int(name) if name.isdecimal() else name and gpu.uuid.startswith(name))
        ]
        if len(matches) != 1 or matches[0] in chosen:
            break  # CUDA ignores an invalid entry and all that follow it.
        chosen += matches
    return chosen


def driver_cuda() -> int | None:
    """The newest major version of CUDA that the NVIDIA driver runs."""
    import pynvml

    with contextlib.suppress(pynvml.NVMLError), contextlib.ExitStack() as stack:
        pynvml.nvmlInit()
        stack.callback(pynvml.nvmlShutdown)
        return int(pynvml.nvmlSystemGetCudaDriverVersion_v2()) // 1000
    return None


def _devices(partitions: bool) -> list[Gpu]:
    """Whole GPUs or their MIG partitions. One that does not answer is left out."""
    import pynvml

    def describe(index: int, handle: object) -> Gpu:
        try:
            memory = pynvml.nvmlDeviceGetMemoryInfo(handle)
            total, free = memory.total, memory.free
        except pynvml.NVMLError_NotSupported:  # The GPU shares the system's memory.
            total, free = psutil.virtual_memory().total, available_memory()
        return Gpu(index, pynvml.nvmlDeviceGetUUID(handle), pynvml.nvmlDeviceGetName(handle), total, free)

    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError:
        return []
    devices = []
    try:
        for index in range(pynvml.nvmlDeviceGetCount()):
            with contextlib.suppress(pynvml.NVMLError):
                handle = pynvml.nvmlDeviceGetHandleByIndex(index)
                if not partitions:
                    devices.append(describe(index, handle))
                    continue
                for slot in range(pynvml.nvmlDeviceGetMaxMigDeviceCount(handle)):
                    with contextlib.suppress(pynvml.NVMLError):
                        partition = pynvml.nvmlDeviceGetMigDeviceHandleByIndex(handle, slot)
                        devices.append(describe(index, partition))
    finally:
        pynvml.nvmlShutdown()
    return devices


def _cgroup_folders(controller: str) -> Iterator[Path]:
    """This process's cgroup and its ancestors, in version 1 or 2: a limit on any of them binds."""
    for line in _read(OWN_CGROUPS).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            mount = CGROUP_ROOT / controller if controllers else CGROUP_ROOT
            own = Path(path.lstrip("/"))
            yield from (mount / folder for folder in (own, *own.parents))


def _reclaimable(folder: Path) -> int:
    """File cache counts as used, but the kernel drops it before it kills."""
    stats = dict(line.split()[:2] for line in _read(folder / "memory.stat").splitlines())
    return sum(
        int(stats.get(f"total_{name}", stats.get(name, 0))) for name in ("inactive_file", "active_file")
    )


def _numbers(file: Path) -> list[int]:
    """Empty where the file is absent or says `max`."""
    try:
        return [int(word) for word in _read(file).split()]
    except ValueError:
        return []


def _read(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:
        return ""
