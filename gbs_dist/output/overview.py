"""A job's results without their witnesses: a line for each, and their counts in words."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from gbs_dist.bounds import Bounds, parse_rational
from gbs_dist.output.text import counted, figure
from gbs_dist.result import Result
from gbs_dist.work import Document

THEOREMS = ("ml-theorem-3.2", "nowak-theorem-2")  # whose bounds on worst_max get a column


class Line(NamedTuple):
    """Figures stay text, since a large grid repeats few of them."""

    source: str
    n: int
    tests: int
    figures: dict[str, tuple[str, str]]
    theorems: tuple[str, ...]  # "" where one was not judged

    @classmethod
    def of(cls, result: Result) -> Line:
        stored, claims = result.document["measures"].items(), result.document["claims"]
        figures = {
            name: (one["lower"], one["upper"]) for name, one in stored if isinstance(one, dict)
        }
        theorems = tuple(
            claims[name]["stated"]["upper"] if name in claims else "" for name in THEOREMS
        )
        return cls(result.source, result.n, result.document["tests"], figures, theorems)

    def text(self, measure: str) -> str:
        return _figure_text(*self.figures[measure]) if measure in self.figures else ""

    def ends(self, measure: str) -> tuple[float, float]:
        """For drawing only."""
        lower, upper = self.figures[measure]
        return as_float(lower), as_float(upper)


@lru_cache(maxsize=1 << 16)
def as_float(text: str) -> float:
    return float("inf") if text == "inf" else float(parse_rational(text))


@lru_cache(maxsize=1 << 16)
def _figure_text(lower: str, upper: str) -> str:
    return figure(Bounds(parse_rational(lower), parse_rational(upper)))


def counts_in_words(summary: Document) -> str:
    counts = {
        "exact": summary["exact"],
        "with proven ranges": summary["bounded"],
        "skipped": len(summary["skipped"]),
        "failed": len(summary["failed"]),
        "not reached": summary["pending"],
    }
    tally = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    resumed = f" ({summary['resumed']:,} from the journal)" if summary["resumed"] else ""
    unit = ("class", "classes") if summary["kind"] == "census" else ("cell", "cells")
    return f"{counted(summary['cells'], *unit)}{resumed}: {tally or 'none yet'}"
