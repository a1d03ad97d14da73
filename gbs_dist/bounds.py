"""A figure: an exact rational value, or a proven interval around it."""

from __future__ import annotations

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

from gbs_dist.errors import UndecidedError

_TEXT_FORMAT = re.compile(r"(.?[<>^])?([1-9][0-9]*)?s?")  # only a fill, an alignment and a width
_Ends = tuple[Any, Any]


def _ends(operand: object) -> _Ends | None:
    if isinstance(operand, Bounds):
        return operand.lower, operand.upper
    if isinstance(operand, Integral):
        return int(operand), int(operand)  # numpy's integers would overflow
    return (operand, operand) if isinstance(operand, Real) else None


def _is_monotone(operation: object, left: _Ends, right: _Ends) -> bool:
    """In each operand, so that the extremes lie at the ends of both."""
    if operation in (operator.truediv, operator.floordiv):
        return not right[0] <= 0 <= right[1]
    if operation is operator.pow:
        return bool(left[0] > 0 or (left[0] == 0 and right[0] > 0))
    return operation is not operator.mod


def _arithmetic(operation: Callable[[Any, Any], Any], reflected: bool = False) -> Any:
    def compute(bounds: Bounds, other: object) -> Any:
        if (ends := _ends(other)) is None:
            return NotImplemented
        own = bounds.lower, bounds.upper
        left, right = (ends, own) if reflected else (own, ends)
        if bounds.exact and not (isinstance(other, Bounds) and not other.exact):
            value = operation(left[0], right[0])
            return bounds.of(value) if isinstance(value, int | Fraction) else value
        if _is_monotone(operation, left, right):
            corners = [operation(a, b) for a in left for b in right]
            if all(abs(corner) < math.inf for corner in corners):
                return bounds.of(min(corners), max(corners))
        raise UndecidedError(f"{operation.__name__} of {bounds} and {other} gives no bounds")

    return compute


@dataclass(frozen=True, slots=True, eq=False)
class Bounds:
    """Proven rational bounds on a figure, equal when it is exact.

    >>> Bounds.of(Fraction(1, 3)).value
    Fraction(1, 3)
    >>> print(Bounds.of(4, 9) & Bounds.of(6, 12))
    [6, 9]

    A comparison gives what the bounds prove, or raises UndecidedError, which is a ValueError.
    Only `==` between two Bounds differs: it says whether they have the same ends.

    >>> Bounds.of(5) == 5, Bounds.of(4, 9) <= 9, Bounds.of(4, 9) == 10, float(Bounds.of(5))
    (True, True, False, 5.0)

    Arithmetic gives Bounds again, except that an exact figure and a float give a float.

    >>> f"{Bounds.of(7) / 3:.2f}", int(Bounds.of(7) - 2), str(2 * Bounds.of(4, 9) - Bounds.of(1, 2))
    ('2.33', 5, '[6, 17]')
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
        """The exact figure. Raises UndecidedError when only an interval is known."""
        if not self.exact:
            raise UndecidedError(f"the figure is not exact: it lies in {self}")
        return self.lower

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Bounds):
            return (self.lower, self.upper) == (other.lower, other.upper)
        if (ends := _ends(other)) is None:
            return NotImplemented
        return bool(self.lower <= ends[0] <= self.upper and self.value == ends[0])

    def __hash__(self) -> int:
        return hash(self.lower if self.exact else (self.lower, self.upper))

    def _compare(self, relation: Callable[[Any, Any], Any], other: object) -> Any:
        if (ends := _ends(other)) is None:
            return NotImplemented
        answer = bool(relation(self.lower, ends[1]))
        if answer != relation(self.upper, ends[0]):
            raise UndecidedError(f"the bounds do not decide how {self} compares with {other}")
        return answer

    def __le__(self, other: Bounds | float | Fraction) -> Any:
        return self._compare(operator.le, other)

    def __ge__(self, other: Bounds | float | Fraction) -> Any:
        return self._compare(operator.ge, other)

    def __lt__(self, other: Bounds | float | Fraction) -> Any:
        return self._compare(operator.lt, other)

    def __gt__(self, other: Bounds | float | Fraction) -> Any:
        return self._compare(operator.gt, other)

    __add__ = __radd__ = _arithmetic(operator.add)
    __mul__ = __rmul__ = _arithmetic(operator.mul)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, True)
    __pow__, __rpow__ = _arithmetic(operator.pow), _arithmetic(operator.pow, True)
    __mod__, __rmod__ = _arithmetic(operator.mod), _arithmetic(operator.mod, True)
    __truediv__ = _arithmetic(operator.truediv)
    __rtruediv__ = _arithmetic(operator.truediv, True)
    __floordiv__ = _arithmetic(operator.floordiv)
    __rfloordiv__ = _arithmetic(operator.floordiv, True)

    def __neg__(self) -> Bounds:
        return self.of(-self.upper, -self.lower)

    def __pos__(self) -> Bounds:
        return self

    def __abs__(self) -> Bounds:
        return self.of(max(self.lower, -self.upper, Fraction(0)), max(-self.lower, self.upper))

    def __float__(self) -> float:
        return float(self.value)

    def __int__(self) -> int:
        return int(self.value)

    def __index__(self) -> int:
        if self.value.denominator != 1:
            raise TypeError(f"{self} is not a whole number")
        return self.value.numerator

    def __floor__(self) -> int:
        return math.floor(self.value)

    def __ceil__(self) -> int:
        return math.ceil(self.value)

    def __round__(self, digits: int | None = None) -> int | Bounds:
        return round(self.value) if digits is None else self.of(round(self.value, digits))

    def __format__(self, spec: str) -> str:
        """A format for numbers, such as .2f, needs an exact figure."""
        if _TEXT_FORMAT.fullmatch(spec):
            return format(str(self), spec)
        is_whole = self.value.denominator == 1 and "." not in spec
        return format(int(self) if is_whole else float(self), spec)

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
