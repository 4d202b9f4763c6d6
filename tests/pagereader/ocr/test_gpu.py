"""No GPU is needed: the CPU's provider stands in for CUDA's."""

import functools
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pynvml
import pytest

from pagereader.ocr import gpu, models
from pagereader.ocr.recognition import read_strip
from tests.pagereader.ocr.test_quick import ENGLISH, drawn

GB = 10**9


@pytest.fixture
def with_a_slot(monkeypatch):
    monkeypatch.setattr(models, "_has_gpu", lambda: True)
    for name in ("_detector", "_recogniser"):
        monkeypatch.setattr(models, name, functools.cache(getattr(models, name).__wrapped__))


def test_lines_of_any_width_share_one_session_and_read_the_same(with_a_slot, monkeypatch):
    monkeypatch.setattr(gpu, "PROVIDER", "CPUExecutionProvider")
    for line in (ENGLISH, "Page 17"):
        assert read_strip(*drawn(line)).text == line
    network = models._recogniser(False)[0]
    assert len(network._gpu_sessions) == 1
    assert b"DynamicQuantizeMatMul" not in network._for_gpu  # CUDA has no such operator.


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_does_not_load_leaves_the_work_to_the_cpu(with_a_slot, monkeypatch, caplog, capsys):
    monkeypatch.setattr(gpu, "PROVIDER", "TensorrtExecutionProvider")
    for _ in range(2):
        assert models.text_probability(np.full((32, 64), 255, np.uint8)).shape == (32, 64)
    assert caplog.text.count("OCR runs on the CPU") == 1
    assert not capsys.readouterr().out


@pytest.mark.parametrize(
    ("total", "free", "slots"), [(80, 80, 3), (80, 7, 3), (24, 24, 1), (24, 2, 0), (None, None, 1)]
)
def test_few_processes_take_the_gpu_and_none_takes_a_full_one(monkeypatch, tmp_path, total, free, slots):
    def memory(_handle):
        if total is None:
            raise pynvml.NVMLError(pynvml.NVML_ERROR_NO_PERMISSION)
        return SimpleNamespace(total=total * GB, free=free * GB)

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.setattr(pynvml, "nvmlInit", lambda: None)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetCount", lambda: 1)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetHandleByIndex", str)
    monkeypatch.setattr(pynvml, "nvmlDeviceGetMemoryInfo", memory)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [gpu.PROVIDER])
    claims = [gpu.claim.__wrapped__(onnxruntime) for _ in range(5)]
    assert len(list(filter(None, claims))) == slots
