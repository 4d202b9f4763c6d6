import threading

import pytest

from pagemend import Workspace
from tests.support.command import NO_MINERU, wait_until
from tests.support.drawn_pages import text, write
from tests.support.pdfs import page_text, paragraphs, write_pdf
from tests.support.server import Loop, Raw, ScriptedServer, Stall

OLMOCRS_WORST = 8 * 8000


def test_a_page_that_always_loops_is_cheap_and_comes_out_whole(pagemend):
    write_pdf(pagemend.source / "a.pdf", [1])
    with ScriptedServer(lambda _: Loop(start=paragraphs(1)[0] + "\n\n")) as server:
        pagemend.convert("--server", server.url, "--route", "vlm", *NO_MINERU)
    assert pagemend.value("select sum(input_tokens + output_tokens) from attempts") < OLMOCRS_WORST / 10
    assert pagemend.dolma()[0]["text"].split() == page_text(1).split()


def test_a_server_killed_in_mid_run_loses_and_demotes_no_page(pagemend):
    write_pdf(pagemend.source / "a.pdf", range(20))
    with ScriptedServer(lambda request: Stall("Half a") if request.number >= 8 else None) as server:

        def kill_and_bring_back():
            wait_until(lambda: len(server.requests) > 10)
            server.stop()
            server.script = lambda _: None
            threading.Timer(1, server.start).start()

        threading.Thread(target=kill_and_bring_back, daemon=True).start()
        pagemend.convert("--server", server.url, "--route", "vlm", *NO_MINERU)
    assert pagemend.rows("select engine, outcome, count(*) from attempts group by all") == [
        ("vlm:olmocr", "ok", 20)
    ]
    assert pagemend.dolma()[0]["text"].split() == " ".join(map(page_text, range(20))).split()


def test_a_models_boxes_reach_the_ledger_and_its_furniture_comes_back_unpaid(pagemend):
    pagemend.source.mkdir()
    body = "The harbour board measured the tide all winter."
    write(pagemend.source / "a.pdf", text(["Annals of the Harbour"], top=765, size=8), text([body], top=500))
    raw = f"![header](100,20,400,40) Annals of the Harbour\n![text](100,350,750,375) {body}"
    with ScriptedServer(lambda _: Raw(raw), models=["lightonai/LightOnOCR-3-1B"]) as server:
        pagemend.convert("--server", server.url, "--route", "vlm", *NO_MINERU)
        (block,) = Workspace(pagemend.workspace).document("a.pdf").blocks
        assert (block.text, block.box) == (body, pytest.approx((61.2, 277.2, 459, 297)))
        pagemend.convert("--set", "keep_furniture=true")
    assert pagemend.markdown()["a.md"].endswith(f"Annals of the Harbour\n\n{body}\n")
    assert len(server.requests) == 1
