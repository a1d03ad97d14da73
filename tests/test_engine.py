"""The depth engine: every combination of techniques, any budget, any memo, any word size."""

import os
import subprocess
import sys
from fractions import Fraction

import naive
import numpy as np
import pytest
from support import (
    MEMORY,
    ROOT,
    build,
    random_problem,
    scatter,
    shuffled,
    some_techniques,
    symmetric_problem,
    values,
)

import gbs_dist
from gbs_dist import Problem
from gbs_dist.engine import table as tables
from gbs_dist.engine.symmetry.shapes import shape_of
from gbs_dist.engine.trees.engine import TreeEngine
from gbs_dist.engine.trees.extremes import Extremes
from gbs_dist.engine.trees.plain_rules import PlainRules
from gbs_dist.engine.trees.techniques import EVERY_TECHNIQUE, Technique
from gbs_dist.engine.trees.window import Window
from gbs_dist.measures.catalog import resolve
from gbs_dist.measures.measure import Context
from gbs_dist.measures.measuring import Measuring
from gbs_dist.measures.search import Workspace

DEPTHS = resolve("gbs,first,depth_by_hypothesis")


def table_of(problem):
    return tables.distinct_tests(problem.packed, problem.tests)


def solve(problem, techniques=EVERY_TECHNIQUE, memory=MEMORY, by_hypothesis=False):
    engine = TreeEngine(table_of(problem), PlainRules(), memory, techniques)
    engine.start(Extremes(by_hypothesis), np.arange(problem.n))
    assert engine.advance()
    return engine


def figures(engine, problem):
    most, least, *totals, side, size = engine.solved().value
    values = most, least, *(Fraction(total, problem.n) for total in totals), Fraction(side, size)
    return dict(zip(resolve("gbs"), values, strict=True))


@pytest.mark.parametrize("seed", range(60))
def test_any_combination_of_techniques_agrees_with_the_twin(seed):
    problem = symmetric_problem(seed) if seed % 3 else random_problem(seed, 45, 16)
    table = naive.rows_of(problem)
    truth, depths = naive.gbs(table), naive.depth_by_hypothesis(table)
    for techniques in some_techniques(seed, 40):
        if Technique.MEMO not in techniques and problem.n > 30:
            continue  # without a memo, these take too long
        assert figures(solve(problem, techniques), problem) == truth
        engine = solve(problem, techniques, by_hypothesis=True)
        assert (figures(engine, problem), engine.solved().depths.tolist()) == (truth, depths)


def many_ties(seed):
    """Tests of few rows, over a part of the table, so that ties abound and miss some rows."""
    generator = np.random.default_rng(seed)
    side, rows = generator.integers(2, 7), generator.integers(5, 60)
    touched = max(side, rows - generator.choice([0, 1, 2, 3, 5, 9, 17]))
    table = np.eye(max(rows, touched), rows + generator.integers(2, 14), dtype=bool)
    for test in table.T[rows:]:
        test[generator.choice(touched, side - (generator.random() < 0.3), replace=False)] = True
    return Problem.from_table(table ^ (generator.random(table.shape[1]) < 0.3))


def test_commuting_ties_save_nodes_and_change_nothing():
    saved = 0
    for problem in map(many_ties, range(300)):
        plain, commuting = solve(problem, ~Technique.COMMUTING), solve(problem)
        assert figures(commuting, problem) == figures(plain, problem)
        saved += commuting.nodes < plain.nodes
    assert saved > 100


@pytest.mark.parametrize("rows", [63, 64, 65, 127, 128, 129, 200])
def test_sizes_around_a_word(rows):
    table = np.random.default_rng(rows).random((3 * rows, 14)) < 0.35
    problem = Problem.from_table(Problem.from_table(table).table[:rows])
    twin = naive.rows_of(problem)
    result = gbs_dist.analyze(problem, (*DEPTHS, "k"), workers=0)
    assert problem.n == rows
    assert values(result) == naive.gbs(twin) | naive.first(twin) | {"k": naive.k(twin)}
    assert [one.value for one in result.depth_by_hypothesis.values()] == naive.depth_by_hypothesis(
        twin
    )


@pytest.mark.parametrize("seed", range(40))
def test_shards_in_any_order_give_the_same_figures(seed):
    problem = symmetric_problem(seed) if seed % 4 else random_problem(seed, 70, 14)
    table = naive.rows_of(problem)
    truth, depths = naive.gbs(table) | naive.first(table), naive.depth_by_hypothesis(table)
    measuring = Measuring(Context(problem, DEPTHS), EVERY_TECHNIQUE & ~Technique.PAYING_SHAPES)
    for fold, _ in enumerate(scatter(measuring, seed, quantum=3000)):
        if fold % 2 == 0 or measuring.done:
            known = measuring.figures()
            each = measuring.figures_by_hypothesis()["depth_by_hypothesis"]
            assert all(truth[name] in bounds for name, bounds in known.items())
            assert all(depth in one for depth, one in zip(depths, each, strict=True))
    assert all(one.exact for one in [*known.values(), *each])


@pytest.mark.parametrize("memory", [0, 3000, 6000])
def test_a_full_memo_is_only_slower(memory):
    problem = build("random:n=70,tests=45,density=0.08,seed=2")
    roomy, cramped = solve(problem), solve(problem, memory=memory)
    assert figures(cramped, problem) == figures(roomy, problem)
    assert cramped.nodes > roomy.nodes


def test_a_node_budget_is_kept():
    problem = build("random:n=64,tests=40")
    engine = TreeEngine(table_of(problem), PlainRules(), MEMORY)
    engine.start(Extremes(), np.arange(problem.n))
    for calls in range(1, 20):
        assert not engine.advance(nodes=7)
        assert engine.nodes == 7 * calls


def test_a_search_deeper_than_any_call_stack():
    pairs = 1500
    table = np.hstack(
        [np.repeat(np.eye(pairs, dtype=bool), 2, axis=0), np.eye(2 * pairs, dtype=bool)[:, ::2]]
    )
    result = gbs_dist.analyze(table, "first", workers=0)
    assert result["worst_first"].value == pairs
    assert result["average_first"].value == Fraction(sum(range(2, pairs + 1)) + pairs, pairs)


@pytest.mark.parametrize("seed", range(30))
def test_repacking_keeps_each_split_once(seed):
    problem = random_problem(seed, 150, 40)
    rows = np.flatnonzero(np.random.default_rng(seed).random(problem.n) < 0.6)
    rows = rows if len(rows) else np.arange(1)
    splits = (problem.table[rows] ^ problem.table[rows[0]]).T.tolist()
    kept = [test for test, side in enumerate(splits) if any(side) and splits.index(side) == test]
    packed = tables.subtable(table_of(problem), rows)
    assert tables.test_numbers(packed).tolist() == kept
    assert tables.columns(packed, np.arange(packed.tests)).tolist() == [splits[at] for at in kept]


@pytest.mark.parametrize(
    "source", ["disjunction:d=7,m=3", "box:d=2,radius=4", "random:n=70,tests=20"]
)
def test_isomorphic_tables_share_a_key_and_others_do_not(source):
    def shape(table):
        problem = Problem.from_table(table)
        return shape_of(tables.subtable(table_of(problem), np.arange(problem.n)))[0]

    table = build(source).table
    disguised = shuffled(Problem.from_table(table ^ (np.arange(table.shape[1]) % 3 == 0)), 1).table
    altered = table.copy()
    altered[:5, table.sum(axis=0).argmax()] ^= np.array([1, 0, 1, 0, 1], bool)
    assert shape(table) == shape(disguised) != shape(altered)


@pytest.mark.parametrize(
    ("source", "nodes"),
    [
        ("random:n=128,tests=100", 76585),
        ("random:n=120,tests=80,density=0.06", 10275),
        ("disjunction:d=10,m=3", 121),
        ("box:d=2,radius=7", 7697),
        ("sorting:items=6", 433),
    ],
)
def test_node_counts(source, nodes):
    """These change only when the search does. If that is meant, benchmark it and update them."""
    assert solve(build(source)).nodes == nodes


def test_an_easy_search_does_not_cost_the_next_one_its_symmetries():
    problem = build("mastermind:pegs=3,colours=7")
    rows, (fresh, used) = np.arange(problem.n), (Workspace(problem, 1 << 26).engine for _ in "ab")
    used.start(Window(False, 1, False), rows, 4)
    used.advance()
    before = used.work
    for engine in (fresh, used):
        engine.start(Window(True, 1, False), rows)
        engine.advance()
    assert used.solved().value == fresh.solved().value and used.work - before < 2 * fresh.work


def run_python(code, **environment):
    line = [sys.executable, "-c", code]
    done = subprocess.run(
        line, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_new_process_compiles_nothing_and_loads_everything_before_it_searches():
    gbs_dist.analyze("thresholds:n=4")
    gbs_dist.analyze(Problem.from_table(np.eye(3, dtype=bool), labels="aab"))
    code = """
import gc, numba, numpy, gbs_dist
from gbs_dist.engine.kernel_cache import on_compile
from gbs_dist.measures.loading import load_kernels
def signatures():
    return [len(one.signatures) for one in gc.get_objects()
            if isinstance(one, numba.core.registry.CPUDispatcher) and "nogil" in one.targetoptions]
with on_compile(lambda: print("compiled")):
    load_kernels()
    load_kernels(is_plain=False)
    before = signatures()
    gbs_dist.analyze("linear:d=5,r=3", workers=0)
    gbs_dist.analyze("random:n=150,tests=70", "gbs,c,depth_by_hypothesis", workers=0)
    table = numpy.random.default_rng(0).random((90, 20)) < 0.3
    gbs_dist.analyze(gbs_dist.Problem.from_table(table, costs=range(1, 21)), "gbs,optimal")
print(set(before), signatures() == before)
"""
    assert run_python(code) == "{1, 4} True\n"


def test_with_bounds_checks_on():
    chosen = "around_a_word or any_order or full_memo or spread_over or level_must_fall or corner"
    chosen += " or size_five"
    line = [
        sys.executable,
        "-m",
        "pytest",
        "-qx",
        "-p",
        "no:cacheprovider",
        "tests/test_engine.py",
        "tests/test_measures.py",
        "tests/test_census.py",
        "-k",
        chosen,
    ]
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1"}
    done = subprocess.run(
        line, cwd=ROOT, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout[-3000:]
