import json
import shutil

import pytest

from pagemend.workspace import converting
from pagemend.workspace.scanning import scan
from tests.support.command import front_matter
from tests.support.pdfs import page_text, write_pdf
from tests.support.server import ScriptedServer

pytestmark = pytest.mark.usefixtures("shared_workers")

CALLS = "SELECT count(*) FROM attempts"


def sources_in_dolma(pagemend):
    return sorted(record["metadata"]["Source-File"].rpartition("/")[2] for record in pagemend.dolma())


def test_a_refresh_pays_only_for_changed_pages(pagemend, monkeypatch):
    for name, seeds in {"edited": [1, 2], "renamed": [3], "deleted": [4], "same": [5]}.items():
        write_pdf(pagemend.source / f"{name}.pdf", seeds)
    pagemend.convert()
    with monkeypatch.context() as patch:
        patch.delattr(scan, "probe")  # Reading any file would now raise.
        assert "Files: 4 unchanged." in pagemend.convert().err

    write_pdf(pagemend.source / "edited.pdf", [6, 1, 2])
    (pagemend.source / "renamed.pdf").rename(pagemend.source / "moved.pdf")
    (pagemend.source / "deleted.pdf").unlink()
    shutil.copy(pagemend.source / "same.pdf", pagemend.source / "twin.pdf")
    pagemend.convert()

    assert pagemend.rows("SELECT path, page FROM attempts WHERE batch = '000002'") == [("edited.pdf", 1)]
    current = ["edited.pdf", "moved.pdf", "same.pdf", "twin.pdf"]
    assert [path for (path,) in pagemend.rows("SELECT path FROM documents ORDER BY 1")] == current
    assert sources_in_dolma(pagemend) == current
    assert list(pagemend.markdown()) == [name.replace(".pdf", ".md") for name in current]
    assert page_text(6) in pagemend.markdown()["edited.md"]
    history = pagemend.rows("SELECT state FROM history WHERE path = 'deleted.pdf' ORDER BY seen_at")
    assert history == [("present",), ("deleted",)]
    assert pagemend.rows("SELECT files, deleted, pages, verified FROM refreshes ORDER BY seen_at") == [
        (4, 0, 5, 5),
        (3, 2, 5, 5),
    ]


def test_an_absent_empty_or_other_source_removes_nothing(pagemend, tmp_path):
    write_pdf(pagemend.source / "a.pdf", [1])
    pagemend.convert()
    before = pagemend.markdown()

    shutil.rmtree(pagemend.source)
    assert "Nothing of it was removed" in pagemend.convert(expect=1).err
    pagemend.source.mkdir()
    assert "Nothing of it was removed" in pagemend.convert(expect=1).err
    pagemend.convert(source=write_pdf(tmp_path / "other/a.pdf", [2]))

    after = pagemend.markdown()
    assert after.pop("a.md") == before["a.md"]
    assert [page_text(2) in text for text in after.values()] == [True]


def test_files_of_others_are_never_overwritten_or_deleted(pagemend):
    for seed, name in enumerate(["taken", "annotated", "stays"]):
        write_pdf(pagemend.source / f"{name}.pdf", [seed])
    folder = pagemend.workspace / "markdown"
    folder.mkdir(parents=True)
    (folder / "taken.md").write_text("mine")
    pagemend.convert()
    output = pagemend.value("SELECT output FROM documents WHERE path = 'taken.pdf'")
    assert page_text(0) in pagemend.markdown()[output]

    with (folder / "annotated.md").open("a") as handle:
        handle.write("my note")
    (pagemend.source / "annotated.pdf").unlink()
    (pagemend.source / "taken.pdf").unlink()
    pagemend.convert()

    markdown = pagemend.markdown()
    assert list(markdown) == ["annotated.md", "stays.md", "taken.md"]
    assert markdown["taken.md"] == "mine"
    assert markdown["annotated.md"].endswith("my note")


def test_a_moved_workspace_restores_deleted_outputs_for_free(pagemend, tmp_path):
    write_pdf(pagemend.source / "a.pdf", [1, 2])
    pagemend.convert()
    before = pagemend.markdown()
    pagemend.workspace = pagemend.workspace.rename(tmp_path / "elsewhere")
    shutil.rmtree(pagemend.workspace / "markdown")

    assert pagemend("convert", "--out", pagemend.workspace).status == 0

    assert pagemend.markdown() == before
    assert sources_in_dolma(pagemend) == ["a.pdf"]
    assert pagemend.value(CALLS) == 2


def test_settings_are_remembered_and_a_change_redoes_only_what_it_affects(pagemend):
    write_pdf(pagemend.source / "a.pdf", [1])
    with ScriptedServer() as server:
        pagemend.convert("--server", server.url, "--route", "vlm")
        write_pdf(pagemend.source / "b.pdf", [2])
        pagemend.convert()
        assert pagemend.rows("SELECT DISTINCT engine[:4] FROM pages") == [("vlm:",)]

        pagemend.convert("--route", "auto")
        assert pagemend.rows("SELECT DISTINCT engine FROM pages") == [("reader",)]
        pagemend.convert("--route", "vlm")
    assert pagemend.rows("SELECT DISTINCT engine[:4] FROM pages") == [("vlm:",)]
    assert len(server.requests) == 2
    assert sources_in_dolma(pagemend) == ["a.pdf", "b.pdf"]


def test_an_old_batch_never_brings_back_what_was_replaced(pagemend):
    write_pdf(pagemend.source / "a.pdf", [1])
    write_pdf(pagemend.source / "b.pdf", [2])
    pagemend.convert("--scan-only")
    assert pagemend.rows("SELECT DISTINCT status FROM pages") == [("pending",)]
    write_pdf(pagemend.source / "a.pdf", [3])
    (pagemend.source / "b.pdf").unlink()

    pagemend.convert()

    assert [(name, page_text(3) in text) for name, text in pagemend.markdown().items()] == [("a.md", True)]
    assert pagemend.value(CALLS) == 1


def test_a_file_that_changes_while_it_is_read_is_read_again(pagemend, monkeypatch):
    file = write_pdf(pagemend.source / "a.pdf", [1])
    real_fetch = converting.fetch_document

    def fetch_after_an_edit(row, *rest):
        if row.pages == 1:
            write_pdf(file, [2, 3])
        return real_fetch(row, *rest)

    monkeypatch.setattr(converting, "fetch_document", fetch_after_an_edit)
    pagemend.convert()
    markdown = pagemend.markdown()["a.md"]
    assert front_matter(markdown)["pages"] == 2
    assert page_text(3) in markdown


def test_a_workspace_from_a_newer_release_is_refused(pagemend):
    pagemend.workspace.mkdir()
    (pagemend.workspace / "pagemend.json").write_text(json.dumps({"format": 99}))
    assert "newer pagemend" in pagemend("status", pagemend.workspace).err
