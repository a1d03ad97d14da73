"""How bad a table is, by a hunt's objective. Every score is exact."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.bounds import Bounds
from gbs_dist.claims import CLAIMS
from gbs_dist.claims.objectives import DEPTH_OBJECTIVES, objective_value
from gbs_dist.engine.table import from_rows
from gbs_dist.engine.trees.engine import TreeEngine
from gbs_dist.engine.trees.extremes import Extremes
from gbs_dist.engine.trees.plain_rules import PlainRules
from gbs_dist.engine.trees.techniques import Technique
from gbs_dist.jobs.analysis import Analysis
from gbs_dist.jobs.settings import Settings
from gbs_dist.kinds.hunt.chain import Chain
from gbs_dist.measures.catalog import resolve
from gbs_dist.problem import Problem

_TECHNIQUES = ~Technique.SHAPES  # these tables have no symmetry to speak of


class Score(NamedTuple):
    """Greater is worse for GBS, field by field."""

    allowed: bool  # it has the c and alpha that the hunt is held to
    value: Fraction
    guide: float  # what the search climbs: the value, and a slope across its plateaus


class Scorer:
    def __init__(self, chain: Chain, memory: int) -> None:
        self._chain, self._memory = chain, memory
        start = chain.build()
        table = from_rows(start.packed, start.tests)
        self._engine = TreeEngine(table, PlainRules(), memory // 2, _TECHNIQUES)
        claim = CLAIMS.get(chain.objective)
        needs = [*["c"] * bool(chain.least_c), *["alpha"] * bool(chain.least_alpha)]
        needs += [claim.figure, *claim.needs] if claim else []
        self._measures = resolve(needs) if needs else ()

    def score(self, table: NDArray[np.bool_]) -> Score | None:
        """None if two rows are equal."""
        packed, chain = np.packbits(table, axis=1, bitorder="little"), self._chain
        if len(set(packed.view(f"V{packed.shape[1]}").ravel().tolist())) < len(table):
            return None
        figures = self._measure(table) if self._measures else {}
        least = {"c": chain.least_c, "alpha": chain.least_alpha}
        lack = sum(
            max(Fraction(0), least[name] - figures[name].lower) for name in least if least[name]
        )
        if chain.objective in DEPTH_OBJECTIVES:
            value, slope = self._depths(packed, table.shape[1])
        else:
            value, slope = objective_value(chain.objective, len(table), figures), 0
        return Score(
            not lack,
            value,
            float(value) * (0.25 if chain.objective == "tie_gap" else 1) + slope - 4 * float(lack),
        )

    def _measure(self, table: NDArray[np.bool_]) -> dict[str, Bounds]:
        analysis = Analysis("", Problem.from_table(table), Settings(self._measures, None, "none"))
        analysis.finish(self._memory // 2)
        return analysis.figures()

    def _depths(self, packed: NDArray[np.uint8], tests: int) -> tuple[Fraction, float]:
        engine, rows = self._engine, np.arange(len(packed))
        engine.replace_table(from_rows(packed, tests))
        engine.start(Extremes(), rows)
        engine.advance()
        gbs = engine.solved().value
        if self._chain.objective == "tie_gap":
            return Fraction(gbs.worst_max - gbs.worst_min), gbs.total_max / gbs.total_min
        least_total = engine.optimum(True, rows, gbs.total_min)
        if self._chain.objective == "average_ratio":
            return Fraction(gbs.total_max, least_total), 0
        least_worst = engine.optimum(False, rows, gbs.worst_min)
        return Fraction(gbs.worst_max, least_worst), gbs.total_max / least_total
