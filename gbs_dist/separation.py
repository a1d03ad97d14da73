"""Which hypotheses can be told apart for certain: in some test, their cells share no answer."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.problem import Problem
from gbs_dist.rules import Rule

MAX_LISTED = 1000
_TESTS_AT_A_TIME = 32


class Separation(NamedTuple):
    inseparable: list[tuple[int, int]]  # the first of the pairs with different labels that cannot
    pairs: int  # how many there are
    apart: NDArray[np.bool_]  # some rows that hold no such pair


def label_numbers(problem: Problem) -> NDArray[np.int64]:
    """Equal for the hypotheses that have the same labels."""
    if problem.labels is None:
        return np.arange(problem.n)
    numbers: dict[tuple[str, ...], int] = {}
    return np.array([numbers.setdefault(one, len(numbers)) for one in problem.labels])


@lru_cache(maxsize=1)
def separation_of(problem: Problem) -> Separation:
    apart, listed = np.ones(problem.n, bool), list[tuple[int, int]]()
    if Rule.OPEN_CELLS not in problem.rules:
        return Separation(listed, 0, apart)
    cells, labels, starts = problem.table, label_numbers(problem), problem.first_columns
    kept, rivals = np.packbits(cells.T, axis=1), np.zeros(problem.n, np.int64)
    # Rows with few open cells come first, since they exclude few others.
    for row in np.argsort(cells.sum(axis=1), kind="stable").tolist():
        others = _never_ruled_out(cells[row], kept, starts, problem.n)
        others = others[labels[others] != labels[row]]
        apart[others] &= ~apart[row]
        rivals[row] = (others > row).sum()
    for row in np.flatnonzero(rivals).tolist():
        if len(listed) < MAX_LISTED:
            others = _never_ruled_out(cells[row], kept, starts, problem.n).tolist()
            listed += [(row, one) for one in others if one > row and labels[one] != labels[row]]
    return Separation(listed[:MAX_LISTED], int(rivals.sum()), apart)


def _never_ruled_out(
    row: NDArray[np.bool_], kept: NDArray[np.uint8], starts: NDArray[np.int64], n: int
) -> NDArray[np.int64]:
    """The rows that share an answer with this one in every test. `kept` has each answer's rows."""
    left = np.full(kept.shape[1], 255, np.uint8)
    for first in range(0, len(starts) - 1, _TESTS_AT_A_TIME):
        some = starts[first : first + _TESTS_AT_A_TIME + 1]
        columns = some[0] + np.flatnonzero(row[some[0] : some[-1]])
        by_test = np.bitwise_or.reduceat(kept[columns], np.searchsorted(columns, some[:-1]))
        left &= np.bitwise_and.reduce(by_test)
        if np.bitwise_count(left).sum() == 1:
            break
    return np.flatnonzero(np.unpackbits(left, count=n))
