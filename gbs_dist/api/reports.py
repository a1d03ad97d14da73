"""What a job's folder holds, as objects and as a report."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from gbs_dist.api.folders import PathLike, census_in
from gbs_dist.census.scope import Scope
from gbs_dist.census.taken import stored_counts
from gbs_dist.errors import InputError
from gbs_dist.output.folder import JobResult, replacing
from gbs_dist.output.report import Report
from gbs_dist.result import JOURNAL, REPORT, SUMMARY
from gbs_dist.runtime.journal import read_records
from gbs_dist.studies.ledger import Ledger
from gbs_dist.summary import Tally
from gbs_dist.work import Document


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
    with _using(Path(folder)):
        return JobResult(Path(folder), json.loads((Path(folder) / SUMMARY).read_bytes()))


def _is_written_up(folder: Path) -> bool:
    journal, summary = folder / JOURNAL, folder / SUMMARY
    return summary.exists() and not (
        journal.exists() and os.path.getmtime(journal) > os.path.getmtime(summary)
    )


def _from_journal(folder: Path, page: Report) -> Document:
    """Each cell's best record. It takes no lock, so the job can go on."""
    ledger, tally, census = Ledger(read_records(folder / JOURNAL)), Tally(), None
    for at, record in read_records(folder / JOURNAL):
        census = stored_counts(record)
        is_best = record["kind"] == "cell" and ledger.standing(record["key"]).at == at
        if is_best and not census and (result := tally.add(record["source"], record)):
            page.add(result)
    if census:  # the job that ran last is one
        page.lines.clear()
        taken = census_in(folder, Scope.named_in(census))
        return taken.summary(taken.counts.cases())
    return tally.summary("hunt" if page.finds else "grid", 0)


def report(
    folder: PathLike, *, plots: Literal["svg", "pdf"] | None = None, latex: bool = False
) -> list[Path]:
    """Write report.html for a job, also one that is still running. Returns the files written.

    `plots` also saves each plot by itself, and `latex` the table.
    """
    folder = Path(folder)
    page, written = Report(folder.resolve().name), [folder / REPORT]
    with _using(folder):
        if running := not _is_written_up(folder):
            summary = _from_journal(folder, page)
        else:
            summary = (job := load(folder)).summary
            for result in job.results():
                page.add(result)
        with replacing(written[0]) as file:
            file.write(page.html(summary, running))
        for plot in page.plots(plots) if plots else ():
            written.append(folder / f"report-{plot.name}.{plots}")
            written[-1].write_bytes(plot.data)
        if latex:
            written.append(folder / "report-table.tex")
            with replacing(written[-1]) as file:
                file.write(page.latex())
    return written
