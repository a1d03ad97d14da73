"""All the wanted measures of one problem: their searches take turns, and their figures combine."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import ceil, floor
from typing import Any, NamedTuple

from gbs_dist.bounds import Bounds
from gbs_dist.engine.frames import Technique
from gbs_dist.engine.jit import Words
from gbs_dist.lemma import lemma_beta
from gbs_dist.measures.catalog import BY_HYPOTHESIS, GROUPS, Witnesses
from gbs_dist.measures.coherence import Coherence
from gbs_dist.measures.depth import DepthSearch
from gbs_dist.measures.depth_bounds import Range, depth_under_split
from gbs_dist.measures.lessons import Lessons
from gbs_dist.measures.neighborly import Neighborly
from gbs_dist.measures.optimal import KINDS, Optimal
from gbs_dist.measures.optimal_trees import OptimalTree
from gbs_dist.measures.search import Naming, Recalled, Search, Workspace
from gbs_dist.measures.split_neighborly import SplitNeighborly
from gbs_dist.measures.trees import EXTREMES, ExtremeTrees, FirstTree
from gbs_dist.measures.worst_split import WorstSplit
from gbs_dist.problem import Problem
from gbs_dist.work import WORK_A_SECOND, Budget, Document, Shard, Taker

_DEPTHS = (*GROUPS["gbs"], BY_HYPOTHESIS)

# Cheapest first, by the name that each is saved under: the measures that need it, and its start.
_SEARCHES: dict[str, tuple[tuple[str, ...], Callable[[Measuring], Search]]] = {
    "first": ((*GROUPS["first"], *_DEPTHS, *KINDS), lambda m: FirstTree(m.problem)),
    "c": (("c",), lambda m: Coherence()),
    "k": (("k",), lambda m: Neighborly(m.problem)),
    "gbs": (_DEPTHS, lambda m: DepthSearch(m.problem, BY_HYPOTHESIS in m.measures, m.lessons)),
    "alpha": (("alpha",), lambda m: SplitNeighborly(m.problem, m.witness_level == "all")),
    "beta_star": (("beta_star",), lambda m: WorstSplit(m.problem, m.witness_level == "all")),
    "optimal_worst": (("optimal_worst",), lambda m: Optimal(m.problem, "optimal_worst")),
    "optimal_average": (("optimal_average",), lambda m: Optimal(m.problem, "optimal_average")),
}
_TRACING = "trees of "  # before a search's name: it follows that one, and finds no figure
_ON_THE_ENGINE = ("gbs", *KINDS)
_STARTING_AGAIN = {"c", "k", "alpha"}  # after a resume, so their bounds are kept apart
_TREES = {name: side for name, (_, side) in EXTREMES.items()} | dict.fromkeys(KINDS, "upper")
_GBS_BEST = {"optimal_worst": "worst_min", "optimal_average": "average_min"}

# Pairs in which the first can never exceed the second, by their definitions.
_ORDERED = (
    ("beta_star", "beta_reached"),
    ("optimal_worst", "worst_min"),
    ("optimal_average", "average_min"),
    ("average_min", "worst_min"),
    ("average_max", "worst_max"),
)


class _Reply(NamedTuple):
    answer: Any
    lessons: Words | None
    seconds: float


@dataclass(frozen=True)
class _Turn:
    search: str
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
        self._searches: dict[str, Search] = {
            name: start(self)
            for name, (needs, start) in _SEARCHES.items()
            if set(needs) & set(measures)
        }
        self._seconds: defaultdict[str, float] = defaultdict(float)
        self._unsaved, self._run = set[str](), 1
        self.measured_at: float | None = None  # when the last figure was final

    @property
    def done(self) -> bool:
        return all(search.done for search in self._searches.values())

    @property
    def progress(self) -> float:
        return min((one.progress for one in self._searches.values() if not one.done), default=1)

    def workspace(self, memory: int) -> Workspace:
        return Workspace(self.problem, memory, BY_HYPOTHESIS in self.measures, self._techniques)

    def take(self, taker: Taker) -> Shard | None:
        self.lessons.workers = taker.workers
        for name in sorted(self._searches, key=self._seconds.__getitem__):
            search = self._searches[name]
            if not search.done and (shard := search.take(taker)):
                learns = name.removeprefix(_TRACING) in _ON_THE_ENGINE
                lessons = self.lessons.unseen(taker.visit) if learns else []
                least_cost = self.lessons.least_cost if learns and not taker.alone else None
                return _Turn(name, shard, taker.visit, lessons, least_cost)
        return None

    def fold(self, shard: _Turn, answer: _Reply, elapsed: float) -> None:
        self._searches[shard.search].fold(shard.shard, answer.answer)
        self._seconds[shard.search] += answer.seconds
        self._unsaved.add(shard.search)
        if answer.lessons is not None:
            self.lessons.add(answer.lessons, shard.visit)
        self._pass_on()
        if self.measured_at is None and all(
            one.done for name, one in self._searches.items() if name in _SEARCHES
        ):
            self.measured_at = elapsed

    def _pass_on(self) -> None:
        """Give finished searches' figures to those that start from them."""
        first, depth = self._searches.get("first"), self._searches.get("gbs")
        if not (isinstance(first, FirstTree) and first.tree):
            return
        found = first.tree.figures
        if depth and depth.done:
            found = {name: figure.value for name, figure in depth.figures().items()}
            extremes = {name: found[name] for name in self.measures if name in found}
            self._trace("gbs", partial(ExtremeTrees, self.problem, extremes, first.tree))
        for name, best in _GBS_BEST.items():
            if isinstance(search := self._searches.get(name), Optimal):
                search.offer(found[best])
                if (
                    search.done
                    and (optimum := search.figures()[name].value) < first.tree.figures[best]
                ):
                    self._trace(name, partial(OptimalTree, self.problem, name, optimum))

    def _trace(self, name: str, start: Callable[[], Search]) -> None:
        if _TRACING + name not in self._searches and self.witness_level != "none":
            self._searches[_TRACING + name] = start()

    def save(self, elapsed: float) -> Document:
        """What has changed since the last call. Later values replace earlier ones, key by key."""
        saved = {name: self._searches[name].save(Naming(self.problem)) for name in self._unsaved}
        saved[f"lessons {elapsed}"] = self.lessons.save(
            int(sum(self._seconds.values()) * WORK_A_SECOND)
        )
        for name in self._unsaved & _STARTING_AGAIN:
            if not (search := self._searches[name]).done:
                saved[f"bounds of {name} in run {self._run}"] = search.proven(Naming(self.problem))
        self._unsaved = set()
        return {name: state for name, state in saved.items() if state} | {"run": self._run}

    def resume(self, saved: Document) -> None:
        for tracing in (False, True):
            for name in self._searches.keys() & saved.keys():
                if name.startswith(_TRACING) == tracing:
                    self._searches[name] = self._searches[name].resumed(saved[name])
            self._pass_on()
        for name in saved:
            if name.startswith("lessons"):
                self.lessons.resume(saved[name])
            elif name.startswith("bounds of "):
                self._searches[name] = Recalled(saved[name])
        self._run = saved["run"] + 1

    def figures(self) -> dict[str, Bounds]:
        """Everything that the searches have proven, wanted or not."""
        figures: dict[str, Bounds] = {}
        for search in self._searches.values():
            for name, bounds in search.figures().items():
                figures[name] = figures.get(name, bounds) & bounds
        for name, side in _TREES.items() if self.witness_level != "none" else ():
            if name in figures:  # a bound that a tree can prove waits for that tree
                every = (
                    w
                    for one in self._searches.values()
                    for w in one.witnesses(Naming(self.problem))
                )
                found = [Fraction(one.value) for one in every if one.measure == name]
                known = Range.unsearched(self.problem.n, self.problem.tests).figures(self.problem.n)
                usual, searched = known[_GBS_BEST.get(name, name)], figures[name]
                figures[name] = (
                    Bounds(max([usual.lower, *found]), searched.upper)
                    if side == "lower"
                    else Bounds(searched.lower, min([usual.upper, *found]))
                )
        for small, large in _ORDERED:
            if small in figures and large in figures:
                between = Bounds(figures[small].lower, figures[large].upper)
                figures[small] &= between
                figures[large] &= between
        if "c" in figures and "alpha" in figures:
            c, alpha = figures["c"], figures["alpha"]
            figures["beta"] = Bounds(
                lemma_beta(c.lower, alpha.lower), lemma_beta(c.upper, alpha.upper)
            )
        return {
            name: _whole(bounds) if "worst" in name else bounds for name, bounds in figures.items()
        }

    def narrowed(self, figures: dict[str, Bounds]) -> dict[str, Bounds]:
        """Bound depths by the least split too. That is a claim, so claims are judged first."""
        if "beta_reached" not in figures or figures["worst_max"].exact:
            return figures
        depth = Bounds.of(0, depth_under_split(self.problem.n, figures["beta_reached"].lower))
        return {
            name: bounds & depth if name.endswith("_max") else bounds
            for name, bounds in figures.items()
        }

    def depths(self, figures: dict[str, Bounds]) -> list[Bounds]:
        deepest = Bounds.of(0, figures["worst_max"].upper)
        search = self._searches["gbs"]
        assert isinstance(search, DepthSearch)
        pairs = search.depths()
        bounds = {pair: Bounds.of(*pair) & deepest for pair in set(pairs)}
        return [bounds[pair] for pair in pairs]

    def witnesses(self, figures: dict[str, Bounds]) -> Document:
        """Evidence for each reported bound that has any."""
        naming, proven = Naming(self.problem), set[tuple[str, str]]()
        written: Document = {}
        for search in self._searches.values() if self.witness_level != "none" else ():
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


def _whole(bounds: Bounds) -> Bounds:
    return bounds if bounds.exact else Bounds.of(ceil(bounds.lower), floor(bounds.upper))
