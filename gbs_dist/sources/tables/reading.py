"""The options for reading a table, and the doubts that ask for them."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from gbs_dist.errors import InputError

ALL = "all"  # in place of a column: every one that is not yes/no and has no other role
LISTS = ("ignore", "categorical", "skip", "exact")

Option = tuple[str, Any]  # a field of Reading and its value, or one more entry of a list or map


@dataclass(frozen=True)
class Reading:
    """How to read a table. A column goes by its header, a row by its name, or either by number."""

    name: str | None = None  # the column that names the hypotheses
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()  # columns that give a yes/no test for each value
    map: Mapping[str, str] = field(default_factory=dict)  # to "yes", "no" or another value
    transpose: bool = False  # hypotheses are the columns
    header: bool | None = None  # whether the first row is one; found out if None
    sheet: str | None = None  # of a workbook that has several
    skip: Sequence[str] = ()  # rows to leave out
    exact: Sequence[str] = ()  # columns whose values count just as they are written
    long: str | None = None  # "HYPOTHESIS,TEST" or "HYPOTHESIS,TEST,ANSWER": those columns

    def __post_init__(self) -> None:
        for key in LISTS:
            given = getattr(self, key)
            listed = [given] if isinstance(given, str | int) else given
            object.__setattr__(self, key, tuple(map(str, listed)))

    @property
    def is_plain(self) -> bool:
        """Whether it says nothing about cells, rows or columns."""
        return replace(self, transpose=False, header=self.header or None, sheet=None) == Reading()

    def extended(self, options: Iterable[Option]) -> Reading:
        return replace(self, **_merged(self, options))


def _merged(reading: Reading, options: Iterable[Option]) -> dict[str, Any]:
    changed: dict[str, Any] = {}
    for key, value in options:
        held = changed.get(key, getattr(reading, key))
        if key == "map":
            changed[key] = {**held, value[0]: value[1]}
        else:
            changed[key] = [*held, value] if key in LISTS else value
    return changed


def parse_map(pairs: Sequence[str]) -> dict[str, str]:
    """From VALUE=OTHER, as the command line gives them."""
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"--map {pair}: write VALUE=yes, VALUE=no or VALUE=OTHER")
    return {value: meaning for value, _, meaning in (pair.rpartition("=") for pair in pairs)}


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


class UnclearTableError(InputError):
    """Every doubt about a table. With `options` added to `reading`, it is read, if they are any."""

    def __init__(
        self, doubts: Sequence[Doubt], reading: Reading, options: Sequence[Option] = ()
    ) -> None:
        super().__init__(doubts, reading, options)
        self.doubts, self.reading, self.options, self.table = doubts, reading, options, "the table"

    def explained(self, write_options: Any, remedy: str) -> list[str]:
        """`write_options` puts options as this user gives them, and `remedy` holds them all."""
        places: dict[tuple[str, str], list[str]] = {}
        for place, cause, remedies in self.doubts:
            choices = " or ".join(write_options([one]) for one in remedies)
            places.setdefault((cause, choices), []).append(place)
        lines = [f"{self.table} can be read in more than one way:"]
        for (cause, choices), listed in places.items():
            lines.append(f"  {', '.join(listed)}: {cause}.{f' Use {choices}' * bool(choices)}")
        if not self.options:
            return [*lines, "No option makes it readable: correct the table."]
        return [*lines, "If these choices say what you mean, this reads it:", *remedy.splitlines()]

    @property
    def lines(self) -> list[str]:
        arguments = as_arguments(self.options, self.reading)
        earlier = "dataclasses.replace(reading, " if self.reading != Reading() else "Reading("
        return self.explained(as_arguments, f"reading={earlier}{arguments})")
