"""Analyse one problem, or run a job. The commands are thin layers over these."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from gbs_dist.engine.jit import on_compile
from gbs_dist.errors import InputError, Interrupted, NoProblemError, WorkerError
from gbs_dist.measures.catalog import BY_HYPOTHESIS, MEASURES, Witnesses
from gbs_dist.output.folder import JobResult, claim_folder, write_folder
from gbs_dist.output.terminal.progress import Progress
from gbs_dist.result import Result
from gbs_dist.runtime.driver import Driver
from gbs_dist.runtime.journal import Journal
from gbs_dist.runtime.pools import cores
from gbs_dist.runtime.scheduler import Scheduler
from gbs_dist.runtime.worker import Ending, Setup
from gbs_dist.sources.source import TableSource, source_of
from gbs_dist.sources.tables import Reading
from gbs_dist.studies.analysis import ProblemCell, load_kernels
from gbs_dist.studies.grid import Grid, check_sizes
from gbs_dist.studies.job import load_job
from gbs_dist.studies.settings import (
    DEFAULT_MEMORY_MIB,
    DEFAULT_RUNS,
    DEFAULT_SECONDS,
    MAX_RUNS,
    Settings,
    check_workers,
    checked_noise,
    search_bytes,
)

_MOVE_AFTER_SECONDS = 3
_WORTH_MOVING_SECONDS = 10  # Ray takes a few seconds to start, and slows the search meanwhile


def _prepare(measures: tuple[str, ...], memory: int, progress: Progress) -> Setup:
    """Compile here, once, so that the workers find the kernels on disk."""
    setup = Setup(search_bytes(memory), partial(load_kernels, measures))
    with on_compile(
        partial(
            progress.note,
            "Compiling the kernels. This happens once, and takes about half a minute.",
        )
    ):
        setup.prepare()
    return setup


def analyze(
    source: Any,
    measures: str | Iterable[str] | None = None,
    *,
    time_limit: float | None = DEFAULT_SECONDS,
    workers: int | None = None,
    witnesses: Witnesses = "all",
    reading: Reading | None = None,
    memory: int = DEFAULT_MEMORY_MIB,
    progress: bool = False,
) -> Result:
    """Measure one problem, and judge the published claims on it.

    `source` is a table's path, `family:key=value,...`, a Problem, an array or a data frame.
    `measures` names measures and groups; the default is every group. At the time limit, figures
    are proven intervals. With `workers=None`, a long search moves to all cores by itself; 0 stays
    in this process. `memory` is in MiB for each worker.

    Raises InputError for bad input. Ctrl-C raises Interrupted, which holds the bounds so far.

    >>> analyze("disjunction:d=8,m=2", "gbs")["average_max"].value
    Fraction(95, 18)
    """
    settings = Settings.checked(measures, time_limit, witnesses)
    return _solve(_build(source, reading), settings, workers, memory, progress)


def noisy(
    source: Any,
    p: float | Fraction | str,
    delta: float | Fraction | str,
    *,
    runs: int = DEFAULT_RUNS,
    seed: int = 0,
    time_limit: float | None = DEFAULT_SECONDS,
    workers: int | None = None,
    reading: Reading | None = None,
    memory: int = DEFAULT_MEMORY_MIB,
    progress: bool = False,
) -> Result:
    """GBS against an oracle that is wrong with the chance `p`, allowed to fail with `delta`.

    The figures are for the worst hypothesis and ties: see `Result.noisy_figures`, and the
    distribution in `Result.document["noisy"]`. That many seeded `runs` check them.
    """
    from gbs_dist.measures.noisy_runs import simulate  # noqa: PLC0415 (flint is slow to import)

    noise = checked_noise(p, delta)
    if not (0 <= runs <= MAX_RUNS and seed >= 0):
        raise InputError(f"runs must lie from 0 to {MAX_RUNS:,}, and the seed must not be negative")
    built = _build(source, reading)
    result = _solve(
        built, Settings.checked("worst_max", time_limit, "all", noise), workers, memory, progress
    )
    computed = result.document["noisy"]
    if runs and result.exact and (worst := result.witnesses.get("worst_max")):
        computed["simulation"] = simulate(built.problem, worst, noise, computed, runs, seed)
    return result


def _build(source: Any, reading: Reading | None) -> TableSource:
    found = source_of(source, reading or Reading())
    try:
        return TableSource(found.label, found.build())
    except NoProblemError as error:
        raise NoProblemError(f"{found.label} defines no problem: {error}") from None
    except InputError as error:
        raise InputError(f"{found.label}: {error}") from None


def _solve(
    source: TableSource, settings: Settings, workers: int | None, memory: int, progress: bool
) -> Result:
    check_workers(workers)
    limit = settings.time_limit
    if workers is None and (cores() == 1 or (limit and limit < _WORTH_MOVING_SECONDS)):
        workers = 0
    endings: list[Ending] = []
    with Progress(progress) as display:
        setup = _prepare(settings.measures, memory, display)
        scheduler = Scheduler((), lambda _, ending: endings.append(ending), setup.memory)
        scheduler.adopt(ProblemCell(source, settings))
        move_after = _MOVE_AFTER_SECONDS if workers is None else None
        driver = Driver(scheduler, setup, workers, display.note, move_after)
        interrupted = driver.run(lambda: display.update(scheduler.open_progress, "searched", limit))
    if not isinstance(ending := endings[0], dict):
        raise WorkerError(f"{source.label} failed: {ending.reason}")
    if interrupted:
        raise Interrupted(Result(ending))
    return Result(ending)


def run(
    job: str | os.PathLike[str] | Mapping[str, Any],
    out: str | os.PathLike[str],
    *,
    workers: int | None = None,
    memory: int = DEFAULT_MEMORY_MIB,
    progress: bool = False,
) -> JobResult:
    """Run a job file, or a mapping with its keys, and write the results to the folder `out`.

    Cells that the folder's journal already answers are not computed again. The work goes to Ray:
    the caller's own session if there is one, and otherwise a private one with an actor for each
    core. `workers=0` stays in this process. Ctrl-C raises Interrupted, after writing the folder.
    """
    check_workers(workers)
    loaded, folder = load_job(job), Path(out)
    check_sizes(loaded)
    wanted = {name for _, settings in loaded.grids for name in settings.measures}
    measures = tuple(name for name in MEASURES if name in wanted)
    try:
        with Journal(claim_folder(folder)) as journal, Progress(progress) as display:
            grid = Grid(loaded, journal)
            setup = _prepare(measures, memory, display)
            cells = grid.cells_to_do()
            scheduler = Scheduler(cells, grid.deliver, setup.memory)

            def tick() -> None:
                share = (grid.ended + scheduler.open_progress) / loaded.cells
                display.update(share, f"done ({grid.ended:,} of {loaded.cells:,} cells)")

            interrupted = Driver(scheduler, setup, workers, display.note).run(tick)
            for _ in cells:  # the journal may answer cells that an interrupted run did not reach
                pass
            columns = [name for name in measures if name != BY_HYPOTHESIS]
            result = write_folder(folder, grid.records(), columns, grid.resumed)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from None
    if interrupted:
        raise Interrupted(result)
    return result
