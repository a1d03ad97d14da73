"""The search under every mixture of the six rules, beside its twin."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import naive_rules
import numpy as np
import pytest
from support import in_stages, scatter, some_techniques, values

import gbs_dist
from gbs_dist import InputError, Problem
from gbs_dist.engine.trees import engine
from gbs_dist.engine.trees.techniques import Technique
from gbs_dist.measures.measure import Context
from gbs_dist.measures.measuring import Measuring
from gbs_dist.rules import YES_NO, Rule


def problem_of(cells, answers, **rules):
    table = [
        [one in cell for cell, names in zip(row, answers, strict=True) for one in names]
        for row in cells
    ]
    return Problem.from_table(np.array(table), answers=answers, **rules)


@cache
def drawn(mixture, seed):
    """Odd seeds give a table that turning its rows and tests leaves alone."""
    rules, generator = Rule(mixture), np.random.default_rng([mixture, seed])
    turns, rows, tests = (3, generator.integers(2, 9), 2) if seed % 2 else (1, 5 + seed * 3 % 20, 6)
    widths = generator.integers(2, 6 if Rule.SEVERAL_ANSWERS in rules else 3, tests)
    kinds = [tuple("abcde"[:width]) if width > 2 else YES_NO for width in widths] * turns

    def cell(names):
        is_open = Rule.OPEN_CELLS in rules and generator.random() < 0.15
        chances = np.arange(1, len(names) + 1) / sum(range(len(names) + 1))
        return frozenset(generator.choice(names, 1 + is_open, False, chances).tolist())

    def amounts(count):
        return [
            Fraction(int(one), 2) for one in generator.choice([1, 2, 2, 2, 4, 7], count)
        ] * turns

    first = [tuple(map(cell, kinds)) for _ in range(rows)]
    cells = [row[turn * tests :] + row[: turn * tests] for turn in range(turns) for row in first]
    labels = [str(one) for one in generator.integers(2 + rows // 2, size=rows)] * turns
    given = {
        "labels": labels if Rule.LABELS in rules else None,
        "weights": amounts(rows) if Rule.WEIGHTS in rules else None,
        "costs": amounts(tests) if Rule.COSTS in rules else None,
        "min_split": Fraction(1, 3 + seed % 3) if Rule.LOOSE_GREED in rules else None,
    }
    everyone = naive_rules.merged(cells, given["labels"], given["weights"])
    costs = given["costs"] or [1] * len(kinds)
    truth = naive_rules.figures(everyone, costs, given["min_split"])
    return problem_of(cells, kinds, **given), *truth, naive_rules.inseparable(everyone)


@pytest.mark.parametrize("mixture", range(64))
def test_every_mixture_agrees_with_the_twin(mixture):
    for seed in range(8):
        problem, truth, depths, inseparable = drawn(mixture, seed)
        result = gbs_dist.analyze(problem, [*truth, "depth_by_hypothesis"], workers=0)
        assert values(result) == truth
        assert {name: result.depth_by_hypothesis[name].value for name in depths} == depths
        assert set(map(frozenset, result.inseparable)) == inseparable
        assert result.document["inseparable_count"] == len(inseparable)
        assert result.problem().digest == problem.digest
        assert next(gbs_dist.verify_results(result, strict=True)).faults == []


@pytest.mark.parametrize("mixture", range(64))
def test_any_techniques_at_any_budget_hold_the_true_figures(mixture):
    for seed, techniques in enumerate(some_techniques(mixture, 8)):
        problem, truth, *_ = drawn(mixture, seed)
        names = list(truth)
        for wanted in (tuple(names), (names[(seed + mixture) % len(names)],)):
            context = Context(problem, wanted, is_pressed=True)
            measuring = Measuring(context, techniques | Technique.MEMO if seed > 3 else techniques)
            before = measuring.figures()
            for _ in scatter(measuring, seed, quantum=20_000 if seed % 4 else 2000):
                now = measuring.figures()
                assert all(truth[name] in now[name] == now[name] & before[name] for name in wanted)
                before = now
            assert all(one.exact for one in before.values())


@pytest.mark.parametrize("mixture", [3, 12, 17, 46, 63])
def test_a_search_goes_on_from_its_saves(mixture):
    problem, truth, *_ = drawn(mixture, 6)
    result, stages = in_stages(problem, tuple(truth), mixture, folds=3, quantum=500)
    assert values(result) == truth and stages > 1


def duels(rows):
    """A test for each pair, which the other rows may answer either way."""
    pairs = [(a, b) for b in range(rows) for a in range(b)]
    cells = [
        [{"no"} if row == a else {"yes"} if row == b else YES_NO for a, b in pairs]
        for row in range(rows)
    ]
    return problem_of(cells, [YES_NO] * len(pairs))


def test_paths_that_meet_share_their_nodes():
    result = gbs_dist.analyze(duels(40), "first", workers=0)
    assert values(result) == {"worst_first": 39, "average_first": 39}
    assert len(result.witnesses["nodes"]) == 40 * 39 // 2


def test_a_tree_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(engine, "MAX_TREE_NODES", 200)
    with pytest.raises((InputError, gbs_dist.WorkerError), match="over 200 different nodes"):
        gbs_dist.analyze(duels(40), "first", workers=0)


def test_measures_that_the_rules_do_not_offer():
    result = gbs_dist.analyze(duels(4), workers=0)
    assert list(result) == [
        "worst_max",
        "worst_min",
        "worst_first",
        "average_first",
        "optimal_worst",
    ]
    assert "several paths" in result.document["not_offered"]["average_max"] and not result.claims
    assert list(gbs_dist.analyze(duels(4), "gbs", workers=0)) == ["worst_max", "worst_min"]
    for name, why in {
        "average_min": "several paths",
        "beta": "definite",
        "beta_reached": "plain",
    }.items():
        with pytest.raises(InputError, match=f"{name} is not offered.*{why}"):
            gbs_dist.analyze(duels(4), name, workers=0)
    with pytest.raises(InputError, match="noisy search needs plain rules"):
        gbs_dist.noisy(duels(4), 0.1, 0.1, workers=0)


def test_weights_leave_the_conditions_on_the_table_as_they_are():
    table = np.random.default_rng(0).random((20, 9)) < 0.4
    plain = gbs_dist.analyze(table, workers=0)
    weights = [Fraction(one) for one in range(1, 21)]
    weighted = gbs_dist.analyze(Problem.from_table(table, weights=weights), workers=0)
    assert all(plain[name] == weighted[name] for name in ("c", "k", "alpha", "beta", "beta_star"))
    assert {one["figure"] for one in weighted.claims.values()} == {"alpha", "beta_star"}


def test_numbers_too_fine_are_rounded_and_none_overflows():
    table = np.eye(30, dtype=bool)
    weights = [Fraction(3) ** -one for one in range(30)]
    costs = [Fraction(10**20 + one * 10**19, 7) + one for one in range(30)]
    problem = Problem.from_table(table, weights=weights, costs=costs)
    assert [note.split()[:3] for note in problem.notes] == [
        [one, "were", "rounded"] for one in ("Weights", "Costs")
    ]
    cells = [tuple(frozenset([one]) for one in row) for row in table[:9, :9].tolist()]
    small = replace(
        problem,
        packed=problem.packed[:9, :2] & np.uint8([255, 1]),
        tests=9,
        names=problem.names[:9],
        weights=problem.weights[:9],
        costs=problem.costs[:9],
    )
    truth = naive_rules.figures(naive_rules.merged(cells, None, small.weights), small.costs)[0]
    assert values(gbs_dist.analyze(small, list(truth), workers=0)) == truth
    first = gbs_dist.analyze(problem, "first", workers=0)
    assert sum(problem.costs[:29]) <= first["worst_first"].value <= sum(problem.costs[1:])
