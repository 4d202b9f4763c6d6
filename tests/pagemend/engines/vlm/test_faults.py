import random
import threading
import time

import pytest

from pagemend.settings import Settings
from pagereader.errors import OutageError, UsageError
from tests.support.command import wait_until
from tests.support.engines import open_vlm
from tests.support.pdfs import page_text
from tests.support.server import Reset, ScriptedServer, Stall, Status

BREAKS = [Status(500), Status(503), Reset(), Reset("Half"), Reset("Half", "close"), Reset("Half", "event")]


def convert(engine, jobs):
    return [future.result(60) for future in [engine.submit(job) for job in jobs]]


def assert_whole(answers):
    assert [(each.outcome, each.text) for each in answers] == [
        ("ok", page_text(n)) for n in range(len(answers))
    ]


@pytest.mark.parametrize("fault", [*BREAKS, Status(429), Status(408)], ids=repr)
def test_a_passing_fault_costs_no_page(attach, jobs, fault):
    engine, _ = attach(lambda request: fault if request.number < 5 else None)
    assert_whole(convert(engine, jobs[:3]))


def test_a_try_that_was_cut_off_is_counted(attach, jobs):
    engine, server = attach(lambda request: Reset("Half", "close") if request.number == 0 else None)
    (answer,) = convert(engine, jobs[:1])
    assert answer.input_tokens > 1.5 * server.requests[-1].input_tokens


@pytest.mark.parametrize("fault", [*BREAKS, Status(400, "bad image"), Status(413)], ids=repr)
def test_a_page_that_alone_breaks_a_healthy_server_is_blamed(attach, jobs, fault):
    engine, _ = attach(lambda request: fault if request.shows(2) else None)
    *others, blamed = convert(engine, jobs[:3])
    assert (blamed.outcome, blamed.text) == ("error", "")
    assert_whole(others)


def test_a_page_that_stalls_is_blamed(attach, jobs):
    engine, _ = attach(lambda request: Stall("Half") if request.shows(1) else None)
    convert(engine, jobs[:1])  # The worker starts under the usual time limit.
    engine, _ = attach(lambda request: Stall("Half") if request.shows(1) else None, {"page_seconds": 1.5})
    whole, stalled = convert(engine, jobs[:2])
    assert (whole.outcome, stalled.outcome) == ("ok", "error")
    assert "silent" in stalled.detail


def test_waiting_in_the_servers_queue_is_no_stall(attach, jobs):
    def one_at_a_time(request):
        if request.number:
            wait_until(lambda: server.requests[request.number - 1].output_tokens)
        time.sleep(0.3)

    convert(attach()[0], jobs[:1])
    engine, server = attach(one_at_a_time, {"page_seconds": 2})
    assert_whole(convert(engine, jobs))
    assert len(server.requests) == len(jobs)


@pytest.mark.parametrize("fault", [*BREAKS, Status(429), Stall()], ids=repr)
def test_a_server_that_fails_every_page_is_an_outage(attach, jobs, fault):
    convert(attach()[0], jobs[:1])
    engine, server = attach(lambda _: fault, {"outage_seconds": 0.3, "page_seconds": 2})
    for future in [engine.submit(job) for job in jobs[:2]]:
        with pytest.raises(OutageError, match=server.url):
            future.result(60)


def test_a_flaky_server_demotes_no_page(attach, jobs):
    chance = random.Random(1)
    engine, _ = attach(
        lambda _: chance.choice(BREAKS) if chance.random() < 0.25 else None, {"concurrency": 1}
    )
    assert_whole([answer for job in jobs for answer in convert(engine, [job])])


def test_a_killed_server_that_comes_back_loses_no_page(attach, jobs, caplog):
    caplog.set_level("INFO", "pagemend")
    engine, server = attach(lambda request: Stall("Half") if request.number > 3 else None)
    futures = [engine.submit(job) for job in jobs]
    wait_until(lambda: len(server.requests) == len(jobs))
    server.stop()
    time.sleep(0.3)
    server.script = lambda _: None
    server.start()
    assert_whole([future.result(60) for future in futures])


def test_a_page_that_kills_the_server_is_found_out(attach, jobs):
    def script(request):
        if request.shows(3):
            server.stop()
            threading.Timer(0.1, server.start).start()

    engine, server = attach(script)
    *others, killer = convert(engine, jobs[:4])
    assert killer.outcome == "error"
    assert_whole(others)


def test_retry_after_holds_every_page_back(attach, jobs):
    arrivals = []

    def script(request):
        arrivals.append(time.monotonic())
        return Status(429, headers={"Retry-After": "1"}) if request.number == 0 else None

    engine, _ = attach(script, {"concurrency": 1})
    assert_whole(convert(engine, jobs[:3]))
    assert arrivals[1] - arrivals[0] >= 1


def test_requests_fill_the_server_and_no_more(attach, jobs):
    release = threading.Event()
    engine, server = attach(lambda _: release.wait(60) and None, {"concurrency": 5})
    futures = [engine.submit(job) for job in jobs[:8]]
    wait_until(lambda: len(server.requests) >= 5)
    time.sleep(0.3)
    assert (len(server.requests), engine.capacity) == (5, 5)
    release.set()
    assert_whole([future.result(60) for future in futures])


def test_servers_share_the_load_and_stand_in_for_each_other(pool, jobs):
    with ScriptedServer(lambda _: Stall()) as one, ScriptedServer() as other:
        settings = Settings(servers=(one.url, other.url), outage_seconds=0.5)
        with open_vlm(settings, pool) as engine:
            futures = [engine.submit(job) for job in jobs[:6]]
            wait_until(lambda: one.requests and other.requests)
            one.stop()
            assert_whole([future.result(60) for future in futures])


def test_a_server_that_takes_no_images_stops_the_run(attach, jobs):
    engine, _ = attach(lambda _: Status(400, "This is not a multimodal model"))
    with pytest.raises(UsageError, match="not a multimodal model"):
        convert(engine, jobs[:1])


def is_probe(request):
    return request.body.get("max_tokens") == 1


@pytest.mark.parametrize("answered", [0, 1])
def test_a_gateway_that_cuts_every_long_answer_is_an_outage(attach, jobs, answered):
    engine, server = attach(settings={"outage_seconds": 1})
    convert(engine, jobs[:answered])
    arrived = threading.Barrier(len(jobs))

    def script(request):
        if request.number - answered < len(jobs):
            arrived.wait(60)
        return None if is_probe(request) else Status(504)

    server.script = script
    for future in [engine.submit(job) for job in jobs]:
        with pytest.raises(OutageError, match="504"):
            future.result(60)


def test_a_gateway_that_refuses_every_page_stops_the_run(attach, jobs):
    engine, _ = attach(lambda request: None if is_probe(request) else Status(413, "body too large"))
    with pytest.raises(UsageError, match="body too large"):
        convert(engine, jobs)


def test_many_bad_pages_are_blamed_while_a_good_one_is_still_answered(attach, jobs):
    engine, _ = attach(lambda request: None if is_probe(request) or request.shows(0) else Status(500))
    assert_whole(convert(engine, jobs[:1]))
    assert {answer.outcome for answer in convert(engine, jobs[1:])} == {"error"}
