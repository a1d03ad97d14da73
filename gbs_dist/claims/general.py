"""Statements about every problem."""

from collections.abc import Callable
from fractions import Fraction
from math import log, log1p

from gbs_dist.bounds import Bounds
from gbs_dist.claims.claim import Claim, Evidence, Stated
from gbs_dist.claims.powers import queries


def _depth_theorem(
    name: str, statement: str, split: Callable[[Evidence], Bounds], *needs: str, up: bool = False
) -> Claim:
    """GBS asks at most log n / -log(1 - split) questions, rounded down or else `up`."""

    def stated(evidence: Evidence) -> Stated:
        ends = split(evidence).upper, split(evidence).lower
        return Stated(*(queries(evidence.n, end, up) for end in ends))

    def unrounded(evidence: Evidence) -> float | None:
        least = split(evidence)
        return log(evidence.n) / -log1p(-least.value) if least.exact and 0 < least < 1 else None

    return Claim(name, statement, "worst_max", "<=", stated, needs, unrounded=unrounded)


def _neighborly_split(evidence: Evidence) -> Bounds:
    c, k = evidence.figures["c"], evidence.figures["k"]
    return Bounds(min(c.lower, 1 / (k.upper + 2)), min(c.upper, 1 / (k.lower + 2)))


def _one_over_k(evidence: Evidence) -> Stated:
    k = evidence.figures["k"]
    return Stated(*(1 / end if end else None for end in (k.upper, k.lower)))


CLAIMS = (
    Claim(
        "ml-lemma-3.1",
        "every subset splits at least as evenly as beta",
        "beta_star",
        ">=",
        lambda e: Stated(e.figures["beta"].lower, e.figures["beta"].upper),
        needs=("beta",),
    ),
    _depth_theorem(
        "ml-theorem-3.2",
        "GBS asks at most log n / -log(1 - beta) questions",
        lambda e: e.figures["beta"],
        "beta",
    ),
    _depth_theorem(
        "ml-theorem-3.1", "the same, with min(c, 1/(k + 2)) for beta", _neighborly_split, "c", "k"
    ),
    Claim("ml-prop-3.1", "alpha is at least 1/k", "alpha", ">=", _one_over_k, needs=("k",)),
    _depth_theorem(
        "nowak-theorem-1",
        "GBS asks at most log n / -log(1 - beta_star) questions, rounded up; "
        "condition (2) is read for sets of two or more",
        lambda e: e.figures["beta_star"],
        "beta_star",
        up=True,
    ),
    _depth_theorem(
        "nowak-theorem-2",
        "GBS asks at most log n / -log(1 - min(c, 1/(k + 2))) questions, rounded up",
        _neighborly_split,
        "c",
        "k",
        up=True,
    ),
    Claim("nowak-linear-search", "GBS asks at most n questions", "worst_max", "<=", lambda e: e.n),
    Claim(
        "nowak-trivial-split",
        "some test always rules out a hypothesis: beta_star is at least 1/n",
        "beta_star",
        ">=",
        lambda e: Fraction(1, e.n),
    ),
)

# No longer judged, since Nowak does not say that it always holds. Stored results may carry it.
WITHDRAWN = (
    Claim(
        "nowak-trivial-bound",
        "withdrawn",
        "c",
        ">=",
        lambda e: Fraction(1, e.n),
        when=lambda e: e.n >= 2,
        erratum=True,
    ),
)
