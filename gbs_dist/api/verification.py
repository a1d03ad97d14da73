"""Verifies a result's file, or a job's whole folder."""

from __future__ import annotations

import csv
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gbs_dist.errors import InputError
from gbs_dist.jobs.folder import RESULTS, SUMMARY, TABLE
from gbs_dist.jobs.tally import csv_row
from gbs_dist.kinds import KINDS
from gbs_dist.output.notebook import Result
from gbs_dist.sources.files import read_text, reading
from gbs_dist.text import printable
from gbs_dist.verify.report import Verification
from gbs_dist.verify.results import check_result
from gbs_dist.verify.table import expect
from gbs_dist.work import Document


def _parse(text: str | bytes, place: object) -> Document:
    try:
        document: Any = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place} is not JSON: {error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{place} is not a result of gbs-dist")
    return document


def _lines(path: Path) -> Iterator[Document]:
    with reading(path, limited=False), path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            yield _parse(line, f"{path}, line {number}")


def _folder(folder: Path) -> Iterator[Verification]:
    """Each result, and then the files that sum them up, if there is something to say of those."""
    sums = Verification(str(folder))
    summary = _parse(read_text(folder / SUMMARY), folder / SUMMARY)
    with (
        reading(folder / TABLE, csv.Error, limited=False),
        (folder / TABLE).open(encoding="utf-8", errors="replace", newline="") as file,
    ):
        rows = csv.reader(file)
        measures = [
            name.removesuffix("_lower") for name in next(rows, ()) if name.endswith("_lower")
        ]
        for document in _lines(folder / RESULTS):
            yield (report := check_result(document))
            with sums.checking(f"{TABLE}, {report.source}"):
                row = list(map(str, csv_row(Result(document), measures)))
                expect(list(map(printable, next(rows))) == row, "its row is not the result's")
        with sums.checking(TABLE):
            expect(next(rows, None) is None, "it has a row for no result")
    with sums.checking(SUMMARY):
        results = map(Result, _lines(folder / RESULTS))
        sums.caveat = KINDS[summary["kind"]].check(folder, summary, results)
    if sums.faults or sums.caveat:
        yield sums


def verify_results(what: Result | str | os.PathLike[str]) -> Iterator[Verification]:
    """Check a result, a file of one or more, or a job's folder, without trusting the search.

    Each report lists its `faults`, and for each bound, what it rests on.
    """
    if isinstance(what, Result):
        return iter([check_result(what.document)])
    path = Path(what)
    if path.is_dir():
        return _folder(path)
    if path.suffix == ".jsonl":
        return map(check_result, _lines(path))
    document = _parse(read_text(path), path)
    if "measures" not in document:
        raise InputError(f"{path} is not a result of gbs-dist: it has no measures")
    return iter([check_result(document)])
