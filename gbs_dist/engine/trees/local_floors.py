"""Floors that hold within one set, which are higher than those of the whole table.

A search for a greatest figure may end a set by them, without trying its ties. They are sought only
at the sizes where that has been costing less than the search which it saves.
"""

from collections import defaultdict

import numpy as np

from gbs_dist.engine.jit import Record, Words
from gbs_dist.engine.subsets.floors import ceilings_of, distances_work, floors_by_distance
from gbs_dist.engine.table import Table, subtable, unpack, words_for
from gbs_dist.engine.trees.state import State

_LEAST_SIZE = 32
_REVIEW_WORK = 20_000_000
_BENEFIT_OF_DOUBT = 1 / 4  # of a success, at a size that has had none


class LocalFloors:
    def __init__(self) -> None:
        self._next_review = _REVIEW_WORK
        self._successes: defaultdict[int, int] = defaultdict(int)  # by bit length of the size
        self._work: defaultdict[int, int] = defaultdict(int)

    def review(self, control: Record) -> None:
        """Now and then, give every size another try, since limits change."""
        if (work := int(control["work"])) >= self._next_review and control["local_floors"]:
            self._next_review = work + max(_REVIEW_WORK, work // 4)
            control["floor_sizes"] = -1 << _LEAST_SIZE.bit_length()
            self._successes.clear()
            self._work.clear()

    def seek(self, state: State, frame: Record, table: Table, is_total: bool) -> None:
        """Narrow the value of the frame that has just been opened, if that is likely to pay."""
        control, space, size = state.control[0], state.space, int(frame["size"])
        control["wants_floors"], size_class = 0, size.bit_length()
        searched, sets = state.searched[:, size_class].tolist()
        # Until a set of this size has been searched, nobody knows what a success saves.
        saving = (self._successes[size_class] + _BENEFIT_OF_DOUBT) * searched / max(1, sets)
        allowed = saving if sets else _BENEFIT_OF_DOUBT * int(control["work"])
        cost = distances_work(size, table.tests)
        if cost is None or self._work[size_class] + cost > allowed:
            control["floor_sizes"] &= ~(1 << size_class)
            return
        if table.rows > size:
            mask = space[frame["mask_at"] : frame["mask_at"] + words_for(table.rows)]
            table = subtable(table, np.flatnonzero(unpack(mask, table.rows)))
        floors: Words = np.maximum(state.floors[: size + 1], floors_by_distance(table))
        floors[size] = frame["smaller"]
        # Its table may lack the tests that split off one row, so their number bounds nothing.
        bound = -int(ceilings_of(floors, size, is_total)[int(is_total), size])
        space[frame["value_at"]] = max(space[frame["value_at"]], bound)
        self._successes[size_class] += bool(bound >= frame["limit"])
        self._work[size_class] += cost
        control["work"] += cost
        frame["started"] += cost  # or else floors would seem to save their own cost
