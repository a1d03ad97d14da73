"""All the wanted measures of one problem: their searches take turns, and their figures combine."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from math import inf
from typing import Any

from gbs_dist.bounds import Bounds
from gbs_dist.engine.trees.techniques import EVERY_TECHNIQUE, Technique
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.measures.measure import Context
from gbs_dist.measures.search import Naming, Purpose, Recalled, Search, Workspace
from gbs_dist.text import with_decimal
from gbs_dist.work import Budget, Document, Request, Shard

_LEAST_SECONDS = 0.01
# Forecasts can be far out, since the first tie of a symmetric problem may take most of its time.
_KEPT_SHARE = 2 / 5  # of all the time, for the exact searches
_HOPELESS_SHARE = 1 / 8  # beyond that, for one that is not expected to end
_EARLIER_BOUNDS = "bounds of "


@dataclass(frozen=True)
class _TimedShard:
    search: str
    shard: Shard
    most_seconds: float

    def run(self, workspace: Workspace, budget: Budget) -> tuple[Any, float, float]:
        """Its answer, its seconds, and how many of those were past its budget."""
        budget = replace(budget, seconds=min(budget.seconds, self.most_seconds))
        return self.shard.run(workspace, budget), budget.used, budget.used - budget.seconds


class Measuring:
    """Hands out the shards of whichever search has had the least of its share of the time."""

    def __init__(self, context: Context, techniques: Technique = EVERY_TECHNIQUE) -> None:
        self.context, self._techniques, saved = context, techniques, context.saved
        self._searches: dict[str, Search] = {}
        for start in dict.fromkeys(MEASURES[name].searches for name in context.measures):
            for name, search in start(context).items():
                if name not in self._searches:
                    self._searches[name] = search.resumed(saved[name]) if name in saved else search
        earlier = (name for name in saved if name.startswith(_EARLIER_BOUNDS))
        self._searches |= {name: Recalled(saved[name]) for name in earlier}
        self._run, context.saved = saved.get("run", 0) + 1, {}
        self._seconds: defaultdict[str, float] = defaultdict(float)
        self._stalled: defaultdict[str, float] = defaultdict(float)
        self._total_seconds, self._next_forecast = 0.0, (context.time_limit or 0) / 20
        self._least_seconds = _LEAST_SECONDS  # of a turn. On a large table, one step takes longer
        self._unsaved, self._hopeless = set[str](), set[str]()
        self._long = set[str]()  # the exact searches that were unfinished at the last forecast
        self.measured_at: float | None = None  # when the last figure was final

    def _unfinished(self, *purposes: Purpose) -> list[Search]:
        return [one for one in self._searches.values() if one.purpose in purposes and not one.done]

    @property
    def done(self) -> bool:
        return not self._unfinished(Purpose.FIGURES, Purpose.WITNESSES)

    @property
    def progress(self) -> float:
        return min((one.progress for one in self._unfinished(Purpose.FIGURES)), default=1)

    @property
    def standing(self) -> str:
        figures = self.figures().items()
        unknown = [f"{name} {with_decimal(one)}" for name, one in figures if not one.exact]
        return ", ".join(unknown[:2]) + f" and {len(unknown) - 2} more" * (len(unknown) > 2)

    def workspace(self, memory: int) -> Workspace:
        return Workspace(self.context.problem, memory, self._techniques)

    def take(self, request: Request) -> Shard | None:
        for name in () if self.done else sorted(self._searches, key=self._served):
            search, seconds = self._searches[name], inf
            if (
                search.purpose is Purpose.BOUNDS
                and search.share < 1
                and not self.context.is_pressed
            ):
                # It must not hold up a worker that the others may need in a moment.
                seconds = search.share * self._total_seconds - self._seconds[name]
            if (
                seconds >= self._least_seconds
                and not search.done
                and (shard := search.take(request))
            ):
                return _TimedShard(name, shard, seconds)
        return None

    def fold(self, shard: _TimedShard, answer: tuple[Any, float, float], elapsed: float) -> None:
        name, context, seconds = shard.search, self.context, answer[1]
        search, context.elapsed = self._searches[name], elapsed
        self._seconds[name] += seconds
        self._total_seconds += seconds
        self._least_seconds = max(self._least_seconds, answer[2] / 2)
        only_narrows = search.purpose is Purpose.BOUNDS or name in self._hopeless
        before = self.figures() if only_narrows and context.is_pressed else None
        self._searches[name] = search.fold(shard.shard, answer[0])
        self._stalled[name] = (
            self._stalled[name] + seconds if before and before == self.figures() else 0
        )
        self._unsaved.add(name)
        if self.measured_at is None and not self._unfinished(Purpose.FIGURES):
            self.measured_at = elapsed
        if context.time_limit and elapsed >= self._next_forecast:
            self._forecast(context.time_limit)

    def _served(self, name: str) -> float:
        """Its seconds, over its share. It gives way if it will not end, or has long stalled."""
        if name in self._long:
            had = sum(self._seconds[one] for one in self._long)
            if had < _KEPT_SHARE * self._total_seconds:
                return self._seconds[name] - self._total_seconds
        patience = (self.context.time_limit or inf) / 20
        share = self._searches[name].share / (1 + (self._stalled[name] / patience) ** 2)
        return self._seconds[name] / (share * _HOPELESS_SHARE if name in self._hopeless else share)

    def _forecast(self, time_limit: float) -> None:
        """Give the time of the searches that will not end to those that narrow their intervals."""
        context, searches = self.context, self._searches.items()
        self._next_forecast = context.elapsed + time_limit / 100
        self._long = {name for name, one in searches if one.has_stand_ins and not one.done}
        self._hopeless = {
            name for name in self._long if context.will_not_end(self._searches[name].progress)
        }
        context.is_pressed = bool(self._hopeless)

    def save(self, elapsed: float) -> Document:
        """What has changed since the last call. Later values replace earlier ones, key by key."""
        saved, naming = {}, Naming(self.context.problem)
        for name, search in self._searches.items():
            if name in self._unsaved or search.purpose is Purpose.SHARING:
                saved[name] = search.save(naming)
                if search.starts_again and not search.done:
                    saved[f"{_EARLIER_BOUNDS}{name} in run {self._run}"] = search.proven(naming)
        self._unsaved = set()
        return {name: state for name, state in saved.items() if state} | {"run": self._run}

    def figures(self) -> dict[str, Bounds]:
        """The wanted measures that have one figure, as far as they are proven."""
        found: dict[str, Bounds] = {}
        for search in self._searches.values():
            for name, bounds in search.figures().items():
                found[name] = found.get(name, bounds) & bounds
        for name in self.context.measures:
            measure = MEASURES[name]
            if measure.derived:
                found[name] = measure.derived(found)
            if (larger := measure.at_most) in found:
                between = Bounds(found[name].lower, found[larger].upper)
                found[name], found[larger] = found[name] & between, found[larger] & between
        return {name: found[name] for name in self.context.measures if name in found}

    def figures_by_hypothesis(self) -> dict[str, list[Bounds]]:
        every = (search.figures_by_hypothesis() for search in self._searches.values())
        return {name: figures for some in every for name, figures in some.items()}

    def witnesses(self, figures: dict[str, Bounds]) -> Document:
        """Evidence for each reported bound that has any."""
        naming, proven, level = Naming(self.context.problem), set[object](), self.context.witnesses
        written: Document = {}
        for search in self._searches.values() if level != "none" else ():
            for measure, side, value, write, large in search.witnesses(naming):
                attains = measure in figures and getattr(figures[measure], side) == value
                if (
                    attains
                    and (measure, side) not in proven
                    and (self.context.wants_large_witnesses or not large)
                ):
                    proven.add((measure, side))
                    written.setdefault(measure, {}).update(write())
        written = {name: written[name] for name in figures if name in written}
        for search in self._searches.values():
            written |= search.exhibits(naming)
        return written | ({"nodes": naming.written_nodes()} if naming.nodes else {})
