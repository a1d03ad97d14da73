"""What Nowak (2008) states about particular families. His c* is 1 - 2c."""

from fractions import Fraction
from functools import partial

from gbs_dist.claims.claim import Claim

_HALF = Fraction(1, 2)

_thresholds = partial(Claim, families=("thresholds",))
_intervals = partial(Claim, families=("intervals",))
_disjoint = partial(Claim, families=("disjoint_intervals",))
_hyperplanes = partial(Claim, families=("hyperplanes",))
_three_points = partial(Claim, families=("three_points",))

CLAIMS = (
    _thresholds(
        "nowak-guessing-game",
        "of 100 values, at most 100 · 2^-(j + 1) are left after j questions. It is a slip in the "
        "introduction; we check it at j = 6, where it leaves fewer than two",
        "worst_min",
        "<=",
        lambda _: 6,
        when=lambda e: e.n == 100,
        erratum=True,
    ),
    _thresholds(
        "nowak-threshold-bits",
        "with n = 2^m, each question gives one bit",
        "worst_max",
        "=",
        lambda e: e.n.bit_length() - 1,
        when=lambda e: e.n.bit_count() == 1,
    ),
    _thresholds(
        "nowak-threshold-split",
        "condition (2), read for sets of two or more, holds with 1/3, so beta_star is at least 1/3",
        "beta_star",
        ">=",
        lambda _: Fraction(1, 3),
    ),
    _thresholds("nowak-threshold-c", "c* is 0, so c is 1/2", "c", "=", lambda _: _HALF),
    _thresholds("nowak-threshold-k", "thresholds are 1-neighborly", "k", "<=", lambda _: 1),
    _intervals(
        "nowak-interval-k",
        "intervals with no shared endpoint are 1-neighborly",
        "k",
        "<=",
        lambda _: 1,
    ),
    _intervals(
        "nowak-interval-coherence",
        "lengths of at least l give c* ≤ |2l - 1|, so c is at least min(l, 1 - l)",
        "c",
        ">=",
        lambda e: min(e["shortest"], 1 - e["shortest"]),
        erratum=True,
    ),
    _disjoint(
        "nowak-disjoint-c",
        "c* is 1 - 2/n, so c is 1/n",
        "c",
        "=",
        lambda e: Fraction(1, e.n),
        when=lambda e: e.n >= 2 and not e["dyadic"],
    ),
    _disjoint(
        "nowak-dyadic",
        "dyadic queries find the interval as a binary code would, in ⌈log n⌉ questions",
        "worst_min",
        "<=",
        lambda e: (e.n - 1).bit_length(),
        when=lambda e: bool(e["dyadic"]),
    ),
    _hyperplanes(
        "nowak-hyperplane-c",
        "c* is at most 1 - 2^(1 - d), so c is at least 2^-d",
        "c",
        ">=",
        lambda e: _HALF ** e.whole("d"),
    ),
    _hyperplanes("nowak-hyperplane-k", "hyperplanes are 2-neighborly", "k", "<=", lambda _: 2),
    _hyperplanes(
        "nowak-origin-c",
        "through the origin, c* is 0, so c is 1/2",
        "c",
        "=",
        lambda _: _HALF,
        when=lambda e: bool(e["origin"]),
    ),
    _three_points("nowak-three-points-n", "there are six classifiers", "n", "=", lambda _: 6),
    _three_points(
        "nowak-three-points-k",
        "any two queries differ on four hypotheses, so k is 4",
        "k",
        "=",
        lambda _: 4,
    ),
    Claim(
        "nowak-lemma-1",
        "some procedure is right within m(δ') tosses, with probability 1 - δ'. We judge only the "
        "one that is printed, so a violation does not refute the lemma",
        "coin_in_time",
        ">=",
        lambda e: 1 - e.figures["coin_delta"].value,
        erratum=True,
    ),
    Claim(
        "nowak-coin-error",
        "the coin procedure is wrong with probability at most δ'",
        "coin_error",
        "<=",
        lambda e: e.figures["coin_delta"].value,
    ),
    Claim(
        "nowak-theorem-3",
        "GBS with repeated queries fails with probability at most δ",
        "failure",
        "<=",
        lambda e: e.figures["delta"].value,
    ),
)
