"""Measure every class in a range of masks, and count the classes that have the same figures.

The points of a set are either the rows of a table or its tests. Where they are rows, the classes
of a family differ only by complemented tests, and so share one search for their depths.
"""

from typing import NamedTuple

import numpy as np

from gbs_dist.engine import memo
from gbs_dist.engine.enumeration.orderly import Cube, family_member, new_cube, next_family
from gbs_dist.engine.enumeration.small_tables import FIELDS, MOST, Buffers, measure, new_buffers
from gbs_dist.engine.jit import Words, inline, kernel
from gbs_dist.engine.lanes import lowest_bit, popcount
from gbs_dist.engine.memo import COST, KEY, Memo
from gbs_dist.engine.table import Table, full_word, new_words, padded, table_size, test_at

KEY_FIELDS = (*FIELDS, "apart")  # the last is the mask of a class that is counted by itself, or 0
_KEY_WORDS = len(KEY_FIELDS)
_CLASSES, _SETS, _EXAMPLE, _LENGTH = range(KEY + _KEY_WORDS, KEY + _KEY_WORDS + 4)
_APART = KEY + len(FIELDS)
_COUNTS_BYTES = 1 << 22
_MOST_KNOWN_BYTES = 1 << 24  # enough for every way to divide five rows, and for all Δ


class _Listing(NamedTuple):
    cube: Cube
    dimension: int
    points_are_rows: bool
    apart: bool
    space: Words  # of the table
    counts: Memo
    draft: Words


@inline
def _add_test(table: Table, answers: int) -> Table:
    table.space[test_at(table, table.tests)] = answers
    return Table(table.space, 0, table.rows, table.tests + 1)


@inline
def _table(listing: _Listing, mask: int, flip: int) -> Table:
    rows = popcount(mask) if listing.points_are_rows else listing.dimension
    table = Table(listing.space, 0, rows, 0)
    for row in range(rows):
        table.space[row] = row
    if not listing.points_are_rows:
        while mask:
            table = _add_test(table, lowest_bit(mask))
            mask &= mask - 1
    for coordinate in range(listing.dimension if listing.points_are_rows else 0):
        answers, rest, is_new = 0, mask, True
        for row in range(table.rows):
            answers |= ((lowest_bit(rest) ^ flip) >> coordinate & 1) << row
            rest &= rest - 1
        for test in range(table.tests):
            is_new &= table.space[test_at(table, test)] != answers
        if is_new:
            table = _add_test(table, answers)
    for test in range(table.tests, padded(table.tests)):
        table.space[test_at(table, test)] = 0
    return table


@inline
def _tells_apart(table: Table) -> bool:
    for distance in range(1, table.rows):
        differ = 0
        for test in range(table.tests):
            answers = table.space[test_at(table, test)]
            differ |= answers ^ answers >> distance
        if ~differ & full_word(table.rows - distance, 0):
            return False
    return True


@inline
def _count(listing: _Listing, example: int, sets: int) -> None:
    draft, log = listing.draft, listing.counts.log
    memo.seal(draft, 0, _KEY_WORDS, _LENGTH - _CLASSES)
    found = memo.find(listing.counts, draft, 0)
    if found < 0:
        draft[COST], draft[_CLASSES], draft[_SETS], draft[_EXAMPLE] = 0, 1, sets, example
        memo.remember(listing.counts, draft, 0)
    else:
        log[found + _CLASSES] += 1
        log[found + _SETS] += sets
        log[found + _EXAMPLE] = min(log[found + _EXAMPLE], example)


@kernel
def _count_range(listing: _Listing, buffers: Buffers, mask: int, end: int, classes: int) -> int:
    """Count about that many classes. Return the mask to go on from."""
    flips = len(listing.cube.greatest)
    while classes > 0 and memo.holds_more(listing.counts, flips, _LENGTH):
        mask = next_family(listing.cube, mask, end)
        if mask == end:
            break
        for flip in range(flips):
            example, sets = family_member(listing.cube, flip)
            if sets == 0:
                continue
            table = _table(listing, mask, flip)
            if table.rows > 1 and (listing.points_are_rows or _tells_apart(table)):
                measure(buffers, table, listing.draft[KEY:])
                listing.draft[_APART] = example * listing.apart
            else:
                for field in range(KEY, _APART):
                    listing.draft[field] = 0
                listing.draft[_APART] = example
            _count(listing, example, sets)
            classes -= 1
        mask += 1
    return mask


class ClassCounter:
    """Counts the subsets of a cube, as the rows of a table or as its tests.

    With `apart`, every class has a line of its own.
    """

    def __init__(
        self, dimension: int, points_are_rows: bool, memory: int, apart: bool = False
    ) -> None:
        self._buffers = new_buffers(min(memory // 2, _MOST_KNOWN_BYTES))
        self._listing = _Listing(
            cube=new_cube(dimension, points_are_rows),
            dimension=dimension,
            points_are_rows=points_are_rows,
            apart=apart,
            space=new_words(table_size(MOST, MOST)),
            counts=memo.new_memo(_COUNTS_BYTES),
            draft=np.empty(_LENGTH, np.int64),
        )

    def count(self, start: int, end: int, classes: int) -> int:
        """Take in about that many classes from the range, and return where it stopped.

        That is `start` if the counts are full, and must be collected first.
        """
        return _count_range(self._listing, self._buffers, start, end, classes)

    def collect(self) -> Words:
        """The counts since the last call: KEY_FIELDS, the classes, their sets and the least mask.

        A class that is no problem has a line of its own, with n = 0.
        """
        lines = memo.new_entries(self._listing.counts).reshape(-1, _LENGTH)[:, KEY:].copy()
        memo.clear(self._listing.counts)
        return lines
