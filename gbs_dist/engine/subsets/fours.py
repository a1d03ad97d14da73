"""Whether every four rows have a test that splits them two and two.

Rows a, b, c and d have none exactly if c and d agree on each test on which a and b differ, and
likewise with b and c exchanged. Give the tests random weights, and let two rows *share* the weight
of those that both answer with yes. Then c shares as much more with a than with b as d does. So for
each a and b, it is enough to look among the later rows for two with the same such difference.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.jit import Words, inline, kernel
from gbs_dist.engine.subsets.floors import sharing
from gbs_dist.engine.table import Table, answer, bit_length, clear_slots, new_slots

MOST_ROWS = 4096
_FOUND_UNEVEN = -1
_MULTIPLIER = 0x4CF5AD432745937F
_Shared = NDArray[np.int32]


@inline
def _is_uneven(table: Table, a: int, b: int, c: int, d: int) -> bool:
    for test in range(table.tests):
        yes = answer(table, test, a) + answer(table, test, b) + answer(table, test, c)
        if yes + answer(table, test, d) == 2:
            return False
    return True


@kernel
def _search_pairs(table: Table, shared: _Shared, slots: Words, pair: int, work: int) -> int:
    rows = len(shared)
    while pair < rows * rows and work > 0:
        a, b = divmod(pair, rows)
        pair += 1 + max(0, a - b)
        if b <= a:
            continue
        with_a, with_b, wrap = shared[a], shared[b], clear_slots(slots, 4 * (rows - b))
        shift, work = 64 - bit_length(wrap), work - 10 - (rows - b)
        for d in range(b + 1, rows):
            more = with_a[d] - with_b[d]
            slot = more * _MULTIPLIER >> shift & wrap
            while slots[slot] >= 0:
                c = slots[slot]
                if with_a[c] - with_b[c] == more and (
                    with_a[b] - with_b[c] == with_a[d] - shared[c, d]
                    and _is_uneven(table, a, b, c, d)
                ):
                    return _FOUND_UNEVEN
                slot = (slot + 1) & wrap
            slots[slot] = d
    return pair


def check_fours(table: Table, quantum: int) -> Iterator[float | bool]:
    """Yield the share that is done after each quantum of work, and last the answer."""
    rows, weights = table.rows, np.random.default_rng(0).integers(1, 1 << 12, table.tests)
    weights >>= max(0, table.tests.bit_length() - 18)  # so that no sum overflows
    first_part = table.tests / (table.tests + 30 * rows)  # of the time
    for shared, done in sharing(table, weights):  # noqa: B007
        yield first_part * done
    slots, pair = new_slots(4 * rows), 0
    while 0 <= (pair := _search_pairs(table, shared, slots, pair, quantum)) < rows**2:
        yield 1 - (1 - first_part) * (1 - pair / rows**2) ** 3
    yield pair != _FOUND_UNEVEN
