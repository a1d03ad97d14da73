"""The tables of a census: the subsets of a cube, whose points are either rows or tests."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from math import factorial
from numbers import Integral
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import InputError
from gbs_dist.problem import Numbered, Problem

MAX_SIZE = 5
_MOST_COUNTED = 7  # past this, a refusal gives only a floor under the count


@cache
def count_classes(size: int) -> int:
    """By Burnside's lemma, which lists no set.

    >>> count_classes(3)
    80
    """
    fixed_sets = 0
    for order in permutations(range(size)):
        power, fixed_points, period = order, 0, 0
        while not period or power != order:
            period += 1
            fixed_points += 2 ** _cycles(power)
            power = tuple(order[at] for at in power)
        cycles = fixed_points // period  # of the points, by the same lemma
        fixed_sets += 2**cycles
    return fixed_sets // factorial(size)


def _cycles(order: tuple[int, ...]) -> int:
    unseen, cycles = set(order), 0
    while unseen:
        at, cycles = unseen.pop(), cycles + 1
        while (at := order[at]) in unseen:
            unseen.remove(at)
    return cycles


def table_of(rows: str) -> NDArray[np.bool_]:
    """From the text that a census keeps a table as: a word of 0 and 1 for each row."""
    return np.array([[answer == "1" for answer in row] for row in rows.split()])


def problem_of(rows: str) -> Problem:
    table = table_of(rows)
    return Problem.from_table(table, [f"h{row + 1}" for row in range(len(table))], Numbered("t{}"))


@dataclass(frozen=True)
class Scope:
    """As a cell's source, it stands for the largest of its tables."""

    fixed: Literal["tests", "hypotheses"]
    count: int

    @classmethod
    def checked(cls, tests: object, hypotheses: object) -> Scope:
        if (tests is None) == (hypotheses is None):
            raise InputError("a census takes either tests or hypotheses")
        count = hypotheses if tests is None else tests
        if isinstance(count, bool) or not isinstance(count, Integral) or count < 1:
            raise InputError(f"the size of a census is a whole number from 1, not {count!r}")
        scope = cls("hypotheses" if tests is None else "tests", int(count))
        if scope.count > MAX_SIZE:
            classes = (
                f"{scope.classes:,}"
                if scope.count <= _MOST_COUNTED
                else f"more than 2^(2^{scope.count}) / {scope.count}!"
            )
            raise InputError(
                f"a census of {scope.count} {scope.fixed} has {classes} classes, and cannot "
                f"finish. The limit is {MAX_SIZE}, with {count_classes(MAX_SIZE):,}"
            )
        return scope

    @classmethod
    def named_in(cls, document: Mapping[str, object]) -> Scope:
        return cls.checked(document.get("tests"), document.get("hypotheses"))

    @property
    def classes(self) -> int:
        return count_classes(self.count)

    @property
    def sets(self) -> int:
        """Each is a bit mask below this, with a bit for each point."""
        return 1 << (1 << self.count)

    @property
    def points_are_rows(self) -> bool:
        return self.fixed == "tests"

    @property
    def label(self) -> str:
        return f"census:{self.fixed}={self.count}"

    @property
    def identity(self) -> str:
        return self.label

    def size(self) -> tuple[int, int]:
        points = 1 << self.count
        return (points, self.count) if self.points_are_rows else (self.count, points)

    def build(self) -> Problem:
        return problem_of(self.rows(self.sets - 1))

    def rows(self, mask: int) -> str:
        """The table of a set, without repeated tests.

        >>> Scope("tests", 2).rows(0b1011), Scope("hypotheses", 2).rows(0b1011)
        ('00 01 11', '001 011')
        """
        points = [f"{at:0{self.count}b}" for at in range(mask.bit_length()) if mask >> at & 1]
        tests = dict.fromkeys(zip(*points, strict=True)) if self.points_are_rows else points
        return " ".join(map("".join, zip(*tests, strict=True)))
