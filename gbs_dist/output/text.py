"""Figures and users' names as text."""

from fractions import Fraction
from math import ceil, floor

from gbs_dist.bounds import Bounds, rational_text

_LONGEST_FRACTION = 21


def printable(text: str) -> str:
    """Control characters as escapes, so that a name cannot steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def decimal(value: Fraction, places: int, up: bool) -> str:
    """Rounded outwards, so that it is still a proven bound."""
    scaled = (ceil if up else floor)(value * 10**places)
    return f"{scaled // 10**places}.{scaled % 10**places:0{places}d}"


def figure(bounds: Bounds) -> str:
    """Exact if that is short enough to read, and otherwise a proven decimal interval."""
    lower, upper = rational_text(bounds.lower), rational_text(bounds.upper)
    if max(len(lower), len(upper)) > _LONGEST_FRACTION:
        return f"{decimal(bounds.lower, 8, up=False)} to {decimal(bounds.upper, 8, up=True)}"
    return lower if bounds.exact else f"{lower} to {upper}"


def with_decimal(bounds: Bounds) -> str:
    """The figure, with a decimal beside a fraction that is hard to size up by eye."""
    text = figure(bounds)
    if "/" not in text or max(bounds.lower.numerator, bounds.upper.numerator) < 10:
        return text
    if bounds.exact:
        return f"{text} (about {float(bounds.lower):.3g})"
    return f"{decimal(bounds.lower, 3, up=False)} to {decimal(bounds.upper, 3, up=True)}"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"
