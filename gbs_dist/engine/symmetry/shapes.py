"""Keys under which isomorphic tables meet, and the symmetries that equal keys reveal.

Depths and splits depend on a table only up to row order, test order and complement. The key is the
whole table, as keys.py writes it, with its rows in the order of their colours. Equal keys therefore
prove isomorphism, whatever the colours were.

Two labellings of one table that give the same key differ by an automorphism. Ties that an
automorphism exchanges have the same outcome, so one tie of each orbit is enough.
"""

from typing import NamedTuple

import numpy as np

from gbs_dist.engine.jit import Words, inline, inner, kernel, unliteral
from gbs_dist.engine.lanes import LANES
from gbs_dist.engine.memo import HASH, KEY, TAG_BITS, same_key, seal, value_at
from gbs_dist.engine.symmetry.keys import Keys, YesNoKeys, sort_by_hash
from gbs_dist.engine.symmetry.log import note_order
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
    blocks,
    new_words,
    padded,
    table_size,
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
def _copy_offset(table: Table, value_words: int) -> int:
    """From a draft to the relabelled table, past the longest key that it can have."""
    return padded(KEY + 1 + table_size(table.rows, table.tests) + value_words)


@inner
def _draft(
    keys: Keys, table: Table, scratch: Labelling, seed: int, space: Words, at: int, value: int
) -> None:
    """The first word of the key is there already."""
    colouring, words = scratch.colouring, words_for(table.rows)
    single_out(table, colouring, seed)
    sort_by_hash(colouring.colours, table.rows, colouring.slots, scratch.row_order)
    copy = Table(space, at + _copy_offset(table, value), table.rows, table.tests)
    end = keys.write_key(
        table, scratch.row_order, copy, colouring, scratch.test_order, at + KEY + 1
    )
    seal(space, at, end - at - KEY, value)
    colouring.work[0] += table.tests * (table.rows // 16 + 2 * words + 12) + 12 * table.rows


@inner
def draft_shape(
    keys: Keys, table: Table, scratch: Labelling, space: Words, at: int, tag: int, value_words: int
) -> bool:
    """Draft a memo entry keyed by the table's shape. Return whether it may have symmetries."""
    keys.colour_rows(table, scratch.colouring.colours)
    symmetric = stabilise(table, scratch.colouring)
    space[at + KEY] = ~(tag << TAG_BITS | table.rows)  # the sign keeps it apart from sets of rows
    _draft(keys, table, scratch, unliteral(0), space, at, value_words)
    note_order(scratch.colouring, space[at + HASH], table, scratch.row_order)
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
    keys: Keys,
    table: Table,
    scratch: Labelling,
    space: Words,
    shape_at: int,
    ties_at: int,
    ties: int,
) -> int:
    """Keep one tie of each orbit, and return their count. Follows `draft_shape`.

    The space past the ties is scratch. `row_orbits` gets the least row of each row's orbit, and
    `row_order` ends as it began.
    """
    rows, tests, free = table.rows, table.tests // keys.answers, padded(ties_at + ties)
    copy_words(scratch.row_order, scratch.first_row_order, rows)
    copy_words(scratch.test_order, scratch.first_test_order, tests)
    copy_words(scratch.colouring.all_rows, scratch.row_orbits, rows)
    for test in range(tests):
        scratch.test_orbits[test] = test
    # Ties of different colours cannot share an orbit, so this many orbits end the search.
    copy_words(scratch.colouring.stable_colours, scratch.colouring.colours, rows)
    recolour(table, scratch.colouring)
    for tie in range(ties):
        scratch.test_order[tie] = keys.colour_of_test(
            table, scratch.colouring, space[ties_at + tie]
        )
    fewest = count_classes(
        scratch.test_order, ties, scratch.colouring.slots, scratch.colouring.hashes
    )
    seed = idle = 0
    space[free + KEY] = space[shape_at + KEY]
    while ties > fewest and idle < _IDLE_TRIES + (ties - fewest) // _TIES_A_TRY:
        seed += 1
        _draft(keys, table, scratch, seed, space, free, unliteral(0))
        if same_key(space, shape_at, space, free):
            _join_orbits(scratch.row_orbits, scratch.first_row_order, scratch.row_order, rows)
            _join_orbits(scratch.test_orbits, scratch.first_test_order, scratch.test_order, tests)
        before, ties = ties, _first_of_each_orbit(scratch, space, ties_at, ties)
        idle = idle + 1 if ties == before else 0
        if ties < before:
            note_order(scratch.colouring, space[shape_at + HASH], table, scratch.row_order)
    for row in range(rows):
        scratch.row_orbits[row] = _orbit(scratch.row_orbits, row)
    copy_words(scratch.first_row_order, scratch.row_order, rows)
    return ties


@kernel
def _draft_shape(keys: YesNoKeys, table: Table, scratch: Labelling, space: Words) -> None:
    zero = unliteral(0)
    draft_shape(keys, table, scratch, space, zero, zero, zero)


def shape_of(table: Table) -> tuple[bytes, Table]:
    """The key of a repacked table, and the table with its rows and tests in the key's order."""
    scratch, copy_at = new_labelling(table.rows, table.tests), _copy_offset(table, 0)
    space = new_words(copy_at + table_size(table.rows, table.tests))
    _draft_shape(YesNoKeys(), table, scratch, space)
    relabelled, order = Table(space, copy_at, table.rows, table.tests), scratch.test_order
    by_block = blocks(relabelled)
    by_test = by_block.transpose(0, 2, 1).reshape(padded(table.tests), -1).copy()
    by_test[: table.tests] = by_test[order[: table.tests]]
    by_block[:] = by_test.reshape(len(by_block), LANES, -1).transpose(0, 2, 1)
    return space[KEY : value_at(space, 0)].tobytes(), relabelled
