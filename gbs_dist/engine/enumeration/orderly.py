"""Subsets of a cube, once for each class, in the orderly way of Read and Faradžev.

A set of points is a bit mask, and it stands for its class if no symmetry gives it a greater image.
Such a mask less its lowest bit stands for a class too. So where a mask fails, all that add only
lower bits to it fail, and counting upwards can leap over them. Any range of masks can be listed
by itself.

The symmetries reorder the coordinates, and may also flip them. A class under both is a family of
classes under reordering alone.
"""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from gbs_dist.engine.jit import Words, inline, inner
from gbs_dist.engine.lanes import lowest_bit


class Cube(NamedTuple):
    moves: Words  # by point and symmetry: the bit of its image. Symmetries are grouped by flip
    images: Words  # of `mask`, by symmetry
    mask: Words  # one
    greatest: Words  # by flip: the greatest image
    orders: int


def new_cube(dimension: int, with_flips: bool) -> Cube:
    points, flips = np.arange(1 << dimension), np.arange(1 << dimension * with_flips)
    orders = np.array(list(permutations(range(dimension))))
    coordinates = (points[:, None] ^ flips)[:, :, None, None] >> orders & 1
    moves = 1 << (coordinates << np.arange(dimension)).sum(axis=3).reshape(len(points), -1)
    images = np.zeros(moves.shape[1], np.int64)
    return Cube(moves, images, np.zeros(1, np.int64), np.zeros_like(flips), len(orders))


@inline
def _move_to(cube: Cube, mask: int) -> int:
    """Return the greatest image of the mask."""
    changed, greatest, images = mask ^ cube.mask[0], 0, cube.images
    cube.mask[0] = mask
    while changed:
        moves = cube.moves[lowest_bit(changed)]
        changed &= changed - 1
        for symmetry in range(len(images)):
            images[symmetry] ^= moves[symmetry]
    for symmetry in range(len(images)):
        greatest = max(greatest, images[symmetry])
    return greatest


@inner
def next_family(cube: Cube, mask: int, end: int) -> int:
    """The first mask from here that stands for a family, or `end`."""
    while mask < end:
        if _move_to(cube, mask) == mask:
            return mask
        mask += mask & -mask
    return end


@inline
def family_member(cube: Cube, flip: int) -> tuple[int, int]:
    """The class of the current mask under a flip, and how many sets it holds.

    That is 0 if an earlier flip gave the same class. Flips must be asked for in order.
    """
    images, greatest, fixing = cube.images[flip * cube.orders : (flip + 1) * cube.orders], 0, 0
    for order in range(len(images)):
        greatest = max(greatest, images[order])
    cube.greatest[flip] = greatest
    for earlier in range(flip):
        if cube.greatest[earlier] == greatest:
            return greatest, 0
    for order in range(len(images)):
        fixing += images[order] == greatest
    return greatest, cube.orders // fixing
