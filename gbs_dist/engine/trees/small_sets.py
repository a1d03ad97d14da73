"""Version spaces that need no search.

A test's smaller side never grows in a subset. So if the best test splits off one row, every
later one does too, and the tree is a chain. That settles all sets of up to three rows. Four or
five rows are a chain or split evenly into sets of up to three, so their best split settles them.
A set whose ties leave at most five rows a side depends only on which sides are chains.

If all fours split evenly, so do all sets of up to five rows. A larger set that splits evenly into
such sets, in one step or two, has the outcome of a perfect tree whatever its ties.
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
from gbs_dist.engine.table import Table, list_rows, smaller_sides, test_at, words_for
from gbs_dist.engine.trees.depth_bounds import perfect_cost
from gbs_dist.engine.trees.outcome import (
    Outcome,
    ask,
    beside,
    chain,
    either,
    no_ties,
    write_outcome,
)
from gbs_dist.engine.trees.state import State

TINY = 5  # the most rows that the best split alone settles


@inline
def is_tiny(size: int, smaller: int) -> bool:
    return smaller <= 1 or size - smaller <= 3


@inline
def _tiny_outcome(size: int, smaller: int) -> Outcome:
    """The outcome of a set for which `is_tiny` holds."""
    if smaller <= 1:
        return chain(size)
    return ask(size, 1, smaller, beside(chain(smaller), chain(size - smaller)))


@inline
def _tiny_split(table: Table, mask: int, size: int) -> int:
    """The best smaller side of up to TINY rows, in a table of one word."""
    if size > 3:
        for test in range(0, table.tests, LANES):
            ones = popcount(load(table.space, test_at(table, test)) & mask)
            if lanes_equal(minimum(ones, size - ones), 2):
                return 2
    return 1


@inline
def _shallow_outcome(table: Table, mask: int, size: int, smaller: int, sides: Words) -> Outcome:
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
            first, second = (
                _tiny_split(table, side, smaller),
                _tiny_split(table, side ^ mask, larger),
            )
            seen |= 1 << (2 * first + second - 3)
    outcome = no_ties()
    while seen:
        kind = lowest_bit(seen)
        seen &= seen - 1
        a, b = _tiny_outcome(smaller, 1 + (kind >> 1)), _tiny_outcome(larger, 1 + (kind & 1))
        outcome = either(outcome, ask(size, 1, smaller, beside(a, b)))
    return outcome


@inline
def _deepest_rows(table: Table, mask: int, size: int) -> tuple[int, int]:
    """The worst depth of up to TINY rows, and those that reach it. The others reach one less."""
    if size != TINY:
        return _tiny_outcome(size, _tiny_split(table, mask, size)).worst_max, mask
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
def _shallow_depths(table: Table, mask: int, smaller: int, sides: Words, out: Words) -> None:
    """Write the depth of each row of a set that `_shallow_outcome` settles, by the row's number."""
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


@inline
def scan_work(table: Table) -> int:
    return 4 + (table.tests >> 3) * (1 + words_for(table.rows)) // 4


@inline
def _even_tests(table: Table, block: int, mask: int, size: int) -> int:
    ones = popcount(load(table.space, test_at(table, block)) & mask)
    return int(lanes_equal(minimum(ones, size - ones), size >> 1))


@inline
def _splits_evenly(table: Table, mask: int) -> bool:
    size = popcount(mask)
    for block in range(0, table.tests if size > TINY else 0, 2 * LANES):
        # Two blocks at a time make the first round end most searches, which a processor foresees.
        second = min(block + LANES, (table.tests - 1) & -LANES)
        if _even_tests(table, block, mask, size) | _even_tests(table, second, mask, size):
            return True
    return bool(size <= TINY)


@inline
def is_even(state: State, table: Table, mask_at: int, size: int) -> bool:
    """Whether it is known that every set which GBS reaches from this one splits evenly."""
    control, mask, found = state.control[0], table.space[mask_at], False
    if not (
        control.even_sets and 4 <= size <= 4 * TINY and table.rows <= 64 and state.floors[4] == 2
    ):
        return False
    control.work += 4
    if size <= 2 * TINY:
        return _splits_evenly(table, mask)
    control.work += 4 * scan_work(table)
    for block in range(0, table.tests, LANES):
        ties = _even_tests(table, block, mask, size)
        while ties:
            yes = table.space[test_at(table, block + lowest_bit(ties))] & mask
            ties, found = ties & (ties - 1), True
            if not (_splits_evenly(table, yes) and _splits_evenly(table, yes ^ mask)):
                return False
    return found


@inline
def _even_outcome(size: int) -> Outcome:
    worst, total, least_odd = perfect_cost(False, size), perfect_cost(True, size), 2
    for level in range(worst):
        for reached in (size >> level, (size - 1 >> level) + 1):
            least_odd = reached if reached & 1 and reached > 1 else least_odd
    return Outcome(worst, worst, total, total, least_odd >> 1, least_odd)


@inline
def settle_by_split(
    state: State, table: Table, mask_at: int, size: int, smaller: int, at: int, with_depths: bool
) -> bool:
    """Write a set's outcome at that place, if its best split settles it."""
    same_depths = smaller <= 1 or 2 * smaller == size
    if not is_tiny(size, smaller) or (with_depths and not same_depths):
        return False
    outcome = _tiny_outcome(size, smaller)
    write_outcome(table.space, at, outcome)
    if with_depths:
        for place in range(list_rows(table.space, mask_at, words_for(table.rows), state.rows)):
            state.depths[table.space[table.at + state.rows[place]]] = outcome.worst_max
    return True


@inline
def settle_small(
    state: State, table: Table, mask_at: int, size: int, at: int, with_depths: bool
) -> bool:
    """The same for a set that has not been scanned, if it is small enough to need no key."""
    control, smaller, mask = state.control[0], 1, table.space[mask_at]
    if not with_depths and is_even(state, table, mask_at, size):
        write_outcome(table.space, at, _even_outcome(size))
        return True
    if size > (2 * TINY if control.small_sets else 1):
        return False
    if size > 3:
        control.work += scan_work(table)
        smaller = smaller_sides(table, mask_at, size, state.scores)
    if settle_by_split(state, table, mask_at, size, smaller, at, with_depths):
        return True
    if size - smaller > TINY or table.rows > 64:
        return False
    control.work += 8 * scan_work(table)
    if with_depths:
        control.work += 8 * scan_work(table)
        _shallow_depths(table, mask, smaller, state.scores, state.depths)
    write_outcome(table.space, at, _shallow_outcome(table, mask, size, smaller, state.scores))
    return True
