"""A lower bound on beta_star that rises with time. A low level is far quicker to prove."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

import numpy as np

from gbs_dist.engine.jit import Words
from gbs_dist.measures.measure import Context
from gbs_dist.measures.search import Naming, Purpose, Search
from gbs_dist.measures.subsets.shards import FirstLook, SplitShard, certificate
from gbs_dist.measures.subsets.split_floors import SplitFloors
from gbs_dist.measures.subsets.subset_search import SubsetSearch
from gbs_dist.work import Document, Request, Shard

_LEVELS = tuple(
    Fraction(text)
    for text in "1/256 1/64 1/24 1/12 1/8 1/7 1/6 2/11 1/5 2/9 1/4 3/11 2/7 3/10 1/3".split()  # noqa: SIM905
)


class RisingSplit(Search):
    purpose = Purpose.BOUNDS

    def __init__(self, context: Context) -> None:
        self._context, self._floors = context, context.part(SplitFloors)
        self._search: SubsetSearch | None = None
        self._above = Fraction(1, 2)  # some subset splits worse than this
        self._test_numbers: Words = np.empty(0, np.int64)
        self._looked = False

    @property
    def share(self) -> float:
        return self._context.share_of_bounds

    def _next_level(self) -> Fraction | None:
        return next((one for one in _LEVELS if self._floors.least_split < one < self._above), None)

    @property
    def done(self) -> bool:
        return self._next_level() is None

    def take(self, request: Request) -> Shard | None:
        if not self._looked:
            self._looked = True
            return FirstLook()
        if not (len(self._test_numbers) and (level := self._next_level())):
            return None
        if self._search is None or self._search.level != level:
            wants_proof = self._context.wants_large_witnesses
            self._search = SubsetSearch(
                self._context.problem.n,
                level,
                stop_when_found=True,
                wants_proof=wants_proof,
                is_low=True,
            )
        branches = self._search.take(request)
        return SplitShard(branches) if branches else None

    def fold(self, shard: FirstLook | SplitShard, answer: Any) -> Search:
        if isinstance(shard, FirstLook):
            self._test_numbers = answer[1]
        elif (search := self._search) and shard.branches.level == search.level:
            search.fold(shard.branches, answer)
            if search.subset is not None:
                self._above, self._search = shard.branches.level, None
            elif search.done:
                self._floors.raise_split(search.level)
                if search.proof:
                    proof = certificate(
                        search.proof, self._test_numbers, Naming(self._context.problem)
                    )
                    self._floors.add_reason({"split": proof.write()})
        return self

    def save(self, naming: Naming) -> Document | None:
        return None  # the floors are saved, and it goes on from them
