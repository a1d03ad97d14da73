"""Loading the kernels ahead of a search, so that none of its time goes on that."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from gbs_dist.engine.jit import UNLIMITED
from gbs_dist.engine.kernel_cache import on_compile
from gbs_dist.engine.subsets.branching import Path, search_branches
from gbs_dist.engine.subsets.floors import ceilings_of, floors_by_distance
from gbs_dist.engine.subsets.fours import Fours
from gbs_dist.measures.catalog import DEFAULT, offered
from gbs_dist.measures.depths import BY_HYPOTHESIS
from gbs_dist.measures.depths.known import FIGURES, WINDOWS
from gbs_dist.measures.measure import Context
from gbs_dist.measures.measuring import Measuring
from gbs_dist.problem import Problem
from gbs_dist.work import Budget, drive

_COMPILING = "Compiling the kernels. This happens once, and takes up to a minute."


@cache
def load_kernels(measures: tuple[str, ...] = DEFAULT, is_plain: bool = True) -> None:
    """Load or compile every kernel that these measures call, by measuring a small problem."""
    rows = np.arange(16)
    problem = Problem.from_table(rows[:, None] >> np.arange(4) & 1 == 1)
    problem = problem if is_plain else replace(problem, min_split=Fraction(1, 2))
    measuring = Measuring(Context(problem, offered(measures, (), problem.rules)[0]))
    workspace = measuring.workspace(1 << 16)
    drive(measuring, workspace, Budget(seconds=3600))
    if "engine" in vars(workspace):  # this problem may have needed neither
        workspace.engine.learn(workspace.engine.offer(0, 1))
        if {*WINDOWS, BY_HYPOTHESIS} & {*measures}:
            workspace.engine.optimum(False, rows, len(rows))
    if {*FIGURES, BY_HYPOTHESIS, "beta_star"} & {*measures}:  # for the floors on splits
        fours = Fours(workspace.splits)
        fours.advance(fours.advance(0, 1, UNLIMITED), 1, UNLIMITED)
        ceilings_of(floors_by_distance(workspace.table), problem.tests)
        search_branches(workspace.table, Path.root(), 1, 1, True, 1)


def announcing(load: Callable[[], None], tell: Callable[[str], None]) -> None:
    """Call `load`, and tell the user if it has to compile."""
    with on_compile(lambda: tell(_COMPILING)):
        load()
