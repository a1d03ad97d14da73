"""Floors on splits, and the ceilings on GBS's depths that follow from them by counting.

`floors[s]` says that every s of some rows have a test whose smaller side holds at least that many.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.jit import Words, kernel
from gbs_dist.engine.table import Table, columns

_MOST_ROWS, _MOST_PRODUCTS = 2048, 1 << 33
_BLOCK_CELLS = 1 << 20


def floors_of_split(rows: int, split: Fraction) -> Words:
    sizes = np.arange(rows + 1)
    return np.minimum(np.maximum(1, -(-sizes * split.numerator // split.denominator)), sizes // 2)


def distances_work(rows: int, tests: int) -> int | None:
    """None if a table is too large for `floors_by_distance`."""
    if rows > _MOST_ROWS or rows**2 * tests > _MOST_PRODUCTS:
        return None
    return 70_000 + rows**2 * tests // 100 + rows * (tests + 3 * rows)


def sharing(table: Table, weights: Words) -> Iterator[tuple[NDArray[np.int32], float]]:
    """For every two rows, the weight of the tests that both answer with yes. Each is below 2^12.

    It yields the sums so far, and the share of the tests that they cover.
    """
    shared, step = (
        np.zeros((table.rows, table.rows), np.int32),
        min(1 << 12, _BLOCK_CELLS // table.rows),
    )
    for start in range(0, max(1, table.tests), step):
        tests = np.arange(start, min(start + step, table.tests))
        block = columns(table, tests).astype(np.float32)  # exact, since its sums stay below 2^24
        weighted = block.T * weights[tests].astype(np.float32)
        for row in range(0, table.rows, step):  # so that no second rows × rows matrix is needed
            shared[row : row + step] += (weighted[row : row + step] @ block).astype(np.int32)
        yield shared, (start + len(tests)) / max(1, table.tests)


def floors_by_distance(table: Table) -> Words:
    """Two rows' distance is the number of tests that tell them apart.

    The pairs of s rows are told apart as often as their distances add up to, which is at least
    half the sum of each row's s - 1 least distances. Some test does its share of that, and one
    with a rows on its smaller side tells a(s - a) pairs apart.
    """
    rows, (*_, (sums, _)) = table.rows, sharing(table, np.ones(table.tests, np.int64))
    # In place, to spare memory. No row's distances add up to more than the table has cells.
    ones = sums.diagonal().copy()
    sums *= -2
    sums += ones
    sums += ones[:, None]
    sums.sort(axis=1)
    nearest = sums.cumsum(axis=1, dtype=np.int32, out=sums).T.copy()  # by size, then by rank
    nearest.sort(axis=1)
    least = nearest.sum(axis=1, dtype=np.int64, where=np.tri(rows, dtype=bool))
    pairs = -(-least // max(1, 2 * table.tests))
    sizes = np.arange(1, rows + 1)
    # The least a with a(s - a) >= pairs. Floats hold the root of a square exactly.
    unevenness = np.sqrt(np.maximum(0, sizes**2 - 4 * pairs)).astype(np.int64)
    return np.append(0, (sizes - unevenness + 1) // 2)


@kernel
def _fill_ceilings(floors: Words, tests: int, with_totals: bool, out: Words) -> None:
    worst, total = out[0], out[1]
    worst[0] = worst[1] = total[0] = total[1] = 0
    for size in range(2, len(floors)):
        least = max(1, floors[size])
        worst[size] = max(worst[size - 1], min(1 + worst[size - least], tests))
        most = size * worst[size]
        if with_totals:
            # Large sets try their smaller sides in steps, and take the worse end of each step.
            step, below = 1 + (size >> 11), 0
            for side in range(least, size // 2 + 1, step):
                below = max(below, total[side + step - 1] + total[size - side])
            most = min(most, size + below)
        total[size] = max(total[size - 1], most)


def ceilings_of(floors: Words, tests: int, with_totals: bool = True) -> Words:
    """Two lines, by size: the most worst and total depth that GBS can give a set."""
    _fill_ceilings(floors, tests, with_totals, out := np.empty((2, len(floors)), np.int64))
    return out
