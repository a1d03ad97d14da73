"""Keys under which isomorphic tables meet, and the symmetries that equal keys reveal.

Depths and splits depend on a table only up to row order, test order and complement. The key is the
whole table, with its rows in the order of their colours and its tests sorted. Equal keys therefore
prove isomorphism, whatever the colours were.

Two labellings of one table that give the same key differ by an automorphism. Ties that an
automorphism exchanges have the same outcome, so one tie of each orbit is enough.
"""

from typing import NamedTuple

import numpy as np

from gbs_dist.engine.jit import Words, inline, inner, kernel, unliteral
from gbs_dist.engine.lanes import LANES
from gbs_dist.engine.memo import KEY, TAG_BITS, same_key, seal
from gbs_dist.engine.symmetry.refinement import (
    Colouring,
    copy_words,
    count_classes,
    new_colouring,
    recolour,
    single_out,
    stabilise,
)
from gbs_dist.engine.table import (
    Table,
    bit_length,
    blocks,
    gather,
    new_words,
    padded,
    table_size,
    test_at,
    words_for,
)

_IDLE_TRIES = 3  # labellings in a row that may reveal nothing before the orbits are taken as found
_TIES_A_TRY = 16  # and one more for this many ties that might yet go


class Labelling(NamedTuple):
    """Scratch for one table at a time. The row and test orders are those of its latest key."""

    colouring: Colouring
    row_order: Words
    test_order: Words
    first_row_order: Words
    first_test_order: Words
    row_orbits: Words
    test_orbits: Words


def new_labelling(rows: int, tests: int) -> Labelling:
    per_row, per_test = np.empty((3, rows), np.int64), np.empty((3, tests), np.int64)
    return Labelling(
        colouring=new_colouring(rows, tests),
        row_order=per_row[0],
        test_order=per_test[0],
        first_row_order=per_row[1],
        first_test_order=per_test[1],
        row_orbits=per_row[2],
        test_orbits=per_test[2],
    )


@inline
def key_words(table: Table) -> int:
    return 1 + table.tests * words_for(table.rows)


@inline
def labelling_room(table: Table, value_words: int) -> int:
    """The words that `draft_shape` needs at the place of its draft."""
    return padded(KEY + key_words(table) + value_words) + table_size(table.rows, table.tests)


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
def _draft(
    table: Table, scratch: Labelling, seed: int, space: Words, at: int, head: int, value: int
) -> None:
    single_out(table, scratch.colouring, seed)
    _sort_by_hash(scratch.colouring.colours, table.rows, scratch.colouring.slots, scratch.row_order)
    copy_at = at + padded(KEY + key_words(table) + value)
    relabelled, words = Table(space, copy_at, table.rows, table.tests), words_for(table.rows)
    gather(table, scratch.row_order, relabelled, True, scratch.colouring.hashes)
    _sort_by_hash(
        scratch.colouring.hashes, table.tests, scratch.colouring.slots, scratch.test_order
    )
    space[at + KEY] = head
    for place in range(table.tests):
        source = test_at(relabelled, scratch.test_order[place])
        for word in range(words):
            space[at + KEY + 1 + place * words + word] = space[source + word * LANES]
    seal(space, at, key_words(table), value)
    scratch.colouring.work[0] += table.tests * (table.rows // 16 + 2 * words + 12) + 12 * table.rows


@inner
def draft_shape(
    table: Table, scratch: Labelling, space: Words, at: int, tag: int, value_words: int
) -> bool:
    """Draft a memo entry keyed by the table's shape. Return whether it may have symmetries."""
    symmetric = stabilise(table, scratch.colouring)
    head = ~(tag << TAG_BITS | table.rows)  # the sign keeps shapes apart from sets of rows
    _draft(table, scratch, unliteral(0), space, at, head, value_words)
    return symmetric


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


@inline
def _first_of_each_orbit(scratch: Labelling, space: Words, ties_at: int, ties: int) -> int:
    is_new, kept = scratch.colouring.hashes, 0
    for tie in range(ties):
        is_new[_orbit(scratch.test_orbits, space[ties_at + tie])] = 1
    for tie in range(ties):
        space[ties_at + kept] = test = space[ties_at + tie]
        kept += is_new[_orbit(scratch.test_orbits, test)]
        is_new[_orbit(scratch.test_orbits, test)] = 0
    return kept


@inner
def drop_symmetric_ties(
    table: Table, scratch: Labelling, space: Words, shape_at: int, ties_at: int, ties: int
) -> int:
    """Keep one tie of each orbit, and return their count. Follows `draft_shape`.

    The space past the ties is scratch. `row_orbits` gets the least row of each row's orbit, and
    `row_order` ends as it began.
    """
    rows, tests, free = table.rows, table.tests, padded(ties_at + ties)
    copy_words(scratch.row_order, scratch.first_row_order, rows)
    copy_words(scratch.test_order, scratch.first_test_order, tests)
    copy_words(scratch.colouring.all_rows, scratch.row_orbits, rows)
    for test in range(tests):
        scratch.test_orbits[test] = test
    # Ties of different colours cannot share an orbit, so this many orbits end the search.
    copy_words(scratch.colouring.stable_colours, scratch.colouring.colours, rows)
    recolour(table, scratch.colouring)
    for tie in range(ties):
        scratch.test_order[tie] = scratch.colouring.test_colours[space[ties_at + tie]]
    fewest = count_classes(
        scratch.test_order, ties, scratch.colouring.slots, scratch.colouring.hashes
    )
    seed = idle = 0
    while ties > fewest and idle < _IDLE_TRIES + (ties - fewest) // _TIES_A_TRY:
        seed += 1
        _draft(table, scratch, seed, space, free, space[shape_at + KEY], unliteral(0))
        if same_key(space, shape_at, space, free):
            _join_orbits(scratch.row_orbits, scratch.first_row_order, scratch.row_order, rows)
            _join_orbits(scratch.test_orbits, scratch.first_test_order, scratch.test_order, tests)
        before, ties = ties, _first_of_each_orbit(scratch, space, ties_at, ties)
        idle = idle + 1 if ties == before else 0
    for row in range(rows):
        scratch.row_orbits[row] = _orbit(scratch.row_orbits, row)
    copy_words(scratch.first_row_order, scratch.row_order, rows)
    return ties


@kernel
def _draft_shape(table: Table, scratch: Labelling, space: Words) -> None:
    zero = unliteral(0)
    draft_shape(table, scratch, space, zero, zero, zero)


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
