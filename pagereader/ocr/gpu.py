"""Whether this process runs OCR on a GPU. Only a few may, since a VLM needs nearly all of the card."""

import contextlib
import functools
import io
from typing import Any

PROVIDER = "CUDAExecutionProvider"
OPTIONS = {
    "arena_extend_strategy": "kSameAsRequested",  # By default it doubles what it holds.
    "cudnn_conv_algo_search": "HEURISTIC",  # The default tries each algorithm, in all the free memory.
    "cudnn_conv_use_max_workspace": "0",
}
PROCESS_BYTES = 1_500_000_000  # An estimate: CUDA's context, and the sessions' weights and activations.
SHARE = 0.07  # Of a card, for all such processes. vLLM does not start unless about 90% is free.


@functools.cache
def claim(onnxruntime: Any) -> object:
    """One of the machine's slots, held until the process ends. None if there is no GPU or no room on it."""
    if PROVIDER not in onnxruntime.get_available_providers():
        return None
    import filelock
    import platformdirs

    for number in range(_slots()):
        slot = filelock.FileLock(platformdirs.user_state_path("pagemend") / f"ocr-gpu-{number}.lock")
        with contextlib.suppress(OSError):  # Another process has it, or the folder is read-only.
            slot.acquire(blocking=False)
            with contextlib.redirect_stdout(io.StringIO()):  # It prints each library that is missing.
                onnxruntime.preload_dlls()  # The loader does not look where pip puts CUDA and cuDNN.
            return slot
    return None


def _slots() -> int:
    """Judged by the smallest and the fullest card, as NVML and CUDA number them differently."""
    import pynvml

    try:
        pynvml.nvmlInit()
        handles = map(pynvml.nvmlDeviceGetHandleByIndex, range(pynvml.nvmlDeviceGetCount()))
        cards = [pynvml.nvmlDeviceGetMemoryInfo(handle) for handle in handles]
    except pynvml.NVMLError:  # MIG and shared memory keep it from telling.
        return 1
    # A running VLM's need varies, so as much again stays free.
    if not cards or min(card.free for card in cards) < 2 * PROCESS_BYTES:
        return 0
    return max(1, int(SHARE * min(card.total for card in cards) / PROCESS_BYTES))
