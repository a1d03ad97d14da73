"""The papers' logarithmic bounds, worked out in integers."""

from fractions import Fraction
from functools import lru_cache


def _scaled_power(ratio: Fraction, exponent: int, bits: int, up: bool) -> int:
    """ratio^exponent times 2^bits, with every step rounded the same way."""
    carry = (1 << bits) - 1 if up else 0
    base = ((ratio.numerator << bits) + (ratio.denominator - 1) * up) // ratio.denominator
    result = 1 << bits
    while exponent:
        if exponent & 1:
            result = (result * base + carry) >> bits
        base, exponent = (base * base + carry) >> bits, exponent >> 1
    return result


def _compare(n: int, ratio: Fraction, exponent: int) -> int:
    """The sign of n·ratio^exponent - 1. The exact power can have millions of digits."""
    if ratio.numerator == 1 and exponent <= n.bit_length() and ratio.denominator**exponent == n:
        return 0
    bits = 64
    while True:
        if n * _scaled_power(ratio, exponent, bits, up=False) > 1 << bits:
            return 1
        if n * _scaled_power(ratio, exponent, bits, up=True) < 1 << bits:
            return -1
        bits *= 2


@lru_cache(maxsize=4096)
def queries(n: int, split: Fraction, round_up: bool) -> int | None:
    """log n / -log(1 - split), rounded down or up. None if it is infinite.

    >>> queries(10, Fraction(1, 3), False), queries(10, Fraction(1, 3), True)
    (5, 6)
    """
    if split == 0:
        return None
    if n == 1:
        return 0
    low, high = 0, int(n.bit_length() / split) + 1  # -log(1 - split) is at least split
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if _compare(n, 1 - split, middle) >= 0 else (low, middle)
    return high if round_up and _compare(n, 1 - split, low) else low
