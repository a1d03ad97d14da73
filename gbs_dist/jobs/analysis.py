"""One problem as a cell: measure it, judge the claims, and write its result."""

from __future__ import annotations

import base64
import zlib
from dataclasses import dataclass, field

from gbs_dist import __version__
from gbs_dist.bounds import Bounds, rational_text
from gbs_dist.claims import OF_THE_TABLE, judge
from gbs_dist.claims.ratios import ratios
from gbs_dist.jobs.settings import Settings
from gbs_dist.measures.loading import load_kernels
from gbs_dist.measures.measure import Context
from gbs_dist.measures.measuring import Measuring
from gbs_dist.problem import Origin, Problem
from gbs_dist.result import FORMAT, FORMAT_WITH_RULES, StoredResult
from gbs_dist.separation import separation_of
from gbs_dist.sources.source import Source
from gbs_dist.work import Budget, Document, Reducer, drive


@dataclass(frozen=True)
class ProblemCell:
    source: Source
    settings: Settings
    index: int = 0  # its place in a grid
    saved: Document = field(default_factory=dict)  # by earlier runs

    @property
    def time_limit(self) -> float | None:
        limit = self.settings.time_limit
        return limit and max(limit - self.saved.get("seconds", 0), 1e-6)

    def open(self) -> Reducer:
        problem = self.source.build()
        saved = self.saved if self.saved.get("sha256") == problem.digest else {}
        analysis = Analysis(self.source.label, problem, self.settings, saved)
        if problem.rules:  # a worker has loaded only the kernels of plain rules
            load_kernels(analysis.context.measures, is_plain=False)
        return analysis


class Analysis(Measuring):
    def __init__(
        self, label: str, problem: Problem, settings: Settings, saved: Document | None = None
    ) -> None:
        saved, limit = saved or {}, settings.time_limit
        self._label, self._noise, self._earlier_seconds = (
            label,
            settings.noise,
            saved.get("seconds", 0),
        )
        left = limit and limit - self._earlier_seconds
        measures, self._not_offered = settings.offered(problem.rules)
        wanted = measures, settings.witnesses
        super().__init__(
            Context(problem, *wanted, left, settings.refines_tree, settings.tree_seed, saved)
        )

    def finish(self, memory: int) -> float:
        """Search right here to the end, and return the seconds that it took."""
        workspace, clock = self.workspace(memory), Budget(0)
        while not self.done:
            drive(self, workspace, Budget(seconds=60))
        return clock.used

    def save(self, elapsed: float) -> Document:
        seconds = self._earlier_seconds + elapsed
        return super().save(seconds) | {"sha256": self.context.problem.digest, "seconds": seconds}

    def result(self, elapsed: float, stopped: str | None) -> Document:
        problem, figures = self.context.problem, self.figures()
        noisy = self._noisy(figures)
        judged = figures | StoredResult(noisy).noisy_figures
        if problem.rules:
            judged = {name: judged[name] for name in judged if name in OF_THE_TABLE}
        if not (stopped or all(figure.exact for figure in figures.values())):
            stopped = "precision"  # the LP for c found no basis that is optimal in rationals
        measures: Document = {name: bounds.to_dict() for name, bounds in figures.items()}
        for name, each in self.figures_by_hypothesis().items():
            measures[name] = [
                {"names": list(names), **bounds.to_dict()}
                for names, bounds in zip(problem.names, each, strict=True)
            ]
        searched = elapsed if self.measured_at is None else self.measured_at
        return {
            "format": FORMAT_WITH_RULES if problem.rules else FORMAT,
            "release": __version__,
            "source": self._label,
            **_membership(problem.origin),
            "n": problem.n,
            "tests": problem.tests,
            "merged": [list(names) for names in problem.names if len(names) > 1],
            **_inseparable(problem),
            **({"rules": problem.rules.words} if problem.rules else {}),
            **({"not_offered": self._not_offered} if problem.rules else {}),
            "notes": list(problem.notes),
            "measures": measures,
            **noisy,
            "claims": judge(problem.n, judged, problem.origin),
            "ratios": ratios(None if problem.rules else problem.n, figures),
            "stopped": stopped,
            "seconds": {
                name: round(self._earlier_seconds + now, 6)
                for name, now in (("search", searched), ("total", elapsed))
            },
            "workers": 1,
            "witnesses": self.witnesses(figures),
            "problem": _describe(problem, with_table=self.context.witnesses != "none"),
        }

    def _noisy(self, figures: dict[str, Bounds]) -> Document:
        # The procedure itself depends on worst_max, so bounds on that give it no figures.
        if self._noise is None or not figures["worst_max"].exact:
            return {}
        from gbs_dist.measures.noisy.figures import noisy_search  # noqa: PLC0415 (flint is slow to import)

        return {"noisy": noisy_search(int(figures["worst_max"].value), self._noise)}


def _membership(origin: Origin | None) -> Document:
    return {"family": origin.family, "parameters": dict(origin.parameters)} if origin else {}


def _inseparable(problem: Problem) -> Document:
    found = separation_of(problem)
    pairs = [[problem.name(a), problem.name(b)] for a, b in found.inseparable]
    return {"inseparable": pairs, "inseparable_count": found.pairs}


def _describe(problem: Problem, with_table: bool) -> Document:
    """With the table, a result can be verified by itself."""
    described: Document = {"sha256": problem.digest}
    if problem.origin and problem.origin.built_in:
        facts = {name: rational_text(value) for name, value in problem.origin.facts.items()}
        described |= {"family": problem.origin.family, "facts": facts}
    if with_table:
        described |= {
            "hypotheses": [names[0] for names in problem.names],
            "tests": [problem.test_names[test] for test in range(problem.tests)],
            "cells": base64.b64encode(zlib.compress(problem.packed.data, 1)).decode(),
        }
        described |= {"rules": problem.stored_rules()} if problem.rules else {}
    return described
