"""The options for reading a table, and the doubts that ask for them."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from numbers import Integral
from typing import Any, NamedTuple

from gbs_dist.errors import InputError, unknown

ALL = "all"  # in place of a column: every one that is not yes/no and has no other role
LISTS = ("ignore", "categorical", "multiway", "skip", "exact")
ROLES = ("label", "weight", "cost")

# A column or row of the table; or the values themselves, in the table's order or by name.
Role = str | int | Iterable[Any] | Mapping[str, Any] | None

Option = tuple[str, Any]  # a field of Reading and its value, or one more entry of a list or map


@dataclass(frozen=True)
class Reading:
    """How to read a table. A column goes by its header, a row by its name, or either by number."""

    name: str | None = None  # the column that names the hypotheses
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()  # columns that give a yes/no test for each value
    map: Mapping[str, str] = field(default_factory=dict)  # to yes, no, any or another value
    transpose: bool = False  # hypotheses are the columns
    header: bool | None = None  # whether the first row is one; found out if None
    sheet: str | None = None  # of a workbook that has several
    skip: Sequence[str] = ()  # rows to leave out
    exact: Sequence[str] = ()  # columns whose values count just as they are written
    long: str | None = None  # "HYPOTHESIS,TEST" or "HYPOTHESIS,TEST,ANSWER": those columns
    multiway: Sequence[str] = ()  # columns that are one question, with an answer for each value
    label: Role = None  # each row's diagnosis
    weight: Role = None  # each row's prior
    cost: Role = None  # each test's cost
    decimal: str | None = None  # the decimal mark of those; found out if None
    # These two apply to any source.
    min_split: Fraction | float | str | None = None  # a test that rules out this share is a tie
    given: Mapping[str, Any] = field(default_factory=dict)  # the answers that are known, by test

    def __post_init__(self) -> None:
        for key in LISTS:
            given = getattr(self, key)
            listed = [given] if isinstance(given, str | int) else given
            object.__setattr__(self, key, tuple(map(str, () if listed is None else listed)))
        for key in ROLES:
            object.__setattr__(self, key, _role(key, getattr(self, key)))
        for key in ("map", "given"):
            object.__setattr__(self, key, parse_pairs(key, getattr(self, key)))
        if self.decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark is a point or a comma, not {self.decimal!r}")

    @property
    def listed(self) -> dict[str, Any]:
        """Those of label, weight and cost that hold their values."""
        roles = {key: getattr(self, key) for key in ROLES}
        return {key: one for key, one in roles.items() if not isinstance(one, str | None)}

    @property
    def is_plain(self) -> bool:
        """Whether it says nothing about the table's cells, rows or columns."""
        others: dict[str, Any] = dict.fromkeys([*self.listed, "sheet", "decimal", "min_split"])
        rest = replace(self, transpose=False, header=self.header or None, given={}, **others)
        return rest == Reading()

    def updated(self, keywords: Mapping[str, Any]) -> Reading:
        known = [one.name for one in fields(self)]
        for key in keywords:
            if key not in known:
                raise unknown("argument", key, known)
        return replace(self, **keywords)

    def extended(self, options: Iterable[Option]) -> Reading:
        return replace(self, **_merged(self, options))


def _role(key: str, given: Any) -> Role:
    if isinstance(given, str | Integral | None):
        return None if given is None else str(given)
    if not isinstance(given, Iterable):
        raise InputError(f"{key} takes a name, a number or a sequence of values, not {given!r}")
    # As in a frame, the index of a pandas Series names nothing if it is of integers.
    names = given.keys() if hasattr(given, "keys") else ()
    if isinstance(given, Mapping) or not all(isinstance(name, Integral) for name in names):
        return {str(name): value for name, value in dict[Any, Any](given).items()}
    return tuple(given)


def _merged(reading: Reading, options: Iterable[Option]) -> dict[str, Any]:
    changed: dict[str, Any] = {}
    for key, value in options:
        held = changed.get(key, getattr(reading, key))
        if key == "map":
            changed[key] = {**held, value[0]: value[1]}
        else:
            changed[key] = [*held, value] if key in LISTS else value
    return changed


def parse_pairs(key: str, pairs: Mapping[str, Any] | Iterable[str] | str | None) -> dict[str, Any]:
    """Of `map` or `given`: a mapping, or texts such as the command line gives."""
    if isinstance(pairs, Mapping):
        return dict(pairs)
    parsed: dict[str, Any] = {}
    for pair in pairs if isinstance(pairs, list | tuple) else filter(None, [pairs]):
        left, equals, right = str(pair).rpartition("=")
        if not equals:
            form = (
                "VALUE=yes, VALUE=no, VALUE=any or VALUE=OTHER" if key == "map" else "TEST=ANSWER"
            )
            raise InputError(f"{key} {pair}: write {form}")
        if key == "given" and parsed.get(left, right) != right:
            raise InputError(f"given: {left} has two answers, {parsed[left]} and {right}")
        parsed[left] = right
    return parsed


def as_flags(options: Sequence[Option]) -> str:
    words = []
    for key, value in options:
        if isinstance(value, bool):
            words.append(f"--{key}" if value else f"--no-{key}")
        else:
            words += [f"--{key}", "=".join(value) if key == "map" else value]
    return shlex.join(words)


def as_arguments(options: Sequence[Option], reading: Reading | None = None) -> str:
    return ", ".join(f"{k}={v!r}" for k, v in _merged(reading or Reading(), options).items())


def as_job_keys(options: Sequence[Option], reading: Reading | None = None) -> str:
    def toml(value: object) -> str:
        if isinstance(value, dict):
            return "{ " + ", ".join(f"{toml(k)} = {toml(v)}" for k, v in value.items()) + " }"
        return json.dumps(value, ensure_ascii=False)

    return "\n".join(f"{k} = {toml(v)}" for k, v in _merged(reading or Reading(), options).items())


class Doubt(NamedTuple):
    place: str
    cause: str
    remedies: Sequence[Option] = ()  # each one settles it; the likeliest comes first
    handle: str | None = None  # of its column, in those


class UnclearTableError(InputError):
    """Every doubt about a table. With `options` added to `reading`, it is read, if they are any."""

    def __init__(
        self, doubts: Sequence[Doubt], reading: Reading, options: Sequence[Option] = ()
    ) -> None:
        super().__init__(doubts, reading, options)
        self.doubts, self.reading, self.options, self.table = doubts, reading, options, "the table"

    def explained(self, write_options: Any, remedy: str) -> list[str]:
        """`write_options` puts options as this user gives them, and `remedy` holds them all."""
        alike: dict[tuple[str, tuple[Option, ...]], list[Doubt]] = {}
        for doubt in self.doubts:
            general = ((key, "COL" if one == doubt.handle else one) for key, one in doubt.remedies)
            alike.setdefault((doubt.cause, tuple(general)), []).append(doubt)
        lines = [f"{self.table} can be read in more than one way:"]
        for (cause, shared), doubts in alike.items():
            remedies = shared if len({one.handle for one in doubts}) > 1 else doubts[0].remedies
            choices = " or ".join(write_options([one]) for one in remedies)
            places = ", ".join(one.place for one in doubts)
            lines.append(f"  {places}: {cause}.{f' Use {choices}' * bool(choices)}")
        if not self.options:
            return [*lines, "No option makes it readable: correct the table."]
        return [*lines, "If these choices say what you mean, this reads it:", *remedy.splitlines()]

    @property
    def lines(self) -> list[str]:
        return self.explained(as_arguments, as_arguments(self.options, self.reading))
