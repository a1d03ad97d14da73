"""Tables whose tests may have several answers, open cells and costs.

Each is a bit table, as in table.py, with a column for each answer: the rows that the answer keeps.
Eight tests at a time have a block for their first answers, one for their second, and so on. Every
test has as many `answers` as any, some of them empty, and empty tests fill the last blocks. In
place of its number, a test's first column has the test's, and its second has the test's cost.
"""

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.jit import Words, inline, inner, kernel, unliteral
from gbs_dist.engine.lanes import (
    LANES,
    Lanes,
    lane_max,
    load,
    maximum,
    mix,
    popcount,
    splat,
    store,
    where_shared,
)
from gbs_dist.engine.table import (
    Table,
    blocks,
    clear_slots,
    from_rows,
    full_word,
    gather,
    new_slots,
    new_words,
    padded,
    table_size,
    test_at,
    test_number,
    weight_of_ones,
    words_for,
)

_NO_TEST = 1 << 40  # the number of an empty test


@inline
def column_of(test: int, answer: int, answers: int) -> int:
    return (test & -LANES) * answers + answer * LANES + (test & (LANES - 1))


@inline
def cost_of(table: Table, test: int, answers: int) -> int:
    return test_number(table, column_of(test, 1, answers))


@inline
def kept_word(table: Table, column: int, mask_at: int, word: int) -> int:
    return int(table.space[test_at(table, column) + word * LANES] & table.space[mask_at + word])


@inline
def kept_count(table: Table, column: int, mask_at: int) -> int:
    count = 0
    for word in range(words_for(table.rows)):
        count += popcount(kept_word(table, column, mask_at, word))
    return count


@inline
def kept_counts(table: Table, column: int, mask_at: int) -> Lanes:
    """The same for a block."""
    at, counts = test_at(table, column), splat(0)
    for word in range(words_for(table.rows)):
        counts += popcount(load(table.space, at + word * LANES) & table.space[mask_at + word])
    return counts


@inner
def rows_ruled_out(
    table: Table, answers: int, mask_at: int, size: int, out: Words
) -> tuple[int, int]:
    """Write how many rows of a set each test surely rules out, which is 0 unless it is usable.

    Return the most, and the most answers that a usable test has there.
    """
    best, widest = splat(0), splat(0)
    for test in range(0, table.tests // answers, LANES):
        largest, occurring = splat(0), splat(0)
        for answer in range(answers):
            counts = kept_counts(table, column_of(test, answer, answers), mask_at)
            largest, occurring = maximum(largest, counts), occurring + where_shared(counts, -1, 1)
        ruled_out = where_shared(largest, -1, size - largest)
        store(out, test, ruled_out)
        best, widest = (
            maximum(best, ruled_out),
            maximum(widest, where_shared(ruled_out, -1, occurring)),
        )
    return int(lane_max(best)), int(lane_max(widest))


@inner
def weight_ruled_out(
    table: Table,
    answers: int,
    is_definite: bool,
    rows: Words,
    weights: Words,
    size: int,
    out: Words,
) -> int:
    """Likewise by the weights of the listed rows. Return the most."""
    best, total = splat(0), 0
    for place in range(size):
        total += weights[place]
    for test in range(0, table.tests // answers, LANES):
        heaviest, rest = splat(0), splat(total)
        for answer in range(answers - is_definite):  # the last answer then keeps the rest
            kept = weight_of_ones(table, column_of(test, answer, answers), rows, weights, size)
            heaviest, rest = maximum(heaviest, kept), rest - kept
        heaviest = maximum(heaviest, rest) if is_definite else heaviest
        ruled_out = where_shared(heaviest, -1, total - heaviest)
        store(out, test, ruled_out)
        best = maximum(best, ruled_out)
    return int(lane_max(best))


@inline
def _has_parts_of(table: Table, answers: int, mask_at: int, test: int, other: int) -> bool:
    for answer in range(answers):
        theirs, differ = column_of(other, answer, answers), 0
        for word in range(words_for(table.rows)):
            differ |= kept_word(table, theirs, mask_at, word)
        mine = 0
        while differ and mine < answers:
            differ, column = 0, column_of(test, mine, answers)
            for word in range(words_for(table.rows)):
                differ |= kept_word(table, column, mask_at, word) ^ kept_word(
                    table, theirs, mask_at, word
                )
            mine += 1
        if differ:
            return False
    return True


@inner
def drop_repeats(
    table: Table,
    answers: int,
    mask_at: int,
    tests: Words,
    count: int,
    by_cost: bool,
    hashes: Words,
    slots: Words,
) -> int:
    """Of the listed tests that divide a set alike, keep the first. Return how many are left.

    With `by_cost`, tests are alike only at one cost.
    """
    wrap, kept = clear_slots(slots, count), 0
    for place in range(count):
        test, digest = tests[place], 0
        cost = cost_of(table, test, answers)
        for answer in range(answers):
            part = 0
            for word in range(words_for(table.rows)):
                part = mix(part ^ kept_word(table, column_of(test, answer, answers), mask_at, word))
            digest += part
        slot = digest & wrap
        while slots[slot] >= 0:
            other = tests[slots[slot]]
            if (
                hashes[slots[slot]] == digest
                and not (by_cost and cost != cost_of(table, other, answers))
                and _has_parts_of(table, answers, mask_at, test, other)
                and _has_parts_of(table, answers, mask_at, other, test)
            ):
                break
            slot = (slot + 1) & wrap
        if slots[slot] < 0:
            slots[slot], hashes[kept], tests[kept] = kept, digest, test
            kept += 1
    return kept


@inner
def repack(
    table: Table, answers: int, rows: Words, into: Table, tests: Words, hashes: Words, slots: Words
) -> int:
    """Gather rows into a table of their own, with its usable tests, each once.

    Return its number of columns. `tests` is scratch, and so are some words past the new table.
    """
    gather(table, rows, into, unliteral(False), hashes)
    space, words, usable = into.space, words_for(into.rows), 0
    mask_at = into.at + table_size(into.rows, into.tests)
    for word in range(words):
        space[mask_at + word] = full_word(into.rows, word)
    rows_ruled_out(into, answers, mask_at, into.rows, hashes)
    for test in range(into.tests // answers):
        tests[usable] = test
        usable += hashes[test] > 0
    kept = drop_repeats(into, answers, mask_at, tests, usable, unliteral(True), hashes, slots)
    for place in range(padded(kept)):
        for answer in range(answers):
            target = test_at(into, column_of(place, answer, answers))
            source = test_at(into, column_of(tests[min(place, kept - 1)], answer, answers))
            for step in range(0, (words + 1) * LANES, LANES):
                space[target + step] = space[source + step] if place < kept else 0
        if place >= kept:
            space[test_at(into, column_of(place, 0, answers)) + words * LANES] = _NO_TEST
    return padded(kept) * answers


@kernel
def _repack(
    table: Table, answers: int, rows: Words, into: Table, tests: Words, hashes: Words, slots: Words
) -> int:
    return repack(table, answers, rows, into, tests, hashes, slots)


def subtable(table: Table, answers: int, rows: Words) -> Table:
    """`repack`, into fresh memory."""
    space = new_words(table_size(len(rows), table.tests) + words_for(len(rows)))
    into, scratch = (
        Table(space, 0, len(rows), table.tests),
        new_words(2 * table.tests).reshape(2, -1),
    )
    slots = new_slots(table.tests // answers)
    return into._replace(tests=_repack(table, answers, rows, into, scratch[0], scratch[1], slots))


def from_cells(cells: NDArray[np.bool_], first_columns: Words, costs: Words) -> tuple[Table, int]:
    """The table and its `answers`. In `cells`, each test's answers start at its first column."""
    widths, tests = np.diff(first_columns), len(costs)
    answers, test = max(2, int(widths.max())), np.repeat(np.arange(tests), widths)
    spread = np.zeros((len(cells), padded(tests) * answers), bool)
    spread[:, column_of(test, np.arange(len(test)) - first_columns[test], answers)] = cells  # type: ignore[arg-type]
    table = from_rows(np.packbits(spread, axis=1, bitorder="little"), spread.shape[1])
    numbers, empty = blocks(table)[:, -1], (0, padded(tests) - tests)
    numbers[::answers] = np.pad(np.arange(tests), empty, constant_values=_NO_TEST).reshape(
        -1, LANES
    )
    numbers[1::answers] = np.pad(costs, empty).reshape(-1, LANES)
    return table, answers


def test_numbers(table: Table, answers: int) -> Words:
    return blocks(table)[::answers, -1].ravel()
