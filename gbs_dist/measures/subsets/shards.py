"""What the searches over the subsets of all rows share."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gbs_dist.engine.jit import Words
from gbs_dist.engine.table import test_numbers
from gbs_dist.measures.search import Naming, Witness, Workspace
from gbs_dist.measures.subsets.subset_search import Branches, Findings, Proof, split_of
from gbs_dist.work import Budget, Document


class FirstLook:
    def run(self, workspace: Workspace, budget: Budget) -> tuple[Fraction, Words]:
        """The split of all rows, and the problem's number for each test that branches go by."""
        table = workspace.splits
        return split_of(table, np.arange(table.rows)), test_numbers(table)


@dataclass(frozen=True)
class SplitShard:
    branches: Branches

    def run(self, workspace: Workspace, budget: Budget) -> Findings:
        return self.branches.search(workspace.splits, budget)


def certificate(proof: Proof, numbers: Words, naming: Naming) -> Witness:
    def write() -> Document:
        return {"tests": naming.tests(numbers[proof.tests()].tolist()), "proof": proof.write()}

    return Witness("beta_star", "lower", proof.level, write, large=True)
