import json
import subprocess

import pytest

from tests.support import faults
from tests.support.command import EXECUTABLE, NO_MINERU, front_matter
from tests.support.pdfs import page_text, paragraphs, write_pdf, write_scan
from tests.support.server import Loop, Say, ScriptedServer

pytestmark = pytest.mark.usefixtures("shared_workers")


def test_a_folder_becomes_markdown_dolma_and_a_ledger(pagemend):
    write_pdf(pagemend.source / "a/b.pdf", [1, None, 2])
    (pagemend.source / "notes.txt").write_text("not a PDF")

    finished = pagemend.convert()

    assert "No VLM is attached" in finished.err
    assert "1 skipped" in finished.err
    markdown = pagemend.markdown()["a/b.md"]
    assert front_matter(markdown)["source-pdf"] == str(pagemend.source / "a/b.pdf")
    assert markdown.endswith(
        f"<!-- page 1 -->\n\n{page_text(1)}\n\n<!-- page 2 -->\n\n<!-- page 3 -->\n\n{page_text(2)}\n"
    )
    [record] = pagemend.dolma()
    pieces = [record["text"][start:end].strip() for start, end, _ in record["attributes"]["pdf_page_numbers"]]
    assert pieces == [page_text(1), "", page_text(2)]
    assert pagemend.rows("SELECT page, status, engine FROM pages ORDER BY page") == [
        (1, "verified", "reader"),
        (2, "blank", None),
        (3, "verified", "reader"),
    ]
    line = pagemend("sql", pagemend.workspace, "SELECT path, pages, status FROM documents", "--json").out
    assert json.loads(line) == {"path": "a/b.pdf", "pages": 3, "status": "complete"}
    assert json.loads(pagemend("status", pagemend.workspace, "--json").out)["pages"]["verified"] == 2
    assert "refreshes" in pagemend("sql", pagemend.workspace, "SHOW TABLES").out
    assert pagemend("sql", pagemend.workspace, "SELECT nonsense FROM pages").status == 2


def test_mineru_sees_only_the_pages_that_the_model_failed(pagemend):
    def script(request):
        return Loop() if request.shows(4) else Say(None) if request.shows(12) else None

    write_pdf(pagemend.source / "book.pdf", range(1, 51))
    with ScriptedServer(script) as server:
        pagemend.convert("--server", server.url, "--route", "vlm")

    markdown = pagemend.markdown()["book.md"]
    assert all(paragraph in markdown for seed in range(1, 51) for paragraph in paragraphs(seed))
    assert pagemend.rows("SELECT page FROM attempts WHERE engine LIKE 'mineru:%' ORDER BY 1") == [(4,), (12,)]
    assert pagemend.rows("SELECT page FROM pages WHERE repaired ORDER BY 1") == [(4,), (12,)]
    assert pagemend.rows("SELECT DISTINCT page FROM findings ORDER BY 1") == [(4,), (12,)]
    assert pagemend.rows("SELECT status, count(*) FROM pages GROUP BY 1") == [("verified", 50)]


def test_blank_and_identical_pages_are_not_sent(pagemend):
    write_pdf(pagemend.source / "one.pdf", [1, None, 1])
    write_pdf(pagemend.source / "two.pdf", [2, 1])
    with ScriptedServer() as server:
        pagemend.convert("--server", server.url, "--route", "vlm")
    assert len(server.requests) == 2
    reused = set(pagemend.rows("SELECT path, page FROM pages WHERE reused"))
    # Whichever of the three is ready first pays.
    assert len(reused) == 2 and reused < {("one.pdf", 1), ("one.pdf", 3), ("two.pdf", 2)}


def test_bad_files_are_quarantined_with_a_reason_and_the_rest_go_on(pagemend, monkeypatch):
    good = write_pdf(pagemend.source / "good.pdf", [1])
    write_pdf(pagemend.source / "locked.pdf", [2], password="open sesame")
    (pagemend.source / "empty.pdf").touch()
    (pagemend.source / "page.pdf").write_text("<!DOCTYPE html><html>Not found</html>")
    (pagemend.source / "cut.pdf").write_bytes(good.read_bytes()[:200])
    (pagemend.source / "link.pdf").symlink_to("nowhere")

    finished = pagemend.convert(expect=3)

    reasons = dict(pagemend.rows("SELECT path, reason FROM documents WHERE status = 'quarantined'"))
    expected = {
        "locked": "password",
        "empty": "empty",
        "page": "web page",
        "cut": "damaged",
        "link": "No such",
    }
    assert len(reasons) == len(expected)
    assert all(word in reasons[f"{name}.pdf"] for name, word in expected.items())
    assert "PAGEMEND_PASSWORDS" in finished.out
    assert list(pagemend.markdown()) == ["good.md"]

    monkeypatch.setenv("PAGEMEND_PASSWORDS", "wrong\nopen sesame")
    pagemend.convert(expect=3)
    assert page_text(2) in pagemend.markdown()["locked.md"]
    assert not [
        each for each in pagemend.workspace.rglob("*") if each.is_file() and b"sesame" in each.read_bytes()
    ]

    monkeypatch.delenv("PAGEMEND_PASSWORDS")
    (pagemend.source / "locked.pdf").touch()
    assert "keeps its earlier conversion" in pagemend.convert(expect=3).err
    assert page_text(2) in pagemend.markdown()["locked.md"]


def test_any_name_gets_an_output_of_its_own(pagemend):
    names = [
        "a.pdf",
        "a.PDF",
        "A.pdf",
        "a.md/x.pdf",
        "n" * 251 + ".pdf",
        "it's [1] *\n---\n: #.pdf",
        "\udcff.pdf",
    ]
    for seed, name in enumerate(names):
        write_pdf(pagemend.source / "new.pdf", [seed])
        (pagemend.source / name).parent.mkdir(exist_ok=True)
        (pagemend.source / "new.pdf").rename(pagemend.source / name)
    (pagemend.source / "cycle").symlink_to(pagemend.source)
    pagemend.workspace = pagemend.source / "out [x]='1'"

    pagemend.convert()

    outputs = pagemend.markdown().values()
    assert [sum(page_text(seed) in each for each in outputs) for seed in range(len(names))] == [1] * len(
        names
    )
    assert str(pagemend.source / names[5]) in [front_matter(each)["source-pdf"] for each in outputs]
    write_pdf(pagemend.workspace / "stray.pdf", [9])
    assert "Files: 7 unchanged." in pagemend.convert().err


def test_pictures_are_documents(pagemend):
    write_scan(pagemend.source / "fax.TIFF", [1, 2])
    write_scan(pagemend.source / "photo.jpg", [3])
    pagemend.convert()
    markdown = pagemend.markdown()
    assert paragraphs(2)[0][:40] in markdown["fax.md"].partition("<!-- page 2 -->")[2]
    assert paragraphs(3)[0][:40] in markdown["photo.md"]
    assert pagemend.rows("SELECT DISTINCT status, engine FROM pages") == [("unverified", "ocr")]


def test_a_filtered_document_costs_no_engine_call_and_says_why(pagemend):
    write_pdf(pagemend.source / "long.pdf", [1, 2, 3])
    write_pdf(pagemend.source / "short.pdf", [4])
    pagemend.convert("--set", "min_characters=2000", *NO_MINERU)
    assert list(pagemend.markdown()) == ["long.md"]
    assert "too little text" in pagemend.value("SELECT reason FROM documents WHERE status = 'filtered'")
    assert pagemend.rows("SELECT DISTINCT path FROM attempts") == [("long.pdf",)]

    pagemend.convert("--set", "min_characters=")
    assert list(pagemend.markdown()) == ["long.md", "short.md"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--route", "vlm"], "needs --server"),
        (["--server", "localhost:8000"], "such as"),
        (["--server", "http://user:secret@127.0.0.1:9/v1"], "PAGEMEND_API_KEY"),
        (["--server", "http://127.0.0.1:9/v1"], "127.0.0.1:9"),
        (["--set", "colour=red"], "keep_furniture"),
        (["--set", "batch_pages=0"], "batch_pages"),
        (["--set", "schedule=often"], "cron"),
    ],
)
def test_a_wrong_flag_names_the_cause_and_leaves_nothing(pagemend, flags, cause):
    write_pdf(pagemend.source / "a.pdf", [1])
    finished = pagemend.convert(*flags, expect=2)
    assert cause in finished.err
    assert "user:secret" not in finished.err
    assert not pagemend.workspace.exists()


def test_a_mistyped_source_or_workspace_is_wrong_usage(pagemend):
    assert "does not exist" in pagemend.convert(expect=2).err
    assert "not a workspace" in pagemend("status", pagemend.workspace).err
    assert not pagemend.workspace.exists()


def test_nothing_is_imported_from_the_working_directory(pagemend, tmp_path):
    write_pdf(pagemend.source / "a.pdf", [1])
    for name in ("assets", "resources", "conversion", "repair", "orchestration"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported from the working directory')")
    subprocess.run([EXECUTABLE, "convert", "source", "--out", "workspace"], cwd=tmp_path, check=True)
    assert page_text(1) in pagemend.markdown()["a.md"]


def test_doctor_names_every_engine(pagemend):
    finished = pagemend("doctor")
    assert finished.status == 0
    assert "--server URL" in finished.out
    assert "flash" in finished.out


def test_the_summary_says_why_pages_are_unverified_and_what_settles_it(pagemend, monkeypatch):
    write_pdf(pagemend.source / "a.pdf", [1, 2])
    monkeypatch.setattr("pagemend.flow.gather_packed", faults.gather_with_a_doubt_on_page_1)
    said = pagemend.convert(*NO_MINERU).out
    assert "Unverified pages:\n  1: a planted doubt" in said and "--server URL" in said
    assert pagemend.rows("SELECT reason FROM pages ORDER BY page") == [("a planted doubt",), (None,)]
