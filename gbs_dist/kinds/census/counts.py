"""The classes counted so far, by their figures. This is all that a census keeps."""

from __future__ import annotations

import csv
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gbs_dist.bounds import parse_rational
from gbs_dist.jobs.settings import Settings
from gbs_dist.kinds.census.scope import Scope
from gbs_dist.measures.graphs import lemma_beta
from gbs_dist.sources.files import reading
from gbs_dist.work import Document

# Every measure that does not depend on the order of the tests.
MEASURES = (
    *("worst_max", "worst_min", "average_max", "average_min", "beta_reached"),
    *("c", "k", "alpha", "beta", "beta_star", "optimal_worst", "optimal_average"),
)
FIGURES = ("n", "tests", *MEASURES)
COLUMNS = (*FIGURES, "classes", "sets", "example")
SETTINGS = Settings(MEASURES, None, "all")
DISTRIBUTION = "distribution.csv"
_TOTALS = {
    "average_max": "total_max",
    "average_min": "total_min",
    "optimal_average": "optimal_total",
}

Key = tuple[int, ...]


class Case(NamedTuple):
    """The classes that have the same figures."""

    figures: Mapping[str, Fraction]
    classes: int
    sets: int
    example: str  # its rows

    @property
    def size(self) -> tuple[int, int, str]:
        """Sorts the smallest first."""
        return int(self.figures["n"]), int(self.figures["tests"]), self.example

    def to_row(self) -> list[object]:
        return [*(self.figures[name] for name in FIGURES), *self[1:]]

    @classmethod
    def from_row(cls, row: Mapping[str, str]) -> Case:
        figures = {name: parse_rational(row[name]) for name in FIGURES}
        return cls(figures, int(row["classes"]), int(row["sets"]), row["example"])


def distribution_text(cases: Iterable[Case]) -> str:
    rows = [COLUMNS, *(case.to_row() for case in cases)]
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


def read_distribution(folder: Path) -> list[Case]:
    path = folder / DISTRIBUTION
    with (
        reading(path, csv.Error),
        path.open(encoding="utf-8", errors="replace", newline="") as file,
    ):
        return list(map(Case.from_row, csv.DictReader(file)))


@dataclass
class Counts:
    scope: Scope
    fields: Sequence[str]  # of a key. A fraction's denominator is the field NAME_of
    lines: dict[Key, list[int]] = field(default_factory=dict)  # classes, sets and the least mask
    classes: int = 0
    sets: int = 0

    def add(self, lines: Iterable[list[int]]) -> None:
        """Each is a key, and then its three counts."""
        for line in lines:
            classes, sets, mask = line[-3:]
            held = self.lines.setdefault(tuple(line[:-3]), [0, 0, mask])
            held[:] = held[0] + classes, held[1] + sets, min(held[2], mask)
            self.classes += classes
            self.sets += sets

    def check_complete(self) -> None:
        if (self.classes, self.sets) != (self.scope.classes, self.scope.sets):
            raise ArithmeticError(
                f"{self.classes:,} classes with {self.sets:,} sets were counted, but there are "
                f"{self.scope.classes:,} with {self.scope.sets:,}"
            )

    def figures(self, key: Key) -> dict[str, Fraction]:
        stored = dict(zip(self.fields, key, strict=True))
        found = {
            name: Fraction(stored[name], stored.get(f"{name}_of", 1))
            for name in FIGURES
            if name in stored
        }
        found |= {name: Fraction(stored[total], stored["n"]) for name, total in _TOTALS.items()}
        return found | {"beta": lemma_beta(found["c"], found["alpha"])}

    def keyed_cases(self) -> list[tuple[Key, int, Case]]:
        """Each with its key and its example's mask, the smallest first."""
        n_at = self.fields.index("n")
        cases = (
            (key, mask, Case(self.figures(key), classes, sets, self.scope.rows(mask)))
            for key, (classes, sets, mask) in self.lines.items()
            if key[n_at]
        )
        return sorted(cases, key=lambda one: one[2].size)

    def cases(self) -> list[Case]:
        return [case for _, _, case in self.keyed_cases()]

    def skipped(self) -> list[Document]:
        """The classes that are no problem. Each has a line of its own, with n = 0."""
        scope, n_at = self.scope, self.fields.index("n")
        few = scope.points_are_rows or scope.count < 2
        reason = "fewer than two rows" if few else "rows that cannot be told apart"
        return [
            {"source": scope.rows(mask) or "the empty table", "reason": reason, "sets": sets}
            for key, (_, sets, mask) in sorted(self.lines.items())
            if not key[n_at]
        ]

    def write(self) -> Document:
        lines = np.array([[*key, *counts] for key, counts in sorted(self.lines.items())], "<u4")
        return {
            self.scope.fixed: self.scope.count,
            "fields": list(self.fields),
            "columns": zlib.compress(lines.T.tobytes()),
        }

    @classmethod
    def read(cls, stored: Document) -> Counts:
        counts = cls(Scope.named_in(stored), stored["fields"])
        columns = np.frombuffer(zlib.decompress(stored["columns"]), "<u4")
        counts.add(columns.reshape(len(counts.fields) + 3, -1).T.tolist())
        return counts
