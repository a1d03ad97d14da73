"""A job's folder: what it holds already, and writing it up from its journal."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gbs_dist.census.scope import Scope
from gbs_dist.census.taken import Taken
from gbs_dist.errors import InputError
from gbs_dist.measures.catalog import BY_HYPOTHESIS
from gbs_dist.output.folder import JobResult, claim_folder, write_census, write_folder
from gbs_dist.result import JOURNAL
from gbs_dist.runtime.journal import Journal, read_records
from gbs_dist.studies import grid
from gbs_dist.studies.job import Job, JobGiven, load_job
from gbs_dist.studies.ledger import Ledger, cell_key
from gbs_dist.studies.settings import CENSUS_SETTINGS

PathLike = str | os.PathLike[str]


@contextmanager
def open_folder(folder: Path) -> Iterator[Journal]:
    try:
        with Journal(claim_folder(folder)) as journal:
            yield journal
    except OSError as error:
        raise InputError(
            f"cannot write to {folder}: {error.strerror or error}. What the journal holds is safe, "
            "and the same command resumes from it"
        ) from None


def ledger_of(folder: PathLike | None) -> Ledger:
    journal = Path(folder or "") / JOURNAL
    return Ledger(read_records(journal) if folder and os.path.isfile(journal) else ())


def census_in(folder: Path, scope: Scope) -> Taken:
    key = cell_key(scope, CENSUS_SETTINGS)
    records = (record for _, record in read_records(folder / JOURNAL) if record.get("key") == key)
    return Taken.latest(scope, records)


def write_up(job: Job, cells: grid.Grid, folder: Path) -> JobResult:
    if isinstance(scope := next(iter(job))[0], Scope):
        return write_census(folder, census_in(folder, scope), bool(cells.resumed))
    columns = [name for name in job.measures if name != BY_HYPOTHESIS]
    return write_folder(folder, job.kind, cells.records(), columns, cells.resumed)


def plan(job: JobGiven, out: PathLike | None = None) -> Iterator[grid.Planned]:
    """Each cell of a job, its size, and what `out` holds of it. Nothing is run or written."""
    return grid.plan(load_job(job), ledger_of(out))
