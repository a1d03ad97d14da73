"""A hunt is a fixed number of independent chains, so its outcome depends on its seed alone."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from gbs_dist.claims import general_claims
from gbs_dist.claims.objectives import DEPTH_OBJECTIVES
from gbs_dist.errors import InputError, unknown
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.problem import Problem
from gbs_dist.work import Document

_MOST_ROWS, _MOST_TESTS = 256, 256
_STEPS_A_CELL = 15


def objectives() -> list[str]:
    """Those on depths, and the claims about every problem, whose slack is to be least."""
    return [*DEPTH_OBJECTIVES, *general_claims(MEASURES)]


@dataclass(frozen=True)
class Chain:
    """One seeded local search. As a cell's source, it stands for the table that it will find."""

    n: int
    tests: int
    objective: str
    evaluations: int
    seed: int
    number: int
    least_c: Fraction = Fraction(0)
    least_alpha: Fraction = Fraction(0)

    def __post_init__(self) -> None:
        if self.objective not in objectives():
            raise unknown("objective", self.objective, objectives())
        if not (2 <= self.n <= _MOST_ROWS and 1 <= self.tests <= _MOST_TESTS):
            raise InputError(f"a hunt takes 2 to {_MOST_ROWS} rows, and up to {_MOST_TESTS} tests")
        if self.n > 1 << self.tests:
            raise InputError(f"{self.tests} tests cannot tell {self.n} hypotheses apart")

    @property
    def label(self) -> str:
        return f"hunt/chain-{self.number}.csv"

    @property
    def identity(self) -> str:
        return "hunt " + " ".join(map(str, astuple(self)))

    @property
    def membership(self) -> Document:
        return {}

    def size(self) -> tuple[int, int]:
        return self.n, self.tests

    def build(self) -> Problem:
        return Problem.from_table(self.start(0))

    @property
    def round_steps(self) -> int:
        """A chain cools this long, then starts afresh, since good tables lie in separate basins."""
        return min(self.evaluations, _STEPS_A_CELL * self.n * self.tests)

    def start(self, step: int) -> NDArray[np.bool_]:
        """The table that a round starts from: distinct rows, of a density that varies."""
        generator = np.random.default_rng([self.seed, self.number, step, 1])
        table, seen = generator.random(self.size()) < generator.uniform(0.03, 0.4), set[bytes]()
        for row in table:
            while row.tobytes() in seen:
                row[generator.integers(self.tests)] ^= True
            seen.add(row.tobytes())
        return table
