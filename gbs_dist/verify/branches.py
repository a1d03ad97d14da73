"""Checks a branching certificate: that no subset of some rows splits worse than it states.

Take such a subset, whose best test has t rows on its smaller side. It has more than t / split
rows, and each test has a side with at most t of them. The tree for the cap t branches on those
sides and on single rows, so the subset reaches one leaf, whose weights show that it is too small.
A relaxed tree branches on sides only. It covers every t from its cap up, since a subset scaled by
cap / t also reaches a leaf, as fractional rows.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from gbs_dist.bounds import parse_rational
from gbs_dist.verify.table import Rows, Table, expect, truth, whole
from gbs_dist.work import Document

_BRANCH = -1


def differences(table: Table, rows: Rows, tests: list[str]) -> NDArray[np.bool_]:
    """For each test, the rows that answer otherwise than the first: its side 1."""
    expect(len(tests) <= table.tests, "it names more tests than there are")
    answers = table.cells[np.ix_(rows, np.array([table.test(name) for name in tests], np.intp))]
    return np.ascontiguousarray((answers != answers[0]).T)


def check_proof(sides: NDArray[np.bool_], proof: Document) -> Fraction:
    rows, split, trees = sides.shape[1], parse_rational(proof["split"]), proof["trees"]
    expect(0 < split <= (1 if rows == 1 else Fraction(1, 2)), "the split is out of range")
    least_size: dict[int, int] = {}  # by cap
    while (size := (len(least_size) + 1) // split + 1) <= rows:
        least_size[len(least_size) + 1] = size
    relaxed = truth(proof["last_is_relaxed"])
    expect(len(trees) >= (1 if relaxed else len(least_size)), "a cap has no tree")
    sides = np.stack([~sides, sides], axis=1).reshape(-1, rows)  # a line for each decision
    for cap, tree in enumerate(trees, 1):
        if relaxed and cap == len(trees):
            goals = (Fraction(size * cap, t) for t, size in least_size.items() if t >= cap)
            _check_tree(sides, iter(tree), cap, min(goals, default=Fraction(rows + 1)), True)
        else:
            _check_tree(sides, iter(tree), cap, Fraction(cap // split + 1), False)
    return split


def check_all_subsets(table: Table, witness: Document) -> Fraction:
    return check_proof(differences(table, np.arange(table.n), witness["tests"]), witness["proof"])


def _check_tree(
    sides: NDArray[np.bool_], words: Iterator[int], cap: int, goal: Fraction, relaxed: bool
) -> None:
    rows = sides.shape[1]
    capped: list[int] = []
    fixed: dict[int, int] = {}
    path: list[tuple[int, bool]] = []  # each decision, and whether it is the second of its pair

    def apply(decision: int, second: bool) -> None:
        path.append((decision, second))
        if decision >= 0:
            capped.append(whole(decision, len(sides)))
            return
        row = whole(~decision, 2 * rows) >> 1
        expect(not relaxed and row not in fixed, "a row is fixed where it may not be")
        fixed[row] = ~decision & 1

    while True:
        if (word := next(words)) == _BRANCH:
            apply(next(words), second=False)
            continue
        scale = whole(next(words), 1 << 40)
        weights = [
            (whole(next(words), len(capped)), whole(next(words), 1 << 62))
            for _ in range(whole(word, len(capped) + 1))
        ]
        total = sum(weight for _, weight in weights)
        expect(total < 1 << 62 and scale > 0, "the weights are out of range")
        gain = np.full(rows, scale, np.int64)
        for constraint, weight in weights:
            gain -= np.int64(weight) * sides[capped[constraint]]
        bound = cap * total + int(np.maximum(gain, 0).sum())
        bound += sum(
            int(gain[row]) * value - max(0, int(gain[row])) for row, value in fixed.items()
        )
        expect(
            bound * goal.denominator < goal.numerator * scale,
            f"a leaf for cap {cap} proves too little",
        )
        second = True
        while second and path:
            decision, second = path.pop()
            capped.pop() if decision >= 0 else fixed.pop(~decision >> 1)
        if second:
            expect(next(words, None) is None, "a tree goes on past its last leaf")
            return
        apply(decision ^ 1, second=True)
