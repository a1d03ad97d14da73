"""The censuses of size 5, against analysing one table at a time."""

import time
from contextlib import suppress
from subprocess import DEVNULL

import psutil

import gbs_dist
from benchmarks.tools import COMMAND, ratio, scratch, seconds, show, timed
from gbs_dist.kinds.census.counting import analyse_example
from gbs_dist.kinds.census.counts import Case


def _run(fixed, workers):
    """The folder, the whole command's seconds, and the most MiB that any one process held."""
    (job := scratch("job.toml")).write_text(f'kind = "census"\n{fixed} = 5')
    line = [*COMMAND, "run", job, "--out", job.parent, "--workers", workers]
    started, most = time.perf_counter(), 0
    command = psutil.Popen(list(map(str, line)), stdout=DEVNULL, stderr=DEVNULL)
    while command.poll() is None:
        with suppress(psutil.Error):
            family = [command, *command.children(recursive=True)]
            most = max(most, *(one.memory_info().rss for one in family))
        time.sleep(0.5)
    assert command.returncode == 0
    return job.parent, time.perf_counter() - started, most >> 20


def _seconds_to_analyse(job):
    """For a class, on average. This also checks every line of the distribution."""
    total = 0
    for line in job.distribution():
        case = Case(line, line["classes"], line["sets"], line["example"])
        total += case.classes * timed(analyse_example, case, 1 << 24)[1]
    return total / job.summary["exact"]


def census():
    def rows():
        for fixed in ("tests", "hypotheses"):
            (_, one, _), (folder, two, memory) = _run(fixed, 1), _run(fixed, 2)
            job = gbs_dist.load(folder)
            ours, singly = one / job.summary["classes"], _seconds_to_analyse(job)
            yield (
                *(f"`{fixed} = 5`", seconds(one), seconds(two), ratio(one, two), f"{memory} MiB"),
                *(f"{ours * 1e6:.1f} µs", f"{singly * 1e3:.1f} ms", ratio(singly, ours)),
            )

    gbs_dist.conjecture(bool, tests=1)  # compiles
    headers = ("census", "1 actor", "2 actors", "ratio", "largest process")
    show((*headers, "a class", "analysed singly", "ratio"), rows())
