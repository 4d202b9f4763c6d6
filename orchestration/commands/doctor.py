"""`pagemend doctor`: what this machine gives, and how to get what it lacks."""

import argparse
import platform
import textwrap
from importlib.metadata import version
from importlib.util import find_spec

GIB = 1 << 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> int:
    from pagemend import machine
    from pagemend.engines.mineru import plan_mineru
    from pagemend.engines.vlm import DEFAULT_MODEL, can_serve
    from pagemend.page_pool import page_pool
    from pagemend.settings import Settings
    from pagereader import ocr
    from pagereader.ocr.packs import HOW_TO_INSTALL, usable_packs

    settings = Settings(serve=can_serve())
    gpus, mineru = machine.gpus(), plan_mineru(settings)
    cards = [
        f"{gpu.name} ({gpu.free_bytes / GIB:.0f} of {gpu.total_bytes / GIB:.0f} GB free)" for gpu in gpus
    ]
    attach = "attach to a running server with --server URL"
    if settings.serve:
        vlm = f"vLLM {version('vllm')} will serve {DEFAULT_MODEL}, one server a GPU. Or {attach}."
    elif gpus:
        vlm = f"none. Install the extra (pip install '.[gpu]' in the project's folder), or {attach}."
    else:
        vlm = f"none, since there is no NVIDIA GPU. To use one elsewhere, {attach}."
    packs = ", ".join(usable_packs()) or "none"
    extras = {"bench": "playwright", "train": "accelerate", "cluster": "dagster_celery"}
    lines = {
        "pagemend": f"{version('pagemend')} on Python {platform.python_version()}",
        "machine": f"{machine.cores()} cores, {machine.available_memory() / GIB:.1f} GB of memory available",
        "GPUs": "; ".join(cards) or "none",
        "vlm": vlm,
        "mineru": f"{version('mineru')}, {mineru.workers} workers. {mineru.reason}",
        "reader": f"pypdfium2 {version('pypdfium2')}, {page_pool(settings.workers).size} workers",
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
