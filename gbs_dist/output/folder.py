"""A job's output folder. Every file but the journal is rebuilt from it, and replaced whole."""

from __future__ import annotations

import csv
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from gbs_dist.census.counts import COLUMNS, MEASURES, Case
from gbs_dist.census.findings import tables_of
from gbs_dist.census.tables import is_as_written, table_text
from gbs_dist.census.taken import Taken
from gbs_dist.errors import InputError
from gbs_dist.output.notebook import job_html
from gbs_dist.output.report import Report
from gbs_dist.problem import table_rows
from gbs_dist.result import DISTRIBUTION, EXAMPLES, JOURNAL, REPORT, RESULTS, SUMMARY, TABLE, Result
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

    def distribution(self) -> Iterator[dict[str, Any]]:
        """Of a census: each combination of figures, with its classes, its sets and an example."""
        if self.summary["kind"] != "census":
            raise InputError(f"only a census has a distribution, not a {self.summary['kind']}")
        with (self.folder / DISTRIBUTION).open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                yield dict(zip(COLUMNS, Case.from_row(row).to_row(), strict=True))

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
    ours = (RESULTS, TABLE, SUMMARY, REPORT, DISTRIBUTION, "hunt")
    theirs = [name for name in ours if (folder / name).exists()]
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


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as file:
        csv.writer(file).writerows([header, *rows])


def _write_results(folder: Path, results: Iterable[Result], measures: Sequence[str]) -> Report:
    report = Report(folder.resolve().name)
    with replacing(folder / RESULTS) as lines, replacing(folder / TABLE) as file:
        table = csv.writer(file)
        table.writerow(csv_header(measures))
        for result in results:
            lines.write(result.to_json() + "\n")
            table.writerow(csv_row(result, measures))
            report.add(result)
            if result.document.get("hunt", {}).get("found"):
                tests, rows = table_rows(result.problem())
                _write_csv(folder / result.source, ["name", *tests], rows)
    return report


def _write_summary(folder: Path, summary: Document, report: Report) -> JobResult:
    with replacing(folder / SUMMARY) as file:
        file.write(json.dumps(summary, indent=2) + "\n")
    with replacing(folder / REPORT) as file:
        file.write(report.html(summary))
    return JobResult(folder, summary)


def write_folder(
    folder: Path,
    kind: str,
    records: Iterable[tuple[str, Document]],
    measures: Sequence[str],
    resumed: int,
) -> JobResult:
    tally = Tally()
    results = (result for label, record in records if (result := tally.add(label, record)))
    report = _write_results(folder, results, measures)
    return _write_summary(folder, tally.summary(kind, resumed), report)


def _write_examples(folder: Path, tables: Mapping[str, str]) -> None:
    """Tables of earlier runs would look like findings. They go, unless someone has changed them."""
    (folder / EXAMPLES).mkdir(exist_ok=True)
    for path in (folder / EXAMPLES).glob("*x*-????????.csv"):
        if (name := f"{EXAMPLES}/{path.name}") not in tables and is_as_written(folder, name):
            path.unlink()
    for name, rows in tables.items():
        with replacing(folder / name) as file:
            file.write(table_text(rows))


def write_census(folder: Path, taken: Taken, resumed: bool) -> JobResult:
    summary = taken.summary(cases := taken.counts.cases())
    if resumed:
        summary["resumed"] = summary["classes"]
    _write_csv(folder / DISTRIBUTION, COLUMNS, (case.to_row() for case in cases))
    _write_examples(folder, tables_of(summary))
    return _write_summary(folder, summary, _write_results(folder, taken.examples, MEASURES))
