"""Figures and users' names as text."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

from gbs_dist.bounds import Bounds, rational_text
from gbs_dist.rules import YES_NO

MOST_LISTED = 10
_LONGEST_FRACTION = 17
_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "1", "+", "positive", "present"), "yes")
_YES_OR_NO |= dict.fromkeys(("no", "n", "false", "0", "-", "negative", "absent"), "no")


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


def amount(value: int | Fraction) -> str:
    """A sum of costs, as a decimal if that is exact, since that is how costs are written.

    >>> amount(Fraction(5, 2)), amount(Fraction(1, 3)), amount(1200)
    ('2.5', '1/3', '1200')
    """
    decimal = rounded(exact := Fraction(value), up=True, digits=_LONGEST_FRACTION)
    return decimal if Fraction(decimal) == exact else rational_text(exact)


def depth_text(depth: int | Fraction, has_costs: bool) -> str:
    return f"a cost of {amount(depth)}" if has_costs else counted(int(depth), "question")


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def some(names: Sequence[str], separator: str = ", ", most: int = MOST_LISTED) -> str:
    listed, more = separator.join(names[:most]), len(names) - most
    return f"{listed}{separator}and {more:,} more" if more > 0 else listed


def places_of(wanted: str, names: Sequence[str]) -> list[int]:
    """Of those with that name, or else with that name in another case."""
    found, folded = [at for at, name in enumerate(names) if name == wanted], wanted.casefold()
    return found or [at for at, name in enumerate(names) if name.casefold() == folded]


def matching_answer(text: str, answers: Sequence[str]) -> str | None:
    """The answer that a user means: as written, in another case, or by another word for yes or no.

    >>> matching_answer("Y", ("no", "yes")), matching_answer("aA", ("AA", "Aa"))
    ('yes', None)
    """
    if tuple(answers) == YES_NO:
        return _YES_OR_NO.get(text.casefold())
    return answers[found[0]] if len(found := places_of(text, answers)) == 1 else None


def cells_done(ended: int, cells: int) -> str:
    return "done" + f" ({ended:,} of {cells:,} cells)" * (cells > 1)
