"""Searches that stop anywhere go on from what they saved, also in later releases."""

import json
import resource
import shutil
from itertools import islice

import msgpack
import naive
import pytest
from support import (
    ROOT,
    build,
    command,
    findings,
    in_stages,
    random_problem,
    scatter,
    symmetric_problem,
    values,
)

import gbs_dist
from gbs_dist.jobs.analysis import Analysis
from gbs_dist.jobs.settings import Settings
from gbs_dist.measures.catalog import MEASURES, resolve


@pytest.mark.parametrize("seed", range(24))
def test_depths_survive_any_number_of_stops(seed):
    problem = symmetric_problem(seed) if seed % 3 else random_problem(seed, 50, 14)
    result, _ = in_stages(problem, resolve("gbs,first,depth_by_hypothesis"), seed, 3, 2000)
    table = naive.rows_of(problem)
    assert values(result) == naive.gbs(table) | naive.first(table)
    depths = [result.depth_by_hypothesis[names[0]].value for names in problem.names]
    assert depths == naive.depth_by_hypothesis(table)


@pytest.mark.parametrize("source", ["linear:d=5,r=3", "random:n=45,tests=25,density=0.2,seed=3"])
def test_every_measure_survives_stops(source):
    result, stages = in_stages(build(source), tuple(MEASURES), 0, 20, 30_000)
    assert stages > 2 and values(result) == values(gbs_dist.analyze(source))


def test_a_longer_time_limit_goes_on_from_the_shorter(tmp_path):
    def run(seconds):
        grid = {
            "family": "random",
            "n": 900,
            "tests": 300,
            "measures": "gbs",
            "time_limit": seconds,
        }
        return next(gbs_dist.run({"grid": [grid]}, tmp_path, workers=0).results())

    run(0.5)
    run(0.6)
    records = msgpack.Unpacker((tmp_path / "journal.msgpack").open("rb"))
    first, second = (one["saved"] for one in records if isinstance(one, dict) and "saved" in one)
    assert second["seconds"] > first["seconds"] >= 0.5
    assert "first" in first and "first" not in second  # the leftmost tree was not traced again


def test_a_journal_of_format_1_opens_whole(tmp_path):
    """It holds finished, skipped and half-done cells. Never write this fixture again."""
    shutil.copytree(ROOT / "tests/data/format1", tmp_path / "old")
    job = tmp_path / "old/job.toml"
    stored = list(map(json.loads, (tmp_path / "old/results.jsonl").read_text().splitlines()))
    assert not any(report.faults for report in gbs_dist.verify_results(tmp_path / "old"))
    statuses = [one.status.partition(":")[0] for one in gbs_dist.plan(job, tmp_path / "old")]
    assert statuses == ["skipped", "done", "done", "begun", "begun"]
    resumed = gbs_dist.run(job, tmp_path / "old", workers=0)
    assert [one.document for one in resumed.results()][:2] == stored[:2]
    fresh = gbs_dist.run(job, tmp_path / "new", workers=0)
    assert list(map(values, resumed.results())) == list(map(values, fresh.results()))


def test_a_full_disk_gives_a_clear_error_and_a_journal_that_resumes(tmp_path):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    job = ROOT / "jobs/quickstart.toml"
    whole = gbs_dist.run(job, tmp_path / "whole", workers=0)
    done = command("run", job, "--out", tmp_path / "out", "--workers", 0, preexec_fn=small_disk)
    assert (
        done.returncode == 2 and "cannot write to" in done.stderr and "Traceback" not in done.stderr
    )
    again = gbs_dist.run(job, tmp_path / "out", workers=0)
    assert again.summary["resumed"] > 3 and findings(again) == findings(whole)


def test_a_dry_run_lists_and_writes_nothing(cli, tmp_path):
    (tmp_path / "job.toml").write_text('[[grid]]\nfamily = "polygon"\nm = [2, 8]')
    line = ("run", tmp_path / "job.toml", "--out", tmp_path / "out", "--workers", 0)
    assert cli(*line, "--dry-run")[1].splitlines()[1:] == [
        f"{'polygon:m=8':<44} {'40 x 8':>18}  to do",
        "2 cells: 1 skipped, 1 to do.",
    ]
    assert not (tmp_path / "out").exists()
    cli(*line)
    assert "40 x 8  done" in cli(*line, "--dry-run")[1]


def test_a_search_that_starts_again_keeps_the_bounds_that_it_had():
    problem, settings = build("random:n=300,tests=300"), Settings(("c",), None, "all")
    first = Analysis("table", problem, settings)
    assert len(list(islice(scatter(first, 0), 4))) == 4
    second = Analysis("table", problem, settings, first.save(1))
    assert second.figures() == first.figures() and first.figures()["c"].lower > 0


@pytest.mark.parametrize("stored", ["unfinished/stopped.jsonl", "hunt", "census"])
def test_results_of_format_1_verify(stored):
    reports = list(gbs_dist.verify_results(ROOT / "tests/data/format1" / stored))
    assert reports and not any(report.faults for report in reports)


def test_unfinished_searches_of_format_1_go_on(tmp_path):
    """A depth search, and searches for both optima, each stopped with many sets open."""
    old = shutil.copytree(ROOT / "tests/data/format1/unfinished", tmp_path / "old")
    assert {one.status for one in gbs_dist.plan(old / "job.toml", old)} == {"begun"}
    resumed, fresh = (gbs_dist.run(old / "job.toml", out, workers=0) for out in (old, tmp_path))
    for ours, theirs in zip(resumed.results(), fresh.results(), strict=True):
        assert ours.exact and ours.document["measures"] == theirs.document["measures"]
    assert not any(report.faults for report in gbs_dist.verify_results(old))
