"""Version spaces that need no search.

A test's smaller side never grows in a subset. So if the best test splits off one row, every
later one does too, and the tree is a chain. That settles all sets of up to three rows. Four or
five rows are a chain or split evenly into sets of up to three, so their best split settles them.
A set whose ties leave at most five rows a side depends only on which sides are chains.
"""

from gbs_dist.engine.jit import Words, inline, inner
from gbs_dist.engine.lanes import (
    LANES,
    lane_numbers,
    lane_or,
    lanes_equal,
    load,
    lowest_bit,
    minimum,
    popcount,
    splat,
    where_shared,
)
from gbs_dist.engine.outcome import Outcome, ask, chain, either, no_ties
from gbs_dist.engine.table import Table, test_at

TINY = 5  # the most rows that the best split alone settles


@inline
def is_tiny(size: int, smaller: int) -> bool:
    return smaller <= 1 or size - smaller <= 3


@inline
def tiny_outcome(size: int, smaller: int) -> Outcome:
    """The outcome of a set for which `is_tiny` holds."""
    if smaller <= 1:
        return chain(size)
    return ask(size, smaller, chain(smaller), chain(size - smaller))


@inline
def tiny_split(table: Table, mask: int, size: int) -> int:
    """The best smaller side of up to TINY rows, in a table of one word."""
    if size > 3:
        for test in range(0, table.tests, LANES):
            ones = popcount(load(table.space, test_at(table, test)) & mask)
            if lanes_equal(minimum(ones, size - ones), 2):
                return 2
    return 1


@inline
def shallow_outcome(table: Table, mask: int, size: int, smaller: int, sides: Words) -> Outcome:
    """The outcome of a set whose ties leave at most TINY rows a side, in a table of one word.

    `sides` holds each test's smaller side of the set.
    """
    larger, seen = size - smaller, 0
    for block in range(0, table.tests, LANES):
        ties = lanes_equal(load(sides, block), smaller)
        while ties:
            side = table.space[test_at(table, block + lowest_bit(ties))] & mask
            ties &= ties - 1
            side ^= mask if popcount(side) != smaller else 0
            first, second = tiny_split(table, side, smaller), tiny_split(table, side ^ mask, larger)
            seen |= 1 << (2 * first + second - 3)
    outcome = no_ties()
    while seen:
        kind = lowest_bit(seen)
        seen &= seen - 1
        a, b = tiny_outcome(smaller, 1 + (kind >> 1)), tiny_outcome(larger, 1 + (kind & 1))
        outcome = either(outcome, ask(size, smaller, a, b))
    return outcome


@inline
def _deepest_rows(table: Table, mask: int, size: int) -> tuple[int, int]:
    """The worst depth of up to TINY rows, and those that reach it. The others reach one less."""
    if size != TINY:
        return tiny_outcome(size, tiny_split(table, mask, size)).worst_max, mask
    in_triple = 0
    for test in range(0, table.tests, LANES):
        yes = load(table.space, test_at(table, test)) & mask
        for side in (yes, yes ^ mask):
            lanes = lanes_equal(popcount(side), 3)
            in_triple |= lane_or(where_shared(1 << lane_numbers(), lanes, side))
        if in_triple == mask:
            break
    return (3, in_triple) if in_triple else (4, mask)


@inner
def shallow_depths(table: Table, mask: int, smaller: int, sides: Words, out: Words) -> None:
    """Write the depth of each row of a set that `shallow_outcome` settles, by the row's number."""
    # Lane d holds the rows that some tie leaves at least d deep within their side.
    reach = splat(0)
    for block in range(0, table.tests, LANES):
        ties = lanes_equal(load(sides, block), smaller)
        while ties:
            yes = table.space[test_at(table, block + lowest_bit(ties))] & mask
            ties &= ties - 1
            for side in (yes, yes ^ mask):
                depth, deepest = _deepest_rows(table, side, popcount(side))
                reach |= where_shared(1 << lane_numbers(), 1 << depth, deepest)
                reach |= where_shared(1 << lane_numbers(), (1 << depth) - 1, side)
    while mask:
        row = lowest_bit(mask)
        mask &= mask - 1
        out[table.space[table.at + row]] = popcount(lanes_equal(reach >> row & 1, 1))
