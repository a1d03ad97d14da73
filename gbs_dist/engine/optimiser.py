"""The search for optimal trees as Python sees it. It runs on a depth engine, with its memo."""

from __future__ import annotations

from typing import NamedTuple

from gbs_dist.engine.depths import DepthEngine
from gbs_dist.engine.frames import PART, SEARCHING
from gbs_dist.engine.jit import UNLIMITED, Words
from gbs_dist.engine.optimal_search import NO_TREE, least_cost, optimise
from gbs_dist.engine.table import test_number, test_numbers


class Options(NamedTuple):
    """What is left of a set whose search is not done."""

    smaller: int  # its best split
    floor: int  # no other test costs less
    tests: Words


class Optimiser:
    def __init__(self, engine: DepthEngine, kind: int) -> None:
        self._engine, self._kind = engine, kind

    def start(self, rows: Words, limit: int, find_test: bool = False) -> None:
        """Ask whether these rows cost less than the limit."""
        self._engine.begin(rows, PART if find_test else SEARCHING)
        self._engine.frame(0)["limit"] = limit
        self._engine.frame(1)["best_tie"] = -1

    def advance(self, work: int = UNLIMITED) -> bool:
        return self._engine.run(optimise, UNLIMITED, work, self._kind)

    def bounds(self) -> tuple[int, int]:
        frame = self._engine.frame(0)
        frame = frame if frame["step"] else self._engine.frame(1)
        return int(frame["lower"]), min(int(frame["upper"]), NO_TREE)

    def options(self) -> Options:
        frame = self._engine.frame(1)
        table, places = self._engine.ties_of(frame)
        left = test_numbers(table)[places[frame["step"] // 2 :]]
        return Options(int(frame["smaller"]), int(frame["floor"]), left)

    def best_test(self) -> int | None:
        """The test that attains the upper bound. None if any GBS tree does."""
        if (best := self._engine.frame(1)["best_tie"]) < 0:
            return None
        table, places = self._engine.ties_of(self._engine.frame(1))
        return test_number(table, int(places[best]))

    def cost(self, rows: Words, upper: int) -> int:
        """The optimum, all at once, given the cost of some tree."""
        lower = least_cost(self._kind, len(rows), len(rows))
        while lower < upper:
            self.start(rows, upper)
            self.advance()
            lower, found = self.bounds()
            upper = min(upper, found)
        return upper
