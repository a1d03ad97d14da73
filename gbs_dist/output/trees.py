"""A decision tree as text, paths, JSON, DOT or SVG, with its deepest path marked."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Literal

from rich.cells import cell_len

from gbs_dist.decision_tree import Hypothesis, NamedTree, Visit, answer_name, diagnoses_of
from gbs_dist.errors import InputError, unknown
from gbs_dist.output.pages import render
from gbs_dist.text import amount, depth_text, printable, some

TreeFormat = Literal["text", "paths", "json", "dot", "svg"]

MAX_SVG_LEAVES = 20_000
MAX_LEAF_NAMES = 2_000_000  # only open cells, which put a row at several leaves, can pass it
MAX_PATH_QUESTIONS = 20_000_000
_MOST_INDENT = 60  # levels; a chain of thousands would otherwise take the square of that
_ROWS_SHOWN = 3  # beside a diagnosis
_CHARACTER, _LINE, _BEND, _TOP = 7.3, 26, 18, 78  # pixels


def outcome(left: Sequence[Hypothesis]) -> str:
    """What a search has found when these are left."""
    if diagnoses := diagnoses_of(left):
        rows = some([name for one in left for name in one.names], most=_ROWS_SHOWN)
        return f"{' or '.join(diagnoses)} ({rows})"
    return " or ".join(" = ".join(one.names) for one in left)


def _label(tree: NamedTree, visit: Visit) -> str:
    node = visit.node
    if node.test is None:
        text, price = outcome(node.left), f" [{amount(visit.spent)} in all]"
    else:
        text, price = f"{node.test}?", f" [costs {amount(node.cost)}]"
    return printable(text + price if tree.result.has_costs else text)


def _answer(visit: Visit) -> str:
    return printable(answer_name(visit.answer))


def _caption(tree: NamedTree) -> str:
    rules, has_costs = tree.result.rules, tree.result.has_costs
    average = f"{amount(tree.average) if has_costs else tree.average} on average"
    average += " by weight" * ("weights" in rules)
    average += ", with each row at its deepest leaf" * ("open cells" in rules)
    return printable(f"{tree.title}: at most {depth_text(tree.worst, has_costs)}, {average}")


def _marked(tree: NamedTree) -> str:
    return f"the {'costliest' if tree.result.has_costs else 'deepest'} path"


def _heading(tree: NamedTree) -> list[str]:
    return [_caption(tree), f"* marks {_marked(tree)}.", ""]


def _text(tree: NamedTree) -> str:
    lines, rails = _heading(tree), list[str]()
    for visit in tree.root.walk():
        line = _label(tree, visit) + " *" * visit.deepest
        if visit.parent:
            is_last = visit.answer == list(visit.parent.node.children)[-1]
            rails[visit.depth - 1 :] = ["   " if is_last else "│  "]
            indent = (
                "".join(rails[:-1]) if visit.depth <= _MOST_INDENT else f"[depth {visit.depth}] "
            )
            line = f"{indent}{'└─' if is_last else '├─'} {_answer(visit)}: {line}"
        lines.append(line)
    return "\n".join(lines) + "\n"


def _paths(tree: NamedTree) -> str:
    """A line for each leaf and no other, so that they can be searched and counted."""
    lines, steps = [], list[str]()
    for visit in tree.root.walk():
        if visit.parent:
            steps[visit.depth - 1 :] = [f"{_label(tree, visit.parent)} {_answer(visit)}"]
        if visit.node.test is None:
            lines.append(f"{_label(tree, visit)}: {'; '.join(steps) or 'no question'}\n")
    return "".join(lines)


def _json(tree: NamedTree) -> str:
    """Flat, since parsers limit nesting. The root is the first node."""
    has_costs, nodes = tree.result.has_costs, dict[Visit, dict[str, Any]]()
    for visit in tree.root.walk():
        node, entry = visit.node, dict[str, Any](depth=visit.depth, deepest=visit.deepest)
        if node.test is not None:
            entry |= {"test": node.test, "answers": {}} | _given(cost=has_costs and str(node.cost))
        else:
            entry |= {"names": node.names} | _given(labels=diagnoses_of(node.left))
        if visit.parent:
            above, answer = nodes[visit.parent], answer_name(visit.answer)
            above["answers"][answer] = len(nodes)
            if isinstance(visit.answer, bool):
                above[answer] = len(nodes)
        nodes[visit] = entry | _given(spent=has_costs and str(visit.spent))
    figures = {"worst": str(tree.worst) if has_costs else tree.worst, "average": str(tree.average)}
    whole = {"title": tree.title, **_given(rules=tree.result.rules), **figures}
    return json.dumps(whole | {"nodes": list(nodes.values())}) + "\n"


def _given(**values: object) -> dict[str, object]:
    return {key: value for key, value in values.items() if value}


def _dot(tree: NamedTree) -> str:
    def quoted(text: str) -> str:
        escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        return f'"{escaped}"'

    lines = ["digraph {", f"  label={quoted(_caption(tree))}; rankdir=LR;"]
    place = dict[Visit, int]()
    for at, visit in enumerate(tree.root.walk()):
        place[visit], mark = at, ', color="#c2410c", penwidth=2' * visit.deepest
        shape = "ellipse" if visit.node.test is None else "box"
        lines.append(f"  {at} [label={quoted(_label(tree, visit))}, shape={shape}{mark}];")
        if visit.parent:
            answer = _answer(visit) if isinstance(visit.answer, bool) else quoted(_answer(visit))
            lines.append(f"  {place[visit.parent]} -> {at} [label={answer}{mark}];")
    return "\n".join([*lines, "}\n"])


@dataclass
class _Box:
    label: str
    is_leaf: bool
    deepest: bool
    answer: str
    parent: _Box | None
    x: float = 0
    y: float = 0
    bend: float = 0  # where the line from its parent turns

    @property
    def width(self) -> float:
        return round(_CHARACTER * cell_len(self.label) + 16, 0)


def _svg(tree: NamedTree) -> str:
    """Left to right, with a line for each leaf, so that long names never collide."""
    boxes, below = dict[Visit, _Box](), defaultdict[Visit | None, list[float]](list)
    widths, gaps = ([0.0] * (tree.root.height + 2) for _ in range(2))
    for visit in tree.root.walk():
        is_leaf, parent = visit.node.test is None, boxes[visit.parent] if visit.parent else None
        boxes[visit] = box = _Box(
            _label(tree, visit), is_leaf, visit.deepest, _answer(visit), parent
        )
        widths[visit.depth] = max(widths[visit.depth], box.width * (not is_leaf))
        gaps[visit.depth] = max(gaps[visit.depth], 40, 6.1 * cell_len(box.answer) + 16)
    steps = (width + _BEND + gap for width, gap in zip(widths, gaps[1:], strict=False))
    columns, line = list(accumulate(steps, initial=12.0)), tree.root.leaves
    for visit, box in reversed(boxes.items()):
        line -= box.is_leaf
        box.x = round(columns[visit.depth], 1)
        box.bend = round(box.x - gaps[visit.depth], 1)
        box.y = _TOP + _LINE * line if box.is_leaf else (below[visit][0] + below[visit][-1]) / 2
        below[visit.parent].append(box.y)
    found = "a diagnosis, and its rows" if "labels" in tree.result.rules else "what is left"
    key = [_Box("a question", False, False, "", None), _Box(found, True, False, "", None)]
    key.append(_Box(_marked(tree), False, True, "", None))
    for box, x in zip(key, accumulate((one.width + 10 for one in key), initial=52), strict=False):
        box.x, box.y = x, 44
    caption, drawn = _caption(tree), key + sorted(boxes.values(), key=lambda box: box.deepest)
    width = max(_CHARACTER * cell_len(caption) + 12, *(box.x + box.width for box in drawn)) + 12
    height = _TOP - 8 + _LINE * tree.root.leaves
    return render("tree.svg", caption=caption, boxes=drawn, width=round(width), height=height)


_FORMATS: dict[str, Callable[[NamedTree], str]] = {
    "text": _text,
    "paths": _paths,
    "json": _json,
    "dot": _dot,
    "svg": _svg,
}


def check_leaves(leaves: int, kind: TreeFormat) -> None:
    if kind == "svg" and leaves > MAX_SVG_LEAVES:
        raise InputError(
            f"{leaves:,} leaves are more than a picture's limit of {MAX_SVG_LEAVES:,}: "
            "take the tree as text, JSON or DOT"
        )


def _check_size(tree: NamedTree, kind: TreeFormat) -> None:
    """Without unfolding the shared nodes, which may take exponential time."""
    ways, names, questions = Counter([tree.root]), 0, 0
    for node in tree.root.parents_first():
        names += ways[node] * len(node.left)
        questions += ways[node] * node.leaves * (node.test is not None)
        for child in node.children.values():
            ways[child] += ways[node]
    if names > MAX_LEAF_NAMES:
        raise InputError(
            f"with its open cells, this tree's leaves name more than the limit of "
            f"{MAX_LEAF_NAMES:,} hypotheses: step through it, or start from given answers"
        )
    if kind == "paths" and questions > MAX_PATH_QUESTIONS:
        raise InputError(
            f"its paths hold {questions:,} questions, and the limit is {MAX_PATH_QUESTIONS:,}: "
            "take the tree as text, JSON or DOT"
        )


def draw(tree: NamedTree, kind: TreeFormat = "text") -> str:
    """The tree as text, paths, JSON, DOT or SVG. Names never act as markup in any of them."""
    if kind not in _FORMATS:
        raise unknown("format", kind, _FORMATS)
    if kind == "paths" or "open cells" in tree.result.rules:
        _check_size(tree, kind)
    check_leaves(tree.root.leaves, kind)
    return _FORMATS[kind](tree)


class DecisionTree(NamedTree):
    """A tree to look at, to step through, or to run against an oracle."""

    def _repr_svg_(self) -> str | None:
        try:
            return draw(self, "svg")
        except InputError:
            return None
