"""The depth engine as Python sees it: start on a shard, run for a while, hand back the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from gbs_dist.engine import memo
from gbs_dist.engine.depth_search import advance
from gbs_dist.engine.frames import (
    DESCENDING,
    FINISHED,
    PART,
    SEARCHING,
    SHORT_OF_SPACE,
    Aim,
    Technique,
    lay_bottom,
    new_search,
    restart,
    table_of,
)
from gbs_dist.engine.jit import UNLIMITED, Record, Words
from gbs_dist.engine.opening import room_needed
from gbs_dist.engine.outcome import OUTCOME_WORDS, Outcome, read_outcome
from gbs_dist.engine.table import (
    Table,
    columns,
    new_words,
    subtable,
    table_size,
    test_numbers,
    unpack,
    words_for,
)

_USUAL_WORDS = 500  # a longer entry is offered only if its cost is greater in proportion
_OFFER_WORDS = 1 << 20


@dataclass(frozen=True)
class Solved:
    """A version space that is done. `depths` follows its rows, and is empty unless asked for."""

    outcome: Outcome
    depths: Words


@dataclass(frozen=True)
class Unfinished:
    """A version space that was on the stack. The next one is a side of its first tie."""

    rows: Words
    smaller: int
    entry: Words  # a memo entry, whose value covers the ties done
    members: Words  # the rows in the order of the entry's depths
    orbits: Words
    work: int  # spent on it so far
    ties_done: int
    ties: Words  # those not done, as tests of the problem
    sides: tuple[Words, Words]  # of the first tie
    first_side: Solved | None


class DepthEngine:
    """Searches version spaces of one table, and keeps its memo from one to the next."""

    def __init__(
        self,
        table: Table,
        memory: int,
        by_hypothesis: bool = False,
        techniques: Technique = Technique.ALL,
    ) -> None:
        self._table, self._rows = table, np.arange(table.rows)
        self._search = new_search(table.rows, table.tests, memory, techniques)
        self._control: Record = self._search.control[0]
        self._control["by_hypothesis"] = by_hypothesis

    @property
    def nodes(self) -> int:
        return int(self._control["nodes"])

    @property
    def work(self) -> int:
        return int(self._control["work"])

    def start(self, rows: Words, ties: Words | None = None) -> None:
        """Begin on the version space of `rows` (in rising order): all of it, or only those ties."""
        self.begin(rows, SEARCHING)
        if ties is not None:
            advance(self._search, 1, UNLIMITED, PART)
            self.frame(1)["ties"] = len(ties)
            table, places = self.ties_of(self.frame(1))
            places[:] = np.searchsorted(test_numbers(table), ties)

    def start_trace(self, rows: Words, aim: Aim) -> None:
        """Begin to trace a GBS tree of `rows`. This is quick once the memo knows the outcomes."""
        still_choosing = self._search.frames[0]["role"] == DESCENDING and not len(self.traced)
        if still_choosing and aim == self._control["aim"] and np.array_equal(rows, self._rows):
            return  # starting again would lose the stack, with nothing to show for it
        self.begin(rows, DESCENDING)
        self._control["aim"], self._control["traced"] = aim, 0

    @property
    def traced(self) -> Words:
        return self._search.tree[: self._control["traced"]]

    def untraced(self) -> list[Words]:
        """The sets whose trees are still to follow `traced`, the last one first."""
        pending = [self._rows]
        for frame in self._stack():
            if frame["role"] == DESCENDING:
                pending[-1:] = reversed(self._describe(frame).sides[frame["step"] :])
        return pending

    def advance(self, nodes: int = UNLIMITED, work: int = UNLIMITED) -> bool:
        """Search on within the budgets, and return whether the shard is done."""
        return self.run(advance, nodes, work, SEARCHING)

    def run(self, loop: Callable[..., int], nodes: int, work: int, *arguments: int) -> bool:
        """Call a search's kernel, and give it more space whenever it asks."""
        last_node, last_work = self.nodes + nodes, self.work + work
        while (status := loop(self._search, nodes, work, *arguments)) == SHORT_OF_SPACE:
            top = self._search.frames[self._control["height"] - 1]["end"]
            self._reserve(top, 2 * len(self._search.space))
            nodes, work = last_node - self.nodes, last_work - self.work
        return status == FINISHED

    def replace_table(self, table: Table) -> None:
        """Turn to another table, with no more rows or tests than the first."""
        self._table, self._rows = table, np.empty(0, np.int64)
        memo.clear(self._search.memo)

    def solved(self) -> Solved:
        return self._solved(self._search.frames[0], self._rows)

    def unfinished(self) -> list[Unfinished]:
        """The stack, from the shard down. It is empty if the search has not begun."""
        return [self._describe(frame) for frame in self._stack()]

    def learn(self, entries: Words) -> None:
        """Take in entries from engines of the same table and `by_hypothesis`."""
        memo.learn(self._search.memo, entries)

    def offer(self, least_cost: int) -> Words:
        """The costly entries found since the last call, for other engines to learn."""
        out, entries = np.empty(_OFFER_WORDS, np.int64), memo.new_entries(self._search.memo)
        return out[: memo.select(entries, least_cost, least_cost // _USUAL_WORDS, out)].copy()

    def begin(self, rows: Words, role: int) -> None:
        """Set up the bottom frame, whose one side is these rows."""
        if rows is not self._rows:
            self._rows, table = rows, subtable(self._table, rows)
            size, words = table_size(table.rows, table.tests), words_for(table.rows)
            self._reserve(0, size + words + OUTCOME_WORDS + room_needed(table.rows, table.tests))
            self._search.space[:size] = table.space[:size]
            lay_bottom(self._search, table.rows, table.tests)
        restart(self._search, role)

    def frame(self, level: int) -> Record:
        return self._search.frames[level]

    def ties_of(self, frame: Record) -> tuple[Table, Words]:
        """A frame's table, and its ties as places in that."""
        space = self._search.space
        table = Table(space, *(int(part) for part in table_of(space, frame)[1:]))
        return table, space[frame["ties_at"] : frame["ties_at"] + frame["ties"]]

    def _stack(self) -> Iterable[Record]:
        return self._search.frames[1 : self._control["height"]]

    def _reserve(self, keep: int, words: int) -> None:
        if words > len(self._search.space):
            space = new_words(words)
            space[:keep] = self._search.space[:keep]
            self._search = self._search._replace(space=space)

    def _solved(self, frame: Record, rows: Words) -> Solved:
        depths = self._search.depths[rows if self._control["by_hypothesis"] else rows[:0]]
        return Solved(read_outcome(self._search.space, frame["first_side_at"]), depths)

    def _describe(self, frame: Record) -> Unfinished:
        space = self._search.space
        table, ties = self.ties_of(frame)

        def words(at: int, count: int) -> Words:
            return space[at : at + count].copy() if at >= 0 else space[:0].copy()

        inside = unpack(words(frame["mask_at"], words_for(table.rows)), table.rows)
        rows, done = words(table.at, table.rows)[inside], int(frame["step"]) // 2
        ties = ties[done:]
        yes = columns(table, ties[:1])[0][inside]
        listed = frame["size"] * self._control["by_hypothesis"]
        return Unfinished(
            rows=rows,
            smaller=int(frame["smaller"]),
            entry=words(frame["entry_at"], space[frame["entry_at"] + memo.LENGTH]),
            members=words(frame["members_at"], listed),
            orbits=words(frame["orbits_at"], listed),
            work=self.work - int(frame["started"]),
            ties_done=done,
            ties=test_numbers(table)[ties],
            sides=(rows[yes], rows[~yes]),
            first_side=self._solved(frame, rows[yes]) if frame["step"] % 2 else None,
        )
