"""Real actors, on a private local Ray."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import cache
from itertools import islice

import psutil
import pytest
from support import (
    COMMAND,
    ROOT,
    actors_below,
    alive,
    command,
    eventually,
    findings,
    sealed,
    values,
)

import gbs_dist
from gbs_dist import Result
from gbs_dist.api import problems as api
from gbs_dist.engine.kernel_cache import cache_folder
from gbs_dist.runtime import driver, host
from gbs_dist.runtime.journal import read_records
from gbs_dist.runtime.pools import IN_PROCESS
from gbs_dist.runtime.scheduler import Scheduler

QUICKSTART = ROOT / "jobs/quickstart.toml"
ENDLESS = ("analyze", "random:n=900,tests=300", "--measure", "gbs", "--json")
HARD = "random:n=500,tests=140"  # some seconds


@cache
def hard_values():
    return values(gbs_dist.analyze(HARD, "gbs", workers=0))


def test_results_are_the_same_in_process_and_on_one_and_two_actors(tmp_path):
    def figures(workers):
        return findings(gbs_dist.run(QUICKSTART, tmp_path / str(workers), workers=workers))

    here = figures(0)
    assert len(here[0]) >= 30 and figures(1) == figures(2) == here
    assert not psutil.Process().children()


def test_one_problem_is_solved_by_two_actors(monkeypatch):
    def once_both_are_there(scheduler, assign=Scheduler.assign):
        return assign(scheduler) if scheduler.workers == 2 else []

    source = "random:n=200,tests=90"
    alone = gbs_dist.analyze(source, "gbs,depth_by_hypothesis", workers=0)
    monkeypatch.setattr(Scheduler, "assign", once_both_are_there)
    shared = gbs_dist.analyze(source, "gbs,depth_by_hypothesis", workers=2)
    assert shared.document["workers"] == 2
    assert shared.exact and shared.document["measures"] == alone.document["measures"]


@pytest.fixture
def moving_at_once(monkeypatch):
    """To two actors, whatever this machine holds."""
    monkeypatch.setattr(api, "_MOVE_AFTER_SECONDS", 0)
    monkeypatch.setattr(api, "cores", lambda: 2)
    monkeypatch.setattr(driver.Driver, "_local_size", lambda _: 2)


def test_a_long_search_moves_to_the_actors_by_itself(moving_at_once, monkeypatch):
    replied = set()

    def stop_once_both_have_worked(scheduler, worker, *reply, fold=Scheduler.reply):
        fold(scheduler, worker, *reply)
        replied.add(worker)
        if len(replied) > 1:
            scheduler.interrupt()

    monkeypatch.setattr(Scheduler, "reply", stop_once_both_have_worked)
    result = gbs_dist.analyze("random:n=900,tests=300", "gbs", time_limit=120)
    assert IN_PROCESS in replied and result.document["workers"] >= 2
    assert result.stopped == "interrupted"


@pytest.mark.parametrize("fault", ["ends", "ends before it is told anything", "is missing"])
def test_if_ray_does_not_start_the_search_stays_and_a_job_says_why(
    fault, moving_at_once, monkeypatch, tmp_path, capsys
):
    class Ended(subprocess.Popen):
        def __init__(self, *arguments, **named):
            super().__init__(*arguments, **named)
            self.wait()

    python = str(tmp_path / "python") if fault == "is missing" else shutil.which("false")
    monkeypatch.setattr(host.sys, "executable", python)
    if "before" in fault:
        monkeypatch.setattr(host.subprocess, "Popen", Ended)
    assert gbs_dist.analyze("random:n=200,tests=90", "gbs", progress=True).exact
    assert "Ray did not start" in capsys.readouterr().err
    with pytest.raises(gbs_dist.WorkerError):
        gbs_dist.run(QUICKSTART, tmp_path)


@contextmanager
def searching(*arguments):
    """A command whose two actors are at work. Yields it, its actors, and all that it started."""

    def busy_actors():
        found = actors_below(started)
        return len(found) == 2 and found

    line = [*COMMAND, *map(str, arguments), "--workers", "2"]
    with psutil.Popen(line, stdout=subprocess.PIPE, text=True, start_new_session=True) as started:
        try:
            yield started, eventually(busy_actors), started.children(recursive=True)
        finally:
            if started.poll() is None:
                started.kill()


def test_ctrl_c_gives_bounds_and_leaves_nothing_running():
    with searching(*ENDLESS) as (started, _, below):
        listening = {
            connection.laddr.ip
            for process in alive(below)
            for connection in process.net_connections()
            if connection.status == psutil.CONN_LISTEN
        }
        os.killpg(started.pid, signal.SIGINT)  # as a terminal does
        result = Result(json.loads(started.communicate()[0]))
    assert listening and listening <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert (started.returncode, result.stopped, alive(below)) == (130, "interrupted", [])
    assert 10 <= result["worst_max"].lower < result["worst_max"].upper


def test_a_killed_command_leaves_nothing_running():
    with searching(*ENDLESS) as (started, _, below):
        started.kill()
    assert len(below) > 3 and eventually(lambda: not alive(below))


def test_a_killed_actor_has_its_shard_done_again():
    with searching("analyze", HARD, "--measure", "gbs", "--json") as (started, actors, _):
        actors[0].kill()
        result = Result(json.loads(started.communicate()[0]))
    assert values(result) == hard_values()


@pytest.mark.parametrize(
    "name", ["raylet", "gcs_server", "ray::DashboardAgent", "ray::RuntimeEnvAgent"]
)
def test_if_local_ray_dies_the_search_goes_on_in_this_process(name, monkeypatch, capsys):
    ray_processes, replied = [], []

    def kill_then_wait_for_our_reply(scheduler, worker, *reply, fold=Scheduler.reply):
        fold(scheduler, worker, *reply)
        if worker == IN_PROCESS:
            replied.append(alive(ray_processes))
            scheduler.interrupt()
        elif not ray_processes:
            ray_processes.extend(psutil.Process().children(recursive=True))
            next(one for one in alive(ray_processes) if one.name() == name).kill()

    monkeypatch.setattr(Scheduler, "reply", kill_then_wait_for_our_reply)
    result = gbs_dist.analyze("random:n=900,tests=300", "gbs", workers=1, progress=True)
    notes = capsys.readouterr().err
    assert result.stopped == "interrupted" and replied[0] == []
    assert "the work goes on in this process" in notes and "worker was lost" not in notes


def test_when_ray_kills_for_memory_the_message_names_the_options(monkeypatch):
    """Ray is told that the machine is always full."""
    full = {"RAY_memory_usage_threshold": "0.001", "RAY_min_memory_free_bytes": "-1"}
    environment = host.private_environment() | full
    monkeypatch.setattr(host, "private_environment", lambda: environment)
    with pytest.raises(gbs_dist.WorkerError, match="out of memory: lower --memory or --workers"):
        gbs_dist.analyze("random:n=900,tests=300", "gbs", workers=1)


def test_a_callers_own_ray_is_used_within_its_memory_and_left_running():
    code = """
import sys, tempfile, ray, gbs_dist
from gbs_dist.runtime import driver
from gbs_dist.runtime.session import start_private
with tempfile.TemporaryDirectory(dir="/tmp") as folder:
    start_private(folder, 2, 1 << 30)
    result = gbs_dist.analyze("polygon:m=8", workers=2, memory=512, progress=True)
    driver._PATIENCE_SECONDS = 3
    try:
        gbs_dist.analyze("polygon:m=8", workers=1, memory=1025, progress=True)
    except gbs_dist.WorkerError as error:
        print(error, file=sys.stderr)
    print(result["k"], ray.get(ray.remote(lambda: "alive").remote()))
    ray.shutdown()
"""
    environment = host.private_environment()
    done = subprocess.run(
        [sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=False
    )
    assert done.stdout.splitlines()[-1] == "10 alive", done.stderr
    assert "local Ray" not in done.stderr
    assert "no node has 1,025 MiB" in done.stderr and "1,025 MiB (--memory)?" in done.stderr


def test_local_ray_contacts_nothing_and_makes_no_noise(tmp_path):
    """Traced inside a network namespace, so that even a failure reaches nobody."""
    gbs_dist.analyze("three_points")
    (home := tmp_path / "home").mkdir()
    trace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-e",
        "trace=connect,bind,sendto,sendmsg,sendmmsg",
        "-o",
        tmp_path / "trace",
    ]
    line = [
        *sealed(),
        *trace,
        *COMMAND,
        "run",
        QUICKSTART,
        "--out",
        tmp_path / "out",
        "--workers",
        "2",
    ]
    environment = os.environ | {
        "HOME": str(home),
        "MPLCONFIGDIR": str(tmp_path),
        "GBS_DIST_CACHE": str(cache_folder().parent),
    }
    done = subprocess.run(line, env=environment, capture_output=True, text=True, check=False)
    noise = re.sub(r"\d+% done \(\d+ of 31 cells\), .*\n", "", done.stderr)  # on a slow machine
    assert (done.returncode, noise) == (0, "Starting 2 workers on local Ray.\n")
    assert "31 cells: 31 exact" in done.stdout and not list(home.iterdir())
    calls = (tmp_path / "trace").read_text()
    addresses = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', calls))
    assert addresses and addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert "htons(53)" not in calls


def test_an_interrupted_job_keeps_what_it_has(tmp_path):
    (tmp_path / "job.toml").write_text("""
        measures = "gbs"
        grid = [
            { family = "thresholds", n = [3, 4] },
            { family = "random", n = 900, tests = 300, seed = [1, 2, 3] },
        ]""")
    with searching("run", tmp_path / "job.toml", "--out", tmp_path) as (started, _, _):
        journal = tmp_path / "journal.msgpack"
        eventually(lambda: sum(one["kind"] == "cell" for _, one in read_records(journal)) >= 2)
        started.send_signal(signal.SIGINT)
        started.communicate()
    job = gbs_dist.JobResult(tmp_path, json.loads((tmp_path / "summary.json").read_text()))
    assert started.returncode == 130 and job.summary["pending"] >= 1
    assert [one.exact for one in islice(job.results(), 2)] == [True, True]
    assert command("verify", tmp_path, "--time-limit", 0.1).returncode == 0


def test_a_killed_driver_resumes_without_repeating_its_work(tmp_path):
    job = """measures = "gbs"
        grid = [{ family = "polygon", m = [8, 9] }, { family = "random", n = 500, tests = 140 }]"""
    (tmp_path / "job.toml").write_text(job)
    with searching("run", tmp_path / "job.toml", "--out", tmp_path) as (started, _, below):
        eventually(lambda: b"progress" in (tmp_path / "journal.msgpack").read_bytes())
        started.kill()
    eventually(lambda: not alive(below))
    assert [one.status for one in gbs_dist.plan(tmp_path / "job.toml", tmp_path)] == [
        "done",
        "done",
        "begun",
    ]
    again = gbs_dist.run(tmp_path / "job.toml", tmp_path, workers=0)
    assert again.summary["resumed"] == 2
    assert values(list(again.results())[-1]) == hard_values()
