"""What a job's folder holds, as objects and as a report."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import get_args

from gbs_dist.api.folders import PathLike
from gbs_dist.api.job_result import JobResult
from gbs_dist.errors import InputError, unknown
from gbs_dist.jobs.folder import JOURNAL, REPORT, SUMMARY, write_files
from gbs_dist.jobs.job import Findings, Kind, Records
from gbs_dist.jobs.ledger import Ledger
from gbs_dist.jobs.listing import current_records
from gbs_dist.jobs.write_up import figures_hash, write_report
from gbs_dist.kinds import KINDS, USUAL_KIND
from gbs_dist.output.plots import FileType, PlotRequest
from gbs_dist.output.report import Report
from gbs_dist.runtime.journal import read_records
from gbs_dist.work import Document

_OTHER_AXES = 60


@contextmanager
def _using(folder: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{folder} is no job's folder that can be used: {error}") from None
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"the results in {folder} are damaged ({error!r}): run the job again"
        ) from None


def load(folder: PathLike) -> JobResult:
    """The results that a job wrote to this folder."""
    with _using(folder := Path(folder)):
        if (folder / JOURNAL).exists() and not (folder / SUMMARY).exists():
            raise InputError(
                f"the job in {folder} has not ended. `report` shows what it has so far"
            )
        return JobResult(folder, json.loads((folder / SUMMARY).read_bytes()))


def _in_journal(folder: Path) -> tuple[Kind, Callable[[], Records], Document] | None:
    """The current job and its settings, unless the folder's other files are up to date."""
    journal, summary = folder / JOURNAL, folder / SUMMARY
    if summary.exists() and not journal.exists():
        return None
    if (ledger := Ledger(read_records(journal))).job:
        ended = ledger.job.get("ended") and summary.exists()
        records = partial(current_records, journal, ledger)
        settings = ledger.job.get("settings", {})
        return None if ended else (KINDS[ledger.job["job"]], records, settings)
    # The first release did not list a job's cells. A label's latest record is the best guess.
    if summary.exists() and os.path.getmtime(summary) >= os.path.getmtime(journal):
        return None
    kind, latest = USUAL_KIND, dict[str, Document]()
    for _, record in read_records(journal):
        owners = ((one, label) for one in KINDS.values() if (label := one.label_of(record)))
        owner, label = next(owners, (USUAL_KIND if "result" in record else kind, None))
        if label := label or record.get("source"):
            kind, latest = owner, latest if owner is kind else {}
            latest[label] = record
    return kind, latest.items, {}


def report(
    folder: PathLike, *, plots: FileType | None = None, latex: bool = False, x: str | None = None
) -> list[Path]:
    """Write report.html for a job, also one that is still running. Returns the files written.

    `plots` also saves each plot by itself, and `latex` the table. `x` is a parameter to plot
    against, in the families where it varies; the default is the number of hypotheses.
    """
    if plots is not None and plots not in get_args(FileType):
        raise unknown("choice of plots", str(plots), get_args(FileType))
    folder = Path(folder)
    page = Report(folder.resolve().name)
    with _using(folder):
        running = _in_journal(folder)
        kind = running[0] if running else load(folder).kind

        def findings() -> Findings:
            if running:
                return kind.findings(running[1](), folder, 0).with_settings(running[2])
            return Findings((job := load(folder)).results(), job.summary.copy)

        for result in (found := findings()).results:
            page.add(result)
        summary = found.summary()
        if x is not None and x not in (choices := kind.x_axes(page.lines)):
            raise unknown("x axis", str(x), choices)
        write_report(folder, kind, page, summary, findings().results, bool(running), x, _OTHER_AXES)
        drawn = kind.plots(page.lines, PlotRequest(plots, x, page.caveat(summary))) if plots else []
        files = {f"report-{plot.name}.{plots}": plot.data for plot in drawn}
        files |= {"report-table.tex": page.latex().encode()} if latex else {}
        write_files(folder, files, figures_hash(page, summary))
    return [folder / name for name in (REPORT, *files)]
