"""From a file, an array or a data frame to a Problem."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gbs_dist.errors import InputError
from gbs_dist.problem import Problem, check_size
from gbs_dist.sources.columns import interpret
from gbs_dist.sources.files import cell_text, read_array, read_rows
from gbs_dist.sources.reading import Reading
from gbs_dist.sources.sheet import Sheet, gather


def read_table(path: Path, reading: Reading) -> Problem:
    if path.suffix.lower() == ".npy":
        return from_array(read_array(path), reading)
    return interpret(gather(read_rows(path, reading.sheet)), reading)


def from_array(data: Any, reading: Reading) -> Problem:
    """An array or nested lists of 0 and 1, or a data frame."""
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
        return interpret(_sheet_of(array.tolist()), reading)
    yes = array == 1
    no = array == (0 if (array == 0).any() else -1)
    if not (valid := yes | no).all():
        row, column = np.unravel_index(valid.argmin(), valid.shape)
        raise InputError(
            f"row {row + 1}, column {column + 1} holds {array[row, column]}, not 0 or 1"
        )
    return Problem.from_table(yes.T if reading.transpose else yes)


def _from_frame(frame: Any, reading: Reading) -> Problem:
    """Labels that are all integers name nothing."""
    check_size(*frame.shape)
    cells, titles = frame.to_numpy(), list(frame.columns)
    names = list(getattr(frame, "index", range(len(cells))))
    if reading.transpose:
        cells, names, titles = cells.T, titles, names
    rows = [list(titles), *cells.tolist()]
    if named := reading.name is None and any(not isinstance(name, int) for name in names):
        rows = [[name, *row] for name, row in zip(["", *names], rows, strict=True)]
    return interpret(_sheet_of(rows), replace(reading, transpose=False, header=True), named)


def _sheet_of(rows: list[list[Any]]) -> Sheet:
    sheet = gather(enumerate(([*map(cell_text, row)] for row in rows), 1))
    if sheet.empty_rows:  # in a file that is spacing, but here it is missing data
        raise InputError(f"line {sheet.empty_rows[0]} of the table, header included, has no values")
    return sheet
