"""The table and rules that a result carries, and the plain questions that checks ask of them."""

from __future__ import annotations

import base64
import hashlib
import json
import zlib
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from math import ceil

import numpy as np
from numpy.typing import NDArray

from gbs_dist.bounds import parse_rational
from gbs_dist.problem import MAX_OPEN_ROWS, check_size
from gbs_dist.rules import MAX_WHOLE, NOT_YES_NO, YES_NO, Rule, whole_numbers
from gbs_dist.work import Document

Rows = NDArray[np.intp]
Numbers = NDArray[np.int64]

_RULES = {"answers", "labels", "weights", "costs", "min_split"}


class RefusedError(Exception):
    """A witness or figure that does not check."""


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise RefusedError(otherwise)


def whole(value: object, below: int) -> int:
    """An index or count. Python would take -1 or True for one without complaint."""
    if type(value) is not int or not 0 <= value < below:
        raise RefusedError(f"{value!r} is out of range")
    return value


def truth(value: object) -> bool:
    expect(isinstance(value, bool), f"{value!r} is not true or false")
    return bool(value)


def _in_whole_units(stored: list[str] | None, count: int) -> tuple[Numbers, Fraction]:
    """Weights or costs as whole numbers, and their unit."""
    if stored is None:
        return np.ones(count, np.int64), Fraction(1)
    amounts = list(map(parse_rational, stored))
    expect(
        len(amounts) == count and min(amounts) > 0, "a weight or cost is missing or not positive"
    )
    numbers = whole_numbers(amounts) or [1]
    unit = amounts[0] / numbers[0]
    fits = [number * unit for number in numbers] == amounts and max(numbers) <= MAX_WHOLE
    expect(fits, "the weights or costs have too many digits")
    return np.array(numbers, np.int64), unit


def _words(stored: list[list[str]], count: int, what: str) -> list[tuple[str, ...]]:
    is_sound = all(type(one) is list and 0 < len(one) == len(set(one)) for one in stored)
    expect(len(stored) == count and is_sound, f"the {what} do not fit the table")
    return list(map(tuple, stored))


class Table:
    """`cells` has a column for each test if it `is_yes_no`, and else one for each answer."""

    def __init__(self, result: Document) -> None:
        problem = result["problem"]
        expect("cells" in problem, "the result holds no table: it was made with witnesses = none")
        self._rows = {name: at for at, name in enumerate(problem["hypotheses"])}
        self.test_names = problem["tests"]
        self._tests = {name: at for at, name in enumerate(problem["tests"])}
        self.n, self.tests = size = len(problem["hypotheses"]), len(problem["tests"])
        expect((len(self._rows), len(self._tests)) == size, "a name is used twice")
        expect((result["n"], result["tests"]) == size, "n or tests is not the table's")
        rules = problem.get("rules", {})
        expect(rules.keys() <= _RULES, "one of its rules is not known")
        self.is_plain, self.is_yes_no = not rules, "answers" not in rules
        self._read_cells(problem, rules)
        self._read_rules(rules)

    def _read_cells(self, problem: Document, rules: Document) -> None:
        self.answers: list[tuple[str, ...]] = [YES_NO] * self.tests
        self._columns = np.arange(self.tests + 1)
        if not self.is_yes_no:
            self.answers = _words(rules["answers"], self.tests, "answers")
            self._columns = np.cumsum([0, *map(len, self.answers)])
        columns, self.widest = int(self._columns[-1]), int(np.diff(self._columns).max(initial=1))
        check_size(self.n, self.tests * self.widest)
        size = self.n * ((columns + 7) // 8)
        packed = zlib.decompressobj().decompress(base64.b64decode(problem["cells"]), size + 1)
        digest = hashlib.sha256(f"{self.n}x{self.tests}:".encode() + packed)
        if rules:
            digest.update(json.dumps(rules, sort_keys=True, separators=(",", ":")).encode())
        is_whole = len(packed) == size and digest.hexdigest() == problem["sha256"]
        expect(is_whole, "the cells and rules do not match their hash")
        rows = np.frombuffer(packed, np.uint8).reshape(self.n, -1)
        self.cells = np.unpackbits(rows, axis=1, count=columns, bitorder="little").view(bool)
        expect(
            len(set(map(bytes, np.packbits(self.cells, axis=1)))) == self.n, "two rows are equal"
        )
        self.is_open = not self.is_yes_no and np.count_nonzero(self.cells) > self.n * self.tests
        if not self.is_yes_no:
            answered = np.logical_or.reduceat(self.cells, self._columns[:-1], axis=1)
            expect(answered.all(), "a cell holds no answer")
            expect(self.n <= MAX_OPEN_ROWS or not self.is_open, "too many rows have open cells")

    def _read_rules(self, rules: Document) -> None:
        self.labels = np.arange(self.n)  # rows with the same set of labels have the same number
        if "labels" in rules:
            numbers, listed = dict[frozenset[str], int](), _words(rules["labels"], self.n, "labels")
            self.labels[:] = [numbers.setdefault(frozenset(one), len(numbers)) for one in listed]
        self._shares_labels = self.labels[-1] < self.n - 1
        self.weights, _ = _in_whole_units(rules.get("weights"), self.n)
        self.costs, self.cost_unit = _in_whole_units(rules.get("costs"), self.tests)
        self.weight, self.has_costs = int(self.weights.sum()), bool(self.costs.max() > 1)
        self.dearest_path = int(np.sort(self.costs)[::-1][: self.n - 1].sum())
        expect(max(self.weight, self.dearest_path) <= MAX_WHOLE, "the numbers could overflow")
        self.min_split = share = (
            parse_rational(rules["min_split"]) if "min_split" in rules else None
        )
        is_share = share is None or (0 <= share <= 1 and share.denominator <= MAX_WHOLE)
        expect(is_share, "min_split is out of range")
        applies = {
            Rule.LABELS: "labels" in rules,
            Rule.WEIGHTS: "weights" in rules,
            Rule.COSTS: "costs" in rules,
            Rule.SEVERAL_ANSWERS: not self.is_yes_no and set(self.answers) != {YES_NO},
            Rule.OPEN_CELLS: self.is_open,
            Rule.LOOSE_GREED: share is not None,
        }
        self.rules = Rule(sum(rule.value for rule in Rule if applies[rule]))
        expect(self.is_yes_no or self.rules & NOT_YES_NO, "a yes/no table needs no answers")

    def row(self, name: str) -> int:
        if name not in self._rows:
            raise RefusedError(f"there is no hypothesis {name!r}")
        return self._rows[name]

    def test(self, name: str) -> int:
        if name not in self._tests:
            raise RefusedError(f"there is no test {name!r}")
        return self._tests[name]

    def rows(self, names: Iterable[str]) -> Rows:
        rows = [self.row(name) for name in names]
        expect(len(set(rows)) == len(rows), "a hypothesis is listed twice")
        return np.array(rows, np.intp)

    def mask(self, rows: Rows | NDArray[np.bool_]) -> int:
        """A bit for each of them."""
        chosen = np.zeros(self.n, bool)
        chosen[rows] = True
        return int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little")

    def rows_in(self, mask: int) -> Rows:
        packed = np.frombuffer(mask.to_bytes(self.n // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, bitorder="little").nonzero()[0]

    def parts(self, rows: Rows, test: int) -> list[tuple[str, Rows]]:
        """The answers of a usable test that occur, with the rows that each keeps."""
        if self.is_yes_no:
            yes = self.cells[rows, test]
            return [("no", rows[~yes]), ("yes", rows[yes])]
        cells = self.cells[rows, self._columns[test] : self._columns[test + 1]]
        return [
            (self.answers[test][at], rows[cells[:, at]]) for at in np.flatnonzero(cells.any(axis=0))
        ]

    def weigh(self, rows: Rows) -> int:
        return int(self.weights[rows].sum()) if self.weight > self.n else len(rows)

    def column_weights(self, rows: Rows) -> Numbers:
        if self.weight == self.n:
            if len(rows) == 1:  # as at most leaves
                return np.asarray(self.cells[rows[0]], np.int32)
            return np.asarray(self.cells[rows].sum(axis=0, dtype=np.int32))
        return np.asarray(np.einsum("r,rc->c", self.weights[rows], self.cells[rows]))

    def ruled_out(self, column_weights: Numbers, weight: int) -> Numbers:
        """What each test surely rules out. It is usable if that is anything."""
        if self.is_yes_no:
            return np.minimum(column_weights, weight - column_weights)
        return weight - np.maximum.reduceat(column_weights, self._columns[:-1])

    def ties(self, ruled_out: Numbers, costs: Numbers, weight: int) -> NDArray[np.bool_]:
        """The tests that GBS may ask of rows of that weight, if any is usable."""
        best = ruled_out.argmax()
        tied: NDArray[np.bool_] = ruled_out == ruled_out[best]
        if self.has_costs:
            while (gain := ruled_out * costs[best] - costs * ruled_out[best]).max() > 0:
                best = gain.argmax()
            tied = gain == 0
        if self.min_split is not None:
            tied |= ruled_out >= max(1, ceil(self.min_split * weight))
        return tied

    def have_one_label(self, rows: Rows) -> bool:
        if len(rows) == 1 or not self._shares_labels:
            return len(rows) == 1
        return bool((self.labels[rows] == self.labels[rows[0]]).all())

    def split(self, rows: Rows) -> Fraction:
        """In a yes/no table, with each row counted once."""
        expect(len(rows) >= min(2, self.n), "a subset needs two hypotheses")
        if self.n == 1:
            return Fraction(1)
        yes = self.cells[rows].sum(axis=0, dtype=np.int32)
        return Fraction(int(self.ruled_out(yes, len(rows)).max()), len(rows))

    @cached_property
    def may_give(self) -> NDArray[np.bool_]:
        """By row, test and answer. A test with fewer answers has some that no row gives."""
        if self.is_yes_no:
            return np.stack([~self.cells, self.cells], axis=2)
        padded = np.zeros((self.n, self.tests, self.widest), bool)
        padded[:, np.arange(self.widest) < np.diff(self._columns)[:, None]] = self.cells
        return padded

    def pack(self, answers: NDArray[np.bool_]) -> NDArray[np.uint64]:
        """Sets of rows, along the last axis, as words."""
        padding = [(0, 0)] * (answers.ndim - 1) + [(0, -((self.n + 7) // 8) % 8)]
        return np.ascontiguousarray(np.pad(np.packbits(answers, axis=-1), padding)).view(np.uint64)

    @cached_property
    def _distinct(self) -> tuple[NDArray[np.uint64], list[int]]:
        words, places = self.pack(np.ascontiguousarray(self.cells.T)), dict[bytes, int]()
        vertices = [places.setdefault(column.tobytes(), len(places)) for column in words]
        return words[np.unique(vertices, return_index=True)[1]], vertices

    @property
    def vertices(self) -> NDArray[np.uint64]:
        """The distinct tests, each as the set of rows that answer yes."""
        return self._distinct[0]

    def vertex(self, name: str) -> int:
        return self._distinct[1][self.test(name)]
