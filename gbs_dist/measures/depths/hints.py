"""Hints for the checker: which sets have one shape, and which symmetries they have.

The memo drops entries, keeps no edges and may lie with other workers. So once a figure is exact,
one worker searches again, from nothing, and logs the order of rows behind each shape that it meets.
"""

from __future__ import annotations

import base64
import zlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gbs_dist.engine.jit import Words
from gbs_dist.engine.trees.extremes import Extremes
from gbs_dist.engine.trees.opening import Values
from gbs_dist.engine.trees.techniques import Technique
from gbs_dist.measures.depths import BY_HYPOTHESIS, POLICIES
from gbs_dist.measures.depths.known import WINDOWS, Known
from gbs_dist.measures.search import Naming, Purpose, Workspace
from gbs_dist.measures.serial import StepwiseSearch
from gbs_dist.result import LEAST_HINTED_ROWS, MAX_HINT_NUMBERS
from gbs_dist.work import WORK_A_SECOND, Document

_OPTIMA = POLICIES["optimal"][1:]
_MOST_WORK = 2 * WORK_A_SECOND  # the checker would need most of an hour to follow that much


def _written(log: Words) -> Document | None:
    """Each list is a negative number for its class, and then its rows. Lone ones say nothing."""
    starts = np.flatnonzero(log < 0)
    sizes = np.diff(starts, append=len(log))
    _, classes, counts = np.unique(log[starts], return_inverse=True, return_counts=True)
    log[starts] = ~classes
    kept = log[np.repeat((counts[classes] > 1) & (sizes > LEAST_HINTED_ROWS), sizes)]
    lists = base64.b64encode(zlib.compress(kept.astype("<i4").data, 1)).decode()
    return {"numbers": len(kept), "lists": lists} if len(kept) else None


@dataclass(frozen=True)
class _SecondPass:
    name: str
    values: Values
    limit: int = 0

    def steps(self, workspace: Workspace, quantum: int) -> Iterator[Document | None]:
        # The checker tries ties in every order, so it needs hints for those too.
        techniques = workspace.techniques & ~Technique.COMMUTING
        engine = workspace.new_engine(workspace.memory // 4, techniques)
        engine.keep_log(MAX_HINT_NUMBERS)
        engine.start(self.values, np.arange(workspace.problem.n), self.limit)
        while not engine.advance(work=quantum) and engine.work < _MOST_WORK:
            yield None
        yield _written(engine.log)


class Hints(StepwiseSearch):
    purpose = Purpose.WITNESSES
    task: _SecondPass | None

    def __init__(self, known: Known) -> None:
        self._known, self._passed = known, set[str]()
        self._hints: Document = {}

    def _passes(self) -> Iterator[_SecondPass]:
        known = self._known
        greedy = [name for name in known.wanted if name not in _OPTIMA]
        if BY_HYPOTHESIS in known.context.measures:
            yield from [_SecondPass("gbs", Extremes())] * (known.depths is not None)
        elif greedy and all(map(known.is_exact, greedy)):
            yield _SecondPass("gbs", Extremes())
        for name in _OPTIMA:
            if name in known.wanted and known.is_exact(name):
                yield _SecondPass(name, WINDOWS[name], known.found[name])

    def next_task(self) -> _SecondPass | None:
        return next((one for one in self._passes() if one.name not in self._passed), None)

    def note(self, found: Document) -> None:
        assert self.task
        self._hints[self.task.name] = found

    def ended(self, noted: bool) -> None:
        assert self.task
        self._passed.add(self.task.name)

    def exhibits(self, naming: Naming) -> Document:
        return {"hints": self._hints} if self._hints else {}

    def save(self, naming: Naming) -> Document | None:
        return None  # a later run finds them again
