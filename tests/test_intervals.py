"""Figures short of exact: each bound beside its twin, and intervals at every point of a search."""

import tracemalloc
from fractions import Fraction
from functools import cache
from itertools import combinations

import naive
import numpy as np
import pytest
from support import MEMORY, build, random_problem, scatter, some_techniques, symmetric_problem

import gbs_dist
from gbs_dist import Problem
from gbs_dist.engine import table as tables
from gbs_dist.engine.subsets.floors import ceilings_of, floors_by_distance
from gbs_dist.engine.trees import local_floors
from gbs_dist.engine.trees.engine import TreeEngine
from gbs_dist.engine.trees.extremes import Extremes
from gbs_dist.engine.trees.plain_rules import PlainRules
from gbs_dist.engine.trees.techniques import EVERY_TECHNIQUE, Technique
from gbs_dist.measures.catalog import resolve
from gbs_dist.measures.depths.known import LEAST_ROWS_FOR_BOUNDS, WINDOWS
from gbs_dist.measures.depths.shards import Piece, TreeShard
from gbs_dist.measures.depths.shared_entries import News
from gbs_dist.measures.measure import Context
from gbs_dist.measures.measuring import Measuring
from gbs_dist.measures.search import Workspace
from gbs_dist.measures.subsets import even_fours
from gbs_dist.measures.subsets.split_floors import SplitFloors
from gbs_dist.work import Budget, Request


def engine_of(problem, techniques=EVERY_TECHNIQUE):
    table = tables.distinct_tests(problem.packed, problem.tests)
    return TreeEngine(table, PlainRules(), MEMORY, techniques)


def true_floors(table):
    def best(rows):
        return max(naive.smaller_side(rows, test) for test in range(len(table[0])))

    return [0, *(min(map(best, combinations(table, size))) for size in range(1, len(table) + 1))]


@pytest.mark.parametrize("seed", range(60))
def test_floors_by_distance_hold_and_their_ceilings_too(seed):
    problem = random_problem(seed, 11, 30)
    table = naive.rows_of(problem)
    truth, depths = true_floors(table), naive.gbs(table)
    splits = tables.subtable(
        tables.distinct_tests(problem.packed, problem.tests), np.arange(problem.n)
    )
    assert (floors_by_distance(splits) <= truth).all()
    worst, total = ceilings_of(np.array(truth), problem.tests)[:, -1]
    assert depths["worst_max"] <= worst and depths["average_max"] * problem.n <= total


def test_floors_by_distance_of_eight_rows_with_every_test():
    problem = Problem.from_table(np.arange(256) >> np.arange(8)[:, None] & 1)
    splits = tables.subtable(tables.distinct_tests(problem.packed, problem.tests), np.arange(8))
    # Each pair is told apart by 64 of the 127 splits. Six rows have 15 pairs, and 2 x 4 is 8.
    assert floors_by_distance(splits).tolist() == [0, 0, 1, 1, 2, 2, 2, 3, 3]


def are_fours_even(problem, seed):
    context = Context(problem, ())
    search = even_fours.EvenFours(context)
    search.workspace = lambda memory: Workspace(problem, memory)
    search.fold = lambda shard, answer, _, fold=search.fold: fold(shard, answer)
    list(scatter(search, seed, quantum=200))
    return bool(context.part(SplitFloors).smaller[4:5].sum() == 2)


def test_fours_agree_with_the_twin(monkeypatch):
    monkeypatch.setattr(even_fours, "_ROWS_A_STRETCH", 3)
    answers = []
    for seed in range(80):
        problem = random_problem(seed, 14, 90)
        answer = are_fours_even(problem, seed) or problem.n < 4
        splits = map(naive.split, combinations(naive.rows_of(problem), 4))
        assert answer == all(one == Fraction(1, 2) for one in splits)
        answers.append(answer)
    assert 10 < sum(answers) < 70


@pytest.mark.parametrize("seed", range(12))
def test_even_sets_save_nodes_and_change_nothing(seed):
    problem = build(f"random:n={14 + seed},tests=60,seed={seed}")
    assert are_fours_even(problem, seed)
    found = []
    for techniques in (EVERY_TECHNIQUE, ~Technique.EVEN_SETS):
        engine = engine_of(problem, techniques)
        engine.raise_floors(np.minimum(2, np.arange(problem.n + 1) // 2))
        engine.start(Extremes(), np.arange(problem.n))
        engine.advance()
        found.append((engine.solved().value, engine.nodes))
    (even, fewer), (plain, more) = found
    assert even[:4] == plain[:4] and Fraction(*even[4:]) == Fraction(*plain[4:]) and fewer < more


@cache
def solved(seed):
    """A problem that is large enough for every search to take part, and its true figures."""
    generator = np.random.default_rng(seed)
    problem = symmetric_problem(seed)
    while seed % 3 or not LEAST_ROWS_FOR_BOUNDS <= problem.n <= 45:
        shape = generator.integers(25, 46), generator.integers(7, 13)
        problem = Problem.from_table(generator.random(shape) < generator.uniform(0.12, 0.5))
        if problem.n >= LEAST_ROWS_FOR_BOUNDS:
            break
    table = naive.rows_of(problem)
    return problem, naive.gbs(table) | (naive.optimal(table) if problem.tests <= 12 else {})


@pytest.mark.parametrize("seed", range(30))
def test_a_window_is_answered_truly_at_every_limit(seed, monkeypatch):
    monkeypatch.setattr(local_floors, "_LEAST_SIZE", 2)
    monkeypatch.setattr(local_floors, "_REVIEW_WORK", 0)
    monkeypatch.setattr(local_floors, "distances_work", lambda *_: 0)
    problem, truth = solved(seed)
    for techniques in some_techniques(seed, 6):
        engine = engine_of(problem, techniques | Technique.MEMO)
        for name in truth.keys() & WINDOWS:
            window = WINDOWS[name]
            figure = int(window.sign * truth[name] * (problem.n if window.is_total else 1))
            for limit in (figure - 3, figure + 3, figure, figure + 1):
                engine.start(window, np.arange(problem.n), limit)
                assert engine.advance()
                bound, found, _ = engine.solved().value
                assert bound <= figure <= found and (found < limit or bound >= limit)


@pytest.mark.parametrize("asked", [*WINDOWS, "beta_reached", "gbs", "gbs,optimal"])
@pytest.mark.parametrize("seed", range(12))
def test_an_interval_holds_the_true_figure_and_never_widens(seed, asked):
    problem, truth = solved(seed)
    wanted = tuple(name for name in resolve(asked) if name in truth) or ("worst_max",)
    context = Context(problem, wanted, is_pressed=True)  # so that every search gets its turns
    measuring = Measuring(context, some_techniques(seed, 2)[seed % 2] | Technique.MEMO)
    before = measuring.figures()
    for _ in scatter(measuring, seed, quantum=5000):
        now = measuring.figures()
        assert all(truth[name] in now[name] == now[name] & before[name] for name in wanted)
        before = now
    assert all(one.exact for one in before.values())


@pytest.mark.parametrize("seed", range(8))
def test_beta_star_likewise(seed):
    problem = build(f"random:n=13,tests={8 + 3 * seed},seed={seed}")
    truth = naive.beta_star(tuple(naive.rows_of(problem)))
    measuring = Measuring(Context(problem, ("beta_star",), is_pressed=True))
    before = measuring.figures()["beta_star"]
    for _ in scatter(measuring, seed, quantum=300):
        now = measuring.figures()["beta_star"]
        assert truth in now == now & before
        before = now
    assert before.exact


def test_an_exact_search_that_looks_hopeless_keeps_its_share_of_the_time(monkeypatch):
    """The first tie of a symmetric problem can take most of its time, so such a search may end."""
    monkeypatch.setattr(Context, "will_not_end", lambda *_: True)
    context = Context(build("random:n=300,tests=200"), ("worst_max",), time_limit=2)
    measuring, turns = Measuring(context), []
    workspace = measuring.workspace(MEMORY)
    for turn in range(200):
        shard = measuring.take(Request())
        measuring.fold(shard, (shard.run(workspace, Budget(0, 1000))[0], 0.01, 0), turn / 100)
        turns.append(shard.search)
    assert 78 <= turns.count("worst_max") < 120


def test_a_claim_shows_the_interval_that_the_measure_has():
    result = gbs_dist.analyze("random:n=1000,tests=300", time_limit=1, workers=0)
    assert not result["worst_max"].exact and result["worst_max"].upper < 100
    for claim in result.claims.values():
        assert claim["computed"] == result[claim["figure"]].to_dict()
    assert next(gbs_dist.verify_results(result, time_limit=0)).faults == []


def test_a_random_tree_is_one_of_gbs_and_follows_its_seed():
    problem = random_problem(5, 30, 9)
    possible = naive.tree_depths(naive.rows_of(problem), greedy=True)
    trees = [gbs_dist.tree(problem, "random", seed=seed) for seed in (0, *range(12))]
    assert all((one.worst, one.average * problem.n) in possible for one in trees)
    drawn = [gbs_dist.draw(one) for one in trees]
    assert drawn[0] == drawn[1] and len(set(drawn)) > 3


def test_a_turn_that_ends_before_its_set_is_opened_loses_no_option():
    problem = build("random:n=40,tests=12")
    piece = Piece(0, np.arange(problem.n), np.array([3, 5]), 1, limit=1000)
    shard = TreeShard(WINDOWS["optimal_average"], [piece], News(0, []))
    ((stack, _),), _ = shard.run(Workspace(problem, MEMORY), Budget(0, 1))
    assert stack[0].options.tolist() == [3, 5]


def test_floors_keep_to_a_small_memory():
    problem = build("random:n=1500,tests=40")
    workspace, matrix = Workspace(problem, MEMORY), 4 * problem.n**2
    table, check = workspace.splits, even_fours._Check(range(problem.n))
    tracemalloc.start()
    answer = check.run(workspace, Budget(1))
    declined = tracemalloc.get_traced_memory()[1]
    floors_by_distance(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert answer.reached == even_fours.FOUND_UNEVEN and declined < matrix < peak < 3 * matrix
