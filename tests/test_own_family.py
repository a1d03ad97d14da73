"""A Python function as a family, and what results say of their parameters."""

import json
import shutil
import tracemalloc
from fractions import Fraction
from functools import partial
from math import inf

import numpy as np
import pandas as pd
import pytest
from support import ROOT, findings, values

import gbs_dist
from gbs_dist import InputError, Problem
from gbs_dist.api.jobs import run_loaded
from gbs_dist.jobs.files import open_bundle
from gbs_dist.kinds import load_job
from gbs_dist.runtime.driver import Staffing


def windows(n, width=2):
    offsets = np.arange(n)[:, None] - np.arange(n)
    return (offsets >= 0) & (offsets < width)


def run(folder, *grids, measures="gbs"):
    return gbs_dist.run({"measures": measures, "grid": list(grids)}, folder, workers=0)


def test_a_function_gives_the_figures_of_its_tables_and_is_called_once_for_each(tmp_path):
    calls = []

    def counted(n, width):
        calls.append((n, width))
        return windows(n, width)

    job = run(tmp_path, {"family": counted, "n": {"from": 4, "to": 6}, "width": (2, np.int64(3))})
    assert calls == [(n, width) for n in (4, 5, 6) for width in (2, 3)]
    for (n, width), result in zip(calls, job.results(), strict=True):
        assert (result.family, result.parameters) == ("counted", {"n": n, "width": width})
        assert result.source == f"counted:n={n},width={width}"
        assert values(result) == values(gbs_dist.analyze(windows(n, width), "gbs"))
    assert not any(report.faults for report in gbs_dist.verify_results(tmp_path))


def test_a_cell_is_known_by_its_table_and_keeps_its_own_parameters(tmp_path):
    def family(size, tag):
        return windows(size)

    run(tmp_path, {"family": windows, "n": [4, 5]})
    job = run(tmp_path, {"family": family, "size": [5, 6], "tag": ["a", "b"]})
    assert job.summary["resumed"] == 2
    expected = [{"size": size, "tag": tag} for size in (5, 6) for tag in "ab"]
    assert [one.parameters for one in job.results()] == expected
    assert not any(report.faults for report in gbs_dist.verify_results(tmp_path))

    def family(size, tag):
        return windows(size, 3)

    assert run(tmp_path, {"family": family, "size": 5, "tag": "a"}).summary["resumed"] == 0


def test_a_fault_fails_its_cell_alone(tmp_path):
    def shaky(case):
        if case == "skip":
            raise gbs_dist.NoProblemError("too narrow")
        return {
            "array": windows(4),
            "frame": pd.DataFrame({"wet": [1, 0]}, index=["rain", "sun"]),
            "problem": Problem.from_table(windows(3), list("abc")),
            "none": None,
            "path": "polygon:m=8",
            "twos": [[0, 2], [1, 0]],
            "unclear": pd.DataFrame({"rate": [0.5, 0.25]}),
        }[case]

    cases = ["array", "missing", "frame", "skip", "none", "path", "twos", "unclear", "problem"]
    planned = list(gbs_dist.plan({"grid": [grid := {"family": shaky, "case": cases}]}))
    assert planned[0] == ("shaky:case=array", "to do", 4, 4)
    assert planned[1].status == "failed: shaky raised KeyError: 'missing'"
    job = run(tmp_path, grid)
    assert [one.problem().name(0) for one in job.results()] == ["row 1", "rain", "a"]
    assert job.summary["skipped"] == [{"source": "shaky:case=skip", "reason": "too narrow"}]
    reasons = {one["source"].partition("=")[2]: one["reason"] for one in job.summary["failed"]}
    assert list(reasons) == ["missing", "none", "path", "twos", "unclear"]
    assert "not an array" in reasons["path"] and "holds 2" in reasons["twos"]
    assert "rate" in reasons["unclear"]


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"family": windows, "n": 4, "widht": 2}, "did you mean 'width'"),
        ({"family": windows}, "windows: missing .* 'n'"),
        ({"family": windows, "n": [object()]}, "n: .* is not a number or text"),
        ({"family": windows, "n": float("nan")}, "not a number"),
        ({"family": windows, "n": range(10**30)}, "limit"),
        ({"family": lambda noise: None, "noise": [0.1]}, "noise is a key of the job"),
        ({"family": "built tables 0"}, "unknown family"),
    ],
)
def test_a_wrong_grid_is_refused_before_anything_is_written(tmp_path, grid, message):
    with pytest.raises(InputError, match=message):
        run(tmp_path / "out", grid)
    assert not (tmp_path / "out").exists()


def test_no_function_passes_for_another_or_for_a_built_in_family(tmp_path):
    def thresholds(n):
        return np.eye(n)

    functions = [
        thresholds,
        lambda n: ~windows(n),
        lambda n: np.eye(n + 1),
        partial(windows, width=3),
    ]
    job = run(tmp_path, *({"family": one, "n": 8} for one in [*functions, thresholds]))
    assert [one.source for one in job.results()] == [
        *("own_thresholds:n=8", "lambda:n=8", "lambda_2:n=8"),
        *("windows:n=8,width=3", "own_thresholds:n=8"),
    ]
    assert list(job.summary["claims"]) == ["nowak-linear-search"]
    assert not any(report.faults for report in gbs_dist.verify_results(tmp_path))


def test_parameters_come_back_as_they_were_given(tmp_path):
    given = [True, 2**70, 0.1, inf, Fraction(1, 4), "1/4", "a,b=c", None]
    job = run(
        tmp_path,
        {"family": lambda x: [[0], [1]], "x": given},
        {"family": lambda x: [[0], [1]], "x": {"from": 0.1, "to": 0.3, "step": 0.1}},
    )
    back = [one.parameters["x"] for one in job.results()]
    assert list(map(repr, back)) == list(map(repr, [*given, 0.1, 0.2, 0.3]))
    assert not any(report.faults for report in gbs_dist.verify_results(tmp_path))


@pytest.mark.parametrize(
    ("source", "parameters"),
    [
        ("polygon:m=5", {"m": 5, "balance": Fraction(1, 4)}),
        ("box:d=2,radius=1", {"d": 2, "radius": 1}),
        ("box:d=2,radius=1x2", {"d": 2, "radius": "1x2"}),
        ("ball:d=1,radius=1,p=inf", {"d": 1, "radius": 1, "p": inf}),
        ("disjoint_intervals:n=3", {"n": 3, "dyadic": False}),
        ("three_points", {}),
    ],
)
def test_a_built_in_familys_result_holds_its_parameters(source, parameters):
    result = gbs_dist.analyze(source, "first")
    assert "parameters" in result.document and result.parameters == parameters
    assert next(gbs_dist.verify_results(result)).faults == []
    result.document["parameters"]["m"] = 6
    assert "parameters are not" in next(gbs_dist.verify_results(result)).faults[0]


def test_the_first_releases_results_get_theirs_from_their_source(tmp_path):
    job = gbs_dist.load(shutil.copytree(ROOT / "tests/data/format1", tmp_path / "old"))
    assert [(one.family, one.parameters) for one in job.results()][:2] == [
        ("polygon", {"m": 5, "balance": Fraction(1, 4)}),
        (None, {}),
    ]
    assert job.to_frame(floats=True)["balance"][0] == 0.25
    assert "polygon:m=5" in gbs_dist.report(job.folder)[0].read_text()


def test_a_bundle_holds_only_tables_and_gives_the_same_results(tmp_path):
    def closure(n):
        return windows(n, width) if n > 3 else 1 / 0

    width = 3
    keys = {
        "measures": "gbs",
        "grid": [
            {"family": closure, "n": range(3, 7), "measures": "first"},
            {"family": "polygon", "m": np.array([5, 6]), "balance": Fraction(1, 3)},
            {"table": str(ROOT / "jobs/data/pump.csv")},
        ],
    }
    job = load_job(keys)
    for name, content in (files := job.files.bundle(job.keys)).items():
        (tmp_path / name).write_bytes(content if type(content) is bytes else content.read_bytes())
    assert "closure" not in files["job.json"].decode()
    there = load_job(*open_bundle(tmp_path))
    assert there.files.bundle(there.keys).keys() == files.keys()
    sent = run_loaded(there, tmp_path / "out", Staffing(0), 1024, False)
    here = gbs_dist.run(keys, tmp_path / "here", workers=0)
    assert findings(sent) == findings(here) and sent.summary == here.summary
    assert gbs_dist.run(keys, tmp_path / "out", workers=0).summary["resumed"] == 6
    assert json.loads(files["job.json"])["job"]["grid"][1]["m"] == [5, 6]


def test_tables_do_not_pile_up_in_memory():
    def noisy_table(seed):
        return np.random.default_rng(seed).integers(2, size=(8, 1 << 15), dtype=bool)

    tracemalloc.start()
    try:
        cells = list(load_job({"grid": [{"family": noisy_table, "seed": range(400)}]}))
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert held < 400 * (1 << 15) / 4
    assert (cells[7][0].build().table == noisy_table(7)).all()


def test_a_frame_can_be_fitted(tmp_path):
    job = run(
        tmp_path,
        {"family": "thresholds", "n": [2, 4, 8, 16]},
        {"family": "disjoint_intervals", "n": 4, "measures": "first"},
        {"family": lambda k: np.tri(k, k=-1), "k": 3},
        {"family": "random", "n": 900, "tests": 300, "measures": "gbs", "time_limit": 0.05},
        measures="gbs,beta,optimal",
    )
    frame = job.to_frame(floats=True)
    assert list(frame)[:5] == ["source", "family", "parameter_n", "dyadic", "parameter_k"]
    thresholds = frame[frame.family == "thresholds"]
    assert np.polyfit(np.log2(thresholds.n), thresholds.worst_max, 1) == pytest.approx([1, 0])
    assert list(thresholds["ml-theorem-3.2_stated"]) == [1, 3, 5, 6]
    assert set(thresholds.worst_ratio) == {1} and set(thresholds.tie_gap) == {0}
    assert frame["ml-theorem-3.2_stated"][5] == inf and frame["ml-theorem-3.2"][5] == "vacuous"
    last = frame.iloc[-1]
    assert np.isnan(last.worst_max) and last.worst_max_lower < last.worst_max_upper
    assert frame.density.dtype == frame.average_max.dtype == float
    assert job.to_frame().beta[1] == Fraction(1, 3)
