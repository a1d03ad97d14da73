"""A census as a cell. Its shards are ranges of masks, and last the tables that it will show."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property

from gbs_dist.claims import general_claims
from gbs_dist.engine.enumeration.counting import KEY_FIELDS, ClassCounter
from gbs_dist.engine.jit import Words
from gbs_dist.jobs.analysis import Analysis, ProblemCell
from gbs_dist.kinds.census.counts import MEASURES, SETTINGS, Case, Counts
from gbs_dist.kinds.census.findings import findings, tables_of
from gbs_dist.kinds.census.scope import Scope, problem_of, table_name
from gbs_dist.measures.catalog import DEFAULT
from gbs_dist.measures.loading import load_kernels
from gbs_dist.output.notebook import Result
from gbs_dist.work import Budget, Document, Request, Shard

_WORK_A_CLASS = 1000


@cache
def load_census_kernels() -> None:
    load_kernels(DEFAULT)
    ClassCounter(1, True, 1 << 16).count(0, 1, 1)


def analyse_example(case: Case, memory: int) -> Document:
    """The result of a case's table by the usual searches, with witnesses. They must agree."""
    analysis = Analysis(table_name(case.example), problem_of(case.example), SETTINGS)
    result = Result(analysis.result(analysis.finish(memory), None))
    if any(result[name] != case.figures[name] for name in MEASURES):
        raise ArithmeticError(f"the census and the searches disagree on the rows {case.example}")
    return result.document


@dataclass
class _CensusWorkspace:
    scope: Scope
    memory: int

    @cached_property
    def counter(self) -> ClassCounter:
        return ClassCounter(self.scope.count, self.scope.points_are_rows, self.memory)


@dataclass(frozen=True, order=True)
class _Range:
    start: int
    end: int

    def run(self, workspace: _CensusWorkspace, budget: Budget) -> tuple[int, Words]:
        """Where it stopped, and the counts up to there."""
        at, quantum = self.start, max(1, budget.quantum // _WORK_A_CLASS)
        while True:
            before, at = at, workspace.counter.count(at, self.end, quantum)
            if at in (before, self.end) or budget.spent:
                return at, workspace.counter.collect()


@dataclass(frozen=True)
class _Closing:
    counts: Counts

    def run(self, workspace: _CensusWorkspace, budget: Budget) -> list[Document]:
        self.counts.check_complete()
        cases = self.counts.cases()
        by_rows = {case.example: case for case in cases}
        shown = tables_of(findings(cases, general_claims(MEASURES))).values()
        return [analyse_example(by_rows[rows], workspace.memory) for rows in shown]


class Counting:
    def __init__(self, scope: Scope, saved: Document) -> None:
        stored = saved.get("census")
        self._counts = Counts.read(stored) if stored else Counts(scope, KEY_FIELDS)
        left = stored["left"] if stored else [(0, scope.sets)]
        self._left, self._out = [_Range(*ends) for ends in left], set[_Range]()
        self._resumed, self._closing = self._counts.classes, False
        self._examples: list[Document] | None = None

    @property
    def done(self) -> bool:
        return self._examples is not None

    @property
    def progress(self) -> float:
        return self._counts.classes / self._counts.scope.classes

    def workspace(self, memory: int) -> _CensusWorkspace:
        return _CensusWorkspace(self._counts.scope, memory)

    def take(self, request: Request) -> Shard | None:
        if not self._left:
            if self._out or self._closing:
                return None
            self._closing = True
            return _Closing(self._counts)
        # Classes lie very unevenly among the masks, so a range is halved whenever it is the last.
        shard = self._left.pop()
        if (
            not (self._left or request.alone)
            and (middle := (shard.start + shard.end) // 2) > shard.start
        ):
            shard, self._left = _Range(shard.start, middle), [_Range(middle, shard.end)]
        self._out.add(shard)
        return shard

    def fold(
        self, shard: _Range | _Closing, answer: tuple[int, Words] | list[Document], elapsed: float
    ) -> None:
        if isinstance(answer, list):
            self._examples = answer
            return
        assert isinstance(shard, _Range)
        self._out.remove(shard)
        self._counts.add(answer[1].tolist())
        if answer[0] < shard.end:
            self._left.append(_Range(answer[0], shard.end))

    def save(self, elapsed: float) -> Document:
        """Under one key, so that no mix of two runs' saves can count a class twice."""
        left = [[one.start, one.end] for one in sorted([*self._left, *self._out])]
        return {"census": self._counts.write() | {"left": left}}

    def result(self, elapsed: float, stopped: str | None) -> Document:
        return self.save(elapsed) | {
            "stopped": stopped,
            "resumed": self._resumed,
            "examples": self._examples or [],
        }


class CensusCell(ProblemCell):
    def open(self) -> Counting:
        assert isinstance(self.source, Scope)
        return Counting(self.source, self.saved)
