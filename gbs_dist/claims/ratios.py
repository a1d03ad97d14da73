"""The price of greed: GBS's figures as ratios to the optimum, and to the information bound."""

from collections.abc import Mapping
from fractions import Fraction

from gbs_dist.bounds import Bounds
from gbs_dist.work import Document

_DEPTHS = {
    "worst_max": "worst",
    "worst_min": "worst",
    "average_max": "average",
    "average_min": "average",
}


def information_bound(kind: str, n: int) -> Fraction:
    """The worst or average depth of a perfectly balanced tree."""
    depth = (n - 1).bit_length()
    return Fraction(depth) if kind == "worst" else depth + 1 - Fraction(1 << depth, n)


def _ratio(figure: Bounds, least: Bounds) -> Bounds:
    if least.upper == 0:  # no question is needed
        return Bounds.of(1)
    return Bounds(max(Fraction(1), figure.lower / least.upper), figure.upper / least.lower)


def ratios(n: int | None, figures: Mapping[str, Bounds]) -> Document:
    """Without `n`, there is no information bound."""
    found = {}
    for name, kind in _DEPTHS.items():
        bases = {
            "optimum": figures.get(f"optimal_{kind}"),
            "information": Bounds.of(information_bound(kind, n)) if n else None,
        }
        if name in figures:
            found[name] = {
                to: _ratio(figures[name], base).to_dict()
                for to, base in bases.items()
                if base and (base.lower or base.exact)
            }
    return found
