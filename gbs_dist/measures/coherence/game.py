"""A zero-sum game with payoffs 0 and 1, solved by HiGHS as it grows. We pick the column."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple

import highspy
import numpy as np
from numpy.typing import NDArray

_Payoff = NDArray[np.bool_]
_ROUNDING = 1 << 40
_SIMPLE_DENOMINATOR = 4096
_PIVOT_CELLS = 100_000_000  # pivots times cells in one call
_BASIC, _LOWER = highspy.HighsBasisStatus.kBasic.value, highspy.HighsBasisStatus.kLower.value


class Strategies(NamedTuple):
    """Weights in proportion to chances. They are a guess, for the caller to check."""

    columns: list[int]
    rows: list[int]
    slack: int = 0  # differences in score this small are rounding


class Game:
    """Keeps the basis from call to call. Rows and columns may only be added at the end."""

    def __init__(self) -> None:
        self._columns: list[int] = []
        self._rows: list[int] = []
        self._calls = 0

    def _resume(self, payoff: _Payoff) -> Any:
        solver = _solver(payoff)
        solver.setOptionValue("simplex_iteration_limit", max(200, _PIVOT_CELLS // payoff.size))
        if self._rows:
            basis, (rows, columns) = highspy.HighsBasis(), payoff.shape
            basis.col_status = _statuses(self._columns, 1 + columns, _LOWER)
            basis.row_status = _statuses(self._rows, 1 + rows, _BASIC)
            solver.setBasis(basis)
        return solver

    def solve(self, payoff: _Payoff, kept: dict[object, Any]) -> Iterator[Strategies] | None:
        """Ever more exact solutions, or None if it takes another call to get there.

        The solver stays in `kept`, since building it can take longer than a call's pivots.
        """
        state, solver = kept.get(Game, (None, None))
        if state != (payoff.shape, self._calls):
            solver = self._resume(payoff)
        self._calls += 1
        kept[Game] = (payoff.shape, self._calls), solver
        solver.run()
        basis, status = solver.getBasis(), solver.getModelStatus()
        self._columns = [one.value for one in basis.col_status]
        self._rows = [one.value for one in basis.row_status]
        if status == highspy.HighsModelStatus.kIterationLimit:
            return None
        if status != highspy.HighsModelStatus.kOptimal:
            return iter(())
        solution = solver.getSolution()
        return self._refinements(payoff, solution.col_value[1:], solution.row_dual[1:])

    def _refinements(
        self, payoff: _Payoff, ours: list[float], theirs: list[float]
    ) -> Iterator[Strategies]:
        def scaled(scale: int, slack: int) -> Strategies:
            columns, rows = ([round(chance * scale) for chance in side] for side in (ours, theirs))
            return Strategies(columns, rows, slack)

        yield scaled(_ROUNDING, _ROUNDING >> 26)
        simple = (Fraction(one).limit_denominator(_SIMPLE_DENOMINATOR) for one in {*ours, *theirs})
        if (scale := lcm(*(one.denominator for one in simple))) <= _SIMPLE_DENOMINATOR**2:
            yield scaled(scale, scale)
        columns, rows = np.array(self._columns[1:]) == _BASIC, np.array(self._rows[1:]) != _BASIC
        if columns.sum() == rows.sum():
            square = payoff[np.ix_(rows, columns)]
            yield Strategies(_even_weights(square, columns), _even_weights(square.T, rows))


def _statuses(known: list[int], count: int, new: int) -> list[Any]:
    return [highspy.HighsBasisStatus(one) for one in known + [new] * (count - len(known))]


def _even_weights(square: _Payoff, places: NDArray[np.bool_]) -> list[int]:
    """Exact weights on the columns under which all rows score alike, spread over `places`."""
    import flint  # noqa: PLC0415 (slow to import, and most games are settled without it)

    size, weights = len(square), np.zeros(len(places), object)
    system = flint.fmpz_mat(
        [[*row, -1] for row in square.astype(int).tolist()] + [[1] * size + [0]]
    )
    with suppress(ZeroDivisionError):
        numerators, _ = system.solve(flint.fmpz_mat([[0]] * size + [[1]])).numer_denom()
        weights[places] = [int(weight) for weight in numerators.entries()[:size]]
    return list(weights)


def _solver(payoff: _Payoff) -> Any:
    """Maximise the value (column 0), under chances that add up to 1 (row 0) and reach it."""
    rows, columns = payoff.shape
    matrix = np.zeros((rows + 1, columns + 1), np.int8)
    matrix[0, 1:], matrix[1:, 0], matrix[1:, 1:] = 1, -1, payoff
    lines, places = np.nonzero(matrix)
    solver = highspy.Highs()
    for option, value in (("output_flag", False), ("presolve", "off"), ("solver", "simplex")):
        solver.setOptionValue(option, value)
    solver.addVars(columns + 1, np.append(-np.inf, np.zeros(columns)), np.full(columns + 1, np.inf))
    solver.changeColCost(0, -1)
    solver.addRows(
        rows + 1,
        np.append(1.0, np.zeros(rows)),
        np.append(1.0, np.full(rows, np.inf)),
        len(places),
        np.searchsorted(lines, np.arange(rows + 1)).astype(np.int32),
        places.astype(np.int32),
        matrix[lines, places].astype(float),
    )
    return solver
