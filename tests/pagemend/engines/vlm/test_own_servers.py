import json
import os
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest

from pagemend.engines.vlm import hold_servers
from pagemend.machine import Gpu
from pagemend.settings import Settings
from pagereader.errors import PagemendError, UsageError
from tests.support.command import wait_until
from tests.support.engines import open_vlm
from tests.support.pdfs import page_text

SERVE = Settings(serve=True)
CLIENT = """
import time
from pagemend.settings import Settings
from tests.support.engines import open_vlm
with open_vlm(Settings(serve=True), None):
    print("open", flush=True)
    time.sleep(300)
"""


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def all_gone(*starts):
    return all(is_gone(pid) for start in starts for pid in (*start["pids"], start["keeper"]))


@pytest.fixture
def starts(tmp_path, monkeypatch, pytestconfig):
    """Lists each start of a stand-in for vLLM. None of its processes may outlive the test."""
    python, record = tmp_path / "python", tmp_path / "starts"
    python.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m tests.support.fake_vllm "$@"\n')
    python.chmod(0o700)
    record.touch()
    monkeypatch.setenv("PAGEMEND_VLLM_PYTHON", str(python))
    monkeypatch.setenv("FAKE_VLLM_STARTS", str(record))
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")

    def read():
        return [json.loads(line) for line in record.read_text().splitlines()]

    yield read
    wait_until(lambda: all_gone(*read()))


def test_each_gpu_gets_a_private_server(starts, pool, jobs, monkeypatch):
    cards = [Gpu(index, f"GPU-{index}", "H100", 80 << 30, 80 << 30) for index in range(2)]
    cards.insert(0, Gpu(2, "GPU-2", "T400", 4 << 30, 3 << 30))  # It is there for the screen.
    monkeypatch.setattr("pagemend.engines.vlm.own_servers.gpus", lambda: cards)
    settings = Settings(serve=True, vllm_args=("--speculative-config", "{}", "--host", "example.invalid"))
    with open_vlm(settings, pool) as engine:
        assert engine.submit(jobs[0]).result(60).text == page_text(0)
        assert engine.capacity == 512
    assert sorted(start["device"] for start in starts()) == ["GPU-0", "GPU-1"]
    for start in starts():
        assert start["arguments"][-4:-2] == ["--host", "127.0.0.1"]
        assert "--speculative-config" in start["arguments"]
        assert start["no_usage_stats"] == "1"


def test_held_servers_last_from_batch_to_batch(starts, pool):
    with hold_servers(SERVE):
        assert not starts()
        for _ in range(2):
            with open_vlm(SERVE, pool):
                pass
            time.sleep(0.3)
        assert len(starts()) == 1


def test_lingering_servers_last_from_run_to_run(starts, pool, monkeypatch):
    monkeypatch.setenv("PAGEMEND_VLLM_LINGER", "3")
    for _ in range(2):
        with open_vlm(SERVE, pool):
            pass
        time.sleep(0.3)
    assert len(starts()) == 1


def test_another_model_replaces_an_idle_server_but_not_a_busy_one(starts, pool):
    other = Settings(serve=True, model="other")
    with hold_servers(SERVE):
        with open_vlm(SERVE, pool), pytest.raises(PagemendError, match="different model"):  # noqa: SIM117
            with open_vlm(other, pool):
                pass
        with open_vlm(other, pool) as engine:
            assert engine.identity.model == "other"
            wait_until(lambda: all_gone(starts()[0]))


@pytest.mark.parametrize("victim", ["server", "keeper"])
def test_a_death_is_followed_by_a_restart(starts, pool, jobs, victim):
    with open_vlm(SERVE, pool) as engine:
        (first,) = starts()
        os.kill(first["keeper"] if victim == "keeper" else first["pids"][0], signal.SIGKILL)
        wait_until(lambda: all(map(is_gone, first["pids"])))
        assert engine.submit(jobs[1]).result(60).text == page_text(1)
        assert len(starts()) == 2


def test_a_server_that_hangs_is_replaced(starts, pool, jobs):
    with open_vlm(Settings(serve=True), pool) as engine:
        assert engine.submit(jobs[0]).result(60).text == page_text(0)
        with open_vlm(Settings(serve=True, page_seconds=2), pool) as impatient:
            os.kill(starts()[0]["pids"][0], signal.SIGSTOP)
            assert impatient.submit(jobs[1]).result(100).text == page_text(1)
        assert all(map(is_gone, starts()[0]["pids"]))


def test_processes_share_a_server_and_a_killed_one_leaves_nothing(starts, pool):
    with subprocess.Popen([sys.executable, "-c", CLIENT], stdout=subprocess.PIPE) as client:
        try:
            assert client.stdout.readline() == b"open\n"
            with open_vlm(SERVE, pool):
                assert len(starts()) == 1
            time.sleep(0.3)
            assert not is_gone(starts()[0]["pids"][0])
        finally:
            client.kill()
    wait_until(lambda: all_gone(*starts()))


def test_a_server_that_cannot_start_gives_its_reason(starts, pool):
    settings = Settings(serve=True, model="no/such-model")
    with pytest.raises(UsageError, match="not a valid model identifier"), open_vlm(settings, pool):
        pass
