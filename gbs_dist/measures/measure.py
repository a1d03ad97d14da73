"""What a measure is. Each folder here lists its own in `MEASURES`, and loads no kernel for that."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from math import inf
from typing import Any, Literal, NamedTuple, TypeVar

from gbs_dist.bounds import Bounds
from gbs_dist.problem import Problem
from gbs_dist.rules import NOT_YES_NO, Rule
from gbs_dist.work import Document

Witnesses = Literal["proof", "all", "small", "none"]

_Part = TypeVar("_Part")


class Noise(NamedTuple):
    p: Fraction  # the chance that an answer is wrong
    delta: Fraction  # the chance of failure that is allowed


@dataclass
class Context:
    """What the searches of one problem are asked for, and what they share."""

    problem: Problem
    measures: tuple[str, ...]
    witnesses: Witnesses = "all"
    time_limit: float | None = None
    refines_tree: bool = False  # its one measure's tree is to be best by the other depth too
    tree_seed: int | None = None  # also trace a tree whose ties are broken by chance
    saved: Document = field(default_factory=dict)  # by earlier runs
    elapsed: float = 0
    is_pressed: bool = False  # some search is not expected to end within the time limit
    _parts: dict[object, Any] = field(default_factory=dict)

    @property
    def wants_large_witnesses(self) -> bool:
        return self.witnesses in ("proof", "all")

    @property
    def used(self) -> float:
        """The share of its time that has passed."""
        return self.elapsed / (self.time_limit or inf)

    @property
    def share_of_bounds(self) -> float:
        """Of the time, for each search that only narrows an interval."""
        return 1 if self.is_pressed else 1 / 100 + self.used**2 / 3

    def will_not_end(self, progress: float) -> bool:
        """Progress can leap, so early on, only a hopeless pace counts."""
        if (used := self.used) < 1 / 20:
            return False
        return bool(progress * 1000 ** (max(0, 1 - used) ** 2) < used)

    def part(self, make: Callable[[Context], _Part]) -> _Part:
        """The one object that `make` gives, for all the searches that ask."""
        if make not in self._parts:
            self._parts[make] = make(self)
        made: _Part = self._parts[make]
        return made


@dataclass(frozen=True)
class Measure:
    name: str
    group: str
    meaning: str
    unit: Literal["questions", "split", "chance", "hypotheses"]
    place: int  # in every list of measures. Journals depend on their order
    # The searches that it needs, by the names that they are saved under. Measures may share both.
    searches: Callable[[Context], Mapping[str, Any]] = lambda _: {}
    derived: Callable[[Mapping[str, Bounds]], Bounds] | None = None  # from others of its group
    is_whole: bool = False
    at_most: str | None = None  # another measure, by their definitions
    by_hypothesis: bool = False  # it has a figure for each, and is measured only on request
    not_with: Rule = NOT_YES_NO  # the rules under which it is not offered
