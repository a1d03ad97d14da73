"""How the intervals of problems beyond exact reach narrow with time."""

from math import ceil, floor

import gbs_dist
from benchmarks.tools import show

BEYOND_REACH = [
    "random:n=44,tests=2000",
    "random:n=1000,tests=300",
    "random:n=150,tests=400,density=0.03",
    "box:d=3,radius=7",
    "cnf:d=13,m=2,l=2",
    "linear:d=10,r=2",
]


def interval(source, measure, limit):
    found = gbs_dist.analyze(source, measure, workers=0, time_limit=limit)[measure]
    if found.exact:
        return f"exactly {found}"
    if found.lower.denominator == found.upper.denominator == 1:
        return f"{found.lower} to {found.upper}"
    return f"{floor(100 * found.lower) / 100:.2f} to {ceil(100 * found.upper) / 100:.2f}"


def intervals():
    asked = [("worst_max", 1), ("worst_max", 5), ("worst_max", 20), ("average_max", 20)]
    show(
        ("problem", *(f"`{measure}`, {limit} s" for measure, limit in asked)),
        ((f"`{one}`", *(interval(one, *what) for what in asked)) for one in BEYOND_REACH),
    )
