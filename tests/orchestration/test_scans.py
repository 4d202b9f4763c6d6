import pytest

from tests.support.command import NO_MINERU
from tests.support.pdfs import page_text, paragraphs, write_scan
from tests.support.server import Say, ScriptedServer

pytestmark = pytest.mark.usefixtures("shared_workers")

READINGS = "SELECT stage FROM attempts WHERE engine = 'ocr'"


def test_a_scan_is_read_once_as_the_witness_and_that_is_no_repair(pagemend):
    write_scan(pagemend.source / "a.pdf", [1], dpi=110)
    with ScriptedServer(lambda _: Say(page_text(1))) as server:
        pagemend.convert("--server", server.url, *NO_MINERU)
        write_scan(pagemend.source / "copy.pdf", [1], dpi=110)
        pagemend.convert("--server", server.url, *NO_MINERU)
    assert pagemend.rows("SELECT status, repaired, engine[:3] FROM pages") == [("verified", False, "vlm")] * 2
    assert (pagemend.rows(READINGS), len(server.requests)) == ([("witness",)], 1)


def test_scans_are_sent_before_ocr_reads_them(pagemend):
    write_scan(pagemend.source / "a.pdf", range(6), dpi=80)
    with ScriptedServer(lambda _: Say(None)) as server:
        pagemend.convert("--server", server.url, *NO_MINERU, "--set", "workers=1")
    first_answers = "SELECT max(created_at) FROM attempts WHERE stage = 'convert'"
    early = pagemend.rows(f"{READINGS} AND created_at < ({first_answers})")
    assert (len(early) <= 1, len(pagemend.rows(READINGS))) == (True, 6)


def test_the_reading_is_the_answer_where_the_model_gives_none(pagemend):
    write_scan(pagemend.source / "a.pdf", [1], dpi=110)
    with ScriptedServer(lambda _: Say(None)) as server:
        pagemend.convert("--server", server.url, *NO_MINERU)
    assert pagemend.rows("SELECT status, engine FROM pages") == [("unverified", "ocr")]
    assert paragraphs(1)[-1] in pagemend.markdown()["a.md"]
    assert pagemend.rows(READINGS) == [("witness",)]
