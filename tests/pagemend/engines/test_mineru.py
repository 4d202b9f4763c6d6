import asyncio
import logging
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future, wait
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import psutil
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from pagemend import machine
from pagemend.engines.base import Job
from pagemend.engines.mineru import engine, plan, plan_mineru
from pagemend.engines.mineru.weights import Weights
from pagemend.settings import Settings
from pagemend.workers import WorkerPool
from pagereader.errors import UsageError
from pagereader.evidence import Evidence, PageRef
from pagereader.gather import gather
from tests.support.engines import open_mineru
from tests.support.pdfs import page_text, paragraphs, write_pdf

GIB = 1 << 30
SCAN = Evidence("key", 612, 792, "absent")


@pytest.fixture(autouse=True)
def roomy_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("MINERU_HOME", str(tmp_path / "mineru"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(machine, "cores", lambda: 8)
    monkeypatch.setattr(machine, "available_memory", lambda: 32 * GIB)


@pytest.fixture
def downloadable(monkeypatch):
    monkeypatch.delenv("MINERU_MODEL_SOURCE")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)


def job(file, number=1, password=None):
    page = PageRef(str(file), number, password)
    return Job(page, gather(page))


def test_planning_imports_no_mineru():
    code = "import sys, pagemend.engines.mineru as m, pagemend.settings as s; m.plan_mineru(s.Settings())"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'mineru' not in sys.modules"], check=True)


def test_without_weights_flash_runs_and_a_demanded_tier_is_an_error():
    chosen = plan_mineru(Settings())
    assert (chosen.tier, chosen.workers, chosen.has_models) == ("flash", 8, False)
    assert "mineru-models-download --tier basic" in chosen.reason
    assert plan_mineru(Settings(mineru_tier="off")).tier is None
    with pytest.raises(UsageError, match="tier standard cannot run"):
        plan_mineru(Settings(mineru_tier="standard"))


def test_weights_are_found_where_minerus_settings_put_them(tmp_path):
    (tmp_path / "mineru").mkdir()
    (tmp_path / "mineru/config.yaml").write_text(f"model:\n  base_dir: {tmp_path}/elsewhere\n")
    for part in ("Layout", "MFR", "OCR", "Table"):
        (tmp_path / "elsewhere/MinerU-4_models_onnx" / part).mkdir(parents=True)
    assert plan_mineru(Settings()).reason == "Using tier basic on the CPU."


@pytest.mark.parametrize(
    ("free", "tier", "workers"), [(32, "standard", 1), (7, "basic", 1), (2, "flash", 3), (0.2, None, 0)]
)
def test_short_memory_means_a_lighter_tier(downloadable, monkeypatch, free, tier, workers):
    monkeypatch.setattr(machine, "available_memory", lambda: int(free * GIB))
    chosen = plan_mineru(Settings(mineru_tier="standard"))
    assert (chosen.tier, chosen.workers) == (tier, workers)
    assert ("GB of memory" in chosen.reason) == (tier != "standard")


def test_a_gpu_that_vllm_has_filled_or_will_fill_is_left_alone(downloadable, monkeypatch):
    cards = [("filled", 80, 8), ("small", 8, 7), ("half", 16, 9)]
    gpus = [machine.Gpu(0, name, "card", total * GIB, free * GIB) for name, total, free in cards]
    monkeypatch.setattr(machine, "gpus", lambda: gpus)
    monkeypatch.setattr(plan, "find_spec", lambda _: True)
    chosen = plan_mineru(Settings())
    assert (chosen.devices, chosen.workers) == (("small", "half", "half"), 3)
    assert engine.worker_environment(chosen, 1)["CUDA_VISIBLE_DEVICES"] == "half"
    assert engine.worker_environment(plan_mineru(Settings(serve=True)), 0)["CUDA_VISIBLE_DEVICES"] == ""


@pytest.mark.parametrize(("vllm", "backend", "workers"), [("0.28.0", "vllm", 3), ("0.32.0", "llama-cpp", 1)])
def test_standard_takes_a_backend_that_can_start(downloadable, monkeypatch, tmp_path, vllm, backend, workers):
    (record := tmp_path / f"vllm-{vllm}.dist-info").mkdir()
    (record / "METADATA").write_text(f"Name: vllm\nVersion: {vllm}\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(machine, "gpus", lambda: [machine.Gpu(0, "GPU-0", "card", 80 * GIB, 80 * GIB)])
    monkeypatch.setattr(plan, "find_spec", lambda _: True)
    chosen = plan_mineru(Settings(mineru_tier="standard"))
    assert (engine.worker_environment(chosen, 0)["MINERU_MODEL_VLM_ENGINE"], chosen.workers) == (
        backend,
        workers,
    )


def test_the_pool_follows_the_peak_that_it_sees(downloadable):
    (answered := Future()).set_result(None)
    mineru = engine.Mineru(Settings(), None)
    mineru.pool = pool = SimpleNamespace(size=4, peak_bytes=GIB, submit=lambda *_, **__: answered)
    mineru.memory = 32 * GIB
    sizes = []
    for peak in [GIB] * 20 + [10 * GIB]:
        pool.peak_bytes = peak
        asyncio.run(mineru.convert(Job(PageRef("a.pdf", 1), Evidence("key", 612, 792, "trusted"))))
        sizes.append(pool.size)
    assert (sizes[0], sizes[-2], sizes[-1]) == (4, 8, 2)


def test_a_failed_download_is_said_once_and_remembered(downloadable, monkeypatch):
    asked, notices = [], []

    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(403)

    monkeypatch.setattr(logging.getLogger("pagemend"), "warning", notices.append)
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.server_port}")
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        assert plan_mineru(Settings()).has_models
        for _ in range(2):
            with open_mineru(Settings()) as mineru:
                assert mineru.identity.name == "mineru:flash"
        hub.shutdown()
    assert [path for path in asked if "models" in path] == ["/api/models/opendatalab/MinerU-4_models_onnx"]
    assert len(notices) == 1
    assert "HTTP 403" in notices[0]
    monkeypatch.setenv("MINERU_MODEL_SOURCE", "modelscope")
    assert plan_mineru(Settings()).has_models


def _what_mineru_makes_of_its_environment():
    from mineru.config import config
    from mineru.model.registry import model_repos_for_tier

    repositories = model_repos_for_tier("standard")
    parts = {path.partition("/")[0] for path in repositories[0].paths.values()}
    return [each.local_dir() for each in repositories], parts, config.render.latex_delimiters.inline.left


@pytest.mark.parametrize("devices", [(), ("GPU-0",)])
def test_mineru_agrees_about_where_its_weights_are(devices):
    chosen = plan.TierPlan("standard", 1, devices, "")
    with WorkerPool(
        1, lambda slot: engine.worker_environment(chosen, slot) | {"PYTHONPATH": os.pathsep.join(sys.path)}
    ) as pool:
        folders, parts, delimiter = pool.submit(_what_mineru_makes_of_its_environment, timeout=120).result()
    weights = Weights("standard", bool(devices))
    assert folders == [weights.folder / name for name in weights.names]
    assert (parts, delimiter) == ({"Layout", "MFR", "OCR", "Table"}, r"\(")


def illustrated_pdf(path):
    canvas = Canvas(str(path), pagesize=(612, 792))
    canvas.setFont("Helvetica", 9)
    canvas.drawString(72, 760, "Journal of Harbours, vol. 3 (1987)")
    canvas.drawString(300, 30, "17")
    canvas.setFont("Helvetica", 11)
    for line in range(8):
        canvas.drawString(72, 690 - 14 * line, f"{paragraphs(line)[0][:70]} for $5")
    canvas.drawImage(ImageReader(Image.linear_gradient("L")), 150, 300, 300, 220)
    canvas.drawString(150, 280, "Figure 1: The evening tide.")
    canvas.save()
    return path


def test_real_flash_reads_pages_and_outlives_a_killed_and_a_hung_worker(tmp_path):
    locked = job(write_pdf(tmp_path / "locked.pdf", [1, 2], password="otter"), 2, "otter")
    before = set(psutil.Process().children())

    def worker():
        (process,) = set(psutil.Process().children()) - before
        return process

    with open_mineru(Settings(workers=1)) as mineru:
        assert mineru.submit(locked).result().text.split() == page_text(2).split()
        first = worker()
        text = mineru.submit(job(illustrated_pdf(tmp_path / "figure.pdf"))).result().text
        assert "Figure 1: The evening tide." in text
        assert "for $5" in text
        assert not any(unwanted in text for unwanted in ("![", "base64", "Journal", "17"))
        assert worker() == first

        first.send_signal(signal.SIGSTOP)
        doomed = mineru.submit(locked)
        assert not wait([doomed], timeout=1).done
        first.kill()
        assert "SIGKILL" in doomed.result().detail
        assert "needs a good text layer" in mineru.submit(Job(locked.page, SCAN)).result().detail

        worker().send_signal(signal.SIGSTOP)
        mineru._engine.settings = Settings(workers=1, page_seconds=0.5)
        assert "took over" in mineru.submit(locked).result().detail
        mineru._engine.settings = Settings(workers=1)
        assert mineru.submit(locked).result().text.split() == page_text(2).split()
    assert set(psutil.Process().children()) <= before
