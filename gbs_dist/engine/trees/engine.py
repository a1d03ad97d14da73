"""The tree search as Python sees it: start on a set, run for a while, and hand back the rest."""

from __future__ import annotations

from copy import copy
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from gbs_dist.engine import memo
from gbs_dist.engine.jit import UNLIMITED, Record, Words, kernel
from gbs_dist.engine.memo import KEY, LENGTH, Memo
from gbs_dist.engine.subsets.floors import ceilings_of
from gbs_dist.engine.symmetry.log import entries_of, with_log
from gbs_dist.engine.table import (
    Table,
    new_words,
    row_numbers,
    table_size,
    unpack,
    words_for,
)
from gbs_dist.engine.trees import state as states
from gbs_dist.engine.trees.local_floors import LocalFloors
from gbs_dist.engine.trees.loop import advance
from gbs_dist.engine.trees.opening import Rules, Values, room_needed
from gbs_dist.engine.trees.state import NO_TREE, PART_WORDS, TREE_COLUMNS, part_at, table_of
from gbs_dist.engine.trees.techniques import EVERY_TECHNIQUE, Technique
from gbs_dist.engine.trees.window import ANY_DEPTH, Window, narrow_entry
from gbs_dist.errors import InputError

LEAST_WORTH = 100  # work for each word of an entry, below which sending it cannot pay
MAX_TREE_NODES = 500_000  # with open cells. Other trees have fewer than two for each row
_traces = count(1)


class Solved(NamedTuple):
    value: Any
    depths: Words  # follows its rows, and is empty unless asked for


class OpenSet(NamedTuple):
    """A set that was on the stack. The next one is the current part of its first option."""

    rows: Words
    weight: int
    smaller: int
    value: Any  # over the options done
    entry: Words  # the draft of its memo entry
    members: Words  # if depths are asked for: three lines, as at a frame's `members_at`
    work: int  # spent on it so far
    options_done: int
    options: Words  # those not done, as tests of the problem
    cost: int  # of the first of them
    parts: list[Words]  # the rows of its parts
    records: list[int]
    part: int


@kernel
def _learn(into: Memo, entries: Words) -> None:
    at = 0
    while at < len(entries):
        if memo.tag_of(entries[at + KEY]):
            narrow_entry(into, entries, at)
        elif memo.find(into, entries, at) < 0:
            memo.remember(into, entries, at)
        at += entries[at + LENGTH]


class TreeEngine:
    """Searches sets of one table, and keeps its memo from one to the next."""

    def __init__(
        self, table: Table, rules: Rules, memory: int, techniques: Technique = EVERY_TECHNIQUE
    ) -> None:
        self._table, self._rules = table, rules
        self._state = states.new_state(table.rows, table.tests, memory, techniques)
        self._control: Record = self._state.control[0]
        self._rows: Words = np.empty(0, np.int64)
        self._values: Values = None
        self._local_floors = LocalFloors()
        self._offered_worth = LEAST_WORTH

    def sibling(self) -> TreeEngine:
        """An engine with the same memo and a stack of its own, which this one leaves alone."""
        other, state = copy(self), self._state
        frames = np.zeros(len(state.frames), states.FRAME)
        other._state = state._replace(
            control=state.control.copy(), frames=frames, space=new_words(0), tree=new_words(0)
        )
        other._control, other._rows = other._state.control[0], self._rows[:0]
        other._control["floor_sizes"] = other._control["local_floors"] = 0
        return other

    def keep_log(self, words: int) -> None:
        """From now on, log the shapes that it meets."""
        labelling = self._state.labelling
        labelling = labelling._replace(colouring=with_log(labelling.colouring, words))
        self._state = self._state._replace(labelling=labelling)

    @property
    def log(self) -> Words:
        return entries_of(self._state.labelling.colouring)

    def replace_table(self, table: Table) -> None:
        """Turn to another table, with no more rows or tests than the first."""
        self._table, self._rows = table, self._rows[:0]
        memo.clear(self._state.memo)

    @property
    def nodes(self) -> int:
        return int(self._control["nodes"])

    @property
    def work(self) -> int:
        return int(self._control["work"])

    @property
    def shapes_pay(self) -> bool:
        """Whether it has spent more on shapes than their trials alone would."""
        return bool(8 * self._control["shape_work"] > self.work)

    def start(
        self,
        values: Values,
        rows: Words,
        limit: int = NO_TREE,
        options: Words | None = None,
        room: int = ANY_DEPTH,
    ) -> None:
        """Begin on the set of `rows`, which rise: on all its options, or only on those tests."""
        self._values, role = values, states.SEARCHING if options is None else states.PARTIAL
        self._lay_bottom(rows, options)
        states.restart(self._state, role, limit, room)

    def start_trace(
        self, values: Values, rows: Words, found: int = 0, room: int = ANY_DEPTH
    ) -> None:
        """Begin to trace a tree, which for a window must be as good as `found`.

        That is quick if the memo knows the search that found it.
        """
        self._values = values
        self._lay_bottom(rows, None)
        states.restart(self._state, states.CHOOSING, NO_TREE, room)
        self._control["trace"] = next(_traces)
        self._reserve_tree(2 * len(rows))
        record = part_at(self._state.frames[0], 0)
        self._state.space[[record + states.ROOM, record + states.VALUE + 1]] = room, found

    def _lay_bottom(self, rows: Words, options: Words | None) -> None:
        listed = 0 if options is None else len(options)
        if rows is self._rows and not listed and not self._state.frames[0]["options"]:
            return
        if rows is not self._rows:
            self._rows, self._bottom = rows, self._rules.subtable(self._table, rows)
            size, room = table_size(*self._bottom[2:]), room_needed(*self._bottom[2:])
            self._reserve(0, size + room + room // 4)
            self._state.space[:size] = self._bottom.space[:size]
        states.lay_bottom(
            self._state, len(rows), self._bottom.tests, self._rules.weight_of(rows), listed
        )
        if options is not None:
            at, numbers = (
                self._state.frames[0]["options_at"],
                self._rules.test_numbers(self._bottom),
            )
            self._state.space[at : at + listed] = np.searchsorted(numbers, options)

    def _reserve(self, keep: int, words: int) -> None:
        if words > len(self._state.space):
            space = new_words(words)
            space[:keep] = self._state.space[:keep]
            self._state = self._state._replace(space=space)

    def _reserve_tree(self, nodes: int) -> None:
        if nodes * TREE_COLUMNS > len(self._state.tree):
            tree = np.resize(self._state.tree, nodes * TREE_COLUMNS)
            self._state = self._state._replace(tree=tree)

    def _grow(self, top: Record) -> None:
        nodes = int(self._control["traced"])
        if not nodes or nodes * TREE_COLUMNS < len(self._state.tree):
            self._reserve(top["end"], 2 * len(self._state.space))
        elif nodes < MAX_TREE_NODES:
            self._reserve_tree(min(2 * nodes, MAX_TREE_NODES))
        else:
            raise InputError(
                f"so many cells are open that a tree needs over {MAX_TREE_NODES:,} different nodes"
            )

    def advance(self, nodes: int = UNLIMITED, work: int = UNLIMITED) -> bool:
        """Search on within the budgets, and return whether the search is done."""
        self._local_floors.review(self._control)
        last_node, last_work = self.nodes + nodes, self.work + work
        while True:
            status = advance(self._state, self._rules, self._values, nodes, work)
            if status in (states.FINISHED, states.PAUSED):
                return status == states.FINISHED
            top = self._state.frames[self._control["height"] - 1]
            if status == states.SHORT_OF_SPACE:
                self._grow(top)
            else:
                self._local_floors.seek(
                    self._state, top, self._table_of(top), self._values.is_total
                )
            nodes, work = last_node - self.nodes, last_work - self.work

    def raise_floors(self, floors: Words) -> None:
        """Take in floors that hold for all subsets of the table's rows."""
        self._state.floors[:] = floors
        if self._control["ceilings"]:
            self._state.ceilings[:] = ceilings_of(floors, self._table.tests)

    def _table_of(self, frame: Record) -> Table:
        space = self._state.space
        return Table(space, *(int(part) for part in table_of(space, frame)[1:]))

    def solved(self) -> Solved:
        """Of an unfinished search within a window, what is proven so far."""
        at = part_at(self._state.frames[0], 0) + states.VALUE
        rows = self._rows if self._has_depths else self._rows[:0]
        return Solved(self._values.read(self._state.space, at), self._state.depths[rows])

    def traced(self) -> Words:
        """A line for each node, in preorder."""
        return (
            self._state.tree[: self._control["traced"] * TREE_COLUMNS]
            .reshape(-1, TREE_COLUMNS)
            .copy()
        )

    def optimum(self, is_total: bool, rows: Words, found: int) -> int:
        """The least worst or total depth, all at once, given that of some tree."""
        while True:
            self.start(Window(is_total, 1, False), rows, found)
            self.advance()
            bound, better, _ = self.solved().value
            if bound >= (found := min(found, better)):
                return found

    def learn(self, entries: Words) -> None:
        """Take in memo entries from other engines of the same table."""
        _learn(self._state.memo, entries)
        memo.new_entries(self._state.memo)  # so that they are not offered back

    def offer(self, least_cost: int, most_words: int) -> Words:
        """Of the entries found since the last call, those that took most work for their length."""
        out, entries = np.empty(2 * most_words, np.int64), memo.new_entries(self._state.memo)
        worth = self._offered_worth
        while (length := memo.select(entries, least_cost, worth, out)) > most_words:
            worth *= 2
        self._offered_worth = max(LEAST_WORTH, worth * 2 // 3 if 2 * length < most_words else worth)
        return out[:length].copy()

    def open_sets(self) -> list[OpenSet]:
        """The stack of an unfinished search, from the set that it started on."""
        return [self._describe(frame) for frame in self._state.frames[1 : self._control["height"]]]

    @property
    def _has_depths(self) -> bool:
        return bool(getattr(self._values, "by_hypothesis", False))

    def _describe(self, frame: Record) -> OpenSet:
        space, size, done = self._state.space, int(frame["size"]), int(frame["option"])
        table = self._table_of(frame)

        def words(field: str, count: int) -> Words:
            return space[frame[field] : frame[field] + count].copy()

        def rows(mask: Words) -> Words:
            return row_numbers(table)[unpack(mask, table.rows)]

        mask, records = (
            words("mask_at", words_for(table.rows)),
            words("parts_at", frame["parts"] * PART_WORDS),
        )
        members = words("members_at", 3 * size * self._has_depths).reshape(3, -1)
        members[:2] = row_numbers(table)[members[:2]]
        sides = records[states.SIDE :: PART_WORDS].tolist()
        return OpenSet(
            rows=rows(mask),
            weight=int(frame["weight"]),
            smaller=int(frame["smaller"]),
            value=self._values.read(space, frame["value_at"]),
            entry=words("entry_at", space[frame["entry_at"] + LENGTH]),
            members=members,
            work=self.work - int(frame["started"]),
            options_done=done,
            options=self._rules.test_numbers(table)[words("options_at", frame["options"])[done:]],
            cost=int(frame["cost"]),
            parts=[rows(mask & self._rules.rows_of_side(table, side)) for side in sides],
            records=records.tolist(),
            part=int(frame["part"]),
        )
