"""The searches that settle depth figures: all of GBS's in one pass, or one within a window."""

from __future__ import annotations

from abc import abstractmethod
from fractions import Fraction
from typing import Any

from gbs_dist.engine.trees.extremes import Extremes
from gbs_dist.engine.trees.outcome import no_ties
from gbs_dist.engine.trees.state import NO_TREE
from gbs_dist.engine.trees.window import Span
from gbs_dist.measures.depths import BY_HYPOTHESIS, first_saves
from gbs_dist.measures.depths.known import REACHED, WINDOWS, Known
from gbs_dist.measures.depths.nodes import progress_of
from gbs_dist.measures.depths.reducer import TreeReducer
from gbs_dist.measures.depths.saves import resume_sets, save_sets
from gbs_dist.measures.depths.shards import TreeShard
from gbs_dist.measures.search import Naming, Search
from gbs_dist.work import Document, Request


class _Reducing(Search):
    """Runs one reducer at a time, once the leftmost tree has given it figures to beat."""

    def __init__(self, known: Known) -> None:
        self._known = known
        self._reducer: TreeReducer | None = None

    @abstractmethod
    def _new_reducer(self) -> TreeReducer: ...

    @abstractmethod
    def _report(self, reducer: TreeReducer) -> None:
        """Add what it has proven to what is known."""

    @abstractmethod
    def _migrated(self, saved: Document) -> list[Document]: ...

    @property
    def progress(self) -> float:
        return progress_of(self._reducer.root if self._reducer else None)

    def take(self, request: Request) -> TreeShard | None:
        if self._reducer is None and self._known.first:
            self._reducer = self._new_reducer()
            self._reducer.begin()
        return self._reducer.take(request) if self._reducer else None

    def fold(self, shard: TreeShard, answer: Any) -> Search:
        answers, entries = answer
        self._known.entries.add(entries, shard.news.visit)
        if reducer := self._reducer:
            reducer.fold(shard, answers)
            self._report(reducer)
        return self

    def save(self, naming: Naming) -> Document:
        return {"stack": save_sets(self._reducer) if self._reducer else []}

    def resumed(self, saved: Document) -> Search:
        if sets := saved["stack"] if "stack" in saved else self._migrated(saved):
            self._reducer = self._new_reducer()
            resume_sets(self._reducer, sets)
            self._reducer.begin()
            self._report(self._reducer)
        return self


class OnePass(_Reducing):
    def __init__(self, known: Known) -> None:
        super().__init__(known)
        self.values = Extremes(by_hypothesis=BY_HYPOTHESIS in known.context.measures)
        self._names = [one for one in known.wanted if one == REACHED or WINDOWS[one].is_greedy]
        self.attained: dict[str, Any] = {}  # once it has ended

    @property
    def done(self) -> bool:
        is_known = not self.values.by_hypothesis and all(map(self._known.is_exact, self._names))
        return bool(self.attained) or is_known

    def _new_reducer(self) -> TreeReducer:
        return TreeReducer(
            self.values, self._known.entries, self._known.context.problem.n, 0, no_ties()
        )

    def _report(self, reducer: TreeReducer) -> None:
        if reducer.done:
            outcome, self._known.depths = reducer.root.value, reducer.root.depths
            self.attained = {
                "worst_max": -outcome.worst_max,
                "worst_min": outcome.worst_min,
                "average_max": -outcome.total_max,
                "average_min": outcome.total_min,
                REACHED: Fraction(outcome.split_side, outcome.split_size),
            }
            for name, figure in self.attained.items():
                self._known.narrow(name, figure, figure)

    def _migrated(self, saved: Document) -> list[Document]:
        return first_saves.sets_of_gbs(saved["nodes"], self.values.by_hypothesis)


class WindowSearch(_Reducing):
    """Asks whether any tree beats the best that has been found, until none does."""

    def __init__(self, known: Known, name: str) -> None:
        super().__init__(known)
        self._name, self._window = name, WINDOWS[name]

    @property
    def done(self) -> bool:
        return self._known.is_exact(self._name)

    def _limit(self) -> int:
        return int(self._known.found[self._name])

    def _new_reducer(self) -> TreeReducer:
        known = self._known
        span = Span(known.bound[self._name], known.found[self._name], NO_TREE)
        return TreeReducer(
            self._window, known.entries, known.context.problem.n, self._limit(), span
        )

    def take(self, request: Request) -> TreeShard | None:
        if self._reducer:  # another search may have found a better tree meanwhile
            root, found = self._reducer.root, self._known.found[self._name]
            if found < root.limit and self._window.is_total:
                root.limit = found
            elif found < root.limit or self._known.bound[self._name] >= root.limit:
                self._reducer = None
        return super().take(request)

    def _report(self, reducer: TreeReducer) -> None:
        self._known.narrow(self._name, reducer.root.value.bound, reducer.root.value.found)
        if reducer.done:
            self._reducer = None

    def _migrated(self, saved: Document) -> list[Document]:
        return first_saves.sets_of_optimum(saved["sets"], self._known.context.problem, self._window)
