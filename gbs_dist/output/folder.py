"""A job's output folder. Every file but the journal is rebuilt from it, and replaced whole."""

from __future__ import annotations

import csv
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from gbs_dist.errors import InputError
from gbs_dist.output.notebook import job_html
from gbs_dist.output.overview import table_rows
from gbs_dist.output.report import Report
from gbs_dist.result import JOURNAL, REPORT, RESULTS, SUMMARY, TABLE, Result
from gbs_dist.summary import Tally, csv_header, csv_row
from gbs_dist.work import Document


@dataclass(frozen=True)
class JobResult:
    folder: Path
    summary: Document  # as in summary.json

    def results(self) -> Iterator[Result]:
        """In the grid's order, read from the folder one at a time."""
        with (self.folder / RESULTS).open(encoding="utf-8") as lines:
            for line in lines:
                yield Result(json.loads(line))

    def to_frame(self) -> Any:
        """A pandas frame with a row for each result. Figures are exact: Fractions, not floats."""
        import pandas  # noqa: PLC0415 (optional)

        return pandas.DataFrame(
            {"source": one.source, "n": one.n, "tests": one.document["tests"], "exact": one.exact}
            | {
                f"{name}_{side}": getattr(bounds, side)
                for name, bounds in one.measures.items()
                for side in ("lower", "upper")
            }
            | one.verdicts
            for one in self.results()
        )

    def _repr_html_(self) -> str:
        return job_html(self)


def claim_folder(folder: Path) -> Path:
    """Make the folder and return the journal's path, unless we would overwrite others' files."""
    folder.mkdir(parents=True, exist_ok=True)
    theirs = [
        name for name in (RESULTS, TABLE, SUMMARY, REPORT, "hunt") if (folder / name).exists()
    ]
    if theirs and not (folder / JOURNAL).exists():
        raise InputError(f"{folder} holds {theirs[0]} but no journal: choose another folder")
    return folder / JOURNAL


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write_find(path: Path, result: Result) -> None:
    path.parent.mkdir(exist_ok=True)
    tests, rows = table_rows(result)
    with replacing(path) as file:
        csv.writer(file).writerows([["name", *tests], *rows])


def write_folder(
    folder: Path,
    kind: str,
    records: Iterable[tuple[str, Document]],
    measures: Sequence[str],
    resumed: int,
) -> JobResult:
    tally, report = Tally(), Report(folder.resolve().name)
    with replacing(folder / RESULTS) as lines, replacing(folder / TABLE) as file:
        table = csv.writer(file)
        table.writerow(csv_header(measures))
        for label, record in records:
            if result := tally.add(label, record):
                lines.write(result.to_json() + "\n")
                table.writerow(csv_row(result, measures))
                report.add(result)
                if result.document.get("hunt", {}).get("found"):
                    _write_find(folder / label, result)
    summary = tally.summary(kind, resumed)
    with replacing(folder / SUMMARY) as file:
        file.write(json.dumps(summary, indent=2) + "\n")
    with replacing(folder / REPORT) as file:
        file.write(report.html(summary))
    return JobResult(folder, summary)
