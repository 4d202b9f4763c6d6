import errno
import random
import signal
import subprocess
import threading
import time

import psutil
import pytest

from orchestration.instance import open_instance
from pagemend import flow
from pagemend.workspace import Workspace
from pagemend.workspace.store import LocalStore
from tests.support import faults
from tests.support.command import EXECUTABLE, NO_MINERU, front_matter, wait_until
from tests.support.pdfs import page_text, paragraphs, write_pdf
from tests.support.server import Loop, Say, ScriptedServer


@pytest.mark.parametrize("fault", [faults.gather_or_die_on_page_2, faults.gather_or_hang_on_page_2])
def test_a_page_that_kills_the_library_costs_that_page_until_a_retry(pagemend, monkeypatch, fault):
    write_pdf(pagemend.source / "a.pdf", [1, 2, 3])
    with monkeypatch.context() as patch:
        patch.setattr(flow, "gather_packed", fault)
        finished = pagemend.convert("--set", "page_seconds=8", expect=3)

    assert "a.pdf, page 2: The page could not be read" in finished.out
    assert "pagemend retry" in finished.out
    markdown = pagemend.markdown()["a.md"]
    assert "<!-- page 2 -->\n\n[MISSING_PAGE_FAIL:2]\n\n<!-- page 3 -->" in markdown
    assert front_matter(markdown)["failed-pages"] == [2]
    assert pagemend.dolma()[0]["attributes"]["page_status"] == ["verified", "failed", "verified"]
    assert "MISSING" not in pagemend.dolma()[0]["text"]

    assert pagemend("retry", pagemend.workspace).status == 0
    assert "MISSING" not in pagemend.markdown()["a.md"]
    assert page_text(2) in pagemend.dolma()[0]["text"]
    assert pagemend.rows("SELECT page FROM attempts ORDER BY created_at")[2:] == [(2,)]


def test_an_outage_leaves_pages_pending_and_demotes_none(pagemend):
    write_pdf(pagemend.source / "a.pdf", range(12))

    def die_after_five(request):
        if request.number == 5:
            server.stop()

    with ScriptedServer(die_after_five) as server:
        flags = [
            "--server",
            server.url,
            "--route",
            "vlm",
            "--set",
            "concurrency=1",
            "--set",
            "outage_seconds=1",
        ]
        pagemend.convert(*flags, expect=1)
        assert pagemend.rows("SELECT status, count(*) FROM pages GROUP BY 1") == [("pending", 12)]
        assert pagemend("status", pagemend.workspace).status == 1

        server.script = lambda request: None
        server.start()
        pagemend.convert()
    assert pagemend.rows("SELECT engine[:4], count(*) FROM attempts GROUP BY 1") == [("vlm:", 12)]


@pytest.mark.parametrize("full_at", ["ledger/attempt_rows", "markdown/b", "dolma/"])
def test_a_full_disk_stops_the_run_and_a_rerun_finishes(pagemend, monkeypatch, full_at):
    write_pdf(pagemend.source / "a.pdf", [1])
    write_pdf(pagemend.source / "b.pdf", [2])
    real_move = LocalStore.move_in

    def move_in(store, name, file):
        if name.startswith(full_at):
            raise OSError(errno.ENOSPC, "No space left on device")
        real_move(store, name, file)

    with monkeypatch.context() as patch:
        patch.setattr(LocalStore, "move_in", move_in)
        assert "No space left" in pagemend.convert(expect=1).err
    pagemend.convert()
    assert [record["text"] for record in pagemend.dolma()] == [page_text(1), page_text(2)]
    assert pagemend.value("SELECT count(*) FROM attempts") == 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_keeps_its_answers_and_leaves_no_process(pagemend, stop):
    write_pdf(pagemend.source / "a.pdf", range(10))
    release = threading.Event()

    def hold_after_six(request):
        if request.number >= 6:
            release.wait()

    with ScriptedServer(hold_after_six) as server:
        flags = ["--out", pagemend.workspace, "--server", server.url, "--route", "vlm"]
        run = subprocess.Popen(
            [EXECUTABLE, "convert", pagemend.source, *flags], stderr=subprocess.PIPE, text=True
        )
        wait_until(
            lambda: len(server.requests) == 10 and pagemend.value("SELECT count(*) FROM attempts") == 6
        )
        workers = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(stop)
        assert "Traceback" not in run.communicate()[1]
        wait_until(lambda: all(not each.is_running() or each.status() == "zombie" for each in workers))
        release.set()
        pagemend.convert()

    assert len(server.requests) == 14
    with open_instance(Workspace(str(pagemend.workspace))) as (instance, _):
        assert all(run.is_finished for run in instance.get_runs())


def test_two_runs_at_once_share_the_work(pagemend):
    for number in range(8):
        write_pdf(pagemend.source / f"{number}.pdf", range(5 * number, 5 * number + 5))
    command = [EXECUTABLE, "convert", pagemend.source, "--out", pagemend.workspace, "--set", "batch_pages=10"]
    runs = [subprocess.Popen(command) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert (
        pagemend.value("SELECT count(*) FROM attempts") == pagemend.value("SELECT count(*) FROM pages") == 40
    )
    assert len(pagemend.dolma()) == len(pagemend.markdown()) == 8


@pytest.mark.soak
def test_a_kill_at_any_moment_ends_as_an_unbroken_run_does(pagemend, tmp_path):
    def script(request):
        time.sleep(0.05)
        cut = "\n\n".join(paragraphs(21)[1:])
        return (
            Loop()
            if request.shows(4)
            else Say(None)
            if request.shows(32)
            else cut
            if request.shows(21)
            else None
        )

    def outcome():
        pages = pagemend.rows("SELECT path, page, status, engine, repaired FROM pages ORDER BY ALL")
        return pagemend.markdown(), sorted(record["text"] for record in pagemend.dolma()), pages

    for number in range(12):
        write_pdf(pagemend.source / f"{number}.pdf", range(10 * number, 10 * number + 10))
    with ScriptedServer(script) as server:
        flags = [
            "--server",
            server.url,
            "--route",
            "vlm",
            "--set",
            "batch_pages=40",
            "--set",
            "concurrency=4",
        ]
        command = [EXECUTABLE, "convert", pagemend.source, *flags, *NO_MINERU, "--out"]
        started = time.monotonic()
        subprocess.run([*command, pagemend.workspace], check=True)
        seconds, unbroken = time.monotonic() - started, outcome()
        chance, killed = random.Random(1), 0
        while killed < 20:
            pagemend.workspace = tmp_path / f"killed-{chance.random()}"
            run = subprocess.Popen([*command, pagemend.workspace])
            time.sleep(chance.uniform(0.1, 1) * seconds)
            run.kill()
            killed += run.wait() == -signal.SIGKILL
            assert pagemend.markdown().items() <= unbroken[0].items()
            subprocess.run([*command, pagemend.workspace], check=True)
            assert outcome() == unbroken
            assert pagemend.value("SELECT count(*) FROM attempts WHERE page = 1") == 12
