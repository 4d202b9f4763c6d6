"""`pagemend doctor`: what this machine gives, and how to get what it lacks."""

import argparse
import platform
import textwrap
from importlib.metadata import version
from importlib.util import find_spec

from pagemend.machine import GIB, Gpu
from pagemend.wording import counted
from pagereader.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def _own_vlm(gpus: list[Gpu]) -> tuple[bool, str]:
    from pagemend.engines.vlm import DEFAULT_MODEL, has_vllm
    from pagemend.engines.vlm.fitness import find_vllm, serving_gpus

    if not gpus:
        return False, "none, since there is no NVIDIA GPU."
    if not has_vllm():
        return False, "none. Install the extra: pip install '.[gpu]' in the project's folder."
    try:
        vllm, names = find_vllm(), ", ".join(gpu.name for gpu in serving_gpus(DEFAULT_MODEL, gpus))
    except UsageError as obstacle:
        return False, f"none: {str(obstacle).rstrip('.')}."
    return True, f"vLLM {vllm.version or f'in {vllm.python}'} will serve {DEFAULT_MODEL} on {names}."


def run(arguments: argparse.Namespace) -> int:
    from pagemend import machine
    from pagemend.engines.mineru import plan_mineru
    from pagemend.page_pool import page_pool
    from pagemend.settings import Settings
    from pagereader import ocr
    from pagereader.ocr.packs import HOW_TO_INSTALL, usable_packs

    gpus = machine.gpus()
    serves, vlm = _own_vlm(gpus)
    settings = Settings(serve=serves)
    mineru = plan_mineru(settings)
    cards = [
        f"{gpu.name} ({gpu.free_bytes / GIB:.0f} of {gpu.total_bytes / GIB:.0f} GB free)" for gpu in gpus
    ]
    packs = ", ".join(usable_packs()) or "none"
    extras = {"bench": "playwright", "train": "accelerate", "cluster": "dagster_celery"}
    lines = {
        "pagemend": f"{version('pagemend')} on Python {platform.python_version()}",
        "machine": f"{machine.cores()} cores, {machine.available_memory() / GIB:.1f} GB of memory available",
        "GPUs": "; ".join(cards) or "none",
        "vlm": f"{vlm} To use a running server, give --server URL.",
        "mineru": f"{version('mineru')}, {counted(mineru.workers, 'worker')}. {mineru.reason}",
        "reader": f"pypdfium2 {version('pypdfium2')}, {counted(page_pool().size, 'worker')}",
        "ocr": f"{ocr.MODEL}, in the same workers. It reads Latin, Chinese and Japanese script.",
        "tesseract": f"packs for other scripts: {packs}. For more, {HOW_TO_INSTALL}.",
        "extras": ", ".join(
            f"{name}: {'yes' if find_spec(module) else 'no'}" for name, module in extras.items()
        ),
    }
    for name, text in lines.items():
        print(
            textwrap.fill(
                text, 100, initial_indent=f"{name:10}", subsequent_indent=" " * 10, break_on_hyphens=False
            )
        )
    return 0
