"""Coherence c: the most that a random test can give every hypothesis each of its two answers.

It is the value of a game. We pick a distribution over the tests; the opponent picks a demand,
which is a hypothesis and an answer; we score the chance that the test meets the demand. Any
distribution proves a lower bound, and any mix of demands an upper one. HiGHS solves the game on
a growing part of the tests and demands, and its last basis is solved again in rationals.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.bounds import Bounds, rational_text
from gbs_dist.engine.jit import Words
from gbs_dist.engine.table import Table, columns, test_numbers, weigh_tests
from gbs_dist.measures.coherence.approximation import approximate
from gbs_dist.measures.coherence.game import Game, Strategies
from gbs_dist.measures.search import Naming, Witness, Workspace
from gbs_dist.measures.serial import SerialSearch
from gbs_dist.work import Budget, Document

_FIRST_CHOICES = 64
_LARGE_GAME = 400 * 400  # from here on, an exact solution may be far off
_MOST_APPROXIMATED, _APPROXIMATION_WORK = 20_000_000, 1_000_000_000
_BYTES_APPROXIMATED = 5  # for each cell
_BYTES_A_CELL, _LEAST_MEMORY = 150, 1 << 24  # of HiGHS
_LIMB_BITS = 40  # sums of 2^22 limbs fit in a word


class _Mix(NamedTuple):
    """Tests or demands, with weights in proportion to their chances, and the bound they prove."""

    choices: list[int]
    weights: list[int]
    value: Fraction

    def chances(self) -> list[str]:
        total = sum(self.weights)
        return [rational_text(Fraction(weight, total)) for weight in self.weights]


def _exact_scores(score: Callable[[Words], Words], weights: list[int]) -> NDArray[Any]:
    """Apply a linear function on words to non-negative integers of any size."""
    total: Any = 0
    for shift in range(0, max(weights).bit_length(), _LIMB_BITS):
        limb = score(np.array([weight >> shift & (1 << _LIMB_BITS) - 1 for weight in weights]))
        total = total + (limb.astype(object) << shift) if shift else limb
    return np.asarray(total)


def _support(choices: Words, weights: list[int]) -> tuple[Words, list[int]]:
    kept = [place for place, weight in enumerate(weights) if weight > 0] or [0]
    return choices[kept], [max(1, weights[place]) for place in kept]


def _spread(count: int) -> Words:
    return np.unique(np.linspace(0, count - 1, min(count, _FIRST_CHOICES)).astype(np.int64))


def _with_better(known: Words, scores: NDArray[Any], slack: int) -> Words:
    """Add the best choices that beat all the known ones: up to half as many again."""
    better = np.flatnonzero(scores > scores[known].max() + slack)
    ranked = better[np.argsort(-scores[better], kind="stable")]
    return np.append(known, ranked[: max(_FIRST_CHOICES, len(known)) // 2])


class Coherence(SerialSearch):
    def __init__(self) -> None:
        self._ours: _Mix | None = None  # over the problem's tests
        self._theirs: _Mix | None = None  # over demands: 2·row + answer
        self._tests = self._demands = np.empty(0, np.int64)
        self._game = Game()
        self._stuck = self._approximated = False

    @property
    def _bounds(self) -> Bounds:
        upper = self._theirs.value if self._theirs else Fraction(1, 2)
        return Bounds.of(self._ours.value if self._ours else 0, upper)

    @property
    def done(self) -> bool:
        return self._stuck or (self._ours is not None and self._bounds.exact)

    @property
    def progress(self) -> float:
        return float(1 - 2 * (self._bounds.upper - self._bounds.lower))

    def figures(self) -> dict[str, Bounds]:
        return {"c": self._bounds}

    def step(self, workspace: Workspace, budget: Budget) -> None:
        table = workspace.table
        if self._ours is None:
            self._tests, self._demands = _spread(table.tests), _spread(2 * table.rows)
            # Both answers of one hypothesis can never each have more than half.
            self._try_demands(table, np.array([0, 1]), [1, 1])
            self._try_tests(table, self._tests[[0, -1]], [1, 1])
            return
        game_cells, cells = len(self._tests) * len(self._demands), table.rows * table.tests
        most_cells = min(_MOST_APPROXIMATED, workspace.spare_memory // _BYTES_APPROXIMATED)
        if game_cells >= _LARGE_GAME and cells <= most_cells and not self._approximated:
            every_test, self._approximated = np.arange(table.tests), True
            ours, theirs = approximate(
                columns(table, every_test), min(2000, _APPROXIMATION_WORK // cells)
            )
            self._try_tests(table, every_test, ours)
            self._try_demands(table, np.arange(2 * table.rows), theirs)
            return
        if game_cells * _BYTES_A_CELL > max(workspace.memory, _LEAST_MEMORY):
            self._stuck = True
            return
        answers = columns(table, self._tests)[:, self._demands >> 1].T
        payoff = answers == (self._demands & 1)[:, None]
        if (solutions := self._game.solve(payoff, workspace.kept)) is not None:
            self._stuck = not any(self._try(table, solution) for solution in solutions)

    def _try(self, table: Table, solution: Strategies) -> bool:
        """Take the bounds that it proves. Return whether the search has ended or the game grown."""
        by_demand = self._try_tests(table, self._tests, solution.columns)
        by_test = self._try_demands(table, self._demands, solution.rows)
        before = len(self._tests) + len(self._demands)
        self._demands = _with_better(self._demands, -by_demand, solution.slack)
        self._tests = _with_better(self._tests, by_test, solution.slack)
        return self.done or len(self._tests) + len(self._demands) > before

    def _try_tests(self, table: Table, tests: Words, weights: list[int]) -> NDArray[Any]:
        tests, weights = _support(tests, weights)
        answers, total = columns(table, tests), sum(weights)
        yes = _exact_scores(lambda limb: np.einsum("t,tr->r", limb, answers), weights)
        scores = np.stack([total - yes, yes], axis=1).ravel()
        value = Fraction(int(scores.min()), total)
        if self._ours is None or value > self._ours.value:
            self._ours = _Mix(test_numbers(table)[tests].tolist(), weights, value)
        return scores

    def _try_demands(self, table: Table, demands: Words, weights: list[int]) -> NDArray[Any]:
        demands, weights = _support(demands, weights)
        sign = 2 * (demands & 1) - 1
        scores = _exact_scores(
            lambda limb: weigh_tests(table, demands >> 1, sign * limb) + limb[sign < 0].sum(),
            weights,
        )
        value = Fraction(int(scores.max()), sum(weights))
        if self._theirs is None or value < self._theirs.value:
            self._theirs = _Mix(demands.tolist(), weights, value)
        return scores

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        ours, theirs = self._ours, self._theirs
        if not (ours and theirs):
            return

        def distribution() -> Document:
            pairs = zip(naming.tests(ours.choices), ours.chances(), strict=True)
            return {"distribution": [{"test": test, "chance": chance} for test, chance in pairs]}

        def dual() -> Document:
            return {
                "dual": [
                    {
                        "hypothesis": naming.problem.name(at >> 1),
                        "answer": bool(at & 1),
                        "chance": chance,
                    }
                    for at, chance in zip(theirs.choices, theirs.chances(), strict=True)
                ]
            }

        yield Witness("c", "lower", ours.value, distribution)
        yield Witness("c", "upper", theirs.value, dual)
