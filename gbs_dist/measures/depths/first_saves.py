"""The first release saved its searches in other forms. These turn them into today's."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from gbs_dist.engine.trees.outcome import no_ties
from gbs_dist.engine.trees.state import LEAF, NO_TREE
from gbs_dist.engine.trees.window import Window
from gbs_dist.measures.depths.saves import packed_rows, unpacked_rows
from gbs_dist.measures.depths.tree import Tree
from gbs_dist.problem import Problem
from gbs_dist.work import Document

_NO_TREE_THEN = 1 << 50


def trees_in(saved: Document) -> Iterator[tuple[str, Tree]]:
    """Each was a preorder list of tests, with the complement of a row for each leaf."""
    for name, state in saved.items():
        if name == "first" or name.startswith("trees of "):
            for tokens in [state["tree"]] if "tree" in state else state.get("trees", ()):
                yield name, _tree(tokens, is_greedy=name in ("first", "trees of gbs"))


def _tree(tokens: list[int], is_greedy: bool) -> Tree:
    levels, waiting = [], [0]
    for token in tokens:
        levels.append(level := waiting.pop())
        waiting += [level + 1] * 2 if token >= 0 else []
    nodes, below = [], list[tuple[int, int]]()  # the size and a row of each subtree
    for token, level in zip(reversed(tokens), reversed(levels), strict=True):
        (a, row), (b, _) = (below.pop(), below.pop()) if token >= 0 else ((1, ~token), (0, 0))
        nodes.append((max(token, LEAF), level, level, row, a + b, min(a, b), -1))
        below.append((a + b, row))
    return Tree(np.array(nodes[::-1]), is_greedy)


def sets_of_gbs(nodes: list[Document], by_hypothesis: bool) -> list[Document]:
    """Each node named its parent, and the two sides of a tie followed each other."""
    sets: list[Document] = []
    for place, node in enumerate(nodes):
        size, value = len(unpacked_rows(node["rows"])), node.get("outcome", no_ties())
        one = {"limit": 0, "value": value, "depths": node.get("depths", [0] * size * by_hypothesis)}
        if "untried" in node:
            members = [node["members"], node["orbits"] or node["members"]]
            one |= {"weight": size, "smaller": node["smaller"], "options": node["ties"]}
            one |= {"members": members, "untried": node["untried"], "open": []}
        elif "outcome" in node:
            one["finished"] = True
        sets.append(one)
        if place:
            part = {"rows": node["rows"], "weight": size, "limit": 0, "value": no_ties()}
            _add_part(sets[node["parent"]], part | {"set": place}, is_first=place % 2 == 1)
    return sets


def sets_of_optimum(old: list[Document], problem: Problem, window: Window) -> list[Document]:
    """Each set named its parent and test, and the smaller side came just before the larger."""
    sets, rows, place_of = list[Document](), [np.arange(problem.n)], dict[int, int]()
    for place, node in enumerate(old):
        upper, floor = (
            end if end < _NO_TREE_THEN // 2 else NO_TREE
            for end in (node["upper"], node.get("floor", NO_TREE))
        )
        limit, is_first = upper, place % 2 == 1
        if place:
            parent, sibling = sets[place_of[node["parent"]]], old[place + (1 if is_first else -1)]
            sides = sorted(problem.divide(rows[node["parent"]], node["test"]), key=len)
            rows.append(sides[0 if is_first else 1])
            limit = min(parent["limit"], parent["value"][1]) - window.step(parent["weight"], 1)
            limit -= sibling["lower"] if window.is_total else 0
            part = {"rows": packed_rows(rows[-1]), "weight": len(rows[-1])}
            part["value"] = [node["lower"], upper, NO_TREE]
            asked = {"limit": limit, "set": len(sets)} if "tests" in node else {}
            _add_part(parent, part | asked, is_first)
        if "tests" in node or not place:
            place_of[place] = len(sets)
            sets.append({"limit": limit, "value": [node["lower"], upper, floor], "depths": []})
        if "tests" in node:
            sets[-1] |= {"weight": len(rows[-1]), "smaller": node["smaller"], "members": []}
            sets[-1] |= {"options": len(node["tests"]), "untried": node["tests"], "open": []}
    return sets


def _add_part(parent: Document, part: Document, is_first: bool) -> None:
    if is_first:
        parent["open"].append({"cost": 1, "parts": []})
        parent["options"] = max(parent["options"], len(parent["untried"]) + len(parent["open"]))
    parent["open"][-1]["parts"].append(part)
