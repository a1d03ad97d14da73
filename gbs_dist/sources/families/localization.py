"""ML Problem 4: locate a point z of a shape S, by asking whether x - z lies in S."""

from __future__ import annotations

from functools import reduce
from math import prod
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import InputError
from gbs_dist.problem import check_size
from gbs_dist.sources.families.family import Built, Family, Parameter, power, require, whole
from gbs_dist.sources.files import read_array, read_text

_Mask = NDArray[np.bool_]
_D = Parameter("dimensions", whole())


def _tests(radii: tuple[int, ...]) -> int:
    return prod(4 * radius + 3 for radius in radii)


def _point_names(points: NDArray[np.int64], prefix: str) -> list[str]:
    return [f"{prefix}=({','.join(map(str, point))})" for point in points.tolist()]


def _localization(mask: _Mask) -> Built:
    """Hypotheses are the points of the shape. Tests reach one step past where any can say yes."""
    radii = np.array(mask.shape) // 2
    points, field = np.argwhere(mask), tuple(4 * radii + 3)
    table = np.zeros((len(points), *field), bool)
    for row, corner in zip(table, (points + 1).tolist(), strict=True):
        row[tuple(slice(at, at + side) for at, side in zip(corner, mask.shape, strict=True))] = mask
    tests = np.argwhere(np.ones(field, bool)) - (2 * radii + 1)
    shadow = max(int(mask.any(axis=axis).sum()) for axis in range(mask.ndim))
    return Built(
        table.reshape(len(points), -1),
        _point_names(points - radii, "z"),
        _point_names(tests, "x"),
        {"d": mask.ndim, "shadow": shadow},
    )


def _radii(d: int, radius: tuple[int, ...]) -> tuple[int, ...]:
    require(d > 0, "d is 0")
    require(len(radius) in (1, d), f"radius has {len(radius)} sides, but d is {d}")
    check_size(1, power(3, d))
    return radius * (d // len(radius))


def _box_size(d: int, radius: tuple[int, ...]) -> tuple[int, int]:
    radii = _radii(d, radius)
    return prod(2 * radius + 1 for radius in radii), _tests(radii)


def _box(d: int, radius: tuple[int, ...]) -> Built:
    return _localization(np.ones([2 * side + 1 for side in _radii(d, radius)], bool))


def _ball_mask(d: int, radius: int, p: int | None) -> _Mask:
    check_size(1, _tests(_radii(d, (radius,))))
    if p is None:
        return np.ones([2 * radius + 1] * d, bool)
    powers = abs(np.arange(-radius, radius + 1)).astype(object) ** p  # exact at any p
    return np.asarray(reduce(np.add.outer, [powers] * d) <= radius**p, bool)


def _mask_size(mask: _Mask) -> tuple[int, int]:
    return int(mask.sum()), _tests(tuple(side // 2 for side in mask.shape))


def _read_mask(path: Path) -> _Mask:
    """A .npy array of any dimension, or lines of 1 or # for inside and 0 or . for outside."""
    if path.suffix.lower() == ".npy":
        cells = read_array(path)
    else:
        digits = str.maketrans("#.", "10", " \t,;")
        lines = [line for line in read_text(path).translate(digits).splitlines() if line]
        if len(set(map(len, lines))) != 1 or set("".join(lines)) - {"0", "1"}:
            raise InputError(
                "a mask is lines of one length, of 1 or # (inside) and 0 or . (outside)"
            )
        cells = np.array([list(line) for line in lines]) == "1"
    if (
        cells.dtype.kind not in "biuf"
        or not cells.ndim
        or not np.isin(cells, (0, 1)).all()
        or not cells.any()
    ):
        raise InputError("a mask holds only 0 and 1, and at least one 1")
    mask = cells.astype(bool)[tuple(slice(at.min(), at.max() + 1) for at in np.nonzero(cells))]
    for axis, side in enumerate(mask.shape):
        if side % 2 == 0 or not np.array_equal(mask, np.flip(mask, axis)):
            raise InputError(f"the shape is not symmetric about a central cell along axis {axis}")
        if (np.diff(mask, axis=axis, prepend=False, append=False).sum(axis=axis) > 2).any():
            raise InputError(f"the shape is not axis-convex: it has a gap along axis {axis}")
    return mask


FAMILIES = (
    Family(
        "box",
        "ML Problem 4: locate a point of a box",
        "box:d=2,radius=2",
        _box_size,
        _box,
        {
            "d": _D,
            "radius": Parameter(
                "one for all axes, or as 1x3", lambda text: tuple(map(whole(), text.split("x")))
            ),
        },
    ),
    Family(
        "ball",
        "ML Problem 4: locate a point of an lp ball",
        "ball:d=2,radius=3,p=2",
        lambda d, radius, p: _mask_size(_ball_mask(d, radius, p)),
        lambda d, radius, p: _localization(_ball_mask(d, radius, p)),
        {
            "d": _D,
            "radius": Parameter("radius", whole()),
            "p": Parameter(
                "the norm: a whole number, or inf",
                lambda text: None if text == "inf" else whole(1, 64)(text),
            ),
        },
    ),
    Family(
        "shape",
        "ML Problem 4: locate a point of any axis-symmetric, axis-convex shape",
        "shape:mask=cross.txt",
        _mask_size,
        _localization,
        {"mask": Parameter("a file: lines of # and ., or a .npy array", _read_mask, is_file=True)},
    ),
)
