"""A bound on any tree's worst depth, for sets whose tests each split off few rows.

An opponent may give each test the answer of its larger side. The smaller sides of the tests on
that path must then cover all rows but one. Let a row weigh one over the largest smaller side that
holds it. No test covers more than a weight of 1, so the path is as long as those rows weigh.
"""

from gbs_dist.engine.jit import Words, inner
from gbs_dist.engine.lanes import LANES, lanes_equal, load, lowest_bit, popcount
from gbs_dist.engine.table import Table, test_at, words_for

_ONE = 720_720  # which most small sides divide


@inner
def cover_bound(table: Table, mask_at: int, smaller: int, scores: Words, left: Words) -> int:
    """`scores` holds each test's smaller side of the set, and `left` is scratch."""
    space, words, weight, heaviest, uncovered = table.space, words_for(table.rows), 0, 0, 0
    for word in range(words):
        left[word] = space[mask_at + word]
        uncovered += popcount(left[word])
    for side in range(smaller, 1, -1):
        before = uncovered
        for block in range(0, table.tests, LANES):
            lanes = lanes_equal(load(scores, block), side)
            while lanes:
                at, ones = test_at(table, block + lowest_bit(lanes)), 0
                lanes &= lanes - 1
                for word in range(words):
                    ones += popcount(space[at + word * LANES] & space[mask_at + word])
                for word in range(words):
                    covered = (space[at + word * LANES] ^ -int(ones != side)) & left[word]
                    left[word] ^= covered
                    uncovered -= popcount(covered)
        weight += (before - uncovered) * (_ONE // side)
        heaviest = _ONE // side if uncovered < before else heaviest
        if uncovered == 0:
            return -((heaviest - weight) // _ONE)
    return -(-weight // _ONE) + uncovered - 1
