"""Run a job from this process."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import starmap
from pathlib import Path

from gbs_dist.api.folders import PathLike, open_folder
from gbs_dist.api.job_result import JobResult
from gbs_dist.api.workers import prepare
from gbs_dist.errors import Interrupted
from gbs_dist.jobs.job import Job
from gbs_dist.jobs.records import CellRecords, check_sizes
from gbs_dist.jobs.settings import DEFAULT_MEMORY_MIB, check_workers, search_bytes
from gbs_dist.kinds import JobGiven, load_job
from gbs_dist.output.terminal.progress import Progress
from gbs_dist.runtime.cluster import Cluster
from gbs_dist.runtime.driver import Driver, Staffing
from gbs_dist.runtime.journal import Journal
from gbs_dist.runtime.scheduler import Scheduler
from gbs_dist.text import cells_done
from gbs_dist.work import Document


def run(
    job: JobGiven,
    out: PathLike,
    *,
    workers: int | None = None,
    address: str | None = None,
    install: bool = True,
    memory: int = DEFAULT_MEMORY_MIB,
    progress: bool = False,
) -> JobResult:
    """Run a job file, or a mapping with its keys, and write the results to the folder `out`.

    What the folder's journal holds is not computed again. The work goes to the cluster at
    `address`, or the caller's own Ray session, or else a private one with an actor for each core.
    `workers=0` stays in this process. Ctrl-C raises Interrupted, after writing the folder.
    """
    check_workers(workers, address)
    search_bytes(memory)
    cluster = Cluster(address, install) if address else None
    if cluster and cluster.takes_jobs:
        from gbs_dist.api.remote import submit  # noqa: PLC0415 (requests is slow to import)

        submitted = submit(
            job, cluster.address, out, workers=workers, install=install, memory=memory
        )
        return submitted.follow(out, progress=progress)
    loaded = load_job(job)
    check_sizes(loaded)
    return run_loaded(loaded, Path(out), Staffing(workers, cluster), memory, progress)


def run_loaded(
    job: Job,
    folder: Path,
    staffing: Staffing,
    memory: int,
    progress: bool,
    earlier: Iterable[Document] = (),
    publish: Callable[[Journal, Document], None] = lambda *_: None,
) -> JobResult:
    """`earlier` is as for `Grid`. `publish` is told how the job stands, a few times a second."""
    with open_folder(folder) as journal, Progress(progress) as display:
        records = CellRecords(job, folder, journal, earlier)
        setup = prepare(job.kind.kernel_loader(job.measures), memory, staffing, display)
        to_do = records.to_do()
        cells = starmap(job.kind.cell, to_do)
        scheduler = Scheduler(cells, records.deliver, setup.memory, save=records.save)

        def tick() -> None:
            share = (records.ended + scheduler.open_progress) / job.cells
            display.update(share, cells_done(records.ended, job.cells))
            publish(
                journal,
                {
                    "share": share,
                    "ended": records.ended,
                    "cells": job.cells,
                    "workers": scheduler.workers,
                },
            )

        interrupted = Driver(scheduler, setup, staffing, display.note).run(tick)
        tick()
        for _ in to_do:  # the journal may answer cells that an interrupted run did not reach
            pass
        result = JobResult(folder, records.write_up(records.resumed))
    if interrupted:
        raise Interrupted(result)
    return result
