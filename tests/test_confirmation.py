"""The checker's own search confirms what is true, and refutes what witnesses alone would pass."""

import inspect
import json
import sys
import time
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import permutations

import naive
import numpy as np
import psutil
import pytest
from support import MEMORY, ROOT, alive, build, random_problem, symmetric_problem, values
from test_rules import drawn

import gbs_dist
from gbs_dist import InputError, Problem, Result, WorkerError
from gbs_dist.api import checkers
from gbs_dist.engine.memo import KEY, LENGTH, VALUE, new_entries
from gbs_dist.engine.table import blocks
from gbs_dist.engine.trees.extremes import Extremes
from gbs_dist.engine.trees.techniques import EVERY_TECHNIQUE, Technique
from gbs_dist.jobs.analysis import Analysis
from gbs_dist.jobs.settings import Settings
from gbs_dist.measures.depths.known import FIGURES, Known, figure_of
from gbs_dist.measures.search import Workspace
from gbs_dist.verify import sets
from gbs_dist.verify.search import EveryTie, EveryTree
from gbs_dist.verify.table import Table

BY_HYPOTHESIS = "depth_by_hypothesis"
EVERY_DEPTH = f"gbs,optimal,{BY_HYPOTHESIS}"
APART = "random:n=30,tests=14,density=0.2,seed=19"  # no two of its extremes and optima agree


def report(result, **options):
    return next(gbs_dist.verify_results(Result(getattr(result, "document", result)), **options))


def by_the_checker(problem):
    """What its search finds when it is told nothing."""
    table = Table(gbs_dist.analyze(problem, "worst_first", workers=0).document)
    root, unit = ((1 << table.n) - 1, np.arange(table.tests)), table.cost_unit
    ties = EveryTie(table, sets.Sets(table, [], lambda: None), by_row=True)
    *extremes, deepest = ties.extremes(*root)
    worst, total = (EveryTree(table, sets.Sets(table, [], lambda: None), one) for one in (0, 1))
    least = 0
    while (figure := worst.least(*root, least + 1)) > least:
        least = figure
    units = [unit, unit, unit / table.weight, unit / table.weight, unit, unit / table.weight]
    whole = [*extremes, least, total.least(*root, 1 << 60)]
    figures = dict(zip(FIGURES, (a * b for a, b in zip(whole, units, strict=True)), strict=False))
    depths = {problem.name(row): depth * unit for row, depth in deepest.items()}
    return figures | {"beta_reached": ties.least_split}, depths


@pytest.mark.parametrize("mixture", range(64))
def test_under_every_mixture_of_rules_it_agrees_with_the_twin_and_confirms_all(mixture):
    for seed in range(2 + mixture % 2):
        problem, truth, depths, _ = drawn(mixture, seed)
        figures, deepest = by_the_checker(problem)
        assert deepest == depths
        assert all(figures[name] == truth[name] for name in truth.keys() & figures.keys())
        result = gbs_dist.analyze(problem, [*truth, BY_HYPOTHESIS], workers=0, witnesses="proof")
        assert report(result, strict=True).faults == []


@pytest.mark.parametrize("seed", range(24))
def test_under_plain_rules_it_agrees_with_the_twin_however_little_it_remembers(seed, monkeypatch):
    monkeypatch.setattr(sets, "MOST_BYTES", 3000 << seed % 8)
    table = (symmetric_problem(seed) if seed % 3 else random_problem(seed, 14, 10)).table[:10]
    problem = Problem.from_table(table)
    truth, (figures, deepest) = naive.everything(naive.rows_of(problem)), by_the_checker(problem)
    assert figures == {name: truth[name] for name in FIGURES}
    depths = naive.depth_by_hypothesis(naive.rows_of(problem))
    assert [deepest[names[0]] for names in problem.names] == depths


def test_a_tree_may_be_deeper_than_python_recurses():
    problem = Problem.from_table(np.eye(120, dtype=bool), costs=range(1, 121))
    result, usual = gbs_dist.analyze(problem, "average_max", workers=0), sys.getrecursionlimit()
    sys.setrecursionlimit(lowered := len(inspect.stack()) + 100)
    try:
        assert report(result).grounds["average_max"]["upper"] == "confirmed"
        assert sys.getrecursionlimit() == lowered
    finally:
        sys.setrecursionlimit(usual)


@cache
def trees_of(problem):
    analysis = Analysis("table", problem, Settings.checked("gbs,optimal", None, "all"))
    analysis.finish(MEMORY)
    return analysis.context.part(Known).trees


def forged(problem, name, stopped=None):
    """As if no tree were better than one that is not the best. Its witnesses fit that."""
    analysis = Analysis("table", problem, Settings((name,), None, "all"))
    known, trees = analysis.context.part(Known), trees_of(problem)
    worse = max(
        (tree for tree in trees.values() if tree.is_greedy), key=lambda t: figure_of(t, name)
    )
    assert figure_of(worse, name) > figure_of(trees[name], name)
    known.offer(worse)
    known.narrow(name, figure_of(trees[name], name) + 1 if stopped else figure_of(worse, name))
    return analysis.result(0, stopped)


@pytest.mark.parametrize("name", FIGURES)
def test_a_forged_far_side_is_refuted(name, cli, tmp_path):
    (path := tmp_path / "forged.json").write_text(json.dumps(forged(build(APART), name)))
    status, out, _ = cli("verify", path, "--time-limit", 0)
    assert status == 0 and out.splitlines()[-1].startswith("Left on trust: 1 bound that rests")
    assert cli("verify", path, "--time-limit", 0, "--strict")[0] == 1
    status, out, _ = cli("verify", path)
    assert status == 1 and f"the independent search: {name} is " in out and "trust" not in out


@pytest.mark.parametrize("name", FIGURES[:-1])
@pytest.mark.parametrize("stopped", [None, "time limit"])
def test_under_rules_a_far_side_that_is_forged_by_the_least_amount_is_refuted(name, stopped):
    document = forged(drawn(47, 6)[0], name, stopped)
    assert report(document, time_limit=0).faults == []
    assert f"{name} is " in report(document).faults[0]


@pytest.mark.parametrize("change", [-1, 1])
def test_a_forged_depth_of_one_hypothesis_is_refuted(change):
    document = gbs_dist.analyze(APART, EVERY_DEPTH, workers=0).document
    assert report(document).grounds[BY_HYPOTHESIS] == {"lower": "confirmed", "upper": "confirmed"}
    shallow = min(document["measures"][BY_HYPOTHESIS], key=lambda one: int(one["lower"]))
    shallow["lower"] = shallow["upper"] = str(int(shallow["lower"]) + change)
    assert report(document, time_limit=0).faults == []
    assert f"the depth of {shallow['names'][0]!r}" in report(document).faults[0]


@pytest.mark.parametrize("name", FIGURES)
def test_the_first_release_may_lack_the_witness_of_an_exact_figure(name):
    true = gbs_dist.analyze(build(APART), name, workers=0).document
    bare = {"stopped": "time limit", "witnesses": {}}
    assert "its witness is missing" in report(true | bare).faults[0]
    bare["release"] = "0.1.0"
    assert report(true | bare, time_limit=0).on_trust == [(name, "lower"), (name, "upper")]
    assert report(true | bare, strict=True).faults == []
    assert f"{name} is " in report(forged(build(APART), name) | bare).faults[0]


def test_an_optimum_that_no_tree_attains_is_refuted_without_its_witness():
    document = gbs_dist.analyze(build(APART), "optimal_average", workers=0).document
    less = str(Result(document)["optimal_average"].value - Fraction(1, document["n"]))
    document["measures"]["optimal_average"] = {"lower": less, "upper": less}
    document |= {"stopped": "time limit", "witnesses": {}, "release": "0.1.0"}
    assert "optimal_average is at least" in report(document).faults[0]


def assert_caught(problem, faulty_engines, monkeypatch):
    """Every wrong result is refused, and some would have passed by their witnesses."""
    truth, unnoticed = values(gbs_dist.analyze(problem, "gbs", workers=0)), 0
    for new_engine in faulty_engines:
        with monkeypatch.context() as patch, suppress(ArithmeticError):  # it has noticed by itself
            patch.setattr(Workspace, "new_engine", new_engine)
            analysis = Analysis("table", problem, Settings(tuple(truth), None, "all"))
            analysis.finish(MEMORY)
            if values(result := Result(analysis.result(0, None))) != truth:
                unnoticed += not report(result, time_limit=0).faults
                assert report(result).faults
    assert unnoticed


def test_an_engine_that_drops_a_tie_is_caught(monkeypatch):
    sound = Workspace.new_engine

    def blind_to(test):
        def new_engine(workspace, memory, techniques):
            blocks(workspace.table)[test // 8, :-1, test % 8] = 0
            return sound(workspace, memory, techniques)

        return new_engine

    problem = build("random:n=30,tests=20,density=0.3,seed=1")
    spare = [  # the kernels rely on rows that differ
        test
        for test in range(problem.tests)
        if Problem.from_table(np.delete(problem.table, test, axis=1)).n == problem.n
    ]
    assert Workspace(problem, MEMORY).table.tests == problem.tests
    assert_caught(problem, map(blind_to, spare), monkeypatch)


def test_an_engine_that_merges_two_shapes_is_caught(monkeypatch):
    problem, sound = build("linear:d=5,r=3"), Workspace.new_engine
    always_shapes = EVERY_TECHNIQUE & ~Technique.PAYING_SHAPES
    engine = Workspace(problem, MEMORY, always_shapes).engine
    engine.start(Extremes(), np.arange(problem.n))
    engine.advance()
    entries, shapes = new_entries(engine._state.memo), []
    while len(entries):
        shapes += [entries[: entries[LENGTH]]] * bool(entries[KEY] < 0)
        entries = entries[entries[LENGTH] :]

    def merging(one, other):
        def new_engine(workspace, memory, _):
            engine = sound(workspace, memory, always_shapes)
            engine.learn(np.append(one[: one[VALUE]], other[other[VALUE] :]))
            return engine

        return new_engine

    pairs = (pair for pair in permutations(shapes, 2) if pair[0][KEY] == pair[1][KEY])
    assert_caught(problem, (merging(*pair) for pair in pairs), monkeypatch)


def test_the_time_limit_holds_and_quick_searches_still_get_their_turn():
    result = gbs_dist.analyze("random:n=200,tests=60", "gbs,optimal", workers=0)
    started, found = time.perf_counter(), report(result, time_limit=0.3)
    assert time.perf_counter() - started < 3 and found.faults == [] and found.timed_out
    assert ("average_max", "upper") in found.on_trust
    assert "left on trust: " in report(result, time_limit=0.01, strict=True).faults[0]
    for limit in (-1, float("nan"), "1"):
        with pytest.raises(InputError, match="time limit"):
            report(result, time_limit=limit)


def test_the_last_line_says_what_is_left_on_trust(cli, tmp_path):
    def last_line(*options):
        status, out, _ = cli("verify", tmp_path / "job", *options)
        return status, out.splitlines()[-1]

    grid = {"grid": [{"family": "linear", "d": 4, "r": [3, 4]}]}
    gbs_dist.run(grid, tmp_path / "job", workers=0)
    assert last_line("--strict") == (0, "Nothing is left on trust.")
    status, line = last_line("--time-limit", 0)
    assert status == 0 and line.startswith("Left on trust: ") and "--time-limit" in line
    assert last_line("--time-limit", 0, "--strict") == (1, line)
    gbs_dist.run(grid | {"witnesses": "small"}, tmp_path / "job", workers=0)
    status, line = last_line("--strict")
    assert status == 1 and line.startswith("Left on trust: ") and "--time-limit" not in line
    census = ROOT / "tests/data/format1/census"
    for options, expected in (((), 0), (("--strict",), 1)):
        status, out, _ = cli("verify", census, *options)
        assert status == expected and out.splitlines()[-1].startswith("Left on trust: the census")


@pytest.fixture
def lines(tmp_path, monkeypatch):
    """A file of results with a forgery among them, which goes to other processes at once."""
    monkeypatch.setattr(checkers, "_SECONDS_ALONE", 0)
    monkeypatch.setattr(checkers, "_MOST_WAITING_BYTES", 1)
    sources = ["linear:d=4,r=3", "three_points", "polygon:m=9", "sorting:items=4"]
    documents = [gbs_dist.analyze(one, EVERY_DEPTH, workers=0).document for one in sources]
    documents.insert(2, forged(build(APART), "worst_min"))
    (tmp_path / "all.jsonl").write_text("".join(f"{json.dumps(one)}\n" for one in documents))
    return tmp_path / "all.jsonl"


def checking_processes():
    children = alive(psutil.Process().children())
    return [one for one in children if checkers.__name__ in one.cmdline()]


def test_side_by_side_the_reports_are_the_same_and_in_order(lines):
    reports = gbs_dist.verify_results(lines, workers=2)
    found = [next(reports)]
    assert len(checking_processes()) == 2
    found += reports
    assert found == list(gbs_dist.verify_results(lines, workers=0)) and not checking_processes()
    assert [bool(one.faults) for one in found] == [False, False, True, False, False]


def test_a_checking_process_that_dies_is_an_error_and_no_pass(lines):
    next(reports := gbs_dist.verify_results(lines, workers=1))
    checking_processes()[0].kill()
    with pytest.raises(WorkerError, match="ended with status -9"):
        list(reports)
