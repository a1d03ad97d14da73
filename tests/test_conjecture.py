from fractions import Fraction
from math import log2

import naive
import pytest
from small_problems import BOTH, brute_force, smallest, twin_figures
from support import MEMORY

import gbs_dist
from gbs_dist import InputError
from gbs_dist.engine.enumeration import counting as kernels
from gbs_dist.kinds.census import predicates as conjectures
from gbs_dist.kinds.census.counting import Counting
from gbs_dist.kinds.census.counts import Counts
from gbs_dist.kinds.census.scope import Scope


def has_constant_row(rows):
    return any(len(set(row)) == 1 for row in rows)


@BOTH
@pytest.mark.parametrize(
    "claim",
    [
        lambda p, rows: p["worst_max"] == p["worst_min"],
        lambda p, rows: p["beta_star"] >= Fraction(1, 3),
        lambda p, rows: p["beta_star"] >= p["beta"],
        lambda p, rows: p["c"] >= 1 / p["n"] or has_constant_row(rows()),
        lambda p, rows: p["n"] < 4 or sum(map(any, rows())) != 3 or p["k"] < 3,
        lambda p, rows: p["k"] < 4 and [sum(row) for row in set(rows())].count(1) != 2 + p["c"] * 6,
    ],
)
def test_a_conjecture_equals_brute_force(fixed, claim):
    def predicate(problem):
        return claim(vars(problem), lambda: list(map(tuple, problem.table.tolist())))

    def distinct_tests(rows):
        return list(zip(*set(zip(*rows, strict=True)), strict=True))

    sizes = [4] if fixed == "tests" else [2, 3, 4]
    problems = [one for size in sizes for one in brute_force(fixed, size)[0]]
    against = [
        figures
        for rows, figures, _ in problems
        if not claim(figures, lambda rows=rows: distinct_tests(rows))
    ]
    found = gbs_dist.conjecture(predicate, **{fixed: 4})
    assert bool(found) == found.holds == (not against)
    if not against:
        assert f"no counterexample with {fixed} <= 4" in str(found)
        assert f"{len(problems):,} classes" in str(found)
        return
    rows = naive.rows_of(found.counterexample.problem())
    assert (len(rows), len(rows[0])) == smallest(against)[1:]
    assert not claim(twin_figures(rows), lambda: rows)
    assert next(gbs_dist.verify_results(found.counterexample)).faults == []


def test_a_conjecture_is_asked_once_for_equal_figures_and_keeps_its_census(tmp_path, monkeypatch):
    asked = []
    assert gbs_dist.conjecture(lambda p: not asked.append(p), tests=4, out=tmp_path)
    assert len(asked) == len(list(gbs_dist.load(tmp_path).distribution())) < 400
    monkeypatch.setattr(Counting, "take", None)
    assert not gbs_dist.conjecture(lambda p: len(range(p.n)) < 16, tests=4, out=tmp_path)
    with pytest.raises(InputError, match="another job"):
        gbs_dist.conjecture(lambda p: True, tests=3, out=tmp_path)


def test_tables_are_listed_only_until_those_that_were_read_are_done(monkeypatch):
    monkeypatch.setattr(conjectures, "_CLASSES_AT_A_TIME", 1)
    told, counts = [], Counts(Scope("tests", 4), kernels.KEY_FIELDS)
    (counter := kernels.ClassCounter(4, True, MEMORY)).count(0, 1 << 16, 10**6)
    counts.add(counter.collect().tolist())
    found = conjectures.ask_about_all(
        lambda p: p.n > 3 or p.table.any(), counts, MEMORY, told.append
    )
    assert found == (None, True) and 0 < told[-1] < 0.5
    assert "order of rows" in str(gbs_dist.conjecture(lambda p: p.table.any(), tests=2))
    assert "order of rows" not in str(gbs_dist.conjecture(lambda p: p["k"] <= p["n"], tests=2))


def test_a_conjecture_with_a_fault():
    for predicate, message in (
        (lambda p: None, "returns True or False, not None"),
        (lambda p: p.beta_star <= 1 / 2 and p.beta_star != 1 / 3, r"write Fraction\(1, 3\)"),
        (lambda p: 1 / 3 <= p.beta_star, "too close"),  # noqa: SIM300
        (lambda p: p.worst_max / p.optimal_worst <= 4 / 3, "too close"),
        (lambda p: abs(Fraction(1) - 2 * -p.c) ** 1 != 5 / 3, "too close"),
        (lambda p: 1 / (p.k + 2) >= 1 / 5 or p.k > 3, "too close"),
        ("p.k < 3", "a function"),
    ):
        with pytest.raises(InputError, match=message):
            gbs_dist.conjecture(predicate, tests=4)
    assert gbs_dist.conjecture(
        lambda p: p.c in {0, p.c} and p.worst_max >= log2(p.n) - 0.1, tests=4
    )
    with pytest.raises(ZeroDivisionError, match="asked about SmallProblem\\('0 1', n=2"):
        gbs_dist.conjecture(lambda p: 1 / p.c > 0, tests=3)
    with pytest.raises(InputError, match="two hypotheses or more"):
        gbs_dist.conjecture(bool, hypotheses=1)
