"""Good trees, found early: a subtree is grown again, and kept unless that makes it worse."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gbs_dist.engine.jit import Words
from gbs_dist.engine.trees.engine import TreeEngine
from gbs_dist.engine.trees.extremes import Aim, Extremes
from gbs_dist.engine.trees.state import DEPTH, LEAF, LEVEL, MASS, TEST
from gbs_dist.engine.trees.window import Window
from gbs_dist.measures.depths.known import WINDOWS, Known, figure_of
from gbs_dist.measures.depths.tracing import TreeTasks, finishing
from gbs_dist.measures.depths.tree import Tree
from gbs_dist.measures.search import Purpose, Workspace

_TRIES = 200  # in one task, which then starts again from the best trees of all searches
_SEARCH_WORK = 100_000  # times a heavy-tailed factor, so that large subtrees get a turn too


def _badness(nodes: Words, window: Window) -> tuple[float, ...]:
    """For a worst depth, fewer leaves near the bottom are a step towards a better one."""
    depths, masses = nodes[nodes[:, TEST] == LEAF][:, [DEPTH, MASS]].T
    if window.is_total:
        return (window.sign * int(depths @ masses),)
    worst = int(depths.max())
    return window.sign * worst, window.sign * float(((depths / worst) ** 32).sum())


@dataclass(frozen=True)
class Climb:
    name: str
    tree: Tree
    seed: int

    def steps(self, workspace: Workspace, quantum: int) -> Iterator[Tree | None]:
        engine, window, tree = workspace.engine.sibling(), WINDOWS[self.name], self.tree
        generator = np.random.default_rng(self.seed)
        for turn in range(_TRIES):
            top = self._pick(tree, window, generator)
            old, rows = tree.subtree(top), tree.rows_at(top, workspace.problem)
            yield from self._grow(engine, rows, old, turn, generator, quantum)
            if len(new := engine.traced()):
                new[:, [LEVEL, DEPTH]] += old[0, [LEVEL, DEPTH]]
                if _badness(new, window) <= _badness(old, window):
                    before, tree = tree, tree.with_subtree(top, new, window.is_greedy)
                    is_better = figure_of(tree, self.name) < figure_of(before, self.name)
                    yield tree if is_better else None
            yield None
        yield tree

    def _pick(self, tree: Tree, window: Window, generator: np.random.Generator) -> int:
        """A node above some leaf. For a worst depth, that is mostly one of the deepest."""
        depths = tree.nodes[:, DEPTH]
        by_depth = not window.is_total and (window.sign > 0 or generator.random() < 0.5)
        leaves = np.flatnonzero(depths == tree.worst if by_depth else tree.nodes[:, TEST] == LEAF)
        return int(generator.choice(tree.ancestors(generator.choice(leaves))))

    def _grow(
        self,
        engine: TreeEngine,
        rows: Words,
        old: Words,
        turn: int,
        generator: np.random.Generator,
        quantum: int,
    ) -> Iterator[None]:
        """By random ties; or every other time, by a short search for a better subtree."""
        window = WINDOWS[self.name]
        if turn % 2:
            offset = int(old[0, DEPTH]) * (int(old[0, MASS]) if window.is_total else 1)
            limit = int(_badness(old, window)[0]) - window.sign * offset
            engine.start(window, rows, limit)
            engine.advance(work=min(quantum, int(_SEARCH_WORK * (1 + generator.pareto(1)))))
            if engine.solved().value.found >= limit:
                return
            engine.start_trace(window, rows, engine.solved().value.found)
        else:
            engine.start_trace(
                Extremes(aim=Aim.RANDOM.value, seed=int(generator.integers(1 << 62))), rows
            )
        yield from finishing(engine, quantum)


class Climbing(TreeTasks):
    purpose = Purpose.BOUNDS

    def __init__(self, known: Known) -> None:
        super().__init__(known)
        self._tasks = 0
        self._latest: dict[str, Tree] = {}  # as good as the best, and further on in its climb

    @property
    def share(self) -> float:
        return self._known.context.share_of_bounds / 2

    def next_task(self) -> Climb | None:
        known = self._known
        names = [one for one in known.wanted if one in WINDOWS and not known.is_exact(one)]
        if not (names and known.first):
            return None
        name = names[self._tasks % len(names)]
        trees = self._latest.get(name, known.trees[name]), known.trees[name]
        return Climb(name, min(trees, key=lambda tree: figure_of(tree, name)), self._tasks)

    def note(self, tree: Tree) -> None:
        assert isinstance(self.task, Climb)
        self._latest[self.task.name] = tree
        self._known.offer(tree)

    def ended(self, noted: bool) -> None:
        self._tasks += 1
