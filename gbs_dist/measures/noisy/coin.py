"""Nowak's adaptive coin procedure, and the distribution of what it does.

It tosses 1, 2, 4, … times in all, and stops at stage j once the share of heads is further from
1/2 than √((j + 1)·ln(2/δ) / 2^j). Here a toss is one query, wrong with the chance p.

Chances are integers in units of 1/ONE, and always rounded down. Each is thus a lower bound, and
whatever is missing from their total bounds the error of all of them together.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import count
from math import isqrt
from typing import Any

import flint

from gbs_dist.bounds import Bounds

BITS = 256
ONE = 1 << BITS


def _ball(value: Fraction) -> Any:
    return flint.arb(value.numerator) / value.denominator


def _floor(expression: Callable[[], Any]) -> int:
    """The floor of an irrational number, by interval arithmetic, refined until it is sure."""
    for doubling in count():
        with flint.ctx.workprec(128 << doubling):
            if (floor := expression().floor().unique_fmpz()) is not None:
                return int(floor)
    raise AssertionError


@lru_cache(maxsize=1024)
def margin(stage: int, delta: Fraction) -> int:
    """The procedure goes on while heads and tails differ by no more than this."""
    return isqrt(_floor(lambda: (4 * (stage + 1) << stage) * _ball(2 / delta).log()))


def stated_tosses(p: Fraction, delta: Fraction) -> int:
    """Lemma 1's m(δ), rounded down."""

    def formula() -> Any:
        ratio = _ball(2 / delta).log() / _ball((1 - 2 * p) ** 2)
        return ratio * ratio.log()

    return _floor(formula)


def _binomial(tosses: int, p: Fraction) -> tuple[int, list[int]]:
    """The least count of errors that has a chance to speak of, and the chances from there up."""
    if p == 0:
        return 0, [ONE]
    mode, odds = int((tosses + 1) * p), p / (1 - p)
    with flint.ctx.workprec(2 * BITS):
        peak = flint.arb.bin_uiui(tosses, mode) * _ball(p) ** mode * _ball(1 - p) ** (tosses - mode)
        top = int((peak * ONE).lower().floor().unique_fmpz())
    up, down = [top], [top]
    while up[-1]:
        errors = mode + len(up) - 1
        up.append(up[-1] * (tosses - errors) * odds.numerator // ((errors + 1) * odds.denominator))
    while down[-1]:
        errors = mode - len(down) + 1
        down.append(
            down[-1] * errors * odds.denominator // ((tosses - errors + 1) * odds.numerator)
        )
    return mode - len(down) + 2, down[-2:0:-1] + up[:-1]


@dataclass(frozen=True)
class Coin:
    right: dict[int, int]  # by number of tosses: the chance to stop there with the right answer
    wrong: int
    mean_tosses: Bounds

    @property
    def error(self) -> Bounds:
        return Bounds(Fraction(self.wrong, ONE), 1 - Fraction(sum(self.right.values()), ONE))

    def right_within(self, tosses: int) -> Bounds:
        chance = sum(chance for spent, chance in self.right.items() if spent <= tosses)
        missing = self.error.upper - self.error.lower
        return Bounds(Fraction(chance, ONE), Fraction(chance, ONE) + missing)


@lru_cache(maxsize=64)
def coin(p: Fraction, delta: Fraction) -> Coin:
    right: dict[int, int] = {}
    wrong, least, going_on = 0, 0, [ONE]  # going_on[i]: the chance of least + i errors so far
    low_mean = high_mean = ONE  # the mean is the sum, over all tosses, of the chance to make it
    gap = Fraction(1, 2) - p
    for stage in count():
        tosses = 1 << stage
        if going_on:
            more, chances = _binomial(max(1, tosses // 2), p)
            product = flint.fmpz_poly(going_on) * flint.fmpz_poly(chances)
            least, chances = least + more, [int(chance) >> BITS for chance in product.coeffs()]
            first = max(0, (tosses - margin(stage, delta) + 1) // 2 - least)
            end = max(0, (tosses + margin(stage, delta)) // 2 + 1 - least)
            right[tosses], wrong = sum(chances[:first]), wrong + sum(chances[end:])
            least, going_on = least + first, chances[first:end] if any(chances[first:end]) else []
        low_mean += tosses * sum(going_on)
        high_mean += tosses * (ONE - wrong - sum(right.values()))
        # From here on, Hoeffding puts the chance of going on below exp(-tosses·gap²/2).
        if not going_on and margin(stage, delta) < tosses * gap and tosses * gap**2 > 2 * BITS:
            mean = Bounds(Fraction(low_mean, ONE), Fraction(high_mean + tosses, ONE))
            return Coin({spent: chance for spent, chance in right.items() if chance}, wrong, mean)
    raise AssertionError
