"""What the benchmarks share: inputs as files, timing, and tables in Markdown."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import gbs_dist
from gbs_dist.sources.source import family_source

COMMAND = [sys.executable, "-m", "gbs_dist"]
SCRATCH = tempfile.TemporaryDirectory(prefix="gbs-bench-")


def scratch(name):
    return Path(tempfile.mkdtemp(dir=SCRATCH.name)) / name


def shuffled(source):
    """Rows and tests in random order, so that nothing depends on knowing the family."""
    generator, table = np.random.default_rng(0), family_source(source).build().table
    return np.take(generator.permutation(table), generator.permutation(table.shape[1]), axis=1)


def as_lines(table):
    """A file with a line of 0 and 1 for each row."""
    path = scratch("table.txt")
    newlines = np.full((len(table), 1), ord("\n"), np.uint8)
    path.write_bytes(np.hstack([table.view(np.uint8) + ord("0"), newlines]).tobytes())
    return path


def timed(call, *arguments, repeats=1, **named):
    """The last result, and the least time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = call(*arguments, **named)
        times.append(time.perf_counter() - started)
    return result, min(times)


def searched(source, measures, repeats=3, **options):
    """The quickest of a few searches on one core. Only the first is run if it is long."""
    options = {"workers": 0, "time_limit": None} | options
    results = [gbs_dist.analyze(source, measures, **options)]
    while len(results) < repeats and results[0].seconds < 2:
        results.append(gbs_dist.analyze(source, measures, **options))
    return min(results, key=lambda result: result.seconds)


# A child's peak memory starts from its parent's, so a small process stands between us.
_METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stderr=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, peak // 1024, file=sys.stderr)
"""


def process(*arguments, environment=None):
    """Run the command. Returns its output, its seconds and its peak memory in MiB."""
    line = [sys.executable, "-c", _METER, *COMMAND, *map(str, arguments)]
    done = subprocess.run(
        line, capture_output=True, check=True, env=os.environ | (environment or {})
    )
    taken, memory = done.stderr.split()
    return done.stdout, float(taken), int(memory)


def result_of(out):
    return gbs_dist.Result(json.loads(out))


def seconds(value):
    return f"{value:.3g} s" if value < 100 else f"{value:.0f} s"


def ratio(theirs, ours, finished=True):
    times = theirs / ours
    return f"{'' if finished else 'over '}{times:,.{0 if times >= 10 else 2}f}×"


def show(headers, rows):
    print(f"\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
