"""Optimal trees against STreeD, and the hunt against random sampling."""

import subprocess
import sys
from fractions import Fraction

import numpy as np

import gbs_dist
from benchmarks.tools import ratio, scratch, searched, seconds, show, shuffled, timed
from gbs_dist.kinds.hunt.chain import Chain
from gbs_dist.kinds.hunt.scoring import Scorer

_PEER_SECONDS = 30
_STREED = """
import sys, time, numpy, pystreed
table = numpy.load(sys.argv[1]).astype(int)
rows, started = numpy.arange(len(table)), time.perf_counter()
for depth in range((len(table) - 1).bit_length(), 21):
    model = pystreed.STreeDClassifier(max_depth=depth, cost_complexity=0, time_limit=1000)
    if (model.fit(table, rows).predict(table) == rows).all():
        break
print(depth, time.perf_counter() - started)
"""


def _against_streed(source):
    np.save(path := scratch("table.npy"), shuffled(source))
    ours = searched(path, "optimal_worst")
    try:
        line = [sys.executable, "-c", _STREED, path]
        done = subprocess.run(line, capture_output=True, check=True, timeout=_PEER_SECONDS + 2)
    except subprocess.TimeoutExpired:
        return (
            f"over {_PEER_SECONDS} s",
            seconds(ours.seconds),
            ratio(_PEER_SECONDS, ours.seconds, False),
        )
    depth, slow = map(float, done.stdout.split()[-2:])
    assert depth == ours["optimal_worst"].value
    return seconds(slow), seconds(ours.seconds), ratio(slow, ours.seconds)


def optimal_trees():
    sources = (
        "random:n=39,tests=16,density=0.3",
        "random:n=40,tests=18,density=0.25,seed=5",
        "random:n=60,tests=20,density=0.25",
    )
    show(
        ("`optimal_worst` of", "STreeD", "ours", "ratio"),
        ((f"`{source}`", *_against_streed(source)) for source in sources),
    )
    result = searched("sorting:items=7", "optimal")
    row = (
        "`sorting:items=7`",
        result["optimal_worst"],
        result["optimal_average"].value * result.n,
        seconds(result.seconds),
    )
    show(("`optimal` of", "worst", "total", "time"), [row])


def hunt():
    def rows(evaluations=50_000):
        for n, tests in ((16, 12), (32, 16)):
            for objective in ("worst_ratio", "average_ratio", "tie_gap"):
                job = {
                    "kind": "hunt",
                    "n": n,
                    "tests": tests,
                    "objective": objective,
                    "evaluations": evaluations,
                }
                done, taken = timed(gbs_dist.run, job, scratch("out"), workers=0)
                found, generator = done.summary["found"], np.random.default_rng(0)
                scorer = Scorer(Chain(n, tests, objective, 1, 0, 1), 1 << 24)
                samples = (
                    generator.random((n, tests)) < generator.uniform(0.1, 0.5)
                    for _ in range(evaluations)
                )
                sampled = max(score.value for score in map(scorer.score, samples) if score)
                rate = f"{sum(one['evaluated'] for one in found) / taken:,.0f}"
                yield f"{n} × {tests}", f"`{objective}`", Fraction(found[0]["found"]), sampled, rate

    show(("size", "objective", "hunt", "random sampling", "tables a second"), rows())
