"""Whether this machine's vLLM, driver and GPUs can serve a model, found before any weights are downloaded."""

import importlib.metadata
import os
import re
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pagemend import machine
from pagemend.engines.vlm.profiles import short_name
from pagemend.machine import GIB
from pagereader.errors import UsageError

PYTHON_VARIABLE = "PAGEMEND_VLLM_PYTHON"

USED_SHARE = 0.92  # Of a GPU, by vLLM's default.
WORKING_BYTES = 3 * GIB  # An estimate: the vision encoder, activations, and a cache for one page.
DISPLAY_BYTES = 8 * GIB  # A card of at most this, beside a larger one, is there for the screen.
# Billions of parameters, for the models whose names do not say.
_BILLIONS = {"parser.?2.pro": 35, "parser.?2.flash": 2.2, "chandra.ocr.2": 5.3, "dots.?m?ocr": 3}
_NAMED_SIZE = re.compile(r"(?<![a-z\d.])(\d+(?:\.\d+)?)b(?![a-z])")
_BYTES_A_PARAMETER = {r"awq|gptq|gguf|w4a|int4|fp4|4.?bit": 0.5, r"fp8|int8|w8a|8.?bit": 1, r"": 2}
_SHRINKING_ARGUMENT = re.compile(r"-q\b|--(quantization|cpu.offload|offload)")


class Installation(NamedTuple):
    """Read from its files: importing vLLM takes many seconds."""

    python: str
    version: str | None
    """None for a build under another name, or in an environment of an unusual shape."""
    cuda: int | None
    """The major version that its torch was built for."""

    def command(self, model: str) -> list[str]:
        """`vllm serve` looks up its own version, and so crashes in a build under another name."""
        if self.version and (public := shutil.which("vllm", path=Path(self.python).parent)):
            return [public, "serve", model]
        return [self.python, "-m", "vllm.entrypoints.launchers.api_server.entry", f"--model={model}"]


def find_vllm() -> Installation:
    named = os.environ.get(PYTHON_VARIABLE)
    if not (python := shutil.which(named or sys.executable)):
        raise UsageError(f"{PYTHON_VARIABLE} does not name a Python interpreter")
    folders = (
        list(map(str, Path(python).parent.parent.glob("lib/python3*/site-packages"))) if named else sys.path
    )
    version = next(
        (each.version for each in importlib.metadata.distributions(name="vllm", path=folders)), None
    )
    torch = next(filter(os.path.isfile, (Path(folder, "torch/version.py") for folder in folders)), None)
    cuda = re.search(r"^cuda\b.*= '(\d+)\.", torch.read_text() if torch else "", re.MULTILINE)
    return Installation(python, version, int(cuda[1]) if cuda else None)


def serving_gpus(model: str, gpus: Sequence[machine.Gpu], vllm_args: Sequence[str] = ()) -> list[machine.Gpu]:
    """Those that get a server. Raises `UsageError` if there are GPUs and none can have one."""
    if not gpus:
        return []
    built_for, driver = find_vllm().cuda, machine.driver_cuda()
    if built_for and driver and driver < built_for:
        raise UsageError(
            f"vLLM is built for CUDA {built_for}, and the NVIDIA driver supports CUDA {driver}. "
            f"Update the driver, or name a build for CUDA {driver} in {PYTHON_VARIABLE}."
        )
    needed = 0.0 if any(map(_SHRINKING_ARGUMENT.match, vllm_args)) else _needed_bytes(model)
    largest = max(gpus, key=lambda gpu: gpu.total_bytes)
    if largest.total_bytes < needed:
        raise UsageError(
            f"{model} needs a GPU of about {needed / GIB:.0f} GB, and the {largest.name} has "
            f"{largest.total_bytes / GIB:.0f} GB. Give a smaller --model: docs/models.md has some."
        )
    least = max(needed, DISPLAY_BYTES + 1) if largest.total_bytes > DISPLAY_BYTES else needed
    return [gpu for gpu in gpus if gpu.total_bytes >= least]


def _needed_bytes(model: str) -> float:
    """A low estimate from the name, so that no card that could do is refused. 0 if the name says nothing."""
    name = short_name(model)
    sizes = [billions for pattern, billions in _BILLIONS.items() if re.search(pattern, name)]
    billions = max(sizes or map(float, _NAMED_SIZE.findall(name)), default=0)
    each = next(size for pattern, size in _BYTES_A_PARAMETER.items() if re.search(pattern, name))
    return billions and (billions * 1e9 * each + WORKING_BYTES) / USED_SHARE
