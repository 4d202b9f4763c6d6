"""Ordinary events in a corpus's life never double it, empty it or leave it damaged."""

import errno
import json
import shlex
import shutil
from pathlib import Path

import duckdb
import pytest

from pagemend.workspace import Workspace
from pagemend.workspace.ledger import compaction
from pagemend.workspace.ledger.compaction import pack_batches
from tests.support import direct
from tests.support.command import NO_MINERU, front_matter
from tests.support.pdfs import page_text, paragraphs, write_pdf
from tests.support.server import ScriptedServer

pytestmark = pytest.mark.usefixtures("shared_workers")

CALLS = "SELECT count(*) FROM attempts"


@pytest.fixture
def corpus(pagemend):
    for seed, name in enumerate(["a.pdf", "sub/b.pdf", "sub/c.pdf"]):
        write_pdf(pagemend.source / name, [seed])
    return pagemend


def sources(pagemend):
    return json.loads((pagemend.workspace / "pagemend.json").read_text())["settings"].get("sources", [])


def test_a_moved_source_takes_its_documents_with_it(corpus):
    corpus.convert()
    moved = corpus.source.rename(corpus.source.with_name("papers"))
    write_pdf(moved / "a.pdf", [7, 8])
    corpus.convert(source=moved)
    assert list(corpus.markdown()) == ["a.md", "sub/b.md", "sub/c.md"]
    assert front_matter(corpus.markdown()["sub/b.md"])["source-pdf"] == str(moved / "sub/b.pdf")
    assert (len(corpus.dolma()), corpus.value(CALLS), sources(corpus)) == (3, 5, [str(moved)])


def test_a_subfolder_and_its_parent_hold_the_same_documents(corpus):
    corpus.convert(source=corpus.source / "sub")
    corpus.convert()
    (corpus.source / "sub/c.pdf").unlink()
    write_pdf(corpus.source / "sub/b.pdf", [5])
    corpus.convert(source=corpus.source / "sub")
    assert list(corpus.markdown()) == ["a.md", "b.md"] and page_text(5) in corpus.markdown()["b.md"]
    assert (len(corpus.dolma()), sources(corpus)) == (2, [str(corpus.source)])


def test_copies_are_marked_for_as_long_as_the_first_is_there(pagemend):
    def marks():
        return {
            Path(each["metadata"]["Source-File"]).name: each["metadata"]["duplicate-of"]
            for each in pagemend.dolma()
        }

    first = write_pdf(pagemend.source / "a.pdf", [1])
    shutil.copy(first, pagemend.source / "b.pdf")
    pagemend.convert("--set=batch_pages=1")
    assert marks() == {"a.pdf": "", "b.pdf": str(first)}
    first.unlink()
    pagemend.convert()
    assert marks() == {"b.pdf": ""}


def test_a_lost_mount_deletes_nothing_until_that_is_confirmed(corpus):
    for seed in range(10, 14):
        write_pdf(corpus.source / f"sub/{seed}.pdf", [seed])
    corpus.convert()
    shutil.rmtree(corpus.source / "sub")
    said = corpus.convert(expect=1).err
    assert "6 of the 7 files" in said and len(corpus.markdown()) == len(corpus.dolma()) == 7
    assert corpus(*shlex.split(said.split("`")[-2])[1:]).status == 0
    assert list(corpus.markdown()) == ["a.md"]


def test_a_half_copied_update_keeps_the_last_good_output(corpus):
    corpus.convert()
    before, whole = corpus.markdown(), write_pdf(corpus.source / "a.pdf", [8, 9]).read_bytes()
    (corpus.source / "a.pdf").write_bytes(whole[: len(whole) // 2])
    assert "'a.pdf' keeps its earlier conversion" in corpus.convert(expect=3).err
    assert corpus.markdown() == before


def test_cut_outputs_are_rebuilt_and_an_edited_one_stays(corpus):
    corpus.convert("--set=batch_pages=1")
    before, texts = corpus.markdown(), sorted(record["text"] for record in corpus.dolma())
    (corpus.workspace / "markdown/a.md").write_text(before["a.md"][:-200])
    (corpus.workspace / "markdown/sub/b.md").write_text(
        edited := before["sub/b.md"].replace(paragraphs(1)[0], "")
    )
    (corpus.workspace / "markdown/sub/c.md").write_text("")
    shard = corpus.workspace / "dolma/pagemend-000003.jsonl"
    shard.write_bytes(shard.read_bytes()[:100])
    assert "2 redone, 1 unchanged" in corpus.convert().err
    assert corpus.markdown() == before | {"sub/b.md": edited}
    assert (sorted(record["text"] for record in corpus.dolma()), corpus.value(CALLS)) == (texts, 3)


def test_a_damaged_ledger_is_refused_in_a_sentence(corpus):
    corpus.convert()
    (corpus.source / "a.pdf").unlink()
    shutil.move(corpus.workspace / "ledger/result_rows", corpus.workspace / "aside")
    assert "ledger/result_rows has no file for batch 000001" in corpus.convert(expect=1).err
    assert len(corpus.dolma()) == 3
    [cut] = (corpus.workspace / "ledger/publication_rows").iterdir()
    cut.write_bytes(cut.read_bytes()[:-40])
    finished = corpus("status", corpus.workspace)
    assert (finished.status, f"{cut} cannot be read" in finished.err) == (1, True)


def test_a_write_to_another_disk_that_fills_leaves_the_old_file(corpus, monkeypatch):
    def replace(file, target, real=Path.replace):
        if "markdown" in target.parts and file.parent != target.parent:
            raise OSError(errno.EXDEV, "another disk")
        return real(file, target)

    def copy(source, target, real=shutil.copyfile):
        if "markdown" in target.parts:
            target.write_bytes(b"ha")
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(source, target)

    direct.leave_dagster_out(monkeypatch)
    monkeypatch.setattr(Path, "replace", replace)
    corpus.convert()
    before = corpus.markdown()
    write_pdf(corpus.source / "a.pdf", [9])
    monkeypatch.setattr(shutil, "copyfile", copy)
    assert "No space left" in corpus.convert(expect=1).err
    assert corpus.markdown() == before


def everything_in(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    tables = (duckdb.read_parquet(str(file)).fetchall() for file in files if file.suffix == ".parquet")
    return "".join([*map(str, tables), *(file.read_text(errors="replace") for file in files)])


def test_forget_erases_a_file_under_all_its_names_until_it_is_named_again(corpus, monkeypatch):
    monkeypatch.setattr(compaction, "LOOSE_BATCHES", 1)
    secret, lost = paragraphs(0)[1][:40], paragraphs(0)[1]
    with ScriptedServer(lambda request: request.text.replace(lost, "")) as server:
        corpus.convert("--server", server.url, "--route=vlm", *NO_MINERU)
        renamed = (corpus.source / "a.pdf").rename(corpus.source / "A secret.pdf")
        corpus.convert()
        pack_batches(Workspace(corpus.workspace).ledger)  # The first name's batch alone.
        corpus("report", corpus.workspace)
        assert secret in everything_in(corpus.workspace / ".pagemend") and secret in everything_in(
            corpus.workspace / "report"
        )

        said = corpus("forget", corpus.workspace, renamed).out
        assert "Dolma: 1." in said and "The report was deleted" in said
        assert secret not in everything_in(corpus.workspace)
        assert corpus.value("SELECT count(*) FROM evidence_rows") == 2

        corpus.convert()
        assert list(corpus.markdown()) == ["sub/b.md", "sub/c.md"] and len(corpus.dolma()) == 2
        corpus.convert(source=renamed)
        assert secret in corpus.markdown()["A secret.md"]
    assert corpus("forget", corpus.workspace, "elsewhere.pdf").status == 2
    assert "no longer a source" in corpus("forget", corpus.workspace, corpus.source).out
    assert (corpus.markdown(), corpus.dolma(), sources(corpus)) == ({}, [], [])
