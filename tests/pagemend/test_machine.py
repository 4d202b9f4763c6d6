import os
from types import SimpleNamespace

import pynvml
import pytest

from pagemend import machine

GIB = 1 << 30


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Lays out cgroup files on a host with 8 cores and 64 GB."""
    monkeypatch.setattr(machine, "CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(machine.psutil, "virtual_memory", lambda: SimpleNamespace(available=64 * GIB))

    def lay_out(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    return lay_out


def test_with_no_limits_the_host_counts(container):
    container({"own": "0::/", "cpu.max": "max 100000", "memory.max": "max"})
    assert (machine.cores(), machine.available_memory()) == (8, 64 * GIB)
    assert [machine.worker_count(size * GIB) for size in (1, 10, 100)] == [8, 5, 1]


def test_a_parent_cgroup_binds_and_its_cache_is_free(container):
    container(
        {
            "own": "0::/pod/job",
            "pod/job/memory.max": "max",
            "pod/cpu.max": "250000 100000",
            "pod/memory.max": 8 * GIB,
            "pod/memory.current": 7 * GIB,
            "pod/memory.stat": f"anon {4 * GIB}\ninactive_file {2 * GIB}\nactive_file {GIB}",
        }
    )
    assert (machine.cores(), machine.available_memory()) == (3, 4 * GIB)


def test_version_one_where_the_container_sees_only_its_own_root(container):
    container(
        {
            "own": "4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc",
            "cpu/cpu.cfs_quota_us": 200000,
            "cpu/cpu.cfs_period_us": 100000,
            "memory/memory.limit_in_bytes": 4 * GIB,
            "memory/memory.usage_in_bytes": 3 * GIB,
            "memory/memory.stat": f"inactive_file 5\ntotal_inactive_file {GIB}",
        }
    )
    assert (machine.cores(), machine.available_memory()) == (2, 2 * GIB)


@pytest.mark.parametrize(
    ("visible", "wanted"),
    [(None, [0, 1, 2]), ("", []), ("-1", []), ("2, 0", [2, 0]), ("1,7,0", [1]), ("GPU-2", [2]), ("GPU-", [])],
)
def test_gpus_are_those_that_cuda_would_show(monkeypatch, visible, wanted):
    driver = {
        "nvmlInit": lambda: None,
        "nvmlShutdown": lambda: None,
        "nvmlDeviceGetCount": lambda: 3,
        "nvmlDeviceGetHandleByIndex": lambda index: index,
        "nvmlDeviceGetUUID": lambda handle: f"GPU-{handle}abc",
        "nvmlDeviceGetName": lambda _: "L40S",
        "nvmlDeviceGetMemoryInfo": lambda handle: SimpleNamespace(total=48 * GIB, free=handle * GIB),
    }
    for name, function in driver.items():
        monkeypatch.setattr(pynvml, name, function)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert machine.gpus() == [machine.Gpu(at, f"GPU-{at}abc", "L40S", 48 * GIB, at * GIB) for at in wanted]
