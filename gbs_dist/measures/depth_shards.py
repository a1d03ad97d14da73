"""Shards of the depth search: blocks of true hypotheses, each under some of its tie choices."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from gbs_dist.engine.depths import Solved, Unfinished
from gbs_dist.engine.jit import Words
from gbs_dist.measures.search import Workspace
from gbs_dist.work import Budget


@dataclass(frozen=True)
class Part:
    node: int
    rows: Words
    ties: Words | None  # None for the whole version space
    tie_work: int  # an estimate: for each tie, or for the whole

    @property
    def work(self) -> int:
        return self.tie_work * (1 if self.ties is None else len(self.ties))


class Answer(NamedTuple):
    found: Solved | list[Unfinished]
    work: int


@dataclass(frozen=True)
class DepthShard:
    """Parts to search in order. Those that the budget does not reach get no answer."""

    parts: list[Part]
    visit: int

    def run(self, workspace: Workspace, budget: Budget) -> list[Answer]:
        engine, answers = workspace.engine, []
        for part in self.parts:
            before = engine.work
            engine.start(part.rows, part.ties)
            while not (done := engine.advance(work=budget.quantum)) and not budget.spent:
                pass
            found = engine.solved() if done else engine.unfinished()
            answers.append(Answer(found, engine.work - before))
            if budget.spent:
                break
        return answers
