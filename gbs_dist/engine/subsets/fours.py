"""Whether every four rows have a test that splits them two and two.

Rows a, b, c and d have none exactly if c and d agree on each test on which a and b differ, and
likewise with b and c exchanged. Give the tests random weights, and let two rows *share* the weight
of those that both answer with yes. Then c shares as much more with a than with b as d does. So for
each a and b, it is enough to look among the later rows for two with the same such difference.

That pair has the number a * rows + b.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.jit import inline, kernel
from gbs_dist.engine.subsets.floors import sharing
from gbs_dist.engine.table import Table, answer, bit_length

MOST_ROWS = 4096
FOUND_UNEVEN = -1
_MULTIPLIER = 0x4CF5AD432745937F
_Shared = NDArray[np.int32]
_Slots = NDArray[np.int16]  # narrow, so that they stay in the processor's nearest cache
_SPARE_BITS = 3  # there are at least 8 slots for each row


@inline
def _is_uneven(table: Table, a: int, b: int, c: int, d: int) -> bool:
    for test in range(table.tests):
        yes = answer(table, test, a) + answer(table, test, b) + answer(table, test, c)
        if yes + answer(table, test, d) == 2:
            return False
    return True


@kernel
def _search_pairs(
    table: Table, shared: _Shared, slots: _Slots, pair: int, stop: int, work: int
) -> int:
    rows = len(shared)
    while pair < stop and work > 0:
        a, b = divmod(pair, rows)
        pair += 1 + max(0, a - b)
        if b <= a:
            continue
        with_a, with_b, bits = shared[a], shared[b], bit_length(rows - b) + _SPARE_BITS
        wrap, work = (1 << bits) - 1, work - 10 - (rows - b)
        for slot in range(wrap + 1):
            slots[slot] = -1
        for d in range(b + 1, rows):
            more = with_a[d] - with_b[d]
            slot = more * _MULTIPLIER >> (64 - bits) & wrap
            while slots[slot] >= 0:
                c = slots[slot]
                if with_a[c] - with_b[c] == more and (
                    with_a[b] - with_b[c] == with_a[d] - shared[c, d]
                    and _is_uneven(table, a, b, c, d)
                ):
                    return FOUND_UNEVEN
                slot = (slot + 1) & wrap
            slots[slot] = d
    return pair


def stretches(rows: int, count: int) -> list[range]:
    """All pairs, in at most that many stretches of about equal work."""
    ends = {round(rows * (1 - (part / count) ** (1 / 3))) * rows for part in range(count + 1)}
    return [range(start, stop) for start, stop in pairwise(sorted(ends))]


def share_of_pairs(rows: int, pairs: range) -> float:
    """Of the work on all of them."""
    return (1 - pairs.start / rows**2) ** 3 - (1 - pairs.stop / rows**2) ** 3


class Fours:
    def __init__(self, table: Table) -> None:
        weights = np.random.default_rng(0).integers(1, 1 << 12, table.tests)
        weights >>= max(0, table.tests.bit_length() - 18)  # so that no sum overflows
        self._table = table
        self._slots = np.empty(1 << (bit_length(table.rows) + _SPARE_BITS), np.int16)
        self._summing = sharing(table, weights)
        self.prepared = 0.0  # the share of a whole check that has gone on those sums

    def advance(self, pair: int, stop: int, work: int) -> int:
        """Return the first pair that is left, or FOUND_UNEVEN. The sums come first."""
        table = self._table
        if step := next(self._summing, None):
            self._shared, summed = step
            self.prepared = summed * table.tests / (table.tests + 30 * table.rows)
            return pair
        return _search_pairs(table, self._shared, self._slots, pair, stop, work)
