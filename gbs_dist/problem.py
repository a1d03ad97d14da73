"""A problem: the answers that each hypothesis may give to each test, and the rules of the game."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from heapq import nlargest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbs_dist.bounds import parse_rational, rational_text
from gbs_dist.errors import InputError, NoProblemError
from gbs_dist.rules import (
    MAX_ANSWERS,
    PLAIN,
    YES_NO,
    Rule,
    checked_min_split,
    fitted,
    positive,
    whole_numbers,
)

MAX_ROWS = 1_000_000
MAX_OPEN_ROWS = 50_000  # in a table with open cells
MAX_TESTS = 1 << 22
MAX_CELLS = 1 << 29


def check_size(rows: int, tests: int, answers: int = 1) -> None:
    """Refuse a table that is empty or past the limits, before anything is built.

    Unless it is a definite yes/no table, each test counts as the most `answers` that any has.
    """
    if rows < 1:
        raise NoProblemError("there are no hypotheses")
    if tests < 1:
        raise NoProblemError("there are no tests")
    for count, limit, what in (
        (rows, MAX_ROWS, "hypotheses"),
        (tests, MAX_TESTS, "tests"),
        (rows * tests, MAX_CELLS, "cells (hypotheses times tests)"),
        (tests * answers, MAX_TESTS, "answers (tests times the most that one has)"),
        (rows * tests * answers, MAX_CELLS, "cells (hypotheses times tests times answers)"),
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


def _whole(amounts: Sequence[Fraction] | None, count: int) -> NDArray[np.int64]:
    return np.array(whole_numbers(amounts), np.int64) if amounts else np.ones(count, np.int64)


@dataclass(frozen=True, eq=False)
class Problem:
    """Distinct hypotheses, and the answer that each gives to every test.

    Equal rows cannot be told apart, so they merge into one hypothesis that keeps all their names.
    A definite yes/no table has a column for each test. Any other has `answers`, and a column for
    each answer of each test, which says whether the row may give it.

    >>> problem = Problem.from_table(np.array([[0, 1], [1, 1], [0, 1]], bool), ["a", "b", "c"])
    >>> problem.n, problem.names
    (2, (('a', 'c'), ('b',)))
    """

    packed: NDArray[np.uint8]  # a row per hypothesis, eight columns a byte, lowest bit first
    tests: int
    names: tuple[tuple[str, ...], ...]
    test_names: tuple[str, ...] | Numbered
    notes: tuple[str, ...] = ()  # how the source was read, for the user
    origin: Origin | None = None
    answers: tuple[tuple[str, ...], ...] | None = None  # by test
    labels: tuple[tuple[str, ...], ...] | None = None  # by hypothesis, each sorted
    weights: tuple[Fraction, ...] | None = None
    costs: tuple[Fraction, ...] | None = None
    min_split: Fraction | None = None

    @classmethod
    def from_table(
        cls,
        table: NDArray[np.bool_],
        names: Sequence[str] | None = None,
        test_names: Sequence[str] | Numbered | None = None,
        notes: Sequence[str] = (),
        **rules: Any,
    ) -> Problem:
        """The `rules` are the keywords of `from_packed`."""
        check_size(*table.shape)
        packed = np.packbits(table, axis=1, bitorder="little")
        return cls.from_packed(packed, table.shape[1], names, test_names, notes, **rules)

    @classmethod
    def from_packed(
        cls,
        packed: NDArray[np.uint8],
        columns: int,
        names: Sequence[str] | None = None,
        test_names: Sequence[str] | Numbered | None = None,
        notes: Sequence[str] = (),
        *,
        answers: Sequence[Sequence[str]] | None = None,
        labels: Sequence[str] | None = None,
        weights: Sequence[Fraction] | None = None,
        costs: Sequence[Fraction] | None = None,
        min_split: Fraction | None = None,
    ) -> Problem:
        """Names, labels and weights are by row, before equal rows merge."""
        rows, packed = len(packed), np.ascontiguousarray(packed)
        names = [f"row {row + 1}" for row in range(rows)] if names is None else _distinct(names)
        test_names = test_names or Numbered("test {}")
        if answers and sum(map(len, answers)) != columns:
            raise InputError("the table needs a column for each answer of each test")
        if labels is not None and len(labels) != rows:
            raise InputError(f"there are {len(labels):,} labels for {rows:,} rows")
        return cls(
            packed,
            len(answers) if answers else columns,
            tuple((name,) for name in names),
            test_names if isinstance(test_names, Numbered) else _distinct(test_names),
            tuple(notes),
            answers=tuple(map(tuple, answers)) if answers else None,
            labels=None if labels is None else tuple((label,) for label in labels),
            weights=None if weights is None else tuple(weights),
            costs=None if costs is None else tuple(costs),
            min_split=min_split,
        ).settled()

    def settled(self) -> Problem:
        """Checked, with its equal rows merged, and with numbers that fit the kernels."""
        problem = self._with_checked_cells() if self.answers else self
        equal: dict[bytes, list[int]] = {}
        for row, cells in enumerate(problem.packed):
            equal.setdefault(cells.tobytes(), []).append(row)
        groups, changed, notes = equal.values(), dict[str, Any](), self.notes
        if self.labels:
            joined = ({label for row in group for label in self.labels[row]} for group in groups)
            changed["labels"] = tuple(tuple(sorted(one)) for one in joined)
        if self.weights is not None:
            each = positive(self.weights, self.n, "weight")
            summed = [sum((each[row] for row in group), Fraction(0)) for group in groups]
            changed["weights"], rounding = fitted(summed, "Weights")
            notes += rounding
        if self.costs is not None:
            each = positive(self.costs, self.tests, "cost")
            changed["costs"], rounding = fitted(
                each, "Costs", lambda whole: sum(nlargest(len(groups), whole))
            )
            notes += rounding
        if self.min_split is not None:
            checked_min_split(self.min_split)
        return replace(
            problem,
            packed=problem.packed[[group[0] for group in groups]],
            names=tuple(
                tuple(name for row in group for name in self.names[row]) for group in groups
            ),
            notes=notes,
            **changed,
        )

    def _with_checked_cells(self) -> Problem:
        """If they are all definite, and yes or no, each test needs only one column."""
        assert self.answers
        for answers in set(self.answers):
            if not 0 < len(answers) == len(set(answers)) <= MAX_ANSWERS:
                name = self.test_names[self.answers.index(answers)]
                raise InputError(
                    f"{name!r} has {len(answers):,} answers: "
                    f"a test may have 1 to {MAX_ANSWERS} different ones"
                )
        check_size(self.n, self.tests, max(map(len, self.answers)))
        table = self.table
        if not np.logical_or.reduceat(table, self.first_columns[:-1], axis=1).all():
            raise InputError("a cell holds no answer")
        if Rule.OPEN_CELLS in self.rules and self.n > MAX_OPEN_ROWS:
            raise InputError(
                f"{self.n:,} hypotheses: with open cells, the limit is {MAX_OPEN_ROWS:,}"
            )
        if self.rules & (Rule.OPEN_CELLS | Rule.SEVERAL_ANSWERS):
            return self
        packed = np.packbits(table[:, 1::2], axis=1, bitorder="little")
        return replace(self, packed=packed, answers=None)

    @property
    def n(self) -> int:
        return len(self.packed)

    @cached_property
    def rules(self) -> Rule:
        """Those that apply."""
        cells = np.bitwise_count(self.packed).sum(dtype=np.int64) if self.answers else 0
        applies = {
            Rule.LABELS: self.labels is not None,
            Rule.WEIGHTS: self.weights is not None,
            Rule.COSTS: self.costs is not None,
            Rule.SEVERAL_ANSWERS: any(one != YES_NO for one in set(self.answers or ())),
            Rule.OPEN_CELLS: cells > self.n * self.tests,
            Rule.LOOSE_GREED: self.min_split is not None,
        }
        return Rule(sum(rule.value for rule in Rule if applies[rule]))

    @cached_property
    def whole_weights(self) -> NDArray[np.int64]:
        """In proportion to the weights."""
        return _whole(self.weights, self.n)

    @cached_property
    def whole_costs(self) -> NDArray[np.int64]:
        """As multiples of `cost_unit`."""
        return _whole(self.costs, self.tests)

    @property
    def cost_unit(self) -> Fraction:
        return self.costs[0] / int(self.whole_costs[0]) if self.costs else Fraction(1)

    @cached_property
    def first_columns(self) -> NDArray[np.int64]:
        """Of each test, and then the number of columns."""
        if self.answers is None:
            return np.arange(self.tests + 1)
        return np.cumsum([0, *map(len, self.answers)])

    @property
    def table(self) -> NDArray[np.bool_]:
        """The n × columns table, unpacked afresh."""
        columns = int(self.first_columns[-1]) if self.answers else self.tests
        return np.unpackbits(self.packed, axis=1, count=columns, bitorder="little").view(bool)

    def name(self, hypothesis: int) -> str:
        return self.names[hypothesis][0]

    def answers_of(self, test: int) -> tuple[str, ...]:
        return self.answers[test] if self.answers else YES_NO

    def answer(self, hypothesis: int, test: int) -> bool:
        """In a definite yes/no table."""
        return bool(self.packed[hypothesis, test >> 3] >> (test & 7) & 1)

    def divide(self, rows: NDArray[np.int64], test: int) -> tuple[NDArray[np.int64], ...]:
        """For each answer of the test, those of these hypotheses that it keeps."""
        if self.answers is None:
            yes = self.packed[rows, test >> 3] >> (test & 7) & 1 == 1
            return rows[~yes], rows[yes]
        columns = range(*self.first_columns[test : test + 2])
        return tuple(rows[self.packed[rows, at >> 3] >> (at & 7) & 1 == 1] for at in columns)

    def column_sums(
        self, rows: NDArray[np.int64], weights: NDArray[np.int64] | None = None
    ) -> NDArray[np.int64]:
        """For each column, how many of these hypotheses have a 1 there, or what those weigh."""
        columns = int(self.first_columns[-1])
        sums, step = np.zeros(columns, np.int64), 1 + (1 << 22) // columns
        for some in np.split(rows, range(step, len(rows), step)):
            block = np.unpackbits(self.packed[some], axis=1, count=columns, bitorder="little")
            sums += block.sum(axis=0, dtype=np.int32) if weights is None else weights[some] @ block
        return sums

    def stored_rules(self) -> dict[str, Any]:
        """What its rules add to the table, as a result holds that."""
        lists = {"answers": self.answers, "labels": self.labels}
        amounts = {"weights": self.weights, "costs": self.costs}
        stored: dict[str, Any] = {key: list(map(list, one)) for key, one in lists.items() if one}
        stored |= {key: list(map(rational_text, one)) for key, one in amounts.items() if one}
        return stored | (
            {} if self.min_split is None else {"min_split": rational_text(self.min_split)}
        )

    def with_stored_rules(self, stored: Mapping[str, Any]) -> Problem:
        read: dict[str, Any] = {
            key: tuple(map(parse_rational if key in ("weights", "costs") else tuple, listed))
            for key, listed in stored.items()
            if key != "min_split"
        }
        if "min_split" in stored:
            read["min_split"] = parse_rational(stored["min_split"])
        return replace(self, **read)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the table's size, cells and rules. Names of rows and tests play no part."""
        digest = hashlib.sha256(f"{self.n}x{self.tests}:".encode())
        digest.update(self.packed.data)
        if self.rules != PLAIN:
            rules = json.dumps(self.stored_rules(), sort_keys=True, separators=(",", ":"))
            digest.update(rules.encode())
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
