"""What was found out about one problem."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gbs_dist.bounds import Bounds
from gbs_dist.errors import InputError
from gbs_dist.problem import Problem
from gbs_dist.work import Document

FORMAT = 1
FORMAT_WITH_RULES = 2  # of a result whose problem is not plain
MAX_HINT_NUMBERS = 1_000_000  # for one search
LEAST_HINTED_ROWS = 4


@dataclass(frozen=True, repr=False)
class StoredResult:
    """A typed view of the JSON object that `analyze --json` prints."""

    document: Document

    @property
    def source(self) -> str:
        return str(self.document["source"])

    @property
    def n(self) -> int:
        """The number of hypotheses, after equal rows have merged."""
        return int(self.document["n"])

    @property
    def rules(self) -> list[str]:
        """Those that widen the problem, such as "weights". Empty if it is plain."""
        return list(self.document.get("rules", ()))

    @cached_property
    def has_costs(self) -> bool:
        """Then depths are sums of costs, and not numbers of questions."""
        return "costs" in self.rules

    @cached_property
    def merged_names(self) -> dict[str, tuple[str, ...]]:
        """The rows of each hypothesis that has several, by the first."""
        return {names[0]: tuple(names) for names in self.document["merged"]}

    @property
    def inseparable(self) -> list[tuple[str, str]]:
        """Pairs with different labels that no test tells apart for certain: the first 1,000."""
        return [(a, b) for a, b in self.document.get("inseparable", ())]

    @property
    def inseparable_count(self) -> int:
        return int(self.document.get("inseparable_count", 0))

    @cached_property
    def measures(self) -> dict[str, Bounds]:
        stored = self.document["measures"].items()
        return {name: Bounds.from_dict(one) for name, one in stored if isinstance(one, dict)}

    @cached_property
    def depth_by_hypothesis(self) -> dict[str, Bounds]:
        """By name. Empty unless that measure was asked for."""
        listed = self.document["measures"].get("depth_by_hypothesis", ())
        return {name: Bounds.from_dict(one) for one in listed for name in one["names"]}

    @cached_property
    def noisy_figures(self) -> dict[str, Bounds]:
        """Empty unless noisy search was asked for."""
        stored = self.document.get("noisy", {}).get("figures", {})
        return {name: Bounds.from_dict(one) for name, one in stored.items()}

    @property
    def verdicts(self) -> dict[str, str]:
        return {name: finding["verdict"] for name, finding in self.claims.items()}

    @property
    def claims(self) -> dict[str, Document]:
        """For each claim: its verdict, the figure computed, and the value that the paper states."""
        return dict(self.document["claims"])

    @property
    def violations(self) -> list[str]:
        """The violated claims that are no known errata."""
        return [
            name
            for name, finding in self.claims.items()
            if finding["verdict"] == "violated" and not finding.get("erratum")
        ]

    @property
    def witnesses(self) -> Document:
        return dict(self.document["witnesses"])

    @property
    def exact(self) -> bool:
        stored = (
            one if isinstance(one, list) else [one] for one in self.document["measures"].values()
        )
        return all(figure["lower"] == figure["upper"] for listed in stored for figure in listed)

    @property
    def stopped(self) -> str | None:
        """Why the work was cut short, if it was: "time limit", "interrupted" or "precision"."""
        return self.document.get("stopped")

    @property
    def seconds(self) -> float:
        """From the built problem to the last measure, without compiling or starting Ray."""
        return float(self.document["seconds"]["search"])

    def problem(self) -> Problem:
        """The table that the result carries, unless it was made without witnesses."""
        stored, tests = self.document["problem"], self.document["tests"]
        if "cells" not in stored:
            raise InputError("the result holds no table: it was made with witnesses = none")
        packed = np.frombuffer(zlib.decompress(base64.b64decode(stored["cells"])), np.uint8)
        names = tuple((name,) for name in stored["hypotheses"])
        problem = Problem(packed.reshape(self.n, -1).copy(), tests, names, tuple(stored["tests"]))
        return problem.with_stored_rules(stored.get("rules", {}))

    def __getitem__(self, measure: str) -> Bounds:
        if measure not in self.measures:
            raise KeyError(f"{measure!r} was not measured: there are {', '.join(self.measures)}")
        return self.measures[measure]

    def __iter__(self) -> Iterator[str]:
        return iter(self.measures)

    def to_json(self) -> str:
        return json.dumps(self.document, separators=(",", ":"))

    def __repr__(self) -> str:
        figures = "".join(f", {name}={bounds}" for name, bounds in self.measures.items())
        return f"Result({self.source!r}, n={self.n}{figures})"
