"""The papers' rules: definite yes/no answers, equal chances, equal costs, and a name for each row.

A part's side is twice its test's place in the table, plus one if it holds the rows that say no.
"""

from typing import NamedTuple

from gbs_dist.engine import table as tables
from gbs_dist.engine.jit import Record, Words, inline, specialised
from gbs_dist.engine.lanes import LANES, lanes_equal, load, lowest_bit, mix, popcount
from gbs_dist.engine.symmetry.keys import YesNoKeys
from gbs_dist.engine.symmetry.log import has_log
from gbs_dist.engine.table import Table, answer, clear_slots, test_at, words_for
from gbs_dist.engine.trees import small_sets
from gbs_dist.engine.trees.commuting import keep_overlapping_ties, may_commute
from gbs_dist.engine.trees.cover_bound import cover_bound
from gbs_dist.engine.trees.depth_bounds import least_cost, perfect_cost
from gbs_dist.engine.trees.opening import Values
from gbs_dist.engine.trees.state import (
    CHOOSING,
    NO_TREE,
    PART_WORDS,
    SEARCHING,
    SIDE,
    SIZE,
    WEIGHT,
    State,
    table_of,
)

_MOST_COVERED = 64  # the largest split at which the cover bound is worth its time
_EVEN = -1  # in place of a best split: every set that GBS reaches from there splits evenly


@inline
def _side_word(table: Table, test: int, mask_at: int, word: int, flip: int) -> int:
    bits = table.space[test_at(table, test) + word * LANES]
    return int((bits ^ flip) & table.space[mask_at + word])


@inline
def _list_tests(state: State, frame: Record, smaller: int, at: int, only_one: bool) -> int:
    """List the tests with that smaller side, but only the leftmost of those that split alike."""
    scratch, table = state.labelling.colouring, table_of(state.space, frame)
    space, hashes, slots = state.space, scratch.hashes, scratch.slots
    found, words, first = 0, words_for(table.rows), state.rows[0]
    for block in range(0, table.tests, LANES):
        lanes = lanes_equal(load(state.scores, block), smaller)
        while lanes:
            space[at + found] = block + lowest_bit(lanes)
            lanes &= lanes - 1
            found += 1
        if found and only_one:
            return 1
    wrap, kept = clear_slots(slots, found), 0
    for tie in range(found):
        test, digest = space[at + tie], 0
        flip = -answer(table, test, first)
        for word in range(words):
            digest = mix(digest ^ _side_word(table, test, frame.mask_at, word, flip))
        slot = digest & wrap
        while slots[slot] >= 0:
            other, same = space[at + slots[slot]], hashes[slots[slot]] == digest
            other_flip = -answer(table, other, first)
            for word in range(words if same else 0):
                mine = _side_word(table, test, frame.mask_at, word, flip)
                same &= mine == _side_word(table, other, frame.mask_at, word, other_flip)
            if same:
                break
            slot = (slot + 1) & wrap
        if slots[slot] < 0:
            slots[slot], hashes[kept], space[at + kept] = kept, digest, test
            kept += 1
    return kept


@specialised
class PlainRules(NamedTuple):
    answers: int = 2  # the most that a test has
    keeps_bounds: bool = False  # of parts in the memo, which pays if `reach` is slow
    keys: YesNoKeys = YesNoKeys()

    # For Python.

    def subtable(self, table: Table, rows: Words) -> Table:
        return tables.subtable(table, rows)

    def weight_of(self, rows: Words) -> int:
        return len(rows)

    def test_numbers(self, table: Table) -> Words:
        return tables.test_numbers(table)

    def rows_of_side(self, table: Table, side: int) -> Words:
        """As a mask of the table's rows."""
        words: Words = tables.blocks(table)[side // 2 // LANES, :-1, side // 2 % LANES]
        return ~words if side & 1 else words

    # For the kernels.

    def test_number(self, table: Table, test: int) -> int:
        return tables.test_number(table, test)

    def branch(self, table: Table, side: int) -> int:
        """The answer that leads to a part, or -1 if any of its rows tells that."""
        return -1

    def is_done(self, state: State, table: Table, mask_at: int, size: int) -> bool:
        return size == 1

    def scan_work(self, table: Table) -> int:
        return small_sets.scan_work(table)

    def scan(self, state: State, table: Table, mask_at: int, size: int) -> int:
        """Score each test on a set, and return what the best one surely rules out."""
        state.control[0].work += small_sets.scan_work(table)
        return tables.smaller_sides(table, mask_at, size, state.scores)

    def look_at(self, state: State, table: Table, mask_at: int, size: int) -> int:
        """A scan for `reach` alone, which may leave the tests unscored."""
        is_even = small_sets.is_even(state, table, mask_at, size)
        return _EVEN if is_even else self.scan(state, table, mask_at, size)

    def settle_small(
        self, state: State, table: Table, mask_at: int, size: int, at: int, with_depths: bool
    ) -> bool:
        """Write a set's outcome at that place, if it needs no search."""
        return small_sets.settle_small(state, table, mask_at, size, at, with_depths)

    def settle_scanned(self, state: State, frame: Record, with_depths: bool) -> bool:
        return bool(state.control[0].small_sets) and small_sets.settle_by_split(
            state,
            table_of(state.space, frame),
            frame.mask_at,
            frame.size,
            frame.smaller,
            frame.value_at,
            with_depths,
        )

    def reach(
        self,
        state: State,
        frame: Record,
        record: int,
        smaller: int,
        is_own: bool,
        is_total: bool,
        sign: int,
    ) -> tuple[int, int]:
        """The least figure that a part can have, and the most that GBS can give it.

        `smaller` is from the part's own scan, or else from that of the frame. `sign` says which
        end is worth more effort.
        """
        size, side = state.space[record + SIZE], max(1, smaller)
        if smaller == _EVEN:
            return perfect_cost(is_total, size), perfect_cost(is_total, size)
        ceilings = state.ceilings[int(is_total)]
        most = ceilings[size]
        if is_own and size > 1:
            larger = ceilings[size - side]
            most = min(most, size + ceilings[side] + larger if is_total else 1 + larger)
        least = least_cost(is_total, size, side)
        is_sparse = 1 < side <= min(size // 4, _MOST_COVERED) and least < most
        if is_own and is_sparse and sign > 0 and not is_total and state.control[0].cover_bound:
            table = table_of(state.space, frame)
            state.control[0].work += side * (table.tests >> 3) + table.tests * words_for(table.rows)
            least = max(least, cover_bound(table, frame.end, side, state.scores, state.rows))
        return least, most

    def repack(self, state: State, frame: Record, table: Table, into: Table) -> int:
        # A test that splits off one row is only ever asked in a chain, which needs no search.
        # But the checker compares whole tables, so shapes that are logged for it keep such tests.
        scratch = state.labelling.colouring
        may_drop = state.control[0].small_sets and not has_log(scratch)
        least = 2 if frame.role == SEARCHING and may_drop else 1
        return tables.repack(table, state.rows, into, least, scratch.hashes, scratch.slots)

    def list_ties(self, state: State, frame: Record, leftmost: bool, in_any_order: bool) -> int:
        """`in_any_order` says that it does not matter which row ends at which depth."""
        size, smaller, table = frame.size, frame.smaller, table_of(state.space, frame)
        only_one = leftmost or (frame.role == CHOOSING and small_sets.is_tiny(size, smaller))
        ties = _list_tests(state, frame, smaller, frame.options_at, only_one)
        if state.control[0].commuting and in_any_order and may_commute(size, smaller, ties):
            state.control[0].work += 4 * ties * (smaller + words_for(table.rows))
            crowd = state.labelling.first_row_order  # free until orbits are sought
            return keep_overlapping_ties(
                table, frame.mask_at, size, smaller, frame.options_at, ties, state.scores, crowd
            )
        return ties

    def list_usable(
        self, state: State, frame: Record, window: Values, target: int
    ) -> tuple[int, int]:
        """List the tests that could beat the target by their sizes alone, the most even first.

        Return their count, and a bound on the others. A test that splits off one row is never
        needed while a better one exists: asking the next test first leaves no row deeper than the
        deepest was, and does not raise the total.
        """
        size, best, listed = frame.size, frame.smaller, 0
        for side in range(best, min(1, best - 1), -1):
            a, b = (
                least_cost(window.is_total, side, best),
                least_cost(window.is_total, size - side, best),
            )
            bound = window.step(size, 1) + window.beside(a, b)
            if bound >= target:
                return listed, bound
            state.control[0].work += 10 + frame.table_tests // 16
            listed += _list_tests(state, frame, side, frame.options_at + listed, best == 1)
        return listed, NO_TREE

    def list_parts(self, state: State, frame: Record, test: int) -> None:
        space, table, yes, at = state.space, table_of(state.space, frame), 0, frame.parts_at
        for word in range(words_for(table.rows)):
            yes += popcount(_side_word(table, test, frame.mask_at, word, 0))
        frame.parts, frame.cost = 2, 1
        space[at + SIDE], space[at + SIZE], space[at + WEIGHT] = 2 * test, yes, yes
        at, no = at + PART_WORDS, frame.size - yes
        space[at + SIDE], space[at + SIZE], space[at + WEIGHT] = 2 * test + 1, no, no

    def side_word(self, table: Table, side: int, mask_at: int, word: int) -> int:
        return _side_word(table, side >> 1, mask_at, word, -(side & 1))

    def is_traced(self, state: State, frame: Record) -> bool:
        """Whether the tree has the frame's current part already. If so, its node refers to that."""
        return False
