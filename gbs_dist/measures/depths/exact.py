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
from gbs_dist.measures.search import Naming, Purpose, Search
from gbs_dist.work import Document, Request

_QUICK_WORK = 20_000_000
_PRESSED_SHARE = 16  # of steps, which go on narrowing long after the other searches have stalled


class _Reducing(Search):
    """Runs one reducer at a time, once the leftmost tree has given it figures to beat."""

    has_stand_ins = True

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
        return self._reducer.take(request, self._known.news) if self._reducer else None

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
        if not self.values.by_hypothesis:
            self._known.root_ties = self._known.root_ties or reducer.root_options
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

    @property
    def _closeness(self) -> float:
        """Of the two ends of the interval: 1 when they meet."""
        near, far = sorted(abs(end[self._name]) for end in (self._known.bound, self._known.found))
        return float(near / max(1, far))

    @property
    def progress(self) -> float:
        """Easy parts come first, and look like progress. So it counts less while ends are far."""
        return super().progress * self._closeness**4

    def _limit(self) -> int:
        return int(self._known.found[self._name])

    def _new_reducer(self) -> TreeReducer:
        known = self._known
        span = Span(known.bound[self._name], known.found[self._name], NO_TREE)
        reducer = TreeReducer(
            self._window, known.entries, known.context.problem.n, self._limit(), span
        )
        if self._window.is_greedy and known.root_ties:
            reducer.open_root(*known.root_ties)
        return reducer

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
        if self._window.is_greedy:
            self._known.root_ties = self._known.root_ties or reducer.root_options
        if reducer.done:
            self._reducer = None

    def _migrated(self, saved: Document) -> list[Document]:
        return first_saves.sets_of_optimum(saved["sets"], self._known.context.problem, self._window)


class SteppingSearch(WindowSearch):
    """Moves the bound towards the best tree in steps, each far cheaper than the whole way."""

    purpose, has_stand_ins = Purpose.BOUNDS, False

    def __init__(self, known: Known, name: str) -> None:
        super().__init__(known, name)
        problem = known.context.problem
        self._step = 0
        self._work = _QUICK_WORK + 2 * problem.n * problem.tests  # the most that a step has taken

    @property
    def share(self) -> float:
        """While the ends are far apart, a step costs little and is worth much."""
        context = self._known.context
        if context.is_pressed:
            return _PRESSED_SHARE
        return 2 * context.share_of_bounds + (self._closeness < 1 / 2) * min(1, 5 * context.used)

    def _limit(self) -> int:
        """No step goes more than a third of the way, since the last of it is by far the hardest."""
        bound = int(self._known.bound[self._name])
        gap = super()._limit() - bound
        self._step = max(1, min(self._step or gap // 8, gap // 3))
        return bound + self._step

    def _report(self, reducer: TreeReducer) -> None:
        """Steps double while their cost grows slowly. One that takes too long is halved."""
        super()._report(reducer)
        if reducer.done:
            self._step *= 2 if reducer.work < 2 * self._work else 1
            self._work = max(self._work, reducer.work)
        elif reducer.work > 6 * self._work and self._step > 1:
            self._step, self._reducer, self._work = self._step // 2, None, self._work * 5 // 4
