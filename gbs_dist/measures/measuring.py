"""All the wanted measures of one problem: their searches take turns, and their figures combine."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple

from gbs_dist.bounds import Bounds
from gbs_dist.engine.frames import Technique
from gbs_dist.engine.jit import Words
from gbs_dist.measures.catalog import BY_HYPOTHESIS, GROUPS, Witnesses
from gbs_dist.measures.coherence import Coherence
from gbs_dist.measures.depth import DepthSearch
from gbs_dist.measures.depth_bounds import depth_under_split
from gbs_dist.measures.lessons import Lessons
from gbs_dist.measures.neighborly import Neighborly
from gbs_dist.measures.search import Naming, Search, Workspace
from gbs_dist.measures.split_neighborly import SplitNeighborly
from gbs_dist.measures.trees import ExtremeTrees, FirstTree
from gbs_dist.measures.worst_split import WorstSplit
from gbs_dist.problem import Problem
from gbs_dist.work import Budget, Document, Shard, Taker

_DEPTHS = (*GROUPS["gbs"], BY_HYPOTHESIS)

# Cheapest first: the measures that need each search, and how it starts.
_SEARCHES: list[tuple[tuple[str, ...], Callable[[Measuring], Search]]] = [
    ((*GROUPS["first"], *_DEPTHS), lambda m: FirstTree(m.problem)),
    (("c",), lambda m: Coherence()),
    (("k",), lambda m: Neighborly(m.problem)),
    (_DEPTHS, lambda m: DepthSearch(m.problem, BY_HYPOTHESIS in m.measures, m.lessons)),
    (("alpha",), lambda m: SplitNeighborly(m.problem, m.witness_level == "all")),
    (("beta_star",), lambda m: WorstSplit(m.problem, m.witness_level == "all")),
]

# Pairs in which the first can never exceed the second, by their definitions.
_ORDERED = (
    ("beta_star", "beta_reached"),
    ("average_min", "worst_min"),
    ("average_max", "worst_max"),
)


class _Reply(NamedTuple):
    answer: Any
    lessons: Words | None
    seconds: float


@dataclass(frozen=True)
class _Turn:
    search: int
    shard: Shard
    visit: int
    lessons: list[Words]
    least_cost: int | None  # of the entries that other workers are to learn from it

    def run(self, workspace: Workspace, budget: Budget) -> _Reply:
        for entries in self.lessons:
            workspace.engine.learn(entries)
        answer = self.shard.run(workspace, budget)
        lessons = workspace.engine.offer(self.least_cost) if self.least_cost else None
        return _Reply(answer, lessons, budget.used)


class Measuring:
    """Hands out the shards of whichever search has had the least time."""

    problem: Problem
    measures: tuple[str, ...]
    witness_level: Witnesses
    lessons: Lessons

    def __init__(
        self,
        problem: Problem,
        measures: tuple[str, ...],
        witnesses: Witnesses = "all",
        techniques: Technique = Technique.ALL,
    ) -> None:
        self.problem, self.measures, self.witness_level = problem, measures, witnesses
        self.lessons, self._techniques = Lessons(), techniques
        self._searches = [start(self) for needs, start in _SEARCHES if set(needs) & set(measures)]
        self._figure_searches = len(self._searches)
        self._seconds = [0.0] * (len(self._searches) + 1)
        self.measured_at: float | None = None  # when the last figure was final

    @property
    def done(self) -> bool:
        return all(search.done for search in self._searches)

    @property
    def progress(self) -> float:
        return min((search.progress for search in self._searches if not search.done), default=1)

    def workspace(self, memory: int) -> Workspace:
        return Workspace(self.problem, memory, BY_HYPOTHESIS in self.measures, self._techniques)

    def take(self, taker: Taker) -> Shard | None:
        self.lessons.workers = taker.workers
        for at in sorted(range(len(self._searches)), key=self._seconds.__getitem__):
            search = self._searches[at]
            if not search.done and (shard := search.take(taker)):
                learns = isinstance(search, DepthSearch | ExtremeTrees)
                lessons = self.lessons.unseen(taker.visit) if learns else []
                least_cost = self.lessons.least_cost if learns and not taker.alone else None
                return _Turn(at, shard, taker.visit, lessons, least_cost)
        return None

    def fold(self, shard: _Turn, answer: _Reply, elapsed: float) -> None:
        self._searches[shard.search].fold(shard.shard, answer.answer)
        self._seconds[shard.search] += answer.seconds
        if answer.lessons is not None:
            self.lessons.add(answer.lessons, shard.visit)
        if self.measured_at is None and all(
            s.done for s in self._searches[: self._figure_searches]
        ):
            self.measured_at = elapsed
        if len(self._searches) == self._figure_searches and self.witness_level != "none":
            self._start_tracing()

    def _find(self, kind: type[Any]) -> Any:
        return next((search for search in self._searches if isinstance(search, kind)), None)

    def _start_tracing(self) -> None:
        depth, first = self._find(DepthSearch), self._find(FirstTree)
        if depth and depth.done and first.done:
            found = {name: figure.value for name, figure in depth.figures().items()}
            wanted = {name: found[name] for name in self.measures if name in found}
            self._searches.append(ExtremeTrees(self.problem, wanted, first.tree))

    def figures(self) -> dict[str, Bounds]:
        """Everything that the searches have proven, wanted or not."""
        figures: dict[str, Bounds] = {}
        for search in self._searches:
            for name, bounds in search.figures().items():
                figures[name] = figures.get(name, bounds) & bounds
        for small, large in _ORDERED:
            if small in figures and large in figures:
                between = Bounds(figures[small].lower, figures[large].upper)
                figures[small] &= between
                figures[large] &= between
        if "c" in figures and "alpha" in figures:
            c, alpha = figures["c"], figures["alpha"]
            figures["beta"] = Bounds(_beta(c.lower, alpha.lower), _beta(c.upper, alpha.upper))
        return {
            name: _whole(bounds) if name.startswith("worst") else bounds
            for name, bounds in figures.items()
        }

    def narrowed(self, figures: dict[str, Bounds]) -> dict[str, Bounds]:
        """Bound depths by the least split too. That is a claim, so claims are judged first."""
        if "beta_reached" not in figures or figures["worst_max"].exact:
            return figures
        depth = Bounds.of(0, depth_under_split(self.problem.n, figures["beta_reached"].lower))
        return {
            name: bounds & depth if name.startswith(("worst", "average")) else bounds
            for name, bounds in figures.items()
        }

    def depths(self, figures: dict[str, Bounds]) -> list[Bounds]:
        deepest = Bounds.of(0, figures["worst_max"].upper)
        pairs = self._find(DepthSearch).depths()
        bounds = {pair: Bounds.of(*pair) & deepest for pair in set(pairs)}
        return [bounds[pair] for pair in pairs]

    def witnesses(self, figures: dict[str, Bounds]) -> Document:
        """Evidence for each reported bound that has any."""
        naming, proven = Naming(self.problem), set[tuple[str, str]]()
        written: Document = {}
        for search in self._searches if self.witness_level != "none" else ():
            for measure, side, value, write, large in search.witnesses(naming):
                attains = measure in figures and getattr(figures[measure], side) == value
                if (
                    attains
                    and (measure, side) not in proven
                    and (self.witness_level == "all" or not large)
                ):
                    proven.add((measure, side))
                    written.setdefault(measure, {}).update(write())
        written = {name: written[name] for name in figures if name in written}
        return written | ({"nodes": [list(node) for node in naming.nodes]} if naming.nodes else {})


def _beta(c: Fraction, alpha: Fraction) -> Fraction:
    return min(c, 1 / (1 / alpha + 2))


def _whole(bounds: Bounds) -> Bounds:
    return bounds if bounds.exact else Bounds.of(ceil(bounds.lower), floor(bounds.upper))
