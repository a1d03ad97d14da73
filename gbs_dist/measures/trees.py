"""Single decision trees: the `first` group, and the trees that attain the extremes of `gbs`."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Literal

import numpy as np

from gbs_dist.bounds import Bounds
from gbs_dist.engine.frames import Aim
from gbs_dist.engine.outcome import Outcome
from gbs_dist.measures.depth_bounds import Range, figures_of
from gbs_dist.measures.search import Naming, Search, SerialSearch, Witness, Workspace
from gbs_dist.problem import Problem
from gbs_dist.work import Budget, Document

# For each extreme: the aim that finds its tree, and the bound that any one tree proves.
EXTREMES: dict[str, tuple[Aim, Literal["lower", "upper"]]] = {
    "worst_max": (Aim.WORST_MAX, "lower"),
    "worst_min": (Aim.WORST_MIN, "upper"),
    "average_max": (Aim.TOTAL_MAX, "lower"),
    "average_min": (Aim.TOTAL_MIN, "upper"),
    "beta_reached": (Aim.LEAST_SPLIT, "upper"),
}


class Tree:
    """A decision tree in preorder: a test's number, or the complement of a leaf's row."""

    def __init__(self, tokens: list[int]) -> None:
        self.tokens = tokens
        self._sizes = sizes = [1] * len(tokens)  # in leaves
        heights, total, side, whole, self._most_uneven = [0] * len(tokens), 0, 1, 1, 0
        for at in range(len(tokens) - 1, -1, -1):
            if tokens[at] >= 0:
                second = at + 2 * sizes[at + 1]
                sizes[at] = size = sizes[at + 1] + sizes[second]
                heights[at] = 1 + max(heights[at + 1], heights[second])
                total += size
                smaller = min(sizes[at + 1], sizes[second])
                if smaller * whole <= side * size:
                    side, whole, self._most_uneven = smaller, size, at
        self._heights = heights
        self.figures = figures_of(
            Outcome(heights[0], heights[0], total, total, side, whole), sizes[0]
        )

    def _children(self, at: int) -> tuple[int, int]:
        return at + 1, at + 2 * self._sizes[at + 1]

    def _any_row(self, at: int) -> int:
        # The last token of a subtree is a leaf, wherever the others are.
        return ~self.tokens[at + 2 * self._sizes[at] - 2]

    def _path(self, naming: Naming, end: int) -> list[Document]:
        problem, steps, at, row = naming.problem, [], 0, self._any_row(end)
        rows = np.arange(problem.n)
        yes = problem.yes_counts(rows)
        while at != end:
            test, (first, second) = self.tokens[at], self._children(at)
            at, answer = first if end < second else second, problem.answer(row, test)
            tied = (
                int(np.count_nonzero(abs(2 * yes - len(rows)) == abs(2 * yes[test] - len(rows))))
                - 1
            )
            sides = problem.divide(rows, test)
            rows, gone = sides[answer], sides[not answer]
            yes = (
                yes - problem.yes_counts(gone)
                if len(gone) < len(rows)
                else problem.yes_counts(rows)
            )
            steps.append(
                {
                    "test": problem.test_names[test],
                    "answer": answer,
                    "left": len(rows),
                    "tied": tied,
                }
            )
        return steps

    def deepest_path(self, naming: Naming) -> Document:
        at = 0
        while self.tokens[at] >= 0:
            at = max(self._children(at), key=self._heights.__getitem__)
        hypothesis = naming.problem.name(~self.tokens[at])
        return {"hypothesis": hypothesis, "path": self._path(naming, at), **self.write(naming)}

    def most_uneven_path(self, naming: Naming) -> Document:
        return {"path": self._path(naming, self._most_uneven)}

    def write(self, naming: Naming) -> Document:
        """Add the tree's nodes to those that witnesses share: (test, if no, if yes)."""
        problem = naming.problem
        stack: list[tuple[int | str, int]] = []  # a subtree, and one of its rows
        for token in reversed(self.tokens):
            if token < 0:
                stack.append((problem.name(~token), ~token))
                continue
            (no, row), (yes, _) = stack.pop(), stack.pop()
            if problem.answer(row, token):
                no, yes = yes, no
            node = problem.test_names[token], no, yes
            stack.append((naming.nodes.setdefault(node, len(naming.nodes)), row))
        return {"tree": stack[0][0]}

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        paths = {"worst_max": self.deepest_path, "beta_reached": self.most_uneven_path}
        for name, (_, side) in EXTREMES.items():
            write = partial(paths.get(name, self.write), naming)
            yield Witness(name, side, self.figures[name], write)


class _Tracing(SerialSearch):
    def __init__(self, problem: Problem) -> None:
        self._n, self._tests = problem.n, problem.tests
        self._tokens: list[int] = []
        self._patience = 0.0
        self._pending = [np.arange(self._n)]

    @property
    def progress(self) -> float:
        return 1 if self.done else len(self._tokens) / (2 * self._n)

    def _trace(self, workspace: Workspace, aim: Aim, budget: Budget) -> Tree | None:
        """Trace on, and return the tree once it is whole."""
        engine = workspace.engine
        engine.start_trace(self._pending.pop(), aim)
        clock = Budget(self._patience)
        while not (done := engine.advance(work=budget.quantum)):
            if budget.spent and (len(engine.traced) or clock.spent):
                break
        # Another search may take the engine meanwhile, so a fruitless turn must grow.
        self._patience = 0 if len(engine.traced) else min(2 * clock.used, 60)
        self._tokens += engine.traced.tolist()
        self._pending += [] if done else engine.untraced()
        if self._pending:
            return None
        tree, self._tokens, self._pending = Tree(self._tokens), [], [np.arange(self._n)]
        return tree


class FirstTree(_Tracing):
    """The one tree in which ties go to the leftmost test."""

    tree: Tree | None = None

    @property
    def done(self) -> bool:
        return self.tree is not None

    def step(self, workspace: Workspace, budget: Budget) -> None:
        self.tree = self._trace(workspace, Aim.LEFTMOST, budget)

    def save(self, naming: Naming) -> Document | None:
        return {"tree": self.tree.tokens} if self.tree else None

    def resumed(self, saved: Document) -> Search:
        self.tree = Tree(saved["tree"])
        return self

    def figures(self) -> dict[str, Bounds]:
        figures = Range.unsearched(self._n, self._tests).figures(self._n)
        if self.tree:
            figures = {name: Bounds.of(value) for name, value in self.tree.figures.items()}
        first = {"worst_first": figures["worst_max"], "average_first": figures["average_max"]}
        # It is one of the trees that the extremes range over.
        for name, (_, side) in EXTREMES.items():
            known = figures[name]
            first[name] = (
                Bounds.of(known.lower, self._n) if side == "lower" else Bounds.of(0, known.upper)
            )
        return first

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        if self.tree:
            yield from self.tree.witnesses(naming)
            for kind in ("worst", "average"):
                value = self.tree.figures[f"{kind}_max"]
                for name in (f"{kind}_first", f"optimal_{kind}"):
                    yield Witness(name, "upper", value, partial(self.tree.write, naming))


class ExtremeTrees(_Tracing):
    """Trees for those extremes, already known, that no tree at hand attains."""

    def __init__(self, problem: Problem, extremes: dict[str, Fraction], first: Tree) -> None:
        super().__init__(problem)
        self._wanted = extremes
        self._trees: list[Tree] = []
        self._note(first)

    def _note(self, tree: Tree) -> None:
        self._wanted = {
            name: value for name, value in self._wanted.items() if tree.figures[name] != value
        }

    @property
    def done(self) -> bool:
        return not self._wanted

    def step(self, workspace: Workspace, budget: Budget) -> None:
        name = next(iter(self._wanted))
        if tree := self._trace(workspace, EXTREMES[name][0], budget):
            self._trees.append(tree)
            self._note(tree)
            if name in self._wanted:
                raise ArithmeticError(f"no tree attains the {name} that was found")

    def save(self, naming: Naming) -> Document:
        return {"trees": [tree.tokens for tree in self._trees]}

    def resumed(self, saved: Document) -> Search:
        self._trees = list(map(Tree, saved["trees"]))
        for tree in self._trees:
            self._note(tree)
        return self

    def figures(self) -> dict[str, Bounds]:
        return {}

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        for tree in self._trees:
            yield from tree.witnesses(naming)
