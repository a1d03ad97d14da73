"""Values that ask whether one figure passes a limit, by branch and bound.

The figure is a worst depth or a total depth. It is the least over all trees, or the least or the
greatest over GBS's. A greatest figure is negated, so that here less is always better.

A set that is asked about a limit ends with a `bound` at or above it, or with a tree `found` below
it. For a total, that tree is then a best one. The memo keeps both ends.

A total may be held to a *room*: the worst depth, negated likewise, must not exceed that.
"""

from typing import NamedTuple

from gbs_dist.engine import memo
from gbs_dist.engine.jit import Record, Words, inline, specialised
from gbs_dist.engine.memo import COST, Memo, value_at
from gbs_dist.engine.table import bit_length, list_rows, words_for
from gbs_dist.engine.trees.opening import Rules, draft_set, write_part
from gbs_dist.engine.trees.state import (
    CHOOSING,
    DESCENDING,
    LIMIT,
    NO_TREE,
    PART_WORDS,
    ROOM,
    SEARCHING,
    SIZE,
    UNASKED,
    VALUE,
    VALUE_WORDS,
    WEIGHT,
    State,
    part_at,
    table_of,
)

ANY_DEPTH = 1 << 31  # as a room


class Span(NamedTuple):
    bound: int  # no tree is better
    found: int  # some tree is at least this good
    floor: int  # no tree is better that starts with an option which is done or was left out


@inline
def _read(words: Words, at: int) -> Span:
    return Span(int(words[at]), int(words[at + 1]), int(words[at + 2]))


@inline
def _write(words: Words, at: int, span: Span) -> None:
    words[at], words[at + 1], words[at + 2] = span


@inline
def _merged(a: Span, b: Span) -> Span:
    return Span(max(a.bound, b.bound), min(a.found, b.found), min(a.floor, b.floor))


@inline
def narrow_entry(into: Memo, words: Words, at: int) -> None:
    """Remember an entry, or narrow the one that has its key."""
    found, log = memo.find(into, words, at), into.log
    if found < 0:
        memo.remember(into, words, at)
        return
    old, new = value_at(log, found), _read(words, value_at(words, at))
    _write(log, old, _merged(_read(log, old), new))
    log[found + COST] += words[at + COST]


@specialised
class Window(NamedTuple):
    is_total: bool
    sign: int  # -1 for the greatest
    is_greedy: bool  # over GBS's trees only

    # How values combine. extremes.py says what each of these is for.

    def read(self, words: Words, at: int) -> Span:
        return _read(words, at)

    def write(self, words: Words, at: int, value: Span) -> None:
        _write(words, at, value)

    def fresh(self, known: Span) -> Span:
        return Span(known.bound, known.found, NO_TREE)

    def with_option(self, value: Span, option: Span) -> Span:
        return Span(value.bound, min(value.found, option.found), min(value.floor, option.bound))

    def merged(self, a: Span, b: Span) -> Span:
        return _merged(a, b)

    def concluded(self, value: Span) -> Span:
        return Span(max(value.bound, min(value.floor, value.found)), value.found, value.floor)

    def is_answered(self, value: Span, limit: int) -> bool:
        return value.bound >= min(limit, value.found) or (value.found < limit and not self.is_total)

    def target(self, value: Span, limit: int) -> int:
        """What an option must stay below, to matter."""
        return min(limit, value.found)

    def asks_in_turn(self) -> bool:
        return self.is_total

    def beside(self, a: int, b: int) -> int:
        if self.is_total:
            return min(a + b, NO_TREE)
        return max(a, b) if self.sign > 0 else min(a, b)

    def step(self, weight: int, cost: int) -> int:
        """What one question adds to the figure of its parts."""
        return self.sign * cost * (weight if self.is_total else 1)

    def of_option(
        self, words: Words, at: int, parts: int, weight: int, cost: int, smaller: int
    ) -> Span:
        bound = found = 0
        for record in range(at, at + parts * PART_WORDS, PART_WORDS):
            part = _read(words, record + VALUE)
            bound, found = self.beside(bound, part.bound), self.beside(found, part.found)
        return Span(bound + self.step(weight, cost), found + self.step(weight, cost), NO_TREE)

    def is_open(self, words: Words, record: int, limit: int) -> bool:
        """Whether a part can still decide its option, all of which together must beat `limit`."""
        part = _read(words, record + VALUE)
        return part.bound < part.found if self.is_total else not self.is_answered(part, limit)

    def next_part(
        self, words: Words, at: int, parts: int, weight: int, cost: int, target: int
    ) -> int:
        """For a depth, the largest goes first, since it mostly decides. For a total, the smallest
        does: it is quick, and leaves a tighter limit for the others.

        A total's parts first share what the option may still lose, by weight, since one that had
        to make up for all could only be solved exactly. If that does not decide, each gets it all.
        """
        option, limit = (
            self.of_option(words, at, parts, weight, cost, 0),
            target - self.step(weight, cost),
        )
        if self.is_answered(option, target):
            return -1
        best, least, unasked_weight = -1, NO_TREE, 0
        for part in range(parts):
            record = at + part * PART_WORDS
            is_new = words[record + LIMIT] == UNASKED
            if self.is_open(words, record, limit) and (is_new or self.is_total):
                unasked_weight += words[record + WEIGHT] * is_new
                rank = words[record + SIZE] * (1 if self.is_total else -1)
                rank += 0 if is_new else ANY_DEPTH
                best, least = (part, rank) if rank < least else (best, least)
        if best >= 0:
            record = at + best * PART_WORDS
            if self.is_total:
                slack = target - option.bound
                if unasked_weight > words[record + WEIGHT]:
                    slack = 1 + int((slack - 1) * (words[record + WEIGHT] / unasked_weight))
                limit = words[record + VALUE] + slack
            words[record + LIMIT] = limit
        return best

    # The memo.

    def kind(self) -> int:
        return 1 + self.is_total + 2 * self.is_greedy + 4 * (self.sign < 0)

    def tag(self, frame: Record) -> int:
        return int(self.kind() | (ANY_DEPTH - frame.room) << 4)

    def words(self, size: int) -> int:
        return VALUE_WORDS - 1

    def recall(self, state: State, frame: Record, order: Words, found: int) -> bool:
        known = self.fresh(_read(state.memo.log, value_at(state.memo.log, found)))
        value = _merged(_read(state.space, frame.value_at), known)
        _write(state.space, frame.value_at, value)
        return self.is_answered(value, frame.limit)

    def fill_entry(self, state: State, frame: Record, entry_at: int) -> None:
        _write(state.space, value_at(state.space, entry_at), _read(state.space, frame.value_at))

    def remember(self, into: Memo, words: Words, at: int) -> None:
        narrow_entry(into, words, at)

    # The steps of the loop, in their order.

    def settle(self, state: State, rules: Rules, frame: Record, role: int) -> bool:
        """A part that needs no question is asked about only when a tree is traced."""
        size, table = state.space[part_at(frame, frame.part) + SIZE], table_of(state.space, frame)
        return role == CHOOSING and rules.is_done(state, table, frame.end, size)

    def compares_options(self, role: int) -> bool:
        return True

    def settle_scanned(self, state: State, rules: Rules, frame: Record) -> bool:
        return False  # `begin_option` has scanned it already

    def list_options(self, state: State, rules: Rules, frame: Record) -> int:
        if self.is_greedy:
            return int(rules.list_ties(state, frame, False, True))
        value = _read(state.space, frame.value_at)
        options, floor = rules.list_usable(state, frame, self, self.target(value, frame.limit))
        _write(state.space, frame.value_at, Span(value.bound, value.found, floor))
        return int(options)

    def begin_frame(self, state: State, frame: Record, order: Words) -> None:
        control, frame.skims = state.control[0], self.is_total and frame.role == CHOOSING
        control.wants_floors = self.takes_floors(frame) & control.floor_sizes >> bit_length(
            frame.size
        )

    def takes_floors(self, frame: Record) -> bool:
        return bool(self.sign < 0 and frame.role == SEARCHING and frame.room == ANY_DEPTH)

    def has_chosen(self, state: State, frame: Record) -> bool:
        if _read(state.space, frame.value_at).found < frame.limit:
            return True
        if frame.option == frame.options and frame.skims:
            frame.option = frame.skims = 0
        if frame.option == frame.options:
            raise ArithmeticError("no tree attains the figure that was found")
        return False

    def signed(self, least: int, most: int) -> Span:
        return Span(least, most, NO_TREE) if self.sign > 0 else Span(-most, -least, NO_TREE)

    def bound_part(self, state: State, rules: Rules, frame: Record, part: int, scans: bool) -> None:
        """Bound a part by its size and the best split of its set, or else by a scan of its own."""
        space, record, smaller = state.space, part_at(frame, part), frame.smaller
        table, size, entry_at, started = table_of(space, frame), space[record + SIZE], 0, 0
        if scans:
            write_part(state, rules, frame, part)
            is_kept = rules.keeps_bounds or frame.skims
            if is_kept and size > 2 and space[record + ROOM] == ANY_DEPTH and state.control[0].memo:
                entry_at, started = frame.end + words_for(table.rows), state.control[0].work
                list_rows(space, frame.end, words_for(table.rows), state.rows)
                draft_set(state, table, size, entry_at, self.kind(), self.words(size))
                found = memo.find(state.memo, space, entry_at)
                if found >= 0:
                    known = self.fresh(_read(state.memo.log, value_at(state.memo.log, found)))
                    _write(space, record + VALUE, _merged(_read(space, record + VALUE), known))
                    return
            smaller = rules.look_at(state, table, frame.end, size)
        least, most = rules.reach(state, frame, record, smaller, scans, self.is_total, self.sign)
        span = self.signed(least, most)
        if space[record + ROOM] != ANY_DEPTH:
            least, most = rules.reach(state, frame, record, smaller, scans, False, self.sign)
            depth, room = self.signed(least, most), space[record + ROOM]
            if depth.found <= room:
                space[record + ROOM] = ANY_DEPTH
            else:
                span = Span(NO_TREE if depth.bound > room else span.bound, NO_TREE, NO_TREE)
        _write(space, record + VALUE, span)
        if entry_at and rules.keeps_bounds:
            space[entry_at + COST] = state.control[0].work - started
            _write(space, value_at(space, entry_at), span)
            memo.remember(state.memo, space, entry_at)

    def begin_option(self, state: State, rules: Rules, frame: Record) -> None:
        """Every part is scanned before any is searched, the largest first: that mostly decides."""
        space, at, parts = state.space, frame.parts_at, frame.parts
        if frame.role == DESCENDING:  # each part must again give the tree that it has found
            for record in range(at, at + parts * PART_WORDS, PART_WORDS):
                found = _read(space, record + VALUE).found
                space[record + LIMIT] = found + 1
                _write(space, record + VALUE, Span(-NO_TREE, NO_TREE, NO_TREE))
            return
        largest, target = 0, self.frame_target(state, frame)
        for part in range(parts):
            record = part_at(frame, part)
            is_held = frame.room != ANY_DEPTH and (self.sign > 0 or part == frame.deep_part)
            space[record + ROOM] = frame.room - self.sign * frame.cost if is_held else ANY_DEPTH
            space[record + LIMIT] = UNASKED
            largest = (
                part if space[record + SIZE] > space[part_at(frame, largest) + SIZE] else largest
            )
        for turn in range(2 * parts):
            part, scans = (turn + largest) % parts, turn >= parts
            if scans and self.is_answered(
                self.of_option(space, at, parts, frame.weight, frame.cost, 0), target
            ):
                return
            limit = target - self.step(frame.weight, frame.cost)
            if not scans or self.is_open(space, part_at(frame, part), limit):
                self.bound_part(state, rules, frame, part, scans)

    def frame_target(self, state: State, frame: Record) -> int:
        if state.control[0].height == 1:
            return int(frame.limit)
        return self.target(_read(state.space, frame.value_at), frame.limit)

    def choose_part(self, state: State, frame: Record) -> int:
        if frame.skims:
            return -1
        target = self.frame_target(state, frame)
        return self.next_part(
            state.space, frame.parts_at, frame.parts, frame.weight, frame.cost, target
        )

    def end_option(self, state: State, frame: Record) -> bool:
        """A depth that must be reached can be reached in any part, so each has a turn at that."""
        space, so_far = state.space, _read(state.space, frame.value_at)
        option = self.of_option(space, frame.parts_at, frame.parts, frame.weight, frame.cost, 0)
        if option.found < so_far.found:
            frame.best_option = frame.option
        value = self.with_option(so_far, option)
        if not self.is_greedy and frame.room == ANY_DEPTH:  # a set is no easier than its parts
            bound = max(value.bound, option.bound - self.step(frame.weight, frame.cost))
            value = Span(bound, value.found, value.floor)
        _write(space, frame.value_at, value)
        takes_turns = frame.room != ANY_DEPTH and self.sign < 0
        frame.deep_part = (frame.deep_part + 1) % frame.parts if takes_turns else 0
        return bool(frame.deep_part == 0)

    def end_frame(self, state: State, frame: Record) -> None:
        if self.takes_floors(frame) and frame.option:
            state.searched[0, bit_length(frame.size)] += state.control[0].work - frame.started
            state.searched[1, bit_length(frame.size)] += 1
        if frame.option == frame.options:
            _write(state.space, frame.value_at, self.concluded(_read(state.space, frame.value_at)))
