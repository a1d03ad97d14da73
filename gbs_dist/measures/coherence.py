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

import highspy
import numpy as np
from numpy.typing import NDArray

from gbs_dist.bounds import Bounds, rational_text
from gbs_dist.engine.jit import Words
from gbs_dist.engine.table import Table, columns, test_numbers, weigh_tests
from gbs_dist.measures.search import Naming, SerialSearch, Witness, Workspace
from gbs_dist.work import Budget, Document

_FIRST_CHOICES = 64
_ROUNDING = 1 << 40
_LIMB_BITS = 40  # sums of 2^22 limbs fit in a word
_PIVOT_CELLS = 100_000_000  # pivots times cells in one step
_BASIC, _LOWER = highspy.HighsBasisStatus.kBasic, highspy.HighsBasisStatus.kLower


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


def _even_weights(payoff: NDArray[np.bool_]) -> list[int] | None:
    """Weights on the columns of a square game under which all its rows score alike."""
    import flint  # noqa: PLC0415 (slow to import, and most games are settled without it)

    size = len(payoff)
    system = [[*row, -1] for row in payoff.astype(int).tolist()] + [[1] * size + [0]]
    try:
        solution = flint.fmpz_mat(system).solve(flint.fmpz_mat([[0]] * size + [[1]]))
    except ZeroDivisionError:
        return None
    return [int(weight) for weight in solution.numer_denom()[0].entries()[:size]]


class Coherence(SerialSearch):
    def __init__(self) -> None:
        self._ours: _Mix | None = None  # over the problem's tests
        self._theirs: _Mix | None = None  # over demands: 2·row + answer
        self._tests = self._demands = np.empty(0, np.int64)
        self._basis: tuple[list[Any], list[Any]] | None = None
        self._stuck = False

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
        answers = columns(table, self._tests)[:, self._demands >> 1].T
        payoff = answers == (self._demands & 1)[:, None]
        solution = self._solve(payoff, max(20, _PIVOT_CELLS // payoff.size))
        if solution is None:
            return
        if not self._try(
            table, *([int(chance * _ROUNDING) for chance in side] for side in solution)
        ):
            self._stuck = not self._try_exactly(table, payoff, *solution)

    def _try_exactly(self, table: Table, payoff: NDArray[np.bool_], *solution: Any) -> bool:
        """Return whether the exact solution gives the search more to do, or ends it."""
        small = [[Fraction(chance).limit_denominator(4096) for chance in side] for side in solution]
        scale = np.lcm.reduce(
            [chance.denominator for side in small for chance in side], dtype=object
        )
        if scale < _ROUNDING:
            self._try(
                table, *([int(chance * scale) for chance in side] for side in small), grow=False
            )
        if self.done:
            return True
        assert self._basis
        tests = np.flatnonzero([status == _BASIC.value for status in self._basis[0][1:]])
        demands = np.flatnonzero([status != _BASIC.value for status in self._basis[1][1:]])
        square = payoff[np.ix_(demands, tests)]
        if len(tests) != len(demands):
            return False
        weights = []
        for side, basic, game in ((self._tests, tests, square), (self._demands, demands, square.T)):
            by_place = dict(zip(basic.tolist(), _even_weights(game) or [], strict=False))
            weights.append([by_place.get(place, 0) for place in range(len(side))])
        grown = self._try(table, *weights, slack=0)
        return grown or self.done

    def _try(
        self,
        table: Table,
        ours: list[int],
        theirs: list[int],
        slack: float = 1e-8,
        grow: bool = True,
    ) -> bool:
        """Take the bounds that two mixes prove. Return whether better replies were added."""
        by_demand = self._try_tests(table, self._tests, ours)
        by_test = self._try_demands(table, self._demands, theirs)
        if not grow:
            return False
        demands = _better_replies(-by_demand, self._demands, int(slack * _ROUNDING))
        tests = _better_replies(by_test, self._tests, int(slack * _ROUNDING))
        self._tests, self._demands = (
            np.append(self._tests, tests),
            np.append(self._demands, demands),
        )
        if self._basis:
            self._basis[0].extend([_LOWER.value] * len(tests))
            self._basis[1].extend([_BASIC.value] * len(demands))
        return bool(len(tests) + len(demands))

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

    def _solve(
        self, payoff: NDArray[np.bool_], pivots: int
    ) -> tuple[list[float], list[float]] | None:
        """The chances of our tests and of the demands, or None if more pivots are needed."""
        solver = _game_solver(payoff)
        solver.setOptionValue("simplex_iteration_limit", pivots)
        if self._basis:
            basis = highspy.HighsBasis()
            basis.col_status, basis.row_status = (
                [highspy.HighsBasisStatus(status) for status in side] for side in self._basis
            )
            solver.setBasis(basis)
        solver.run()
        basis, status = solver.getBasis(), solver.getModelStatus()
        self._basis = [s.value for s in basis.col_status], [s.value for s in basis.row_status]
        if status != highspy.HighsModelStatus.kOptimal:
            self._stuck = status != highspy.HighsModelStatus.kIterationLimit
            return None
        solution = solver.getSolution()
        return solution.col_value[1:], solution.row_dual[1:]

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


def _better_replies(scores: NDArray[Any], known: Words, slack: int) -> Words:
    """The best choices that beat all the known ones: up to half as many again."""
    better = np.flatnonzero(scores > scores[known].max() + slack)
    ranked = better[np.argsort(-scores[better], kind="stable")]
    return ranked[: max(_FIRST_CHOICES // 2, len(known) // 2)]


def _game_solver(payoff: NDArray[np.bool_]) -> Any:
    """Maximise the value (column 0), with chances that add up to 1 (row 0) and meet each demand."""
    demands, tests = payoff.shape
    matrix = np.block(
        [
            [np.zeros((1, 1), np.int8), np.ones((1, tests), np.int8)],
            [np.full((demands, 1), -1, np.int8), payoff],
        ]
    )
    rows, places = np.nonzero(matrix)
    solver = highspy.Highs()
    for option, value in (("output_flag", False), ("presolve", "off"), ("solver", "simplex")):
        solver.setOptionValue(option, value)
    solver.addVars(tests + 1, np.append(-np.inf, np.zeros(tests)), np.full(tests + 1, np.inf))
    solver.changeColCost(0, -1)
    solver.addRows(
        demands + 1,
        np.append(1.0, np.zeros(demands)),
        np.append(1.0, np.full(demands, np.inf)),
        len(places),
        np.searchsorted(rows, np.arange(demands + 1)).astype(np.int32),
        places.astype(np.int32),
        matrix[rows, places].astype(float),
    )
    return solver
