"""Is there a large set of rows that no test splits well? Branch and bound, under an LP bound.

In such a set, each test has a side that holds at most `cap` of the rows. The search branches on
which side that is, at the test that splits the LP's optimum best, and on a single row only when
no test is violated. A branch ends when integer weights prove that its sets are too small, so
rounding errors can cost time but not soundness. The branches and weights, written out in
preorder, are a certificate that needs no solver to check.

A decision is 2·test + side (that side holds at most `cap`), or the complement of 2·row + value.
Either way, its alternative differs in the lowest bit.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.jit import UNLIMITED, Words, inline, inner, kernel, spliced, unliteral
from gbs_dist.engine.lanes import LANES, lane_max, lanes_equal, load, lowest_bit, minimum, splat
from gbs_dist.engine.subsets import packing
from gbs_dist.engine.subsets.packing import FREE, SCALE, Packing, Reals
from gbs_dist.engine.table import Table, answer, padded, weight_of_ones

# A proof holds branches (BRANCH, decision) and leaves (count, denominator, then that many pairs of
# a constraint and its weight).
BRANCH = -1

_ONE = 1 << 24  # y in fixed point
_SLACK = _ONE >> 13
_SAVED_REALS = 1 << 17
_PROOF_WORDS = 1 << 15
_NO_DECISION = 1 << 62
_DEPTH, _PROOF, _FOUND, _WORK = range(4)


class Status(IntEnum):
    REFUTED = 0
    PAUSED = 1
    FOUND = 2  # a set, or if the search is relaxed, a fractional one
    SHORT_OF_SPACE = 3


class Stack(NamedTuple):
    decisions: Words
    is_open: Words  # the alternative is still to be searched
    is_second: Words
    saved_at: Words  # the LP before each decision, or -1
    saved_end: Words
    saved: Reals
    usable: Words  # by test: -1, or 0 once it is decided
    chosen: Words
    shares: Words
    proof: Words
    counters: Words


def new_stack(rows: int, tests: int, constraints: int) -> Stack:
    levels = np.empty((5, rows + constraints + 1), np.int64)
    return Stack(
        decisions=levels[0],
        is_open=levels[1],
        is_second=levels[2],
        saved_at=levels[3],
        saved_end=levels[4],
        saved=np.empty(_SAVED_REALS + 3 * rows * min(constraints, 32)),
        usable=np.full(padded(tests), -1, np.int64),
        chosen=np.empty(rows + 1, np.int64),
        shares=np.empty(rows, np.int64),
        proof=np.empty(_PROOF_WORDS + 2 * constraints, np.int64),
        counters=np.zeros(_WORK + 1, np.int64),
    )


@inline
def least_size(cap: int, side: int, size: int) -> int:
    """The fewest rows that split worse than side / size, if `cap` of them are split off."""
    return cap * size // side + 1


@inline
def _write(stack: Stack, word: int) -> None:
    stack.proof[stack.counters[_PROOF]] = word
    stack.counters[_PROOF] += 1


@inner
def _decide(table: Table, stack: Stack, lp: Packing, count: int, cap: int, decision: int) -> int:
    """Apply a decision to `count` constraints, and return their new count."""
    if decision < 0:
        packing.fix_row(lp, count, ~decision >> 1, ~decision & 1)
        return count
    stack.usable[decision >> 1] = 0
    for row in range(table.rows):
        lp.sides[count, row] = answer(table, decision >> 1, row) == decision & 1
    packing.add_constraint(lp, count, cap)
    return count + 1


@inline
def _undo(stack: Stack, lp: Packing, count: int, decision: int) -> int:
    if decision < 0:
        lp.fixed[~decision >> 1] = FREE
        return count
    stack.usable[decision >> 1] = -1
    return count - 1


@inline
def _read_shares(stack: Stack, lp: Packing, count: int) -> int:
    """List the rows that the LP chose, with their shares, and return their count."""
    rows, chosen = len(lp.fixed), 0
    for row in range(rows):
        stack.shares[row] = int(lp.value[row]) * _ONE
    for place in range(count):
        row = lp.basis[place]
        if row < rows:
            share = lp.basic_value[place] if lp.fixed[row] == FREE else float(lp.fixed[row])
            stack.shares[row] = 0 if share < 1e-6 else _ONE if share > 1 - 1e-6 else share * _ONE
    for row in range(rows):
        share = stack.shares[row]
        stack.chosen[chosen], stack.shares[chosen] = row, share
        chosen += share > 0
    return chosen


@inline
def _most_violated(table: Table, stack: Stack, chosen: int, cap: int) -> int:
    """The decision that caps the lighter side of the test that splits the shares best."""
    total, best, decision = 0, cap * _ONE + _SLACK, _NO_DECISION
    for place in range(chosen):
        total += stack.shares[place]
    for test in range(0, table.tests, LANES):
        ones = weight_of_ones(table, test, stack.chosen, stack.shares, chosen)
        smaller = minimum(ones, total - ones) & load(stack.usable, test)
        if lane_max(smaller) > best:
            best = lane_max(smaller)
            lane = lowest_bit(lanes_equal(smaller, best))
            decision = 2 * (test + lane) + (lanes_equal(ones, splat(best)) >> lane & 1)
    return decision


@inline
def _most_fractional(stack: Stack, chosen: int) -> int:
    best, decision = 0, _NO_DECISION
    for place in range(chosen):
        distance = min(stack.shares[place], _ONE - stack.shares[place])
        if distance > best:
            best, decision = distance, ~(2 * stack.chosen[place] + 1)
    return decision


@inline
def _overfull(lp: Packing, count: int, cap: int, rows: Words, listed: int) -> int:
    """A constraint that holds more than `cap` of the listed rows, or -1."""
    for constraint in range(count if listed > cap else 0):
        held = 0
        for place in range(listed):
            held += lp.sides[constraint, rows[place]]
        if held > cap:
            return constraint
    return -1


@inner
def _close(stack: Stack, lp: Packing, count: int, cap: int, goal: int, total: float) -> bool:
    """End the branch, and write its weights, if they prove that it holds nothing."""
    proven, scale = False, 1
    if total * SCALE < goal:
        scale = packing.simple_scale(lp, count)
        proven = packing.proves_below(lp, count, cap, goal, scale)
        if not proven and scale != SCALE:
            proven, scale = packing.proves_below(lp, count, cap, goal, SCALE), SCALE
    if not proven:
        ones = possible = 0
        for row in range(len(lp.fixed)):
            stack.chosen[ones] = row
            ones += lp.fixed[row] == 1
            possible += lp.fixed[row] != 0
        overfull = _overfull(lp, count, cap, stack.chosen, ones)
        if overfull < 0 and possible * SCALE >= goal:
            return False
        scale = 1
        for constraint in range(count):
            lp.weights[constraint] = len(lp.fixed) if constraint == overfull else 0
    start = stack.counters[_PROOF]
    _write(stack, 0)
    _write(stack, scale)
    for constraint in range(count):
        if lp.weights[constraint]:
            stack.proof[start] += 1
            _write(stack, constraint)
            _write(stack, lp.weights[constraint])
    return True


@inner
def _pick(
    table: Table, stack: Stack, lp: Packing, count: int, cap: int, goal: int, relaxed: bool
) -> int:
    """The decision to try first. There is none if the LP's optimum is what we look for."""
    stack.counters[_FOUND] = chosen = _read_shares(stack, lp, count)
    stack.counters[_WORK] += chosen * (table.tests // 16 + 1)
    decision = _most_violated(table, stack, chosen, cap)
    if decision == _NO_DECISION and not relaxed:
        decision = _most_fractional(stack, chosen)
        if decision == _NO_DECISION and (
            chosen * SCALE < goal or _overfull(lp, count, cap, stack.chosen, chosen) >= 0
        ):
            # Rounding has misled the LP. Fixing rows always ends, since `_close` then decides.
            for row in range(table.rows):
                decision = ~(2 * row + 1) if lp.fixed[row] == FREE else decision
    return decision


@kernel
def branch(
    table: Table, stack: Stack, lp: Packing, cap: int, goal: int, relaxed: bool, work: int
) -> int:
    depth, count, counters = stack.counters[_DEPTH], 0, stack.counters
    packing.reset(lp)
    for level in range(depth):
        count = _decide(table, stack, lp, count, cap, stack.decisions[level])
        stack.saved_at[level], stack.saved_end[level] = -1, 0
    while True:
        counters[_DEPTH] = depth
        if count == len(lp.basis):
            return Status.SHORT_OF_SPACE.value
        if counters[_WORK] >= work or counters[_PROOF] + 2 * count + 2 > len(stack.proof):
            return Status.PAUSED.value
        total, pivots = packing.solve(lp, count, goal / SCALE)
        counters[_WORK] += (pivots + 1) * (100 + table.rows * (3 + count // 8) + count * count)
        if _close(stack, lp, count, cap, goal, total):
            while True:
                if depth == 0:
                    return Status.REFUTED.value
                depth -= 1
                count = _undo(stack, lp, count, stack.decisions[depth])
                if stack.is_open[depth]:
                    break
            if stack.saved_at[depth] >= 0:
                packing.restore(lp, count, stack.saved[stack.saved_at[depth] :])
            else:
                packing.reset(lp)
                for constraint in range(count):
                    packing.add_constraint(lp, constraint, cap)
            decision, second = stack.decisions[depth] ^ 1, 1
        else:
            decision, second = _pick(table, stack, lp, count, cap, goal, relaxed), 0
            if decision == _NO_DECISION:
                return Status.FOUND.value
            _write(stack, BRANCH)
            _write(stack, decision)
            start = stack.saved_end[depth - 1] if depth else 0
            end = start + packing.saved_size(lp, count)
            stack.saved_at[depth], stack.saved_end[depth] = -1, start
            if end <= len(stack.saved):
                packing.save(lp, count, stack.saved[start:])
                stack.saved_at[depth], stack.saved_end[depth] = start, end
        stack.decisions[depth] = decision
        stack.is_open[depth], stack.is_second[depth] = 1 - second, second
        count = _decide(table, stack, lp, count, cap, decision)
        depth += 1


@spliced
def find_subset(table: Table, stack: Stack, lp: Packing, cap: int, size: int) -> int:
    """Search from the root to the end, keeping no proof. Return the size of the set found, or 0.

    `lp` must have room for a constraint on every test, and one more.
    """
    for test in range(table.tests):
        stack.usable[test] = -1
    stack.counters[_DEPTH], status = 0, Status.PAUSED.value
    lp = packing.with_free_rows(lp, table.rows)
    while status == Status.PAUSED.value:
        stack.counters[_PROOF] = stack.counters[_WORK] = 0
        status = branch(table, stack, lp, cap, size * SCALE, unliteral(False), unliteral(UNLIMITED))
    assert status != Status.SHORT_OF_SPACE.value
    return int(stack.counters[_FOUND]) if status == Status.FOUND.value else 0


@dataclass(frozen=True)
class Path:
    """A node that is still to be searched, with the open alternatives above it."""

    levels: NDArray[np.int64]  # three lines: decisions, is_open, is_second

    @classmethod
    def root(cls) -> Path:
        return cls(np.empty((3, 0), np.int64))

    @property
    def place(self) -> tuple[int, ...]:
        """Sorts nodes in preorder."""
        return tuple(self.levels[2].tolist())

    @property
    def share(self) -> float:
        """The part of the whole tree that is left here, were all branches of one size."""
        halves = 0.5 ** np.arange(1, self.levels.shape[1] + 1)
        return float(halves @ self.levels[1] + 0.5 ** len(halves))

    def divided(self) -> list[Path]:
        """The same work, with its topmost open alternative apart, if it has one."""
        for level in np.flatnonzero(self.levels[1])[:1]:
            rest = self.levels.copy()
            rest[1, level] = 0
            other = rest[:, : level + 1].copy()
            other[:, level] = other[0, level] ^ 1, 0, 1
            return [Path(other), Path(rest)]
        return [self]


@dataclass(frozen=True)
class Step:
    status: Status
    rest: Path  # unless refuted
    rows: Words  # if found
    proof: Words  # of the nodes from the starting path up to `rest`
    work: int


def search_branches(
    table: Table, path: Path, cap: int, goal: int, relaxed: bool, work: int
) -> Step:
    """Look for goal / SCALE rows or more, with at most `cap` on one side of each test."""
    depth, rows = path.levels.shape[1], table.rows
    constraints = min(table.tests + 1, 2 * depth + 48)
    stack = new_stack(rows, table.tests, constraints)
    stack.decisions[:depth], stack.is_open[:depth], stack.is_second[:depth] = path.levels
    stack.counters[_DEPTH] = depth
    lp = packing.new_packing(rows, constraints)
    status = Status(branch(table, stack, lp, cap, goal, relaxed, work))
    depth, written, found, spent = stack.counters.tolist()
    return Step(
        Status.PAUSED if status is Status.SHORT_OF_SPACE else status,
        Path(np.array([line[:depth] for line in stack[:3]])),
        stack.chosen[:found],
        stack.proof[:written].copy(),
        spent,
    )
