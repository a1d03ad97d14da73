"""optimal_worst and optimal_average: the least over all decision trees.

The reducer holds the top of the branch and bound. A shard asks whether a set costs less than a
limit. One that outruns its turn comes back with its remaining tests, whose sides become sets of
their own. Limits only ever fall, so a set that has answered is never asked again.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

import numpy as np

from gbs_dist.bounds import Bounds
from gbs_dist.engine.jit import Words
from gbs_dist.engine.optimal_search import (
    NO_TREE,
    TOTAL,
    WORST,
    combine,
    is_answered,
    least_cost,
    limit_of_side,
)
from gbs_dist.engine.optimiser import Optimiser, Options
from gbs_dist.measures.depth_bounds import Range
from gbs_dist.measures.search import Naming, Search, Witness, Workspace
from gbs_dist.problem import Problem
from gbs_dist.work import Budget, Document, Taker

KINDS = {"optimal_worst": WORST, "optimal_average": TOTAL}
_MOST_QUESTIONS = 16


@dataclass(eq=False)
class _Set:
    rows: Words
    lower: int
    upper: int = NO_TREE
    out: bool = False
    options: Options | None = None  # its `tests` are those whose sides are not yet in `sides`
    sides: list[tuple[int, _Set, _Set]] = field(default_factory=list)  # with their test
    tests: int = 0  # how many it had at first


class _Answer(NamedTuple):
    lower: int
    upper: int
    options: Options | None


@dataclass
class _Questions:
    kind: int
    asked: list[tuple[int, Words, int]]  # a number, the rows and the limit

    def run(self, workspace: Workspace, budget: Budget) -> list[_Answer]:
        optimiser, answers = Optimiser(workspace.engine, self.kind), list[_Answer]()
        for _, rows, limit in self.asked:
            optimiser.start(rows, limit)
            while not (done := optimiser.advance(budget.quantum)) and not budget.spent:
                pass
            # One that had only the end of a turn may be quick, so it is simply asked again.
            if done or not answers:
                answers.append(_Answer(*optimiser.bounds(), None if done else optimiser.options()))
            if budget.spent:
                break
        return answers


class Optimal(Search):
    def __init__(self, problem: Problem, measure: str) -> None:
        self._problem, self._measure, self._kind = problem, measure, KINDS[measure]
        self._unit = problem.n if self._kind == TOTAL else 1
        self._root = _Set(np.arange(problem.n), least_cost(self._kind, problem.n, problem.n))
        self._out: dict[int, _Set] = {}

    def offer(self, figure: Fraction) -> None:
        """Take a known tree's figure as the one to beat. The search waits for the first."""
        if figure * self._unit < self._root.upper:
            self._root.upper = int(figure * self._unit)
            self._tidy()

    @property
    def done(self) -> bool:
        return self._root.lower >= self._root.upper

    @property
    def progress(self) -> float:
        node, share, done = self._root, 1.0, 0.0
        while node.options and node.sides:
            share /= max(1, node.tests)
            done += share * (node.tests - len(node.options.tests) - len(node.sides))
            node = max(node.sides[0][1:], key=lambda side: bool(side.options))
        return 1 if self.done else done

    def figures(self) -> dict[str, Bounds]:
        high = Range.unsearched(self._problem.n, self._problem.tests).high
        upper = min(self._root.upper, high.total_max if self._kind == TOTAL else high.worst_max)
        return {
            self._measure: Bounds(
                Fraction(self._root.lower, self._unit), Fraction(upper, self._unit)
            )
        }

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        return iter(())  # its tree is traced afterwards, by a search of its own

    def take(self, taker: Taker) -> _Questions | None:
        if self._root.upper == NO_TREE:
            return None
        asked = list(islice(self._wanted(), 1 if taker.idle > 1 else _MOST_QUESTIONS))
        for node, _ in asked:
            node.out, self._out[id(node)] = True, node
        questions = [(id(node), node.rows, limit) for node, limit in asked]
        return _Questions(self._kind, questions) if asked else None

    def _wanted(self) -> Iterator[tuple[_Set, int]]:
        """The sets to ask next, in the order of a search on one core."""
        stack: list[Iterator[tuple[_Set, int]]] = [iter([(self._root, self._root.upper)])]
        while stack:
            if (found := next(stack[-1], None)) is None:
                stack.pop()
            elif found[0].options:
                stack.append(self._open_sides(found[0], min(found[1], found[0].upper)))
            elif not found[0].out:
                yield found

    def _open_sides(self, node: _Set, target: int) -> Iterator[tuple[_Set, int]]:
        """For each test that may beat the target, its first side that has not answered."""
        kind, size, at = self._kind, len(node.rows), 0
        while at < len(node.sides) or self._add_sides(node):
            _, small, large = node.sides[at]
            at += 1
            if combine(kind, size, small.lower, large.lower) < target:
                for side, other in ((small, large), (large, small)):
                    limit = limit_of_side(kind, size, target, other.lower)
                    if not is_answered(kind, side.lower, side.upper, limit):
                        yield side, limit
                        break

    def _add_sides(self, node: _Set) -> bool:
        assert node.options
        if not len(node.options.tests):
            return False
        test, smaller = int(node.options.tests[0]), node.options.smaller
        node.options = node.options._replace(tests=node.options.tests[1:])
        halves = sorted(self._problem.divide(node.rows, test), key=len)
        small, large = (_Set(rows, least_cost(self._kind, len(rows), smaller)) for rows in halves)
        node.sides.append((test, small, large))
        return True

    def fold(self, shard: _Questions, answer: list[_Answer]) -> None:
        nodes = [self._out.pop(number) for number, _, _ in shard.asked]
        for node in nodes:
            node.out = False
        for node, (lower, upper, options) in zip(nodes, answer, strict=False):
            node.lower, node.upper = max(node.lower, lower), min(node.upper, upper)
            node.options, node.tests = options, len(options.tests) if options else 0
        self._tidy()

    def _tidy(self) -> None:
        """Carry bounds up and limits down, until each unanswered set has a next step."""
        changed = True
        while changed:
            nodes = [(self._root, self._root.upper)]
            for node, limit in nodes:
                target, size = min(limit, node.upper), len(node.rows)
                pairs = (
                    pair for _, a, b in node.sides for pair in ((a, b), (b, a)) if pair[0].options
                )
                nodes += [
                    (side, limit_of_side(self._kind, size, target, other.lower))
                    for side, other in pairs
                ]
            changed = any([self._prune(node, limit) for node, limit in reversed(nodes)])  # noqa: C419

    def _prune(self, node: _Set, limit: int) -> bool:
        """Drop the tests that are ruled out, and return whether the set's bounds moved."""
        before, size = (node.lower, node.upper), len(node.rows)
        for _, a, b in node.sides:
            node.upper = min(node.upper, combine(self._kind, size, a.upper, b.upper))
        while node.options:
            target, floor = min(limit, node.upper), node.options.floor
            bounds = [combine(self._kind, size, a.lower, b.lower) for _, a, b in node.sides]
            floor = min([floor, *(bound for bound in bounds if bound >= target)])
            node.options = node.options._replace(floor=floor)
            node.sides = [
                sides for sides, bound in zip(node.sides, bounds, strict=True) if bound < target
            ]
            if not len(node.options.tests):
                node.lower = max(node.lower, min(floor, node.upper, *bounds))
            if node.sides or not self._add_sides(node):
                break
        return before != (node.lower, node.upper)

    def save(self, naming: Naming) -> Document:
        """The sets, parents first. The two sides of a test follow each other."""
        nodes, saved = [(self._root, -1, -1)], list[Document]()
        for node, parent, test in nodes:
            one: Document = {
                "parent": parent,
                "test": test,
                "lower": node.lower,
                "upper": node.upper,
            }
            if node.options:
                smaller, floor, tests = node.options
                one |= {"smaller": smaller, "floor": floor, "tests": tests.tolist()}
                nodes += [(side, len(saved), by) for by, *sides in node.sides for side in sides]
            saved.append(one)
        return {"sets": saved}

    def resumed(self, saved: Document) -> Search:
        nodes: list[_Set] = []
        for at, one in enumerate(saved["sets"]):
            node = self._root
            if at:
                parent = nodes[one["parent"]]
                rows = sorted(self._problem.divide(parent.rows, one["test"]), key=len)[1 - at % 2]
                node = _Set(rows, 0)
                parent.sides += [(one["test"], nodes[-1], node)] * (1 - at % 2)
            node.lower, node.upper = one["lower"], one["upper"]
            if "tests" in one:
                node.options = Options(
                    one["smaller"], one["floor"], np.array(one["tests"], np.int64)
                )
                node.tests = len(one["tests"])
            nodes.append(node)
        self._tidy()
        return self
