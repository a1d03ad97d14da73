"""A tree search as the journal holds it: a list of sets, each after the one that it is part of."""

from __future__ import annotations

import numpy as np

from gbs_dist.engine.jit import Words
from gbs_dist.engine.trees.state import LIMIT, PART_WORDS, SIZE, UNASKED, VALUE, WEIGHT
from gbs_dist.measures.depths.nodes import Node, Opening, Option
from gbs_dist.measures.depths.reducer import TreeReducer
from gbs_dist.work import Document


def packed_rows(rows: Words) -> bytes:
    return np.packbits(np.bincount(rows) > 0).tobytes()


def unpacked_rows(packed: bytes) -> Words:
    return np.flatnonzero(np.unpackbits(np.frombuffer(packed, np.uint8)))


def save_sets(reducer: TreeReducer) -> list[Document]:
    """A part that waits for another set of its shape is saved as not yet asked."""
    nodes, saved = [reducer.root], []

    def save_part(option: Option, part: int) -> Document:
        at, rows, below = part * PART_WORDS, option.parts[part], option.asking.get(part)
        one = {"rows": packed_rows(rows), "weight": option.records[at + WEIGHT]}
        if below and below.rows is rows:
            nodes.append(below)
            one["set"] = len(nodes) - 1
        if option.records[at + LIMIT] != UNASKED and (below is None or "set" in one):
            one["limit"] = option.records[at + LIMIT]
        return one | {"value": list(reducer.values.read(option.records, at + VALUE))}

    for node in nodes:
        one: Document = {
            "limit": node.limit,
            "value": list(node.value),
            "depths": node.depths.tolist(),
        }
        if node.number not in reducer.nodes:
            one["finished"] = True
        elif node.opening:
            weight, smaller, options, members, _ = node.opening
            one |= {"weight": weight, "smaller": smaller, "options": options}
            one |= {"members": members.tolist(), "untried": sorted(node.untried)}
            one["open"] = [
                {
                    "cost": option.cost,
                    "parts": [save_part(option, at) for at in range(len(option.parts))],
                }
                for option in node.open
            ]
        saved.append(one)
    return saved


def resume_sets(reducer: TreeReducer, saved: list[Document]) -> None:
    """The reducer has only its root so far."""
    nodes: dict[int, Node] = {0: reducer.root}
    value_of = type(reducer.root.value)._make
    for place, one in enumerate(saved):
        node = nodes[place]
        node.limit, node.value = one["limit"], value_of(one["value"])
        node.depths[:] = one["depths"]
        if one.get("finished"):
            node.untried = set()
        elif "open" in one:
            members = np.array(one["members"], np.int64).reshape(2, -1)
            node.opening = Opening(one["weight"], one["smaller"], one["options"], members)
            node.untried = set(one["untried"])
        for stored in one.get("open", ()):
            parts = [unpacked_rows(part["rows"]) for part in stored["parts"]]
            node.open.append(
                option := Option(node, stored["cost"], parts, [0] * PART_WORDS * len(parts))
            )
            for number, part in enumerate(stored["parts"]):
                at = number * PART_WORDS
                option.records[at + SIZE], option.records[at + WEIGHT] = (
                    len(parts[number]),
                    part["weight"],
                )
                option.records[at + LIMIT] = part.get("limit", UNASKED)
                reducer.values.write(option.records, at + VALUE, value_of(part["value"]))
                if "set" in part:
                    nodes[part["set"]] = reducer.ask(option, number)
