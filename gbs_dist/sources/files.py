"""From a file to its text, its array, or its rows of cells."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import InputError, unknown

MAX_FILE_BYTES = 1 << 31
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 50, 20_000


@contextmanager
def reading(path: Path, *faults: type[Exception], limited: bool = True) -> Iterator[None]:
    """Turn the faults of reading a file into an error that names it."""
    caught: tuple[type[Exception], ...] = (OSError, *faults)
    try:
        if limited and path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        yield
    except InputError:
        raise
    except caught as error:
        raise InputError(
            f"cannot read {path}: {getattr(error, 'strerror', None) or error}"
        ) from None


def read_text(path: Path) -> str:
    from chardet import EncodingEra, detect  # noqa: PLC0415 (only files need it)

    with reading(path, UnicodeError):
        data = path.read_bytes()
        found = detect(data, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)
        if found["encoding"] is None:
            raise InputError(f"{path} is a binary file, not text")
        return data.decode(found["encoding"])


def read_array(path: Path) -> NDArray[Any]:
    with reading(path, ValueError, EOFError, SyntaxError, TokenError):
        return np.lib.format.open_memmap(path, mode="r")  # never unpickles


def read_rows(path: Path, sheet: str | None) -> Iterator[tuple[int, list[str]]]:
    """Each row of a workbook's table or a text file, with its line number."""
    if path.suffix.lower() in WORKBOOKS:
        return _workbook_rows(path, sheet)
    return _text_rows(path)


def _text_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    from clevercsv import Detector  # noqa: PLC0415
    from clevercsv.exceptions import Error  # noqa: PLC0415

    text = io.StringIO(read_text(path), newline=None).getvalue()
    lines = text.split("\n")
    sample = "\n".join(line[:_SAMPLE_CHARACTERS] for line in lines[:_SAMPLE_LINES])
    with reading(path, csv.Error, Error):
        dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|", " "])
        if dialect is None or not dialect.delimiter or dialect.delimiter == " ":
            rows = csv.reader(
                (line.expandtabs(1).strip() for line in lines), delimiter=" ", skipinitialspace=True
            )
        else:
            rows = csv.reader(io.StringIO(text), delimiter=dialect.delimiter, skipinitialspace=True)
        for row in rows:
            yield rows.line_num, row


def _workbook_rows(path: Path, wanted: str | None) -> Iterator[tuple[int, list[str]]]:
    try:
        from python_calamine import CalamineError, CalamineWorkbook  # noqa: PLC0415
    except ImportError:
        raise InputError(
            "reading a workbook needs the xlsx extra: pip install python-calamine"
        ) from None
    with reading(path, CalamineError):
        book = CalamineWorkbook.from_path(path)
        if wanted is not None and wanted not in book.sheet_names:
            raise unknown("sheet", wanted, book.sheet_names)
        chosen = book.sheet_names if wanted is None else [wanted]
        every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in chosen)
        sheets = [sheet for sheet in every if sheet.height]
        if len(sheets) > 1:
            names = ", ".join(repr(sheet.name) for sheet in sheets)
            raise InputError(f"{path} has several filled sheets ({names}): pick one with --sheet")
        for sheet in sheets:
            for number, row in enumerate(sheet.to_python(skip_empty_area=False), 1):
                yield number, [cell_text(cell) for cell in row]


def cell_text(cell: object) -> str:
    if cell is None or (isinstance(cell, float) and np.isnan(cell)):
        return ""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
