"""The table of a report: its columns, and each line's cells as text."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from gbs_dist.claims import CLAIMS
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.output.figures import DERIVED, NOISY
from gbs_dist.output.lines import DEPTH_BOUNDS, Line
from gbs_dist.text import printable

_FIRST = ("worst_max", "worst_min", "tie_gap", "optimal_worst", "worst_ratio")
_OF_RULES = {
    "rules": "those that widen the problem",
    "inseparable": "pairs with different labels that no test tells apart for certain",
}


class Columns(NamedTuple):
    """Those that some line has, with what people look for most on the left."""

    first: list[str]
    bounds: list[str]
    others: list[str]
    has_rules: bool

    @classmethod
    def of(cls, lines: Sequence[Line]) -> Columns:
        present = set[str]().union(*(line.figures for line in lines))
        judged = set[str]().union(*(line.findings for line in lines))
        others = (name for name in (*MEASURES, *DERIVED, *NOISY) if name not in _FIRST)
        return cls(
            [name for name in _FIRST if name in present],
            [name for name in DEPTH_BOUNDS if name in judged],
            [name for name in others if name in present],
            any(line.rules for line in lines),
        )

    @property
    def meanings(self) -> dict[str, str]:
        """By each column's name, in order."""
        known = {name: measure.meaning for name, measure in MEASURES.items()} | DERIVED | NOISY
        known |= {name: f"its bound on worst_max: {CLAIMS[name].statement}" for name in self.bounds}
        return {
            "source": "the family and its parameters, or the table's file",
            **(_OF_RULES if self.has_rules else {}),
            "n": "hypotheses, after equal rows have merged",
            "tests": "columns of the table",
        } | {name: known[name] for name in (*self.first, *self.bounds, *self.others)}

    def cells(self, line: Line) -> list[str]:
        return [
            printable(line.source),
            *[", ".join(line.rules), str(line.inseparable)] * self.has_rules,
            str(line.n),
            str(line.tests),
            *_figures(line, self.first),
            *(_bound(line, name) for name in self.bounds),
            *_figures(line, self.others),
        ]


def _figures(line: Line, names: Sequence[str]) -> list[str]:
    return [line.figures[name].text if name in line.figures else "" for name in names]


def _bound(line: Line, claim: str) -> str:
    if (finding := line.findings.get(claim)) is None:
        return ""
    return "vacuous" if finding.verdict == "vacuous" else finding.stated.text
