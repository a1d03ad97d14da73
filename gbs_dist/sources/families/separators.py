"""Families of linear separators: Nowak IV-C and IV-D, and ML Problem 1."""

from __future__ import annotations

import re
from fractions import Fraction
from math import ceil, comb
from pathlib import Path
from random import Random

import numpy as np

from gbs_dist.errors import InputError
from gbs_dist.problem import Numbered
from gbs_dist.sources.families.arrangement import cells, check_effort
from gbs_dist.sources.families.family import (
    SEED,
    Built,
    Family,
    Parameter,
    flag,
    rational,
    require,
    share,
    stack,
    whole,
)
from gbs_dist.sources.files import read_text

_Vectors = tuple[tuple[Fraction, ...], ...]
_GRID = 10_000  # random coordinates are multiples of 1/_GRID


def _read_vectors(path: Path) -> _Vectors:
    """A line of numbers for each vector, split by commas or spaces. A header is optional."""
    lines = [re.split(r"\s*,\s*|\s+", line.strip()) for line in read_text(path).splitlines()]
    vectors = []
    for number, fields in enumerate(lines, 1):
        if fields == [""] or (number == 1 and all(field[:1].isalpha() for field in fields)):
            continue
        try:
            vectors.append(tuple(map(rational, fields)))
        except ValueError as error:
            raise InputError(f"line {number}: {error}") from None
        if len(fields) != len(vectors[0]):
            raise InputError(f"line {number} has {len(fields)} numbers, not {len(vectors[0])}")
    if not vectors:
        raise InputError("the file holds no numbers")
    return tuple(vectors)


def _coordinate(random: Random) -> Fraction:
    return Fraction(int(random.random() * (2 * _GRID + 1)) - _GRID, _GRID)


def _plane_key(plane: tuple[Fraction, ...]) -> tuple[Fraction, ...] | None:
    """The same for all equations of one plane. None if it misses the open cube."""
    *normal, offset = plane
    if abs(offset) >= sum(map(abs, normal)):
        return None
    return tuple(entry / next(filter(None, normal)) for entry in plane)


def _read_planes(path: Path) -> _Vectors:
    planes, seen = _read_vectors(path), dict[tuple[Fraction, ...], int]()
    for number, plane in enumerate(planes, 1):
        if (key := _plane_key(plane)) is None:
            raise InputError(f"plane {number} does not cut the cube (-1, 1)^d")
        if seen.setdefault(key, number) != number:
            raise InputError(f"planes {seen[key]} and {number} are the same")
    return planes


def _extent(
    family: str, what: str, d: int | None, count: int | None, file: _Vectors | None
) -> tuple[int, int]:
    """How many vectors there are, and in what dimension."""
    if file and d is None and count is None:
        return len(file), len(file[0]) - (family == "hyperplanes")
    if file or d is None or count is None:
        raise InputError(f"{family} takes either d and {what}, or file")
    require(d > 0 and count > 0, f"d or {what} is 0")
    if d > 40:
        raise InputError("d is more than the limit of 40")
    return count, d


def _hyperplanes_size(
    d: int | None, count: int | None, seed: int, origin: bool, file: _Vectors | None
) -> tuple[int, int]:
    count, d = _extent("hyperplanes", "count", d, count, file)
    require(not (origin and d == 1 and count > 1), "only one point of a line is its origin")
    check_effort(count + 2 * d, d + 1)
    return 2 * count, sum(comb(count, depth) for depth in range(d + 1))


def _hyperplanes(
    d: int | None, count: int | None, seed: int, origin: bool, file: _Vectors | None
) -> Built:
    count, d = _extent("hyperplanes", "count", d, count, file)
    random, planes = Random(seed), {_plane_key(plane): plane for plane in file or ()}
    while len(planes) < count:
        plane = (
            *(_coordinate(random) for _ in range(d)),
            Fraction(0) if origin else _coordinate(random),
        )
        if key := _plane_key(plane):
            planes[key] = plane
    walls = [
        [sign * (at == axis) for at in range(d)] + [1] for axis in range(d) for sign in (1, -1)
    ]
    positive = cells([*walls, *planes.values()], len(walls)).T
    return Built(
        stack((side for row in positive for side in (row, ~row)), 2 * count, positive.shape[1]),
        [f"plane {at + 1} {side}" for at in range(count) for side in ("above", "below")],
        Numbered("cell {}"),
        {"d": d, "origin": all(plane[-1] == 0 for plane in planes.values())},
    )


def _pool_size(
    d: int | None, points: int | None, seed: int, file: _Vectors | None
) -> tuple[int, int]:
    points, d = _extent("pool", "points", d, points, file)
    check_effort(points, d + 1)
    return 2 * sum(comb(points - 1, depth) for depth in range(d + 1)) - 2, points


def _pool(d: int | None, points: int | None, seed: int, file: _Vectors | None) -> Built:
    points, d = _extent("pool", "points", d, points, file)
    random = Random(seed)
    pool = file or [[_coordinate(random) for _ in range(d)] for _ in range(points)]
    table = cells([[*point, 1] for point in pool])[1:-1]  # the two constant ones sort outermost
    return Built(table, [f"labelling {at + 1}" for at in range(len(table))], Numbered("point {}"))


def _three_points() -> Built:
    one = np.eye(3, dtype=bool)
    names = [f"h{at}{sign}" for sign in "+-" for at in (1, 2, 3)]
    return Built(np.concatenate([one, ~one]), names, Numbered("x{}"))


def _arc_lengths(m: int, balance: Fraction) -> range:
    require(m >= 3, "a polygon has at least 3 vertices")
    least = max(1, ceil(m * balance))
    return range(least, m - least + 1)


def _polygon(m: int, balance: Fraction) -> Built:
    lengths = _arc_lengths(m, balance)
    along = (np.arange(m) - np.arange(m)[:, None]) % m
    table = (along < np.array(lengths)[:, None, None]).reshape(-1, m)
    names = [f"{length} from vertex {start + 1}" for length in lengths for start in range(m)]
    return Built(
        table, names, Numbered("vertex {}"), {"delta": int((~table[:, 0] & table[:, 1]).sum())}
    )


FAMILIES = (
    Family(
        "hyperplanes",
        "Nowak IV-C: both sides of each plane, and a test for each cell in [-1, 1]^d",
        "hyperplanes:d=2,count=8",
        _hyperplanes_size,
        _hyperplanes,
        {
            "d": Parameter("dimensions", whole(), None),
            "count": Parameter("random planes", whole(), None),
            "seed": SEED,
            "origin": Parameter("they pass through the origin", flag, False),
            "file": Parameter(
                "or a line a1 … ad b for each plane a·x + b = 0", _read_planes, None, is_file=True
            ),
        },
    ),
    Family(
        "pool",
        "Nowak IV-D: every non-constant linear labelling of a set of points",
        "pool:d=2,points=8",
        _pool_size,
        _pool,
        {
            "d": Parameter("dimensions", whole(), None),
            "points": Parameter("random points", whole(), None),
            "seed": SEED,
            "file": Parameter(
                "or a line of coordinates for each point", _read_vectors, None, is_file=True
            ),
        },
    ),
    Family(
        "three_points",
        "Nowak IV-D: six classifiers of three points",
        "three_points",
        lambda: (6, 3),
        _three_points,
    ),
    Family(
        "polygon",
        "ML Problem 1: linear classifiers of the vertices of a convex polygon",
        "polygon:m=8",
        lambda m, balance: (m * len(_arc_lengths(m, balance)), m),
        _polygon,
        {
            "m": Parameter("vertices", whole()),
            "balance": Parameter("least share of the rarer label", share, Fraction(1, 4)),
        },
    ),
)
