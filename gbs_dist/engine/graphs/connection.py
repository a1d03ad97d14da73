"""Connect the tests by cheap edges, without ever holding a tests × tests matrix.

This is the path-based search for strong components. The tests seen so far form a path of
components. The last one takes an edge out: to a new test, which extends the path, or to an
earlier component, which closes a cycle and merges it. An edge that costs at most `free` is taken
unasked. Otherwise the component's cheapest edge goes to the caller, and the component is a cut
that no cheaper edge leaves.
"""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.jit import Words, inline, inner, kernel
from gbs_dist.engine.lanes import (
    LANES,
    lane_max,
    lane_numbers,
    lanes_equal,
    lanes_less,
    load,
    lowest_bit,
    popcount,
    splat,
    where_shared,
)
from gbs_dist.engine.table import Table, pack, padded, test_at, words_for

_NO_EDGE = 1 << 40
_SEEN, _COMPONENTS, _EDGES, _SOURCE, _TARGET, _COST, _ACCEPTED, _WORK = range(8)


class Reach(IntEnum):
    CONNECTED = 0
    PAUSED = 1
    OFFERED = 2  # the cheapest edge out of the component is not free
    BLOCKED = 3  # every edge out of it is barred


class Walk(NamedTuple):
    order: Words  # the tests seen
    place: Words  # by test: its place in that order, or -1
    starts: Words  # the place at which each component begins
    floor: Words  # by place: no edge from there out of its component costs less
    nearest: Words  # by place: where an edge of that cost led, or -1
    edges: Words
    barred: Words  # scratch: a bit for each test
    counters: Words


def new_walk(tests: int) -> Walk:
    walk = Walk(
        order=np.empty(tests, np.int64),
        place=np.empty(padded(tests), np.int64),
        starts=np.empty(tests, np.int64),
        floor=np.empty(tests, np.int64),
        nearest=np.empty(tests, np.int64),
        edges=np.empty((2 * tests, 2), np.int64),
        barred=np.empty(words_for(tests), np.int64),
        counters=np.empty(_WORK + 1, np.int64),
    )
    begin_walk(walk, tests)
    return walk


@kernel
def begin_walk(walk: Walk, tests: int) -> None:
    for test in range(tests):
        walk.place[test], walk.floor[test], walk.nearest[test] = -1, 0, -1
    for test in range(tests, padded(tests)):
        walk.place[test] = tests  # padding is never outside a component
    walk.order[0] = walk.place[0] = walk.starts[0] = 0
    walk.counters[_EDGES] = walk.counters[_ACCEPTED] = 0
    walk.counters[_SEEN] = walk.counters[_COMPONENTS] = 1


@inline
def edge_on_offer(walk: Walk) -> tuple[int, int, int]:
    """Its source, target and cost."""
    counters = walk.counters
    return int(counters[_SOURCE]), int(counters[_TARGET]), int(counters[_COST])


@inline
def accept_edge(walk: Walk) -> None:
    walk.counters[_ACCEPTED] = 1


@inline
def _has(bits: Words, line: int, test: int) -> bool:
    return bool(bits[line, test >> 6] >> (test & 63) & 1)


@inline
def _join(walk: Walk, source: int, target: int) -> None:
    counters = walk.counters
    walk.edges[counters[_EDGES], 0], walk.edges[counters[_EDGES], 1] = source, target
    counters[_EDGES] += 1
    if walk.place[target] < 0:
        walk.order[counters[_SEEN]] = target
        walk.place[target] = walk.starts[counters[_COMPONENTS]] = counters[_SEEN]
        counters[_SEEN] += 1
        counters[_COMPONENTS] += 1
    while walk.starts[counters[_COMPONENTS] - 1] > walk.place[target]:
        counters[_COMPONENTS] -= 1


@inline
def _most_promising(walk: Walk, start: int, free: int) -> int:
    best = walk.counters[_SEEN] - 1
    for place in range(best, start - 1, -1):
        if walk.floor[best] <= free:
            break
        walk.counters[_WORK] += 1
        if walk.floor[place] < walk.floor[best]:
            best = place
    return int(best)


@inner
def _cheapest(
    table: Table, walk: Walk, source: int, start: int, free: int, both_ways: bool
) -> tuple[int, int]:
    """The cheapest edge out of the component from one test, or the first free one."""
    space, span, mine = table.space, words_for(table.rows) * LANES, test_at(table, source)
    best, target, block, scanned = _NO_EDGE, -1, source & -LANES, 0
    for _ in range(0, table.tests, LANES):
        outside = lanes_less(load(walk.place, block), start)
        outside &= ~(walk.barred[block >> 6] >> (block & 63))
        scanned += 1
        if outside:
            at, cost = test_at(table, block), splat(0)
            for step in range(0, span, LANES):
                theirs = load(space, at + step)
                cost += popcount((theirs ^ space[mine + step]) & (theirs | -int(both_ways)))
            scanned += span // LANES
            if outside & lanes_less(cost, best):
                saving = where_shared(1 << lane_numbers(), outside, best - cost)
                target = block + lowest_bit(lanes_equal(saving, lane_max(saving)))
                best -= lane_max(saving)
                if best <= free:
                    break
        block = block + LANES if block + LANES < table.tests else 0
    walk.counters[_WORK] += 20 + scanned
    return best, target


@kernel
def walk_on(
    table: Table, walk: Walk, sources: Words, targets: Words, free: int, both_ways: bool, work: int
) -> int:
    counters = walk.counters
    counters[_WORK] = 0
    if counters[_ACCEPTED]:
        _join(walk, counters[_SOURCE], counters[_TARGET])
        counters[_ACCEPTED] = 0
    while counters[_SEEN] < table.tests or counters[_COMPONENTS] > 1:
        if counters[_WORK] >= work:
            return Reach.PAUSED.value
        start = walk.starts[counters[_COMPONENTS] - 1]
        place = _most_promising(walk, start, free)
        source, target, cost = walk.order[place], walk.nearest[place], walk.floor[place]
        if cost == _NO_EDGE:
            return Reach.BLOCKED.value
        for word in range(len(walk.barred)):
            walk.barred[word] = 0
        for bar in range(len(sources)):
            for word in range(len(walk.barred) if _has(sources, bar, source) else 0):
                walk.barred[word] |= targets[bar, word]
        counters[_WORK] += len(sources) + len(walk.barred)
        if (
            target < 0
            or walk.place[target] >= start
            or walk.barred[target >> 6] >> (target & 63) & 1
        ):
            cost, target = _cheapest(table, walk, source, start, free, both_ways)
            if cost > free:
                walk.floor[place], walk.nearest[place] = cost, target
                continue
        if cost > free:
            counters[_SOURCE], counters[_TARGET], counters[_COST] = source, target, cost
            return Reach.OFFERED.value
        _join(walk, source, target)
    return Reach.CONNECTED.value


class Connection:
    """A walk in progress over a table's tests.

    An edge costs the rows that change from no to yes along it, or `both_ways`.
    """

    def __init__(self, tests: int, both_ways: bool) -> None:
        self._both_ways = both_ways
        self._walk = new_walk(tests)
        self._bars, self._barred = np.zeros((2, 0, words_for(tests)), np.int64), 0

    def advance(self, table: Table, free: int, work: int) -> Reach:
        sources, targets = (np.ascontiguousarray(side[: self._barred]) for side in self._bars)
        return Reach(walk_on(table, self._walk, sources, targets, free, self._both_ways, work))

    @property
    def offer(self) -> tuple[int, int, int]:
        return edge_on_offer(self._walk)

    def accept(self) -> None:
        accept_edge(self._walk)

    def bar(self, sources: NDArray[np.bool_], targets: NDArray[np.bool_]) -> None:
        """Forbid every edge from one of these sources to one of these targets."""
        if self._barred == self._bars.shape[1]:
            self._bars = np.pad(self._bars, ((0, 0), (0, self._barred + 8), (0, 0)))
        self._bars[:, self._barred] = pack(np.stack([sources, targets]))
        self._barred += 1

    def keep_bars(self, keep: list[bool]) -> None:
        """Lift the other bars. `keep` follows the order in which they were set."""
        self._bars, self._barred = self._bars[:, np.flatnonzero(keep)], sum(keep)
        self._walk.floor[:], self._walk.nearest[:] = 0, -1

    def bars_from(self, tests: Words) -> NDArray[np.bool_]:
        """For each bar, whether it forbids an edge from any of these tests."""
        listed = np.zeros(len(self._walk.order), bool)
        listed[tests] = True
        return np.asarray((self._bars[0, : self._barred] & pack(listed)).any(axis=1))

    @property
    def component(self) -> Words:
        seen, components = self._walk.counters[[_SEEN, _COMPONENTS]]
        return self._walk.order[self._walk.starts[components - 1] : seen].copy()

    @property
    def edges(self) -> Words:
        return self._walk.edges[: self._walk.counters[_EDGES]]

    @property
    def progress(self) -> float:
        seen, components = self._walk.counters[[_SEEN, _COMPONENTS]].tolist()
        return float(2 * seen - components) / (2 * len(self._walk.order))
