"""A job's folder: opening it, and what it holds already."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gbs_dist.errors import InputError
from gbs_dist.jobs import records
from gbs_dist.jobs.folder import JOURNAL, claim_folder
from gbs_dist.jobs.ledger import Ledger
from gbs_dist.kinds import KINDS, JobGiven, load_job
from gbs_dist.runtime.journal import Journal, read_records

PathLike = str | os.PathLike[str]


@contextmanager
def open_folder(folder: Path) -> Iterator[Journal]:
    reserved = (name for kind in KINDS.values() for name in kind.reserved)
    try:
        with Journal(claim_folder(folder, reserved)) as journal:
            yield journal
    except OSError as error:
        raise InputError(
            f"cannot write to {folder}: {error.strerror or error}. What the journal holds is safe, "
            "and the same command resumes from it"
        ) from None


def ledger_of(folder: PathLike | None) -> Ledger:
    journal = Path(folder or "") / JOURNAL
    return Ledger(read_records(journal) if folder and os.path.isfile(journal) else ())


def plan(job: JobGiven, out: PathLike | None = None) -> Iterator[records.Planned]:
    """Each cell of a job, its size, and what `out` holds of it. Nothing is run or written."""
    return records.plan(load_job(job), ledger_of(out))
