"""The numbers that a predicate sees. They raise an error where others would give a false answer.

In Python, the float 4/3 is less than four thirds. A true conjecture that is written with it would
get a counterexample. So would one that took two equal intervals for two equal figures.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import isclose
from typing import Any

from gbs_dist.bounds import Bounds
from gbs_dist.errors import InputError

_BINARY = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow")


class Figure(Fraction):
    """Exact arithmetic on one gives another."""

    __slots__ = ()

    def __index__(self) -> int:
        if self.denominator != 1:
            raise TypeError(f"{self} is not a whole number")
        return self.numerator

    def __repr__(self) -> str:
        return f"Fraction({self.numerator}, {self.denominator})"


class Unsettled(Bounds):
    """A figure known only within bounds. What those leave open raises UndecidedError."""

    __slots__ = ()

    def __post_init__(self) -> None:
        for side in ("lower", "upper"):
            object.__setattr__(self, side, Figure(getattr(self, side)))

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Bounds):
            return bool(self - other == 0)
        return super().__eq__(other)

    def __hash__(self) -> int:
        return hash(self.value)  # or `in {3, 4}` would be false without a comparison

    def __bool__(self) -> bool:
        return self != 0


def _comparing(plain: Callable[..., Any]) -> Callable[..., Any]:
    def compare(figure: Figure, other: object) -> Any:
        near = isinstance(other, float) and isclose(figure, other, rel_tol=1e-12)
        if near and not Fraction.__eq__(figure, other):
            raise InputError(
                f"the float {other} is too close to {figure} to be compared: write {figure!r}"
            )
        return plain(figure, other)

    return compare


def _computing(plain: Callable[..., Any]) -> Callable[..., Any]:
    def compute(*operands: object) -> Any:
        value = plain(*operands)
        return Figure(value) if isinstance(value, int | Fraction) else value

    return compute


for _wrap, _names in (
    (_comparing, ("eq", "lt", "le", "gt", "ge")),
    (_computing, (*_BINARY, *(f"r{name}" for name in _BINARY), "neg", "pos", "abs")),
):
    for _name in _names:
        setattr(Figure, f"__{_name}__", _wrap(getattr(Fraction, f"__{_name}__")))
