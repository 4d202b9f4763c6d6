"""`repair` on files that a person has added to."""

import gzip
import json
import os
import subprocess

import pytest

import pagemend as api
from pagemend import machine
from pagemend.converted import corpus, files
from tests.orchestration.test_other_converters import QUICK, A, B, C, body, dolma, read, write
from tests.support.command import EXECUTABLE
from tests.support.pdfs import paragraphs, write_pdf
from tests.support.server import ScriptedServer

pytestmark = pytest.mark.usefixtures("shared_workers")

PROSE = "Compare this with the figures from last year's survey before citing it."
NOTES = [
    PROSE,
    "::: {.callout-note}\nLet me know if you need the raw data.\n:::",
    "## My notes",
    "- check the source\n- ask Priya",
    "| Who | When |\n|---|---|\n| Maya | Monday |",
    "```r\nplot(depth)\n```",
    "This page is important for chapter three.",
    "这里需要再核对一下数据来源。",
]
REMARKS = [" [sic]", " (check this!)", " *my emphasis*", " [@smith2020]", "^[A footnote of my own.]"]
FIRST, *REST = paragraphs(0)


@pytest.fixture(autouse=True)
def one_worker(monkeypatch):
    monkeypatch.setattr(machine, "cores", lambda: 1)


def annotated(note, rest=REST):
    if note in NOTES:
        return "\n\n".join([FIRST, note, *rest])
    words = FIRST.split(" ")
    return "\n\n".join([" ".join(words[:4]) + note + " " + " ".join(words[4:]), *rest])


def test_notes_are_reported_and_kept_unless_they_are_to_be_cut(pagemend, tmp_path):
    write_pdf(tmp_path / "x.pdf", [0])
    head, notes = "---\nsource-pdf: ../x.pdf\n---\n", dict(enumerate(NOTES + REMARKS))
    whole = {f"whole{n}.qmd": head + annotated(note) for n, note in notes.items()}
    looping = {f"looping{n}.md": head + annotated(notes[n]) + " and the" * 90 for n in (1, 9)}
    short = {f"short{n}.qmd": head + annotated(note, ["[MISSING_PAGE_POST]"]) for n, note in notes.items()}
    folder = write(tmp_path / "in", whole | looping | short)

    finished = pagemend("repair", folder, "--out", tmp_path / "kept", *QUICK)
    kept = read(tmp_path / "kept")
    assert (finished.status, "--cut-inventions" in finished.out) == (3, True)
    for n, note in notes.items():
        assert f"whole{n}.qmd:" in finished.out
        assert kept[f"whole{n}.qmd"].decode() == whole[f"whole{n}.qmd"]
        assert note in body(kept[f"short{n}.qmd"])
        assert body(kept[f"short{n}.qmd"]).replace(note, "").split() == A.split()
    assert [body(kept[name]) for name in looping] == [annotated(notes[1]), annotated(notes[9])]

    assert pagemend("repair", folder, "--out", tmp_path / "cut", "--cut-inventions", *QUICK).status == 0
    for content in read(tmp_path / "cut").values():
        assert [word for word in body(content).split() if word not in (":::", "{.callout-note}")] == A.split()


def test_a_note_costs_no_call_and_outlasts_a_new_conversion_of_its_page(tmp_path):
    pdf = write_pdf(tmp_path / "x.pdf", [0, 1, 2])
    text = "\n\n<!-- page break -->\n\n".join([annotated(PROSE), f"[MISSING_PAGE_FAIL:2]\n\n{PROSE}", C])
    with ScriptedServer(lambda _: None) as server:
        document = api.repair(text, pdf, server.url)
    assert [request.shows(1) for request in server.requests] == [True]
    assert document.markdown.split() == text.replace("[MISSING_PAGE_FAIL:2]", B).split()
    assert [[finding.kind for finding in page.findings] for page in document.pages] == [["invention"]] * 2 + [
        []
    ]
    assert PROSE not in api.repair(document.markdown, pdf, cut_inventions=True).markdown


def test_a_dry_run_prints_the_diff_and_writes_nothing(pagemend, tmp_path):
    write_pdf(tmp_path / "x.pdf", [0])
    looping = f"{A}\n\n{'la ' * 200}"
    before = read(write(tmp_path, {"x.md": looping + "\n", "x.jsonl": dolma("x.pdf", [looping])}))
    finished = pagemend("repair", tmp_path, "--dry-run", *QUICK)
    lines = finished.out.splitlines()
    assert [line for line in lines if line.startswith("+++ ")] == ["+++ x.jsonl:1", "+++ x.md"]
    assert lines.count(f"-{'la ' * 200}") == 2
    assert (finished.status, "would mend 2 pages" in finished.err, read(tmp_path)) == (0, True, before)
    assert pagemend("repair", tmp_path).status == 2


def test_a_huge_document_is_refused_and_passed_on_whole(pagemend, tmp_path, monkeypatch):
    for module in (files, corpus):
        monkeypatch.setattr(module, "MAX_BYTES", 9000)
    write_pdf(tmp_path / "x.pdf", [0])
    huge, records = A * 40, [dolma("../x.pdf", [A * 40]), dolma("../x.pdf", [A + " la" * 200])]
    write(tmp_path / "in", {"x.md": huge, "x.jsonl.gz": gzip.compress("".join(records).encode())})
    finished = pagemend("repair", tmp_path / "in", "--out", tmp_path / "out", *QUICK)
    assert (finished.status, finished.out.count("the limit for one document")) == (3, 2)
    assert "x.jsonl.gz:2: page 1: mended loop" in finished.out
    written = read(tmp_path / "out")
    first, second = gzip.decompress(written["x.jsonl.gz"]).decode().splitlines(keepends=True)
    assert (written["x.md"].decode(), first, json.loads(second)["text"]) == (huge, records[0], A)


def test_the_diff_is_utf8_in_any_locale(tmp_path):
    write_pdf(tmp_path / "x.pdf", [1])
    first, _, *rest = paragraphs(1)
    (tmp_path / "x.md").write_text("\n\n".join([first, "> Zoë’s note.", *rest]), "utf-8")
    command = [EXECUTABLE, "repair", tmp_path / "x.md", "--dry-run", "--mineru-tier=off"]
    done = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "Zoë’s note" in done.stdout.decode()
