"""What a family is: named parameters, a size known in advance, and a way to build its table."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from math import comb, inf
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import InputError, NoProblemError, unknown
from gbs_dist.problem import Numbered, Origin, Problem, check_size
from gbs_dist.sources.parameters import Value

REQUIRED: Any = object()


class Parameter(NamedTuple):
    meaning: str
    parse: Callable[[Any], Any]  # from text, or from a Path if `is_file`; raises ValueError
    default: Any = REQUIRED
    is_file: bool = False


class Built(NamedTuple):
    table: NDArray[np.bool_]
    names: Sequence[str] | None = None
    test_names: Sequence[str] | Numbered | None = None
    facts: Mapping[str, int | Fraction] = {}  # for claims, besides the numeric parameters
    answers: Sequence[Sequence[str]] | None = None  # then the table has a column for each


@dataclass(frozen=True)
class Family:
    name: str
    summary: str
    example: str
    size: Callable[..., tuple[int, int]]  # at most that many rows and tests
    build: Callable[..., Built]
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    most_answers: Callable[..., int] | None = None  # of one test, unless they are yes and no

    def parse(
        self, given: Mapping[str, str], locate: Callable[[str], Path] = Path
    ) -> dict[str, Any]:
        """Every parameter's value. `locate` finds a file by its name."""
        for key in given:
            if key not in self.parameters:
                raise unknown(f"{self.name} parameter", key, self.parameters)
        values = {}
        for key, parameter in self.parameters.items():
            if key in given:
                values[key] = self.parse_one(key, given[key], locate)
            elif parameter.default is REQUIRED:
                raise InputError(
                    f"{self.name} needs {key} ({parameter.meaning}): try {self.example}"
                )
            else:
                values[key] = parameter.default
        return values

    def parse_one(self, key: str, text: str, locate: Callable[[str], Path]) -> Any:
        parameter = self.parameters[key]
        try:
            return parameter.parse(locate(text) if parameter.is_file else text)
        except ValueError as error:
            raise InputError(f"{self.name}: {key}={text[:60]}: {error}") from None

    def parameter_values(self, given: Mapping[str, str]) -> dict[str, Value]:
        """What a result says of the parameters, defaults included. It reads no file."""
        values: dict[str, Value] = {}
        for key, parameter in self.parameters.items():
            if key in given:
                text = given[key]
                values[key] = text if parameter.is_file else _value(parameter.parse, text)
            elif parameter.default is not None:
                values[key] = parameter.default
        return values

    def checked_size(self, values: Mapping[str, Any]) -> tuple[int, int]:
        rows, tests = self.size(**values)
        check_size(rows, tests, self.most_answers(**values) if self.most_answers else 1)
        return rows, tests

    def problem(self, values: Mapping[str, Any]) -> Problem:
        self.checked_size(values)
        built = self.build(**values)
        numbers = {key: value for key, value in values.items() if isinstance(value, int | Fraction)}
        facts = {key: Fraction(value) for key, value in {**numbers, **built.facts}.items()}
        problem = Problem.from_table(
            built.table, built.names, built.test_names, answers=built.answers
        )
        return replace(problem, origin=Origin(self.name, facts))


@lru_cache(maxsize=4096)
def _value(parse: Callable[[str], Any], text: str) -> Value:
    """A number or truth value if it is one, and otherwise the text, as for the radius 1x3."""
    if isinstance(parsed := parse(text), int | Fraction):
        return parsed
    return int(text) if text.isdecimal() else inf if text == "inf" else text


def whole(least: int = 0, most: int = 10**9) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch(r"[+-]?[0-9]{1,30}", text) or not least <= int(text) <= most:
            raise ValueError(f"must be a whole number from {least} to {most:,}")
        return int(text)

    return parse


def rational(text: str) -> Fraction:
    # The pattern keeps out exponents such as 1e999999999, which Fraction would work out in full.
    if not re.fullmatch(
        r"[+-]?(\d{1,40}/0*[1-9]\d{0,40}|(\d{1,40}\.?\d{0,40}|\.\d{1,40})([eE][+-]?\d\d?)?)", text
    ):
        raise ValueError(f"{text[:40]!r} is not a number such as 3, 0.25 or 1/4")
    return Fraction(text)


def share(text: str) -> Fraction:
    if not 0 <= (value := rational(text)) <= 1:
        raise ValueError("must lie between 0 and 1")
    return value


def flag(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError("must be true or false")
    return text.lower() == "true"


SEED = Parameter("seed of the random choices", whole(0, 2**64), 0)


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise NoProblemError(otherwise)


def power(base: int, exponent: int) -> int:
    """Exact wherever it is below the limits, and quick to work out beyond them."""
    return int(base ** min(exponent, 64))


def choose(n: int, k: int) -> int:
    """Exact wherever it is below the limits, and quick to work out beyond them."""
    return comb(n, min(k, n - k, 64)) if k <= n else 0


def stack(rows: Iterable[Any], count: int, tests: int) -> NDArray[np.bool_]:
    """Fill a table row by row, so that no temporary is as large as the table."""
    return np.fromiter(rows, np.dtype((bool, (tests,))), count)
