"""One decision tree: its figures, and its witnesses."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property

import numpy as np

from gbs_dist.engine.jit import Words
from gbs_dist.engine.trees.state import (
    BRANCH,
    DEPTH,
    LEAF,
    LEVEL,
    MASS,
    ROW,
    SPLIT,
    TEST,
    TREE_COLUMNS,
)
from gbs_dist.measures.search import Naming
from gbs_dist.problem import Problem
from gbs_dist.work import Document


class Tree:
    """`nodes` has a line for each node, in preorder, with the columns that the engine names."""

    def __init__(self, nodes: Words, is_greedy: bool = True) -> None:
        self.nodes, self.is_greedy = nodes, is_greedy
        leaves = nodes[nodes[:, TEST] == LEAF]
        self.worst, self.total = (
            int(leaves[:, DEPTH].max()),
            int(leaves[:, DEPTH] @ leaves[:, MASS]),
        )

    @cached_property
    def _most_uneven(self) -> int:
        # Splits of up to a million rows differ by far more than a float's rounding.
        splits = np.where(
            self.nodes[:, TEST] == LEAF, 1, self.nodes[:, SPLIT] / self.nodes[:, MASS]
        )
        return int(splits.argmin())

    @property
    def least_split(self) -> Fraction:
        smaller, size = self.nodes[self._most_uneven, [SPLIT, MASS]].tolist()
        return Fraction(smaller or 1, size)

    def ancestors(self, node: int) -> Words:
        """From the root down."""
        levels = self.nodes[node::-1, LEVEL]
        return node - np.flatnonzero(np.diff(np.minimum.accumulate(levels)))[::-1] - 1

    def subtree(self, top: int) -> Words:
        later = np.append(self.nodes[top + 1 :, LEVEL], 0) <= self.nodes[top, LEVEL]
        return self.nodes[top : top + 1 + later.argmax()]

    def with_subtree(self, top: int, nodes: Words, is_greedy: bool) -> Tree:
        whole = np.concatenate(
            [self.nodes[:top], nodes, self.nodes[top + len(self.subtree(top)) :]]
        )
        whole[top, BRANCH] = self.nodes[top, BRANCH]
        return Tree(whole, self.is_greedy and is_greedy)

    def rows_at(self, node: int, problem: Problem) -> Words:
        below = self.subtree(node)
        return np.sort(below[below[:, TEST] == LEAF, ROW])

    def _path(self, naming: Naming, end: int) -> list[Document]:
        problem, steps, row = naming.problem, [], int(self.nodes[end, ROW])
        rows = np.arange(problem.n)
        yes = problem.column_sums(rows)
        for test in self.nodes[self.ancestors(end), TEST].tolist():
            answer, unevenness = problem.answer(row, test), abs(2 * yes - len(rows))
            sides = problem.divide(rows, test)
            rows, gone = sides[answer], sides[not answer]
            fewer = len(gone) < len(rows)
            yes = yes - problem.column_sums(gone) if fewer else problem.column_sums(rows)
            tied = int(np.count_nonzero(unevenness == unevenness[test])) - 1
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
        leaf = int(self.nodes[:, DEPTH].argmax())
        hypothesis = naming.problem.name(self.nodes[leaf, ROW])
        return {"hypothesis": hypothesis, "path": self._path(naming, leaf), **self.write(naming)}

    def most_uneven_path(self, naming: Naming) -> Document:
        return {"path": self._path(naming, self._most_uneven)}

    def write(self, naming: Naming) -> Document:
        """Add the tree's nodes to those that witnesses share: (test, if no, if yes)."""
        problem = naming.problem
        stack: list[tuple[int | str, int]] = []  # a subtree, and one of its rows
        for test, row in self.nodes[::-1, [TEST, ROW]].tolist():
            if test == LEAF:
                stack.append((problem.name(row), row))
                continue
            (no, first_row), (yes, _) = stack.pop(), stack.pop()
            if problem.answer(first_row, test):
                no, yes = yes, no
            node = problem.test_names[test], no, yes
            stack.append((naming.nodes.setdefault(node, len(naming.nodes)), row))
        return {"tree": stack[0][0]}

    def save(self) -> Document:
        return {"nodes": self.nodes.astype("<i8").tobytes(), "is_greedy": self.is_greedy}

    @classmethod
    def resumed(cls, saved: Document) -> Tree:
        nodes = np.frombuffer(saved["nodes"], "<i8").astype(np.int64)
        return cls(nodes.reshape(-1, TREE_COLUMNS), saved["is_greedy"])
