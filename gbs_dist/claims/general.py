"""Statements about every problem."""

from fractions import Fraction

from gbs_dist.bounds import Bounds
from gbs_dist.claims.claim import Claim, Evidence, Stated
from gbs_dist.claims.powers import queries


def _queries(evidence: Evidence, split: Bounds, round_up: bool) -> Stated:
    return Stated(*(queries(evidence.n, end, round_up) for end in (split.upper, split.lower)))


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
    Claim(
        "ml-theorem-3.2",
        "GBS asks at most log n / -log(1 - beta) questions",
        "worst_max",
        "<=",
        lambda e: _queries(e, e.figures["beta"], round_up=False),
        needs=("beta",),
    ),
    Claim(
        "ml-theorem-3.1",
        "the same, with min(c, 1/(k + 2)) for beta",
        "worst_max",
        "<=",
        lambda e: _queries(e, _neighborly_split(e), round_up=False),
        needs=("c", "k"),
    ),
    Claim("ml-prop-3.1", "alpha is at least 1/k", "alpha", ">=", _one_over_k, needs=("k",)),
    Claim(
        "nowak-theorem-1",
        "GBS asks at most log n / -log(1 - beta_star) questions, rounded up",
        "worst_max",
        "<=",
        lambda e: _queries(e, e.figures["beta_star"], round_up=True),
        needs=("beta_star",),
    ),
    Claim(
        "nowak-theorem-2",
        "the same, with min(c, 1/(k + 2)) for beta_star",
        "worst_max",
        "<=",
        lambda e: _queries(e, _neighborly_split(e), round_up=True),
        needs=("c", "k"),
    ),
    Claim("nowak-linear-search", "GBS asks at most n questions", "worst_max", "<=", lambda e: e.n),
    Claim(
        "nowak-trivial-split",
        "some test always rules out a hypothesis: beta_star is at least 1/n",
        "beta_star",
        ">=",
        lambda e: Fraction(1, e.n),
    ),
    Claim(
        "nowak-trivial-bound",
        "c* is at most 1 - 2/n, so c is at least 1/n",
        "c",
        ">=",
        lambda e: Fraction(1, e.n),
        when=lambda e: e.n >= 2,
        erratum=True,
    ),
)
