"""Figures and users' names as text."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

from gbs_dist.bounds import Bounds, rational_text

_LONGEST_FRACTION = 17


def printable(text: str) -> str:
    """Control characters as escapes, so that a name cannot steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def rounded(value: Fraction, up: bool, digits: int = 6) -> str:
    """A decimal that is still a proven bound."""
    context = Context(digits, ROUND_CEILING if up else ROUND_FLOOR)
    number = context.divide(value.numerator, value.denominator).normalize(context)
    return f"{number:f}" if number.adjusted() >= -4 else f"{number:e}"


def _decimals(bounds: Bounds) -> str:
    lower, upper = rounded(bounds.lower, up=False), rounded(bounds.upper, up=True)
    if lower != upper and bounds.exact:
        return f"about {float(bounds):.6g}"  # an interval would say that it is not known
    return lower if lower == upper else f"{lower} to {upper}"


def figure(bounds: Bounds) -> str:
    """As fractions if those are short enough to read, and otherwise in decimals."""
    lower, upper = rational_text(bounds.lower), rational_text(bounds.upper)
    if max(len(lower), len(upper)) > _LONGEST_FRACTION:
        return _decimals(bounds)
    return lower if bounds.exact else f"{lower} to {upper}"


def with_decimal(bounds: Bounds) -> str:
    """The figure, with decimals where its fractions are hard to size up by eye."""
    text = figure(bounds)
    if "/" not in text or max(bounds.lower.numerator, bounds.upper.numerator) < 10:
        return text
    if not bounds.exact:
        return _decimals(bounds)
    decimal = f"{float(bounds):.5g}"
    return f"{text} ({'about ' * (Fraction(decimal) != bounds.value)}{decimal})"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def cells_done(ended: int, cells: int) -> str:
    return "done" + f" ({ended:,} of {cells:,} cells)" * (cells > 1)
