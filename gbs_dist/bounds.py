"""A figure: an exact rational value, or a proven interval around it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction


@dataclass(frozen=True, slots=True, eq=False)
class Bounds:
    """Proven rational bounds on a figure, equal when it is exact.

    >>> Bounds.of(Fraction(1, 3)).value
    Fraction(1, 3)
    >>> print(Bounds.of(4, 9) & Bounds.of(6, 12))
    [6, 9]

    A comparison with a number gives what the bounds prove, or raises ValueError.

    >>> Bounds.of(5) == 5, Bounds.of(4, 9) <= 9, Bounds.of(4, 9) == 10, float(Bounds.of(5))
    (True, True, False, 5.0)
    """

    lower: Fraction
    upper: Fraction

    def __post_init__(self) -> None:
        # Two proofs that disagree mean a fault in ours, and no figure may come of it.
        if self.lower > self.upper:
            raise ArithmeticError(f"contradictory bounds: {self.lower} > {self.upper}")

    @classmethod
    def of(cls, lower: Fraction | int, upper: Fraction | int | None = None) -> Bounds:
        return cls(Fraction(lower), Fraction(lower if upper is None else upper))

    @property
    def exact(self) -> bool:
        return self.lower == self.upper

    @property
    def value(self) -> Fraction:
        """The exact figure. Raises ValueError when only an interval is known."""
        if not self.exact:
            raise ValueError(f"the figure is not exact: it lies in {self}")
        return self.lower

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Bounds):
            return (self.lower, self.upper) == (other.lower, other.upper)
        if not isinstance(other, int | float | Fraction):
            return NotImplemented
        return self.lower <= other <= self.upper and self.value == other

    def __hash__(self) -> int:
        return hash(self.lower if self.exact else (self.lower, self.upper))

    def _decided(self, at_lower: bool, at_upper: bool) -> bool:
        if at_lower != at_upper:
            raise ValueError(f"the bounds do not decide that: the figure lies in {self}")
        return at_lower

    def __le__(self, number: float | Fraction) -> bool:
        return self._decided(self.lower <= number, self.upper <= number)

    def __ge__(self, number: float | Fraction) -> bool:
        return self._decided(self.lower >= number, self.upper >= number)

    def __lt__(self, number: float | Fraction) -> bool:
        return not self >= number

    def __gt__(self, number: float | Fraction) -> bool:
        return not self <= number

    def __float__(self) -> float:
        return float(self.value)

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __contains__(self, value: Fraction | int) -> bool:
        return self.lower <= value <= self.upper

    def __and__(self, other: Bounds) -> Bounds:
        return Bounds(max(self.lower, other.lower), min(self.upper, other.upper))

    def __str__(self) -> str:
        lower, upper = rational_text(self.lower), rational_text(self.upper)
        return lower if self.exact else f"[{lower}, {upper}]"

    def to_dict(self) -> dict[str, str]:
        return {"lower": rational_text(self.lower), "upper": rational_text(self.upper)}

    @classmethod
    def from_dict(cls, stored: dict[str, str]) -> Bounds:
        return cls(parse_rational(stored["lower"]), parse_rational(stored["upper"]))


# Both directions go through Decimal, since int refuses to convert more than 4,300 digits.


def rational_text(value: Fraction) -> str:
    numerator = str(Decimal(value.numerator))
    return numerator if value.denominator == 1 else f"{numerator}/{Decimal(value.denominator)}"


def parse_rational(text: str) -> Fraction:
    if not re.fullmatch(r"-?[0-9]+(/[0-9]+)?", text):
        raise ValueError(f"{text[:40]!r} is not a rational number")
    numerator, _, denominator = text.partition("/")
    return Fraction(int(Decimal(numerator)), int(Decimal(denominator or 1)))
