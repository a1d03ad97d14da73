"""Analyse one problem."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import inf
from typing import Any

from gbs_dist.api.workers import prepare
from gbs_dist.errors import InputError, Interrupted, WorkerError
from gbs_dist.jobs.analysis import Analysis, ProblemCell
from gbs_dist.jobs.settings import (
    DEFAULT_MEMORY_MIB,
    DEFAULT_RUNS,
    DEFAULT_SECONDS,
    MAX_RUNS,
    Settings,
    check_workers,
    checked_noise,
    checked_seconds,
)
from gbs_dist.measures.loading import load_kernels
from gbs_dist.measures.measure import Witnesses
from gbs_dist.output.notebook import Result
from gbs_dist.output.terminal.progress import Progress
from gbs_dist.runtime.capacity import cores
from gbs_dist.runtime.cluster import Cluster
from gbs_dist.runtime.driver import Driver, Staffing
from gbs_dist.runtime.scheduler import Scheduler
from gbs_dist.runtime.worker import Ending
from gbs_dist.sources.source import build_source
from gbs_dist.sources.tables.reading import Reading
from gbs_dist.work import Document

_MOVE_AFTER_SECONDS = 3
_WORTH_MOVING_SECONDS = 10  # Ray takes a few seconds to start, and slows the search meanwhile


def analyze(
    source: Any,
    measures: str | Iterable[str] | None = None,
    *,
    time_limit: float | None = DEFAULT_SECONDS,
    workers: int | None = None,
    address: str | None = None,
    install: bool = True,
    witnesses: Witnesses = "all",
    reading: Reading | None = None,
    memory: int = DEFAULT_MEMORY_MIB,
    progress: bool = False,
    **keywords: Any,
) -> Result:
    """Measure one problem, and judge the published claims on it.

    `source` is a table's path, `family:key=value,...`, a Problem, an array or a data frame.
    `measures` names measures and groups; the default is every group. At the time limit, figures
    are proven intervals. With `workers=None`, a long search moves to all cores by itself; 0 stays
    in this process. `address` is the head of a cluster to use instead, on whose nodes Ray will
    `install` the requirements. `memory` is in MiB for each worker.

    Each field of `reading` may also be a keyword, as in `label="type"` or `min_split="1/5"`.

    Raises InputError for bad input. Ctrl-C raises Interrupted, which holds the bounds so far.

    >>> analyze("disjunction:d=8,m=2", "gbs")["average_max"].value
    Fraction(95, 18)
    """
    return solve(
        source,
        Settings.checked(measures, None, witnesses),
        time_limit=time_limit,
        workers=workers,
        address=address,
        install=install,
        reading=(reading or Reading()).updated(keywords),
        memory=memory,
        progress=progress,
    )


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
    **keywords: Any,
) -> Result:
    """GBS against an oracle that is wrong with the chance `p`, allowed to fail with `delta`.

    The figures are for the worst hypothesis and ties: see `Result.noisy_figures`, and the
    distribution in `Result.document["noisy"]`. That many seeded `runs` check them, or as many as
    the time limit leaves room for.
    """
    from gbs_dist.measures.noisy.runs import simulate  # noqa: PLC0415 (flint is slow to import)

    noise = checked_noise(p, delta)
    if not (0 <= runs <= MAX_RUNS and seed >= 0):
        raise InputError(f"runs must lie from 0 to {MAX_RUNS:,}, and the seed must not be negative")
    settings = Settings.checked("worst_max", time_limit, "all", noise)
    built = build_source(source, (reading or Reading()).updated(keywords))
    options: Document = {"workers": workers, "memory": memory, "progress": progress}
    result = solve(built, settings, time_limit=time_limit, **options)
    if (
        runs
        and (computed := result.document.get("noisy"))
        and (worst := result.witnesses.get("worst_max"))
    ):
        left = (settings.time_limit or inf) - result.document["seconds"]["total"]
        try:
            simulation = simulate(built.problem, worst, noise, computed, runs, seed, left)
        except KeyboardInterrupt:
            raise Interrupted(result) from None
        computed["simulation"] = simulation
    return result


def _staffing(
    workers: int | None, address: str | None, install: bool, limit: float | None
) -> Staffing:
    check_workers(workers, address)
    if address:
        if (cluster := Cluster(address, install)).takes_jobs:
            raise InputError(
                "analyze needs the head's HOST:PORT; its dashboard's URL only takes jobs"
            )
        return Staffing(workers, cluster)
    if workers is None and cores() > 1 and not (limit and limit < _WORTH_MOVING_SECONDS):
        return Staffing(move_after=_MOVE_AFTER_SECONDS)
    return Staffing(workers or 0)


def solve(
    source: Any,
    settings: Settings,
    *,
    time_limit: float | None = DEFAULT_SECONDS,
    workers: int | None = None,
    address: str | None = None,
    install: bool = True,
    reading: Reading | None = None,
    memory: int = DEFAULT_MEMORY_MIB,
    progress: bool = False,
) -> Result:
    """The options are those of `analyze`."""
    settings = replace(settings, time_limit=checked_seconds(time_limit))
    staffing = _staffing(workers, address, install, settings.time_limit)
    source = build_source(source, reading)
    endings: list[Ending] = []
    with Progress(progress) as display:
        rules = source.problem.rules
        load = partial(load_kernels, settings.offered(rules)[0], is_plain=not rules)
        setup = prepare(load, memory, staffing, display)
        scheduler = Scheduler((), lambda _, ending: endings.append(ending), setup.memory)
        analysis = scheduler.adopt(ProblemCell(source, settings))
        assert isinstance(analysis, Analysis)
        interrupted = Driver(scheduler, setup, staffing, display.note).run(
            lambda: display.show(analysis.progress, analysis.standing, settings.time_limit)
        )
    if not isinstance(ending := endings[0], dict):
        raise WorkerError(f"{source.label} failed: {ending.reason}")
    if interrupted:
        raise Interrupted(Result(ending))
    return Result(ending)
