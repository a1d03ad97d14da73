"""What Mussmann and Liang (2018) state about particular families."""

from fractions import Fraction
from functools import partial
from math import comb, isqrt

from gbs_dist.claims.claim import Claim, Evidence

_HALF = Fraction(1, 2)


def _root_n(evidence: Evidence) -> int:
    """k is whole, so k ≥ √n says that k is at least √n rounded up."""
    return isqrt(evidence.n - 1) + 1


def _arc_lengths(evidence: Evidence) -> int:
    m = evidence.whole("m")
    return m - 2 * -(-m // 4) + 1


def _clauses(variables: int, sizes: range) -> int:
    return sum(comb(variables, size) for size in sizes)


def _several_dimensions(evidence: Evidence) -> bool:
    return evidence["d"] >= 2


def _wide(evidence: Evidence) -> bool:
    return evidence["m"] >= 2 and evidence["d"] >= 2 * evidence["m"]


_polygon = partial(Claim, families=("polygon",), when=lambda e: e["balance"] == Fraction(1, 4))
_disjunction = partial(Claim, families=("disjunction",))
_cnf = partial(Claim, families=("cnf",))
_box = partial(Claim, families=("box",))
_shape = partial(Claim, families=("box", "ball", "shape"))

CLAIMS = (
    Claim(
        "ml-sample-rich",
        "a sample-rich problem is 1-neighborly",
        "k",
        "<=",
        lambda _: 1,
        families=("sample_rich",),
    ),
    _polygon(
        "ml-pentagon-n",
        "the pentagon has 20 classifiers with both labels",
        "n",
        "=",
        lambda _: 20,
        when=lambda e: e["m"] == 5 and e["balance"] == 0,
    ),
    _polygon(
        "ml-polygon-n", "n is m(m - 2⌈m/4⌉ + 1)", "n", "=", lambda e: e["m"] * _arc_lengths(e)
    ),
    _polygon(
        "ml-polygon-delta",
        "adjacent vertices have a Δ of m - 2⌈m/4⌉ + 1",
        "delta",
        "=",
        _arc_lengths,
        of_family=True,
    ),
    _polygon(
        "ml-polygon-k",
        "k is at least √n / 2, for m ≥ 4",
        "k",
        ">=",
        lambda e: (_root_n(e) + 1) // 2,
        when=lambda e: e["balance"] == Fraction(1, 4) and e["m"] >= 4,
    ),
    _polygon(
        "ml-prop-4.1",
        "alpha is at least 1/3",
        "alpha",
        ">=",
        lambda _: Fraction(1, 3),
        when=lambda _: True,
    ),
    _polygon("ml-polygon-c", "c is at least 1/4", "c", ">=", lambda _: Fraction(1, 4)),
    _polygon(
        "ml-polygon-depth",
        "GBS asks at most 3.2 log n questions",
        "worst_max",
        "<=",
        lambda e: ((e.n**16).bit_length() - 1) // 5,
    ),
    _disjunction("ml-disjunction-c", "c is 1/2", "c", "=", lambda _: _HALF),
    _disjunction(
        "ml-disjunction-n",
        "n is the sum of C(d, i) for i from 1 to m",
        "n",
        "=",
        lambda e: _clauses(e.whole("d"), range(1, e.whole("m") + 1)),
    ),
    _disjunction(
        "ml-disjunction-k",
        "k is at least the sum of C(d - 1, i - 1) for i from 1 to m",
        "k",
        ">=",
        lambda e: _clauses(e.whole("d") - 1, range(e.whole("m"))),
    ),
    _disjunction(
        "ml-disjunction-k-root",
        "k is at least √n, for m ≥ 2 and d ≥ 2m",
        "k",
        ">=",
        _root_n,
        when=_wide,
    ),
    _disjunction(
        "ml-theorem-4.1", "alpha is at least 1/(m + 1)", "alpha", ">=", lambda e: 1 / (e["m"] + 1)
    ),
    _cnf(
        "ml-cnf-k-root",
        "k is at least √n; checked for m ≥ 2 and d ≥ 2m",
        "k",
        ">=",
        _root_n,
        when=_wide,
    ),
    _cnf(
        "ml-theorem-4.2",
        "alpha is at least 1/(m + 1 + 3(l - 1))",
        "alpha",
        ">=",
        lambda e: 1 / (e["m"] + 1 + 3 * (e["l"] - 1)),
    ),
    _shape(
        "ml-localization-c",
        "c is 1/2 when the hypotheses lie within the shape",
        "c",
        "=",
        lambda _: _HALF,
    ),
    _box("ml-theorem-4.3", "alpha is at least 1/4", "alpha", ">=", lambda _: Fraction(1, 4)),
    _box(
        "ml-flat-box",
        "alpha is at least 1/3, for d = 2",
        "alpha",
        ">=",
        lambda _: Fraction(1, 3),
        when=lambda e: e["d"] == 2,
    ),
    _box(
        "ml-box-k", "k is the largest cross-section", "k", "=", lambda e: e["shadow"], erratum=True
    ),
    _shape(
        "ml-theorem-4.4",
        "alpha is at least 1/(4d + 1)",
        "alpha",
        ">=",
        lambda e: 1 / (4 * e["d"] + 1),
    ),
    _shape(
        "ml-shadow-k",
        "k is at least the largest shadow along an axis",
        "k",
        ">=",
        lambda e: e["shadow"],
        erratum=True,
    ),
    _shape(
        "ml-localization-k-root",
        "k is at least √n, for d ≥ 2",
        "k",
        ">=",
        _root_n,
        when=_several_dimensions,
        erratum=True,
    ),
    Claim(
        "ml-theorem-4.5",
        "alpha is at least 1/max(16, 8r)",
        "alpha",
        ">=",
        lambda e: 1 / max(Fraction(16), 8 * e["r"]),
        families=("linear",),
    ),
    Claim("ml-linear-k-root", "k is at least √n", "k", ">=", _root_n, families=("linear_special",)),
)
