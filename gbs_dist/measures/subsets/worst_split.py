"""beta_star: the least split over all subsets of two or more hypotheses."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gbs_dist.bounds import Bounds
from gbs_dist.engine.jit import Words
from gbs_dist.engine.table import test_numbers
from gbs_dist.measures.search import Naming, Search, Witness, Workspace
from gbs_dist.measures.subsets.subset_search import Branches, Findings, SubsetSearch, split_of
from gbs_dist.problem import Problem
from gbs_dist.work import Budget, Document, Request, Shard


class _FirstLook:
    def run(self, workspace: Workspace, budget: Budget) -> tuple[Fraction, Words]:
        table = workspace.splits
        return split_of(table, np.arange(table.rows)), test_numbers(table)


@dataclass(frozen=True)
class _Shard:
    branches: Branches

    def run(self, workspace: Workspace, budget: Budget) -> Findings:
        return self.branches.search(workspace.splits, budget)


class WorstSplit(Search):
    def __init__(self, problem: Problem, wants_proof: bool) -> None:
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
            return _FirstLook()
        branches = self._search.take(request) if len(self._test_numbers) else None
        return _Shard(branches) if branches else None

    def fold(self, shard: _FirstLook | _Shard, answer: Findings | tuple[Fraction, Words]) -> Search:
        if isinstance(answer, Findings):
            assert isinstance(shard, _Shard)
            self._search.fold(shard.branches, answer)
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

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        search, proof = self._search, self._search.proof
        subset = (self._subset if search.subset is None else search.subset).tolist()
        yield Witness(
            "beta_star", "upper", search.level, lambda: {"subset": naming.hypotheses(subset)}
        )
        if proof is None:
            return

        def certificate() -> Document:
            tests = naming.tests(self._test_numbers[proof.tests()].tolist())
            return {"tests": tests, "proof": proof.write()}

        yield Witness("beta_star", "lower", proof.level, certificate, large=True)
