from fractions import Fraction
from functools import cache
from math import factorial

import naive
import numpy as np
import pytest
from support import MEMORY, build, in_stages, scatter, symmetric_problem, values

import gbs_dist
from gbs_dist import Problem, Result
from gbs_dist.engine.table import distinct_tests
from gbs_dist.engine.trees.depth_bounds import least_cost
from gbs_dist.engine.trees.engine import TreeEngine
from gbs_dist.engine.trees.plain_rules import PlainRules
from gbs_dist.engine.trees.techniques import EVERY_TECHNIQUE, Technique
from gbs_dist.jobs.analysis import Analysis
from gbs_dist.jobs.settings import Settings
from gbs_dist.measures.catalog import resolve


@cache
def case(seed):
    """Sparse tables, where GBS is often not optimal, and some symmetric ones."""
    generator = np.random.default_rng(seed)
    table = generator.random(
        (generator.integers(10, 40), generator.integers(6, 12))
    ) < generator.uniform(0.15, 0.45)
    problem = Problem.from_table(
        symmetric_problem(seed // 4).table[:16] if seed % 4 == 0 else table
    )
    return problem, naive.optimal(naive.rows_of(problem))


@pytest.mark.parametrize("side", [1, 2, 3, 5, 8, 100])
def test_the_bound_from_the_best_split(side):
    @cache
    def least(size):
        pairs = [(least(k), least(size - k)) for k in range(1, min(side, size // 2) + 1)]
        if not pairs:
            return 0, 0
        return 1 + min(max(a[0], b[0]) for a, b in pairs), size + min(a[1] + b[1] for a, b in pairs)

    for size in range(1, 70):
        assert (least_cost(False, size, side), least_cost(True, size, side)) == least(size)


@pytest.mark.parametrize("seed", range(80))
def test_any_techniques_and_any_memo_agree_with_the_twin(seed):
    (problem, truth), generator = case(seed), np.random.default_rng(seed)
    for techniques in map(Technique, generator.integers(EVERY_TECHNIQUE + 1, size=8).tolist()):
        memory = generator.choice([5000, MEMORY])
        table, rows = distinct_tests(problem.packed, problem.tests), np.arange(problem.n)
        engine = TreeEngine(table, PlainRules(), int(memory), techniques)
        worst, total = (engine.optimum(kind, rows, problem.n**2) for kind in (False, True))
        assert {"optimal_worst": worst, "optimal_average": Fraction(total, problem.n)} == truth


@pytest.mark.parametrize("seed", range(80))
def test_shards_in_any_order_keep_true_bounds_and_end_in_a_checked_tree(seed):
    problem, truth = case(seed)
    analysis = Analysis(
        "table", problem, Settings(resolve("optimal,gbs" if seed % 2 else "optimal"), None, "all")
    )
    for _ in scatter(analysis, seed, quantum=500):
        assert all(truth[name] in analysis.figures()[name] for name in truth)
    result = Result(analysis.result(0, None))
    (report,) = gbs_dist.verify_results(result)
    assert report.faults == [] and {name: result[name].value for name in truth} == truth
    assert [report.grounds[name]["upper"] for name in truth] == ["certificate"] * 2


@pytest.mark.parametrize("seed", range(20))
def test_it_survives_stops(seed):
    problem, truth = case(seed)
    assert values(in_stages(problem, resolve("optimal"), seed, 3, 500)[0]) == truth


def test_the_cases_include_some_where_gbs_is_not_optimal():
    results = [gbs_dist.analyze(case(seed)[0], "gbs,optimal") for seed in range(80)]
    for kind in ("worst", "average"):
        assert sum(one[f"optimal_{kind}"] != one[f"{kind}_min"] for one in results) >= 2


@pytest.mark.parametrize(
    ("items", "depth", "total"),
    [(2, 1, 2), (3, 3, 16), (4, 5, 112), (5, 7, 832), (6, 10, 6896), (7, 13, 62416)],
)
def test_published_values_for_sorting(items, depth, total):
    """OEIS A036604 and A117627."""
    result = gbs_dist.analyze(build(f"sorting:items={items}"), "optimal", workers=0)
    assert values(result) == {
        "optimal_worst": depth,
        "optimal_average": Fraction(total, factorial(items)),
    }


def test_ratios():
    result = gbs_dist.analyze("disjoint_intervals:n=8")
    assert result.document["ratios"]["worst_max"] == {
        "optimum": {"lower": "1", "upper": "1"},
        "information": {"lower": "7/3", "upper": "7/3"},
    }
    assert result.document["ratios"]["average_min"]["information"]["lower"] == "35/24"
