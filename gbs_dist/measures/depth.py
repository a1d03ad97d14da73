"""Depth over all ties: the reducer of the `gbs` group and of `depth_by_hypothesis`.

A shard that outruns its budget comes back as its stack. Each version space on it becomes a node
here, with the ties done folded in, one tie in progress, and the rest queued as a part. Nodes of
equal shape merge. A finished node folds into its parent and becomes a memo entry for the workers.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gbs_dist.bounds import Bounds
from gbs_dist.engine import memo
from gbs_dist.engine.depths import Solved, Unfinished
from gbs_dist.engine.frames import depths_at, outcome_at
from gbs_dist.engine.jit import Words
from gbs_dist.engine.outcome import Outcome, read_outcome, write_outcome
from gbs_dist.measures.depth_nodes import Known, Node, Opening, known_of
from gbs_dist.measures.depth_shards import Answer, DepthShard, Part
from gbs_dist.measures.lessons import Lessons
from gbs_dist.measures.search import Naming, Search, Witness
from gbs_dist.problem import Problem
from gbs_dist.work import WORK_A_SECOND, Document, Taker

_MOST_PARTS = 64


def _key(entry: Words) -> bytes:
    return entry[memo.KEY : outcome_at(entry, 0)].tobytes()


class DepthSearch(Search):
    def __init__(self, problem: Problem, by_hypothesis: bool, lessons: Lessons) -> None:
        self._by_hypothesis, self._lessons = by_hypothesis, lessons
        self._nodes: dict[int, Node] = {}
        self._by_key: dict[bytes, Node] = {}
        self._made, self._tests = 0, problem.tests
        self._root = self._new_node(np.arange(problem.n), None)
        # By the visit whose memo knows most about them, shallowest first.
        self._parts = {-1: [Part(self._root.number, self._root.rows, None, 0)]}

    @property
    def done(self) -> bool:
        return self._root.done

    @property
    def progress(self) -> float:
        return self._known().progress

    def figures(self) -> dict[str, Bounds]:
        return self._known().outcomes.figures(len(self._root.rows))

    def depths(self) -> list[tuple[int, int]]:
        return list(zip(*self._known().depths.tolist(), strict=True))

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        return iter(())  # trees are traced afterwards, by a search of their own

    def take(self, taker: Taker) -> DepthShard | None:
        """A worker's own parts, deepest first, or else some of the largest that another has."""
        if not self._parts:
            return None
        owner = taker.visit
        if owner not in self._parts:
            owner = max(self._parts, key=lambda visit: self._parts[visit][0].work)
        parts, at = self._parts[owner], -1 if owner == taker.visit else 0
        turn = room = int(taker.seconds * WORK_A_SECOND)
        taken: list[Part] = []
        while parts and (not taken or (room > 0 and at and len(taken) < _MOST_PARTS)):
            part = parts[at]
            ties = 1 if part.ties is None else len(part.ties)
            share = -(-ties // taker.idle) if 4 * part.work > turn else ties
            share = max(1, min(share, room // max(1, part.tie_work)))
            if part.ties is not None and share < ties:
                parts[at] = replace(part, ties=part.ties[share:])
                taken.append(replace(part, ties=part.ties[:share]))
                break
            taken.append(parts.pop(at))
            room -= part.work
        if not parts:
            del self._parts[owner]
        return DepthShard(taken, taker.visit)

    def _queue(self, part: Part, visit: int) -> None:
        self._parts.setdefault(visit, []).append(part)

    def fold(self, shard: DepthShard, answer: list[Answer]) -> None:
        for part in reversed(shard.parts[len(answer) :]):
            self._queue(part, shard.visit)
        for part, (found, work) in zip(shard.parts, answer, strict=False):
            node = self._nodes[part.node]
            node.untried.difference_update(() if part.ties is None else part.ties.tolist())
            if isinstance(found, Solved):
                node.include(found.outcome, node.rows, found.depths)
                node.work += work
                self._settle(node)
            else:
                self._unroll(node, found, shard.visit)

    def _new_node(self, rows: Words, parent: Node | None) -> Node:
        self._made += 1
        depths = np.zeros(len(rows) * self._by_hypothesis, np.int64)
        live_tests = parent.live_tests - 1 if parent else self._tests
        node = self._nodes[self._made] = Node(self._made, rows, live_tests, depths, parent)
        return node

    def _unroll(self, node: Node, stack: list[Unfinished], visit: int) -> None:
        tie_work = 0
        for level, frame in enumerate(stack):
            if node.opening is None and self._merge(node, frame):
                return
            entry = frame.entry
            outcome = read_outcome(entry, outcome_at(entry, 0))
            node.include(outcome, frame.members, entry[depths_at(entry, 0) :])
            node.untried.update(frame.ties[1:].tolist())
            node.work += frame.work - sum(below.work for below in stack[level + 1 : level + 2])
            tie_work = 2 * frame.work // (2 * frame.ties_done + 1 + bool(frame.first_side))
            if len(frame.ties) > 1:
                self._queue(Part(node.number, node.rows, frame.ties[1:], tie_work), visit)
            first, second = (self._new_node(rows, node) for rows in frame.sides)
            node.ties_open.append((first, second))
            if frame.first_side:
                first.include(frame.first_side.outcome, first.rows, frame.first_side.depths)
                self._settle(first)
            else:
                self._queue(Part(second.number, second.rows, None, tie_work // 2), visit)
            node = second if frame.first_side else first
        self._queue(Part(node.number, node.rows, None, tie_work // 2), visit)

    def _merge(self, node: Node, frame: Unfinished) -> bool:
        """Open a node, and return whether it can wait for another of the same shape."""
        ties = frame.ties_done + len(frame.ties)
        node.opening = Opening(frame.smaller, ties, frame.members, frame.orbits, frame.entry)
        original = self._by_key.setdefault(_key(frame.entry), node)
        if original is not node:
            node.same_as = original
            original.copies.append(node)
        return original is not node

    def _settle(self, node: Node) -> None:
        """Fold a node upwards, if nothing is left of it."""
        waiting = [node]
        while waiting:
            node = waiting.pop()
            if node.done or node.untried or node.ties_open:
                continue
            node.done = True
            del self._nodes[node.number]
            if node.opening and not node.same_as:
                node.level(node.depths)
                self._publish(node, node.opening)
            for copy in node.copies:
                copy.outcome, copy.depths = node.outcome, copy.carried_over(node, node.depths)
            waiting += node.copies
            if node.parent:
                node.parent.close_ties()
                waiting.append(node.parent)

    def _publish(self, node: Node, opening: Opening) -> None:
        if opening.entry is None:
            return
        del self._by_key[_key(opening.entry)]
        if node.work >= self._lessons.least_cost:
            entry = opening.entry.copy()
            entry[memo.COST] = node.work
            write_outcome(entry, outcome_at(entry, 0), node.outcome)
            entry[depths_at(entry, 0) :] = node.depths[node.places(opening.members)]
            self._lessons.add(entry)

    def _known(self) -> Known:
        return known_of(self._root, self._nodes.values())

    def save(self, naming: Naming) -> Document:
        """The nodes, parents first. The two sides of an open tie follow each other."""
        nodes, saved = [(self._root, -1)], list[Document]()
        for node, parent in nodes:
            held = np.bincount(node.rows, minlength=len(self._root.rows)) > 0
            one: Document = {"parent": parent, "rows": np.packbits(held).tobytes()}
            if node.done or (node.opening and not node.same_as):
                one |= {"outcome": list(node.outcome), "depths": node.depths.tolist()}
            if not node.done and node.opening and not node.same_as:
                smaller, ties, members, orbits, _ = node.opening
                one |= {"smaller": smaller, "ties": ties, "untried": sorted(node.untried)}
                one |= {"members": members.tolist(), "orbits": orbits.tolist()}
                nodes += [(side, len(saved)) for sides in node.ties_open for side in sides]
            saved.append(one)
        return {"nodes": saved}

    def resumed(self, saved: Document) -> Search:
        self._parts.clear()
        nodes: list[Node] = []
        for one in saved["nodes"]:
            rows = np.flatnonzero(np.unpackbits(np.frombuffer(one["rows"], np.uint8)))
            nodes.append(
                node := self._new_node(rows, nodes[one["parent"]]) if nodes else self._root
            )
            if node.parent and len(nodes) % 2:
                node.parent.ties_open.append((nodes[-2], node))
            if "outcome" not in one:
                self._queue(Part(node.number, rows, None, WORK_A_SECOND), -1)
                continue
            node.include(Outcome(*one["outcome"]), rows, np.array(one["depths"], np.int64))
            if "untried" not in one:
                node.done = True
                del self._nodes[node.number]
                continue
            members, orbits, untried = (
                np.array(one[key], np.int64) for key in ("members", "orbits", "untried")
            )
            node.opening = Opening(one["smaller"], one["ties"], members, orbits, None)
            node.untried = set(one["untried"])
            if len(untried):
                self._queue(Part(node.number, rows, untried, WORK_A_SECOND), -1)
        return self
