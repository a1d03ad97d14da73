"""The six rules that widen the papers' problem, and the numbers that they bring."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Flag, auto
from fractions import Fraction
from math import gcd, lcm

from gbs_dist.errors import InputError

YES_NO = ("no", "yes")
MAX_ANSWERS = 256  # of one test
MAX_WHOLE = 1 << 30  # all the weights, or the costs of one path, as whole numbers
_MOST_DIGITS = 10**400  # of a numerator or a denominator


class Rule(Flag):
    LABELS = auto()
    WEIGHTS = auto()
    COSTS = auto()
    SEVERAL_ANSWERS = auto()
    OPEN_CELLS = auto()
    LOOSE_GREED = auto()

    @property
    def words(self) -> list[str]:
        return [str(one.name).lower().replace("_", " ") for one in self]


PLAIN = Rule(0)
EVERY_RULE = ~PLAIN
NOT_YES_NO = Rule.SEVERAL_ANSWERS | Rule.OPEN_CELLS


def whole_numbers(amounts: Sequence[Fraction]) -> list[int] | None:
    """The amounts as multiples of their greatest common unit. None if that is far too small."""
    denominator = 1
    for one in {amount.denominator for amount in amounts}:
        if (denominator := lcm(denominator, one)) > _MOST_DIGITS**2:
            return None
    numbers = [one.numerator * (denominator // one.denominator) for one in amounts]
    common = gcd(*numbers)
    return [one // common for one in numbers]


def fitted(
    amounts: Sequence[Fraction], what: str, load: Callable[[list[int]], int] = sum
) -> tuple[tuple[Fraction, ...], tuple[str, ...]]:
    """The amounts, rounded if their `load` as whole numbers is too great; and a note if so.

    >>> fitted([Fraction(1, 3), Fraction("0.1234567891")], "Weights")[1]
    ('Weights were rounded to multiples of 1e-9, and none to 0. All figures are for those.',)
    """
    if (whole := whole_numbers(amounts)) and load(whole) <= MAX_WHOLE:
        return tuple(amounts), ()
    largest = max(amounts)
    power = len(str(largest.numerator)) - len(str(largest.denominator)) - 11
    while True:
        unit = Fraction(10) ** power
        numbers = [max(1, round(one / unit)) for one in amounts]
        if load(numbers) <= MAX_WHOLE:
            note = f"{what} were rounded to multiples of 1e{power}, and none to 0."
            return tuple(one * unit for one in numbers), (f"{note} All figures are for those.",)
        power += 1


def positive(amounts: Sequence[Fraction], count: int, what: str) -> Sequence[Fraction]:
    if len(amounts) != count:
        raise InputError(f"there are {len(amounts):,} {what}s, where {count:,} are needed")
    amounts = [one if isinstance(one, Fraction) else Fraction(str(one)) for one in amounts]
    if (least := min(amounts)) <= 0:
        raise InputError(f"a {what} must be positive, not {least}")
    if max(max(one.numerator, one.denominator) for one in amounts) > _MOST_DIGITS:
        raise InputError(f"a {what} has too many digits")
    return amounts


def checked_min_split(share: Fraction) -> Fraction:
    if not (0 <= share <= 1 and share.denominator <= MAX_WHOLE):
        raise InputError(f"min_split must lie from 0 to 1, with at most 9 decimals, not {share}")
    return share
