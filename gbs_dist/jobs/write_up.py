"""From a job's records to the files of its folder."""

from __future__ import annotations

import csv
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gbs_dist.errors import InputError
from gbs_dist.jobs.folder import (
    REPORT,
    RESULTS,
    SUMMARY,
    TABLE,
    remove_outdated,
    replacing,
    write_files,
)
from gbs_dist.jobs.job import Findings, Kind
from gbs_dist.jobs.tally import csv_header, csv_row
from gbs_dist.output.notebook import Result
from gbs_dist.output.plots import Plot, PlotRequest
from gbs_dist.output.report import Report
from gbs_dist.work import Document

_AXES_AFTER_A_RUN = 6  # each takes a moment to draw, and the user is waiting for the run's end


def read_results(folder: Path) -> Iterator[Result]:
    with (folder / RESULTS).open(encoding="utf-8") as lines:
        for line in lines:
            yield Result(json.loads(line))


def figures_hash(report: Report, summary: Document) -> str:
    shown = ascii((report.digest.hexdigest(), summary["kind"], summary["exact"], summary["cells"]))
    return hashlib.sha256(shown.encode()).hexdigest()


def write_report(
    folder: Path,
    kind: Kind,
    report: Report,
    summary: Document,
    results: Iterable[Result],
    running: bool,
    x: str | None = None,
    other_axes: int = _AXES_AFTER_A_RUN,
) -> None:
    plots: list[Plot] | None = None  # if they cannot be drawn
    with suppress(InputError):
        plots = kind.plots(report.lines, PlotRequest(None, x, report.caveat(summary), other_axes))
    headline = kind.headline(summary | {"resumed": 0})
    told = summary | {"skipped": kind.skipped(summary)}
    with replacing(folder, REPORT) as file:
        file.write(report.html(told, headline, kind.sections(summary, results), plots, running))


def write_up(folder: Path, kind: Kind, found: Findings, measures: Sequence[str]) -> Document:
    """Return the summary."""
    report = Report(folder.resolve().name)
    with replacing(folder, RESULTS) as lines, replacing(folder, TABLE) as file:
        table = csv.writer(file)
        table.writerow(csv_header(measures))
        for result in found.results:
            lines.write(result.to_json() + "\n")
            table.writerow(csv_row(result, measures))
            report.add(result)
    summary = found.summary()
    figures = figures_hash(report, summary)
    remove_outdated(folder, figures)
    write_files(folder, {name: text.encode() for name, text in found.files().items()}, figures)
    with replacing(folder, SUMMARY) as file:
        file.write(json.dumps(summary, indent=2) + "\n")
    write_report(folder, kind, report, summary, read_results(folder), running=False)
    return summary
