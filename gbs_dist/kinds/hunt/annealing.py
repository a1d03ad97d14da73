"""A chain of a hunt as a cell: anneal, shrink the best table met, then analyse it in full."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from gbs_dist.bounds import rational_text
from gbs_dist.jobs.analysis import Analysis, ProblemCell
from gbs_dist.jobs.settings import Settings
from gbs_dist.kinds.hunt.chain import Chain
from gbs_dist.kinds.hunt.scoring import Score, Scorer
from gbs_dist.measures.search import Workspace
from gbs_dist.problem import numbered_problem
from gbs_dist.work import Budget, Document, Request, Shard

_Table = NDArray[np.bool_]
_BLOCK = 256  # steps drawn from one generator, so that a chain can go on from any step
_FIRST_HEAT, _LAST_HEAT = 0.12, 0.02  # over n, about what one row's depth does to a ratio


@dataclass
class _ChainWorkspace:
    memory: int
    scorer: Scorer | None = None
    workspace: Workspace | None = None


@dataclass
class _Annealing:
    """The chain's state. It is its own shard, and its own answer."""

    chain: Chain
    table: _Table
    best: _Table
    step: int = 0
    evaluated: int = 0
    score: Score | None = None  # of `best`
    shrunk: bool = False

    def run(self, held: _ChainWorkspace, budget: Budget) -> _Annealing:
        scorer = held.scorer = held.scorer or Scorer(self.chain, held.memory)
        self.score = self.score or scorer.score(self.best)
        if self.step < self.chain.evaluations:
            self._anneal(scorer, budget)
        else:
            self._shrink(scorer)
        return self

    def _anneal(self, scorer: Scorer, budget: Budget) -> None:
        chain, here = self.chain, scorer.score(self.table)
        while self.step < chain.evaluations:
            generator = np.random.default_rng([chain.seed, chain.number, self.step // _BLOCK])
            moves = generator.integers(
                (chain.n, 2 * chain.n, chain.tests), size=(_BLOCK, 3)
            ).tolist()
            draws = list(zip(moves, generator.standard_exponential(_BLOCK).tolist(), strict=True))
            for (row, other, test), luck in draws[self.step % _BLOCK :][
                : chain.evaluations - self.step
            ]:
                along, table = self.step % chain.round_steps, self._moved(row, other, test)
                self.step += 1
                if score := scorer.score(table):
                    assert here and self.score
                    self.evaluated += 1
                    heat = _FIRST_HEAT * (_LAST_HEAT / _FIRST_HEAT) ** (along / chain.round_steps)
                    if score > self.score:
                        self.best, self.score = table, score
                    if not along or score.guide >= here.guide - luck * heat / chain.n:
                        self.table, here = table, score
                if budget.spent:
                    return

    def _moved(self, row: int, other: int, test: int) -> _Table:
        """A cell flips. Often so does an unlike one, which keeps the test's split."""
        if self.step % self.chain.round_steps == 0:
            return self.chain.start(self.step)
        table = self.table.copy()
        if other < len(table) and table[other, test] != table[row, test]:
            table[other, test] ^= True
        table[row, test] ^= True
        return table

    def _shrink(self, scorer: Scorer) -> None:
        """Drop one test or row that the score does not need."""
        assert self.score
        for axis, least in ((1, 1), (0, 2)):
            for at in range(self.best.shape[axis] if self.best.shape[axis] > least else 0):
                smaller = np.ascontiguousarray(np.delete(self.best, at, axis))
                if (score := scorer.score(smaller)) and score[:2] >= self.score[:2]:
                    self.best, self.score = smaller, score
                    return
        self.shrunk = True


@dataclass(frozen=True)
class _MeasuringShard:
    shard: Shard
    workspace: Workspace

    def run(self, held: _ChainWorkspace, budget: Budget) -> Any:
        if held.workspace is None:
            held.scorer, held.workspace = None, replace(self.workspace, memory=held.memory)
        return self.shard.run(held.workspace, budget)


class Hunting:
    def __init__(self, chain: Chain, settings: Settings, saved: Document) -> None:
        self._settings, self._away = settings, False
        self._analysis: Analysis | None = None
        start = chain.build().table
        table, best = (np.array(saved.get(key, start), bool) for key in ("table", "best"))
        self._walk = _Annealing(chain, table, best, saved.get("step", 0), saved.get("evaluated", 0))

    @property
    def done(self) -> bool:
        return bool(self._analysis and self._analysis.done)

    @property
    def progress(self) -> float:
        return 0.99 * self._walk.step / self._walk.chain.evaluations

    def workspace(self, memory: int) -> _ChainWorkspace:
        return _ChainWorkspace(memory)

    def take(self, request: Request) -> Shard | None:
        if self._analysis:
            shard = self._analysis.take(request)
            return shard and _MeasuringShard(shard, self._analysis.workspace(0))
        away, self._away = self._away, True
        return None if away else self._walk

    def fold(self, shard: _Annealing | _MeasuringShard, answer: Any, elapsed: float) -> None:
        if isinstance(shard, _MeasuringShard) and self._analysis:
            self._analysis.fold(cast(Any, shard.shard), answer, elapsed)
            return
        self._walk, self._away = answer, False
        self._analysis = self._analyse() if self._walk.shrunk else None

    def _analyse(self) -> Analysis:
        problem = numbered_problem(self._walk.best)
        return Analysis(self._walk.chain.label, problem, self._settings)

    def save(self, elapsed: float) -> Document:
        walk = self._walk
        tables = {"table": walk.table.tolist(), "best": walk.best.tolist()}
        return tables | {"step": walk.step, "evaluated": walk.evaluated}

    def result(self, elapsed: float, stopped: str | None) -> Document:
        walk = self._walk
        found = {
            "objective": walk.chain.objective,
            "found": rational_text(walk.score.value) if walk.score and walk.score.allowed else None,
            "evaluated": walk.evaluated,
            "proven_extreme": False,
        }
        return (self._analysis or self._analyse()).result(elapsed, stopped) | {"hunt": found}


class ChainCell(ProblemCell):
    def open(self) -> Hunting:
        assert isinstance(self.source, Chain)
        return Hunting(self.source, self.settings, self.saved)
