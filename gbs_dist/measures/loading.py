"""Loading the kernels ahead of a search, so that none of its time goes on that."""

from collections.abc import Callable
from functools import cache

import numpy as np

from gbs_dist.engine.kernel_cache import on_compile
from gbs_dist.engine.optimal_search import WORST
from gbs_dist.engine.optimiser import Optimiser
from gbs_dist.measures.catalog import DEFAULT
from gbs_dist.measures.measuring import Measuring
from gbs_dist.measures.optimal import KINDS
from gbs_dist.problem import Problem
from gbs_dist.work import Budget, drive

_COMPILING = "Compiling the kernels. This happens once, and takes up to a minute."


@cache
def load_kernels(measures: tuple[str, ...] = DEFAULT) -> None:
    """Load or compile every kernel that these measures call, by measuring a small problem."""
    table = np.array([[bit == "1" for bit in f"{row:04b}"] for row in range(16)])
    measuring = Measuring(Problem.from_table(table), measures)
    workspace = measuring.workspace(1 << 16)
    drive(measuring, workspace, Budget(seconds=3600))
    if "engine" in vars(workspace):  # these serve only work that is shared
        workspace.engine.learn(workspace.engine.offer(1))
    if set(KINDS) & set(measures):  # which this problem settles without a search
        Optimiser(workspace.engine, WORST).cost(np.arange(len(table)), len(table))


def announcing(load: Callable[[], None], tell: Callable[[str], None]) -> None:
    """Call `load`, and tell the user if it has to compile."""
    with on_compile(lambda: tell(_COMPILING)):
        load()
