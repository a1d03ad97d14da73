"""A user's claim against the results of a job."""

from fractions import Fraction
from math import log2

import numpy as np
import pytest

import gbs_dist
from gbs_dist import InputError, conjecture


def singles(n, k):
    """Each row comes k times, so the table's n is less than the parameter."""
    return np.eye(n // k, dtype=bool).repeat(k, axis=0)


def run(folder, *grids):
    return gbs_dist.run({"measures": "gbs", "grid": list(grids)}, folder, workers=0)


@pytest.fixture(scope="module")
def exact(tmp_path_factory):
    return run(tmp_path_factory.mktemp("exact"), {"family": singles, "n": [12, 8, 4], "k": [1, 2]})


@pytest.fixture(scope="module")
def ranged(tmp_path_factory):
    hard = {"family": "random", "n": 900, "tests": 300, "density": 0.1, "time_limit": 0.01}
    return run(tmp_path_factory.mktemp("ranged"), hard, {"family": "thresholds", "n": 4})


def test_the_counterexample_is_the_smallest(exact):
    found = conjecture(lambda p: p.worst_max <= log2(p.n) + 1, job=exact)
    assert found.holds is False and found.counterexample.parameters == {"n": 12, "k": 2}
    assert "fails on 3 of 6 cells" in str(found) and "singles:n=12,k=2" in str(found)
    assert next(gbs_dist.verify_results(found.counterexample)).faults == []
    found = conjecture(lambda p: p.worst_max == p.table.sum() - 1 + p.tie_gap, job=exact.folder)
    assert found.holds is True and found and "all 6 cells" in str(found)


def test_a_parameter_whose_name_is_taken(exact):
    assert conjecture(lambda p: p.n == p.parameter_n / p.parameters["k"], job=exact)
    assert "the parameter is parameter_n" in str(conjecture(lambda p: p.n > 1, job=exact))
    with pytest.raises(InputError, match=r"k was not measured\. The parameter is parameter_k"):
        conjecture(lambda p: p.k > 0, job=exact)


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        (lambda p, low, high: p.worst_max <= high, True),
        (lambda p, low, high: 2 * p.worst_max + 1 > 2 * low, True),
        (lambda p, low, high: p.worst_max / log2(p.n) <= high, True),
        (lambda p, low, high: p.worst_max < low, False),
        (lambda p, low, high: p.worst_max == high + 1, False),
        (lambda p, low, high: p.worst_max <= low, None),
        (lambda p, low, high: np.float64(low) >= p.worst_max, None),
        (lambda p, low, high: p.worst_max == p.worst_min, None),
        (lambda p, low, high: p.worst_max != p.worst_min, None),
        (lambda p, low, high: p.worst_max in {low, high}, None),
        (lambda p, low, high: not p.tie_gap, None),
        (lambda p, low, high: log2(p.worst_max) > 0, None),
    ],
)
def test_a_range_decides_or_leaves_its_cell_open(ranged, claim, holds):
    hard = next(ranged.results())
    ends = hard["worst_max"].lower, hard["worst_max"].upper
    found = conjecture(lambda p: p.family != "random" or claim(p, *ends), job=ranged)
    assert found.holds is holds and found.open == (hard.source,) * (holds is None)


def test_a_counterexample_settles_it_whatever_is_open(ranged):
    found = conjecture(lambda p: p.worst_max > p.worst_min, job=ranged)
    assert found.holds is False and found.counterexample.n == 4 and len(found.open) == 1


def test_what_some_cells_lack_leaves_them_open(ranged, tmp_path):
    found = conjecture(lambda p: p.density == Fraction(1, 10), job=ranged)
    assert found.holds is None and "Some cells have no density" in str(found)
    failing = run(tmp_path, {"family": singles, "n": 4, "k": [0, 1]})
    found = conjecture(lambda p: True, job=failing)
    assert found.holds is None and not found and "1 more cell failed" in str(found)
    assert (
        conjecture(lambda p: True, job=run(tmp_path, {"family": "polygon", "m": 2})).holds is None
    )


def test_a_census_is_asked_about_all_its_classes_and_a_hunt_about_its_tables(tmp_path):
    census = gbs_dist.run({"kind": "census", "tests": 3}, tmp_path, workers=0)
    assert "all 75 classes" in str(conjecture(lambda p: p.n <= 8, job=census))
    assert conjecture(lambda p: p.n < 7, job=census).counterexample.n == 7
    hunt = {"kind": "hunt", "n": 6, "tests": 4, "objective": "tie_gap", "evaluations": 80}
    gbs_dist.run(hunt, tmp_path, workers=0)
    assert "all 8 cells" in str(conjecture(lambda p: p.worst_ratio < 2, job=tmp_path))


def test_faults_name_their_cause(exact):
    for options, message in (
        ({"job": exact, "tests": 3}, "either job or tests"),
        ({"job": {"grid": []}}, "not a dict"),
        ({}, "needs one of job"),
    ):
        with pytest.raises(InputError, match=message):
            conjecture(bool, **options)
    for predicate, message in (
        (lambda p: p.worst_mx < 3, "did you mean 'worst_max'"),
        (lambda p: p.worst_max, "True or False"),
        (lambda p: p.beta_reached >= 1 / 6, "too close"),
    ):
        with pytest.raises(InputError, match=message):
            conjecture(predicate, job=exact)
    with pytest.raises(ZeroDivisionError, match="asked about Result\\('singles:n=12,k=1'"):
        conjecture(lambda p: 1 / p.tie_gap > 0, job=exact)
