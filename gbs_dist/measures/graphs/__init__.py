"""How closely the tests are connected, and the split that the lemma derives from that."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from gbs_dist.bounds import Bounds
from gbs_dist.measures.measure import Context, Measure


def lemma_beta(c: Fraction, alpha: Fraction) -> Fraction:
    return min(c, 1 / (1 / alpha + 2))


def _beta(figures: Mapping[str, Bounds]) -> Bounds:
    c, alpha = figures["c"], figures["alpha"]
    return Bounds(lemma_beta(c.lower, alpha.lower), lemma_beta(c.upper, alpha.upper))


def _k(context: Context) -> dict[str, Any]:
    from gbs_dist.measures.graphs.neighborly import Neighborly  # noqa: PLC0415 (it loads numba)

    return {"k": Neighborly(context.problem)}


def _alpha(context: Context) -> dict[str, Any]:
    from gbs_dist.measures.graphs.split_neighborly import SplitNeighborly  # noqa: PLC0415

    return {"alpha": SplitNeighborly(context.problem, context.wants_large_witnesses)}


_K = "tests connect in steps that change at most k answers"
_ALPHA = "tests connect in steps whose changes split this evenly"
_BETA = "the split that the split-neighborly lemma guarantees"
MEASURES = (
    Measure("k", "beta", _K, "hypotheses", 31, _k, is_whole=True),
    Measure("alpha", "beta", _ALPHA, "split", 32, _alpha),
    Measure("beta", "beta", _BETA, "split", 33, derived=_beta),
)
