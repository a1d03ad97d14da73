"""All the wanted measures of one problem: their searches take turns, and their figures combine."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from gbs_dist.bounds import Bounds
from gbs_dist.engine.trees.techniques import EVERY_TECHNIQUE, Technique
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.measures.measure import Context
from gbs_dist.measures.search import Naming, Purpose, Recalled, Search, Workspace
from gbs_dist.work import Budget, Document, Request, Shard

_EARLIER_BOUNDS = "bounds of "


@dataclass(frozen=True)
class _TimedShard:
    search: str
    shard: Shard

    def run(self, workspace: Workspace, budget: Budget) -> tuple[Any, float]:
        return self.shard.run(workspace, budget), budget.used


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
        self._served: defaultdict[str, float] = defaultdict(float)  # seconds, over its share
        self._unsaved = set[str]()
        self.measured_at: float | None = None  # when the last figure was final

    def _unfinished(self, *purposes: Purpose) -> list[Search]:
        return [one for one in self._searches.values() if one.purpose in purposes and not one.done]

    @property
    def done(self) -> bool:
        return not self._unfinished(Purpose.FIGURES, Purpose.WITNESSES)

    @property
    def progress(self) -> float:
        return min((one.progress for one in self._unfinished(Purpose.FIGURES)), default=1)

    def workspace(self, memory: int) -> Workspace:
        return Workspace(self.context.problem, memory, self._techniques)

    def take(self, request: Request) -> Shard | None:
        for name in () if self.done else sorted(self._searches, key=self._served.__getitem__):
            search = self._searches[name]
            if not search.done and (shard := search.take(request)):
                return _TimedShard(name, shard)
        return None

    def fold(self, shard: _TimedShard, answer: tuple[Any, float], elapsed: float) -> None:
        name, self.context.elapsed = shard.search, elapsed
        self._served[name] += answer[1] / self._searches[name].share
        self._searches[name] = self._searches[name].fold(shard.shard, answer[0])
        self._unsaved.add(name)
        if self.measured_at is None and not self._unfinished(Purpose.FIGURES):
            self.measured_at = elapsed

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
                if attains and (measure, side) not in proven and (level == "all" or not large):
                    proven.add((measure, side))
                    written.setdefault(measure, {}).update(write())
        written = {name: written[name] for name in figures if name in written}
        return written | ({"nodes": [list(node) for node in naming.nodes]} if naming.nodes else {})
