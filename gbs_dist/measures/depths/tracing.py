"""The searches that find single trees: the leftmost, and those that attain figures."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gbs_dist.engine.trees.engine import TreeEngine
from gbs_dist.engine.trees.extremes import Aim, Extremes
from gbs_dist.engine.trees.opening import Values
from gbs_dist.engine.trees.window import ANY_DEPTH
from gbs_dist.measures.depths import POLICIES
from gbs_dist.measures.depths.exact import OnePass
from gbs_dist.measures.depths.known import REACHED, WINDOWS, Known, figure_of
from gbs_dist.measures.depths.shared_entries import News
from gbs_dist.measures.depths.tree import Tree
from gbs_dist.measures.depths.witnesses import whole_tree
from gbs_dist.measures.search import Naming, Purpose, Search, Workspace
from gbs_dist.measures.serial import StepwiseSearch
from gbs_dist.work import Document, Request

_AIMS = {
    "worst_max": Aim.WORST_MAX,
    "worst_min": Aim.WORST_MIN,
    "average_max": Aim.TOTAL_MAX,
    "average_min": Aim.TOTAL_MIN,
    REACHED: Aim.LEAST_SPLIT,
    "optimal_worst": Aim.WORST_MIN,
    "optimal_average": Aim.TOTAL_MIN,
}


def finishing(engine: TreeEngine, quantum: int) -> Iterator[None]:
    while not engine.advance(work=quantum):
        yield None


@dataclass(frozen=True)
class Trace:
    """The task of tracing a tree as good as `found`. With `limit`, one that is better than that."""

    values: Values
    found: int = 0
    limit: int | None = None
    room: int = ANY_DEPTH

    def steps(self, workspace: Workspace, quantum: int) -> Iterator[Tree | None]:
        engine, found = workspace.engine.sibling(), self.found
        rows = np.arange(workspace.problem.n)
        if self.limit is not None:
            engine.start(self.values, rows, self.limit, room=self.room)
            yield from finishing(engine, quantum)
            if (found := engine.solved().value.found) >= self.limit:
                return
        engine.start_trace(self.values, rows, found, self.room)
        yield from finishing(engine, quantum)
        yield Tree(engine.traced(), getattr(self.values, "is_greedy", True))


class TreeTasks(StepwiseSearch):
    def __init__(self, known: Known) -> None:
        self._known = known

    def news(self, request: Request) -> News:
        return self._known.news(request)

    def save(self, naming: Naming) -> Document | None:
        trees = dict.fromkeys(self._known.trees.values())
        return {"trees": [tree.save() for tree in trees if tree is not self._known.first]}

    def resumed(self, saved: Document) -> Search:
        for tree in saved["trees"]:
            self._known.offer(Tree.resumed(tree))
        return self


class FirstTree(TreeTasks):
    """The one tree in which ties go to the leftmost test."""

    @property
    def share(self) -> float:
        return 16  # it is cheap, and the other depth searches wait for it

    def next_task(self) -> Trace | None:
        return None if self._known.first else Trace(Extremes())

    def note(self, tree: Tree) -> None:
        self._known.first = tree
        self._known.offer(tree)

    def save(self, naming: Naming) -> Document | None:
        return self._known.first.save() if self._known.first else None

    def resumed(self, saved: Document) -> Search:
        if "nodes" in saved:
            self.note(Tree.resumed(saved))
        return self


class BestTrees(TreeTasks):
    """Trees for the figures that a search has found, and that no tree at hand attains."""

    purpose = Purpose.WITNESSES

    def __init__(self, known: Known, one_pass: OnePass | None) -> None:
        super().__init__(known)
        self._one_pass = one_pass

    def next_task(self) -> Trace | None:
        known, passed = self._known, self._one_pass
        for name in known.wanted if known.first else ():
            if (found := known.found[name]) < known.shown[name]:
                aim = _AIMS[name]
                if passed and any(
                    passed.attained.get(one) == found for one in _AIMS if _AIMS[one] == aim
                ):
                    return Trace(passed.values._replace(aim=aim.value))
                return Trace(WINDOWS[name], found)
        return None

    def note(self, tree: Tree) -> None:
        self._known.offer(tree)

    def ended(self, noted: bool) -> None:
        if self.next_task() == self.task:
            raise ArithmeticError("no tree attains the figure that was found")


class RefinedTree(TreeTasks):
    """Among the trees that attain one figure, one that is best by the other depth too.

    For the greatest figures, that is the one with the most of both.
    """

    purpose = Purpose.WITNESSES

    def __init__(self, known: Known) -> None:
        super().__init__(known)
        (self._name,) = known.wanted
        self._worst, self._average = next(one[1:] for one in POLICIES.values() if self._name in one)
        self._settled = False

    def next_task(self) -> Trace | None:
        known = self._known
        if (
            self._settled
            or self._name not in known.trees
            or known.shown[self._name] > known.bound[self._name]
        ):
            return None
        tree, window = known.trees[self._name], WINDOWS[self._average]
        worst, total = figure_of(tree, self._worst), figure_of(tree, self._average)
        if self._name == self._worst:
            return Trace(window, limit=total, room=worst)
        return Trace(window, limit=total + 1, room=worst - 1)

    def note(self, tree: Tree) -> None:
        self._known.trees[self._name] = tree

    def ended(self, noted: bool) -> None:
        self._settled = not noted or self._name == self._worst


class RandomTree(TreeTasks):
    """GBS's tree where each tie is broken by chance. It is a witness of no figure."""

    purpose = Purpose.WITNESSES

    def __init__(self, known: Known, seed: int) -> None:
        super().__init__(known)
        self._trace = Trace(Extremes(aim=Aim.RANDOM.value, seed=seed))
        self._tree: Tree | None = None

    def next_task(self) -> Trace | None:
        return None if self._tree else self._trace

    def note(self, tree: Tree) -> None:
        self._tree = tree

    def exhibits(self, naming: Naming) -> Document:
        return {"random": whole_tree(self._tree, naming)} if self._tree else {}
