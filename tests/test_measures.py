"""Every measure against its naive twin, whole and cut short."""

from fractions import Fraction
from itertools import islice

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from support import build, random_problem, scatter, symmetric_problem, values

import gbs_dist
from gbs_dist import Problem, Result
from gbs_dist.jobs.analysis import Analysis
from gbs_dist.jobs.settings import Settings
from gbs_dist.measures.catalog import MEASURES, resolve
from gbs_dist.measures.coherence import game
from gbs_dist.measures.graphs import neighborly
from gbs_dist.measures.subsets import subset_search


def analyze(problem, measures=tuple(MEASURES)):
    result = gbs_dist.analyze(problem, measures, workers=0, time_limit=None)
    assert next(gbs_dist.verify_results(result)).faults == []
    return result


def check_everything(problem):
    table, result = naive.rows_of(problem), analyze(problem)
    assert values(result) == naive.everything(table)
    depths = [result.depth_by_hypothesis[names[0]].value for names in problem.names]
    assert depths == naive.depth_by_hypothesis(table)
    assert not result.violations


@pytest.mark.parametrize("seed", range(150))
def test_random_tables(seed):
    check_everything(random_problem(seed, 12, 9))


@given(arrays(bool, st.tuples(st.integers(1, 7), st.integers(1, 6))))
def test_corner_tables(table):
    check_everything(Problem.from_table(table))


@pytest.mark.parametrize("seed", range(60))
def test_worst_split_of_sparse_and_symmetric_tables(seed):
    table = (symmetric_problem(seed) if seed % 3 else random_problem(seed, 40, 30)).table[:13]
    problem = Problem.from_table(table)
    assert analyze(problem, "beta_star")["beta_star"].value == naive.beta_star(
        tuple(naive.rows_of(problem))
    )


@pytest.mark.parametrize("seed", range(40))
def test_alpha_where_the_level_must_fall(seed):
    generator = np.random.default_rng(seed)
    sparse = generator.random((13, 14)) < 0.15
    problem = Problem.from_table(np.hstack([sparse, ~sparse[:, :2] | sparse[:, 2:4]]))
    assert analyze(problem, "alpha")["alpha"].value == naive.alpha(naive.rows_of(problem))


@pytest.mark.parametrize("seed", range(40))
def test_bounds_hold_the_true_value_after_every_fold(seed):
    problem = random_problem(seed + 1000, 13, 10)
    truth = naive.everything(naive.rows_of(problem))
    depths = naive.depth_by_hypothesis(naive.rows_of(problem))
    analysis = Analysis("table", problem, Settings(tuple(MEASURES), None, "all"))
    for fold, _ in enumerate(scatter(analysis, seed, quantum=300)):
        result = Result(analysis.result(0, "time limit"))
        assert all(truth[name] in bounds for name, bounds in result.measures.items())
        for names, depth in zip(problem.names, depths, strict=True):
            assert depth in result.depth_by_hypothesis[names[0]]
        assert not result.violations
        if fold % 5 == 0:
            assert next(gbs_dist.verify_results(result)).faults == []
    assert values(Result(analysis.result(0, None))) == truth


@pytest.mark.parametrize(
    "source", ["linear:d=5,r=3", "cnf:d=6,m=2,l=2", "random:n=45,tests=25,density=0.2,seed=3"]
)
def test_split_searches_spread_over_workers_keep_their_certificates(source):
    problem, measures = build(source), resolve("alpha,beta_star")
    truth = values(analyze(problem, measures))
    analysis = Analysis("table", problem, Settings(measures, None, "all"))
    workers = set()
    for worker in scatter(analysis, 0, quantum=20_000):
        workers.add(worker)
        assert all(truth[name] in bounds for name, bounds in analysis.figures().items())
    result = Result(analysis.result(0, None))
    (report,) = gbs_dist.verify_results(result)
    assert (values(result), report.faults, len(workers)) == (truth, [], 3)
    assert report.grounds["alpha"]["lower"] == report.grounds["beta_star"]["lower"] == "certificate"


@pytest.mark.parametrize("shape", [(150, 90), (40, 300), (260, 260)])
def test_coherence_is_exact_when_its_fractions_are_long(shape, monkeypatch):
    monkeypatch.setattr(game, "_PIVOT_CELLS", 1_000_000)  # so that the LP pauses and resumes
    result = analyze(np.random.default_rng(1).random(shape) < 0.2, "c")
    assert result["c"].value.denominator > 1 << 25


def test_a_certificate_past_its_limit_is_left_out(monkeypatch):
    monkeypatch.setattr(subset_search, "MOST_PROOF_WORDS", 10)
    result = analyze("cnf:d=6,m=2,l=2", "beta_star")
    assert result["beta_star"].value == Fraction(1, 3)
    assert list(result.witnesses["beta_star"]) == ["subset"]


def test_constant_and_complementary_tests_count_for_c_k_and_alpha():
    table = np.eye(4, dtype=bool)
    plain, richer = (values(analyze(one)) for one in (table, np.hstack([table, ~table])))
    assert (plain["c"], richer["c"]) == (Fraction(1, 4), Fraction(1, 2))
    assert plain["worst_max"] == richer["worst_max"] == 3


@pytest.mark.parametrize("seed", range(20))
def test_dropping_hypotheses_preserves_the_conditions(seed):
    """ML §3.3."""
    problem = random_problem(seed, 20, 12)
    whole, part = (values(analyze(one, "beta")) for one in (problem.table, problem.table[::2]))
    assert part["c"] >= whole["c"] and part["k"] <= whole["k"] and part["alpha"] >= whole["alpha"]


def test_a_walk_that_stays_with_its_worker_begins_again_if_that_is_lost(monkeypatch):
    monkeypatch.setattr(neighborly, "_MOST_TRAVELLING", 0)
    problem, measures = build("linear:d=5,r=3"), resolve("k,alpha")
    analysis = Analysis("table", problem, Settings(measures, None, "all"))
    for folds in (3, 10, 30, 10**6):  # each time on new workspaces
        list(islice(scatter(analysis, 0, workers=1, quantum=3000), folds))
    result = Result(analysis.result(0, None))
    assert values(result) == values(analyze(problem, measures))
    assert next(gbs_dist.verify_results(result)).faults == []
