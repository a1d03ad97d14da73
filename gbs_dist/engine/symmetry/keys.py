"""How each kind of table is written as a key, once its rows have an order.

A key holds all that depths depend on, so equal keys prove that two tables have the same depths.
"""

from typing import Any, NamedTuple

from gbs_dist.engine.answer_table import column_of, cost_of
from gbs_dist.engine.jit import Words, inline, inner, specialised, unliteral
from gbs_dist.engine.lanes import LANES, mix
from gbs_dist.engine.symmetry.refinement import Colouring
from gbs_dist.engine.table import Table, bit_length, gather, test_at, words_for

Keys = Any  # one of the classes below
_RANK_BITS = 21
_HALF_WORD = 32


@inner
def sort_by_hash(hashes: Words, count: int, slots: Words, order: Words) -> None:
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


@inline
def _has_rows(table: Table, column: int) -> bool:
    bits = 0
    for word in range(words_for(table.rows)):
        bits |= table.space[test_at(table, column) + word * LANES]
    return bits != 0


@inline
def _write_several_a_word(table: Table, order: Words, at: int) -> int:
    """Most shapes have few rows. No test is all zeros, so unused bits cannot be taken for one."""
    word = used = 0
    for place in range(table.tests):
        if used + table.rows > 64:
            table.space[at] = word
            at, word, used = at + 1, 0, 0
        word |= table.space[test_at(table, order[place])] << used
        used += table.rows
    table.space[at] = word
    return at + 1


@specialised
class YesNoKeys(NamedTuple):
    """The first row answers no to every test, and the tests are sorted."""

    answers: int = 1  # columns for each test

    def colour_rows(self, table: Table, colours: Words) -> None:
        """By what tells them apart before any test does."""
        for row in range(table.rows):
            colours[row] = 1

    def colour_of_test(self, table: Table, scratch: Colouring, test: int) -> int:
        return int(scratch.test_colours[test])

    def write_key(
        self, table: Table, rows: Words, copy: Table, scratch: Colouring, order: Words, at: int
    ) -> int:
        """Write it in the space of `copy`, and return its end. `order` gets that of its tests."""
        space, words = copy.space, words_for(table.rows)
        gather(table, rows, copy, True, scratch.hashes)
        sort_by_hash(scratch.hashes, table.tests, scratch.slots, order)
        if table.rows <= _HALF_WORD:
            return _write_several_a_word(copy, order, at)
        for place in range(table.tests):
            source = test_at(copy, order[place])
            for word in range(words):
                space[at + place * words + word] = space[source + word * LANES]
        return at + table.tests * words


@specialised
class AnswerKeys(NamedTuple):
    """Each row's weight and label, then the sorted tests: a cost, and the sorted answers."""

    answers: int
    weights: Words  # by row of the problem
    labels: Words
    by_label: Words  # scratch, which is left as zeros
    test_hashes: Words  # scratch

    def colour_rows(self, table: Table, colours: Words) -> None:
        numbers = table.space[table.at : table.at + table.rows]
        for number in numbers:
            self.by_label[self.labels[number]] += mix(self.weights[number])
        for row, number in enumerate(numbers):
            colours[row] = mix(self.by_label[self.labels[number]]) + self.weights[number]
        for number in numbers:
            self.by_label[self.labels[number]] = 0

    def colour_of_test(self, table: Table, scratch: Colouring, test: int) -> int:
        colour = cost_of(table, test, self.answers)
        for answer in range(self.answers):
            colour += scratch.test_colours[column_of(test, answer, self.answers)]
        return colour

    def write_key(
        self, table: Table, rows: Words, copy: Table, scratch: Colouring, order: Words, at: int
    ) -> int:
        space, words, answers, hashes = (
            copy.space,
            words_for(table.rows),
            self.answers,
            scratch.hashes,
        )
        gather(table, rows, copy, unliteral(False), hashes)
        numbers = space[copy.at : copy.at + copy.rows]
        for place, number in enumerate(numbers):  # a label goes by the place of its first row
            label = self.labels[number]
            self.by_label[label] = self.by_label[label] or place + 1
            space[at + place] = self.weights[number] << _RANK_BITS | self.by_label[label]
        for number in numbers:
            self.by_label[self.labels[number]] = 0
        at, tests = at + table.rows, table.tests // answers
        for test in range(tests):
            digest = cost_of(copy, test, answers)
            for answer in range(answers):
                digest += hashes[column_of(test, answer, answers)]
            self.test_hashes[test] = mix(digest)
        sort_by_hash(self.test_hashes, tests, scratch.slots, order)
        for test in order[:tests]:
            columns, count = self.test_hashes, 0
            for answer in range(answers):
                column, place = column_of(test, answer, answers), count
                if _has_rows(copy, column):
                    while place > 0 and hashes[columns[place - 1]] > hashes[column]:
                        columns[place] = columns[place - 1]
                        place -= 1
                    columns[place], count = column, count + 1
            space[at] = cost_of(copy, test, answers) << _RANK_BITS | count
            at += 1
            for column in columns[:count]:
                for word in range(words):
                    space[at + word] = space[test_at(copy, column) + word * LANES]
                at += words
        return at
