"""k: the least step size at which the tests are connected. It is a bottleneck spanning tree."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gbs_dist.bounds import Bounds
from gbs_dist.engine.graphs.connection import Connection, Reach
from gbs_dist.engine.table import test_numbers
from gbs_dist.measures.search import Naming, Witness, Workspace
from gbs_dist.measures.serial import SerialSearch, new_key
from gbs_dist.problem import Problem
from gbs_dist.work import Budget, Document

_MOST_TRAVELLING = 20_000  # tests
MOST_NAMED = 300_000  # tests or edges in a certificate. A longer one is left out


class HeldWalk:
    """A walk travels with its search, unless it is so large that it must stay in the workspace."""

    def __init__(self) -> None:
        self._small: Connection | None = None
        self._key = b""

    def find(self, workspace: Workspace) -> Connection | None:
        return self._small or workspace.kept.get(self._key)

    def begin(self, workspace: Workspace, both_ways: bool) -> Connection:
        walk = Connection(workspace.table.tests, both_ways)
        if workspace.table.tests <= _MOST_TRAVELLING:
            self._small = walk
        else:
            self._key = new_key()
            workspace.kept[self._key] = walk
        return walk

    def end(self, workspace: Workspace) -> None:
        self._small = None
        workspace.kept.pop(self._key, None)


class Bottleneck:
    """The least cost at which edges connect all tests. `cost` rises to it, proven by `cut`."""

    def __init__(self, both_ways: bool, cost: int) -> None:
        self.cost, self.cut = cost, np.empty(0, np.int64)
        self.edges: NDArray[np.int32] | None = None  # once connected
        self._both_ways, self._walk, self.progress = both_ways, HeldWalk(), 0.0

    def step(self, workspace: Workspace, work: int) -> None:
        table = workspace.table
        walk = self._walk.find(workspace) or self._walk.begin(workspace, self._both_ways)
        reach, self.progress = walk.advance(table, self.cost, work), walk.progress
        if reach is Reach.OFFERED:
            self.cost, self.cut = walk.offer[2], test_numbers(table)[walk.component]
            walk.accept()
        elif reach is Reach.CONNECTED:
            self.edges = test_numbers(table)[walk.edges].astype(np.int32)
            self._walk.end(workspace)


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
        self._bottleneck.step(workspace, budget.quantum)

    def figures(self) -> dict[str, Bounds]:
        least = self._bottleneck.cost
        return {"k": Bounds.of(least, least if self.done else self._n)}

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        k, cut, edges = self._bottleneck.cost, self._bottleneck.cut, self._bottleneck.edges
        if 0 < len(cut) <= MOST_NAMED:
            yield Witness("k", "lower", k, lambda: {"cut": naming.tests(cut.tolist())}, large=True)
        if edges is None or len(edges) > MOST_NAMED:
            return

        def spanning_tree() -> Document:
            # The edges that first reached each test. The walk started from test 0.
            targets, first = np.unique(edges[:, 1], return_index=True)
            tree = edges[np.sort(first[targets != 0])]
            return {"spanning_tree": [naming.tests(edge) for edge in tree.tolist()]}

        yield Witness("k", "upper", k, spanning_tree, large=True)
