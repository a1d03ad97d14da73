"""A decision tree as text, JSON, DOT or SVG, with its deepest path marked."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from rich.cells import cell_len

from gbs_dist.decision_tree import NamedTree, Node
from gbs_dist.errors import InputError, unknown
from gbs_dist.output.pages import render
from gbs_dist.text import counted, printable

TreeFormat = Literal["text", "json", "dot", "svg"]

MAX_SVG_LEAVES = 20_000
_MOST_INDENT = 60  # levels; a chain of thousands would otherwise take the square of that
_CHARACTER, _LINE, _GAP = 7.3, 26, 58  # pixels


def _label(node: Node) -> str:
    return printable(" = ".join(node.names) if node.test is None else f"{node.test}?")


def _caption(tree: NamedTree) -> str:
    return printable(
        f"{tree.title}: at most {counted(tree.worst, 'question')}, {tree.average} on average"
    )


def _text(tree: NamedTree) -> str:
    lines, rails = [_caption(tree), "* marks the deepest path.", ""], list[str]()
    for visit in tree.root.walk():
        line = _label(visit.node) + " *" * visit.deepest
        if visit.parent:
            rails[visit.depth - 1 :] = ["│  " if visit.answer else "   "]
            indent = (
                "".join(rails[:-1]) if visit.depth <= _MOST_INDENT else f"[depth {visit.depth}] "
            )
            line = f"{indent}{'├─ yes' if visit.answer else '└─ no'}: {line}"
        lines.append(line)
    return "\n".join(lines) + "\n"


def _json(tree: NamedTree) -> str:
    """Flat, since parsers limit nesting. The root is the first node."""
    visits = list(tree.root.walk())
    place = {visit.node: at for at, visit in enumerate(visits)}
    nodes = [
        {"depth": visit.depth, "deepest": visit.deepest}
        | (
            {"names": node.names}
            if (node := visit.node).test is None
            else {"test": node.test, "yes": place[node.after(True)], "no": place[node.after(False)]}
        )
        for visit in visits
    ]
    return (
        json.dumps(
            {"title": tree.title, "worst": tree.worst, "average": str(tree.average), "nodes": nodes}
        )
        + "\n"
    )


def _dot(tree: NamedTree) -> str:
    def quoted(text: str) -> str:
        escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        return f'"{escaped}"'

    lines, place = (
        ["digraph {", f"  label={quoted(_caption(tree))}; rankdir=LR;"],
        dict[Node, int](),
    )
    for at, visit in enumerate(tree.root.walk()):
        place[visit.node], mark = at, ', color="#c2410c", penwidth=2' * visit.deepest
        shape = "ellipse" if visit.node.names else "box"
        lines.append(f"  {at} [label={quoted(_label(visit.node))}, shape={shape}{mark}];")
        if visit.parent:
            lines.append(
                f"  {place[visit.parent]} -> {at} [label={'yes' if visit.answer else 'no'}{mark}];"
            )
    return "\n".join([*lines, "}\n"])


@dataclass
class _Box:
    label: str
    is_leaf: bool
    deepest: bool
    answer: bool
    parent: _Box | None
    width: float
    x: float = 0
    y: float = 0


def _svg(tree: NamedTree) -> str:
    """Left to right, with a line for each leaf, so that long names never collide."""
    visits, boxes, widths = list(tree.root.walk()), dict[Node, _Box](), [0.0] * (tree.worst + 1)
    for visit in visits:
        label, parent = _label(visit.node), boxes[visit.parent] if visit.parent else None
        width = round(_CHARACTER * cell_len(label) + 16, 0)
        boxes[visit.node] = _Box(
            label, bool(visit.node.names), visit.deepest, visit.answer, parent, width
        )
        if not visit.node.names:
            widths[visit.depth] = max(widths[visit.depth], width)
    columns, line = (
        list(accumulate((width + _GAP for width in widths), initial=12.0)),
        tree.root.size,
    )
    for visit in reversed(visits):
        box, node = boxes[visit.node], visit.node
        line -= box.is_leaf
        box.x = columns[visit.depth]
        box.y = (
            52 + _LINE * line
            if box.is_leaf
            else (boxes[node.after(True)].y + boxes[node.after(False)].y) / 2
        )
    caption = _caption(tree)
    width = (
        max(_CHARACTER * cell_len(caption) + 12, *(box.x + box.width for box in boxes.values()))
        + 12
    )
    drawn = sorted(boxes.values(), key=lambda box: box.deepest)
    return render(
        "tree.svg",
        caption=caption,
        boxes=drawn,
        width=round(width),
        height=44 + _LINE * tree.root.size,
    )


_FORMATS: dict[str, Callable[[NamedTree], str]] = {
    "text": _text,
    "json": _json,
    "dot": _dot,
    "svg": _svg,
}


def check_drawable(leaves: int, kind: TreeFormat) -> None:
    if kind == "svg" and leaves > MAX_SVG_LEAVES:
        raise InputError(
            f"{leaves:,} leaves are more than a picture's limit of {MAX_SVG_LEAVES:,}: "
            "take the tree as text, JSON or DOT"
        )


def draw(tree: NamedTree, kind: TreeFormat = "text") -> str:
    """The tree as text, JSON, DOT or SVG. Names never act as markup in any of them."""
    if kind not in _FORMATS:
        raise unknown("format", kind, _FORMATS)
    check_drawable(tree.root.size, kind)
    return _FORMATS[kind](tree)


class DecisionTree(NamedTree):
    """A tree to look at, to step through, or to run against an oracle."""

    def _repr_svg_(self) -> str | None:
        return draw(self, "svg") if self.root.size <= MAX_SVG_LEAVES else None
