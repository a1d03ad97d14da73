"""A source names a problem, and can build it in any process."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from gbs_dist.errors import InputError, NoProblemError, unknown
from gbs_dist.problem import Problem, check_size
from gbs_dist.sources.families import FAMILIES
from gbs_dist.sources.families.family import Family
from gbs_dist.sources.parameters import Value, family_label, stored_parameters
from gbs_dist.sources.tables.reader import from_array, read_table
from gbs_dist.sources.tables.reading import Reading, UnclearTableError
from gbs_dist.work import Document


class Source(Protocol):
    @property
    def label(self) -> str: ...

    @property
    def identity(self) -> str:
        """Equal only for sources that give the same problem, with the same names."""

    @property
    def membership(self) -> Document:
        """The `family` and `parameters` as a result has them. Empty if it is of no family."""

    def size(self) -> tuple[int, int]:
        """At most that many rows and tests. Raises InputError past the limits."""

    def build(self) -> Problem: ...


@dataclass(frozen=True)
class FamilySource:
    family: str
    given: Mapping[str, str]
    values: Mapping[str, Any]

    @property
    def label(self) -> str:
        return family_label(self.family, self.given)

    @property
    def membership(self) -> Document:
        values = FAMILIES[self.family].parameter_values(self.given)
        return {"family": self.family, "parameters": stored_parameters(values)}

    @property
    def identity(self) -> str:
        values = {key: np.asarray(self.values[key], object).tolist() for key in self.given}
        return f"{self.family} {sorted(values.items())}"

    def size(self) -> tuple[int, int]:
        rows, tests = FAMILIES[self.family].size(**self.values)
        check_size(rows, tests)
        return rows, tests

    def build(self) -> Problem:
        problem = FAMILIES[self.family].problem(self.values)
        assert problem.origin
        origin = replace(problem.origin, parameters=self.membership["parameters"])
        return replace(problem, origin=origin)


@dataclass(frozen=True)
class TableSource:
    label: str
    problem: Problem

    @property
    def identity(self) -> str:
        names = ascii((self.problem.names, self.problem.test_names, self.problem.notes))
        return f"table {self.problem.digest} {hashlib.sha256(names.encode()).hexdigest()}"

    @property
    def membership(self) -> Document:
        return {}

    def size(self) -> tuple[int, int]:
        return self.problem.n, self.problem.tests

    def build(self) -> Problem:
        return self.problem


def family_named(name: str) -> Family:
    if name not in FAMILIES:
        raise unknown("family", name, FAMILIES)
    return FAMILIES[name]


def table_source(path: Path, reading: Reading, label: str) -> TableSource:
    if label.partition(":")[0].strip() in FAMILIES:
        label = f"./{label}"  # or its result would pass for that family's
    try:
        return TableSource(label, read_table(path, reading))
    except UnclearTableError as error:
        error.table = label
        raise
    except InputError as error:
        raise InputError(str(error) if str(path) in str(error) else f"{path}: {error}") from None


def family_source(text: str) -> FamilySource:
    name, _, listed = text.partition(":")
    given: dict[str, str] = {}
    for pair in filter(str.strip, listed.split(",")):
        key, equals, value = map(str.strip, pair.partition("="))
        if not equals or key in given:
            raise InputError(f"{text}: give each parameter once, as key=value")
        given[key] = value
    return FamilySource(name.strip(), given, family_named(name.strip()).parse(given))


def parameters_in(label: str) -> dict[str, Value]:
    """From the label of a built-in family's problem, whose files may be gone.

    >>> parameters_in("polygon:m=8"), parameters_in("shape:mask=a,b.txt")
    ({'m': 8, 'balance': Fraction(1, 4)}, {'mask': 'a,b.txt'})
    """
    name, _, listed = label.partition(":")
    family = family_named(name)
    before_a_key = rf",(?=(?:{'|'.join(family.parameters)})=)"
    pairs = (pair.partition("=") for pair in re.split(before_a_key, listed) if pair)
    return family.parameter_values({key: text for key, _, text in pairs})


def source_of(given: Any, reading: Reading) -> Source:
    """A path, `family:key=value,...`, a Problem, an array or a data frame."""
    if isinstance(given, Problem):
        return TableSource("problem", replace(given, origin=None))  # it may have been changed
    if not isinstance(given, str | os.PathLike):
        return TableSource("array", from_array(given, reading))
    text = os.fspath(given)
    name = text.partition(":")[0].strip()
    looks_like_family = isinstance(given, str) and name.isidentifier()
    if not looks_like_family or (os.path.isfile(text) and name not in FAMILIES):
        return table_source(Path(text), reading, text)
    if name not in FAMILIES and ":" not in text:
        raise InputError(f"there is no file {text!r}, and an {unknown('family', name, FAMILIES)}")
    if reading.transpose or not reading.is_plain:
        raise InputError("the options for reading a table do not apply to a family")
    return family_source(text)


def build_source(source: Any, reading: Reading | None) -> TableSource:
    if isinstance(source, TableSource):
        return source
    found = source_of(source, reading or Reading())
    try:
        return TableSource(found.label, found.build())
    except NoProblemError as error:
        raise NoProblemError(f"{found.label} defines no problem: {error}") from None
    except InputError as error:
        raise InputError(f"{found.label}: {error}") from None


def families() -> list[Family]:
    """Every family, with its parameters and an example."""
    return list(FAMILIES.values())
