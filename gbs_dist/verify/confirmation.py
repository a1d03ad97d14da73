"""Runs the checker's own searches for the bounds that nothing else has proven, within a time."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from math import ceil, floor

from gbs_dist.bounds import Bounds
from gbs_dist.result import StoredResult
from gbs_dist.verify.floors import prove_ceilings, with_even_fours
from gbs_dist.verify.hints import read_hints
from gbs_dist.verify.report import BY_HYPOTHESIS, SIDES, Verification
from gbs_dist.verify.search import EveryTie, EveryTree
from gbs_dist.verify.sets import Sets
from gbs_dist.verify.table import Numbers, Table, expect

Watcher = Callable[[float], None]  # is told now and then how many seconds a search has taken

MOST_SEARCHED = 1 << 26  # rows times tests times answers. One step on more would take too long
_OF_TIES = ("worst_max", "worst_min", "average_max", "average_min", "beta_reached", BY_HYPOTHESIS)
_OPTIMA = ("optimal_average", "optimal_worst")
SEARCHED = (*_OF_TIES, *_OPTIMA)
_FROM_FLOORS = ("worst_max", "average_max", "beta_reached", "beta_star")
_WATCH_SECONDS = 0.1


class _OutOfTimeError(Exception):
    pass


class Confirmation:
    def __init__(
        self, report: Verification, result: StoredResult, table: Table, watcher: Watcher | None
    ) -> None:
        self._report, self._result, self._table, self._watcher = report, result, table, watcher
        self._started = self._deadline = self._watched = time.monotonic()
        self._everyone, self._sets = (1 << table.n) - 1, dict[str, Sets]()

    def run(self, floors: Numbers, seconds: float) -> None:
        """Each task gets its share of the time that is left, and later goes on if there is more."""
        table, end = self._table, self._started + seconds
        tasks: dict[tuple[str, ...], Callable[[], None]] = {}
        if table.n * table.tests * max(2, table.widest) <= MOST_SEARCHED:
            if self._result.witnesses.get("floors", {}).get("fours"):
                tasks[_FROM_FLOORS] = partial(self._even_fours, floors)
            for name in _OPTIMA:
                tasks[name,] = partial(self._optimum, name)
            tasks[_OF_TIES] = self._ties
        usual = sys.getrecursionlimit()
        sys.setrecursionlimit(usual + 4 * table.n)  # calls within Python take no room on C's stack
        try:
            while waiting := [names for names in tasks if self._is_on_trust(*names)]:
                for place, names in enumerate(waiting):
                    if (now := time.monotonic()) >= end:
                        self._report.timed_out = any(self._is_on_trust(*one) for one in tasks)
                        return
                    self._deadline = now + (end - now) / (len(waiting) - place)
                    with suppress(_OutOfTimeError):
                        if self._is_on_trust(*names):
                            tasks[names]()
                        del tasks[names]
        finally:
            sys.setrecursionlimit(usual)

    def _is_on_trust(self, *names: str) -> bool:
        return any(self._report.is_on_trust(name, side) for name in names for side in SIDES)

    def _tick(self) -> None:
        if (now := time.monotonic()) > self._deadline:
            raise _OutOfTimeError
        if self._watcher and now > self._watched + _WATCH_SECONDS:
            self._watched = now
            self._watcher(now - self._started)

    def _sets_of(self, search: str) -> Sets:
        """They remember what that search has found, and how far its hints are checked."""
        if search not in self._sets:
            stored = self._result.witnesses.get("hints", {}).get(search)
            hints = read_hints(self._table, stored) if stored else []
            self._sets[search] = Sets(self._table, hints, self._tick)
        self._sets[search].check_hints()
        return self._sets[search]

    def _confirm(self, name: str, value: Fraction) -> None:
        stated = self._report.measures.get(name)
        expect(stated is None or value in stated, f"{name} is {Bounds.of(value)}, not {stated}")
        for side in SIDES:
            self._report.prove(name, side, value, "confirmed")

    def _even_fours(self, floors: Numbers) -> None:
        raised = with_even_fours(self._table, floors, self._tick)
        prove_ceilings(self._report, self._table, raised, "confirmed")

    @cached_property
    def _every_tie(self) -> EveryTie:
        return EveryTie(self._table, self._sets_of("gbs"), self._is_on_trust(BY_HYPOTHESIS))

    def _ties(self) -> None:
        table, unit = self._table, self._table.cost_unit
        found = self._every_tie.extremes(self._everyone, self._sets["gbs"].all_tests)
        self._confirm("worst_max", found.worst_max * unit)
        self._confirm("worst_min", found.worst_min * unit)
        if not table.is_open:
            self._confirm("average_max", found.total_max * unit / table.weight)
            self._confirm("average_min", found.total_min * unit / table.weight)
        if table.is_plain:
            self._confirm("beta_reached", self._every_tie.least_split)
        if self._is_on_trust(BY_HYPOTHESIS):
            for row, one in enumerate(self._result.document["measures"][BY_HYPOTHESIS]):
                depth, stated = found.deepest[row] * unit, Bounds.from_dict(one)
                expect(
                    depth in stated, f"the depth of {one['names'][0]!r} is {depth}, not {stated}"
                )
            self._report.grounds[BY_HYPOTHESIS] = dict.fromkeys(SIDES, "confirmed")
        del self._sets["gbs"], self._every_tie

    def _optimum(self, name: str) -> None:
        report, table, is_total = self._report, self._table, name == "optimal_average"
        sets, stated = self._sets_of(name), report.measures[name]
        unit = table.cost_unit / (table.weight if is_total else 1)
        limits = {"lower": ceil(stated.lower / unit), "upper": floor(stated.upper / unit) + 1}
        for side, limit in limits.items():
            if report.is_on_trust(name, side):
                figure = EveryTree(table, sets, is_total).least(
                    self._everyone, sets.all_tests, limit
                )
                report.prove(
                    name, "lower" if figure >= limit else "upper", figure * unit, "confirmed"
                )
        del self._sets[name]
