"""Check a conjecture on every small problem."""

from __future__ import annotations

import tempfile
from dataclasses import dataclass
from pathlib import Path

from gbs_dist.api.folders import PathLike
from gbs_dist.api.jobs import run
from gbs_dist.api.reports import load
from gbs_dist.api.workers import prepare
from gbs_dist.errors import InputError, WorkerError
from gbs_dist.jobs.folder import JOURNAL, SUMMARY
from gbs_dist.jobs.settings import DEFAULT_MEMORY_MIB, check_workers
from gbs_dist.kinds.census.counting import analyse_example, load_census_kernels
from gbs_dist.kinds.census.counts import Counts
from gbs_dist.kinds.census.predicates import Predicate, ask_about_all
from gbs_dist.kinds.census.scope import MAX_SIZE, Scope
from gbs_dist.kinds.census.stored import StoredCensus
from gbs_dist.output.notebook import Result
from gbs_dist.output.terminal.progress import Progress
from gbs_dist.runtime.driver import Staffing
from gbs_dist.text import counted

_ORDER = " That assumes that the order of rows and tests makes no difference to the predicate."


@dataclass(frozen=True, repr=False)
class Conjecture:
    """It is true if it `holds`. Printed, it says what was found."""

    counterexample: Result | None  # the smallest, with its table and witnesses
    statement: str

    @property
    def holds(self) -> bool:
        return self.counterexample is None

    def __bool__(self) -> bool:
        return self.holds

    def __repr__(self) -> str:
        return self.statement


def _kept_census(folder: Path, scope: Scope) -> Counts | None:
    """If the folder has it whole. Otherwise it must not hold the results of another job."""
    if (folder / JOURNAL).is_file() and (stored := StoredCensus.in_folder(folder, scope)).ended:
        return stored.counts
    if (folder / SUMMARY).is_file() and load(folder).summary.get(scope.fixed) != scope.count:
        raise InputError(f"{folder} holds the results of another job: choose another folder")
    return None


def conjecture(
    predicate: Predicate,
    *,
    tests: int | None = None,
    hypotheses: int | None = None,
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

    >>> conjecture(lambda p: p.worst_max < p.n, hypotheses=3).holds
    True
    """
    scope = Scope.checked(tests, hypotheses)
    check_workers(workers, address)
    if not callable(predicate):
        raise InputError(f"a conjecture is a function of a problem, not {predicate!r}")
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
    classes, caveat, first = 0, "", scope.count if scope.points_are_rows else 2
    for part in (Scope(scope.fixed, count) for count in range(first, scope.count + 1)):
        counts = census(part)
        with Progress(progress) as display:
            found, table_read = ask_about_all(
                predicate, counts, setup.memory, lambda share: display.update(share, "asked")
            )
        caveat = _ORDER if table_read else caveat
        if found:
            n, width, rows = found.size
            return Conjecture(
                Result(analyse_example(found, setup.memory) | {"source": "counterexample"}),
                f"The smallest counterexample has {n} hypotheses and {counted(width, 'test')}. "
                f"Its rows are {rows}.{caveat}",
            )
        classes += counts.classes - len(counts.skipped())
    return Conjecture(
        None,
        f"There is no counterexample with {scope.fixed} <= {scope.count}: "
        f"it holds on all {counted(classes, 'class', 'classes')} of problems.{caveat}",
    )
