"""The values of a family's parameters, and how a result holds them."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from math import isinf, isnan

import numpy as np

from gbs_dist.bounds import parse_rational, rational_text
from gbs_dist.errors import InputError
from gbs_dist.work import Document

Value = bool | int | float | Fraction | str | None
SEVERAL = (list, tuple, range, np.ndarray)  # the ways to give a parameter more than one value
_WORD = 1 << 63  # msgpack holds no longer integers


def checked_value(given: object) -> Value:
    value = given.item() if isinstance(given, np.generic) else given
    if not isinstance(value, Value) or (isinstance(value, float) and isnan(value)):
        raise InputError(f"{given!r} is not a number or text")
    return value


def is_number(value: Value) -> bool:
    return isinstance(value, int | float | Fraction) and not isinstance(value, bool)


def value_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def family_label(family: str, parameters: Mapping[str, object]) -> str:
    listed = ",".join(f"{key}={value_text(value)}" for key, value in parameters.items())
    return f"{family}:{listed}" if listed else family


def _stored(value: Value) -> object:
    if isinstance(value, float) and isinf(value):
        return {"number": str(value)}
    if isinstance(value, bool) or not isinstance(value, int | Fraction):
        return value
    if value.denominator == 1 and -_WORD < value < _WORD:
        return int(value)
    return {"number": rational_text(Fraction(value))}


def stored_parameters(values: Mapping[str, Value]) -> Document:
    """A number that JSON lacks is marked, so that it is never taken for a user's text.

    >>> stored_parameters({"m": 8, "balance": Fraction(1, 4), "name": "1/4"})
    {'m': 8, 'balance': {'number': '1/4'}, 'name': '1/4'}
    """
    return {key: _stored(value) for key, value in values.items()}


def _number(text: str) -> Value:
    if text in ("inf", "-inf"):
        return float(text)
    return parse_rational(text) if "/" in text else int(parse_rational(text))


def read_parameters(stored: Document) -> dict[str, Value]:
    return {
        key: _number(one["number"]) if isinstance(one, dict) else one for key, one in stored.items()
    }
