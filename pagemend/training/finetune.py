"""Fine-tunes a VLM on a training set, with the Hugging Face trainer."""

import json
import logging
import operator
import os
import shutil
import uuid
from pathlib import Path
from typing import Any

import torch
import transformers
from accelerate import PartialState

from pagemend.engines.vlm.profiles import FOLDER_PROFILE, OLMOCR
from pagemend.training.encoding import Encoded
from pagemend.training.options import Hyperparameters
from pagemend.training.shards import DESCRIPTION, TRAIN, VALIDATION, Split
from pagereader.errors import PagemendError, UsageError

RECORD = "training.json"
CHECKPOINTS = "checkpoints"
STEPS_BETWEEN_CHECKPOINTS = 500
MOST_HELD_OUT = 200
"""Examples in each measurement of the held-out loss, so that measuring stays a small part of the run."""


def finetune(dataset: Path, out: Path, options: Hyperparameters) -> dict[int, float]:
    """Gives the held-out loss by step. A run that was stopped goes on from its last checkpoint."""
    train, validation = Split(dataset, TRAIN), Split(dataset, VALIDATION)
    record = {
        "recipe": options._asdict(),
        "dataset": json.loads((dataset / DESCRIPTION).read_bytes())["digest"],
    }
    _check_folder(out, record)
    arguments = _arguments(out, options, evaluate=len(validation) > 0)
    checkpoint = _last_checkpoint(out)
    # A run that release 0.1.0 began goes on with the prompt first.
    image_first = not checkpoint or json.loads((out / RECORD).read_bytes()).get("image_first", False)
    record["image_first"] = image_first
    processor, model = _load(checkpoint or options.model, options.image_size)
    processes = PartialState()
    processes.wait_for_everyone()
    if processes.is_main_process:
        (out / CHECKPOINTS).mkdir(parents=True, exist_ok=True)
        (out / RECORD).write_text(json.dumps(record, indent=2))
    processes.wait_for_everyone()
    held_out = range(0, len(validation), len(validation) // MOST_HELD_OUT + 1)
    trainer = transformers.Trainer(
        model=model,
        args=arguments,
        data_collator=operator.itemgetter(0),
        train_dataset=Encoded(train, range(len(train)), processor, options, image_first),
        eval_dataset=Encoded(validation, held_out, processor, options, image_first),
        processing_class=processor,
    )
    # The trainer's own loader skips weights that are saved under older names, as all of Qwen2-VL's are.
    trainer._load_from_checkpoint = lambda *_, **__: None
    try:
        trainer.train(resume_from_checkpoint=checkpoint)
    except torch.OutOfMemoryError as error:
        message = "out of GPU memory. Training takes 16 bytes a parameter: use more GPUs or a smaller model."
        raise PagemendError(message) from error
    if held_out and options.steps not in _losses(trainer):
        trainer.evaluate()
    model.config.get_text_config().use_cache = True  # Training turns it off, and generation needs it.
    trainer.save_model(str(out))
    if processes.is_main_process:
        (out / RECORD).write_text(json.dumps(record | {"held_out_loss": _losses(trainer)}, indent=2))
        (out / FOLDER_PROFILE).write_text(_profile(options, image_first))
        shutil.rmtree(out / CHECKPOINTS)
    return _losses(trainer)


def _check_folder(out: Path, record: dict[str, Any]) -> None:
    if (out / FOLDER_PROFILE).exists():
        raise UsageError(f"{out} already holds a trained model. Give another --out.")
    if not (out / RECORD).exists():
        if out.exists() and any(out.iterdir()):
            raise UsageError(f"{out} is not empty. Give another --out.")
    elif _last_checkpoint(out) and not record.items() <= json.loads((out / RECORD).read_bytes()).items():
        raise UsageError(f"{out} holds a stopped run with other data or settings: see its {RECORD}")


def _last_checkpoint(out: Path) -> str | None:
    """The trainer writes its state last, so a checkpoint without one was cut short."""
    whole = [str(state.parent) for state in (out / CHECKPOINTS).glob("checkpoint-*/trainer_state.json")]
    return max(whole, key=lambda folder: int(folder.rpartition("-")[2]), default=None)


def _load(name: str, image_size: int) -> tuple[Any, Any]:
    try:
        processor = transformers.AutoProcessor.from_pretrained(name)
        # Steps of 1e-6 vanish in bfloat16 weights, so only the arithmetic uses it.
        model = transformers.AutoModelForImageTextToText.from_pretrained(name, dtype=torch.float32)
    except (OSError, ValueError, ImportError) as error:
        raise UsageError(f"the model {name} cannot be loaded: {error}") from error
    if hasattr(processor.image_processor, "max_image_size"):  # SmolVLM would scale the page up and tile it.
        processor.image_processor.size = {"longest_edge": image_size}
    return processor, model


def _arguments(out: Path, options: Hyperparameters, evaluate: bool) -> Any:
    processes = int(os.environ.get("WORLD_SIZE", 1))
    if processes == 1 and torch.cuda.device_count() > 1:
        raise UsageError(
            "there are several GPUs. Start with `accelerate launch --no_python pagemend finetune ...`, "
            "or pick one with CUDA_VISIBLE_DEVICES."
        )
    accumulated = max(1, round(options.batch / processes))
    if accumulated * processes != options.batch:
        message = "With %d processes, a batch is %d examples."
        logging.getLogger("pagemend").warning(message, processes, accumulated * processes)
    return transformers.TrainingArguments(
        output_dir=str(out / CHECKPOINTS),
        max_steps=options.steps,
        per_device_train_batch_size=1,
        per_device_eval_batch_size=1,
        gradient_accumulation_steps=accumulated,
        learning_rate=options.learning_rate,
        optim="adamw_torch_fused",
        lr_scheduler_type="cosine",
        seed=options.seed,
        eval_strategy="steps" if evaluate else "no",
        eval_on_start=evaluate,
        eval_steps=STEPS_BETWEEN_CHECKPOINTS,
        prediction_loss_only=True,
        save_steps=STEPS_BETWEEN_CHECKPOINTS,
        save_total_limit=1,
        logging_steps=10,
        remove_unused_columns=False,
        report_to="none",
        **_device_arguments(processes),
    )


def _device_arguments(processes: int) -> dict[str, Any]:
    if not torch.cuda.is_available():
        return {"use_cpu": True, "dataloader_pin_memory": False}
    shared = {"bf16": torch.cuda.is_bf16_supported(), "dataloader_num_workers": 2}
    if processes == 1:
        return shared | {"gradient_checkpointing": True}
    return shared | {"fsdp": True, "fsdp_config": {"activation_checkpointing": True}}


def _losses(trainer: Any) -> dict[int, float]:
    return {entry["step"]: entry["eval_loss"] for entry in trainer.state.log_history if "eval_loss" in entry}


def _profile(options: Hyperparameters, image_first: bool) -> str:
    """The revision keeps a workspace from reusing the answers of an earlier model in the same folder."""
    fields = {
        "base": OLMOCR.name,
        "name": OLMOCR.name,
        "image_first": image_first,
        "longest_side": options.image_size,
        "context_tokens": max(options.max_tokens, OLMOCR.context_tokens),
        "revision": uuid.uuid4().hex,
    }
    return "".join(f"{name} = {json.dumps(value)}\n" for name, value in fields.items())
