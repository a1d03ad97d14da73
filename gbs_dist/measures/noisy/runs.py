"""Noisy GBS as a procedure to run against an oracle, and a seeded simulation of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import count
from math import inf, log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.bounds import Bounds
from gbs_dist.measures.measure import Noise
from gbs_dist.measures.noisy.coin import margin
from gbs_dist.problem import Problem
from gbs_dist.work import Budget, Document

Oracle = Callable[[int, int], int]  # (test, times) -> how many of that many answers are yes

_FALSE_ALARM = 1e-6


def decide(toss: Callable[[int], int], delta: Fraction) -> tuple[bool, int]:
    """The coin procedure: whether heads is likelier, and its tosses. `toss` counts heads."""
    heads = toss(1)
    for stage in count():
        tosses = 1 << stage
        if abs(2 * heads - tosses) > margin(stage, delta):
            return 2 * heads > tosses, tosses
        heads += toss(tosses)
    raise AssertionError


class _Step(NamedTuple):
    rows: NDArray[np.intp]
    test: int
    after: dict[bool, _Step]


class NoisyGBS:
    """Ties go to the test that `ties` lists for that depth if it is one, and else leftmost."""

    def __init__(self, problem: Problem, coin_delta: Fraction, ties: Sequence[int] = ()) -> None:
        self._problem, self._delta, self._ties = problem, coin_delta, ties
        self._start = self._step(np.arange(problem.n), 0)

    def _step(self, rows: NDArray[np.intp], depth: int) -> _Step:
        unevenness = abs(2 * self._problem.column_sums(rows) - len(rows))
        choices = [*self._ties[depth : depth + 1], int(unevenness.argmin())]
        return _Step(rows, min(choices, key=unevenness.__getitem__), {})

    def run(self, oracle: Oracle) -> tuple[int, int]:
        """The hypothesis that it settles on, and the number of queries."""
        step, queries, depth = self._start, 0, 0
        while len(step.rows) > 1:
            says, tosses = decide(partial(oracle, step.test), self._delta)
            queries, depth = queries + tosses, depth + 1
            if says not in step.after:
                rows = self._problem.divide(step.rows, step.test)[says]
                step.after[says] = self._step(rows, depth)
            step = step.after[says]
        return int(step.rows[0]), queries


def simulate(
    problem: Problem,
    worst: Document,
    noise: Noise,
    computed: Document,
    runs: int,
    seed: int,
    seconds: float = inf,
) -> Document:
    """Run the worst case that the witness `worst` names, and compare it with what was computed.

    After that many seconds, the runs so far must do.
    """
    truth = next(row for row in range(problem.n) if problem.name(row) == worst["hypothesis"])
    numbers = {problem.test_names[test]: test for test in range(problem.tests)}
    each = Bounds.from_dict(computed["figures"]["coin_delta"]).value
    search = NoisyGBS(problem, each, [numbers[step["test"]] for step in worst["path"]])
    generator, p = np.random.default_rng(seed), float(noise.p)

    def oracle(test: int, times: int) -> int:
        return int(generator.binomial(times, 1 - p if problem.answer(truth, test) else p))

    clock, ends = Budget(seconds), [search.run(oracle)]
    while len(ends) < runs and not clock.spent:
        ends.append(search.run(oracle))
    runs = len(ends)
    failures, seen = (
        sum(found != truth for found, _ in ends),
        Counter(queries for _, queries in ends),
    )
    expected = {
        one["queries"]: float(Bounds.from_dict(one).lower) for one in computed["distribution"]
    }
    totals = sorted({*seen, *expected})
    gap = abs(np.cumsum([seen[total] / runs - expected.get(total, 0) for total in totals])).max()
    # Dvoretzky, Kiefer and Wolfowitz: a true distribution is this far off once in a million.
    allowed = sqrt(log(2 / _FALSE_ALARM) / (2 * runs))
    failure = Bounds.from_dict(computed["figures"]["failure"])
    return {
        "runs": runs,
        "seed": seed,
        "failures": failures,
        "mean_queries": sum(queries for _, queries in ends) / runs,
        "agrees": bool(
            gap <= allowed + 1 - sum(expected.values())
            and failure.lower - allowed <= failures / runs <= failure.upper + allowed
        ),
    }
