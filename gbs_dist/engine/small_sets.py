"""Version spaces that need no search.

A test's smaller side never grows in a subset. So if the best test splits off one row, every
later one does too, and the tree is a chain. That settles all sets of up to three rows. Four or
five rows are a chain or split evenly into sets of up to three, so their best split settles them.
A set whose ties leave at most five rows a side depends only on which sides are chains.
"""

from gbs_dist.engine.jit import Words, inline
from gbs_dist.engine.lanes import (
    LANES,
    lanes_equal,
    load,
    lowest_bit,
    minimum,
    popcount,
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
