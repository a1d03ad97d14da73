"""From a table as people keep it to a Problem. Nothing ambiguous is guessed."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import InputError, unknown
from gbs_dist.problem import Problem, check_size
from gbs_dist.sources.answers import ANSWER_WORDS, Style, strays, style_of, word, yes_words
from gbs_dist.sources.files import cell_text, read_array, read_rows
from gbs_dist.sources.sheet import Sheet, gather

_NEARLY_ALL = 0.8
_NUMBER = re.compile(r"[+-]?[\d.,]+")


@dataclass(frozen=True)
class Reading:
    """How to read a table. A column is given by its header, or by its number from 1."""

    name: str | None = None  # the column that names the hypotheses
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()  # columns that give one test for each value
    map: Mapping[str, str] = field(default_factory=dict)  # from a cell's value to "yes" or "no"
    transpose: bool = False  # hypotheses are the columns
    header: bool | None = None  # whether the first row is one; found out if None

    @property
    def is_plain(self) -> bool:
        """Whether it says nothing about cells or columns."""
        return self.name is None and not (
            self.ignore or self.categorical or self.map or self.header
        )


def parse_map(pairs: Sequence[str]) -> dict[str, str]:
    """From VALUE=yes and VALUE=no, as the command line gives them."""
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"--map {pair}: write VALUE=yes or VALUE=no")
    return {value: meaning for value, _, meaning in (pair.rpartition("=") for pair in pairs)}


def read_table(path: Path, reading: Reading) -> Problem:
    if path.suffix.lower() == ".npy":
        return from_array(read_array(path), reading)
    return _interpret(gather(read_rows(path)), reading)


def from_array(data: Any, reading: Reading) -> Problem:
    """An array or nested lists of 0 and 1, or a data frame, which is read as its CSV would be."""
    if hasattr(data, "columns") and hasattr(data, "to_numpy"):
        return _from_frame(data, reading)
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError("the rows of the table differ in length") from None
    if array.ndim != 2:
        raise InputError(f"a table has two dimensions, not {array.ndim}")
    check_size(*(array.T if reading.transpose else array).shape)
    if array.dtype.kind not in "biuf" or not reading.is_plain:
        return _interpret(
            gather(enumerate(([*map(cell_text, row)] for row in array.tolist()), 1)), reading
        )
    yes = array == 1
    no = array == (0 if (array == 0).any() else -1)
    if not (valid := yes | no).all():
        row, column = np.unravel_index(valid.argmin(), valid.shape)
        raise InputError(
            f"row {row + 1}, column {column + 1} holds {array[row, column]}, not 0 or 1"
        )
    return Problem.from_table(yes.T if reading.transpose else yes)


def _from_frame(frame: Any, reading: Reading) -> Problem:
    check_size(*frame.shape)
    cells = frame.to_numpy().tolist()
    labels = list(getattr(frame, "index", ()))
    if any(not isinstance(label, int) for label in labels):
        rows = [
            ["", *frame.columns],
            *([label, *row] for label, row in zip(labels, cells, strict=True)),
        ]
    else:
        rows = [list(frame.columns), *cells]
    sheet = gather(enumerate(([*map(cell_text, row)] for row in rows), 1))
    return _interpret(sheet, reading if reading.transpose else replace(reading, header=True))


@dataclass
class _Column:
    at: int
    title: str
    cells: NDArray[np.int32]  # places in `vocabulary`
    counts: dict[str, int]  # of its words, apart from those that `Reading.map` settles


class _Table:
    def __init__(self, sheet: Sheet, reading: Reading) -> None:
        self.reading, self.notes = reading, list[str]()
        self.mapped = _map_words(reading.map)
        self.vocabulary = [word(text) for text in sheet.texts]
        sheet = self._without_titles(sheet)
        if sheet.titles:
            self.notes.append(f"line {', '.join(map(str, sheet.titles))}: taken for a title")
        sheet = sheet.transpose() if reading.transpose else sheet
        header = self._has_header(sheet) if reading.header is None else reading.header
        titles = sheet.row_texts(0) if header else [""] * len(sheet.columns)
        self.sheet = sheet = sheet.without_rows(int(header))
        if not len(sheet.cells):
            raise InputError("the table has a header but no rows")
        by_column = np.ascontiguousarray(sheet.cells.T)
        self.columns = [
            _Column(at, title, cells, self._count(cells))
            for at, (title, cells) in enumerate(zip(titles, by_column, strict=True))
            if title or cells.any()
        ]

    def _count(self, cells: NDArray[np.int32]) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for cell, count in zip(
            *(part.tolist() for part in np.unique(cells, return_counts=True)), strict=True
        ):
            if self.vocabulary[cell] not in self.mapped:
                counts[self.vocabulary[cell]] += count
        return counts

    def _without_titles(self, sheet: Sheet) -> Sheet:
        """Rows of one cell above a header. With no header below them, they are hypotheses."""
        lone = np.count_nonzero(sheet.cells[:20], axis=1) == 1
        titles = int(lone.argmin()) if len(sheet.columns) > 2 else 0
        if (
            titles
            and self.reading.header is not False
            and self._has_header(sheet.without_rows(titles))
        ):
            skipped = (*sheet.titles, *sheet.lines[:titles].tolist())
            return replace(sheet.without_rows(titles), titles=skipped)
        return sheet

    def _has_header(self, sheet: Sheet) -> bool:
        """The first row is a header if it does not look like the rows below it."""
        first = [self.vocabulary[cell] for cell in sheet.cells[0].tolist()]
        if _is_running(first[first[0] == "" :]) and len(first) > 2:
            return True
        votes: dict[bool, list[bool]] = {True: [], False: []}
        for top, cells in zip(first, sheet.cells[1:1000].T, strict=True):
            below = {self.vocabulary[cell] for cell in np.unique(cells).tolist()} | set(self.mapped)
            fits = top in below or (
                top in ANSWER_WORDS and bool(style_of({top} | below - {""} - set(self.mapped)))
            )
            if len(below) - len(self.mapped) <= max(2, len(cells) // 2) and (top or cells.any()):
                is_answer = bool(below & ANSWER_WORDS or "" in below)
                votes[is_answer or not len(cells)].append(not fits)
        cast = votes[True] or votes[False]
        return 2 * sum(cast) > len(cast) or not cast

    def label(self, column: _Column) -> str:
        return column.title or f"column {self.sheet.columns[column.at]}"

    def option(self, name: str, column: _Column) -> str:
        unique = column.title and sum(other.title == column.title for other in self.columns) == 1
        return f"--{name} {shlex.quote(column.title) if unique else self.sheet.columns[column.at]}"

    def find(self, wanted: Sequence[str]) -> set[int]:
        found = set[int]()
        for name in map(str, [wanted] if isinstance(wanted, str) else wanted):
            matches = [c.at for c in self.columns if c.title.casefold() == name.strip().casefold()]
            matches = matches or [
                c.at for c in self.columns if str(self.sheet.columns[c.at]) == name
            ]
            if not matches:
                raise unknown(
                    "column", name, [c.title or str(self.sheet.columns[c.at]) for c in self.columns]
                )
            found.update(matches)
        return found

    def holds(self, column: _Column, words: set[str] | frozenset[str]) -> NDArray[np.bool_]:
        present = np.unique(column.cells).tolist()
        return np.isin(column.cells, [cell for cell in present if self.vocabulary[cell] in words])


def _map_words(given: Mapping[str, str]) -> dict[str, bool]:
    for value, meaning in given.items():
        if word(str(meaning)) not in ("yes", "no"):
            raise InputError(f"--map {value}={meaning}: a value can only be mapped to yes or no")
    return {word(str(value)): word(meaning) == "yes" for value, meaning in given.items()}


def _is_running(words: Sequence[str]) -> bool:
    start = words[0] if words else ""
    return start in ("0", "1") and all(text == str(at) for at, text in enumerate(words, int(start)))


def _interpret(sheet: Sheet, reading: Reading) -> Problem:
    table = _Table(_split_bit_strings(sheet), reading)
    ignored, categorical = table.find(reading.ignore), table.find(reading.categorical)
    named = table.find([] if reading.name is None else [reading.name])
    columns = [column for column in table.columns if column.at not in ignored | named]
    table.notes += [f"{table.label(c)}: ignored" for c in table.columns if c.at in ignored - named]
    styles = [style_of(set(column.counts)) for column in columns if len(column.counts) > 1]
    in_use = {style for style in styles if style}
    meanings = {
        column.at: yes_words(set(column.counts), in_use)
        for column in columns
        if column.at not in categorical
    }
    undecided = [column for column in columns if meanings.get(column.at, ()) is None]
    name_column, labels = _find_names(table, undecided, named)
    tests: list[tuple[str, NDArray[np.bool_]]] = []
    for column in columns:
        if (yes := meanings.get(column.at)) is not None:
            mapped = {value for value, is_yes in table.mapped.items() if is_yes}
            tests.append((table.label(column), table.holds(column, yes | mapped)))
        elif column.at not in labels:
            if column.at not in categorical:
                _refuse_strays(table, column, in_use)
            tests += _categories(table, column)
        check_size(len(table.sheet.cells), max(1, len(tests)))
    if not tests:
        raise InputError("the table has no column of answers")
    _note_marks(table, [c for c in columns if meanings.get(c.at) is not None], name_column is None)
    names = None
    if name_column is not None:
        texts = table.sheet.column_texts(name_column)
        names = [text or f"row {row}" for row, text in enumerate(texts, 1)]
    answers = np.stack([answer for _, answer in tests]).T
    return Problem.from_table(answers, names, [title for title, _ in tests], table.notes)


def _split_bit_strings(sheet: Sheet) -> Sheet:
    """Lines such as 01101, with no separator, are rows of answers."""
    if len(sheet.columns) == 1 and all(re.fullmatch("[01]{2,}", text) for text in sheet.texts[1:]):
        return gather(zip(sheet.lines.tolist(), map(list, sheet.column_texts(0)), strict=True))
    return sheet


def _find_names(
    table: _Table, undecided: list[_Column], named: set[int]
) -> tuple[int | None, set[int]]:
    """The name column, and all columns that label rows rather than test them."""
    rows, labels, candidates = len(table.sheet.cells), set[int](), []
    for column in undecided:
        if len(column.counts) == rows and _is_running(
            [table.vocabulary[c] for c in column.cells.tolist()]
        ):
            labels.add(column.at)
            table.notes.append(f"{table.label(column)}: row numbers, not a test")
        elif len(set(column.counts) - ANSWER_WORDS) >= max(
            min(2, rows), int(_NEARLY_ALL * rows) - 1, rows // 2 + 1
        ):
            candidates.append(column)
    candidates.sort(key=lambda column: all(map(_NUMBER.fullmatch, column.counts)))
    name = min(named) if named else candidates.pop(0).at if candidates else None
    for column in candidates[:1]:
        raise InputError(
            f"nearly every row has its own value in {table.label(column)!r}, so it may be a "
            f"label or a test: use {table.option('ignore', column)} or "
            f"{table.option('categorical', column)}"
        )
    for column in table.columns:
        if column.at == name:
            labels.add(column.at)
            table.notes.append(f"{table.label(column)}: the names of the hypotheses")
    return name, labels


def _refuse_strays(table: _Table, column: _Column, in_use: set[Style]) -> None:
    if stray := strays(column.counts, in_use):
        row = int(table.holds(column, stray).argmax())
        text = table.sheet.texts[column.cells[row]]
        yes, no = (shlex.quote(f"{text}={meaning}") for meaning in ("yes", "no"))
        raise InputError(
            f"{table.sheet.place(row, column.at)} ({table.label(column)!r}) "
            f"{f'holds {text!r}' if text else 'is blank'}, which is not clearly yes or no. Correct "
            f"it, or use --map {yes}, --map {no}, {table.option('categorical', column)} or "
            f"{table.option('ignore', column)}"
        )


def _categories(table: _Table, column: _Column) -> list[tuple[str, NDArray[np.bool_]]]:
    present = np.unique(column.cells).tolist()
    shown = {
        table.vocabulary[cell]: table.sheet.texts[cell] or "blank" for cell in reversed(present)
    }
    values = sorted(shown, key=lambda value: (len(value) if value.isdigit() else 0, value))
    values = values[:1] if len(values) == 2 else values
    check_size(len(column.cells), len(values))
    listed = ", ".join(shown[value] for value in values[:12]) + (
        ", ..." if len(values) > 12 else ""
    )
    how = "a test for each of" if len(values) > 1 else "one test, whether it is"
    table.notes.append(f"{table.label(column)}: categorical, {how} {listed}")
    return [
        (f"{table.label(column)}={shown[value]}", table.holds(column, {value})) for value in values
    ]


def _note_marks(table: _Table, columns: list[_Column], nameless: bool) -> None:
    marked = [column for column in columns if "" in column.counts]
    if marked:
        marks = sorted({mark for column in marked for mark in column.counts if mark})
        shown = " or ".join(map(repr, marks[:6])) or "a mark"
        table.notes.append(f"{len(marked)} of the columns: {shown} is yes, and a blank is no")
    table.notes += [
        f"{table.label(one)}: empty, so always no"
        for one in marked
        if len(one.counts) == 1 and not one.cells.any()
    ]
    if nameless and table.sheet.empty_rows and len(marked) == len(columns) > 0:
        raise InputError(
            f"line {table.sheet.empty_rows[0]} is empty, and may be a hypothesis with no marks: "
            "delete it, or add a column of names"
        )
    table.notes += [
        f"{value!r}: read as {'yes' if yes else 'no'}" for value, yes in table.mapped.items()
    ]
