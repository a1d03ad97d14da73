"""The lines of a workbook's sheet, as the user sees them."""

from __future__ import annotations

import zipfile
from math import isnan
from pathlib import Path
from typing import Any

from gbs_dist.errors import InputError, unknown
from gbs_dist.sources.files import reading
from gbs_dist.sources.tables.reading import Doubt, Reading, UnclearTableError
from gbs_dist.sources.tables.sheet import Lines
from gbs_dist.sources.tables.words import UNCOMPUTED

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
MAX_WORKBOOK_BYTES = 1 << 28  # unpacked. A sheet is held whole, in about as much memory again


def workbook_lines(path: Path, wanted: str | None) -> Lines:
    try:
        import openpyxl  # noqa: PLC0415 (optional)
        from python_calamine import CalamineError, CalamineWorkbook  # noqa: PLC0415
    except ImportError:
        raise InputError(
            "reading a workbook needs the xlsx extra: pip install python-calamine openpyxl"
        ) from None
    suffix = path.suffix.lower()
    with reading(path, CalamineError, zipfile.BadZipFile, KeyError, TypeError, ValueError):
        _check_archive(path)
        sheet = _chosen(CalamineWorkbook.from_path(path), wanted, with_merges=suffix != ".ods")
        if sheet is None:
            return
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True, empty_as_none=True)
        if suffix in (".xlsx", ".xlsm") and any(None in row for row in rows):
            with path.open("rb") as file:  # calamine shows no formulas
                formulas = openpyxl.load_workbook(file, read_only=True)[sheet.name]
                formulas.reset_dimensions()
                _mark_uncomputed(rows, formulas.iter_rows(values_only=True))
        _spread(rows, sheet.merged_cell_ranges if suffix != ".ods" else [])
    for number, row in enumerate(rows, 1):
        yield number, [cell_text(getattr(cell, "value", cell)) for cell in row]


def _check_archive(path: Path) -> None:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
            is_ods = size <= MAX_WORKBOOK_BYTES and "content.xml" in archive.namelist()
            if is_ods and b"covered-table-cell" in archive.read("content.xml"):
                raise InputError("merged cells are not read from .ods files: save it as .xlsx")
    if size > MAX_WORKBOOK_BYTES:
        raise InputError(
            f"it unpacks to more than a workbook's limit of {MAX_WORKBOOK_BYTES >> 20} MiB: "
            "save it as CSV"
        )


def _chosen(book: Any, wanted: str | None, with_merges: bool) -> Any:
    if wanted is not None and wanted not in book.sheet_names:
        raise unknown("sheet", wanted, book.sheet_names)
    names = book.sheet_names if wanted is None else [wanted]
    every = (book.get_sheet_by_name(name, load_merged_cells=with_merges) for name in names)
    sheets = sorted((one for one in every if one.height), key=lambda one: -one.height * one.width)
    if len(sheets) > 1:
        choices = [("sheet", sheet.name) for sheet in sheets]
        raise UnclearTableError(
            [Doubt("the workbook", "several sheets are filled", choices)], Reading()
        )
    return sheets[0] if sheets else None


def _mark_uncomputed(rows: list[list[Any]], formulas: Any) -> None:
    """A program that writes a workbook often stores a formula without its value."""
    for at, written in enumerate(formulas):
        for column in (column for column, cell in enumerate(written) if cell not in (None, "")):
            rows += [[] for _ in range(at + 1 - len(rows))]
            for row in rows if column >= len(rows[at]) else ():
                row.extend([None] * (max(column + 1, len(rows[0])) - len(row)))
            if rows[at][column] is None:
                rows[at][column] = UNCOMPUTED


def _spread(rows: list[list[Any]], merges: list[tuple[tuple[int, int], tuple[int, int]]]) -> None:
    """Give each of some merged cells their value, unless they are a title above the table."""
    filled = [sum(cell not in (None, "") for cell in row) for row in rows]
    first = next((at for at, count in enumerate(filled) if count > 1), 0)
    for (top, left), (bottom, right) in merges:
        if first <= top < len(rows) and left < len(rows[top]):
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = [rows[top][left]] * len(row[left : right + 1])


def cell_text(cell: object) -> str:
    if cell is None or (isinstance(cell, float) and isnan(cell)) or type(cell).__name__ == "NAType":
        return ""  # the last is pandas' NA
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)
