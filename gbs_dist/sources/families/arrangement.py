"""The cells of an arrangement of hyperplanes through the origin, in integer arithmetic.

A cell is a cell of the planes up to its last facet, and that facet is a cell of the earlier
planes within its own. So the cells are found by recursion into each plane, stepping off it to
either side. No point is ever computed, only signs, so degenerate positions need no care.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain
from math import comb, lcm
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import InputError

_Signs = NDArray[np.int8]
_MOST_FLATS = 300_000


def check_effort(planes: int, dimension: int) -> None:
    flats = sum(comb(planes, depth) for depth in range(min(dimension - 1, planes + 1, 40)))
    if flats > _MOST_FLATS:
        raise InputError(
            f"the cells take more than {_MOST_FLATS:,} intersections to list: the limit"
        )


def cells(normals: Sequence[Sequence[Fraction | int]], walls: int = 0) -> NDArray[np.bool_]:
    """A line for each cell: whether it is on each plane's positive side.

    The first `walls` planes bound the region: only cells on their positive side are listed.
    """
    scales = [lcm(*(Fraction(entry).denominator for entry in normal)) for normal in normals]
    whole = [
        [int(entry * scale) for entry in normal]
        for normal, scale in zip(normals, scales, strict=True)
    ]
    # Packed as they come, since most cells are found twice and there may be millions.
    found = _candidates(np.array(whole, dtype=object), len(normals), walls)
    keys = np.concatenate([np.packbits(signs > 0, axis=1) for signs in found])
    keys = keys[_firsts(keys)]
    return np.unpackbits(keys, axis=1, count=len(normals)).view(bool)[:, walls:]


def _signs(values: NDArray[Any]) -> _Signs:
    return np.asarray((values > 0).astype(np.int8) - (values < 0))


def _leading_signs(normals: NDArray[Any]) -> _Signs:
    """The signs at the point (1, ε, ε², …), which lies on no plane."""
    signs = _signs(normals)
    return np.asarray(signs[np.arange(len(signs)), (signs != 0).argmax(axis=1)])


def _firsts(keys: NDArray[np.uint8]) -> NDArray[np.intp]:
    """The place of each distinct line, in the lines' sorted order."""
    return np.unique(keys.view(f"V{keys.shape[1]}").ravel(), return_index=True)[1]


def _cells(normals: NDArray[Any], count: int, walls: int) -> _Signs:
    """The signs of all planes at one point in each cell of the first `count`. Zero rows give 0."""
    points = np.concatenate(list(_candidates(normals, count, walls)))
    return points[
        _firsts(np.packbits(points[:, : max(1, count)] > 0, axis=1) * np.uint8(count > 0))
    ]


def _candidates(normals: NDArray[Any], count: int, walls: int) -> Iterator[_Signs]:
    """The same in batches, with at least one point in each cell."""
    normals = normals // np.maximum(1, np.gcd.reduce(normals, axis=1))[:, None]
    normals = normals.astype(np.int64 if abs(normals).max() < 1 << 31 else object)
    leading, dimension = _leading_signs(normals), normals.shape[1]
    planes = np.flatnonzero(leading[:count]).tolist() if dimension > 1 else []
    on_planes: Iterable[_Signs] = (_cells(_within(normals, at), at, walls) for at in planes)
    if dimension == 2:  # each plane is a line, and its cells are its two rays
        a, b = normals.T
        rays = _signs(np.multiply.outer(a[planes], b) - np.multiply.outer(b[planes], a))
        on_planes = [np.concatenate([rays, -rays])]
    # The planes that vanish there are one plane, up to the sign that `leading` tells.
    beside = (np.where(on == 0, side * leading, on) for on in on_planes for side in (1, -1))
    for points in chain([np.stack([leading, -leading])], beside):
        yield points[(points[:, :walls] >= 0).all(axis=1)]


def _within(normals: NDArray[Any], plane: int) -> NDArray[Any]:
    """The normals as they act on one plane, in one coordinate fewer."""
    axis = int(np.flatnonzero(normals[plane])[0])
    reduced = normals * normals[plane, axis] - np.multiply.outer(normals[:, axis], normals[plane])
    return np.asarray(np.delete(reduced, axis, axis=1))
