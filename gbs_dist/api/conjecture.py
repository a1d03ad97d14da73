"""Check a conjecture on every small problem, or on the problems of a job."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from gbs_dist.api.folders import PathLike
from gbs_dist.api.job_result import JobResult
from gbs_dist.api.jobs import run
from gbs_dist.api.reports import load
from gbs_dist.api.workers import prepare
from gbs_dist.errors import InputError, WorkerError
from gbs_dist.jobs.conjectures.asking import Conjecture, Predicate
from gbs_dist.jobs.folder import JOURNAL, SUMMARY
from gbs_dist.jobs.settings import DEFAULT_MEMORY_MIB, check_workers, search_bytes
from gbs_dist.kinds.census.counting import load_census_kernels
from gbs_dist.kinds.census.counts import Counts
from gbs_dist.kinds.census.predicates import ask_about_censuses
from gbs_dist.kinds.census.scope import MAX_SIZE, Scope
from gbs_dist.kinds.census.stored import StoredCensus
from gbs_dist.output.terminal.progress import Progress
from gbs_dist.runtime.driver import Staffing


def _kept_census(folder: Path, scope: Scope) -> Counts | None:
    """If the folder has it whole. Otherwise it must not hold the results of another job."""
    if (folder / JOURNAL).is_file() and (stored := StoredCensus.in_folder(folder, scope)).ended:
        return stored.counts
    if (folder / SUMMARY).is_file() and load(folder).summary.get(scope.fixed) != scope.count:
        raise InputError(f"{folder} holds the results of another job: choose another folder")
    return None


def _about_job(predicate: Predicate, job: JobResult | PathLike, memory: int) -> Conjecture:
    if not isinstance(job, JobResult | str | os.PathLike):
        raise InputError(f"job is what run returned, or its folder, not a {type(job).__name__}")
    ended = load(job.folder if isinstance(job, JobResult) else job)
    return ended.kind.ask(
        predicate, ended.folder, ended.summary, ended.results(), search_bytes(memory)
    )


def conjecture(
    predicate: Predicate,
    *,
    tests: int | None = None,
    hypotheses: int | None = None,
    job: JobResult | PathLike | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    address: str | None = None,
    install: bool = True,
    memory: int = DEFAULT_MEMORY_MIB,
    progress: bool = False,
) -> Conjecture:
    """Ask a predicate about every problem with up to that many `tests`, or `hypotheses`.

    It gets a SmallProblem, always in this process. The smallest counterexample has the fewest
    hypotheses, and then the fewest tests. `out` is a folder that keeps the census for the next
    conjecture. The other options are those of `run`.

    With `job`, a JobResult or its folder, it is asked about that job's problems instead, each as a
    MeasuredProblem. A cell stays open if its bounds do not decide the predicate.

    >>> conjecture(lambda p: p.worst_max < p.n, hypotheses=3).holds
    True
    """
    if not callable(predicate):
        raise InputError(f"a conjecture is a function of a problem, not {predicate!r}")
    if job is not None:
        census_only = {"tests": tests, "hypotheses": hypotheses, "out": out}
        for name in (name for name, value in census_only.items() if value is not None):
            raise InputError(f"conjecture takes either job or {name}, not both")
        return _about_job(predicate, job, memory)
    if tests is None and hypotheses is None:
        raise InputError("conjecture needs one of job, tests and hypotheses")
    scope = Scope.checked(tests, hypotheses)
    check_workers(workers, address)
    if hypotheses == 1:
        raise InputError("a conjecture is asked about problems with two hypotheses or more")
    with Progress(progress) as display:
        setup = prepare(load_census_kernels, memory, Staffing(), display)

    def census(part: Scope) -> Counts:
        kept = Path(out) if out is not None and part == scope else None
        if kept and (counts := _kept_census(kept, part)):
            return counts
        here = part.count < MAX_SIZE and (part != scope or (workers is None and not address))
        with tempfile.TemporaryDirectory(prefix="gbs-") as scratch:
            job = run(
                {"kind": "census", part.fixed: part.count},
                kept or scratch,
                workers=0 if here else workers,
                address=None if here else address,
                install=install,
                memory=memory,
                progress=progress,
            )
            for failed in job.summary["failed"]:
                raise WorkerError(f"{failed['source']} failed: {failed['reason']}")
            return StoredCensus.in_folder(job.folder, part).counts

    # Repeating a test changes no figure, so a census of tests holds all smaller ones.
    first = scope.count if scope.points_are_rows else 2
    censuses = (census(Scope(scope.fixed, count)) for count in range(first, scope.count + 1))
    covered = f"{scope.fixed} <= {scope.count}"
    return ask_about_censuses(predicate, censuses, covered, setup.memory, progress)
