"""How a job's results are summed up in summary.json and results.csv."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from gbs_dist.claims import CLAIMS
from gbs_dist.output.notebook import Result
from gbs_dist.result import FORMAT
from gbs_dist.text import printable
from gbs_dist.work import Document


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
        return result

    def summary(self, kind: str, resumed: int) -> Document:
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
        }


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return (
        f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in "\t\r" else text
    )


def csv_header(measures: Sequence[str]) -> list[str]:
    ends = [f"{name}_{side}" for name in measures for side in ("lower", "upper")]
    return ["source", "status", "n", "tests", *ends, "violated", "seconds", "rules", "inseparable"]


def csv_row(result: Result, measures: Sequence[str]) -> list[object]:
    stored = result.document["measures"]
    ends = [stored.get(name, {}).get(side, "") for name in measures for side in ("lower", "upper")]
    violated = " ".join(name for name, verdict in result.verdicts.items() if verdict == "violated")
    status = "exact" if result.exact else "bounded"
    return [
        printable(_inert(result.source)),
        status,
        result.n,
        result.document["tests"],
        *ends,
        violated,
        result.seconds,
        ", ".join(result.rules),
        result.inseparable_count,
    ]
