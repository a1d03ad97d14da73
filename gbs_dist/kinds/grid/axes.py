"""The values that a grid gives each of a family's parameters."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

from gbs_dist.errors import InputError, unknown
from gbs_dist.sources.families.family import rational
from gbs_dist.sources.parameters import SEVERAL, Value, checked_value

MAX_GRID_CELLS = 10_000_000
_MAX_AXIS = 1_000_000
_RANGE_KEYS = ("from", "to", "step")

Axes = Mapping[str, Sequence[Value]]


def check_cells(cells: int) -> None:
    if cells > MAX_GRID_CELLS:
        raise InputError(f"{cells:,} cells are more than the limit of {MAX_GRID_CELLS:,}")


def _check_length(key: str, count: int) -> None:
    if count > _MAX_AXIS:
        raise InputError(f"the range of {key} has more than the limit of {_MAX_AXIS:,} values")


def _range(key: str, given: Mapping[str, Any], keep_floats: bool) -> Sequence[Value]:
    """It includes its end, and is worked out in fractions, so that steps of 0.1 do not drift."""
    for name in given:
        if name not in _RANGE_KEYS:
            raise unknown(f"key in the range of {key}", name, _RANGE_KEYS)
    try:
        start, end, step = (rational(str({"step": 1, **given}[name])) for name in _RANGE_KEYS)
    except (KeyError, ValueError):
        raise InputError(f"the range of {key} needs numbers for from and to") from None
    if step <= 0 or end < start:
        raise InputError(f"the range of {key} is empty: it needs from <= to and step > 0")
    _check_length(key, count := (end - start) // step + 1)
    if start.denominator == step.denominator == 1:
        return range(int(start), int(end // 1) + 1, int(step))
    values = [start + at * step for at in range(count)]
    has_floats = any(isinstance(one, float) for one in given.values())
    return list(map(float, values)) if keep_floats and has_floats else values


def _axis(key: str, given: Any, keep_floats: bool) -> Sequence[Value]:
    if isinstance(given, Mapping):
        return _range(key, given, keep_floats)
    if isinstance(given, range):
        _check_length(key, len(given[: _MAX_AXIS + 1]))
    try:
        values = list(map(checked_value, given if isinstance(given, SEVERAL) else [given]))
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
    if not values:
        raise InputError(f"{key} has no values")
    return values


def axes_of(keys: Mapping[str, Any], keep_floats: bool = False) -> Axes:
    """From a value, a list or a range for each. With `keep_floats`, a range may give floats."""
    axes = {key: _axis(key, given, keep_floats) for key, given in keys.items() if key != "family"}
    check_cells(prod(map(len, axes.values())))
    return axes
