"""Colours for the rows of a table that depend on neither row order, test order nor complement.

Refinement recolours each row by the sides of the tests that it is on, until no class splits.
While rows still share a colour, one is singled out and the refinement goes on. Nothing here has
to be right: colours that collide, or an unlucky choice of row, only cost a match.
"""

from typing import NamedTuple

import numpy as np

from gbs_dist.engine.jit import Words, inline, inner
from gbs_dist.engine.lanes import (
    LANES,
    Lanes,
    lane_or,
    lane_sum,
    load,
    mix,
    shift_right,
    splat,
    store,
    where_shared,
)
from gbs_dist.engine.table import (
    Table,
    clear_slots,
    new_slots,
    new_words,
    padded,
    test_at,
    words_for,
)

_MOST_WORK, _MOST_ROUNDS = 1 << 27, 100


class Colouring(NamedTuple):
    """Scratch for one table at a time."""

    colours: Words
    stable_colours: Words  # before any row is singled out
    test_colours: Words
    all_rows: Words
    hashes: Words
    slots: Words
    work: Words  # one counter, and after it, any log as in log.py


def new_colouring(rows: int, tests: int) -> Colouring:
    return Colouring(
        colours=np.empty(padded(rows), np.int64),
        stable_colours=np.empty(rows, np.int64),
        test_colours=new_words(padded(tests)),
        all_rows=np.arange(rows),
        hashes=new_words(padded(max(rows, tests))),
        slots=new_slots(max(rows, tests)),
        work=np.zeros(1, np.int64),
    )


@inline
def copy_words(source: Words, target: Words, count: int) -> None:
    for place in range(count):
        target[place] = source[place]


@inline
def _round_work(table: Table) -> int:
    return table.rows * (padded(table.tests) // 12 + 6)


@inline
def _work_limit(table: Table, scratch: Colouring) -> int:
    """Past this, rows that still share a colour keep an arbitrary order."""
    return int(scratch.work[0]) + max(_MOST_WORK, _MOST_ROUNDS * _round_work(table))


@inline
def _colour_of_ones(table: Table, test: int, colours: Words) -> Lanes:
    """For a block of tests, the summed colours of the rows that answer yes.

    Here and below, four sums at a time keep the processor from waiting on one.
    """
    at, a, b, c, d = test_at(table, test), splat(0), splat(0), splat(0), splat(0)
    for first in range(0, table.rows, 64):
        bits = load(table.space, at + first // 64 * LANES)
        for start in range(first, min(first + 64, table.rows), 4):
            row = np.uint64(start)  # which spares the check for a negative index
            a += where_shared(bits, 1, colours[row])
            b += where_shared(bits, 2, colours[row + np.uint64(1)])
            c += where_shared(bits, 4, colours[row + np.uint64(2)])
            d += where_shared(bits, 8, colours[row + np.uint64(3)])
            bits >>= 4
    return a + b + c + d


@inline
def _add_gains(table: Table, gains: Words, common: int, colours: Words) -> None:
    """Mix into each row's colour the gains of the tests that it answers with yes."""
    step = (words_for(table.rows) + 1) * LANES
    for row in range(0, table.rows, 4):
        at, bit = test_at(table, 0) + (row >> 6) * LANES, 1 << (row & 63)
        a, b, c, d = splat(0), splat(0), splat(0), splat(0)
        for test in range(0, table.tests, LANES):
            bits, gain = load(table.space, at), load(gains, test)
            a += where_shared(bits, bit, gain)
            b += where_shared(bits, bit << 1, gain)
            c += where_shared(bits, bit << 2, gain)
            d += where_shared(bits, bit << 3, gain)
            at += step
        for place, total in enumerate((lane_sum(a), lane_sum(b), lane_sum(c), lane_sum(d))):
            colours[row + place] = mix(mix(colours[row + place]) ^ (total + common))


@inner
def recolour(table: Table, scratch: Colouring) -> None:
    """One round: each row's new colour sums up the sides of the tests that it is on."""
    total, common = 0, splat(0)
    for row in range(table.rows):
        total += scratch.colours[row]
    for test in range(0, table.tests, LANES):
        ones = _colour_of_ones(table, test, scratch.colours)
        yes, no = mix(ones), mix(total - ones)
        store(scratch.test_colours, test, yes + no)
        store(scratch.hashes, test, yes - no)
        common += no
    _add_gains(table, scratch.hashes, lane_sum(common), scratch.colours)
    scratch.work[0] += _round_work(table)


@inner
def count_classes(colours: Words, count: int, slots: Words, sizes: Words) -> int:
    """Count the distinct colours. `sizes` gets each class's size at its first member, else 0."""
    wrap, classes = clear_slots(slots, count), 0
    for member in range(count):
        slot = colours[member] & wrap
        while slots[slot] >= 0 and colours[slots[slot]] != colours[member]:
            slot = (slot + 1) & wrap
        if slots[slot] < 0:
            slots[slot] = member
            classes += 1
        sizes[member] = 0
        sizes[slots[slot]] += 1
    return classes


@inner
def _refine(table: Table, scratch: Colouring, classes: int) -> int:
    """Recolour until no class splits, and return the number of classes."""
    limit = _work_limit(table, scratch)
    while True:
        recolour(table, scratch)
        before = classes
        classes = count_classes(scratch.colours, table.rows, scratch.slots, scratch.hashes)
        if classes <= before or classes == table.rows or scratch.work[0] > limit:
            return classes


@inner
def stabilise(table: Table, scratch: Colouring) -> bool:
    """Go on from the first colours of a new table. Return whether any rows end up sharing one."""
    classes = _refine(table, scratch, 1)
    copy_words(scratch.colours, scratch.stable_colours, table.rows)
    return classes < table.rows


@inline
def _largest_class(colours: Words, sizes: Words, rows: int) -> int:
    first = 0
    for row in range(rows):
        if sizes[row] > sizes[first] or (
            sizes[row] == sizes[first] and colours[row] < colours[first]
        ):
            first = row
    return first


@inline
def _classmate(colours: Words, first: int, rank: int) -> int:
    row = first
    while rank:
        row += 1
        rank -= colours[row] == colours[first]
    return row


@inner
def _all_twins(table: Table, colours: Words, first: int) -> bool:
    """Whether the rows of a class answer every test alike. Then their order cannot matter."""
    for row in range(first + 1, table.rows):
        for test in range(0, table.tests if colours[row] == colours[first] else 0, LANES):
            at = test_at(table, test)
            mine = load(table.space, at + (row >> 6) * LANES) >> (row & 63)
            theirs = load(table.space, at + (first >> 6) * LANES) >> (first & 63)
            if lane_or((mine ^ theirs) & 1):
                return False
    return True


@inner
def _scatter(colours: Words, rows: int, shared: int, everyone: bool, seed: int) -> None:
    """Give the rows of one colour, or of all, colours of their own, rotated by the seed."""
    start, rank = shift_right(mix(seed), 1) % rows if seed else 0, 0
    for step in range(rows):
        row = start + step - (rows if start + step >= rows else 0)
        if everyone or colours[row] == shared:
            rank += 1
            colours[row] = mix(colours[row] ^ rank)


@inner
def single_out(table: Table, scratch: Colouring, seed: int) -> None:
    """Go on from the stable colours until every row has its own. The seed picks the rows."""
    colours, sizes = scratch.colours, scratch.hashes
    rows, limit = table.rows, _work_limit(table, scratch)
    copy_words(scratch.stable_colours, colours, rows)
    classes = count_classes(colours, rows, scratch.slots, sizes)
    skip = seed & 1  # odd seeds start from another row than seed 0, so never repeat its labelling
    while classes < rows:
        first, spent = _largest_class(colours, sizes, rows), scratch.work[0] > limit
        scratch.work[0] += 4 * rows
        if spent or _all_twins(table, colours, first):
            _scatter(colours, rows, colours[first], spent, seed)
            classes = count_classes(colours, rows, scratch.slots, sizes)
            continue
        rank = skip + shift_right(mix(seed ^ classes << 32), 1) % (sizes[first] - skip)
        rank, skip = rank if seed else 0, 0
        chosen, other = _classmate(colours, first, rank), _classmate(colours, first, int(rank == 0))
        colours[chosen] = mix(colours[chosen])
        before = classes = classes + 1
        if classes < rows:
            classes = _refine(table, scratch, classes)
        if classes == before < rows and sizes[other] > 1:
            # Nothing else split, so the rest of the class is most likely interchangeable.
            _scatter(colours, rows, colours[other], False, seed)
            classes = count_classes(colours, rows, scratch.slots, sizes)
            if classes < rows:
                classes = _refine(table, scratch, classes)
