"""Seeded problems, ways to run a search by hand, and ways to watch processes."""

import os
import pickle
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

import msgpack
import numpy as np
import psutil
import pytest

import gbs_dist
from gbs_dist import Problem, Reading, Result
from gbs_dist.engine.trees.techniques import EVERY_TECHNIQUE, Technique
from gbs_dist.jobs.analysis import Analysis
from gbs_dist.jobs.settings import Settings
from gbs_dist.sources.source import source_of
from gbs_dist.work import Budget, Request

ROOT = Path(__file__).parent.parent
MEMORY = 1 << 24
SYMMETRIC = [
    "disjunction:d=5,m=2",
    "disjunction:d=6,m=3",
    "cnf:d=6,m=2,l=2",
    "box:d=2,radius=2",
    "ball:d=2,radius=3,p=1",
    "linear:d=4,r=3",
    "polygon:m=9",
    "sorting:items=4",
    "disjoint_intervals:n=11,dyadic=true",
    "sample_rich:n=7",
]
COMMAND = [sys.executable, "-m", "gbs_dist"]


def build(source):
    return replace(source_of(source, Reading()).build(), origin=None)


def shuffled(problem, seed):
    generator = np.random.default_rng(seed)
    return Problem.from_table(generator.permutation(generator.permutation(problem.table), axis=1))


def random_problem(seed, most_rows, most_tests):
    """Dense or sparse, and often with constant, repeated and complementary tests."""
    generator = np.random.default_rng(seed)
    rows, tests = (generator.integers(1, most + 1) for most in (most_rows, most_tests))
    table = generator.random((rows, tests)) < generator.choice([0.1, 0.2, 0.35, 0.5, 0.8])
    extras = [table[:, :1], ~table[:, :2], np.zeros((rows, 1), bool), np.ones((rows, 1), bool)]
    table = np.hstack([table, *(extra for extra in extras if generator.random() < 0.3)])
    return Problem.from_table(generator.permutation(table, axis=1))


def symmetric_problem(seed):
    """A family less a few rows, or a random table that a permutation of its rows leaves alone."""
    generator = np.random.default_rng(seed)
    if seed % 2:
        table = shuffled(build(SYMMETRIC[seed // 2 % len(SYMMETRIC)]), seed).table
        return Problem.from_table(table[generator.integers(3) :])
    cycles, length = generator.integers(1, 6), generator.integers(2, 7)
    seeds = generator.random((cycles, length, generator.integers(2, 6))) < generator.uniform(
        0.15, 0.5
    )
    turns = [np.roll(seeds, turn, axis=1).reshape(cycles * length, -1) for turn in range(length)]
    return shuffled(Problem.from_table(np.hstack(turns)), seed)


def some_techniques(seed, count):
    """All of them, and then combinations by chance."""
    drawn = np.random.default_rng(seed).integers(EVERY_TECHNIQUE + 1, size=count - 1)
    return [EVERY_TECHNIQUE, *map(Technique, drawn.tolist())]


def copy(thing):
    return pickle.loads(pickle.dumps(thing))


class _OneQuantum(Budget):
    """Its clock follows its work, so that the searches take the same turns in every run."""

    @property
    def used(self):
        return self.quantum / 1e6


def scatter(reducer, seed, workers=3, quantum=1, memory=MEMORY):
    """Run a reducer on several workspaces, with shards ending in random order. Yields each fold."""
    generator = np.random.default_rng(seed)
    workspaces, out = [reducer.workspace(memory) for _ in range(workers)], {}
    while not reducer.done:
        for worker in generator.permutation(workers).tolist():
            request = Request(
                visit=worker,
                workers=workers,
                idle=workers - len(out),
                seconds=generator.choice([1e-7, 1e-5, 1]),
                visits=range(workers),
            )
            if worker not in out and (shard := reducer.take(request)):
                out[worker] = shard
        worker = generator.choice(list(out))
        shard, budget = out.pop(worker), _OneQuantum(0, int(generator.integers(1, quantum + 1)))
        reducer.fold(shard, copy(copy(shard).run(workspaces[worker], budget)), 0)
        yield worker


def in_stages(problem, measures, seed, folds, quantum, witnesses="all"):
    """Stop after every few folds, with shards still out, and go on from the saves alone."""
    saved = {}
    for stage in range(10_000):
        analysis = Analysis("table", problem, Settings(measures, None, witnesses), saved)
        for _ in islice(scatter(analysis, seed + stage, quantum=quantum), folds + stage):
            pass
        saved |= msgpack.unpackb(msgpack.packb(analysis.save(1)))
        if analysis.done:
            result = Result(analysis.result(0, None))
            assert next(gbs_dist.verify_results(result)).faults == []
            return result, stage
    raise AssertionError("it makes no progress")


def command(*arguments, **options):
    line = [*COMMAND, *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, check=False, timeout=300, **options)


def values(result):
    return {name: bounds.value for name, bounds in result.measures.items()}


def eventually(condition, seconds=120):
    for _ in range(10 * seconds):
        if found := condition():
            return found
        time.sleep(0.1)
    raise AssertionError("it never happened")


def alive(processes):
    def running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return list(filter(running, processes))


def actors_below(*parents):
    """Those that are at a task."""
    try:
        below = [one for parent in alive(parents) for one in parent.children(recursive=True)]
        return [one for one in below if "_Actor.handle" in " ".join(one.cmdline())]
    except psutil.Error:
        return []


def sealed():
    """A prefix that runs a command with no network but loopback, and ends all that it starts."""
    unshare = [
        "unshare",
        "--map-root-user",
        "--net",
        "--pid",
        "--fork",
        "--kill-child",
        "--mount-proc",
    ]
    prefix = [*unshare, "sh", "-c", 'ip link set lo up && "$@"', "sh"]
    if (
        not shutil.which("unshare")
        or subprocess.run([*prefix, "strace", "-V"], capture_output=True, check=False).returncode
    ):
        assert not os.environ.get("CI"), "this needs unshare, ip and strace"
        pytest.skip("needs unshare, ip and strace")
    return prefix


def findings(job):
    """All that must not depend on where and how a job ran."""
    return [(one.source, values(one), one.claims) for one in job.results()], job.summary["skipped"]
