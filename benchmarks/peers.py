"""Against other programs, on one core. Each comparison first checks that the answers agree."""

import json
import os
import subprocess
import sys

import numpy as np

from benchmarks.tools import as_lines, ratio, scratch, searched, seconds, show, shuffled, timed
from tests import naive

PEER_SECONDS = 60
UNSTRUCTURED = [
    "random:n=128,tests=100,seed=21",
    "random:n=64,tests=200,seed=22",
    "random:n=180,tests=70,seed=23",
    "random:n=2000,tests=300,density=0.1,seed=24",
    "random:n=300,tests=150,density=0.05,seed=25",
    "random:n=100,tests=150,density=0.04,seed=26",
]
SYMMETRIC = [
    "disjunction:d=14,m=3",
    "cnf:d=10,m=2,l=2",
    "box:d=2,radius=15",
    "box:d=3,radius=4",
    "linear:d=8,r=2",
]


def twin():
    def rows():
        for source in ("random:n=64,tests=40", "disjunction:d=7,m=2"):
            table = shuffled(source)
            theirs, slow = timed(naive.gbs, [tuple(row) for row in table.astype(int).tolist()])
            ours = searched(table, "gbs")
            assert {name: one.value for name, one in ours.measures.items()} == theirs
            yield f"`{source}`", seconds(slow), seconds(ours.seconds), ratio(slow, ours.seconds)

    show(("`gbs` of", "naive twin", "ours", "ratio"), rows())


def against(program, path, problem):
    ours = searched(problem, "gbs")
    try:
        done = subprocess.run(
            [program, path], capture_output=True, check=True, timeout=PEER_SECONDS
        )
    except subprocess.TimeoutExpired:
        return (
            f"over {PEER_SECONDS} s",
            seconds(ours.seconds),
            ratio(PEER_SECONDS, ours.seconds, False),
        )
    *depths, _, slow = map(float, done.stdout.split())
    totals = [ours[name].value * ours.n for name in ("average_max", "average_min")]
    assert depths == [ours["worst_max"].value, ours["worst_min"].value, *totals]
    return seconds(slow), seconds(ours.seconds), ratio(slow, ours.seconds)


def programs():
    """PLAIN and ISO may name programs to compare with: see docs/performance.md."""
    for name, sources in (("PLAIN", UNSTRUCTURED), ("ISO", SYMMETRIC)):
        if program := os.environ.get(name):
            paths = {source: as_lines(shuffled(source)) for source in sources}
            rows = ((f"`{one}`", *against(program, path, path)) for one, path in paths.items())
            show(("`gbs` of", name.lower(), "ours", "ratio"), rows)


def one_tree():
    from sklearn.tree import DecisionTreeClassifier  # noqa: PLC0415

    source = "random:n=4000,tests=200"
    table = shuffled(source)
    tree, slow = timed(
        DecisionTreeClassifier(criterion="entropy").fit, table, np.arange(len(table))
    )
    ours = searched(table, "first")
    assert tree.get_n_leaves() == ours.n and abs(tree.get_depth() - ours["worst_first"].value) <= 1
    row = f"`{source}`", seconds(slow), seconds(ours.seconds), ratio(slow, ours.seconds)
    show(("`first` of", "scikit-learn", "ours", "ratio"), [row])


def worst_split():
    def rows():
        for source in (
            "disjunction:d=6,m=2",
            "disjunction:d=7,m=2",
            "polygon:m=16",
            "random:n=30,tests=20,density=0.3",
        ):
            np.save(path := scratch("table.npy"), shuffled(source))
            # In a process of its own: OR-Tools brings another copy of HiGHS.
            line = [sys.executable, "-m", "benchmarks.cp_sat", path, "20"]
            theirs = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)
            ours, slow, finished = (
                searched(path, "beta_star"),
                theirs["seconds"],
                theirs["finished"],
            )
            assert not finished or theirs["split"] == str(ours["beta_star"])
            yield (
                f"`{source}`",
                "over " * (not finished) + seconds(slow),
                seconds(ours.seconds),
                ratio(slow, ours.seconds, finished),
            )

    show(("`beta_star` of", "CP-SAT", "ours", "ratio"), rows())


_LP_SEARCH = """
import runpy, sys, time, numpy
search, table = runpy.run_path(sys.argv[1])["worst_split"], numpy.load(sys.argv[2])
started = time.perf_counter()
print(search(table)[0], time.perf_counter() - started)
"""


def lp_search():
    """LP_SEARCH may name a Python file to compare with: see docs/performance.md."""

    def rows(program):
        for source in ("polygon:m=48", "polygon:m=64", "random:n=50,tests=40,seed=31"):
            np.save(path := scratch("table.npy"), shuffled(source))
            # In a process of its own: HiGHS fixes its number of threads for the whole process.
            line = [sys.executable, "-c", _LP_SEARCH, program, path]
            split, slow = subprocess.check_output(line, text=True).split()
            ours, slow = searched(path, "beta_star"), float(slow)
            assert split == str(ours["beta_star"])
            yield f"`{source}`", seconds(slow), seconds(ours.seconds), ratio(slow, ours.seconds)

    if program := os.environ.get("LP_SEARCH"):
        show(("`beta_star` of", "LP search", "ours", "ratio"), rows(program))
