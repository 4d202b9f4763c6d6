import shutil

import pytest

from orchestration.cli import main
from repair.cascade import next_engine
from tests.support.command import NO_MINERU
from tests.support.pdfs import page_text, paragraphs, write_pdf, write_scan
from tests.support.server import Loop, Say, ScriptedServer

HOSTILE_NAME = '<img src=x onerror="document.title=1">.pdf'
HOSTILE_TEXT = "<script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">"
TABLE = "| Port | Tons |\n|---|---|\n| Leith | \\(x^2\\) |"


def faulty_model(request):
    if request.shows(2):
        return "\n\n".join(paragraphs(2)[:1] + paragraphs(2)[2:])
    if request.shows(3):
        return Loop(start=paragraphs(3)[0] + "\n\n")
    if request.shows(5):
        return f"{page_text(5)}\n\n{HOSTILE_TEXT}\n\n{TABLE}\n\n{page_text(99)}"
    return None if request.text else Say(None)


def give_up_on_scans(evidence, *rest):
    return next_engine(evidence, *rest) if evidence.blocks else None


@pytest.fixture(scope="session")
def converted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("converted")
    write_pdf(folder / "source" / "harbour.pdf", [1, 2, 3, 4, None])
    write_pdf(folder / "source" / "later copy.pdf", [1])
    write_pdf(folder / "source" / HOSTILE_NAME, [5])
    write_scan(folder / "source" / "scan.pdf", [6], dpi=100)
    (folder / "source" / "empty.pdf").touch()
    with ScriptedServer(faulty_model) as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr("pagemend.flow.next_engine", give_up_on_scans)
        patch.setattr(
            "pagereader.markdown.dialect.inert", lambda text, _: text
        )  # The report has its own guard.
        flags = ["--server", server.url, "--route", "vlm", "--set", "workers=1", *NO_MINERU]
        assert main(["convert", str(folder / "source"), "--out", str(folder / "workspace"), *flags]) == 3
    return folder / "workspace"


@pytest.fixture
def workspace(converted, pagemend):
    """Three repaired pages, one failed, one blank, one reused, and a quarantined file."""
    return shutil.copytree(converted, pagemend.workspace)
