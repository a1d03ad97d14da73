"""The tables of a census: the subsets of a cube, whose points are either rows or tests."""

from __future__ import annotations

import hashlib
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
from gbs_dist.problem import Problem, numbered_problem
from gbs_dist.work import Document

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


@cache
def _points(size: int) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Each point's bit in a mask, and its answers, which are its binary digits."""
    points = np.arange(1 << size)
    return 1 << points, points[:, None] >> np.arange(size)[::-1] & 1 == 1


def problem_of(rows: str) -> Problem:
    """From the text that `Scope.rows` gives."""
    return numbered_problem(np.array([[answer == "1" for answer in row] for row in rows.split()]))


def table_name(rows: str) -> str:
    """The file of a table that a census shows."""
    listed, mark = rows.split(), hashlib.sha256(rows.encode()).hexdigest()[:8]
    return f"census/{len(listed)}x{len(listed[0])}-{mark}.csv"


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

    @classmethod
    def labelled(cls, label: str) -> Scope:
        fixed, _, count = label.partition(" ")[0].removeprefix("census:").partition("=")
        return cls.named_in({fixed: int(count)})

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
        return f"{self.identity} ({self.classes:,} classes)"

    @property
    def identity(self) -> str:
        return f"census:{self.fixed}={self.count}"

    @property
    def membership(self) -> Document:
        return {}

    def size(self) -> tuple[int, int]:
        points = 1 << self.count
        return (points, self.count) if self.points_are_rows else (self.count, points)

    def build(self) -> Problem:
        return problem_of(self.rows(self.sets - 1))

    def table(self, mask: int) -> NDArray[np.bool_]:
        """The table of a set, without repeated tests."""
        bits, answers = _points(self.count)
        chosen = answers.compress(bits & mask, axis=0)
        if not self.points_are_rows:
            return chosen.T
        cells = chosen.tobytes()
        tests = [cells[test :: self.count] for test in range(self.count)]
        firsts = [tests.index(test) for test in dict.fromkeys(tests)]
        return chosen if len(firsts) == self.count else chosen[:, firsts]

    def rows(self, mask: int) -> str:
        """The same as text, with a word of 0 and 1 for each row.

        >>> Scope("tests", 2).rows(0b1011), Scope("hypotheses", 2).rows(0b1011)
        ('00 01 11', '001 011')
        """
        digits = self.table(mask) + np.uint8(ord("0"))
        return b" ".join(map(bytes, digits)).decode().strip()
