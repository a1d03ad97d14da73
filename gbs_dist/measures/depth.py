"""Depth over all ties: the reducer of the `gbs` group and of `depth_by_hypothesis`.

A shard that outruns its budget comes back as its stack. Each version space on it becomes a node
here, with the ties done folded in, one tie in progress, and the rest queued as a part. Nodes of
equal shape merge. A finished node folds into its parent and becomes a memo entry for the workers.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from gbs_dist.bounds import Bounds
from gbs_dist.engine import memo
from gbs_dist.engine.depths import Solved, Unfinished
from gbs_dist.engine.frames import depths_at, level_orbits, outcome_at
from gbs_dist.engine.jit import Words
from gbs_dist.engine.outcome import Outcome, ask, either, no_ties, read_outcome, write_outcome
from gbs_dist.measures.depth_bounds import Range
from gbs_dist.measures.depth_shards import Answer, DepthShard, Part
from gbs_dist.measures.lessons import Lessons
from gbs_dist.measures.search import Naming, Search, Witness
from gbs_dist.problem import Problem
from gbs_dist.work import Taker

_WORK_A_SECOND = 400_000_000
_MOST_PARTS = 64


@dataclass(eq=False)
class _Node:
    number: int
    rows: Words
    live_tests: int  # the tests not yet asked on the way here
    depths: Words  # follows `rows`; empty unless asked for
    parent: _Node | None
    outcome: Outcome = field(default_factory=no_ties)  # over the ties done
    done: bool = False
    frame: Unfinished | None = None  # as first seen on a stack
    ties_left: int = 0
    ties_open: list[tuple[_Node, _Node]] = field(default_factory=list)
    work: int = 0
    same_as: _Node | None = None
    copies: list[_Node] = field(default_factory=list)

    def places(self, rows: Words) -> Words:
        """Where the depths of these rows lie."""
        return np.searchsorted(self.rows, rows[: len(self.depths)])

    def include(self, outcome: Outcome, rows: Words, depths: Words) -> None:
        self.outcome = either(self.outcome, outcome)
        np.maximum.at(self.depths, self.places(rows), depths)

    def level(self, depths: Words) -> None:
        if self.frame and len(self.frame.orbits):
            places = self.places(self.frame.members)
            ordered, scratch = depths[places], np.empty(len(depths), np.int64)
            level_orbits(ordered, self.places(self.frame.orbits), scratch)
            depths[places] = ordered

    def carried_over(self, other: _Node, depths: Words) -> Words:
        """Depths of a node of the same shape, as they apply to this one's rows."""
        assert self.frame and other.frame
        mine = np.empty_like(depths)
        mine[..., self.places(self.frame.members)] = depths[..., other.places(other.frame.members)]
        return mine


@dataclass(frozen=True)
class _Known:
    outcomes: Range
    depths: Words  # two lines, lower and upper
    progress: float


def _key(entry: Words) -> bytes:
    return entry[memo.KEY : outcome_at(entry, 0)].tobytes()


class DepthSearch(Search):
    def __init__(self, problem: Problem, by_hypothesis: bool, lessons: Lessons) -> None:
        self._by_hypothesis, self._lessons = by_hypothesis, lessons
        self._nodes: dict[int, _Node] = {}
        self._by_key: dict[bytes, _Node] = {}
        self._made = 0
        self._root = self._new_node(np.arange(problem.n), problem.tests, None)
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
        turn = room = int(taker.seconds * _WORK_A_SECOND)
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
            if isinstance(found, Solved):
                node.include(found.outcome, node.rows, found.depths)
                node.ties_left -= 0 if part.ties is None else len(part.ties)
                node.work += work
                self._settle(node)
            else:
                self._unroll(node, found, part, shard.visit)

    def _new_node(self, rows: Words, live_tests: int, parent: _Node | None) -> _Node:
        self._made += 1
        depths = np.zeros(len(rows) * self._by_hypothesis, np.int64)
        node = self._nodes[self._made] = _Node(self._made, rows, live_tests, depths, parent)
        return node

    def _unroll(self, node: _Node, stack: list[Unfinished], part: Part, visit: int) -> None:
        tie_work = part.tie_work
        for level, frame in enumerate(stack):
            if node.frame is None and self._merge(node, frame):
                return
            entry = frame.entry
            node.include(
                read_outcome(entry, outcome_at(entry, 0)),
                frame.members,
                entry[depths_at(entry, 0) :],
            )
            node.ties_left -= frame.ties_done
            node.work += frame.work - sum(below.work for below in stack[level + 1 : level + 2])
            tie_work = 2 * frame.work // (2 * frame.ties_done + 1 + bool(frame.first_side))
            if len(frame.ties) > 1:
                self._queue(Part(node.number, node.rows, frame.ties[1:], tie_work), visit)
            first, second = (
                self._new_node(rows, node.live_tests - 1, node) for rows in frame.sides
            )
            node.ties_open.append((first, second))
            if frame.first_side:
                first.include(frame.first_side.outcome, first.rows, frame.first_side.depths)
                self._settle(first)
            else:
                self._queue(Part(second.number, second.rows, None, tie_work // 2), visit)
            node = second if frame.first_side else first
        self._queue(Part(node.number, node.rows, None, tie_work // 2), visit)

    def _merge(self, node: _Node, frame: Unfinished) -> bool:
        """Open a node, and return whether it can wait for another of the same shape."""
        node.frame, node.ties_left = frame, frame.ties_done + len(frame.ties)
        original = self._by_key.setdefault(_key(frame.entry), node)
        if original is not node:
            node.same_as = original
            original.copies.append(node)
        return original is not node

    def _settle(self, node: _Node) -> None:
        """Fold a node upwards, if nothing is left of it."""
        waiting = [node]
        while waiting:
            node = waiting.pop()
            if node.done or node.ties_left:
                continue
            node.done = True
            del self._nodes[node.number]
            if node.frame and not node.same_as:
                node.level(node.depths)
                self._publish(node, node.frame)
            for copy in node.copies:
                copy.outcome, copy.depths = node.outcome, copy.carried_over(node, node.depths)
                copy.ties_left = 0
            waiting += node.copies
            if node.parent:
                self._close_ties(node.parent)
                waiting.append(node.parent)

    def _close_ties(self, node: _Node) -> None:
        for a, b in [sides for sides in node.ties_open if sides[0].done and sides[1].done]:
            node.ties_open.remove((a, b))
            outcome = ask(len(node.rows), min(len(a.rows), len(b.rows)), a.outcome, b.outcome)
            node.include(outcome, np.append(a.rows, b.rows), 1 + np.append(a.depths, b.depths))
            node.ties_left -= 1
            node.work += a.work + b.work

    def _publish(self, node: _Node, frame: Unfinished) -> None:
        del self._by_key[_key(frame.entry)]
        if node.work < self._lessons.least_cost:
            return
        entry = frame.entry.copy()
        entry[memo.COST] = node.work
        write_outcome(entry, outcome_at(entry, 0), node.outcome)
        entry[depths_at(entry, 0) :] = node.depths[node.places(frame.members)]
        self._lessons.add(entry)

    def _known(self) -> _Known:
        """Work out the bounds from the smallest nodes up: the stack may be too deep to recurse."""
        known: dict[int, _Known] = {}

        def of(node: _Node) -> _Known:
            return _folded(node) if node.done else known[node.number]

        for node in sorted(self._nodes.values(), key=lambda n: (len(n.rows), bool(n.same_as))):
            if node.same_as:
                other = of(node.same_as)
                depths = node.carried_over(node.same_as, other.depths)
                known[node.number] = replace(other, depths=depths)
            else:
                known[node.number] = _bound(node, [(of(a), of(b)) for a, b in node.ties_open])
        return of(self._root)


def _folded(node: _Node) -> _Known:
    return _Known(Range(node.outcome, node.outcome), np.tile(node.depths, (2, 1)), 1)


def _bound(node: _Node, open_ties: list[tuple[_Known, _Known]]) -> _Known:
    size, folded = len(node.rows), _folded(node)
    outcomes, depths = folded.outcomes, folded.depths
    if node.frame is None or node.ties_left > len(open_ties):
        rest = Range.unsearched(size, node.live_tests)
        if node.frame:
            smaller, tests = node.frame.smaller, node.live_tests - 1
            sides = (Range.unsearched(side, tests) for side in (smaller, size - smaller))
            rest = Range.of_tie(size, smaller, *sides)
        outcomes = outcomes.either(rest)
        depths = np.maximum(depths, [[min(1, size - 1)], [rest.high.worst_max]])
    if node.frame is None:
        return _Known(outcomes, depths, 0)
    ties = node.frame.ties_done + len(node.frame.ties)
    done: float = ties - node.ties_left
    for sides_open, (a, b) in zip(node.ties_open, open_ties, strict=True):
        outcomes = outcomes.either(Range.of_tie(size, node.frame.smaller, a.outcomes, b.outcomes))
        for side, below in zip(sides_open, (a, b), strict=True):
            places = node.places(side.rows)
            depths[:, places] = np.maximum(depths[:, places], 1 + below.depths)
            done += below.progress * len(side.rows) / size
    for line in depths:
        node.level(line)
    return _Known(outcomes, depths, done / ties)
