"""A source names a problem, and can build it in any process."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from gbs_dist.errors import InputError, NoProblemError, unknown
from gbs_dist.problem import Origin, Problem
from gbs_dist.rules import PLAIN, Rule, checked_min_split
from gbs_dist.sources.families import FAMILIES
from gbs_dist.sources.families.family import Family, rational
from gbs_dist.sources.narrowing import answer_text, narrowed
from gbs_dist.sources.parameters import Value, family_label, read_parameters, stored_parameters
from gbs_dist.sources.tables.reader import from_array, read_table
from gbs_dist.sources.tables.reading import Reading, UnclearTableError
from gbs_dist.work import Document

MIN_SPLIT = "min_split"  # any family takes it as one more parameter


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


class RuledSource(Source, Protocol):
    @property
    def rules(self) -> Rule:
        """Known without building it."""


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

    @property
    def rules(self) -> Rule:
        return Rule.SEVERAL_ANSWERS if FAMILIES[self.family].most_answers else PLAIN

    def size(self) -> tuple[int, int]:
        return FAMILIES[self.family].checked_size(self.values)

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

    @property
    def rules(self) -> Rule:
        return self.problem.rules

    def size(self) -> tuple[int, int]:
        return self.problem.n, self.problem.tests

    def build(self) -> Problem:
        return self.problem


@dataclass(frozen=True)
class VariedSource:
    """Another source, narrowed by given answers or under loose greed."""

    base: RuledSource
    given: Mapping[str, str]
    min_split: Fraction | None

    @cached_property
    def _added(self) -> dict[str, Value]:
        given = " and ".join(map("=".join, self.given.items())) or None
        added: dict[str, Value] = {"given": given, MIN_SPLIT: self.min_split}
        return {key: value for key, value in added.items() if value is not None}

    @cached_property
    def membership(self) -> Document:
        """Narrowed, it gets another family's name, so that nothing takes it for the whole."""
        if not (base := self.base.membership):
            return {}
        parameters = {**base["parameters"], **stored_parameters(self._added)}
        return {"family": "narrowed " * bool(self.given) + base["family"], "parameters": parameters}

    @property
    def label(self) -> str:
        if self.given and (member := self.membership):
            return family_label(member["family"], read_parameters(member["parameters"]))
        joint = "," if self.membership and ":" in self.base.label else ":"
        return self.base.label + joint + family_label("", self._added)[1:]

    @property
    def identity(self) -> str:
        return f"{self.base.identity} {list(self.given.items())!a} {self.min_split}"

    @property
    def rules(self) -> Rule:
        return self.base.rules | (PLAIN if self.min_split is None else Rule.LOOSE_GREED)

    def size(self) -> tuple[int, int]:
        return self.base.size()

    def build(self) -> Problem:
        problem = self.base.build()
        origin, member = problem.origin, self.membership
        if self.given:
            problem = narrowed(problem, self.given)
            origin = origin and Origin(member["family"], {}, built_in=False)
        origin = origin and replace(origin, parameters=member["parameters"])
        min_split = problem.min_split if self.min_split is None else self.min_split
        return replace(problem, origin=origin, min_split=min_split)


def share_of(min_split: object) -> Fraction | None:
    """As it is written, so 0.2 is one fifth."""
    try:
        return None if min_split is None else checked_min_split(rational(str(min_split).strip()))
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{MIN_SPLIT}: {error}") from None


def varied(source: RuledSource, given: Mapping[str, Any], min_split: object) -> RuledSource:
    if not given and min_split is None:
        return source
    if isinstance(source, VariedSource):
        if min_split is not None:
            raise InputError(f"{MIN_SPLIT} is given twice")
        min_split, source = source.min_split, source.base
    answers = {str(test): answer_text(answer) for test, answer in given.items()}
    return VariedSource(source, answers, share_of(min_split))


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


def family_source(text: str) -> RuledSource:
    name, _, listed = text.partition(":")
    given: dict[str, str] = {}
    for pair in filter(str.strip, listed.split(",")):
        key, equals, value = map(str.strip, pair.partition("="))
        if not equals or key in given:
            raise InputError(f"{text}: give each parameter once, as key=value")
        given[key] = value
    min_split = given.pop(MIN_SPLIT, None)
    whole = FamilySource(name.strip(), given, family_named(name.strip()).parse(given))
    return varied(whole, {}, min_split)


def split_label(label: str) -> tuple[str, dict[str, Value]]:
    """The label without the `min_split` at its end, and that parameter if it has it."""
    if found := re.search(rf"[:,]{MIN_SPLIT}=(\d{{1,10}}(/[1-9]\d{{0,10}})?)$", label):
        stored = stored_parameters({MIN_SPLIT: Fraction(found[1])})
        return label[: found.start()], read_parameters(stored)
    return label, {}


def parameters_in(label: str) -> dict[str, Value]:
    """From the label of a built-in family's problem, whose files may be gone.

    >>> parameters_in("polygon:m=8"), parameters_in("shape:mask=a,b.txt")
    ({'m': 8, 'balance': Fraction(1, 4)}, {'mask': 'a,b.txt'})
    """
    label, added = split_label(label)
    name, _, listed = label.partition(":")
    family = family_named(name)
    before_a_key = rf",(?=(?:{'|'.join(family.parameters)})=)"
    pairs = (pair.partition("=") for pair in re.split(before_a_key, listed) if pair)
    return family.parameter_values({key: text for key, _, text in pairs}) | added


def source_of(given: Any, reading: Reading) -> Source:
    """A path, `family:key=value,...`, a Problem, an array or a data frame."""
    return varied(_whole_source(given, reading), reading.given, reading.min_split)


def _refuse_table_options(reading: Reading, what: str) -> None:
    if reading.transpose or reading.listed or not reading.is_plain:
        raise InputError(f"the options for reading a table do not apply to {what}")


def _whole_source(given: Any, reading: Reading) -> RuledSource:
    if isinstance(given, Problem):
        _refuse_table_options(reading, "a Problem")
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
    _refuse_table_options(reading, "a family")
    return family_source(text)


def build_source(source: Any, reading: Reading | None) -> TableSource:
    if isinstance(source, TableSource):
        return source
    return built(source_of(source, reading or Reading()))


def built(found: Source) -> TableSource:
    try:
        return TableSource(found.label, found.build())
    except NoProblemError as error:
        raise NoProblemError(f"{found.label} defines no problem: {error}") from None
    except InputError as error:
        raise InputError(f"{found.label}: {error}") from None


def families() -> list[Family]:
    """Every family, with its parameters and an example."""
    return list(FAMILIES.values())
