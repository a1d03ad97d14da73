"""Values that give all of GBS's extremes in one pass. Every tie and every part is visited."""

from enum import IntEnum
from typing import NamedTuple

from gbs_dist.engine import memo
from gbs_dist.engine.jit import Record, Words, inline, specialised
from gbs_dist.engine.lanes import mix, shift_right
from gbs_dist.engine.memo import Memo, value_at
from gbs_dist.engine.table import list_rows, words_for
from gbs_dist.engine.trees import outcome as outcomes
from gbs_dist.engine.trees.opening import Rules
from gbs_dist.engine.trees.outcome import Outcome, read_outcome, write_outcome
from gbs_dist.engine.trees.state import (
    CHOOSING,
    LIMIT,
    PART_WORDS,
    SEARCHING,
    SIZE,
    UNASKED,
    VALUE,
    VALUE_WORDS,
    State,
    part_at,
    table_of,
)


class Aim(IntEnum):
    """What a traced tree is to attain."""

    LEFTMOST = 0
    WORST_MAX = 1
    WORST_MIN = 2
    TOTAL_MAX = 3
    TOTAL_MIN = 4
    LEAST_SPLIT = 5
    RANDOM = 6


@inline
def _serves_better(aim: int, a: Outcome, b: Outcome) -> bool:
    if aim == Aim.WORST_MAX.value:
        return a.worst_max > b.worst_max
    if aim == Aim.WORST_MIN.value:
        return a.worst_min < b.worst_min
    if aim == Aim.TOTAL_MAX.value:
        return a.total_max > b.total_max
    if aim == Aim.TOTAL_MIN.value:
        return a.total_min < b.total_min
    return a.split_side * b.split_size < b.split_side * a.split_size


@inline
def level_orbits(depths: Words, orbits: Words, scratch: Words) -> None:
    """Give each row the greatest depth in its orbit: some skipped tie would have done so."""
    for orbit in orbits:
        scratch[orbit] = 0
    for place in range(len(orbits)):
        scratch[orbits[place]] = max(scratch[orbits[place]], depths[place])
    for place in range(len(orbits)):
        depths[place] = scratch[orbits[place]]


@specialised
class Extremes(NamedTuple):
    by_hypothesis: bool = False  # also find each row's depth under the ties that are worst for it
    aim: int = Aim.LEFTMOST.value
    seed: int = 0  # of random ties

    # How values combine. The reducer calls these too.

    def read(self, words: Words, at: int) -> Outcome:
        return read_outcome(words, at)

    def write(self, words: Words, at: int, value: Outcome) -> None:
        write_outcome(words, at, value)

    def fresh(self, known: Outcome) -> Outcome:
        """A set's value before any option is tried, given what its record held."""
        return outcomes.no_ties()

    def with_option(self, value: Outcome, option: Outcome) -> Outcome:
        return outcomes.either(value, option)

    def merged(self, a: Outcome, b: Outcome) -> Outcome:
        """Of one set, from two searches that each tried some of its options."""
        return outcomes.either(a, b)

    def concluded(self, value: Outcome) -> Outcome:
        """Once every option is done."""
        return value

    def is_answered(self, value: Outcome, limit: int) -> bool:
        """Whether the options that are left no longer matter."""
        return False

    def target(self, value: Outcome, limit: int) -> int:
        return limit

    def asks_in_turn(self) -> bool:
        """Whether a part's limit depends on the answers of the parts before it."""
        return False

    def of_option(
        self, words: Words, at: int, parts: int, weight: int, cost: int, smaller: int
    ) -> Outcome:
        together = outcomes.no_questions()
        for record in range(at, at + parts * PART_WORDS, PART_WORDS):
            together = outcomes.beside(together, read_outcome(words, record + VALUE))
        return outcomes.ask(weight, cost, smaller, together)

    def next_part(
        self, words: Words, at: int, parts: int, weight: int, cost: int, target: int
    ) -> int:
        """The part to ask about next, which is marked as asked; or -1."""
        for part in range(parts):
            if words[at + part * PART_WORDS + LIMIT] == UNASKED:
                words[at + part * PART_WORDS + LIMIT] = 0
                return part
        return -1

    # The memo.

    def tag(self, frame: Record) -> int:
        """Sets its entries apart from those of other values."""
        return 0

    def words(self, size: int) -> int:
        return VALUE_WORDS + (size if self.by_hypothesis else 0)

    def recall(self, state: State, frame: Record, order: Words, found: int) -> bool:
        """Take in an entry, whose key has the rows in that order. Return whether that is all."""
        space, log = state.space, state.memo.log
        at = value_at(log, found)
        write_outcome(space, frame.value_at, read_outcome(log, at))
        for place in range(frame.size if self.by_hypothesis else 0):
            state.depths[space[frame.table_at + order[place]]] = log[at + VALUE_WORDS + place]
        return True

    def fill_entry(self, state: State, frame: Record, entry_at: int) -> None:
        space, at = state.space, value_at(state.space, entry_at)
        write_outcome(space, at, read_outcome(space, frame.value_at))
        if self.by_hypothesis:
            order = space[frame.members_at : frame.members_at + frame.size]
            if entry_at == frame.set_entry_at:
                order = state.rows
                list_rows(space, frame.mask_at, words_for(frame.table_rows), order)
            for place in range(frame.size):
                space[at + VALUE_WORDS + place] = state.depths[space[frame.table_at + order[place]]]

    def remember(self, into: Memo, words: Words, at: int) -> None:
        memo.remember(into, words, at)

    # The steps of the loop, in their order.

    def settle(self, state: State, rules: Rules, frame: Record, role: int) -> bool:
        """Try to answer the frame's current part before any key is made for it."""
        record, table = part_at(frame, frame.part), table_of(state.space, frame)
        size, at = state.space[record + SIZE], record + VALUE
        if role != SEARCHING and not rules.is_done(state, table, frame.end, size):
            return False
        return bool(rules.settle_small(state, table, frame.end, size, at, self.by_hypothesis))

    def compares_options(self, role: int) -> bool:
        return role != CHOOSING or Aim.LEFTMOST.value < self.aim < Aim.RANDOM.value

    def settle_scanned(self, state: State, rules: Rules, frame: Record) -> bool:
        return bool(rules.settle_scanned(state, frame, self.by_hypothesis))

    def list_options(self, state: State, rules: Rules, frame: Record) -> int:
        if self.compares_options(frame.role):
            return int(rules.list_ties(state, frame, False, not self.by_hypothesis))
        ties = rules.list_ties(state, frame, self.aim == Aim.LEFTMOST.value, False)
        chosen = shift_right(mix(mix(self.seed) ^ state.control[0].traced), 1) % ties
        state.space[frame.options_at] = state.space[frame.options_at + chosen]
        return 1

    def begin_frame(self, state: State, frame: Record, order: Words) -> None:
        if self.by_hypothesis:
            space, size, at = state.space, frame.size, frame.members_at
            frame.end += 3 * size
            for place in range(size):
                row = order[place]
                orbit = state.labelling.row_orbits[row] if frame.dropped_options else row
                space[at + place], space[at + size + place] = row, orbit
                space[at + 2 * size + place] = 0

    def has_chosen(self, state: State, frame: Record) -> bool:
        return bool(frame.options in (1, frame.option))

    def begin_option(self, state: State, rules: Rules, frame: Record) -> None:
        for part in range(frame.parts):
            state.space[part_at(frame, part) + LIMIT] = UNASKED

    def choose_part(self, state: State, frame: Record) -> int:
        """Take in the part that has just been answered, if any, and return the next."""
        space = state.space
        if self.by_hypothesis and frame.part >= 0 and state.control[0].height > 1:
            depths_at = frame.members_at + 2 * frame.size
            for place in range(frame.size):
                row = space[frame.members_at + place]
                inside = space[frame.end + (row >> 6)] >> (row & 63) & 1
                depth = inside * (frame.cost + state.depths[space[frame.table_at + row]])
                space[depths_at + place] = max(space[depths_at + place], depth)
        return self.next_part(space, frame.parts_at, frame.parts, frame.weight, frame.cost, 0)

    def end_option(self, state: State, frame: Record) -> bool:
        """Return whether that is the last of this option."""
        space, so_far = state.space, read_outcome(state.space, frame.value_at)
        tie = self.of_option(
            space, frame.parts_at, frame.parts, frame.weight, frame.cost, frame.smaller
        )
        if frame.role == CHOOSING and _serves_better(self.aim, tie, so_far):
            frame.best_option = frame.option
        write_outcome(space, frame.value_at, outcomes.either(so_far, tie))
        return True

    def end_frame(self, state: State, frame: Record) -> None:
        if self.by_hypothesis:
            space, size, at = state.space, frame.size, frame.members_at
            depths = space[at + 2 * size : at + 3 * size]
            if frame.dropped_options:
                level_orbits(depths, space[at + size : at + 2 * size], state.rows)
            for place in range(size):
                state.depths[space[frame.table_at + space[at + place]]] = depths[place]
