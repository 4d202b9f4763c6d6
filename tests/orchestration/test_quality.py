"""A page keeps its best text until a better one exists, and a better one is never out of reach."""

import json
import threading
import time

import pytest

from pagemend import flow
from pagemend.workspace.ledger import writer
from pagemend.workspace.store import LocalStore
from tests.support import direct, faults
from tests.support.command import NO_MINERU
from tests.support.pdfs import write_pdf
from tests.support.server import ScriptedServer

pytestmark = pytest.mark.usefixtures("shared_workers")

ENGINES = "SELECT engine FROM pages ORDER BY path, page"
FIRST_BY_VLM = [("vlm:olmocr",), ("reader",)]


def refusing(_):
    return "I am sorry, but I cannot help with that."


@pytest.fixture
def corpus(pagemend, monkeypatch):
    """Two pages, of which the first is hard."""
    monkeypatch.setattr(flow, "gather_packed", faults.gather_with_a_doubt_on_page_1)
    write_pdf(pagemend.source / "a.pdf", [1, 2])
    return pagemend


def demoted(pagemend):
    return json.loads(pagemend("status", pagemend.workspace, "--json").out)["demoted"]


def test_stored_answers_need_no_server(corpus):
    with ScriptedServer() as server:
        corpus.convert("--server", server.url, "--set=outage_seconds=1", *NO_MINERU)
    (corpus.source / "a.pdf").rename(corpus.source / "b.pdf")
    corpus.convert()
    assert corpus.rows(ENGINES) == FIRST_BY_VLM
    corpus.convert("--set=servers=")
    assert corpus.rows(ENGINES) == FIRST_BY_VLM
    corpus.convert("--route=reader")
    assert corpus.rows(ENGINES) == [("reader",), ("reader",)]


def test_a_model_that_refuses_a_page_leaves_it_the_earlier_models_text(corpus):
    with ScriptedServer() as server:
        corpus.convert("--server", server.url, *NO_MINERU)
    with ScriptedServer(refusing, models=["other"]) as server:
        corpus.convert("--server", server.url)
        assert server.requests
    assert corpus.rows(ENGINES) == FIRST_BY_VLM


def test_retry_takes_up_the_pages_that_a_weaker_engine_wrote(corpus):
    with ScriptedServer(refusing) as server:
        said = corpus.convert("--server", server.url, *NO_MINERU).out
        assert demoted(corpus) == 1 and "meant for the VLM" in said
        server.script, refused = lambda _: None, len(server.requests)
        corpus.convert()
        assert len(server.requests) == refused
        for _ in range(2):
            assert corpus("retry", corpus.workspace).status == 0
        corpus.convert()
        assert len(server.requests) == refused + 1
    assert (corpus.rows(ENGINES), demoted(corpus), len(corpus.dolma())) == (FIRST_BY_VLM, 0, 1)


def test_again_redoes_the_chosen_documents_and_keeps_the_better_text(corpus):
    write_pdf(corpus.source / "b.pdf", [3])
    published = "SELECT attempt_id FROM pages WHERE path = 'a.pdf' AND page = 1"
    with ScriptedServer() as server:
        corpus.convert("--server", server.url, *NO_MINERU)
        first = corpus.value(published)
        wrong = corpus("retry", corpus.workspace, "--again", "a*", "--again", "c*")
        assert (wrong.status, len(server.requests)) == (2, 2) and "'c*'" in wrong.err
        assert corpus("retry", corpus.workspace, "--again", "a*").status == 0
        assert [request.shows(1) for request in server.requests[2:]] == [True]
        second = corpus.value(published)
        server.script = refusing
        assert corpus("retry", corpus.workspace, "--again", "a.pdf").status == 0
    assert first != second == corpus.value(published)


def test_an_edited_profile_is_applied_and_its_cost_is_told_first(corpus, tmp_path):
    profile = tmp_path / "mine.toml"
    profile.write_text('base = "olmocr"\n')
    with ScriptedServer() as server:
        corpus.convert("--server", server.url, "--profile", profile, *NO_MINERU)
        profile.write_text('# A comment changes nothing.\nbase = "olmocr"\n')
        assert "1 unchanged" in corpus.convert().err
        profile.write_text('base = "olmocr"\nrevision = "2"\n')
        assert "send up to 1 converted page to" in corpus.convert("--scan-only").err
        assert len(server.requests) == 1
        corpus.convert()
        assert len(server.requests) == 2


def test_a_new_server_is_sent_the_hard_pages_and_their_number_is_told_first(corpus, monkeypatch):
    direct.leave_dagster_out(monkeypatch)
    corpus.convert(*NO_MINERU)
    with ScriptedServer() as server:
        assert "send up to 1 converted page to" in corpus.convert("--server", server.url, "--scan-only").err
        assert not server.requests
        corpus.convert()
        assert len(server.requests) == 1


def test_a_new_release_judges_old_pages_again_with_no_vlm_call(pagemend, monkeypatch):
    write_pdf(pagemend.source / "a.pdf", [1, 2])
    with ScriptedServer() as server:
        pagemend.convert("--server", server.url, *NO_MINERU)
        for module in ("recipe", "recall"):
            monkeypatch.setattr(f"pagemend.workspace.{module}.READER_VERSION", 1000)
        monkeypatch.setattr(flow, "gather_packed", faults.gather_with_a_doubt_on_page_1)
        assert "1 file again, with no VLM call" in pagemend.convert().err
        assert pagemend.rows("SELECT status FROM pages ORDER BY page") == [("unverified",), ("verified",)]
        (pagemend.source / "a.pdf").rename(pagemend.source / "b.pdf")
        pagemend.convert()
        assert (len(server.requests), demoted(pagemend)) == (0, 1)
        pagemend("retry", pagemend.workspace)
    assert pagemend.rows(ENGINES) == FIRST_BY_VLM


def test_no_page_is_sent_while_answers_cannot_be_saved(pagemend, monkeypatch):
    write_pdf(pagemend.source / "a.pdf", range(24))
    move_in, counts, once = LocalStore.move_in, [], threading.Lock()

    def stalling(store, name, file):
        if "answer_rows" in name and once.acquire(blocking=False):
            for _ in range(2):
                time.sleep(1.5)
                counts.append(len(server.requests))
        move_in(store, name, file)

    monkeypatch.setattr(LocalStore, "move_in", stalling)
    monkeypatch.setattr(writer, "STALLED_SECONDS", 0.05)
    monkeypatch.setattr(writer, "FLUSH_SECONDS", 0.05)
    with ScriptedServer(lambda _: time.sleep(0.1)) as server:
        said = pagemend.convert("--server", server.url, "--route=vlm", "--set=concurrency=1", *NO_MINERU).err
    assert counts[0] == counts[1] < len(server.requests) == 24 and "No page is sent until" in said
