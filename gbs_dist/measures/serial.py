"""Searches that one worker carries on alone, and whose bulk stays in its workspace.

If that worker is lost, another begins that part of the work again.
"""

from __future__ import annotations

import secrets
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from gbs_dist.measures.search import Search, Workspace
from gbs_dist.work import Budget, Request, Shard


def new_key() -> bytes:
    """For something that is kept in a workspace."""
    return secrets.token_bytes(8)


class _OnOneWorker(Search):
    _away = False
    _visit: int | None = None

    def _goes_to(self, request: Request) -> bool:
        if self._away or (self._visit != request.visit and self._visit in request.visits):
            return False
        self._away, self._visit = True, request.visit
        return True


class SerialSearch(_OnOneWorker):
    """It is its own shard, and its own answer."""

    starts_again = True

    @abstractmethod
    def step(self, workspace: Workspace, budget: Budget) -> None:
        """Do about one quantum of work, or more while the budget lasts."""

    def take(self, request: Request) -> Shard | None:
        return self if self._goes_to(request) else None

    def run(self, workspace: Workspace, budget: Budget) -> SerialSearch:
        self.step(workspace, budget)
        while not (self.done or budget.spent):
            self.step(workspace, budget)
        return self

    def fold(self, shard: Any, answer: Any) -> Search:
        answered: SerialSearch = answer
        answered._away = False
        return answered


class Task(Protocol):
    def steps(self, workspace: Workspace, quantum: int) -> Iterator[Any]:
        """Yields what it finds, and None after each quantum of work that finds nothing."""


@dataclass(frozen=True)
class _Steps:
    key: bytes
    task: Task
    news: Any

    def run(self, workspace: Workspace, budget: Budget) -> tuple[list[Any], bool]:
        """What was found, and whether the task has ended."""
        if self.news:
            self.news.told(workspace)
        steps = workspace.kept.pop(self.key, None) or self.task.steps(workspace, budget.quantum)
        found = []
        for one in steps:
            found += [] if one is None else [one]
            if budget.spent:
                workspace.kept[self.key] = steps
                return found, False
        return found, True


class StepwiseSearch(_OnOneWorker):
    """It runs tasks, each a generator in the worker, and takes note of what they yield."""

    task: Task | None = None

    @abstractmethod
    def next_task(self) -> Task | None:
        """None if there is nothing to do, at least for now."""

    @abstractmethod
    def note(self, found: Any) -> None: ...

    def ended(self, noted: bool) -> None:
        """Called when a task has ended, with whether it found anything."""

    def news(self, request: Request) -> Any:
        """What the worker must be `told` first."""

    @property
    def done(self) -> bool:
        return self.next_task() is None

    def take(self, request: Request) -> Shard | None:
        if not self._goes_to(request):
            return None
        if self.task is None:
            self.task, self._key, self._noted = self.next_task(), new_key(), False
        assert self.task
        return _Steps(self._key, self.task, self.news(request))

    def fold(self, shard: _Steps, answer: tuple[list[Any], bool]) -> Search:
        self._away = False
        for found in answer[0]:
            self._noted = True
            self.note(found)
        if answer[1]:
            self.ended(self._noted)
            self.task = self._visit = None
        return self
