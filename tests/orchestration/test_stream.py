"""A page waits for no other, and a batch's end for no idle server."""

import threading

from pagemend import flow
from pagemend.workspace import converting
from tests.support import faults
from tests.support.command import NO_MINERU, wait_until
from tests.support.pdfs import write_pdf
from tests.support.server import ScriptedServer


def test_a_request_leaves_before_the_other_pages_are_read(pagemend, monkeypatch, tmp_path):
    write_pdf(pagemend.source / "a.pdf", [1, 2, 3])
    monkeypatch.setenv("TOLD", str(told := tmp_path / "told"))
    monkeypatch.setattr(flow, "gather_packed", faults.gather_page_3_when_told)
    with ScriptedServer(lambda request: told.touch()) as server:
        pagemend.convert("--server", server.url, "--route=vlm", "--set=workers=8", "--set=page_seconds=60")
    assert pagemend.rows("SELECT status, count(*) FROM pages GROUP BY 1") == [("verified", 3)]


def test_later_batches_are_sent_while_one_awaits_its_last_page_and_none_pays_for_the_same(pagemend):
    for name, seeds in {"a": [1, 2], "b": [1, 3], "c": [4, 2]}.items():
        write_pdf(pagemend.source / f"{name}.pdf", seeds)
    last_sent = threading.Event()

    def script(request):
        if request.shows(4):
            last_sent.set()
        wait_until(last_sent.is_set, 60)

    with ScriptedServer(script) as server:
        pagemend.convert("--server", server.url, "--route=vlm", "--set=batch_pages=2", *NO_MINERU)
    assert len(server.requests) == 4
    assert pagemend.rows("SELECT count(*), count_if(reused), count(DISTINCT batch) FROM pages") == [(6, 2, 3)]


def test_a_crash_in_a_filter_costs_one_document(pagemend, monkeypatch):
    for seed in (1, 2):
        write_pdf(pagemend.source / f"{seed}.pdf", [seed])
    monkeypatch.setattr(converting, "rejection", faults.filter_or_die_on_seed_2)
    finished = pagemend.convert("--set=drop_spam=true", expect=3)
    assert list(pagemend.markdown()) == ["1.md"]
    assert "2.pdf: the filters could not judge it: its worker process died (SIGSEGV)" in finished.out


def test_a_workers_warning_reaches_the_log_without_credentials(pagemend, monkeypatch):
    write_pdf(pagemend.source / "a.pdf", [1, 2])
    monkeypatch.setattr(flow, "gather_packed", faults.gather_and_warn)
    assert pagemend.convert().err.count("A font is missing; see https://example.org/fonts.") == 1
