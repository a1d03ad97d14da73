"""A job's results without their witnesses: a line for each, and the tallies of all."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from gbs_dist.bounds import Bounds, parse_rational
from gbs_dist.claims import CLAIMS
from gbs_dist.output.text import counted, figure
from gbs_dist.result import FORMAT, Result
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


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=Counter)
    claims: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    listed: defaultdict[str, list[Document]] = field(default_factory=lambda: defaultdict(list))

    def add(self, label: str, record: Document) -> Result | None:
        """Count a cell's record, and return its result if it has one."""
        if "result" not in record:
            status = next((key for key in ("skipped", "failed") if key in record), "pending")
            self.counts[status] += 1
            if status != "pending":
                self.listed[status].append({"source": label, "reason": record[status]})
            return None
        result = Result(record["result"] | {"source": label})
        self.counts["exact" if result.exact else "bounded"] += 1
        for name, verdict in result.verdicts.items():
            self.claims[name][verdict] += 1
        self.listed["violations"] += [
            {"source": label, "claim": name} for name in result.violations
        ]
        if (hunt := result.document.get("hunt")) and hunt["found"]:
            size = {"n": result.n, "tests": result.document["tests"]}
            self.listed["found"].append({"table": label, **size, **hunt})
        return result

    def summary(self, kind: str, resumed: int) -> Document:
        found = sorted(
            self.listed["found"],
            key=lambda one: (-parse_rational(one["found"]), one["n"], one["tests"]),
        )
        return {
            "format": FORMAT,
            "kind": kind,
            "cells": self.counts.total(),
            **{status: self.counts[status] for status in ("exact", "bounded", "pending")},
            "resumed": resumed,
            **{key: self.listed[key] for key in ("skipped", "failed", "violations")},
            "claims": {
                name: dict(self.claims[name])
                for name in CLAIMS | self.claims
                if name in self.claims
            },
        } | ({"found": found} if kind == "hunt" else {})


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
    return f"{counted(summary['cells'], 'cell')}{resumed}: {tally or 'none yet'}"


def table_rows(result: Result) -> tuple[list[str], Iterator[list[object]]]:
    """The names of a result's tests, and each of its rows after the hypothesis's name."""
    problem = result.problem()
    rows = ([problem.name(at), *row] for at, row in enumerate(problem.table.astype(int).tolist()))
    return [problem.test_names[test] for test in range(problem.tests)], rows
