"""Reads a table, or finds all its doubts and options that settle them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from gbs_dist.errors import InputError
from gbs_dist.problem import Problem, check_size
from gbs_dist.sources.files import read_array
from gbs_dist.sources.tables.building import problem_of
from gbs_dist.sources.tables.doubts import doubts_about
from gbs_dist.sources.tables.layout import lay_out
from gbs_dist.sources.tables.listed import listed_rules
from gbs_dist.sources.tables.reading import ALL, Doubt, Option, Reading, UnclearTableError
from gbs_dist.sources.tables.roles import Medium, Roles
from gbs_dist.sources.tables.sheet import Lines, gather
from gbs_dist.sources.tables.text import dialect_of, text_lines
from gbs_dist.sources.tables.workbooks import WORKBOOKS, cell_text, workbook_lines

FORMATS = "delimited text such as CSV, workbooks (.xlsx, .xlsm, .xls, .ods) and .npy"
_OTHER_FORMATS = ".nex .nexus .nxs .cxt .arff .json .xml .html .parquet .mat .phy .tnt .pdf .docx"
_MOST_ROUNDS = 12
_ONLY_ONCE = {"name", "label", "weight", "cost"}
_BLOCK_CELLS = 1 << 22


def read_table(path: Path, reading: Reading) -> Problem:
    suffix = path.suffix.lower()
    if suffix == ".npy":
        return from_array(read_array(path), reading)
    if suffix in _OTHER_FORMATS.split():
        raise InputError(f"{suffix} files are not read. The formats are {FORMATS}")
    if suffix in WORKBOOKS:
        return _read(lambda sheet: workbook_lines(path, sheet), reading, Medium())
    encoding, delimiter = dialect_of(path)
    medium = Medium(points_may_group=delimiter == ";")
    return _read(lambda _: text_lines(path, encoding, delimiter), reading, medium)


def _read(lines_of: Callable[[str | None], Lines], reading: Reading, medium: Medium) -> Problem:
    gathered = cache(lambda name: gather(lines_of(name)))

    def attempt(trial: Reading) -> Problem | list[Doubt]:
        try:
            sheet, empty_lines = gathered(trial.sheet)
        except UnclearTableError as error:
            return list(error.doubts)
        if (layout := lay_out(sheet, trial)).doubts:
            return layout.doubts
        roles = Roles(layout, trial, medium)
        if doubts := doubts_about(roles, empty_lines):
            return doubts
        try:
            return problem_of(roles)
        except InputError as error:
            hint = f". The formats that are read are {FORMATS}" * (len(sheet.columns) == 1)
            raise InputError(f"{error}{hint}") from None

    if isinstance(first := attempt(reading), Problem):
        return first
    doubts, options = _settle(attempt, reading, first, likeliest=True)
    if not options:  # such as where the likeliest remedies leave no column
        options = _settle(attempt, reading, first, likeliest=False)[1]
    brief = [*(one for one in options if one[0] != "multiway"), ("multiway", ALL)]
    if len(brief) + 2 < len(options) and isinstance(attempt(reading.extended(brief)), Problem):
        options = brief
    raise UnclearTableError(doubts, reading, options)


def _settle(
    attempt: Callable[[Reading], Problem | list[Doubt]],
    reading: Reading,
    doubts: list[Doubt],
    likeliest: bool,
) -> tuple[list[Doubt], list[Option]]:
    """Try a remedy for each doubt until the table is read, since one doubt can hide others.

    Return all the doubts met, and the options that worked, if any did.
    """
    met, options = dict[str, Doubt](), list[Option]()
    for _ in range(_MOST_ROUNDS):
        for doubt in doubts:
            met.setdefault(doubt.place + doubt.cause, doubt)
        if not all(doubt.remedies for doubt in doubts):
            break
        for doubt in doubts:
            taken = {key for key, _ in options} & _ONLY_ONCE
            usable = [one for one in doubt.remedies if one[0] not in taken]
            keeping = [one for one in usable if one[0] not in {"ignore", *_ONLY_ONCE}] or usable
            options.append(usable[0] if likeliest else keeping[0])
        options = list(dict.fromkeys(options))
        try:
            found = attempt(reading.extended(options))
        except InputError:
            break
        if isinstance(found, Problem):
            return list(met.values()), options
        doubts = found
    return list(met.values()), []


def from_array(data: Any, reading: Reading) -> Problem:
    """An array, nested lists or a data frame."""
    if hasattr(data, "columns") and hasattr(data, "to_numpy"):
        return _from_frame(data, reading)
    try:
        array = np.asarray(data)
    except ValueError:
        raise InputError("the rows of the table differ in length") from None
    if array.ndim != 2:
        raise InputError(f"a table has two dimensions, not {array.ndim}")
    check_size(*(array.T if reading.transpose else array).shape)
    is_numeric = array.dtype.kind in "biuf"
    has_gaps = array.dtype.kind == "f" and np.isnan(array.min()) and (array <= 0).any()
    if has_gaps or not (is_numeric and reading.is_plain):
        if is_numeric and reading.header is None:
            reading = replace(reading, header=False)
        return _read(lambda _: _lines_of(map(_cells, array)), reading, Medium(in_memory=True))
    table, no = array.T if reading.transpose else array, 0 if not array.all() else -1
    step, blocks = 1 + _BLOCK_CELLS // table.shape[1], []
    for start in range(0, len(table), step):
        yes = table[start : start + step] == 1
        if not (valid := yes | (table[start : start + step] == no)).all():
            row, column = np.add(np.unravel_index(valid.argmin(), valid.shape), (start, 0))
            row, column = (column, row) if reading.transpose else (row, column)
            raise InputError(
                f"row {row + 1}, column {column + 1} holds {array[row, column]}, not 0 or 1. "
                "For tests with several answers, set multiway to all"
            )
        blocks.append(np.packbits(yes, axis=1, bitorder="little"))
    rules = listed_rules(reading, (len(table), table.shape[1]))
    return Problem.from_packed(np.concatenate(blocks), table.shape[1], **rules)


def _cells(row: Any) -> Any:
    """As a Python float, the 0.1 of a short float would gain digits."""
    return (row.astype(str).astype(float) if row.dtype in ("f2", "f4") else row).tolist()


def _from_frame(frame: Any, reading: Reading) -> Problem:
    """Labels that are all integers name nothing."""
    check_size(*frame.shape)
    cells, titles = frame.to_numpy(), list(frame.columns)
    names = list(getattr(frame, "index", range(len(cells))))
    if reading.transpose:
        cells, names, titles = cells.T, titles, names
    named = reading.name is None and any(not isinstance(name, int) for name in names)

    def rows() -> Any:
        yield [""] * named + titles
        yield from ([name] * named + _cells(row) for name, row in zip(names, cells, strict=True))

    try:
        plain = replace(reading, transpose=False, header=True)
        return _read(lambda _: _lines_of(rows()), plain, Medium(named, in_memory=True))
    except UnclearTableError as error:
        raise UnclearTableError(error.doubts, reading, error.options) from None


def _lines_of(rows: Any) -> Lines:
    for number, row in enumerate(rows, 1):
        if not any(line := list(map(cell_text, row))):  # in a file that is spacing, but not here
            raise InputError(f"line {number} of the table, header included, has no values")
        yield number, line
