import json
import os
import signal
import subprocess
import sys
import threading
from dataclasses import replace
from fractions import Fraction

import pytest
from support import ROOT

import gbs_dist
from gbs_dist.claims import CLAIMS
from gbs_dist.output.terminal import progress
from gbs_dist.runtime.scheduler import Scheduler
from gbs_dist.text import figure


def test_json_is_one_object_of_rationals(cli):
    status, out, _ = cli("analyze", "disjunction:d=8,m=2", "--json")
    result = json.loads(out)
    assert (status, result["format"], result["source"], result["n"]) == (
        0,
        1,
        "disjunction:d=8,m=2",
        36,
    )
    assert result["measures"]["average_max"] == {"lower": "95/18", "upper": "95/18"}
    assert result["claims"]["ml-theorem-3.2"]["verdict"] == "holds"
    assert result["seconds"]["search"] > 0


def test_the_summary_says_in_words_what_the_figures_mean(cli):
    status, out, _ = cli(
        "analyze", "linear:d=4,r=3", "--measure", "gbs,depth_by_hypothesis", "--measure", "k"
    )
    assert status == 0 and "\x1b" not in out
    assert "within 7 questions, however its ties are broken. With the best ties, 6 are" in out
    assert "91/16 (5.6875)" in out and "depth with the worst ties" in out and "alpha" not in out


def test_a_time_limit_gives_bounds(cli):
    status, out, _ = cli("analyze", "random:n=900,tests=300", "--time-limit", "0.5")
    assert status == 0 and "Each range is proven" in out


def test_ctrl_c_gives_bounds_and_still_stops_the_caller(monkeypatch):
    reply, once = Scheduler.reply, threading.Lock()

    def reply_then_interrupt(*arguments):
        reply(*arguments)
        if once.acquire(blocking=False):
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Scheduler, "reply", reply_then_interrupt)
    with pytest.raises(KeyboardInterrupt) as stop:
        gbs_dist.analyze("random:n=900,tests=300", workers=0)
    assert stop.value.result.stopped == "interrupted" and not stop.value.result.exact
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_progress_gives_an_estimate(monkeypatch, capsys):
    clock = iter([0, 0, 20, 40])
    monkeypatch.setattr(progress.time, "perf_counter", lambda: next(clock))
    with progress.Progress(True) as display:
        for share, limit in ((0.2, None), (0.4, None), (0.41, 60)):
            display.show(share, f"{share:.0%} searched", limit)
    assert (
        capsys.readouterr().err
        == "40% searched, about 0:01:00 left\n41% searched, time limit in 0:00:20\n"
    )


def test_what_was_resumed_sets_no_pace(monkeypatch, capsys):
    clock = iter([0, 0, 5, 25])
    monkeypatch.setattr(progress.time, "perf_counter", lambda: next(clock))
    with progress.Progress(True) as display:
        for share in (0, 0.5, 0.6):
            display.update(share, "done")
    assert capsys.readouterr().err == "60% done, about 0:01:20 left\n"


def test_only_a_violation_that_is_no_erratum_gives_status_1(cli, monkeypatch):
    assert cli("analyze", "sorting:items=3")[0] == 0
    false = replace(CLAIMS["ml-lemma-3.1"], stated=lambda _: Fraction(1, 2))
    monkeypatch.setitem(CLAIMS, false.id, false)
    assert cli("analyze", "sorting:items=3")[0] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["disjuncton:d=3"], "did you mean 'disjunction'"),
        (["disjunction:d=3"], "needs m"),
        (["disjunction:d=3,m=4"], "defines no problem: m is more than d"),
        (["disjunction:d=3,m=two"], "m=two: must be a whole number"),
        (["disjunction:d=3,d=4,m=1"], "each parameter once"),
        (["disjunction:d=30,m=2"], "the limit is"),
        (["random:n=5,tests=5,density=2"], "between 0 and 1"),
        (["random:n=5,tests=5,density=1e999999999"], "not a number"),
        (["three_points:n=3"], "there are none"),
        (["three_points", "--ignore", "1"], "do not apply to a family"),
        (["three_points", "--measure", "alpah"], "did you mean 'alpha'"),
        (["three_points", "--measure", ","], "no measure"),
        (["three_points", "--time-limit", "0"], "positive"),
        (["three_points", "--time-limit", "nan"], "positive"),
        (["three_points", "--workers", "-1"], "whole number"),
        (["three_points", "--memory", "1"], "MiB"),
        (["absent.csv"], "cannot read absent.csv: No such file"),
        (["absent"], "there is no file 'absent'"),
        ([ROOT], "Is a directory"),
    ],
)
def test_bad_input_names_its_cause(cli, arguments, message):
    status, out, error = cli("analyze", *arguments)
    assert (status, out) == (2, "") and message in error


def test_names_stay_text(cli, tmp_path):
    (tmp_path / "t.csv").write_text(f"name,{'a' * 200}\n[red]x[/red],1\n\x1b[2J:smile:,0\n")
    out = cli("analyze", tmp_path / "t.csv", "--measure", "depth_by_hypothesis")[1]
    assert "[red]x[/red], \\x1b[2J:smile:" in out and "\x1b" not in out


def test_figures_compare_with_numbers_only_as_far_as_they_are_proven():
    result, rough = gbs_dist.analyze("thresholds:n=10", "gbs"), gbs_dist.Bounds.of(4, 9)
    assert result["worst_max"] == 4 and 3 < result["worst_max"] < 5 and rough != 3 and rough > 3
    assert "worst_max" in result and "k" not in result and f"{result['average_max']:>5}" == " 17/5"
    for undecided in (
        lambda: rough == 5,
        lambda: rough <= 8,
        lambda: rough > 4,
        lambda: float(rough),
    ):
        with pytest.raises(ValueError, match=r"\[4, 9\]"):
            undecided()


def test_a_closed_pipe_is_not_a_failed_check():
    reader, writer = os.pipe()
    os.close(reader)
    assert (
        subprocess.call([sys.executable, "-m", "gbs_dist", "families"], stdout=writer)
        == -signal.SIGPIPE
    )
    os.close(writer)


def test_families_are_listed_with_their_parameters(cli):
    status, out, _ = cli("families")
    assert status == 0 and "balance: least share of the rarer label (default 1/4)" in out
    assert all(family.example in out for family in gbs_dist.families())


def imported(*arguments):
    line = [sys.executable, "-X", "importtime", "-m", "gbs_dist", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    return {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()} & {
        "numba",
        "ray",
        "psutil",
    }


def test_light_commands_stay_light(tmp_path):
    (tmp_path / "result.json").write_text(gbs_dist.analyze("three_points").to_json())
    assert (
        imported("--help")
        == imported("families")
        == imported("verify", tmp_path / "result.json")
        == set()
    )
    assert imported("run", ROOT / "jobs/papers.toml", "--dry-run") == set()
    gbs_dist.run({"grid": [{"family": "three_points"}]}, tmp_path / "out", workers=0)
    assert imported("report", tmp_path / "out") == set()
    assert imported("analyze", "three_points") == {"numba"}


def test_the_main_job_runs_from_a_wheel_outside_the_checkout(tmp_path):
    def run(*line, **environment):
        return subprocess.run(
            [sys.executable, *map(str, line)],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            check=True,
        ).stdout

    run("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    run(
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        "site",
        *tmp_path.glob("*.whl"),
    )
    site = {"PYTHONPATH": str(tmp_path / "site")}
    assert run("-c", "import gbs_dist; print(gbs_dist.__file__)", **site).startswith(
        site["PYTHONPATH"]
    )
    out = run("site/bin/gbs-dist", "run", ROOT / "jobs/quickstart.toml", "--out", "out", **site)
    assert "31 cells: 31 exact" in out


def test_an_exact_figure_never_prints_as_an_interval():
    assert figure(gbs_dist.Bounds.of(Fraction(10**20 + 1, 3 * 10**21))) == "about 0.0333333"


def test_a_full_disk_or_a_fault_of_ours_is_not_a_failed_check(cli, monkeypatch):
    with open("/dev/full", "w") as full:
        line = [sys.executable, "-m", "gbs_dist", "families"]
        done = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 4 and "No space left" in done.stderr
    monkeypatch.setattr(gbs_dist, "families", lambda: 1 / 0)
    assert cli("families")[0] == 4


def test_a_picture_past_its_limit_is_refused_before_the_search(cli):
    status, _, error = cli("tree", "sorting:items=8", "--format", "svg")
    assert status == 2 and "limit of 20,000" in error
