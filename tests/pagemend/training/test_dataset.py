import io
import json

import pypdfium2 as pdfium
import pytest
from PIL import Image

from orchestration.cli import main
from pagemend.engines.vlm.parsers import parse_answer
from pagemend.training import dataset
from pagemend.training.shards import TRAIN, VALIDATION, Split
from tests.support.command import NO_MINERU
from tests.support.pdfs import page_text, paragraphs, write_pdf
from tests.support.server import Say, ScriptedServer

DOCUMENTS = {
    "long.pdf": range(10, 18),
    "b.pdf": [20, None],
    "c.pdf": [30, 31],
    "d.pdf": [40],
    "same.pdf": [40],
}


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    """A workspace, and the requests that made it."""

    def teacher(request):
        if request.shows(15):
            return "\n\n".join(paragraphs(15)[1:])
        return (
            Say("", rotate=90) if request.shows(20) and request.image.height > request.image.width else None
        )

    folder = tmp_path_factory.mktemp("taught")
    for name, seeds in DOCUMENTS.items():
        write_pdf(folder / "source" / name, seeds)
    with ScriptedServer(teacher) as server:
        flags = ["--server", server.url, "--route", "vlm", "--set", "workers=1", *NO_MINERU]
        assert main(["convert", str(folder / "source"), "--out", str(folder / "workspace"), *flags]) == 0
    return folder / "workspace", server.requests


def read(folder):
    splits = {name: Split(folder, name) for name in (TRAIN, VALIDATION)}
    return {name: [split[at] for at in range(len(split))] for name, split in splits.items()}


def places(folder):
    return sorted((each.path, each.page) for examples in read(folder).values() for each in examples)


def test_examples_are_what_convert_sends_and_reads(pagemend, taught, tmp_path, monkeypatch):
    workspace, requests = taught
    monkeypatch.setattr(dataset, "SHARD_ROWS", 2)
    assert pagemend("dataset", workspace, "--out", tmp_path / "set", "--favour-repaired").status == 0
    train, validation = read(tmp_path / "set").values()
    assert validation
    assert not {each.path for each in train} & {each.path for each in validation}
    assert sorted(each.path[0] for each in train + validation) == list("bccdlll")
    assert [(each.path, each.page) for each in train + validation if each.repaired] == [("long.pdf", 6)]
    for each in train + validation:
        seed = DOCUMENTS[each.path][each.page - 1]
        sent = [request for request in requests if request.shows(seed)][-1]
        assert (each.prompt, Image.open(io.BytesIO(each.image)).size) == (sent.prompt, sent.image.size)
        answer = parse_answer(each.answer, "json")
        assert (answer.text, answer.fields.is_rotation_valid) == (page_text(seed), True)

    first = places(tmp_path / "set")
    (tmp_path / "set" / "notes.parquet").write_text("mine")
    monkeypatch.undo()
    assert pagemend("dataset", workspace, "--out", tmp_path / "set", "--seed", 1).status == 0
    assert places(tmp_path / "set") != first
    left = sorted(file.name for file in (tmp_path / "set").glob("*.parquet"))
    assert left == ["notes.parquet", "train-00000.parquet", "validation-00000.parquet"]


def test_bench_documents_and_filtered_ones_are_left_out(pagemend, taught, tmp_path):
    workspace, _ = taught
    with (
        pdfium.PdfDocument.new() as cut,
        pdfium.PdfDocument(workspace.with_name("source") / "long.pdf") as whole,
    ):
        cut.import_pages(whole, [7])
        cut.save(tmp_path / "one page of it.pdf")
    flags = ["--exclude", tmp_path, "--min-characters", len(page_text(20)) + 200]
    assert pagemend("dataset", workspace, "--out", tmp_path / "set", *flags).status == 0
    assert places(tmp_path / "set") == [("c.pdf", 1), ("c.pdf", 2)]
    left_out = json.loads((tmp_path / "set/dataset.json").read_text())["left_out"]
    assert left_out == {"in an excluded set": 3, "too little text": 2}


def test_a_workspace_with_no_teacher_is_refused(pagemend, tmp_path):
    write_pdf(pagemend.source / "a.pdf", [1])
    pagemend.convert(*NO_MINERU)
    finished = pagemend("dataset", pagemend.workspace, "--out", tmp_path / "set")
    assert (finished.status, "--route vlm" in finished.err) == (2, True)
