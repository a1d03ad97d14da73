"""One decision tree: its figures, and its parts."""

from __future__ import annotations

from fractions import Fraction
from functools import cached_property
from itertools import pairwise

import numpy as np

from gbs_dist.engine.jit import Words
from gbs_dist.engine.trees.state import (
    BRANCH,
    DEPTH,
    LEAF,
    LEVEL,
    MASS,
    ROW,
    SAME,
    SPLIT,
    TEST,
    TREE_COLUMNS,
)
from gbs_dist.problem import Problem
from gbs_dist.rules import Rule
from gbs_dist.work import Document


class Tree:
    """`nodes` has a line for each node, in preorder, with the columns that the engine names."""

    def __init__(self, nodes: Words, is_greedy: bool = True) -> None:
        self.nodes, self.is_greedy = nodes, is_greedy
        leaves = nodes[nodes[:, TEST] == LEAF]
        self.total = int(leaves[:, DEPTH] @ leaves[:, MASS])
        self.worst = self.heights[0] if SAME in nodes[:, TEST] else int(leaves[:, DEPTH].max())

    @cached_property
    def branches(self) -> dict[int, list[tuple[int, int]]]:
        """Each node comes after its children, which are listed as their line and their node.

        The two differ where a line stands for an earlier node.
        """
        found: dict[int, list[tuple[int, int]]] = {}
        stack: list[tuple[int, list[tuple[int, int]]]] = []
        for line, (test, level, same) in enumerate(self.nodes[:, [TEST, LEVEL, SPLIT]].tolist()):
            found.update(reversed(stack[level:]))
            del stack[level:]
            if stack:
                stack[-1][1].append((line, same if test == SAME else line))
            if test != SAME:
                stack.append((line, []))
        found.update(reversed(stack))
        return found

    @cached_property
    def heights(self) -> dict[int, int]:
        """The cost of the costliest path down from each node."""
        depths, heights = self.nodes[:, DEPTH].tolist(), dict[int, int]()
        for node, children in self.branches.items():
            below = (depths[line] - depths[node] + heights[child] for line, child in children)
            heights[node] = max(below, default=0)
        return heights

    def leaves(self, problem: Problem) -> dict[int, Words]:
        """The rows of each."""
        if not problem.rules & (Rule.LABELS | Rule.OPEN_CELLS):
            lines = np.flatnonzero(self.nodes[:, TEST] == LEAF)
            return dict(zip(lines.tolist(), self.nodes[lines, ROW, None], strict=True))
        rows = {0: np.arange(problem.n)}
        for node, children in reversed(self.branches.items()):
            if children:
                parts = problem.divide(rows.pop(node), self.nodes[node, TEST])
                rows |= {child: parts[self.nodes[line, BRANCH]] for line, child in children}
        return rows

    def depths(self, problem: Problem) -> Words:
        """Of each row, at its deepest leaf."""
        reached, found = self.nodes[:, DEPTH].copy(), np.zeros(problem.n, np.int64)
        if not problem.rules & (Rule.LABELS | Rule.OPEN_CELLS):
            is_leaf = self.nodes[:, TEST] == LEAF
            found[self.nodes[is_leaf, ROW]] = reached[is_leaf]
            return found
        for node, children in reversed(self.branches.items()):
            for line, child in children:
                cost = self.nodes[line, DEPTH] - self.nodes[node, DEPTH]
                reached[child] = max(reached[child], reached[node] + cost)
        for leaf, rows in self.leaves(problem).items():
            found[rows] = np.maximum(found[rows], reached[leaf])
        return found

    @cached_property
    def most_uneven(self) -> int:
        # Splits of up to a million rows differ by far more than a float's rounding.
        splits = np.where(
            self.nodes[:, TEST] == LEAF, 1, self.nodes[:, SPLIT] / self.nodes[:, MASS]
        )
        return int(splits.argmin())

    @property
    def least_split(self) -> Fraction:
        smaller, size = self.nodes[self.most_uneven, [SPLIT, MASS]].tolist()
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

    def answer_to(self, line: int, test: int, problem: Problem) -> int:
        """The answer of its parent's test that leads there."""
        branch, row = self.nodes[line, [BRANCH, ROW]].tolist()
        return int(branch if branch >= 0 else problem.answer(row, test))

    def rows_at(self, node: int, problem: Problem) -> Words:
        rows = np.arange(problem.n)
        for above, below in pairwise([*self.ancestors(node), node]):
            test = self.nodes[above, TEST]
            rows = problem.divide(rows, test)[self.answer_to(below, test, problem)]
        return rows

    def save(self) -> Document:
        return {"nodes": self.nodes.astype("<i8").tobytes(), "is_greedy": self.is_greedy}

    @classmethod
    def resumed(cls, saved: Document) -> Tree:
        nodes = np.frombuffer(saved["nodes"], "<i8").astype(np.int64)
        return cls(nodes.reshape(-1, TREE_COLUMNS), saved["is_greedy"])
