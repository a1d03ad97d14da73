"""The contract between searches and the runtime that spreads them.

A cell is one piece of a study. Opened, it is a reducer, which hands out shards and folds their
answers. A shard runs in a workspace, which a worker keeps for as long as it stays with that cell.
All four travel between our own processes by pickle.
"""

from __future__ import annotations

import time
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Any, Protocol

Document = dict[str, Any]  # made of what JSON can hold, or in a journal, msgpack
WORK_A_SECOND = 400_000_000  # roughly, in the units that kernels count


@dataclass(frozen=True)
class Budget:
    """How long a shard may run. It always gets one quantum, so it always makes progress."""

    seconds: float
    quantum: int = 5_000_000  # work between two looks at the clock
    started: float = field(default_factory=time.perf_counter)

    @property
    def used(self) -> float:
        return time.perf_counter() - self.started

    @property
    def spent(self) -> bool:
        return self.used >= self.seconds


@dataclass(frozen=True, eq=False)
class Parcel:
    """Something large that many workers need. It leaves the driver once, and each gets a copy."""

    content: Any


@dataclass(frozen=True)
class Request:
    """A worker's request for a shard."""

    visit: int = 0  # the same for as long as the worker keeps its workspace
    workers: int = 1  # how many may be sharing the cell
    idle: int = 1  # how many of them want a shard now, this one included
    alone: bool = False  # it has the reducer at hand, and no other worker has seen the cell
    seconds: float = 0.2  # the budget that the shard will get
    visits: Container[int] = ()  # those that are still on the cell


class Shard(Protocol):
    def run(self, workspace: Any, budget: Budget) -> Any:
        """Work until done or out of budget, and return an answer for `Reducer.fold`."""


class Sharded(Protocol):
    @property
    def done(self) -> bool: ...

    @property
    def progress(self) -> float:
        """An estimate between 0 and 1, for display only."""

    def workspace(self, memory: int) -> Any:
        """A fresh workspace, which may grow to that many bytes."""

    def take(self, request: Request) -> Shard | None:
        """The next shard, or None until more answers are folded."""

    def fold(self, shard: Any, answer: Any, elapsed: float) -> None:
        """Take in the answer to a shard, once and in any order, `elapsed` seconds into the cell."""


class Reducer(Sharded, Protocol):
    def save(self, elapsed: float) -> Document:
        """What a later run need not repeat. Saves add up: later keys replace earlier ones."""

    def result(self, elapsed: float, stopped: str | None) -> Document:
        """What is proven so far. `stopped` says why, if the work was cut short."""


class Cell(Protocol):
    @property
    def time_limit(self) -> float | None: ...

    def open(self) -> Reducer: ...


def drive(reducer: Sharded, workspace: Any, budget: Budget) -> None:
    """Run a reducer's shards right here, until it is done or the budget is spent."""
    while (shard := reducer.take(Request(alone=True, seconds=budget.seconds))) is not None:
        # Short turns, so that a slow search does not keep the quick ones waiting.
        turn = Budget(min(budget.seconds / 4, budget.seconds - budget.used), budget.quantum)
        reducer.fold(shard, shard.run(workspace, turn), budget.used)
        if budget.spent:
            return
