"""Bounds on what GBS does with a version space that has not been searched to the end."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from gbs_dist.bounds import Bounds
from gbs_dist.engine.optimal_search import TOTAL, WORST, least_cost
from gbs_dist.engine.outcome import Outcome, ask, chain, either


def depth_under_split(size: int, split: Fraction) -> int:
    """The most questions, if each rules out at least that share of what is left."""
    depth = 0
    while size > 1:
        size -= max(1, -(-size * split.numerator // split.denominator))
        depth += 1
    return depth


class Range(NamedTuple):
    """Each field of the outcome lies between those of `low` and `high`.

    `ask` and `either` never fall when an argument rises, so they apply to each end in turn.
    """

    low: Outcome
    high: Outcome

    @classmethod
    def unsearched(cls, size: int, tests: int) -> Range:
        """No tree beats a perfect one; none is deeper than a chain, or asks a test twice."""
        depth, total = least_cost(WORST, size, size), least_cost(TOTAL, size, size)
        deepest = min(size - 1, tests)
        most = min(chain(size).total_max, size * deepest)
        return cls(
            Outcome(depth, depth, total, total, 1, size),
            Outcome(deepest, deepest, most, most, max(1, size // 2), size),
        )

    @classmethod
    def of_tie(cls, size: int, smaller: int, a: Range, b: Range) -> Range:
        return cls(ask(size, smaller, a.low, b.low), ask(size, smaller, a.high, b.high))

    def either(self, other: Range) -> Range:
        return Range(either(self.low, other.low), either(self.high, other.high))

    def figures(self, n: int) -> dict[str, Bounds]:
        low, high = figures_of(self.low, n), figures_of(self.high, n)
        return {name: Bounds(low[name], high[name]) for name in low}


def figures_of(outcome: Outcome, n: int) -> dict[str, Fraction]:
    return {
        "worst_max": Fraction(outcome.worst_max),
        "worst_min": Fraction(outcome.worst_min),
        "average_max": Fraction(outcome.total_max, n),
        "average_min": Fraction(outcome.total_min, n),
        "beta_reached": Fraction(outcome.split_side, outcome.split_size),
    }
