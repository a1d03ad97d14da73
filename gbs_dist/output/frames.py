"""A job's results as a pandas frame."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from importlib.util import find_spec
from math import nan
from typing import Any

from gbs_dist.errors import InputError
from gbs_dist.output.figures import figures_of, parameter_name, span_of
from gbs_dist.output.notebook import Result


def _row(result: Result, floats: bool) -> dict[str, object]:
    row: dict[str, object] = {"n": result.n, "tests": result.document["tests"]}
    row["exact"] = result.exact
    row["rules"] = ", ".join(result.rules)
    row["inseparable"] = result.inseparable_count
    stated = {f"{name}_stated": span_of(one["stated"]) for name, one in result.claims.items()}
    for name, span in (figures_of(result) | stated).items():
        lower, upper = span.floats if floats else span.ends
        # One end of a range would pass for the figure in a plot or a fit.
        row[name] = lower if span.exact else nan
        row[f"{name}_lower"], row[f"{name}_upper"] = lower, upper
    return row | result.verdicts


def _parameters(result: Result, floats: bool) -> dict[str, object]:
    return {
        parameter_name(name): float(value) if floats and isinstance(value, Fraction) else value
        for name, value in result.parameters.items()
    }


def frame_of(results: Iterable[Result], floats: bool) -> Any:
    if not find_spec("pandas"):
        raise InputError("to_frame needs the frames extra: pip install pandas")
    import pandas  # noqa: PLC0415 (optional)

    rows, first = [], dict.fromkeys(("source", "family"))
    for result in results:
        named = {"source": result.source, "family": result.family} | _parameters(result, floats)
        first |= dict.fromkeys(named)
        rows.append(named | _row(result, floats))
    frame = pandas.DataFrame(rows, columns=None if rows else list(first))
    return frame[[*first, *(name for name in frame if name not in first)]]
