"""k: the least step size at which the tests are connected. It is a bottleneck spanning tree."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from gbs_dist.bounds import Bounds
from gbs_dist.engine.connection import Connection, Reach
from gbs_dist.engine.jit import Words
from gbs_dist.engine.table import Table, test_numbers
from gbs_dist.measures.search import Naming, SerialSearch, Witness, Workspace
from gbs_dist.problem import Problem
from gbs_dist.work import Budget, Document


class Bottleneck:
    """The least cost at which edges connect all tests. `cost` rises to it, proven by `cut`."""

    def __init__(self, both_ways: bool, cost: int) -> None:
        self.cost, self.cut = cost, np.empty(0, np.int64)
        self.edges: Words | None = None  # once connected
        self._both_ways = both_ways
        self._walk: Connection | None = None

    @property
    def progress(self) -> float:
        return self._walk.progress if self._walk else float(self.edges is not None)

    def step(self, table: Table, work: int) -> None:
        walk = self._walk = self._walk or Connection(table.tests, self._both_ways)
        reach = walk.advance(table, self.cost, work)
        if reach is Reach.OFFERED:
            self.cost, self.cut = walk.offer[2], test_numbers(table)[walk.component]
            walk.accept()
        elif reach is Reach.CONNECTED:
            self.edges, self._walk = test_numbers(table)[walk.edges], None


class Neighborly(SerialSearch):
    def __init__(self, problem: Problem) -> None:
        self._n, self._bottleneck = problem.n, Bottleneck(both_ways=True, cost=0)

    @property
    def done(self) -> bool:
        return self._bottleneck.edges is not None

    @property
    def progress(self) -> float:
        return self._bottleneck.progress

    def step(self, workspace: Workspace, budget: Budget) -> None:
        self._bottleneck.step(workspace.table, budget.quantum)

    def figures(self) -> dict[str, Bounds]:
        least = self._bottleneck.cost
        return {"k": Bounds.of(least, least if self.done else self._n)}

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        k, cut, edges = self._bottleneck.cost, self._bottleneck.cut, self._bottleneck.edges
        if len(cut):
            yield Witness("k", "lower", k, lambda: {"cut": naming.tests(cut.tolist())}, large=True)
        if edges is None:
            return

        def spanning_tree() -> Document:
            # The edges that first reached each test. The walk started from test 0.
            targets, first = np.unique(edges[:, 1], return_index=True)
            tree = edges[np.sort(first[targets != 0])]
            return {"spanning_tree": [naming.tests(edge) for edge in tree.tolist()]}

        yield Witness("k", "upper", k, spanning_tree, large=True)
