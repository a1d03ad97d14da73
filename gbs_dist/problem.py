"""A problem: a 0/1 table with a row per hypothesis and a column per test."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import InputError, NoProblemError

MAX_ROWS = 1_000_000
MAX_TESTS = 1 << 22
MAX_CELLS = 1 << 29


def check_size(rows: int, tests: int) -> None:
    """Refuse a table that is empty or past the limits, before anything is built."""
    if rows < 1:
        raise NoProblemError("there are no hypotheses")
    if tests < 1:
        raise NoProblemError("there are no tests")
    for count, limit, what in (
        (rows, MAX_ROWS, "hypotheses"),
        (tests, MAX_TESTS, "tests"),
        (rows * tests, MAX_CELLS, "cells (hypotheses times tests)"),
    ):
        if count > limit:
            shown = f"{count:,}" if count < 10**18 else "too many"
            raise InputError(f"{shown} {what}: the limit is {limit:,}")


@dataclass(frozen=True)
class Numbered:
    """Names made when they are needed: `template` filled with start, start + 1 and so on."""

    template: str
    start: int = 1

    def __getitem__(self, index: int) -> str:
        return self.template.format(self.start + index)


@dataclass(frozen=True)
class Origin:
    """The family that a problem comes from, and the facts about it that claims refer to."""

    family: str
    facts: Mapping[str, Fraction]
    parameters: Mapping[str, object] = field(default_factory=dict, compare=False)  # as stored
    built_in: bool = True  # or else a user's function, which the checker cannot run again


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    """Results refer to rows and tests by name, so a repeated name gets a number: frog, frog #2."""
    listed = list(names)
    taken, repeats = set(listed), dict[str, int]()
    for place, name in enumerate(listed):
        if name in repeats:
            while listed[place] in taken:
                repeats[name] += 1
                listed[place] = f"{name} #{repeats[name]}"
            taken.add(listed[place])
        else:
            repeats[name] = 1
    return tuple(listed)


@dataclass(frozen=True, eq=False)
class Problem:
    """Distinct hypotheses, and the answer that each gives to every test.

    Equal rows cannot be told apart, so they merge into one hypothesis that keeps all their names.

    >>> problem = Problem.from_table(np.array([[0, 1], [1, 1], [0, 1]], bool), ["a", "b", "c"])
    >>> problem.n, problem.names
    (2, (('a', 'c'), ('b',)))
    """

    packed: NDArray[np.uint8]  # a row per hypothesis, eight tests a byte, lowest bit first
    tests: int
    names: tuple[tuple[str, ...], ...]
    test_names: tuple[str, ...] | Numbered
    notes: tuple[str, ...] = ()  # how the source was read, for the user
    origin: Origin | None = None

    @classmethod
    def from_table(
        cls,
        table: NDArray[np.bool_],
        names: Sequence[str] | None = None,
        test_names: Sequence[str] | Numbered | None = None,
        notes: Sequence[str] = (),
    ) -> Problem:
        check_size(*table.shape)
        packed = np.packbits(table, axis=1, bitorder="little")
        return cls.from_packed(packed, table.shape[1], names, test_names, notes)

    @classmethod
    def from_packed(
        cls,
        packed: NDArray[np.uint8],
        tests: int,
        names: Sequence[str] | None = None,
        test_names: Sequence[str] | Numbered | None = None,
        notes: Sequence[str] = (),
    ) -> Problem:
        rows, packed = len(packed), np.ascontiguousarray(packed)
        names = [f"row {row + 1}" for row in range(rows)] if names is None else _distinct(names)
        test_names = test_names or Numbered("test {}")
        groups: dict[bytes, list[int]] = {}
        for row, answers in enumerate(packed):
            groups.setdefault(answers.tobytes(), []).append(row)
        return cls(
            packed[[group[0] for group in groups.values()]],
            tests,
            tuple(tuple(names[row] for row in group) for group in groups.values()),
            test_names if isinstance(test_names, Numbered) else _distinct(test_names),
            tuple(notes),
        )

    @property
    def n(self) -> int:
        return len(self.packed)

    @property
    def table(self) -> NDArray[np.bool_]:
        """The n × tests table, unpacked afresh."""
        return np.unpackbits(self.packed, axis=1, count=self.tests, bitorder="little").view(bool)

    def name(self, hypothesis: int) -> str:
        return self.names[hypothesis][0]

    def answer(self, hypothesis: int, test: int) -> bool:
        return bool(self.packed[hypothesis, test >> 3] >> (test & 7) & 1)

    def yes_counts(self, rows: NDArray[np.int64]) -> NDArray[np.int32]:
        """For each test, how many of these hypotheses answer yes."""
        counts, step = np.zeros(self.tests, np.int32), 1 + (1 << 22) // self.tests
        for start in range(0, len(rows), step):
            block = self.packed[rows[start : start + step]]
            counts += np.unpackbits(block, axis=1, count=self.tests, bitorder="little").sum(
                axis=0, dtype=np.int32
            )
        return counts

    def divide(self, rows: NDArray[np.int64], test: int) -> tuple[NDArray[np.int64], ...]:
        """Those of these hypotheses that answer no to the test, and those that answer yes."""
        yes = self.packed[rows, test >> 3] >> (test & 7) & 1 == 1
        return rows[~yes], rows[yes]

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the table's size and cells. Names play no part."""
        digest = hashlib.sha256(f"{self.n}x{self.tests}:".encode())
        digest.update(self.packed.data)
        return digest.hexdigest()


def numbered_problem(table: NDArray[np.bool_]) -> Problem:
    """For a table that we found ourselves: hypotheses h1, h2, … and tests t1, t2, …"""
    return Problem.from_table(table, [f"h{row + 1}" for row in range(len(table))], Numbered("t{}"))


def digit_rows(problem: Problem) -> str:
    """A word of 0 and 1 for each row."""
    return b" ".join(map(bytes, problem.table + np.uint8(ord("0")))).decode()


def csv_text(problem: Problem) -> str:
    """Of a `numbered_problem`, whose names need no quotes."""
    rows = [[problem.name(at), *row] for at, row in enumerate(digit_rows(problem).split())]
    header = ["name", *(problem.test_names[test] for test in range(problem.tests))]
    return "".join(",".join(line) + "\n" for line in [header, *rows])
