"""Bit tables, and their compaction.

A table lies in a flat array of words: first the problem's number for each of its rows, then its
tests in blocks of eight. A block holds the first word of each test, then the second, and so on,
and last the problem's numbers for those tests. The last block is padded with constant tests.

A set of rows is a bit mask over one table. `repack` gives a set its own table, in as few words
as it needs and without the tests that are constant or repeated on it. That changes no split.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.jit import Words, compiled_as, inline, inner, kernel
from gbs_dist.engine.lanes import (
    LANES,
    Lanes,
    lane_max,
    lane_numbers,
    lanes_less,
    leading_zeros,
    load,
    lowest_bit,
    maximum,
    minimum,
    mix,
    popcount,
    shift_right,
    splat,
    store,
    where_shared,
)


class Table(NamedTuple):
    space: Words
    at: int
    rows: int
    tests: int


@inline
def words_for(rows: int) -> int:
    return (rows + 63) >> 6


@inline
def padded(count: int) -> int:
    return (count + LANES - 1) & -LANES


@inline
def table_size(rows: int, tests: int) -> int:
    return padded(rows) + padded(tests) * (words_for(rows) + 1)


@inline
def test_at(table: Table, test: int) -> int:
    """Where a test's first word lies. Its later words follow at steps of LANES."""
    block = (test & -LANES) * (words_for(table.rows) + 1)
    return table.at + padded(table.rows) + block + (test & (LANES - 1))


@inline
def test_number(table: Table, test: int) -> int:
    return int(table.space[test_at(table, test) + words_for(table.rows) * LANES])


@inline
def answer(table: Table, test: int, row: int) -> int:
    return int(table.space[test_at(table, test) + (row >> 6) * LANES] >> (row & 63)) & 1


@inline
def full_word(rows: int, word: int) -> int:
    """One word of the mask that holds all the rows."""
    return int(shift_right(-1, max(0, 64 * (word + 1) - rows)))


def bit_length(value: int) -> int:
    return int(value).bit_length()


@compiled_as(bit_length)
def _bit_length(value: int) -> int:
    return 64 - int(leading_zeros(value))


@inline
def list_rows(space: Words, mask_at: int, words: int, out: Words) -> int:
    """Write the rows of a mask to `out`, in rising order, and return their count."""
    count = 0
    for word in range(words):
        bits = space[mask_at + word]
        while bits:
            row = lowest_bit(bits)
            bits ^= 1 << row
            out[count] = word * 64 + row
            count += 1
    return count


@inline
def smaller_sides(table: Table, mask_at: int, size: int, out: Words) -> int:
    """Write each test's smaller side of a set to `out`, and return the largest."""
    space, words, best = table.space, words_for(table.rows), splat(0)
    for test in range(0, table.tests, LANES):
        at, ones = test_at(table, test), splat(0)
        for word in range(words):
            ones += popcount(load(space, at + word * LANES) & space[mask_at + word])
        smaller = minimum(ones, size - ones)
        store(out, test, smaller)
        best = maximum(best, smaller)
    return int(lane_max(best))


@inline
def weight_of_ones(table: Table, test: int, rows: Words, weights: Words, count: int) -> Lanes:
    """For a block of tests, the summed weight of those listed rows that answer yes."""
    at, total = test_at(table, test), splat(0)
    for place in range(count):
        row = rows[place]
        bits = load(table.space, at + (row >> 6) * LANES)
        total += where_shared(bits, 1 << (row & 63), weights[place])
    return total


@inner
def gather(table: Table, rows: Words, into: Table, complement: bool, hashes: Words) -> None:
    """Copy the listed rows of every test, in that order, and hash each copy.

    With `complement`, a test is flipped where needed so that the first row answers no.
    """
    space, words = table.space, words_for(into.rows)
    for place in range(into.rows):
        into.space[into.at + place] = space[table.at + rows[place]]
    for test in range(0, table.tests, LANES):
        source, target = test_at(table, test), test_at(into, test)
        flip, digest = splat(0), splat(0)
        for word in range(words):
            bits = splat(0)
            for bit in range(min(64, into.rows - 64 * word)):
                row = rows[64 * word + bit]
                old = load(space, source + (row >> 6) * LANES)
                bits |= where_shared(old, 1 << (row & 63), 1 << bit)
            if complement and word == 0:
                flip = where_shared(bits, 1, -1)
            bits ^= flip & full_word(into.rows, word)
            store(into.space, target + word * LANES, bits)
            digest = mix(digest ^ bits)
        numbers = load(space, source + words_for(table.rows) * LANES)
        store(into.space, target + words * LANES, numbers)
        store(hashes, test, digest)


@inline
def clear_slots(slots: Words, entries: int) -> int:
    """Empty enough of a scratch hash table for that many entries, and return its index mask."""
    size = max(LANES, 2 << bit_length(entries))
    for at in range(0, size, LANES):
        store(slots, at, splat(-1))
    return size - 1


def new_slots(entries: int) -> Words:
    return np.empty(max(LANES, 2 << entries.bit_length()), np.int64)


@inline
def _slot_of(table: Table, test: int, hashes: Words, slots: Words, wrap: int) -> int:
    """The slot of an equal test, or else a free one."""
    digest = hashes[test]
    slot = digest & wrap
    while slots[slot] >= 0:
        if hashes[slots[slot]] == digest:
            at, other, differ = test_at(table, test), test_at(table, slots[slot]), 0
            for step in range(0, words_for(table.rows) * LANES, LANES):
                differ |= table.space[at + step] ^ table.space[other + step]
            if differ == 0:
                break
        slot = (slot + 1) & wrap
    return int(slot)


@inner
def repack(table: Table, rows: Words, into: Table, least: int, hashes: Words, slots: Words) -> int:
    """Gather rows into a table of their own, and return how many tests it keeps.

    Tests with a side of fewer than `least` rows go, and the leftmost of equal tests stays. Unless
    `least` is 0, complementary tests count as equal.
    """
    gather(table, rows, into, least > 0, hashes)
    space, span = into.space, words_for(into.rows) * LANES
    wrap, kept = clear_slots(slots, table.tests), 0
    for block in range(0, table.tests, LANES):
        ones = splat(0)
        for step in range(0, span, LANES):
            ones += popcount(load(space, test_at(into, block) + step))
        lanes = lanes_less(least - 1, minimum(ones, into.rows - ones))
        lanes &= lanes_less(lane_numbers(), table.tests - block)
        while lanes:
            test = block + lowest_bit(lanes)
            lanes &= lanes - 1
            slot = _slot_of(into, test, hashes, slots, wrap)
            if slots[slot] < 0:
                slots[slot], hashes[kept] = kept, hashes[test]
                source, target = test_at(into, test), test_at(into, kept)
                for step in range(0, span + LANES, LANES):
                    space[target + step] = space[source + step]
                kept += 1
    for test in range(kept, padded(kept)):
        for step in range(0, span, LANES):
            space[test_at(into, test) + step] = 0
    return kept


@kernel
def _fill(packed: NDArray[np.uint8], table: Table) -> None:
    words = words_for(table.rows)
    for row in range(table.rows):
        table.space[table.at + row] = row
    for word in range(words):
        for test in range(0, table.tests, LANES):
            bits = splat(0)
            for bit in range(min(64, table.rows - 64 * word)):
                byte = packed[64 * word + bit, test // LANES]
                bits |= where_shared(1 << lane_numbers(), byte, 1 << bit)
            store(table.space, test_at(table, test) + word * LANES, bits)
            store(table.space, test_at(table, test) + words * LANES, lane_numbers() + test)


@kernel
def _repack(table: Table, rows: Words, into: Table, least: int, hashes: Words, slots: Words) -> int:
    return repack(table, rows, into, least, hashes, slots)


@kernel
def _weigh(table: Table, rows: Words, weights: Words, out: Words) -> None:
    for test in range(0, table.tests, LANES):
        store(out, test, weight_of_ones(table, test, rows, weights, len(rows)))


def weigh_tests(table: Table, rows: Words, weights: Words) -> Words:
    """For each test, the summed weight of those listed rows that answer yes."""
    out = np.empty(padded(table.tests), np.int64)
    _weigh(table, rows, weights, out)
    return out[: table.tests]


def new_words(count: int) -> Words:
    """Uninitialised words that start on a cache line, if they are many."""
    if count < 1024:  # finding the address would take longer than it can save
        return np.empty(count, np.int64)
    block = np.empty(count + LANES, np.int64)
    start = -(block.__array_interface__["data"][0] // 8) % LANES
    return block[start : start + count]


def _new_table(rows: int, tests: int) -> Table:
    return Table(new_words(table_size(rows, tests)), 0, rows, tests)


def subtable(table: Table, rows: Words, least: int = 1) -> Table:
    """`repack`, into fresh memory."""
    into = _new_table(len(rows), table.tests)
    hashes, slots = new_words(padded(table.tests)), new_slots(table.tests)
    return into._replace(tests=_repack(table, rows, into, least, hashes, slots))


def from_rows(packed: NDArray[np.uint8], tests: int) -> Table:
    _fill(packed, table := _new_table(len(packed), tests))
    return table


def distinct_tests(packed: NDArray[np.uint8], tests: int) -> Table:
    """The table of a problem, with equal tests merged and all others as they are."""
    return subtable(from_rows(packed, tests), np.arange(len(packed)), least=0)


def blocks(table: Table) -> Words:
    """A view with the axes block, word and lane. The last word is the test's number."""
    start, end = test_at(table, 0), table.at + table_size(table.rows, table.tests)
    return table.space[start:end].reshape(-1, words_for(table.rows) + 1, LANES)


def row_numbers(table: Table) -> Words:
    return table.space[table.at : table.at + table.rows]


def test_numbers(table: Table) -> Words:
    return blocks(table)[:, -1].ravel()[: table.tests]


def columns(table: Table, tests: Words) -> NDArray[np.bool_]:
    """The listed tests, unpacked: one line of answers for each."""
    words = blocks(table)[tests // LANES, :-1, tests % LANES]
    return unpack(np.ascontiguousarray(words), table.rows)


def unpack(words: Words, count: int) -> NDArray[np.bool_]:
    as_bytes = words.astype("<i8", copy=False).view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, count=count, bitorder="little").view(bool)


def pack(bits: NDArray[np.bool_]) -> Words:
    count = bits.shape[-1]
    as_bytes = np.zeros((*bits.shape[:-1], 8 * words_for(count)), np.uint8)
    as_bytes[..., : (count + 7) // 8] = np.packbits(bits, axis=-1, bitorder="little")
    return as_bytes.view("<i8").astype(np.int64, copy=False)
