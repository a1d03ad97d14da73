"""Families on the line [0, 1]: Nowak's thresholds and intervals."""

from __future__ import annotations

from fractions import Fraction
from random import Random

import numpy as np

from gbs_dist.errors import InputError
from gbs_dist.problem import Numbered
from gbs_dist.sources.families.family import (
    SEED,
    Built,
    Family,
    Parameter,
    flag,
    require,
    share,
    stack,
    whole,
)

_Intervals = tuple[tuple[Fraction, Fraction], ...]
_N = Parameter("hypotheses", whole())


def _thresholds(n: int) -> Built:
    names = [f"x>={place}" for place in range(1, n + 1)]
    return Built(np.arange(n)[:, None] < np.arange(n + 1), names, Numbered("x={}", 0))


def _parse_endpoints(text: str) -> _Intervals:
    pairs = [part.split("..") for part in text.split("+")]
    if any(len(pair) != 2 for pair in pairs):
        raise ValueError("write intervals as 0..0.5+0.2..0.7")
    intervals = tuple((share(start), share(end)) for start, end in pairs)
    if any(start >= end for start, end in intervals):
        raise ValueError("each interval must end after it starts")
    if len({point for interval in intervals for point in interval}) < 2 * len(intervals):
        raise ValueError("no two intervals may share an endpoint")
    return intervals


def _intervals_size(
    n: int | None, min_length: Fraction, seed: int, endpoints: _Intervals | None
) -> tuple[int, int]:
    if (n is None) == (endpoints is None) or (endpoints and (min_length or seed)):
        raise InputError("intervals takes either n (with min_length and seed) or endpoints")
    require(min_length < 1, "min_length leaves no room for distinct endpoints")
    count = len(endpoints) if endpoints else n or 0
    return count, 2 * count + 1


def _random_intervals(n: int, min_length: Fraction, seed: int) -> _Intervals:
    """Uniform among the intervals that are long enough, on a grid too fine to matter."""
    steps, random = 10 ** (len(str(n)) + 3), Random(seed)
    step, used = (1 - min_length) / steps, set[Fraction]()
    intervals: list[tuple[Fraction, Fraction]] = []
    while len(intervals) < n:
        low, high = sorted(int(random.random() * steps) for _ in range(2))
        interval = low * step, high * step + min_length
        if low < high and used.isdisjoint(interval):
            used.update(interval)
            intervals.append(interval)
    return tuple(intervals)


def _intervals(
    n: int | None, min_length: Fraction, seed: int, endpoints: _Intervals | None
) -> Built:
    intervals = endpoints or _random_intervals(n or 0, min_length, seed)
    # Each cell of [0, 1] holds its left end, so these points meet every cell.
    points = sorted({Fraction(0), *(point for interval in intervals for point in interval)})
    place = {point: at for at, point in enumerate(points)}
    starts, ends = np.array([[place[point] for point in interval] for interval in intervals]).T
    cells = np.arange(len(points))
    return Built(
        stack(
            ((a <= cells) & (cells < b) for a, b in zip(starts, ends, strict=True)),
            len(starts),
            len(cells),
        ),
        [f"[{start}, {end})" for start, end in intervals],
        [f"x={point}" for point in points],
        {"shortest": min(end - start for start, end in intervals)},
    )


def _dyadic_blocks(n: int) -> list[range]:
    """Interval i lies inside the i-th of 2^depth equal cells. Blocks of one cell add nothing."""
    sizes = [2 << level for level in range((n - 1).bit_length())]
    return [
        range(start, min(n, start + size)) for size in sizes[::-1] for start in range(0, n, size)
    ]


def _disjoint_size(n: int, dyadic: bool) -> tuple[int, int]:
    return n, n + 1 + dyadic * (n + n.bit_length())


def _disjoint_intervals(n: int, dyadic: bool) -> Built:
    blocks = [
        *(range(at, at + 1) for at in range(n)),
        range(0),
        *(_dyadic_blocks(n) if dyadic else ()),
    ]
    table = np.zeros((n, len(blocks)), bool)
    for test, block in enumerate(blocks):
        table[block.start : block.stop, test] = True
    tests = [f"inside {at + 1}" for at in range(n)] + ["outside"]
    tests += [f"within {block.start + 1}..{block.stop}" for block in blocks[n + 1 :]]
    return Built(table, [f"interval {at + 1}" for at in range(n)], tests)


FAMILIES = (
    Family(
        "thresholds",
        "Nowak IV-A: classic binary search, with both constant tests",
        "thresholds:n=10",
        lambda n: (n, n + 1),
        _thresholds,
        {"n": _N},
    ),
    Family(
        "intervals",
        "Nowak IV-B: intervals with no shared endpoint, and a test for each cell of [0, 1]",
        "intervals:n=12,min_length=0.2",
        _intervals_size,
        _intervals,
        {
            "n": Parameter("random intervals", whole(), None),
            "min_length": Parameter("their least length", share, Fraction(0)),
            "seed": SEED,
            "endpoints": Parameter("or a list, as 0..0.5+0.2..0.7", _parse_endpoints, None),
        },
    ),
    Family(
        "disjoint_intervals",
        "Nowak IV-B: a test inside each interval, and one outside all",
        "disjoint_intervals:n=8",
        _disjoint_size,
        _disjoint_intervals,
        {"n": _N, "dyadic": Parameter("add the dyadic queries", flag, False)},
    ),
)
