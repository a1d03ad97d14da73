"""The table that a result carries, and the plain questions that checks ask of it."""

from __future__ import annotations

import base64
import hashlib
import zlib
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gbs_dist.problem import check_size
from gbs_dist.work import Document

Rows = NDArray[np.intp]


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


class Table:
    def __init__(self, result: Document) -> None:
        problem = result["problem"]
        expect("cells" in problem, "the result holds no table: it was made with witnesses = none")
        self._rows = {name: at for at, name in enumerate(problem["hypotheses"])}
        self._tests = {name: at for at, name in enumerate(problem["tests"])}
        self.n, tests = len(problem["hypotheses"]), len(problem["tests"])
        expect((len(self._rows), len(self._tests)) == (self.n, tests), "a name is used twice")
        expect((result["n"], result["tests"]) == (self.n, tests), "n or tests is not the table's")
        check_size(self.n, tests)
        size = self.n * ((tests + 7) // 8)
        packed = zlib.decompressobj().decompress(base64.b64decode(problem["cells"]), size + 1)
        digest = hashlib.sha256(f"{self.n}x{tests}:".encode() + packed).hexdigest()
        expect(
            len(packed) == size and digest == problem["sha256"], "the cells do not match their hash"
        )
        rows = np.frombuffer(packed, np.uint8).reshape(self.n, -1)
        self.cells = np.unpackbits(rows, axis=1, count=tests, bitorder="little").view(bool)
        expect(
            len(set(map(bytes, np.packbits(self.cells, axis=1)))) == self.n, "two rows are equal"
        )

    def row(self, name: str) -> int:
        expect(name in self._rows, f"there is no hypothesis {name!r}")
        return self._rows[name]

    def test(self, name: str) -> int:
        expect(name in self._tests, f"there is no test {name!r}")
        return self._tests[name]

    def rows(self, names: Iterable[str]) -> Rows:
        rows = [self.row(name) for name in names]
        expect(len(set(rows)) == len(rows), "a hypothesis is listed twice")
        return np.array(rows, np.intp)

    def yes_counts(self, rows: Rows) -> NDArray[np.int32]:
        return np.asarray(self.cells[rows].sum(axis=0, dtype=np.int32))

    def split(self, rows: Rows) -> Fraction:
        expect(len(rows) >= min(2, self.n), "a subset needs two hypotheses")
        if self.n == 1:
            return Fraction(1)
        yes = self.yes_counts(rows)
        return Fraction(int(np.minimum(yes, len(rows) - yes).max()), len(rows))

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
