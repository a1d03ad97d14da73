"""More workers: two real ones against one, and many simulated ones."""

import time
from itertools import product
from unittest import mock

import gbs_dist
from benchmarks.simulation import simulate
from benchmarks.tools import ratio, scratch, searched, seconds, show
from gbs_dist.jobs.settings import search_bytes
from gbs_dist.runtime.scheduler import Scheduler

TWO_ACTORS = [
    *product(("box:d=2,radius=26", "cnf:d=12,m=2,l=2", "linear:d=9,r=2"), ("gbs", "worst_max")),
    ("random:n=500,tests=180", "gbs"),
]
MANY_WORKERS = {"cnf:d=13,m=2,l=2": (16, 128), "random:n=500,tests=240": (1024,)}
GRID = {
    "family": "random",
    "n": 300,
    "tests": 100,
    "seed": {"from": 1, "to": 100},
    "measures": "gbs",
}
TINY = {"family": "random", "n": 12, "tests": 8, "seed": {"from": 1, "to": 10_000}}
_SMALL_MEMORY = 320  # MiB
_SIMULATED_BYTES = 16 << 30  # for all simulated workers together, so that they fit one machine


def job_seconds(grid, workers):
    """From the first task to the last reply, which leaves out starting Ray."""
    assign, moments = Scheduler.assign, []

    def watched(scheduler):
        tasks = assign(scheduler)
        if tasks or moments:
            moments.append(time.perf_counter())
        return tasks

    with mock.patch.object(Scheduler, "assign", watched):
        summary = gbs_dist.run({"grid": [grid]}, scratch("out"), workers=workers).summary
    assert summary["exact"] == summary["cells"]
    return moments[-1] - moments[0]


def two_workers():
    def rows():
        for source, measures in TWO_ACTORS:
            one, two = (searched(source, measures, workers=count) for count in (1, 2))
            assert one.measures == two.measures
            times = one.seconds, two.seconds
            yield f"`{source}`", f"`{measures}`", *map(seconds, times), ratio(*times)
        one, two = (job_seconds(GRID, count) for count in (1, 2))
        yield "100 random 300 × 100 tables", "`gbs`", seconds(one), seconds(two), ratio(one, two)

    show(("problem", "measures", "1 actor", "2 actors", "ratio"), rows())


def predicted():
    """What the simulation expects of the two actors above."""
    runs = ((*one, simulate(*one, 2, search_bytes(1024))) for one in TWO_ACTORS)
    rows = ((f"`{source}`", f"`{what}`", seconds(run.seconds)) for source, what, run in runs)
    show(("problem", "measures", "2 simulated workers"), rows)


def small_memories():
    """The problem's shapes take about 600 MB."""
    source = "box:d=2,radius=26"
    one, two = (
        searched(source, "gbs", workers=count, memory=_SMALL_MEMORY).seconds for count in (1, 2)
    )
    row = f"`{source}`", seconds(one), seconds(two), ratio(one, two)
    show((f"`gbs` with `--memory {_SMALL_MEMORY}`", "1 actor", "2 actors", "ratio"), [row])


def tiny_cells():
    alone, shared = job_seconds(TINY, 0), job_seconds(TINY, 2)
    row = (
        "10,000 random 12 × 8 tables, every measure",
        seconds(alone),
        seconds(shared),
        f"{2 * shared / alone - 1:.0%}",
    )
    show(("grid", "in process", "2 actors", "over half of the first"), [row])


def simulated():
    def rows():
        for source, counts in MANY_WORKERS.items():
            alone = simulate(source, "gbs", 1, search_bytes(1024))
            yield f"`{source}`", 1, seconds(alone.seconds), "", "", ""
            for workers in counts:
                memory = min(search_bytes(1024), _SIMULATED_BYTES // workers)
                run = simulate(source, "gbs", workers, memory)
                assert run.result.measures == alone.result.measures
                efficiency, driver = alone.seconds / run.seconds / workers, run.driver / run.seconds
                figures = f"{efficiency:.0%}", ratio(run.work, alone.work), f"{driver:.0%}"
                yield "", f"{workers:,}", seconds(run.seconds), *figures

    show(("`gbs` of", "workers", "time", "efficiency", "total work", "driver busy"), rows())
