"""What every measure's search has in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from gbs_dist.bounds import Bounds, parse_rational, rational_text
from gbs_dist.engine.depths import DepthEngine
from gbs_dist.engine.frames import Technique
from gbs_dist.engine.table import Table, distinct_tests, subtable
from gbs_dist.problem import Problem
from gbs_dist.work import Budget, Document, Shard, Taker


@dataclass
class Workspace:
    """What a worker keeps for one problem. Its parts are built on first use."""

    problem: Problem
    memory: int
    by_hypothesis: bool = False
    techniques: Technique = Technique.ALL
    kept: dict[object, Any] = field(default_factory=dict)  # by searches, from turn to turn

    @cached_property
    def table(self) -> Table:
        return distinct_tests(self.problem.packed, self.problem.tests)

    @cached_property
    def engine(self) -> DepthEngine:
        return DepthEngine(self.table, self.memory, self.by_hypothesis, self.techniques)

    @cached_property
    def splits(self) -> Table:
        """Without the constant and complementary tests, which split nothing anew."""
        return subtable(self.table, np.arange(self.table.rows))


class Witness(NamedTuple):
    """Evidence for one bound of a measure. It is written out only if that bound is reported."""

    measure: str
    side: Literal["lower", "upper"]
    value: Fraction | int
    write: Callable[[], Document]
    large: bool = False


class Naming:
    """Writes rows and tests by name, and keeps the tree nodes that witnesses share."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.nodes: dict[tuple[str, int | str, int | str], int] = {}

    def hypotheses(self, rows: Iterable[int]) -> list[str]:
        return [self.problem.name(row) for row in rows]

    def tests(self, numbers: Iterable[int]) -> list[str]:
        return [self.problem.test_names[test] for test in numbers]


class Search(ABC):
    """The reducer of one measure or group. At any moment, its figures are proven."""

    @property
    @abstractmethod
    def done(self) -> bool: ...

    @property
    @abstractmethod
    def progress(self) -> float: ...

    @abstractmethod
    def take(self, taker: Taker) -> Shard | None: ...

    @abstractmethod
    def fold(self, shard: Any, answer: Any) -> None: ...

    @abstractmethod
    def figures(self) -> dict[str, Bounds]: ...

    @abstractmethod
    def witnesses(self, naming: Naming) -> Iterator[Witness]: ...

    def save(self, naming: Naming) -> Document | None:
        """What a later run need not repeat, in a form that later releases can read."""
        return self.proven(naming) if self.done else None

    def proven(self, naming: Naming) -> Document:
        """The figures so far, with their witnesses, for `Recalled`."""
        return {
            "figures": {name: bounds.to_dict() for name, bounds in self.figures().items()},
            "witnesses": [
                [one.measure, one.side, rational_text(Fraction(one.value)), one.write(), one.large]
                for one in self.witnesses(naming)
            ],
        }

    def resumed(self, saved: Document) -> Search:
        """The search that goes on from what `save` gave. This one has not begun."""
        return Recalled(saved)


@dataclass
class Recalled(Search):
    """What a search had proven in an earlier run."""

    saved: Document
    done, progress = True, 1

    def take(self, taker: Taker) -> None:
        return None

    def fold(self, shard: Any, answer: Any) -> None:
        raise AssertionError("it hands out no shards")

    def figures(self) -> dict[str, Bounds]:
        return {name: Bounds.from_dict(one) for name, one in self.saved["figures"].items()}

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        for measure, side, value, written, large in self.saved["witnesses"]:
            yield Witness(measure, side, parse_rational(value), written.copy, large)


class SerialSearch(Search):
    """A search that one worker at a time carries on: it is its own shard, and its own answer."""

    _away = False

    @abstractmethod
    def step(self, workspace: Workspace, budget: Budget) -> None:
        """Do about one quantum of work, or more while the budget lasts."""

    def take(self, taker: Taker) -> Shard | None:
        if self._away or self.done:
            return None
        self._away = True
        return self

    def run(self, workspace: Workspace, budget: Budget) -> SerialSearch:
        self.step(workspace, budget)
        while not (self.done or budget.spent):
            self.step(workspace, budget)
        return self

    def fold(self, shard: Any, answer: Any) -> None:
        vars(self).update(vars(answer), _away=False)
