"""A rectangle of cells, as people lay it out: titles, empty rows and trailing separators."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import InputError
from gbs_dist.problem import check_size

BLANK = 0
_MOST_TITLES = 20


@dataclass(frozen=True)
class Sheet:
    """Cells are places in `texts`, so a large table of few words stays small."""

    cells: NDArray[np.int32]
    texts: list[str]
    lines: NDArray[np.int64]  # of each row in the file, and of each column, counted from 1
    columns: NDArray[np.int64]
    empty_rows: tuple[int, ...] = ()  # lines that held separators but no value
    titles: tuple[int, ...] = ()
    transposed: bool = False

    def transpose(self) -> Sheet:
        filled = self.cells.any(axis=0)
        cells, lines, empty = self.cells.T[filled], self.columns[filled], self.columns[~filled]
        return Sheet(cells, self.texts, lines, self.lines, tuple(empty.tolist()), self.titles, True)

    def without_rows(self, count: int) -> Sheet:
        return replace(self, cells=self.cells[count:], lines=self.lines[count:])

    def place(self, row: int, column: int) -> str:
        line, across = self.lines[row], self.columns[column]
        return (
            f"line {across}, column {line}" if self.transposed else f"line {line}, column {across}"
        )

    def row_texts(self, row: int) -> list[str]:
        return [self.texts[cell] for cell in self.cells[row].tolist()]

    def column_texts(self, column: int) -> list[str]:
        return [self.texts[cell] for cell in self.cells[:, column].tolist()]


def gather(numbered_rows: Iterable[tuple[int, list[str]]]) -> Sheet:
    raw: defaultdict[str, int] = defaultdict(count().__next__)
    lines, rows, widest = [], [], 1
    for line, row in numbered_rows:
        if row:
            lines.append(line)
            rows.append(np.fromiter(map(raw.__getitem__, row), np.int32, len(row)))
            widest = max(widest, len(row))
            check_size(max(1, len(rows) - _MOST_TITLES), max(1, widest - 2))
    texts = {"": BLANK}
    stripped = np.array([texts.setdefault(text.strip(), len(texts)) for text in raw], np.int32)
    empty_rows, kept = [], []
    for line, row_cells in zip(lines, rows, strict=True):
        row_cells[:] = stripped[row_cells]
        if row_cells.any():
            kept.append((line, row_cells))
        elif len(row_cells) > 1:
            empty_rows.append(line)
    if not kept:
        raise InputError("the table is empty")
    width = Counter(len(cells) for _, cells in reversed(kept)).most_common(1)[0][0]
    titles = []
    while len(kept) > 1 and len(kept[0][1]) != width and _is_title(kept[0][1], width):
        titles.append(kept.pop(0)[0])
    for line, cells in kept:
        if len(cells) < width or cells[width:].any():
            raise InputError(f"line {line} has {len(cells)} cells, where most lines have {width}")
    return Sheet(
        np.stack([cells[:width] for _, cells in kept]),
        list(texts),
        np.array([line for line, _ in kept]),
        np.arange(1, width + 1),
        tuple(empty_rows),
        tuple(titles),
    )


def _is_title(cells: NDArray[np.int32], width: int) -> bool:
    return bool(np.count_nonzero(cells) == 1 < width)
