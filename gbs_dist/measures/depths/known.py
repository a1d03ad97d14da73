"""What the depth searches of one problem have proven so far. They all read it and add to it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np

from gbs_dist.bounds import Bounds, parse_rational, rational_text
from gbs_dist.engine.jit import Words
from gbs_dist.engine.subsets.floors import ceilings_of, floors_of_split
from gbs_dist.engine.trees.depth_bounds import most_cost, perfect_cost
from gbs_dist.engine.trees.window import Window
from gbs_dist.measures.depths import BY_HYPOTHESIS, POLICIES
from gbs_dist.measures.depths.nodes import Opening
from gbs_dist.measures.depths.shared_entries import News, SharedEntries
from gbs_dist.measures.depths.tree import Tree
from gbs_dist.measures.depths.witnesses import deepest_path, most_uneven_path, whole_tree
from gbs_dist.measures.measure import Context
from gbs_dist.measures.rules_of import counts_rows
from gbs_dist.measures.search import IdleSearch, Naming, Purpose, Search, Witness
from gbs_dist.measures.subsets.split_floors import SplitFloors
from gbs_dist.problem import Problem
from gbs_dist.rules import Rule
from gbs_dist.work import Document, Request

WINDOWS = {
    "worst_max": Window(is_total=False, sign=-1, is_greedy=True),
    "worst_min": Window(is_total=False, sign=1, is_greedy=True),
    "average_max": Window(is_total=True, sign=-1, is_greedy=True),
    "average_min": Window(is_total=True, sign=1, is_greedy=True),
    "optimal_worst": Window(is_total=False, sign=1, is_greedy=False),
    "optimal_average": Window(is_total=True, sign=1, is_greedy=False),
}
REACHED = "beta_reached"
FIGURES = (*WINDOWS, REACHED)
LEAST_ROWS_FOR_BOUNDS = 17  # smaller problems end at once
_FIRST = POLICIES["first"][1:]


def figure_of(tree: Tree, name: str) -> Any:
    if name == REACHED:
        return tree.least_split
    return WINDOWS[name].sign * (tree.total if WINDOWS[name].is_total else tree.worst)


def _by_counting(problem: Problem) -> tuple[tuple[int, int], tuple[int, int]]:
    """The least worst and total cost of any tree, and the most."""
    n, deepest = problem.n, min(problem.n - 1, problem.tests)
    if problem.rules:
        most = int(np.sort(problem.whole_costs)[::-1][:deepest].sum())
        return (0, 0), (most, most * int(problem.whole_weights.sum()))
    least = perfect_cost(False, n), perfect_cost(True, n)
    return least, (deepest, min(most_cost(True, n), n * deepest))


class Known(IdleSearch):
    """Figures are kept as a window has them: totals for averages, and negated if greatest.

    No tree is better than a figure's `bound`, and some tree is as good as what is `found`.
    """

    purpose = Purpose.SHARING

    def __init__(self, context: Context) -> None:
        self.context, self.entries = context, SharedEntries()
        self._floors, self._floors_used = context.part(SplitFloors), 0
        self._by_floors: dict[str, Any] = {}  # the bounds that they give
        self._floors_told: dict[int, int] = {}  # by visit: their version
        self.wanted = [name for name in FIGURES if name in context.measures]
        problem, n = context.problem, context.problem.n
        self.weight, self._counted = int(problem.whole_weights.sum()), _by_counting(problem)
        self.takes_floors = counts_rows(problem)
        self._kept = tuple(WINDOWS) if problem.rules else FIGURES  # those that trees are kept for
        self.bound: dict[str, Any] = {REACHED: Fraction(1, n)}
        self.found: dict[str, Any] = {REACHED: Fraction(max(1, n // 2), n)}
        for name, (is_total, sign, _) in WINDOWS.items():
            self.bound[name], self.found[name] = sorted(
                sign * end[is_total] for end in self._counted
            )
        self.shown = self.found.copy()  # by the best tree at hand, or else by counting
        self.trees: dict[str, Tree] = {}
        self.first: Tree | None = None
        self.depths: Words | None = None  # by hypothesis
        self.root_ties: tuple[Opening, Words] | None = None  # those that a window has to try

    def news(self, request: Request) -> News:
        news, floors = self.entries.news(request), self._floors
        if self._floors_told.get(request.visit, 0) == floors.version or not self.takes_floors:
            return news
        self._floors_told[request.visit] = floors.version
        return replace(news, floors=self._floors_of_ties())

    def _floors_of_ties(self) -> Words:
        """A loose tie may split off less than the best test does."""
        floors, share = self._floors.smaller, self.context.problem.min_split
        if share is None:
            return floors
        return np.minimum(floors, floors_of_split(len(floors) - 1, share))

    def _use_floors(self) -> None:
        if self.takes_floors and self._floors_used != self._floors.version:
            self._floors_used = self._floors.version
            worst, total = ceilings_of(self._floors_of_ties(), self.context.problem.tests)[
                :, -1
            ].tolist()
            self._by_floors = {"worst_max": -worst, REACHED: self._floors.least_split}
            self._by_floors |= {} if self.context.problem.answers else {"average_max": -total}
            for name, bound in self._by_floors.items():
                self.narrow(name, bound)

    def is_exact(self, name: str) -> bool:
        self._use_floors()
        return bool(self.bound[name] >= self.found[name])

    def narrow(self, name: str, bound: Any = None, found: Any = None) -> None:
        bounds, founds = self.bound, self.found
        bounds[name] = bounds[name] if bound is None else max(bounds[name], bound)
        founds[name] = founds[name] if found is None else min(founds[name], found)
        bounds["average_max"] = max(bounds["average_max"], bounds["worst_max"] * self.weight)
        for optimal, best in zip(POLICIES["optimal"][1:], POLICIES["best"][1:], strict=True):
            bounds[best], founds[optimal] = (
                max(bounds[best], bounds[optimal]),
                min(founds[optimal], founds[best]),
            )
        for _, worst, average in (POLICIES["optimal"], POLICIES["best"]):
            bounds[worst] = max(bounds[worst], -(-bounds[average] // self.weight))

    def offer(self, tree: Tree) -> None:
        problem = self.context.problem
        parts_all_rows = not problem.rules & (Rule.LABELS | Rule.COSTS | Rule.OPEN_CELLS)
        is_shallower = 0 < tree.worst < self.shown["optimal_worst"]
        if parts_all_rows and is_shallower and problem.n >= LEAST_ROWS_FOR_BOUNDS:
            # Follow the larger side of any s rows down this tree: some test on the way splits off
            # its share of all but one.
            sizes = np.arange(problem.n + 1)
            self._floors.raise_to(-(-np.maximum(0, sizes - 1) // tree.worst))
            self._floors.write_tree = partial(whole_tree, tree)
        for name in self._kept:
            if tree.is_greedy or not (name == REACHED or WINDOWS[name].is_greedy):
                figure = figure_of(tree, name)
                if figure < self.shown[name] or name not in self.trees:
                    self.trees[name], self.shown[name] = tree, figure
                    self.found[name] = min(self.found[name], figure)

    def _bounds(self, name: str, *ends: Any) -> Bounds:
        if name == REACHED:
            return Bounds(*ends)
        is_total, sign, _ = WINDOWS[name]
        unit = self.context.problem.cost_unit / (sign * (self.weight if is_total else 1))
        return Bounds(*(end * unit for end in ends[::sign]))

    @cached_property
    def _first_ends(self) -> tuple[int, int]:
        """With open cells, each row counts at its deepest leaf."""
        assert self.first
        problem = self.context.problem
        if Rule.OPEN_CELLS in problem.rules and "average_first" in self.context.measures:
            return self.first.worst, int(self.first.depths(problem) @ problem.whole_weights)
        return self.first.worst, self.first.total

    def figures(self) -> dict[str, Bounds]:
        """A bound that a tree can prove waits for that tree."""
        self._use_floors()
        near = self.found if self.context.witnesses == "none" else self.shown
        figures = {name: self._bounds(name, self.bound[name], near[name]) for name in self.wanted}
        ends = [self._first_ends] * 2 if self.first else self._counted
        for name, is_total, like in zip(_FIRST, (0, 1), POLICIES["best"][1:], strict=True):
            if name in self.context.measures:
                figures[name] = self._bounds(like, *(end[is_total] for end in ends))
        return figures

    def figures_by_hypothesis(self) -> dict[str, list[Bounds]]:
        if BY_HYPOTHESIS not in self.context.measures:
            return {}
        problem, lower, upper = self.context.problem, self.depths, self.depths
        if lower is None or upper is None:
            lower = np.full(problem.n, min(1, self._counted[0][0]))
            upper = np.full(problem.n, -self.bound["worst_max"])
            for tree in {one for one in self.trees.values() if one.is_greedy}:
                lower = np.maximum(lower, tree.depths(problem))
        pairs = list(zip(lower.tolist(), upper.tolist(), strict=True))
        bounds = {pair: self._bounds("worst_min", *pair) for pair in set(pairs)}
        return {BY_HYPOTHESIS: [bounds[pair] for pair in pairs]}

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        for name in filter(self.trees.__contains__, self.wanted):
            tree, figure = self.trees[name], self._bounds(name, *[self.shown[name]] * 2).value
            write = {"worst_max": deepest_path, REACHED: most_uneven_path}.get(name, whole_tree)
            is_greatest = name != REACHED and WINDOWS[name].sign < 0
            side: Literal["lower", "upper"] = "lower" if is_greatest else "upper"
            yield Witness(name, side, figure, partial(write, tree, naming))
        for name, bounds in self.figures().items():
            if self.first and name in _FIRST:
                yield Witness(name, "upper", bounds.upper, partial(whole_tree, self.first, naming))

    def exhibits(self, naming: Naming) -> Document:
        """The certificate of the floors, unless searches have settled all that they bound."""
        is_needed = BY_HYPOTHESIS in self.context.measures and self.depths is None
        for name in self._by_floors.keys() & self.wanted:
            is_needed |= not self.is_exact(name) or self._by_floors[name] == self.bound[name]
        return self._floors.certificate(naming) if is_needed else {}

    def save(self, naming: Naming) -> Document:
        ends = {name: (self.bound[name], self.found[name]) for name in FIGURES}
        return {
            "ends": {name: [rational_text(Fraction(end)) for end in ends[name]] for name in ends},
            "entries": self.entries.save(self.context.elapsed),
        }

    def resumed(self, saved: Document) -> Search:
        for name, ends in saved["ends"].items():
            self.narrow(
                name, *(parse_rational(end) if name == REACHED else int(end) for end in ends)
            )
        self.entries.resume(saved["entries"])
        return self
