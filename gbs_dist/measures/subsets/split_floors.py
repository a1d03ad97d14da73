"""Floors on the splits of all subsets, by their size. They bound beta_star, and GBS's depths."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from gbs_dist.bounds import Bounds, parse_rational
from gbs_dist.engine.jit import Words
from gbs_dist.engine.subsets.floors import distances_work, floors_by_distance, floors_of_split
from gbs_dist.engine.table import test_numbers
from gbs_dist.engine.trees.techniques import Technique
from gbs_dist.measures.measure import Context
from gbs_dist.measures.search import IdleSearch, Naming, Purpose, Search, Witness, Workspace
from gbs_dist.measures.serial import StepwiseSearch
from gbs_dist.work import Document

_Found = tuple[Words, Document]  # floors, and their reason


class SplitFloors(IdleSearch):
    """Every s rows have a test whose smaller side holds at least `smaller[s]` of them."""

    purpose = Purpose.SHARING

    def __init__(self, context: Context) -> None:
        self.smaller, self.version = floors_of_split(context.problem.n, Fraction(0)), 0
        self.least_split = Fraction(1, context.problem.n)
        self._context, self._is_saved = context, True
        self._reasons: Document = {}  # what the checker needs to prove them, by source
        self.write_tree: Callable[[Naming], Document] | None = None  # a tree that gave floors

    def raise_to(self, floors: Words) -> None:
        if (floors > self.smaller).any():
            self._is_saved = False
            self.smaller = np.maximum.accumulate(np.maximum(self.smaller, floors))
            size = 2 + int((self.smaller[2:] / np.arange(2, len(floors))).argmin())
            self.least_split, self.version = (
                Fraction(int(self.smaller[size]), size),
                self.version + 1,
            )

    def raise_split(self, split: Fraction) -> None:
        if split > self.least_split:
            self.raise_to(floors_of_split(len(self.smaller) - 1, split))

    def add_reason(self, reason: Document) -> None:
        self._reasons, self._is_saved = self._reasons | reason, False

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        if written := self._reasons.get("split"):
            level = parse_rational(written["proof"]["split"])
            yield Witness("beta_star", "lower", level, written.copy, large=True)

    def certificate(self, naming: Naming) -> Document:
        """For a result in which some bound may come from them."""
        if self._context.witnesses == "none":
            return {}
        reasons = self._reasons | (self.write_tree(naming) if self.write_tree else {})
        for proof in self.witnesses(naming) if "beta_star" in self._context.measures else ():
            if proof.value == self.least_split:  # it is that measure's witness already
                del reasons["split"]
        return {"floors": reasons} if reasons else {}

    def figures(self) -> dict[str, Bounds]:
        return {"beta_star": Bounds.of(self.least_split, 1)}

    def save(self, naming: Naming) -> Document:
        """For each floor, the least size that has it."""
        is_saved, self._is_saved = self._is_saved, True
        sizes, floors = np.flatnonzero(np.diff(self.smaller, prepend=0)), np.unique(self.smaller)
        state = {"sizes": sizes.tolist(), "floors": floors[1:].tolist(), "reasons": self._reasons}
        return {} if is_saved else state

    def resumed(self, saved: Document) -> Search:
        floors = np.zeros_like(self.smaller)
        floors[saved["sizes"]] = saved["floors"]
        self.raise_to(floors)
        self._reasons = saved.get("reasons", {})
        return self


@dataclass(frozen=True)
class _AddDistances:
    def steps(self, workspace: Workspace, quantum: int) -> Iterator[_Found]:
        table = workspace.splits
        if Technique.DISTANCES in workspace.techniques and distances_work(table.rows, table.tests):
            tests = Naming(workspace.problem).tests(test_numbers(table).tolist())
            yield floors_by_distance(table), {"distances": tests}


class Distances(StepwiseSearch):
    purpose = Purpose.BOUNDS

    def __init__(self, context: Context) -> None:
        self._context = context
        self._task: _AddDistances | None = _AddDistances()

    @property
    def share(self) -> float:
        return self._context.share_of_bounds

    def next_task(self) -> _AddDistances | None:
        return self._task

    def note(self, found: _Found) -> None:
        floors = self._context.part(SplitFloors)
        floors.raise_to(found[0])
        floors.add_reason(found[1])

    def ended(self, noted: bool) -> None:
        self._task = None

    def save(self, naming: Naming) -> Document | None:
        return {"done": True} if self.done else None

    def resumed(self, saved: Document) -> Search:
        self._task = None
        return self
