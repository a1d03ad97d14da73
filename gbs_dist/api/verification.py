"""Verifies a result's file, or a job's whole folder."""

from __future__ import annotations

import csv
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from numbers import Real
from pathlib import Path
from typing import Any

from gbs_dist.api.checkers import Checked, check_all, check_one
from gbs_dist.errors import InputError
from gbs_dist.jobs.folder import RESULTS, SUMMARY, TABLE
from gbs_dist.jobs.settings import DEFAULT_SECONDS, check_workers
from gbs_dist.jobs.tally import csv_header, csv_row
from gbs_dist.kinds import KINDS
from gbs_dist.output.notebook import Result
from gbs_dist.output.terminal.progress import Progress
from gbs_dist.runtime.capacity import cores
from gbs_dist.sources.files import read_text, reading
from gbs_dist.text import printable
from gbs_dist.verify.report import Verification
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


@dataclass(frozen=True)
class _Checking:
    seconds: float
    workers: int | None
    progress: bool

    def one(self, document: Document) -> Iterator[Verification]:
        with Progress(self.progress) as display:
            limit = self.seconds if self.seconds < inf else None
            report = check_one(
                document, self.seconds, lambda _: display.show(0, "Searching independently", limit)
            )
        yield report

    def many(self, path: Path) -> Iterator[Checked]:
        with reading(path, limited=False), path.open("rb") as lines:
            results, ended = sum(1 for _ in lines), 0
        workers = cores() * (cores() > 1) if self.workers is None else self.workers
        with Progress(self.progress) as display:

            def show() -> None:
                display.show(ended / results, f"Checked {ended:,} of {results:,} results")

            for checked in check_all(_lines(path), self.seconds, workers, show):
                ended += 1
                show()
                yield checked


def _folder(folder: Path, checking: _Checking) -> Iterator[Verification]:
    """Each result, and then the files that sum them up, if there is something to say of those."""
    sums = Verification(str(folder))
    summary = _parse(read_text(folder / SUMMARY), folder / SUMMARY)
    with (
        reading(folder / TABLE, csv.Error, limited=False),
        (folder / TABLE).open(encoding="utf-8", errors="replace", newline="") as file,
    ):
        rows = csv.reader(file)
        header = next(rows, [])
        measures = [name.removesuffix("_lower") for name in header if name.endswith("_lower")]
        with sums.checking(TABLE):  # earlier releases wrote fewer columns
            expect(header == csv_header(measures)[: len(header)], "its header is not known")
        for document, report in checking.many(folder / RESULTS):
            yield report
            with sums.checking(f"{TABLE}, {report.source}"):
                row = list(map(str, csv_row(Result(document), measures)))[: len(header)]
                expect(list(map(printable, next(rows))) == row, "its row is not the result's")
        with sums.checking(TABLE):
            expect(next(rows, None) is None, "it has a row for no result")
    with sums.checking(SUMMARY):
        results = map(Result, _lines(folder / RESULTS))
        sums.caveat = KINDS[summary["kind"]].check(folder, summary, results)
    if sums.faults or sums.caveat:
        yield sums


def _reports(what: Result | str | os.PathLike[str], checking: _Checking) -> Iterator[Verification]:
    if isinstance(what, Result):
        return checking.one(what.document)
    path = Path(what)
    if path.is_dir():
        return _folder(path, checking)
    if path.suffix == ".jsonl":
        if next(_lines(path), None) is None:
            raise InputError(f"{path} holds no results")
        return (report for _, report in checking.many(path))
    document = _parse(read_text(path), path)
    if "measures" not in document:
        raise InputError(f"{path} is not a result of gbs-dist: it has no measures")
    return checking.one(document)


def verify_results(
    what: Result | str | os.PathLike[str],
    *,
    time_limit: float | None = DEFAULT_SECONDS,
    strict: bool = False,
    workers: int | None = None,
    progress: bool = False,
) -> Iterator[Verification]:
    """Check a result, a file of one or more, or a job's folder, without trusting the search.

    Each report lists its `faults`, the `grounds` of each bound, and those that are `on_trust`.
    The checker's own search gets `time_limit` seconds for each result, and 0 turns it off. With
    `strict`, whatever is left on trust is a fault too. Several results are checked side by side
    by that many `workers`, by default one a core; 0 stays in this process.
    """
    if not (time_limit is None or (isinstance(time_limit, Real) and time_limit >= 0)):
        raise InputError(f"the time limit must be 0 or more seconds, not {time_limit!r}")
    check_workers(workers, None)
    checking = _Checking(inf if time_limit is None else float(time_limit), workers, progress)
    reports = _reports(what, checking)
    return map(Verification.strictly, reports) if strict else reports
