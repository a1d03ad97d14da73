"""What GBS does with one version space, over all its tie-breakings, and how outcomes combine.

The kernels and the reducer both use these functions, so they cannot disagree.
"""

from typing import NamedTuple

from gbs_dist.engine.jit import Words, inline
from gbs_dist.engine.trees.state import NO_TREE


class Outcome(NamedTuple):
    worst_max: int
    worst_min: int
    total_max: int  # depths summed over the hypotheses
    total_min: int
    split_side: int  # the least split reached is split_side / split_size
    split_size: int


_BITS = 31
_MOST = (1 << _BITS) - 1


@inline
def no_ties() -> Outcome:
    """The outcome that `either` leaves the other unchanged by."""
    return Outcome(0, _MOST, 0, NO_TREE, 1, 1)


@inline
def no_questions() -> Outcome:
    return Outcome(0, 0, 0, 0, 1, 1)


@inline
def _lesser_split(a: Outcome, side: int, size: int) -> tuple[int, int]:
    if a.split_side * size <= side * a.split_size:
        return a.split_side, a.split_size
    return side, size


@inline
def beside(a: Outcome, b: Outcome) -> Outcome:
    """Of two parts of one set together."""
    side, size = _lesser_split(a, b.split_side, b.split_size)
    return Outcome(
        max(a.worst_max, b.worst_max),
        max(a.worst_min, b.worst_min),
        a.total_max + b.total_max,
        a.total_min + b.total_min,
        side,
        size,
    )


@inline
def ask(weight: int, cost: int, smaller: int, parts: Outcome) -> Outcome:
    """Ask one test of a set, whose parts together have that outcome."""
    side, size = _lesser_split(parts, smaller, weight)
    return Outcome(
        cost + parts.worst_max,
        cost + parts.worst_min,
        cost * weight + parts.total_max,
        cost * weight + parts.total_min,
        side,
        size,
    )


@inline
def either(a: Outcome, b: Outcome) -> Outcome:
    """Allow the ties of both. Order and repeats make no difference."""
    side, size = _lesser_split(a, b.split_side, b.split_size)
    return Outcome(
        max(a.worst_max, b.worst_max),
        min(a.worst_min, b.worst_min),
        max(a.total_max, b.total_max),
        min(a.total_min, b.total_min),
        side,
        size,
    )


@inline
def chain(size: int) -> Outcome:
    """Hypotheses ruled out one at a time: the deepest tree there is."""
    total = size * (size + 1) // 2 - 1
    return Outcome(size - 1, size - 1, total, total, 1, size)


@inline
def write_outcome(words: Words, at: int, outcome: Outcome) -> None:
    words[at] = outcome.worst_max << _BITS | outcome.worst_min
    words[at + 1], words[at + 2] = outcome.total_max, outcome.total_min
    words[at + 3] = outcome.split_side << _BITS | outcome.split_size


@inline
def read_outcome(words: Words, at: int) -> Outcome:
    worst, split = int(words[at]), int(words[at + 3])
    most, least = int(words[at + 1]), int(words[at + 2])
    return Outcome(worst >> _BITS, worst & _MOST, most, least, split >> _BITS, split & _MOST)
