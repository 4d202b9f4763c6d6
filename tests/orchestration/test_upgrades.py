"""Stored work outlives the release that paid for it.

Release 0.1.0 wrote `format-1.tar.xz` with `--route vlm` against the scripted server. It holds `a.pdf` (seeds
1, 2, 3 and a blank page), `b.pdf` (4, 5), an empty file and a deleted one. Seeds 2 and 5 were mended.
"""

import json
import tarfile
from pathlib import Path

import msgspec
import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from pagemend import Workspace, flow
from pagemend.engines.vlm import profiles
from pagereader.evidence import PageRef
from pagereader.gather import gather
from tests.support import faults
from tests.support.command import NO_MINERU
from tests.support.pdfs import page_text, write_pdf
from tests.support.server import ScriptedServer

pytestmark = pytest.mark.usefixtures("shared_workers")


@pytest.fixture
def format_1(pagemend):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(pagemend.workspace.parent, filter="data")
    return pagemend


def test_a_format_1_workspace_opens_whole(format_1):
    before = (format_1.workspace / "markdown/a.md").read_text()
    status = json.loads(format_1("status", format_1.workspace, "--json").out)
    assert (status["pages"]["verified"], status["pages"]["blank"], status["repaired"]) == (5, 1, 2)
    assert (status["documents"]["complete"], status["documents"]["quarantined"]) == (2, 1)
    assert json.loads((format_1.workspace / "pagemend.json").read_text())["format"] == 2
    assert format_1.value("SELECT count(*) FROM blocks") == 20
    assert before.endswith(Workspace(format_1.workspace).document("a.pdf").markdown)
    assert format_1("report", format_1.workspace).status == 0


def test_a_format_1_workspace_that_speculated_still_does(format_1):
    marker = json.loads((file := format_1.workspace / "pagemend.json").read_text())
    marker["settings"] |= {"speculate": True, "vllm_args": ["--enforce-eager"]}
    file.write_text(json.dumps(marker))
    for _ in range(2):
        eager, speculation = Workspace(format_1.workspace).settings.vllm_args
        assert (eager, json.loads(speculation.partition("=")[2])["method"]) == ("--enforce-eager", "ngram")


def test_after_the_migration_renames_and_edits_pay_for_new_pages_alone(format_1):
    (format_1.source / "a.pdf").rename(format_1.source / "renamed.pdf")
    with ScriptedServer() as server:
        format_1.convert("--server", server.url, expect=3)
        assert not server.requests
        assert page_text(2) in format_1.markdown()["renamed.md"]
        write_pdf(format_1.source / "renamed.pdf", [3, 7, 1])
        format_1.convert(expect=3)
        assert [request.shows(7) for request in server.requests] == [True]
    joined = (
        "SELECT count(DISTINCT p.page) FROM pages p JOIN attempts USING (key) WHERE p.path = 'renamed.pdf'"
    )
    assert format_1.value(joined) == 3


def test_no_change_of_ours_pays_again_for_an_unchanged_file(pagemend, monkeypatch):
    write_pdf(pagemend.source / "a.pdf", [1, 2])
    with ScriptedServer() as server:
        with monkeypatch.context() as patch:
            patch.setattr(flow, "gather_packed", faults.gather_with_a_doubt_on_page_1)
            pagemend.convert("--server", server.url, *NO_MINERU)
        assert len(server.requests) == 1
        changed = msgspec.structs.replace(profiles.OLMOCR, name="renamed", output_tokens=4500)
        monkeypatch.setattr(profiles, "NAME_PATTERNS", [("olmocr", changed)])
        monkeypatch.setattr("pagemend.workspace.recall.READER_VERSION", 1000)
        monkeypatch.setattr(flow, "gather_packed", faults.gather_with_new_keys_and_doubts)
        (pagemend.source / "a.pdf").rename(pagemend.source / "b.pdf")
        pagemend.convert()
        assert len(server.requests) == 1
    assert pagemend.rows("SELECT engine FROM pages ORDER BY page") == [("vlm:olmocr",), ("reader",)]


def test_a_key_is_the_same_in_every_release(tmp_path):
    pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))  # Embedded, so that no font of this machine is drawn.
    canvas = Canvas(str(tmp_path / "a.pdf"))
    canvas.setFont("Vera", 12)
    canvas.drawString(72, 700, "The harbour board measured the tide.")
    canvas.save()
    assert gather(PageRef(str(tmp_path / "a.pdf"), 1)).key == "9187d761b904dd3ba91b11398a6fe71c"
