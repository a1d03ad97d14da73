"""The cells of a file, in about a byte each."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import InputError
from gbs_dist.problem import MAX_CELLS, MAX_TESTS

Numbers = NDArray[np.int64]
Lines = Iterable[tuple[int, list[str]]]  # each with its number in the file

BLANK = 0
TOO_MANY_CELLS = f"it has more cells than the limit of {MAX_CELLS:,}"
_RARE = 255
_BLOCK_CELLS = 1 << 16
_MOST_TEXTS = MAX_TESTS + (1 << 20)


@dataclass(frozen=True)
class Sheet:
    """A view of some rows and columns. A cell's *code* is the place of its text in `texts`.

    The file's lines lie end to end in `cells`, where a byte stands for one of the `common` codes.
    The few other cells, such as names, are listed apart.
    """

    texts: list[str]
    cells: NDArray[np.uint8]
    common: Numbers
    rare_places: Numbers
    rare_codes: Numbers
    starts: Numbers  # by line of the file
    lengths: Numbers
    line_numbers: Numbers
    rows: Numbers  # lines of the file, or if transposed, places within a line
    columns: Numbers
    transposed: bool = False

    def codes(self, rows: Any, columns: Any) -> Numbers:
        """Of one row or one column of the view. Past the end of a line, cells are blank."""
        pair = self.rows[rows], self.columns[columns]
        lines, across = pair[::-1] if self.transposed else pair
        places = self.starts[lines] + across
        small = self.cells.take(places, mode="clip") * (across < self.lengths[lines])
        codes, rare = self.common[small], np.flatnonzero(small == _RARE)
        codes[rare] = self.rare_codes[self.rare_places.searchsorted(places[rare])]
        return np.asarray(codes)

    def row(self, at: int) -> list[str]:
        return [self.texts[code] for code in self.codes(at, slice(None)).tolist()]

    def column(self, at: int, rows: slice = slice(None)) -> list[str]:
        return [self.texts[code] for code in self.codes(rows, at).tolist()]

    def with_rows(self, chosen: Any) -> Sheet:
        return replace(self, rows=self.rows[chosen])

    def transpose(self) -> Sheet:
        return replace(self, rows=self.columns, columns=self.rows, transposed=True)

    def row_number(self, at: int) -> int:
        """As the user counts it: a line of the file, or if transposed, a column."""
        return int(self.rows[at] + 1 if self.transposed else self.line_numbers[self.rows[at]])

    def column_number(self, at: int) -> int:
        place = self.columns[at]
        return int(self.line_numbers[place] if self.transposed else place + 1)

    def row_place(self, at: int) -> str:
        return f"{'column' if self.transposed else 'line'} {self.row_number(at)}"


def gather(lines: Lines) -> tuple[Sheet, list[int]]:
    """The lines that hold a value, and the numbers of those that hold only separators."""
    raw: defaultdict[str, int] = defaultdict(count().__next__)
    common, cells, rare = [raw[""]], bytearray(), list[Numbers]()
    numbers, lengths, empty = list[int](), list[int](), list[int]()

    def blocks() -> Iterator[list[list[str]]]:
        block, size = [], 0
        for number, line in lines:
            if any(map(str.strip, line)):
                numbers.append(number)
                lengths.append(len(line))
                block.append(line)
                size += len(line)
            elif len(line) > 1:
                empty.append(number)
            if size >= _BLOCK_CELLS:
                yield block
                block, size = [], 0
        yield block

    for block in blocks():
        codes = np.fromiter(map(raw.__getitem__, chain.from_iterable(block)), np.int64)
        if len(cells) + len(codes) > 1.01 * MAX_CELLS or len(numbers) > MAX_TESTS:
            raise InputError(f"{TOO_MANY_CELLS}, or more lines than {MAX_TESTS:,}")
        if len(raw) > _MOST_TEXTS:
            raise InputError(f"it has more different values than the limit of {_MOST_TEXTS:,}")
        uses, small = np.bincount(codes, minlength=len(raw)), np.full(len(raw), _RARE, np.uint8)
        uses[common] = 0
        repeated = np.flatnonzero(uses > 1)
        common += repeated[np.argsort(-uses[repeated])][: _RARE - len(common)].tolist()
        small[common] = range(len(common))
        places = np.flatnonzero(small[codes] == _RARE)
        rare.append(np.stack([len(cells) + places, codes[places]]))
        cells += small[codes].tobytes()
    if not numbers:
        raise InputError("the table is empty")
    texts = {"": BLANK}
    tidy = (unicodedata.normalize("NFC", text.strip()) for text in raw)
    code_of = np.array([texts.setdefault(text, len(texts)) for text in tidy])
    places, codes = np.concatenate(rare, axis=1)
    sheet = Sheet(
        texts=list(texts),
        cells=np.frombuffer(cells, np.uint8),
        common=np.resize(code_of[common], _RARE + 1),
        rare_places=places,
        rare_codes=code_of[codes],
        starts=np.cumsum(lengths) - lengths,
        lengths=np.array(lengths),
        line_numbers=np.array(numbers),
        rows=np.arange(len(numbers)),
        columns=np.arange(max(lengths)),
    )
    return sheet, empty
