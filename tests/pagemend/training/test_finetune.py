import json
import re

import pytest
from reportlab.pdfgen.canvas import Canvas

from pagemend.engines.vlm.parsers import parse_answer
from pagemend.training.shards import VALIDATION, Split
from tests.support.command import NO_MINERU
from tests.support.pdfs import paragraphs
from tests.support.server import ScriptedServer

IMAGE_SIZE = 512  # One of SmolVLM's tiles.


def write_note(path, seed):
    """A page of one sentence, since every token costs CPU time."""
    path.parent.mkdir(exist_ok=True)
    canvas = Canvas(str(path), pagesize=(612, 300), invariant=True)
    canvas.drawString(40, 150, paragraphs(seed)[0].partition(". ")[0] + ".")
    canvas.save()


@pytest.mark.train
def test_smolvlm_learns_from_a_set_that_dataset_made(pagemend, tmp_path):
    from transformers import AutoModelForImageTextToText, AutoProcessor

    from pagemend.training.encoding import picture, question

    for seed in range(18):
        write_note(pagemend.source / f"{seed}.pdf", seed)
    with ScriptedServer() as teacher:
        pagemend.convert("--server", teacher.url, "--route", "vlm", *NO_MINERU)
    data, out = tmp_path / "set", tmp_path / "model"
    assert pagemend("dataset", pagemend.workspace, "--out", data, "--held-out", 0.1).status == 0
    flags = ["--steps", 12, "--batch", 1, "--learning-rate", 1e-4, "--image-size", IMAGE_SIZE]
    finished = pagemend(
        "finetune", data, "--out", out, "--model", "HuggingFaceTB/SmolVLM-256M-Instruct", *flags
    )
    assert finished.status == 0, finished.err
    losses = json.loads((out / "training.json").read_text())["held_out_loss"]
    assert losses["12"] < losses["0"] / 2

    processor, model = AutoProcessor.from_pretrained(out), AutoModelForImageTextToText.from_pretrained(out)
    unseen = Split(data, VALIDATION)[0]
    asked = processor.apply_chat_template([question(unseen.prompt)], add_generation_prompt=True)
    inputs = processor(text=[asked], images=[[picture(unseen, IMAGE_SIZE)]], return_tensors="pt")
    written = model.generate(**inputs, max_new_tokens=100, do_sample=False)[0, inputs["input_ids"].shape[1] :]
    raw = processor.decode(written, skip_special_tokens=True)
    print(f"Held-out loss by step: {losses}\nWanted: {unseen.answer}\nAnswer: {raw}")
    answer = parse_answer(raw, "json")
    assert answer.outcome == "ok"
    assert (
        re.findall(r"\w+", answer.text)[:4]
        == re.findall(r"\w+", parse_answer(unseen.answer, "json").text)[:4]
    )


@pytest.mark.parametrize("flags", [("--steps", 0), ("--image-size", 2000), ()])
def test_wrong_usage(pagemend, tmp_path, flags):
    """With no flag, the fault is the missing extra or, with it, the missing set."""
    assert pagemend("finetune", tmp_path, "--out", tmp_path / "model", *flags).status == 2
    assert not (tmp_path / "model").exists()
