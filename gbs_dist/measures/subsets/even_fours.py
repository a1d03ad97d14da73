"""If all sets of four rows split evenly, the bottom of a depth search needs no visit.

The other searches are far slower until that is known, so several workers may share the check.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gbs_dist.engine.subsets.fours import FOUND_UNEVEN, MOST_ROWS, Fours, share_of_pairs, stretches
from gbs_dist.engine.trees.techniques import Technique
from gbs_dist.measures.measure import Context
from gbs_dist.measures.search import Naming, Purpose, Search, Workspace
from gbs_dist.measures.subsets.split_floors import SplitFloors
from gbs_dist.work import Budget, Document, Request

_TRIAL_SHARE = 1 / 32
_QUICK = range(32, 257)  # rows: enough to gain from it, and few enough to ask at once
_ROWS_A_STRETCH = 128
_BYTES_A_PAIR = 4


class _Answer(NamedTuple):
    reached: int  # the first pair that is left, or FOUND_UNEVEN
    prepared: float  # the share of the whole check that this worker has spent on getting ready
    shapes_pay: bool = False


@dataclass(frozen=True)
class _Check:
    pairs: range

    def run(self, workspace: Workspace, budget: Budget) -> _Answer:
        fits = _BYTES_A_PAIR * workspace.problem.n**2 <= workspace.spare_memory
        if Technique.EVEN_SETS not in workspace.techniques or not fits:
            return _Answer(FOUND_UNEVEN, 0)
        fours = workspace.kept.pop(Fours, None) or Fours(workspace.splits)
        pair, stop = self.pairs.start, self.pairs.stop
        while (pair := fours.advance(pair, stop, budget.quantum // 4)) != FOUND_UNEVEN:
            if pair >= stop or budget.spent:
                workspace.kept[Fours] = fours
                break
        return _Answer(pair, fours.prepared, workspace.engine.shapes_pay)


class EvenFours(Search):
    purpose = Purpose.BOUNDS

    def __init__(self, context: Context) -> None:
        self._context, self._rows = context, context.problem.n
        count = 1 + self._rows // _ROWS_A_STRETCH
        self._left = stretches(self._rows, count) if self._rows <= MOST_ROWS else []
        self._out: set[range] = set()
        self._prepared, self._shapes_pay = 0.0, False
        self._visit: int | None = None  # the one that has its trial

    @property
    def done(self) -> bool:
        return not self._left

    @property
    def _is_due(self) -> bool:
        """Once the others have taken twice as long as all of it will.

        Where shapes pay, it saves far less, so it waits three times as long.
        """
        checked = 1 - sum(share_of_pairs(self._rows, pairs) for pairs in self._left)
        progress = self._prepared + (1 - self._prepared) * checked
        return progress >= (6 if self._shapes_pay else 2) * _TRIAL_SHARE or self._rows in _QUICK

    @property
    def share(self) -> float:
        return 4 if self._is_due else _TRIAL_SHARE

    def take(self, request: Request) -> _Check | None:
        is_taken = self._out or (self._visit != request.visit and self._visit in request.visits)
        free = [pairs for pairs in self._left if pairs not in self._out]
        if not free or (is_taken and not self._is_due):
            return None
        self._visit = request.visit
        self._out.add(free[0])
        return _Check(free[0])

    def fold(self, shard: _Check, answer: _Answer) -> Search:
        self._out.remove(shard.pairs)
        self._prepared = max(self._prepared, answer.prepared)
        self._shapes_pay |= answer.shapes_pay
        if self.done or answer.reached == FOUND_UNEVEN:
            self._left = []
            return self
        place, rest = self._left.index(shard.pairs), range(answer.reached, shard.pairs.stop)
        self._left[place : place + 1] = [rest] if rest else []
        if self.done:
            floors = self._context.part(SplitFloors)
            floors.raise_to(2 * (np.arange(self._rows + 1) >= 4))
            floors.add_reason({"fours": True})
        return self

    def save(self, naming: Naming) -> Document | None:
        return {"done": True} if self.done else None

    def resumed(self, saved: Document) -> Search:
        self._left = []
        return self
