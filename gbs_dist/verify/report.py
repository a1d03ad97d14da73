"""What the checker found out about one result."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from operator import ge, le
from typing import Literal, NamedTuple

from gbs_dist.bounds import Bounds, rational_text
from gbs_dist.verify.table import RefusedError

# "confirmed" is by the checker's own search, and "search" is on trust in the one that was made.
Ground = Literal["certificate", "counting", "confirmed", "search"]
SIDES = ("lower", "upper")
BY_HYPOTHESIS = "depth_by_hypothesis"
RISING = (  # by their definitions
    ("optimal_worst", "worst_min", "worst_first", "worst_max"),
    ("optimal_average", "average_min", "average_first", "average_max", "worst_max"),
    ("optimal_average", "optimal_worst"),
    ("average_min", "worst_min"),
    ("beta_star", "beta_reached"),
)
_ON_TRUST = "left on trust: "
_STEPS = [pair for chain in RISING for pair in pairwise(chain)]
_MALFORMED = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    StopIteration,
    zlib.error,
)


class Proven(NamedTuple):
    value: Fraction
    ground: Ground


@dataclass
class Verification:
    source: str
    measures: dict[str, Bounds] = field(default_factory=dict)  # as stated
    grounds: dict[str, dict[str, Ground]] = field(default_factory=dict)  # by measure and side
    proven: dict[tuple[str, str], Proven] = field(default_factory=dict)  # the tightest, likewise
    rebuilt: bool = False  # the table was built again from its family, and is the same
    timed_out: bool = False  # with more time, the checker might have confirmed more
    faults: list[str] = field(default_factory=list)
    caveat: str = ""  # only in a folder's last report: what its summary leaves on trust

    @property
    def on_trust(self) -> list[tuple[str, str]]:
        """Each measure and side that rests on the exhaustive search that was made."""
        return [
            (name, side) for name in self.grounds for side in SIDES if self.is_on_trust(name, side)
        ]

    def is_on_trust(self, name: str, side: str) -> bool:
        return self.grounds.get(name, {}).get(side) == "search"

    @property
    def is_refuted(self) -> bool:
        """Some check has failed, beyond what a strict one leaves on trust."""
        return any(not fault.startswith(_ON_TRUST) for fault in self.faults)

    def strictly(self) -> Verification:
        """With whatever is left on trust as a fault."""
        left = (
            ", ".join(f"the {side} bound of {name}" for name, side in self.on_trust) or self.caveat
        )
        return replace(self, faults=[f"{_ON_TRUST}{left}"]) if left and not self.faults else self

    def prove(self, name: str, side: str, value: Fraction, ground: Ground) -> None:
        """Take in a bound and those that follow from it. Refuse figures that they contradict."""
        order, reaches = (1, ge) if side == "lower" else (-1, le)
        if (known := self.proven.get((name, side))) and reaches(known.value, value):
            return
        self.proven[name, side] = Proven(value, ground)
        if stated := self.measures.get(name):
            same, opposite = (stated.lower, stated.upper)[::order]
            if not reaches(opposite, value):
                limit = f"at {'least' if side == 'lower' else 'most'} {rational_text(value)}"
                raise RefusedError(f"{name} is {limit}, not {stated}")
            if self.is_on_trust(name, side) and reaches(value, same):
                self.grounds[name][side] = ground
        for source, follower in (step[::order] for step in _STEPS):
            if source == name:
                self.prove(follower, side, value, ground)

    @contextmanager
    def checking(self, what: str) -> Iterator[None]:
        try:
            yield
        except RefusedError as error:
            self.faults.append(f"{what}: {error}")
        except _MALFORMED as error:
            self.faults.append(f"{what}: malformed ({type(error).__name__}: {error})")
