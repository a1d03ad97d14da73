"""Checks that a path or a tree identifies its hypotheses, and that GBS could take it."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.verify.table import Rows, Table, expect, truth, whole
from gbs_dist.work import Document


class _Space(NamedTuple):
    rows: Rows
    yes: NDArray[np.int32]  # for each test

    @classmethod
    def everything(cls, table: Table) -> _Space:
        return cls(np.arange(table.n), table.cells.sum(axis=0, dtype=np.int32))

    def ask(self, table: Table, name: str, greedy: bool = True) -> tuple[_Space, _Space, bool]:
        """The sides that answer no and yes, and whether this is the leftmost best test."""
        test, smaller = table.test(name), np.minimum(self.yes, len(self.rows) - self.yes)
        best = smaller.argmax()
        expect(smaller[test] > 0, f"{name!r} splits nothing where it is asked")
        expect(
            not greedy or smaller[test] == smaller[best],
            f"{name!r} is not a most even test where it is asked",
        )
        says = table.cells[self.rows, test]
        no, yes = self.rows[~says], self.rows[says]
        if len(no) < len(yes):  # counting only the smaller side keeps deep trees quick
            counts = table.yes_counts(no)
            return _Space(no, counts), _Space(yes, self.yes - counts), test == best
        counts = table.yes_counts(yes)
        return _Space(no, self.yes - counts), _Space(yes, counts), test == best


def follow(table: Table, path: list[Document]) -> Rows:
    """The hypotheses that are left at the end of a path."""
    space = _Space.everything(table)
    for step in path:
        no, yes, _ = space.ask(table, step["test"])
        as_even = np.isin(space.yes, (len(no.rows), len(yes.rows))).sum()
        expect(step["tied"] == as_even - 1, "a step has another number of ties")
        space = yes if truth(step["answer"]) else no
        expect(step["left"] == len(space.rows), "a step leaves another number of hypotheses")
    return space.rows


def path_depth(table: Table, witness: Document) -> Fraction:
    left = follow(table, witness["path"]).tolist()
    expect(left == [table.row(witness["hypothesis"])], "the path does not end at its hypothesis")
    return Fraction(len(witness["path"]))


class TreeFacts(NamedTuple):
    worst: Fraction
    average: Fraction
    is_leftmost: bool


def check_tree(table: Table, nodes: list[list[Any]], root: int | str, greedy: bool) -> TreeFacts:
    worst = total = 0
    is_leftmost, stack = True, [(root, _Space.everything(table), 0)]
    while stack:
        node, space, depth = stack.pop()
        if isinstance(node, str):
            expect(space.rows.tolist() == [table.row(node)], f"the leaf {node!r} is misplaced")
            worst, total = max(worst, depth), total + depth
            continue
        test, if_no, if_yes = nodes[whole(node, len(nodes))]
        no, yes, leftmost = space.ask(table, test, greedy)
        is_leftmost &= leftmost
        sides = [(if_no, no, depth + 1), (if_yes, yes, depth + 1)]
        stack += sorted(sides, key=lambda side: -len(side[1].rows))
    return TreeFacts(Fraction(worst), Fraction(total, table.n), is_leftmost)
