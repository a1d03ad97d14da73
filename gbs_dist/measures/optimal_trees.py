"""The tree that attains an optimum, where GBS's leftmost tree does not."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from gbs_dist.bounds import Bounds
from gbs_dist.engine.frames import Aim
from gbs_dist.engine.optimal_search import TOTAL
from gbs_dist.engine.optimiser import Optimiser
from gbs_dist.measures.optimal import KINDS
from gbs_dist.measures.search import Naming, Search, SerialSearch, Witness, Workspace
from gbs_dist.measures.trees import Tree
from gbs_dist.problem import Problem
from gbs_dist.work import Budget, Document


class OptimalTree(SerialSearch):
    """Asks each set in turn for a test that keeps to the optimum, which the memo mostly knows."""

    def __init__(self, problem: Problem, measure: str, optimum: Fraction) -> None:
        self._n, self._measure, self._kind, self._optimum = (
            problem.n,
            measure,
            KINDS[measure],
            optimum,
        )
        cost = int(optimum * problem.n if self._kind == TOTAL else optimum)
        self._pending = [(np.arange(problem.n), cost + 1)]  # rows, and a limit that they stay below
        self._tokens: list[int] = []
        self._patience = 0.0

    @property
    def done(self) -> bool:
        return not self._pending

    @property
    def progress(self) -> float:
        return len(self._tokens) / (2 * self._n - 1)

    def step(self, workspace: Workspace, budget: Budget) -> None:
        (rows, limit), engine = self._pending[-1], workspace.engine
        optimiser, clock = Optimiser(engine, self._kind), Budget(self._patience)
        optimiser.start(rows, limit, find_test=True)
        while not optimiser.advance(budget.quantum):
            if budget.spent and clock.spent:
                self._patience = 2 * clock.used  # starting again loses the stack
                return
        self._pending.pop()
        if (test := optimiser.best_test()) is None:
            engine.start_trace(rows, Aim.LEFTMOST)
            engine.advance()
            self._tokens += engine.traced.tolist()
            return
        self._tokens.append(test)
        # Each side of an optimal total is optimal in itself, and no greater than the whole.
        self._pending += [(side, limit - 1) for side in workspace.problem.divide(rows, test)]

    def figures(self) -> dict[str, Bounds]:
        return {}

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        if self.done:
            tree = Tree(self._tokens)
            found = tree.figures["average_max" if self._kind == TOTAL else "worst_max"]
            if found != self._optimum:
                raise ArithmeticError(f"no tree attains the {self._measure} that was found")
            yield Witness(self._measure, "upper", found, lambda: tree.write(naming))

    def save(self, naming: Naming) -> Document | None:
        return {"tree": self._tokens} if self.done else None

    def resumed(self, saved: Document) -> Search:
        self._tokens, self._pending = saved["tree"], []
        return self
