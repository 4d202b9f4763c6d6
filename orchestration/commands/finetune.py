"""`pagemend finetune`."""

import argparse
import os
from pathlib import Path

from pagemend.training.options import Hyperparameters
from pagereader.errors import UsageError

HELP = {
    "model": "the model to start from: a Hugging Face name or a folder",
    "steps": "optimiser steps, over which the learning rate falls on a cosine",
    "batch": "examples in a step, over all GPUs",
    "learning_rate": "for AdamW",
    "image_size": "pixels on a page's longest side; the set holds 1024",
    "max_tokens": "longer examples are left out",
    "seed": "for the order of examples",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("dataset", type=Path, metavar="DATASET", help="a folder from `pagemend dataset`")
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder for the model")
    for name, default in Hyperparameters()._asdict().items():
        flag = "--" + name.replace("_", "-")
        parser.add_argument(
            flag, type=type(default), default=default, help=f"{HELP[name]} (default: {default})"
        )


def run(arguments: argparse.Namespace) -> int:
    options = Hyperparameters(*(getattr(arguments, name) for name in Hyperparameters._fields))
    if not min(options.steps, options.batch, options.learning_rate, options.max_tokens) > 0:
        raise UsageError("--steps, --batch, --learning-rate and --max-tokens must be above 0")
    if not 64 <= options.image_size <= Hyperparameters().image_size:
        raise UsageError(f"--image-size must be from 64 to {Hyperparameters().image_size}")
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        from pagemend.training.finetune import finetune
    except ModuleNotFoundError as error:
        raise UsageError(f"{error.name} is missing: install the extra, `pip install '.[train]'`") from error

    losses = finetune(arguments.dataset, arguments.out, options)
    if os.environ.get("RANK", "0") == "0":
        if losses:
            print(f"Held-out loss: {losses[min(losses)]:.3f} before, {losses[max(losses)]:.3f} after.")
        print(f"The model is in {arguments.out}. `pagemend convert` takes it with --serve --model.")
    return 0
