"""The top of a tree search, as its reducer holds it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gbs_dist.engine.jit import Words
from gbs_dist.engine.trees.extremes import level_orbits
from gbs_dist.engine.trees.state import LIMIT, PART_WORDS, UNASKED

EVERY_OPTION = -1  # among those untried, of a set that no worker has opened


class Opening(NamedTuple):
    """What a worker found when it listed a set's options."""

    weight: int
    smaller: int
    options: int
    members: Words  # if depths are asked for: its rows in the order of its key, and their orbits
    entry: Words | None = None  # the draft of its memo entry; none after a resume


@dataclass(eq=False)
class Option:
    """One whose parts are being searched."""

    node: Node
    cost: int
    parts: list[Words]
    records: list[int]  # of the parts, as the engine keeps them
    asking: dict[int, Node] = field(default_factory=dict)  # by part


class Waiter(NamedTuple):
    option: Option
    part: int
    rows: Words  # of that part, in the order of the rows of the node that stands for it


@dataclass(eq=False)
class Node:
    number: int
    rows: Words
    limit: int
    value: Any  # over the options done
    depths: Words  # follows `rows`; empty unless asked for
    waiters: list[Waiter] = field(default_factory=list)  # several, where shapes are equal
    opening: Opening | None = None
    key: tuple[bytes, int] | None = None  # of its shape or rows, and its limit
    untried: set[int] = field(default_factory=lambda: {EVERY_OPTION})
    open: list[Option] = field(default_factory=list)
    work: int = 0

    def places(self, rows: Words) -> Words:
        return np.searchsorted(self.rows, rows)

    def deepen(self, rows: Words, depths: Words) -> None:
        if len(depths):
            np.maximum.at(self.depths, self.places(rows), depths)

    def level(self) -> None:
        if self.opening and len(self.depths):
            places, orbits = self.places(self.opening.members)
            ordered = self.depths[places]
            level_orbits(ordered, orbits, np.empty_like(ordered))
            self.depths[places] = ordered


def progress_of(node: Node | None) -> float:
    """The share of the options that are done, along one path. An estimate."""
    share, done = 1.0, 0.0
    while node and node.opening:
        share /= max(1, node.opening.options)
        done += share * (node.opening.options - len(node.untried) - len(node.open))
        if not node.open:
            break
        option, size = node.open[0], sum(map(len, node.open[0].parts))
        asked = (limit != UNASKED for limit in option.records[LIMIT::PART_WORDS])
        answered = (
            at for at, was_asked in enumerate(asked) if was_asked and at not in option.asking
        )
        done += share * sum(len(option.parts[part]) for part in answered) / size
        node = max(option.asking.values(), key=lambda below: bool(below.opening))
        share *= len(node.rows) / size
    return done
