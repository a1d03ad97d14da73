"""A tree, or a path through it, as a result holds them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from gbs_dist.engine.jit import Words
from gbs_dist.engine.trees.state import BRANCH, DEPTH, LEAF, ROW, TEST
from gbs_dist.measures.depths.tree import Tree
from gbs_dist.measures.search import Naming
from gbs_dist.problem import Problem
from gbs_dist.work import Document


def _ties(problem: Problem, sums: Words, weight: int, asked: int) -> int:
    """How many tests GBS may ask of a set, given what each column weighs there."""
    if problem.answers:
        scores = weight - np.maximum.reduceat(sums, problem.first_columns[:-1])
    else:
        scores = np.minimum(sums, weight - sums)
    costs, best, is_loose = problem.whole_costs, asked, np.zeros(problem.tests, bool)
    if problem.min_split is not None:
        is_loose = scores >= max(1, -(-weight * problem.min_split // 1))
        while (gains := scores * costs[best] - scores[best] * costs).max() > 0:
            best = int(gains.argmax())
    return int(np.count_nonzero(is_loose | (scores * costs[best] == scores[best] * costs)))


def _path(tree: Tree, naming: Naming, lines: list[tuple[int, int]]) -> list[Document]:
    """Each step is a node, and the line of the child that is taken."""
    problem, steps = naming.problem, []
    rows, weights = np.arange(problem.n), problem.whole_weights if problem.weights else None
    sums = problem.column_sums(rows, weights)
    for node, line in lines:
        test = int(tree.nodes[node, TEST])
        answer = tree.answer_to(line, test, problem)
        tied = _ties(problem, sums, int(problem.whole_weights[rows].sum()), test) - 1
        kept = problem.divide(rows, test)[answer]
        if 2 * len(kept) > len(rows):  # counting the fewer keeps deep paths quick
            sums -= problem.column_sums(np.delete(rows, np.searchsorted(rows, kept)), weights)
        else:
            sums = problem.column_sums(kept, weights)
        rows, name = kept, problem.answers_of(test)[answer] if problem.rules else bool(answer)
        steps.append(
            {"test": problem.test_names[test], "answer": name, "left": len(rows), "tied": tied}
        )
    return steps


def _down_to(tree: Tree, node: int) -> list[tuple[int, int]]:
    return list(pairwise([*tree.ancestors(node).tolist(), node]))


def _costliest(tree: Tree) -> Iterator[tuple[int, int]]:
    node, depths = 0, tree.nodes[:, DEPTH]
    while children := tree.branches[node]:
        line, child = max(children, key=lambda one: depths[one[0]] + tree.heights[one[1]])
        yield node, line
        node = child


def deepest_path(tree: Tree, naming: Naming) -> Document:
    deepest = int(tree.nodes[:, DEPTH].argmax())
    lines = list(_costliest(tree)) if naming.problem.rules else _down_to(tree, deepest)
    name = naming.problem.name(tree.nodes[lines[-1][1] if lines else 0, ROW])
    return {"hypothesis": name, "path": _path(tree, naming, lines), **whole_tree(tree, naming)}


def most_uneven_path(tree: Tree, naming: Naming) -> Document:
    return {"path": _path(tree, naming, _down_to(tree, tree.most_uneven))}


def whole_tree(tree: Tree, naming: Naming) -> Document:
    """Add the tree's nodes to those that witnesses share."""
    root = _with_answers(tree, naming) if naming.problem.rules else _yes_or_no(tree, naming)
    return {"tree": list(root) if isinstance(root, tuple) else root}


def _with_answers(tree: Tree, naming: Naming) -> Any:
    problem = naming.problem
    written: dict[int, Any] = {
        leaf: tuple(naming.hypotheses(rows)) for leaf, rows in tree.leaves(problem).items()
    }
    tests, answers = tree.nodes[:, [TEST, BRANCH]].T.tolist()
    for node, children in tree.branches.items():
        if children:
            names = problem.answers_of(tests[node])
            branches = ((names[answers[line]], written[child]) for line, child in children)
            stored = problem.test_names[tests[node]], *branches
            written[node] = naming.nodes.setdefault(stored, len(naming.nodes))
    return written[0]


def _yes_or_no(tree: Tree, naming: Naming) -> Any:
    """Each node is (test, if no, if yes)."""
    problem = naming.problem
    stack: list[tuple[int | str, int]] = []  # a subtree, and one of its rows
    for test, row in tree.nodes[::-1, [TEST, ROW]].tolist():
        if test == LEAF:
            stack.append((problem.name(row), row))
            continue
        (no, first_row), (yes, _) = stack.pop(), stack.pop()
        if problem.answer(first_row, test):
            no, yes = yes, no
        node = problem.test_names[test], no, yes
        stack.append((naming.nodes.setdefault(node, len(naming.nodes)), row))
    return stack[0][0]
