"""beta_star: the least split over all subsets of two or more hypotheses."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from gbs_dist.bounds import Bounds
from gbs_dist.engine.jit import Words
from gbs_dist.measures.measure import Context
from gbs_dist.measures.search import Naming, Search, Witness
from gbs_dist.measures.subsets.shards import FirstLook, SplitShard, certificate
from gbs_dist.measures.subsets.split_floors import SplitFloors
from gbs_dist.measures.subsets.subset_search import Findings, SubsetSearch
from gbs_dist.work import Document, Request, Shard


class WorstSplit(Search):
    has_stand_ins = True

    def __init__(self, context: Context) -> None:
        problem, wants_proof, self._floors = (
            context.problem,
            context.wants_large_witnesses,
            context.part(SplitFloors),
        )
        self._n, self._wants_proof, self._looked = problem.n, wants_proof, False
        # Any pair splits at 1/2, and any triple at 1/3.
        self._subset = np.arange(min(3, problem.n))
        self._test_numbers = np.empty(0, np.int64)
        self._search = SubsetSearch(problem.n, Fraction(1, len(self._subset)), False, wants_proof)

    @property
    def done(self) -> bool:
        return self._search.done

    @property
    def progress(self) -> float:
        return self._search.progress

    def take(self, request: Request) -> Shard | None:
        if not (self._looked or self.done):
            self._looked = True
            return FirstLook()
        branches = self._search.take(request) if len(self._test_numbers) else None
        return SplitShard(branches) if branches else None

    def fold(
        self, shard: FirstLook | SplitShard, answer: Findings | tuple[Fraction, Words]
    ) -> Search:
        if isinstance(answer, Findings):
            assert isinstance(shard, SplitShard)
            self._search.fold(shard.branches, answer)
            self._floors.raise_split(self._search.lower)
            return self
        whole, self._test_numbers = answer
        if whole < self._search.level:
            self._subset = np.arange(self._n)
            self._search = SubsetSearch(self._n, whole, False, self._wants_proof)
        return self

    def save(self, naming: Naming) -> Document | None:
        if self.done or not len(self._test_numbers):
            return super().save(naming)
        return {"first_subset": len(self._subset), **self._search.save()}

    def resumed(self, saved: Document) -> Search:
        if "paths" not in saved:
            return super().resumed(saved)
        self._subset = np.arange(saved["first_subset"])
        self._search = SubsetSearch.resumed(self._n, saved)
        return self

    def figures(self) -> dict[str, Bounds]:
        return {"beta_star": Bounds.of(self._search.lower, self._search.level)}

    def exhibits(self, naming: Naming) -> Document:
        return {} if self.done else self._floors.certificate(naming)

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        search, proof = self._search, self._search.proof
        subset = (self._subset if search.subset is None else search.subset).tolist()
        yield Witness(
            "beta_star", "upper", search.level, lambda: {"subset": naming.hypotheses(subset)}
        )
        if proof:
            yield certificate(proof, self._test_numbers, naming)
