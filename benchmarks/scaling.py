"""More workers: two real ones against one, and many simulated ones."""

import heapq
import pickle
import time
from unittest import mock

import gbs_dist
from benchmarks.tools import ratio, scratch, searched, seconds, show, shuffled
from gbs_dist import Result
from gbs_dist.jobs.analysis import ProblemCell
from gbs_dist.jobs.settings import Settings
from gbs_dist.measures.loading import load_kernels
from gbs_dist.runtime.scheduler import Scheduler
from gbs_dist.runtime.worker import Setup, Worker
from gbs_dist.sources.source import family_source

HARD = "random:n=500,tests=120"
HARDER = "random:n=500,tests=140"
SYMMETRIC = "box:d=2,radius=24"
GRID = {
    "family": "random",
    "n": 200,
    "tests": 70,
    "seed": {"from": 1, "to": 100},
    "measures": "gbs",
}
TINY = {"family": "random", "n": 12, "tests": 8, "seed": {"from": 1, "to": 10_000}}
_LATENCY = 0.0005  # of a message between the driver and an actor, each way
_SIMULATED_MEMORY = 256 << 20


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
        for source in (HARD, SYMMETRIC):
            one, two = (searched(shuffled(source), "gbs", workers=count) for count in (1, 2))
            assert one.measures == two.measures
            yield (
                f"`{source}`",
                seconds(one.seconds),
                seconds(two.seconds),
                ratio(one.seconds, two.seconds),
            )
        one, two = (job_seconds(GRID, count) for count in (1, 2))
        yield "a grid of 100 random 200 × 70 tables", seconds(one), seconds(two), ratio(one, two)

    show(("`gbs` of", "1 actor", "2 actors", "ratio"), rows())


def tiny_cells():
    alone, shared = job_seconds(TINY, 0), job_seconds(TINY, 2)
    row = (
        "10,000 random 12 × 8 tables, every measure",
        seconds(alone),
        seconds(shared),
        f"{2 * shared / alone - 1:.0%}",
    )
    show(("grid", "in process", "2 actors", "over half of the first"), [row])


def simulate(source, workers):
    """Run the real scheduler and real shards, one at a time, on a clock that lets them overlap.

    Each worker has its own memo. The driver is one queue: its measured time delays everyone.
    """
    endings, replies, now = [], [], 0.0
    scheduler = Scheduler(
        (), lambda _, ending: endings.append(ending), _SIMULATED_MEMORY, lambda: now
    )
    scheduler.adopt(
        ProblemCell(family_source(source), Settings(("worst_max", "average_max"), None, "none"))
    )
    pool = [Worker(Setup(_SIMULATED_MEMORY, load_kernels)) for _ in range(workers)]
    for number in range(workers):
        scheduler.join(number)
    started = time.perf_counter()
    while True:
        tasks = [(number, pickle.dumps(task)) for number, task in scheduler.assign()]
        now += time.perf_counter() - started
        if scheduler.finished:
            return Result(endings[0]), now
        for number, message in tasks:
            started = time.perf_counter()
            reply = pool[number].handle(message)
            heapq.heappush(
                replies, (now + time.perf_counter() - started + 2 * _LATENCY, number, reply)
            )
        arrival, number, reply = heapq.heappop(replies)
        now, started = max(now, arrival), time.perf_counter()
        scheduler.reply(number, pickle.loads(reply))


def simulated():
    def rows():
        for source in (HARDER, SYMMETRIC):
            expected, alone = simulate(source, 1)
            cells = []
            for workers in (16, 128, 1024):
                result, taken = simulate(source, workers)
                assert result.measures == expected.measures
                cells.append(f"{seconds(taken)}, {alone / taken / workers:.0%}")
            yield f"`{source}`", seconds(alone), *cells

    show(("simulated: time, efficiency", "1 worker", "16", "128", "1,024"), rows())
