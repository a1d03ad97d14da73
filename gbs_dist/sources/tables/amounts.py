"""Weights and costs, exactly as they are written."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from gbs_dist.errors import InputError
from gbs_dist.sources.families.family import rational

_AMOUNT = re.compile(r"([$€£¥]?)\s?([+-]?[\d.,](?:.*\d)?)\s?([%$€£¥]|[^\W\d_]*)")
_LONGEST = 120
# By decimal mark. The other mark, a space or an apostrophe may part the thousands.
_GROUPED = {
    mark: re.compile(rf"[1-9]\d{{0,2}}(?:[{other}\s'’]\d{{3}})+(?=[{mark}]|$)")
    for mark, other in (".,", ",.")
}


class AmountError(InputError):
    def __init__(self, text: str, cause: str, is_ambiguous: bool = False) -> None:
        super().__init__(f"{repr(text[:30]) if text else 'a blank'} {cause}")
        self.text, self.is_ambiguous = text, is_ambiguous


def _number(digits: str, mark: str) -> Fraction | None:
    if grouped := _GROUPED[mark].match(digits):
        digits = re.sub(r"\D", "", grouped[0]) + digits[grouped.end() :]
    with suppress(ValueError):
        return None if mark == "," and "." in digits else rational(digits.replace(mark, "."))
    return None


def _numbers(digits: dict[str, str], marks: str, points_may_group: bool) -> dict[str, Fraction]:
    """By the one decimal mark that fits them all."""
    readings = [
        {text: number for text in digits if (number := _number(digits[text], mark)) is not None}
        for mark in marks
    ]
    best = max(readings, key=len)
    for text in digits:
        if best.get(text, 0) <= 0:
            is_odd = text not in best and any(text in one for one in readings)
            raise AmountError(
                text, "has another decimal mark" if is_odd else "is not a positive number"
            )
    for other in (one for one in readings if len(one) == len(best)):
        for text in digits:
            if other[text] != best[text] and (points_may_group or "," in text):
                raise AmountError(text, "may have a decimal mark or a thousands mark", True)
    return best


def amounts(
    texts: Sequence[str], decimal: str | None = None, points_may_group: bool = False
) -> list[Fraction]:
    """They may share a unit. 1.234 is in doubt only if `points_may_group`, and 1,234 always.

    >>> [str(one) for one in amounts(["0,5", "1.250"]) + amounts(["12,5 %", "1/4"])]
    ['1/2', '1250', '1/8', '1/4']
    """
    digits, units = {}, {}
    for text in dict.fromkeys(texts):
        if not (len(text) <= _LONGEST and (parts := _AMOUNT.fullmatch(text))):
            raise AmountError(text, "is not a positive number")
        digits[text], units[text] = parts[2], parts[1] + parts[3]
    numbers = _numbers(digits, decimal or ".,", points_may_group)
    usual = max(units.values(), key=bool)
    for text, unit in units.items():
        if unit != usual and (unit or usual != "%" or numbers[text] >= 1):
            raise AmountError(text, f"lacks the unit of the others, {usual}")
        if unit == "%":
            numbers[text] /= 100
    return [numbers[text] for text in texts]
