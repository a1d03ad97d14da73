"""Verifies a result's file, or a job's whole folder."""

from __future__ import annotations

import csv
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gbs_dist.errors import InputError
from gbs_dist.result import DISTRIBUTION, RESULTS, SUMMARY, TABLE, Result
from gbs_dist.sources.files import read_text, reading
from gbs_dist.summary import Tally, csv_row
from gbs_dist.verify.census import check_census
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
    tally, summary = Tally(), _parse(read_text(folder / SUMMARY), folder / SUMMARY)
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
                tally.add(report.source, {"result": document})
                row = [
                    str(cell).encode(errors="backslashreplace").decode()
                    for cell in csv_row(Result(document), measures)
                ]
                expect(next(rows) == row, "its row is not the result's")
        with sums.checking(TABLE):
            expect(next(rows, None) is None, "it has a row for no result")
    with sums.checking(SUMMARY):
        if summary["kind"] == "census":
            results = list(map(Result, _lines(folder / RESULTS)))
            lines = _distribution(folder / DISTRIBUTION)
            sums.caveat = check_census(folder, summary, lines, results)
        else:
            _check_tally(summary, tally)
    if sums.faults or sums.caveat:
        yield sums


def _distribution(path: Path) -> list[dict[str, str]]:
    with (
        reading(path, csv.Error),
        path.open(encoding="utf-8", errors="replace", newline="") as file,
    ):
        return list(csv.DictReader(file))


def _check_tally(summary: Document, tally: Tally) -> None:
    for key, value in tally.summary(summary["kind"], 0).items():
        if key in ("exact", "bounded", "violations", "claims", "found"):
            expect(summary[key] == value, f"its {key} are not those of the results")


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
