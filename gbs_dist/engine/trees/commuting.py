"""Ties whose order makes no difference, so that only some of them need come first.

Say the best test splits off s rows. A smaller side never grows, so GBS peels off disjoint ties of
this set, one after another, until each tie has lost a row. Take any one tie. Every run peels it or
one that overlaps it, and could have peeled that one first: the rest is then the same set, and so
are the total depth and the least split. The worst depth is the same too, provided that it lies in
the rest. So the ties that overlap one tie stand for all.

Both steps need rows that no tie touches: s of them, so that no run ends for want of rows, and
enough to be no shallower than a chain of s. For s = 2 none are needed, since a run that ends for
want of rows has peeled the most pairs that any can. Depths by hypothesis do depend on the order.
"""

from gbs_dist.engine.jit import Words, inline, inner
from gbs_dist.engine.lanes import LANES, lowest_bit, popcount
from gbs_dist.engine.table import Table, test_at, words_for


@inline
def _untouched_needed(smaller: int) -> int:
    if smaller <= 2:
        return 0
    # A tree of u rows is log u deep, and u / s deep if no test splits off more than s.
    return max(smaller, min((1 << min(smaller - 2, 40)) + 1, smaller * smaller))


@inline
def _flip(table: Table, test: int, mask_at: int, smaller: int) -> int:
    """0 if the test's smaller side answers yes, and -1 if it answers no."""
    ones, at = 0, test_at(table, test)
    for word in range(words_for(table.rows)):
        ones += popcount(table.space[at + word * LANES] & table.space[mask_at + word])
    return 0 if ones == smaller else -1


@inline
def may_commute(size: int, smaller: int, ties: int) -> bool:
    return ties > 1 and size > 2 * smaller and size - smaller >= _untouched_needed(smaller)


@inner
def keep_overlapping_ties(
    table: Table,
    mask_at: int,
    size: int,
    smaller: int,
    ties_at: int,
    ties: int,
    flips: Words,
    crowd: Words,
) -> int:
    """Keep the ties that overlap the least crowded one, if that is sound. Return their count."""
    space, words, touched = table.space, words_for(table.rows), 0
    for word in range(words):
        union = 0
        for tie in range(ties):
            test = space[ties_at + tie]
            if word == 0:
                flips[tie] = _flip(table, test, mask_at, smaller)
            side = (space[test_at(table, test) + word * LANES] ^ flips[tie]) & space[mask_at + word]
            while side:
                bit = lowest_bit(side)
                side &= side - 1
                crowd[64 * word + bit] = 1 + (crowd[64 * word + bit] if union >> bit & 1 else 0)
                union |= 1 << bit
        touched += popcount(union)
    if size - touched < _untouched_needed(smaller):
        return ties
    pivot, least = 0, 1 << 62
    for tie in range(ties):
        at, crowding = test_at(table, space[ties_at + tie]), 0
        for word in range(words):
            side = (space[at + word * LANES] ^ flips[tie]) & space[mask_at + word]
            while side:
                crowding += crowd[64 * word + lowest_bit(side)]
                side &= side - 1
        if crowding < least:
            pivot, least = tie, crowding
    pivot_at, kept = test_at(table, space[ties_at + pivot]), 0
    for tie in range(ties):
        test, shared = space[ties_at + tie], 0
        for word in range(words):
            side = (space[test_at(table, test) + word * LANES] ^ flips[tie]) & space[mask_at + word]
            shared |= side & (space[pivot_at + word * LANES] ^ flips[pivot])
        space[ties_at + kept] = test
        kept += shared != 0
    return kept
