"""What each column of a table is: a test, categories, or labels. Nothing ambiguous is guessed."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import InputError, unknown
from gbs_dist.problem import Problem, check_size
from gbs_dist.sources.answers import (
    ANSWER_WORDS,
    MARKS,
    NO_WORDS,
    UNKNOWN,
    is_running,
    strays,
    style_of,
    word,
    yes_words,
)
from gbs_dist.sources.layout import NAME_HEADERS, lay_out
from gbs_dist.sources.reading import Reading
from gbs_dist.sources.sheet import Sheet

_NEARLY_ALL = 0.8
_NUMBER = re.compile(r"[+-]?[\d.,]+")


@dataclass
class _Column:
    at: int
    title: str
    cells: NDArray[np.int32]  # places in `vocabulary`
    present: list[int]
    counts: dict[str, int]  # of its words, apart from those that `Reading.map` settles
    mapped: dict[str, bool]  # which are these


class _Table:
    def __init__(self, sheet: Sheet, reading: Reading) -> None:
        sheet, titles, self.notes = lay_out(sheet, reading)
        self.sheet, self.mapped = sheet, reading.mapped_words()
        self.vocabulary = [word(text) for text in sheet.texts]
        by_column = np.ascontiguousarray(sheet.cells.T)
        self.columns = [
            self._column(at, title, cells)
            for at, (title, cells) in enumerate(zip(titles, by_column, strict=True))
            if title or cells.any()
        ]

    def _column(self, at: int, title: str, cells: NDArray[np.int32]) -> _Column:
        counts: Counter[str] = Counter()
        present, times = np.unique(cells, return_counts=True)
        for cell, count in zip(present.tolist(), times.tolist(), strict=True):
            counts[self.vocabulary[cell]] += count
        mapped = {value: self.mapped[value] for value in self.mapped if counts.pop(value, 0)}
        return _Column(at, title, cells, present.tolist(), counts, mapped)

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
        return np.isin(
            column.cells, [cell for cell in column.present if self.vocabulary[cell] in words]
        )


def interpret(sheet: Sheet, reading: Reading, names_first: bool = False) -> Problem:
    table = _Table(sheet, reading)
    ignored, categorical = table.find(reading.ignore), table.find(reading.categorical)
    named = {0} if names_first else table.find([] if reading.name is None else [reading.name])
    columns = [column for column in table.columns if column.at not in ignored | named]
    table.notes += [f"{table.label(c)}: ignored" for c in table.columns if c.at in ignored - named]
    styles = [style_of(set(column.counts)) for column in columns if len(column.counts) > 1]
    in_use = {style for style in styles if style}
    meanings = {
        column.at: yes_words(set(column.counts), in_use, set(column.mapped.values()))
        for column in columns
        if column.at not in categorical
    }
    for column in _with_remarks([column for column in columns if meanings.get(column.at)]):
        _refuse(table, column, set(column.counts) - {""})
    undecided = [column for column in columns if meanings.get(column.at, ()) is None]
    name_column, labels = _find_names(table, undecided, named)
    tests: list[tuple[str, NDArray[np.bool_]]] = []
    for column in columns:
        if (yes := meanings.get(column.at)) is not None:
            mapped = {value for value, is_yes in table.mapped.items() if is_yes}
            tests.append((table.label(column), table.holds(column, yes | mapped)))
        elif column.at not in labels:
            if column.at not in categorical:
                stray = strays(column.counts, in_use)
                _refuse(table, column, stray or (set(column.counts) if column.mapped else stray))
            tests += _categories(table, column)
        check_size(len(table.sheet.cells), max(1, len(tests)))
    if not tests:
        raise InputError("the table has no column of answers")
    _note_marks(table, [c for c in columns if meanings.get(c.at) is not None], name_column is None)
    names = None
    if name_column is not None:
        texts = table.sheet.column_texts(name_column)
        names = [text or f"row {row}" for row, text in enumerate(texts, 1)]
        if repeated := [name for name, times in Counter(names).items() if times > 1]:
            table.notes.append(f"repeated names get a number, such as {repeated[0]} #2")
    elif words := [one for one in undecided if one.at not in labels and not _is_numeric(one)]:
        table.notes.append(
            f"no column of names was found; if one is, say {table.option('name', words[0])}"
        )
    answers = np.stack([answer for _, answer in tests]).T
    return Problem.from_table(answers, names, [title for title, _ in tests], table.notes)


def _find_names(
    table: _Table, undecided: list[_Column], named: set[int]
) -> tuple[int | None, set[int]]:
    """The name column, and all columns that label rows rather than test them."""
    rows, labels, candidates = len(table.sheet.cells), set[int](), []
    for column in undecided:
        if len(column.counts) == rows and is_running(
            [table.vocabulary[c] for c in column.cells.tolist()]
        ):
            labels.add(column.at)
            table.notes.append(f"{table.label(column)}: row numbers, not a test")
        elif (column.at == 0 and word(column.title) in NAME_HEADERS) or len(
            set(column.counts) - ANSWER_WORDS - UNKNOWN - MARKS
        ) >= max(min(2, rows), int(_NEARLY_ALL * rows) - 1, rows // 2 + 1):
            candidates.append(column)
    texts = [column for column in candidates if not _is_numeric(column)]
    name = min(named) if named else texts[0].at if texts else None
    for column in candidates:
        if column.at != name:
            options = [table.option(one, column) for one in ("name", "ignore", "categorical")]
            raise InputError(
                f"nearly every row has its own value in {table.label(column)!r}, so it may be a "
                f"label or a test: use {' or '.join(options[name is not None :])}"
            )
    for column in table.columns:
        if column.at == name:
            labels.add(column.at)
            table.notes.append(f"{table.label(column)}: the names of the hypotheses")
    return name, labels


def _is_numeric(column: _Column) -> bool:
    return all(map(_NUMBER.fullmatch, column.counts))


def _with_remarks(columns: list[_Column]) -> list[_Column]:
    """Those whose mark is a word that no other column uses, and so more likely a comment."""
    uses = Counter(mark for column in columns for mark in column.counts)
    remarks = {mark for mark in uses.keys() - ANSWER_WORDS if len(mark) > 2 and uses[mark] == 1}
    return [column for column in columns if remarks & column.counts.keys()]


def _refuse(table: _Table, column: _Column, stray: set[str]) -> None:
    if stray:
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
    shown = {
        table.vocabulary[cell]: table.sheet.texts[cell] or "blank"
        for cell in reversed(column.present)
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
        which = ", ".join(map(table.label, marked)) if len(marked) < 6 else f"{len(marked)} columns"
        table.notes.append(f"{which}: {shown} is yes, and a blank is no")
    table.notes += [
        f"{table.label(one)}: empty, so always no"
        for one in marked
        if len(one.counts) == 1 and not one.cells.any()
    ]
    blank_is_no = "" in table.mapped or not any(NO_WORDS & set(one.counts) for one in columns)
    if nameless and table.sheet.empty_rows and columns and blank_is_no:
        raise InputError(
            f"line {table.sheet.empty_rows[0]} is empty, and may be a hypothesis with no marks: "
            "delete it, or add a column of names"
        )
    table.notes += [
        f"{value!r}: read as {'yes' if yes else 'no'}" for value, yes in table.mapped.items()
    ]
