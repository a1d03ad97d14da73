"""The top of the depth search, as the reducer holds it, and the bounds that it proves so far."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gbs_dist.engine.frames import level_orbits
from gbs_dist.engine.jit import Words
from gbs_dist.engine.outcome import Outcome, ask, either, no_ties
from gbs_dist.measures.depth_bounds import Range


class Opening(NamedTuple):
    """What a worker found when it listed a version space's ties."""

    smaller: int
    ties: int
    members: Words  # as in `Unfinished`
    orbits: Words
    entry: Words | None  # none after a resume


@dataclass(eq=False)
class Node:
    number: int
    rows: Words
    live_tests: int  # the tests not yet asked on the way here
    depths: Words  # follows `rows`; empty unless asked for
    parent: Node | None
    outcome: Outcome = field(default_factory=no_ties)  # over the ties done
    done: bool = False
    opening: Opening | None = None
    untried: set[int] = field(default_factory=set)
    ties_open: list[tuple[Node, Node]] = field(default_factory=list)
    work: int = 0
    same_as: Node | None = None
    copies: list[Node] = field(default_factory=list)

    def places(self, rows: Words) -> Words:
        """Where the depths of these rows lie."""
        return np.searchsorted(self.rows, rows[: len(self.depths)])

    def include(self, outcome: Outcome, rows: Words, depths: Words) -> None:
        self.outcome = either(self.outcome, outcome)
        np.maximum.at(self.depths, self.places(rows), depths)

    def close_ties(self) -> None:
        for a, b in [sides for sides in self.ties_open if sides[0].done and sides[1].done]:
            self.ties_open.remove((a, b))
            outcome = ask(len(self.rows), min(len(a.rows), len(b.rows)), a.outcome, b.outcome)
            self.include(outcome, np.append(a.rows, b.rows), 1 + np.append(a.depths, b.depths))
            self.work += a.work + b.work

    def level(self, depths: Words) -> None:
        if self.opening and len(self.opening.orbits):
            places = self.places(self.opening.members)
            ordered, scratch = depths[places], np.empty(len(depths), np.int64)
            level_orbits(ordered, self.places(self.opening.orbits), scratch)
            depths[places] = ordered

    def carried_over(self, other: Node, depths: Words) -> Words:
        """Depths of a node of the same shape, as they apply to this one's rows."""
        assert self.opening and other.opening
        mine, theirs = self.places(self.opening.members), other.places(other.opening.members)
        carried = np.empty_like(depths)
        carried[..., mine] = depths[..., theirs]
        return carried


@dataclass(frozen=True)
class Known:
    outcomes: Range
    depths: Words  # two lines, lower and upper
    progress: float


def known_of(root: Node, unfinished: Iterable[Node]) -> Known:
    """Works from the smallest nodes up, since the tree may be too deep for recursion."""
    known: dict[int, Known] = {}

    def of(node: Node) -> Known:
        return _folded(node) if node.done else known[node.number]

    for node in sorted(unfinished, key=lambda node: (len(node.rows), bool(node.same_as))):
        if node.same_as:
            other = of(node.same_as)
            depths = node.carried_over(node.same_as, other.depths)
            known[node.number] = replace(other, depths=depths)
        else:
            known[node.number] = _bound(node, [(of(a), of(b)) for a, b in node.ties_open])
    return of(root)


def _folded(node: Node) -> Known:
    return Known(Range(node.outcome, node.outcome), np.tile(node.depths, (2, 1)), 1)


def _bound(node: Node, open_ties: list[tuple[Known, Known]]) -> Known:
    size, opening, folded = len(node.rows), node.opening, _folded(node)
    outcomes, depths = folded.outcomes, folded.depths
    if opening is None or node.untried:
        rest = Range.unsearched(size, node.live_tests)
        if opening:
            sizes = opening.smaller, size - opening.smaller
            sides = (Range.unsearched(side, node.live_tests - 1) for side in sizes)
            rest = Range.of_tie(size, opening.smaller, *sides)
        outcomes = outcomes.either(rest)
        depths = np.maximum(depths, [[min(1, size - 1)], [rest.high.worst_max]])
    if opening is None:
        return Known(outcomes, depths, 0)
    done: float = opening.ties - len(node.untried) - len(open_ties)
    for nodes, (a, b) in zip(node.ties_open, open_ties, strict=True):
        outcomes = outcomes.either(Range.of_tie(size, opening.smaller, a.outcomes, b.outcomes))
        for side, below in zip(nodes, (a, b), strict=True):
            places = node.places(side.rows)
            depths[:, places] = np.maximum(depths[:, places], 1 + below.depths)
            done += below.progress * len(side.rows) / size
    for line in depths:
        node.level(line)
    return Known(outcomes, depths, done / opening.ties)
