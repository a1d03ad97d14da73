"""Keys under which isomorphic tables meet, and the symmetries that equal keys reveal.

Depths and splits depend on a table only up to row order, test order and complement. Colour
refinement gives rows colours that depend on none of these. While rows share a colour, one is
singled out and the refinement goes on. The key is the whole table, with its rows in the order of
their colours and its tests sorted. Equal keys therefore prove isomorphism, whatever the colours
were; colours that collide, or an unlucky choice of row, only cost a match.

Two labellings of one table that give the same key differ by an automorphism. Ties that an
automorphism exchanges have the same outcome, so one tie of each orbit is enough.
"""

from typing import NamedTuple

import numpy as np

from gbs_dist.engine.jit import Words, inline, inner, kernel
from gbs_dist.engine.lanes import (
    LANES,
    lane_sum,
    load,
    mix,
    shift_right,
    splat,
    store,
    where_shared,
)
from gbs_dist.engine.memo import KEY, same_key, seal
from gbs_dist.engine.table import (
    Table,
    bit_length,
    blocks,
    clear_slots,
    gather,
    new_slots,
    new_words,
    padded,
    table_size,
    test_at,
    weight_of_ones,
    words_for,
)

_LABELLING_WORK = 1 << 28  # past this, rows that still share a colour keep an arbitrary order
_IDLE_TRIES = 3  # labellings in a row that may reveal nothing before the orbits are taken as found


class Labelling(NamedTuple):
    """Scratch for one table at a time. The row and test orders are those of its latest key."""

    row_order: Words
    test_order: Words
    first_row_order: Words
    first_test_order: Words
    all_rows: Words
    colours: Words
    stable_colours: Words  # before any row is singled out
    test_colours: Words
    sums: Words
    hashes: Words
    slots: Words
    row_orbits: Words
    test_orbits: Words
    work: Words  # one counter


def new_labelling(rows: int, tests: int) -> Labelling:
    per_row, per_test = (
        np.empty((5, padded(rows)), np.int64),
        np.empty((4, padded(tests)), np.int64),
    )
    return Labelling(
        row_order=per_row[0],
        test_order=per_test[0],
        first_row_order=per_row[1],
        first_test_order=per_test[1],
        all_rows=np.arange(rows),
        colours=per_row[2],
        stable_colours=per_row[3],
        test_colours=per_test[2],
        sums=new_words(rows * LANES),
        hashes=new_words(padded(max(rows, tests))),
        slots=new_slots(max(rows, tests)),
        row_orbits=per_row[4],
        test_orbits=per_test[3],
        work=np.zeros(1, np.int64),
    )


@inline
def key_words(table: Table) -> int:
    return 1 + table.tests * words_for(table.rows)


@inline
def labelling_room(table: Table, value_words: int) -> int:
    """The words that `draft_shape` needs at the place of its draft."""
    return padded(KEY + key_words(table) + value_words) + table_size(table.rows, table.tests)


@inline
def _copy(source: Words, target: Words, count: int) -> None:
    for place in range(count):
        target[place] = source[place]


@inner
def _recolour(table: Table, scratch: Labelling) -> None:
    """One round: each row's new colour sums up the sides of the tests that it is on."""
    colours, sums, total = scratch.colours, scratch.sums, splat(0)
    for row in range(table.rows):
        total += colours[row]
        store(sums, row * LANES, splat(0))
    common = splat(0)
    for test in range(0, table.tests, LANES):
        ones = weight_of_ones(table, test, scratch.all_rows, colours, table.rows)
        yes, no, at = mix(ones), mix(total - ones), test_at(table, test)
        store(scratch.test_colours, test, yes + no)
        common += no
        for row in range(table.rows):
            bits = load(table.space, at + (row >> 6) * LANES)
            gain = where_shared(bits, 1 << (row & 63), yes - no)
            store(sums, row * LANES, load(sums, row * LANES) + gain)
    for row in range(table.rows):
        colours[row] = mix(mix(colours[row]) ^ lane_sum(load(sums, row * LANES) + common))
    scratch.work[0] += table.rows * (padded(table.tests) // 8 + 8)


@inner
def _count_classes(colours: Words, count: int, slots: Words, sizes: Words) -> int:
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
def _refine(table: Table, scratch: Labelling, classes: int) -> int:
    """Recolour until no class splits, and return the number of classes."""
    limit = scratch.work[0] + _LABELLING_WORK
    while True:
        _recolour(table, scratch)
        before = classes
        classes = _count_classes(scratch.colours, table.rows, scratch.slots, scratch.hashes)
        if classes <= before or classes == table.rows or scratch.work[0] > limit:
            return classes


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
def _single_out(table: Table, scratch: Labelling, seed: int) -> None:
    """Go on from the stable colours until every row has its own. The seed picks the rows."""
    colours, sizes, rows = scratch.colours, scratch.hashes, table.rows
    _copy(scratch.stable_colours, colours, rows)
    classes = _count_classes(colours, rows, scratch.slots, sizes)
    limit = scratch.work[0] + _LABELLING_WORK
    skip = seed & 1  # odd seeds start from another row than seed 0, so never repeat its labelling
    while classes < rows:
        first = _largest_class(colours, sizes, rows)
        rank = skip + shift_right(mix(seed ^ classes << 32), 1) % (sizes[first] - skip)
        rank, skip = rank if seed else 0, 0
        chosen, other = _classmate(colours, first, rank), _classmate(colours, first, int(rank == 0))
        colours[chosen] = mix(colours[chosen])
        before = classes = classes + 1
        if classes < rows and scratch.work[0] <= limit:
            classes = _refine(table, scratch, classes)
        if classes <= before:
            # Nothing else split, so the rest of the class is most likely interchangeable.
            _scatter(colours, rows, colours[other], scratch.work[0] > limit, seed)
            classes = _count_classes(colours, rows, scratch.slots, sizes)
            if before < classes < rows:
                classes = _refine(table, scratch, classes)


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
def _sort_by_hash(hashes: Words, count: int, slots: Words, order: Words) -> None:
    """Order distinct, evenly spread words: deal them into buckets, then finish by insertion."""
    bits = bit_length(count)
    for bucket in range((1 << bits) + 1):
        slots[bucket] = 0
    for member in range(count):
        slots[(hashes[member] >> (64 - bits)) + (1 << (bits - 1)) + 1] += 1
    for bucket in range(1 << bits):
        slots[bucket + 1] += slots[bucket]
    for member in range(count):
        bucket = (hashes[member] >> (64 - bits)) + (1 << (bits - 1))
        order[slots[bucket]] = member
        slots[bucket] += 1
    for end in range(1, count):
        member, place = order[end], end
        while place > 0 and hashes[order[place - 1]] > hashes[member]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = member


@inner
def _draft(table: Table, scratch: Labelling, seed: int, space: Words, at: int, value: int) -> None:
    _single_out(table, scratch, seed)
    _sort_by_hash(scratch.colours, table.rows, scratch.slots, scratch.row_order)
    copy_at = at + padded(KEY + key_words(table) + value)
    relabelled, words = Table(space, copy_at, table.rows, table.tests), words_for(table.rows)
    gather(table, scratch.row_order, relabelled, True, scratch.hashes)
    _sort_by_hash(scratch.hashes, table.tests, scratch.slots, scratch.test_order)
    space[at + KEY] = -table.rows  # the sign keeps shapes apart from sets of rows
    for place in range(table.tests):
        source = test_at(relabelled, scratch.test_order[place])
        for word in range(words):
            space[at + KEY + 1 + place * words + word] = space[source + word * LANES]
    seal(space, at, key_words(table), value)
    scratch.work[0] += table.tests * (table.rows // 16 + 2 * words + 12) + 12 * table.rows


@inner
def draft_shape(table: Table, scratch: Labelling, space: Words, at: int, value_words: int) -> bool:
    """Draft a memo entry keyed by the table's shape. Return whether it may have symmetries."""
    for row in range(table.rows):
        scratch.colours[row] = 1
    classes = _refine(table, scratch, 1)
    _copy(scratch.colours, scratch.stable_colours, table.rows)
    _draft(table, scratch, 0, space, at, value_words)
    return classes < table.rows


@inline
def _orbit(orbits: Words, member: int) -> int:
    """The least member of an orbit, by union-find."""
    while orbits[member] != member:
        orbits[member] = orbits[orbits[member]]
        member = orbits[member]
    return member


@inner
def _join_orbits(orbits: Words, sources: Words, images: Words, count: int) -> None:
    for place in range(count):
        a, b = _orbit(orbits, sources[place]), _orbit(orbits, images[place])
        orbits[max(a, b)] = min(a, b)


@inner
def drop_symmetric_ties(
    table: Table, scratch: Labelling, space: Words, shape_at: int, ties_at: int, ties: int
) -> int:
    """Keep one tie of each orbit, and return their count. Follows `draft_shape`.

    The space past the ties is scratch. `row_orbits` gets the least row of each row's orbit, and
    `row_order` ends as it began.
    """
    rows, tests, free = table.rows, table.tests, padded(ties_at + ties)
    _copy(scratch.row_order, scratch.first_row_order, rows)
    _copy(scratch.test_order, scratch.first_test_order, tests)
    _copy(scratch.all_rows, scratch.row_orbits, rows)
    for test in range(tests):
        scratch.test_orbits[test] = test
    # Ties of different colours cannot share an orbit, so this many orbits end the search.
    _copy(scratch.stable_colours, scratch.colours, rows)
    _recolour(table, scratch)
    for tie in range(ties):
        scratch.test_order[tie] = scratch.test_colours[space[ties_at + tie]]
    fewest = _count_classes(scratch.test_order, ties, scratch.slots, scratch.hashes)
    seed = idle = 0
    while ties > fewest and idle < _IDLE_TRIES:
        seed += 1
        _draft(table, scratch, seed, space, free, 0)
        if same_key(space, shape_at, space, free):
            _join_orbits(scratch.row_orbits, scratch.first_row_order, scratch.row_order, rows)
            _join_orbits(scratch.test_orbits, scratch.first_test_order, scratch.test_order, tests)
        before, ties = ties, 0
        for tie in range(before):
            test = space[ties_at + tie]
            if scratch.test_orbits[test] == test:
                space[ties_at + ties] = test
                ties += 1
        idle = idle + 1 if ties == before else 0
    for row in range(rows):
        scratch.row_orbits[row] = _orbit(scratch.row_orbits, row)
    _copy(scratch.first_row_order, scratch.row_order, rows)
    return ties


@kernel
def _draft_shape(table: Table, scratch: Labelling, space: Words) -> None:
    draft_shape(table, scratch, space, 0, 0)


def shape_of(table: Table) -> tuple[bytes, Table]:
    """The key of a repacked table, and the table with its rows and tests in the key's order."""
    scratch, space = new_labelling(table.rows, table.tests), new_words(labelling_room(table, 0))
    _draft_shape(table, scratch, space)
    end = KEY + key_words(table)
    relabelled, order = Table(space, padded(end), table.rows, table.tests), scratch.test_order
    by_block = blocks(relabelled)
    by_test = by_block.transpose(0, 2, 1).reshape(padded(table.tests), -1).copy()
    by_test[: table.tests] = by_test[order[: table.tests]]
    by_block[:] = by_test.reshape(len(by_block), LANES, -1).transpose(0, 2, 1)
    return space[KEY:end].tobytes(), relabelled
