"""GBS against a noisy oracle (Nowak V): each question is repeated by the coin procedure.

One wrong answer rules the true hypothesis out, so the search fails most often, and asks most,
for the deepest hypothesis under the worst ties. A wrong turn may change the number of questions
that follow. The distribution therefore counts the runs that succeed, and the chance of failure
widens every upper bound.
"""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from itertools import accumulate, count
from math import ceil, floor

import flint

from gbs_dist.bounds import Bounds, rational_text
from gbs_dist.measures.measure import Noise
from gbs_dist.measures.noisy.coin import BITS, ONE, Coin, coin, margin, stated_tosses
from gbs_dist.work import Document

_NEGLIGIBLE = ONE >> 80
_LISTED = ONE // 10**12
MOST_QUESTIONS = 1000  # for a distribution; deeper searches still get the other figures
_MOST_SUMS = 5000
_DIGITS = 15


def _short(bounds: Bounds) -> Bounds:
    """Rounded outwards to decimals."""
    size = bounds.upper.denominator.bit_length() - bounds.upper.numerator.bit_length()
    scale = Fraction(10) ** (_DIGITS + size * 3 // 10)
    return Bounds(floor(bounds.lower * scale) / scale, ceil(bounds.upper * scale) / scale)


def _any_error(chance: Fraction, questions: int, up: bool) -> Fraction:
    survives, each = ONE, (floor if up else ceil)((1 - chance) * ONE)
    for _ in range(questions):
        survives = survives * each >> BITS if up else -(-survives * each >> BITS)
    return 1 - Fraction(survives, ONE)


def _successes(one: Coin, questions: int) -> dict[int, int]:
    """By total number of queries, the chance to get every answer right with that many."""
    polynomials = flint.fmpz_mpoly_ctx.get(("queries",))

    def followed_by(first: dict[int, int], second: dict[int, int]) -> dict[int, int]:
        a, b = (polynomials.from_dict({(at,): some[at] for at in some}) for some in (first, second))
        sums = Counter({int(at): int(chance) >> BITS for (at,), chance in (a * b).terms()})
        return {at: chance for at, chance in sums.most_common(_MOST_SUMS) if chance > _NEGLIGIBLE}

    totals = {0: ONE}
    for bit in f"{questions:b}":
        totals = followed_by(totals, totals)
        totals = followed_by(totals, one.right) if bit == "1" else totals
    return dict(sorted(totals.items()))


def _quantile(totals: dict[int, int], share: Fraction) -> Bounds | None:
    """The least number of queries that suffices with that chance, unless truncation hides it."""

    def first(start: int) -> int | None:
        below = zip((0, *totals), accumulate(totals.values(), initial=start), strict=True)
        return next((total for total, chance in below if chance >= share * ONE), None)

    lower, upper = first(ONE - sum(totals.values())), first(0)
    return None if lower is None or upper is None else Bounds.of(lower, upper)


def noisy_search(most: int, noise: Noise) -> Document:
    """`most` is worst_max: Nowak's n_o, by which δ is shared among the questions."""
    p, delta, each = noise.p, noise.delta, noise.delta / max(1, most)
    one, allowed = coin(p, each), stated_tosses(p, each)
    failure = Bounds(
        _any_error(one.error.lower, most, up=False), _any_error(one.error.upper, most, up=True)
    )
    totals, mean = _successes(one, most) if most <= MOST_QUESTIONS else {}, one.mean_tosses
    figures = {
        "failure": _short(failure),
        "queries_mean": _short(Bounds(most * mean.lower * (1 - failure.upper), most * mean.upper)),
        "queries_median": _quantile(totals, Fraction(1, 2)),
        "queries_enough": _quantile(totals, 1 - delta),
        "coin_error": _short(one.error),
        "coin_in_time": _short(one.right_within(allowed)),
        "delta": Bounds.of(delta),
        "coin_delta": Bounds.of(each),
    }
    unsure = ONE - sum(totals.values())
    chances = {
        total: _short(Bounds(Fraction(chance, ONE), Fraction(chance + unsure, ONE)))
        for total, chance in totals.items()
        if chance > _LISTED
    }
    left_out = _short(Bounds.of(1 - sum(chance.lower for chance in chances.values()))).upper
    return {
        "p": rational_text(p),
        "questions": most,
        "stated_tosses": allowed,
        "fewest_tosses": next(1 << stage for stage in count() if margin(stage, each) < 1 << stage),
        "figures": {name: bounds.to_dict() for name, bounds in figures.items() if bounds},
        "distribution": [
            {"queries": total, **chance.to_dict()} for total, chance in chances.items()
        ],
        "truncation_error": rational_text(left_out),
    }
