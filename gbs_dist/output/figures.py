"""Every figure of a result under a flat name: for a data frame, a predicate and the report."""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from math import inf
from typing import NamedTuple

from gbs_dist.bounds import Bounds, parse_rational
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.result import StoredResult
from gbs_dist.text import figure
from gbs_dist.work import Document

CACHED = 1 << 14  # a large grid repeats few figures, so each is parsed once and shared
_HUNTED = {"worst_max_to_optimum": "worst_ratio", "average_max_to_optimum": "average_ratio"}
DERIVED = {
    "tie_gap": "worst_max - worst_min: how much the choice among ties can matter",
    "worst_ratio": "worst_max / optimal_worst",
    "average_ratio": "average_max / optimal_average",
}
NOISY = {
    "noise_p": "the chance that an answer is wrong",
    "noise_delta": "the chance of failure that is allowed",
    "noise_failure": "the chance that noisy search ends at a wrong hypothesis",
    "noise_queries_mean": "its queries on average",
    "noise_queries_median": "the queries that half of its runs stay within",
    "noise_queries_enough": "the queries that a run stays within, with probability 1 - delta",
}
_TAKEN = {"source", "family", "n", "tests", "exact", "table", "result", "parameters"}
_TAKEN |= {"rules", "inseparable", *MEASURES, *DERIVED, *NOISY}
_ENDINGS = ("_lower", "_upper", "_to_optimum", "_to_information")
PARAMETER = "parameter_"


class Span(NamedTuple):
    """The ends of a figure as they are stored. Unlike Bounds, a stated value may reach "inf"."""

    lower: str
    upper: str

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @property
    def ends(self) -> tuple[Fraction | float, Fraction | float]:
        return _number(self.lower), _number(self.upper)

    @property
    def floats(self) -> tuple[float, float]:
        return _float(self.lower), _float(self.upper)

    @property
    def bounds(self) -> Bounds:
        return _bounds(self)

    @property
    def text(self) -> str:
        return _text(self)


_span = lru_cache(CACHED)(Span)


def span_of(stored: Document) -> Span:
    return _span(stored["lower"], stored["upper"])


@lru_cache(CACHED)
def _number(text: str) -> Fraction | float:
    return inf if text == "inf" else parse_rational(text)


@lru_cache(CACHED)
def _float(text: str) -> float:
    return float(_number(text))


@lru_cache(CACHED)
def _bounds(span: Span) -> Bounds:
    return Bounds.from_dict(span._asdict())


@lru_cache(CACHED)
def _text(span: Span) -> str:
    if span.upper != "inf":
        return figure(span.bounds)
    return "infinity" if span.exact else f"{span.lower} or more"


@lru_cache(CACHED)
def _tie_gap(worst: Span, best: Span) -> Span:
    gap = worst.bounds - best.bounds
    return span_of(Bounds.of(max(gap.lower, 0), gap.upper).to_dict())


def figures_of(result: StoredResult) -> dict[str, Span]:
    """Its measures, tie gap, ratios and figures of noisy search, as far as it has them."""
    stored = result.document
    found = {name: span_of(one) for name, one in stored["measures"].items() if "lower" in one}
    if "worst_max" in found and "worst_min" in found:
        found["tie_gap"] = _tie_gap(found["worst_max"], found["worst_min"])
    for measure, bases in stored.get("ratios", {}).items():
        for base, ratio in bases.items():
            found[_ratio_name(measure, base)] = span_of(ratio)
    if noisy := stored.get("noisy"):
        found["noise_p"] = _span(noisy["p"], noisy["p"])
        named = ((f"noise_{name}", one) for name, one in noisy["figures"].items())
        found |= {name: span_of(one) for name, one in named if name in NOISY}
    return found


@lru_cache(CACHED)
def _ratio_name(measure: str, base: str) -> str:
    name = f"{measure}_to_{base}"
    return _HUNTED.get(name, name)


@lru_cache(CACHED)
def parameter_name(name: str) -> str:
    """Its name beside the figures. That does not depend on which of them were measured.

    >>> parameter_name("width"), parameter_name("n"), parameter_name("k")
    ('width', 'parameter_n', 'parameter_k')
    """
    clashes = name in _TAKEN or name.endswith(_ENDINGS) or name.startswith((PARAMETER, "_"))
    return PARAMETER + name if clashes else name
