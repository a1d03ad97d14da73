"""Classic search puzzles: the false coin, Mastermind, group testing and merging."""

from itertools import combinations, product
from math import comb

import numpy as np
from numpy.typing import NDArray

from gbs_dist.sources.families.family import (
    Built,
    Family,
    Parameter,
    choose,
    power,
    require,
    stack,
    whole,
)

_PANS = ("left", "even", "right")  # the one that sinks


def _subset_names(n: int) -> list[str]:
    """By bit mask."""
    names = [""]
    for item in range(1, n + 1):
        names += [f"{name}+{item}" if name else str(item) for name in names]
    return names


def _subsets(n: int, size: int) -> NDArray[np.int64]:
    return np.array(list(combinations(range(n), size)), np.int64)


def _coins_size(n: int) -> tuple[int, int]:
    require(n >= 2, "a weighing needs two coins")
    each_pan = range(1, min(n, 64) // 2 + 1)
    return 2 * n, sum(comb(n, size) * comb(n - size, size) for size in each_pan) // 2


def _coins(n: int) -> Built:
    left = right = np.zeros(1, np.uint32)
    for bit in (1 << coin for coin in range(n)):
        left, right = np.r_[left, left | bit, left], np.r_[right, right, right | bit]
    # Of a weighing and its mirror image, the one with the highest coin on the right stays.
    kept = np.flatnonzero((np.bitwise_count(left) == np.bitwise_count(right)) & (left < right))
    kept = kept[np.lexsort((right[kept], left[kept], np.bitwise_count(left[kept])))]
    left, right, pans = left[kept], right[kept], _subset_names(n)
    heavy = [(1 - (left >> coin & 1) + (right >> coin & 1)).astype(np.uint8) for coin in range(n)]
    sinks = (one for side in heavy for one in (side, 2 - side))
    return Built(
        stack(((one[:, None] == range(3)).ravel() for one in sinks), 2 * n, 3 * len(kept)),
        [f"coin {coin + 1} {fault}" for coin in range(n) for fault in ("heavy", "light")],
        [f"{pans[a]} v {pans[b]}" for a, b in zip(left.tolist(), right.tolist(), strict=True)],
        answers=[_PANS] * len(kept),
    )


def _mastermind_size(pegs: int, colours: int) -> tuple[int, int]:
    require(pegs > 0, "a code needs a peg")
    return power(colours, pegs), power(colours, pegs)


def _mastermind(pegs: int, colours: int) -> Built:
    codes = np.array(list(product(range(colours), repeat=pegs)))
    counts = np.zeros((len(codes), colours), np.uint8)
    for peg in codes.T:
        counts[np.arange(len(codes)), peg] += 1
    columns, answers = [], []
    for guess, held in zip(codes, counts, strict=True):
        black, used = (codes == guess).sum(axis=1), np.flatnonzero(held)
        white = np.minimum(counts[:, used], held[used]).sum(axis=1, dtype=np.int64) - black
        occurring = np.unique(scores := black * (pegs + 1) + white)
        columns.append(scores[:, None] == occurring)
        answers.append(["{}B{}W".format(*divmod(one, pegs + 1)) for one in occurring.tolist()])
    names = [("-" * (colours > 9)).join(map(str, code)) for code in (codes + 1).tolist()]
    return Built(np.hstack(columns), names, names, answers=answers)


def _group_testing_size(n: int, defectives: int) -> tuple[int, int]:
    require(defectives <= n, "there are more defectives than items")
    return choose(n, defectives), power(2, n) - 1


def _group_testing(n: int, defectives: int) -> Built:
    pools, names = np.arange(1, 1 << n, dtype=np.uint32), _subset_names(n)
    masks = (1 << _subsets(n, defectives)).sum(axis=1).tolist()
    return Built(
        stack((pools & mask != 0 for mask in masks), len(masks), len(pools)),
        [f"{names[mask] or 'none'} defective" for mask in masks],
        [f"pool {name}" for name in names[1:]],
    )


def _merging(m: int, n: int) -> Built:
    places = _subsets(m + n, min(m, n))  # of the shorter list's items
    passed = places - np.arange(min(m, n))  # how many of the other list come before each
    if m <= n:
        before = passed[:, :, None] <= np.arange(n)
    else:
        before = np.arange(m)[:, None] < passed[:, None, :]
    return Built(
        before.reshape(len(places), m * n),
        [f"{'ab'[m > n]} at {','.join(map(str, one))}" for one in (places + 1).tolist()],
        [f"a{a + 1}<b{b + 1}" for a in range(m) for b in range(n)],
    )


FAMILIES = (
    Family(
        "coins",
        "one coin is heavy or light; a weighing says which pan sinks, if either",
        "coins:n=6",
        _coins_size,
        _coins,
        {"n": Parameter("coins", whole())},
        lambda n: len(_PANS),
    ),
    Family(
        "mastermind",
        "every code is a hypothesis and a test, answered by its black and white counts",
        "mastermind:pegs=3,colours=4",
        _mastermind_size,
        _mastermind,
        {
            "pegs": Parameter("pegs in a code", whole(0, 64)),
            "colours": Parameter("colours", whole()),
        },
        lambda pegs, colours: comb(pegs + 2, 2) - 1,
    ),
    Family(
        "group_testing",
        "some items are defective, and a test says whether a pool holds any",
        "group_testing:n=6,defectives=2",
        _group_testing_size,
        _group_testing,
        {"n": Parameter("items", whole()), "defectives": Parameter("exactly so many", whole())},
    ),
    Family(
        "merging",
        "the interleavings of two sorted lists, with a test for each pair across them",
        "merging:m=3,n=4",
        lambda m, n: (choose(m + n, m), m * n),
        _merging,
        {"m": Parameter("items of list a", whole()), "n": Parameter("items of list b", whole())},
    ),
)
