"""Counting workers on a host of 64 cores and 256 GiB, under made-up cgroups."""

import os
from types import SimpleNamespace

import psutil
import pytest

import gbs_dist
from gbs_dist.api import problems
from gbs_dist.runtime import capacity, host

GIB = 1 << 30
OLD = "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n1:name=systemd:/b\n0::/"


@pytest.fixture
def confine(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=256 * GIB))
    monkeypatch.setattr(capacity, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(capacity, "_CGROUPS", tmp_path)

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{content}\n")

    return write


@pytest.mark.parametrize(
    ("files", "cores", "in_memory"),
    [
        ({}, 64, 255),
        ({"membership": "0::/", "cpu.max": "max 100000", "memory.max": "max"}, 64, 255),
        ({"membership": "0::/", "cpu.max": "250000 100000", "memory.max": 8 * GIB}, 2, 7),
        ({"membership": "0::/", "cpu.max": "50000 100000", "memory.max": GIB // 2}, 1, 1),
        (
            {
                "membership": "0::/job/step",
                "job/cpu.max": "400000 100000",
                "job/step/cpu.max": "800000 100000",
                "job/step/memory.max": 4 * GIB,
                "other/memory.max": GIB,
            },
            4,
            3,
        ),
        (
            {
                "membership": OLD,
                "cpu/cpu.cfs_quota_us": 200000,
                "cpu/cpu.cfs_period_us": 100000,
                "memory/docker/a/memory.limit_in_bytes": 6 * GIB,
            },
            2,
            5,
        ),
        (
            {
                "membership": OLD,
                "cpu/cpu.cfs_quota_us": -1,
                "cpu/cpu.cfs_period_us": 100000,
                "memory/memory.limit_in_bytes": 9223372036854771712,
            },
            64,
            255,
        ),
    ],
)
def test_the_tightest_limit_counts(confine, files, cores, in_memory):
    confine(files)
    assert (capacity.cores(), capacity.workers_in_memory(GIB)) == (cores, in_memory)


@pytest.fixture
def pools(monkeypatch):
    """The size and memory of each pool that is asked for. None starts."""
    asked = []

    def refuse(setup, size, *_):
        asked.append((size, setup.whole_memory >> 20))
        raise OSError("not in this test")

    monkeypatch.setattr(host, "HostedPool", refuse)
    return asked


@pytest.mark.parametrize(
    ("options", "size"), [({"memory": 512}, 4), ({"memory": 1024}, 3), ({"workers": 9}, 9)]
)
def test_a_job_starts_as_many_as_fit_unless_told(confine, pools, options, size, tmp_path, capsys):
    confine({"membership": "0::/", "cpu.max": "400000 100000", "memory.max": 4 * GIB})
    with pytest.raises(gbs_dist.WorkerError):
        gbs_dist.run({"grid": [{"family": "three_points"}]}, tmp_path, progress=True, **options)
    assert pools == [(size, options.get("memory", 1024))]
    assert ("A lower --memory" in capsys.readouterr().err) == (size == 3)


def test_a_search_stays_if_memory_holds_one_worker(confine, pools, monkeypatch, capsys):
    confine({"membership": "0::/", "memory.max": 2 * GIB})
    monkeypatch.setattr(problems, "_MOVE_AFTER_SECONDS", 0)
    assert gbs_dist.analyze("polygon:m=8", "gbs", progress=True).exact
    assert pools == [] and "memory for 1 worker of 1,024 MiB" in capsys.readouterr().err


def test_running_out_of_memory_names_the_options(cli, monkeypatch):
    monkeypatch.setattr(problems, "build_source", lambda *_: bytearray(1 << 62))
    status, _, error = cli("analyze", "three_points")
    assert status == 3 and "out of memory: lower --memory or --workers" in error
