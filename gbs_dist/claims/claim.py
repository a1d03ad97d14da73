"""A claim compares one figure with the value that a paper states for it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from gbs_dist.bounds import Bounds, rational_text
from gbs_dist.problem import Origin
from gbs_dist.work import Document

FIRST_RELEASE = "0.1.0"
Verdict = Literal["holds", "tight", "violated", "vacuous", "open"]
VERDICTS: tuple[Verdict, ...] = ("holds", "tight", "violated", "vacuous", "open")


@dataclass(frozen=True)
class Evidence:
    n: int
    figures: Mapping[str, Bounds]
    origin: Origin

    def __getitem__(self, fact: str) -> Fraction:
        return self.origin.facts[fact]

    def whole(self, fact: str) -> int:
        return int(self[fact])

    def figure(self, name: str) -> Bounds | None:
        return Bounds.of(self.n) if name == "n" else self.figures.get(name)


class Stated(NamedTuple):
    """The range of a stated value that depends on inexact figures. None stands for infinity."""

    lower: Fraction | int | None
    upper: Fraction | int | None


@dataclass(frozen=True)
class Claim:
    id: str
    statement: str
    figure: str  # a measure or "n"
    relation: Literal[">=", "<=", "="]
    stated: Callable[[Evidence], Stated | Fraction | int]
    needs: tuple[str, ...] = ()  # the measures that `stated` reads
    families: tuple[str, ...] = ()  # or every problem
    when: Callable[[Evidence], bool] = lambda _: True
    erratum: bool = False  # known to fail as printed
    of_family: bool = False  # `figure` names a fact that the family computed from its table
    since: str = FIRST_RELEASE  # the results of earlier releases need not have it
    unrounded: Callable[[Evidence], float | None] = lambda _: None  # for display only

    def judge(self, evidence: Evidence) -> Document | None:
        if self.families and evidence.origin.family not in self.families:
            return None
        name = self.figure
        figure = Bounds.of(evidence[name]) if self.of_family else evidence.figure(name)
        if not (
            figure and all(need in evidence.figures for need in self.needs) and self.when(evidence)
        ):
            return None
        stated = self.stated(evidence)
        stated = stated if isinstance(stated, Stated) else Stated(stated, stated)
        lower, upper = ("inf" if end is None else rational_text(Fraction(end)) for end in stated)
        return {
            "verdict": self._verdict(figure, stated),
            "figure": self.figure,
            "computed": figure.to_dict(),
            "relation": self.relation,
            "stated": {"lower": lower, "upper": upper},
        } | ({"erratum": True} if self.erratum else {})

    def _verdict(self, figure: Bounds, stated: Stated) -> Verdict:
        low, high = stated
        if low is None or (self.relation == ">=" and high == 0):
            return "vacuous"
        too_small, too_large = figure.upper < low, high is not None and figure.lower > high
        at_least, at_most = high is not None and figure.lower >= high, figure.upper <= low
        if (too_small and self.relation != "<=") or (too_large and self.relation != ">="):
            return "violated"
        if at_least and at_most:
            return "tight"
        return "holds" if {">=": at_least, "<=": at_most, "=": False}[self.relation] else "open"
