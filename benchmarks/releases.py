"""This checkout against another, such as an earlier release, in turns on the same inputs."""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.tools import scratch, seconds, show

CASES = [
    ("random:n=12,tests=8", None),
    ("polygon:m=12", None),
    ("random:n=128,tests=100,seed=21", "gbs"),
    ("random:n=64,tests=200,seed=22", "gbs"),
    ("random:n=2000,tests=300,density=0.1,seed=24", "gbs"),
    ("random:n=100,tests=150,density=0.04,seed=26", "gbs"),
    ("disjunction:d=14,m=3", "gbs"),
    ("cnf:d=10,m=2,l=2", "gbs"),
    ("box:d=2,radius=15", "gbs"),
    ("linear:d=8,r=2", "gbs"),
    ("polygon:m=128", "depth_by_hypothesis"),
    ("random:n=4000,tests=200", "first"),
    ("sorting:items=7", "optimal"),
    ("random:n=60,tests=20,density=0.25", "optimal"),
    ("random:n=100,tests=25,density=0.15", "optimal"),
    ("polygon:m=48", "beta_star"),
    ("linear:d=7,r=2", "beta"),
]
_TIMER = """
import json, sys, time, gbs_dist
started = time.perf_counter()
gbs_dist.analyze("three_points")
times = [time.perf_counter() - started]
for source, measures in json.loads(sys.argv[1]):
    runs = []
    while len(runs) < 3 or (sum(runs) < 1 and len(runs) < 100):
        result = gbs_dist.analyze(source, measures, workers=0, time_limit=None)
        runs.append(result.document["seconds"]["total"])
    times.append(min(runs))
print(json.dumps(times))
"""


def _times(checkout):
    places = {"PYTHONPATH": str(checkout), "GBS_DIST_CACHE": str(scratch("cache"))}
    line = [sys.executable, "-c", _TIMER, json.dumps(CASES)]
    return json.loads(subprocess.check_output(line, cwd=checkout, env=os.environ | places))


def other_checkout():
    if "OTHER" not in os.environ:
        print("\nSet OTHER to the folder of another checkout, to compare with it.")
        return
    theirs, ours = _times(os.environ["OTHER"]), _times(Path(__file__).parent.parent)
    names = ["first run", *(f"`{measures or 'all'}` of `{source}`" for source, measures in CASES)]
    rows = (
        (name, seconds(other), seconds(own), f"{own / other:.2f}")
        for name, other, own in zip(names, theirs, ours, strict=True)
    )
    show(("with witnesses", "the other", "this one", "time ratio"), rows)
