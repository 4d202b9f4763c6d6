import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import pagemend as api
from orchestration.progress_bar import ProgressBar
from tests.support.command import EXECUTABLE
from tests.support.pdfs import page_text, paragraphs, write_pdf
from tests.support.server import ScriptedServer


@pytest.fixture
def paper(pagemend):
    return write_pdf(pagemend.source / "paper.pdf", [1, 2, None, 3])


def test_read_gives_what_convert_publishes(pagemend, paper):
    pagemend.convert()
    document, published = api.read(paper), api.Workspace(pagemend.workspace).document("paper.pdf")
    assert pagemend.markdown()["paper.md"].split("\n---\n\n")[1] == document.markdown == published.markdown
    assert document.blocks == published.blocks
    assert [page.status for page in document.pages] == ["verified", "verified", "blank", "verified"]
    rows = pagemend.rows("select kind, text, page, box, engine, left_out from blocks order by page, position")
    assert rows == [
        (each.kind, each.text, each.page, list(each.box), "reader", None) for each in document.blocks
    ]
    lines = pagemend("chunks", "--max-characters", 500, pagemend.workspace).out.splitlines()
    assert [json.loads(line)["text"] for line in lines] == [chunk.text for chunk in document.chunks(500)]


def test_a_plain_script_beside_modules_with_our_names_loads_no_dagster(paper, tmp_path):
    for name in ("assets", "resources", "conversion", "training", "evaluation", "orchestration"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported from the working directory')")
    script = (
        "import sys, pagemend\nprint(pagemend.read(sys.argv[1], [2]).pages[0].markdown)\npagemend.Workspace"
    )
    (tmp_path / "script.py").write_text(f"{script}\nassert 'dagster' not in sys.modules")
    said = subprocess.check_output([sys.executable, "script.py", "source/paper.pdf"], cwd=tmp_path, text=True)
    assert said.strip() == page_text(2)


def test_bytes_are_read_inside_a_running_event_loop(paper):
    async def notebook_cell():
        return api.read(paper.read_bytes(), pages=range(1, 3))

    assert [page.markdown for page in asyncio.run(notebook_cell()).pages] == [page_text(1), page_text(2)]


def test_wrong_input_raises_the_packages_own_errors(paper, tmp_path):
    for error, words, call in (
        (api.UsageError, "no page 9", lambda: api.read(paper, [9])),
        (api.UsageError, "is not a file", lambda: api.read(tmp_path / "absent.pdf")),
        (api.UnreadableError, "web page", lambda: api.read(b"<html></html>")),
        (api.UsageError, "not a server URL", lambda: api.read(paper, server="nonsense")),
        (api.UsageError, "does not align", lambda: api.audit(page_text(8) + page_text(9), paper)),
        (api.UsageError, "not a workspace", lambda: api.Workspace(tmp_path / "absent").sql("SELECT 1")),
    ):
        with pytest.raises(error, match=words):
            call()


def test_a_vlms_blocks_have_the_boxes_of_their_words(pagemend, paper):
    with ScriptedServer(lambda request: f"## {request.text}") as server:
        pagemend.convert("--server", server.url, "--route=vlm")
    blocks = api.Workspace(pagemend.workspace).document("paper.pdf").pages[0].blocks
    assert [(each.engine, each.kind) for each in blocks[:2]] == [
        ("vlm:olmocr", "heading"),
        ("vlm:olmocr", "paragraph"),
    ]
    assert [each.box for each in blocks] == [each.box for each in api.read(paper, [1]).blocks]


def test_audit_finds_what_repair_mends(paper):
    whole = "---\ntitle: Mine\n---\n" + "\n\n".join(map(page_text, (1, 2, 3)))
    faulty = whole.replace(f"{paragraphs(2)[1]}\n\n", "")
    [finding] = (pages := api.audit(faulty, paper).pages)[1].findings
    assert [page.status for page in pages] == ["verified", "failed", "blank", "verified"]
    assert (finding.kind, faulty[: finding.span[0]].endswith(paragraphs(2)[0])) == ("omission", True)
    assert api.repair(faulty, paper).markdown == whole


def test_a_repeated_repair_does_not_pay_again(pagemend, tmp_path):
    write_pdf(tmp_path / "in/a.pdf", [41])
    (tmp_path / "in/a.md").write_text("[MISSING_PAGE_FAIL:1]")
    with ScriptedServer() as server:
        for out in (tmp_path / "first", tmp_path / "second"):
            assert pagemend("repair", tmp_path / "in", "--out", out, "--server", server.url).status == 0
            assert page_text(41) in (out / "a.md").read_text()
    assert len(server.requests) == 1


def test_the_read_command(pagemend, paper):
    assert (
        pagemend("read", "--pages", "2-3", paper).out
        == f"<!-- page 2 -->\n\n{page_text(2)}\n\n<!-- page 3 -->\n"
    )
    blocks = [json.loads(line) for line in pagemend("read", paper, "--json", "--pages=4").out.splitlines()]
    assert [(each["page"], each["text"]) for each in blocks] == [(4, text) for text in paragraphs(3)]
    assert pagemend("read", paper, "--pages", "1-999999999").status == 2


def test_the_command_line_is_forgiving(pagemend, paper, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for out in ("-", "a.md"):
        assert "pagemend read" in pagemend("convert", paper, "--out", out).err
        assert not Path(out).exists()
    pagemend.convert()
    assert (
        pagemend("sql", pagemend.workspace, "--json", "select count(*) n from Answer_Rows").out == '{"n":3}\n'
    )
    assert re.fullmatch(
        r"pagemend \d+\.\d+\.\d+\n", subprocess.check_output([EXECUTABLE, "--version"], text=True)
    )


def test_a_slow_rate_is_given_in_seconds_a_page(monkeypatch, capsys):
    clock = iter([0, 40, 40])
    monkeypatch.setattr("orchestration.progress_bar.time", type("Clock", (), {"monotonic": clock.__next__}))
    with ProgressBar().meter("Converting", 3) as advance:
        advance(1)
    assert capsys.readouterr().err == "Converting: 1 of 3 pages, one every 40.0 s, 0:01:20 left\n"


def test_every_example_in_the_manual_runs(pagemend, paper, monkeypatch):
    monkeypatch.chdir(paper.parent)
    pagemend("convert", paper, "--out", "corpus")
    Path("chunks.jsonl").write_text(pagemend("chunks", "corpus").out)
    Path("paper.md").write_text(api.read(paper).markdown)
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    checks = "assert len(documents) == len(nodes) == len(dataset) > 1 and len(frame) == 12"
    environment = "import os; os.environ |= {'HF_HUB_OFFLINE': '1', 'HF_DATASETS_CACHE': 'cache'}"
    subprocess.run([sys.executable, "-c", "\n".join([environment, *examples, checks])], check=True)
