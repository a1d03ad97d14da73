"""What every measure's search has in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from gbs_dist.bounds import Bounds, parse_rational, rational_text
from gbs_dist.engine.table import Table, distinct_tests, subtable
from gbs_dist.engine.trees.engine import TreeEngine
from gbs_dist.engine.trees.plain_rules import PlainRules
from gbs_dist.engine.trees.techniques import EVERY_TECHNIQUE, Technique
from gbs_dist.measures.rules_of import general_rules
from gbs_dist.problem import Problem
from gbs_dist.rules import PLAIN
from gbs_dist.work import Document, Request, Shard


@dataclass
class Workspace:
    """What a worker keeps for one problem. Its parts are built on first use."""

    problem: Problem
    memory: int
    techniques: Technique = EVERY_TECHNIQUE
    kept: dict[object, Any] = field(default_factory=dict)  # by searches, from turn to turn

    @property
    def spare_memory(self) -> int:
        """The bytes that the tree search's memo leaves free."""
        return self.memory // 3

    @cached_property
    def table(self) -> Table:
        return distinct_tests(self.problem.packed, self.problem.tests)

    @cached_property
    def engine(self) -> TreeEngine:
        return self.new_engine(self.memory, self.techniques)

    def new_engine(self, memory: int, techniques: Technique) -> TreeEngine:
        if self.problem.rules == PLAIN:
            return TreeEngine(self.table, PlainRules(), memory, techniques)
        techniques &= ~Technique.LOCAL_FLOORS
        return TreeEngine(*general_rules(self.problem), memory, techniques)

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


def _written(child: int | tuple[str, ...]) -> int | list[str]:
    return child if isinstance(child, int) else list(child)


class Naming:
    """Writes rows and tests by name, and keeps the tree nodes that witnesses share."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.nodes: dict[tuple[Any, ...], int] = {}

    def written_nodes(self) -> list[list[Any]]:
        if self.problem.rules == PLAIN:
            return [list(node) for node in self.nodes]
        return [
            [test, {answer: _written(child) for answer, child in branches}]
            for test, *branches in self.nodes
        ]

    def hypotheses(self, rows: Iterable[int]) -> list[str]:
        return [self.problem.name(row) for row in rows]

    def tests(self, numbers: Iterable[int]) -> list[str]:
        return [self.problem.test_names[test] for test in numbers]


class Purpose(Enum):
    FIGURES = auto()
    WITNESSES = auto()  # of figures that others have found
    BOUNDS = auto()  # in case the others do not finish. No result waits for it
    SHARING = auto()  # it only holds what others have found


class Search(ABC):
    """The reducer of some measures, or of a part of their work. Its figures are always proven."""

    purpose = Purpose.FIGURES
    has_stand_ins = False  # others narrow its figures, if it will not end in time
    starts_again = False  # after a resume, so the bounds that it had are kept apart

    @property
    def share(self) -> float:
        """Of the time, against that of the other searches."""
        return 1

    @property
    @abstractmethod
    def done(self) -> bool: ...

    @property
    def progress(self) -> float:
        return float(self.done)

    @abstractmethod
    def take(self, request: Request) -> Shard | None: ...

    @abstractmethod
    def fold(self, shard: Any, answer: Any) -> Search:
        """Return the search that goes on, which is mostly this one."""

    def figures(self) -> dict[str, Bounds]:
        return {}

    def figures_by_hypothesis(self) -> dict[str, list[Bounds]]:
        return {}

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        return iter(())

    def exhibits(self, naming: Naming) -> Document:
        """What else it has found, to be kept beside the witnesses."""
        return {}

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


class IdleSearch(Search):
    """One that has no work of its own."""

    @property
    def done(self) -> bool:
        return True

    def take(self, request: Request) -> None:
        return None

    def fold(self, shard: Any, answer: Any) -> Search:
        raise AssertionError("it hands out no shards")


@dataclass
class Recalled(IdleSearch):
    """What a search had proven in an earlier run."""

    saved: Document

    def figures(self) -> dict[str, Bounds]:
        return {name: Bounds.from_dict(one) for name, one in self.saved["figures"].items()}

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        for measure, side, value, written, large in self.saved["witnesses"]:
            yield Witness(measure, side, parse_rational(value), written.copy, large)
