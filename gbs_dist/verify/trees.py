"""Checks that a path or a tree ends where the search ends, and that GBS could take it."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.rules import YES_NO
from gbs_dist.verify.table import Numbers, RefusedError, Rows, Table, expect, truth, whole
from gbs_dist.work import Document

_TOP = -1  # the parent of the root
_NO_ROWS = np.empty(0, np.intp)


class _Space(NamedTuple):
    rows: Rows
    weight: int
    column_weights: Numbers

    @classmethod
    def everything(cls, table: Table) -> _Space:
        return cls(np.arange(table.n), table.weight, table.column_weights(np.arange(table.n)))

    def ask(self, table: Table, test: int, greedy: bool) -> tuple[dict[str, _Space], NDArray[Any]]:
        """What each answer that occurs leaves, the fewest first; and which tests GBS may ask."""
        ruled_out = table.ruled_out(self.column_weights, self.weight)
        ties = table.ties(ruled_out, table.costs, self.weight)
        if not ruled_out[test] or (greedy and not ties[test]) or table.have_one_label(self.rows):
            raise RefusedError(
                f"{table.test_names[test]!r} {self._why_not(table, ruled_out[test])}"
            )
        left, rest = {}, self.column_weights
        *fewer, (last, most) = sorted(table.parts(self.rows, test), key=lambda one: len(one[1]))
        for answer, rows in fewer:
            left[answer] = _Space(rows, table.weigh(rows), sums := table.column_weights(rows))
            rest = rest - sums
        if table.is_open:  # otherwise the largest part needs no count, which keeps deep trees quick
            rest = table.column_weights(most)
        return left | {last: _Space(most, table.weigh(most), rest)}, ties

    def _why_not(self, table: Table, ruled_out: int) -> str:
        if table.have_one_label(self.rows):
            return "is asked after the search has ended"
        return "is not a test that GBS may ask there" if ruled_out else "splits nothing there"

    def is_end(self, table: Table) -> bool:
        if table.have_one_label(self.rows):
            return True
        return not table.ruled_out(self.column_weights, self.weight).any()


def _follow(table: Table, path: list[Document]) -> _Space:
    space = _Space.everything(table)
    for step in path:
        left, ties = space.ask(table, table.test(step["test"]), greedy=True)
        expect(step["tied"] == np.count_nonzero(ties) - 1, "a step has another number of ties")
        answer = YES_NO[truth(step["answer"])] if table.is_plain else step["answer"]
        expect(answer in left, f"the answer {answer!r} does not occur")
        space = left[answer]
        expect(step["left"] == len(space.rows), "a step leaves another number of hypotheses")
    return space


def path_split(table: Table, witness: Document) -> Fraction:
    return table.split(_follow(table, witness["path"]).rows)


def path_depth(table: Table, witness: Document) -> Fraction:
    end = _follow(table, witness["path"])
    is_there = end.is_end(table) and table.row(witness["hypothesis"]) in end.rows
    expect(is_there, "the path does not end at its hypothesis")
    tests = [table.test(step["test"]) for step in witness["path"]]
    return int(table.costs[tests].sum()) * table.cost_unit


class TreeFacts(NamedTuple):
    worst: Fraction
    average: Fraction  # with each row at its deepest leaf
    is_leftmost: bool


def _branches(table: Table, node: list[Any]) -> tuple[str, dict[str, Any]]:
    """A node's test, and its child for each answer."""
    if table.is_plain:
        test, if_no, if_yes = node
        return test, {"no": if_no, "yes": if_yes}
    test, children = node
    return test, children


def check_tree(table: Table, nodes: list[list[Any]], root: Any, greedy: bool) -> TreeFacts:
    """Each node is checked once, however many paths lead to it. Its leaves tell its rows."""
    met: dict[int, Rows] = {}
    edges: list[tuple[int, int, int, int]] = []  # the rows at a node, the node, its cost, a child
    leaves: list[tuple[int, int, Rows]] = []  # a node, its cost, and the rows of a leaf below it
    is_leftmost, stack = True, [(_TOP, table.n + 1, 0, root, _Space.everything(table))]
    while stack:
        parent, size, cost, node, space = stack.pop()
        if isinstance(node, str if table.is_plain else list):
            names: Any = [node] if table.is_plain else node
            is_there = sorted(map(table.row, names)) == space.rows.tolist()
            if not (is_there and space.is_end(table)):
                raise RefusedError(f"the leaf {node!r:.80} is misplaced")
            leaves.append((parent, cost, space.rows))
            continue
        edges.append((size, parent, cost, whole(node, len(nodes))))
        if node in met:
            expect(np.array_equal(met[node], space.rows), "a node is reached with different rows")
            continue
        met[node] = space.rows if table.is_open else _NO_ROWS  # only open cells let paths meet
        name, children = _branches(table, nodes[node])
        left, ties = space.ask(table, test := table.test(name), greedy)
        expect(children.keys() == left.keys(), "a node's answers are not those that occur")
        is_leftmost = is_leftmost and ties.argmax() == test
        below = node, len(space.rows), int(table.costs[test])
        stack += [(*below, children[answer], left[answer]) for answer in reversed(left)]
    depths, deepest = {_TOP: 0}, np.zeros(table.n, np.int64)
    for _, parent, cost, node in sorted(edges, reverse=True):  # a parent has more rows
        depths[node] = max(depths.get(node, 0), depths[parent] + cost)
    sizes = [len(rows) for *_, rows in leaves]
    at_leaves = np.repeat([depths[parent] + cost for parent, cost, _ in leaves], sizes)
    np.maximum.at(deepest, np.concatenate([rows for *_, rows in leaves]), at_leaves)
    average = Fraction(int(deepest @ table.weights), table.weight)
    return TreeFacts(
        int(deepest.max()) * table.cost_unit, average * table.cost_unit, bool(is_leftmost)
    )
