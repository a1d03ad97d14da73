"""What GBS does with one version space, over all its tie-breakings, and how outcomes combine.

The kernels and the reducer both use these functions, so they cannot disagree.
"""

from typing import NamedTuple

from gbs_dist.engine.jit import Words, inline


class Outcome(NamedTuple):
    worst_max: int
    worst_min: int
    total_max: int  # depths summed over the hypotheses
    total_min: int
    split_side: int  # the least split reached is split_side / split_size
    split_size: int


OUTCOME_WORDS = 3
_TOTAL_BITS = 41
_SIZE_BITS = 21


@inline
def no_ties() -> Outcome:
    """The outcome that `either` leaves the other unchanged by."""
    return Outcome(0, (1 << _SIZE_BITS) - 1, 0, (1 << _TOTAL_BITS) - 1, 1, 1)


@inline
def _lesser_split(a: Outcome, b: Outcome) -> tuple[int, int]:
    if a.split_side * b.split_size <= b.split_side * a.split_size:
        return a.split_side, a.split_size
    return b.split_side, b.split_size


@inline
def ask(size: int, smaller: int, a: Outcome, b: Outcome) -> Outcome:
    """Ask one test of `size` hypotheses, whose two sides have the outcomes a and b."""
    side, whole = _lesser_split(a, b)
    if smaller * whole < side * size:
        side, whole = smaller, size
    return Outcome(
        1 + max(a.worst_max, b.worst_max),
        1 + max(a.worst_min, b.worst_min),
        size + a.total_max + b.total_max,
        size + a.total_min + b.total_min,
        side,
        whole,
    )


@inline
def either(a: Outcome, b: Outcome) -> Outcome:
    """Allow the ties of both. Order and repeats make no difference."""
    side, whole = _lesser_split(a, b)
    return Outcome(
        max(a.worst_max, b.worst_max),
        min(a.worst_min, b.worst_min),
        max(a.total_max, b.total_max),
        min(a.total_min, b.total_min),
        side,
        whole,
    )


@inline
def chain(size: int) -> Outcome:
    """Hypotheses ruled out one at a time: the deepest tree there is."""
    total = size * (size + 1) // 2 - 1
    return Outcome(size - 1, size - 1, total, total, 1, size)


@inline
def write_outcome(words: Words, at: int, outcome: Outcome) -> None:
    words[at] = outcome.worst_max << _TOTAL_BITS | outcome.total_max
    words[at + 1] = outcome.worst_min << _TOTAL_BITS | outcome.total_min
    words[at + 2] = outcome.split_side << _SIZE_BITS | outcome.split_size


@inline
def read_outcome(words: Words, at: int) -> Outcome:
    most, least, split = int(words[at]), int(words[at + 1]), int(words[at + 2])
    total, size = (1 << _TOTAL_BITS) - 1, (1 << _SIZE_BITS) - 1
    return Outcome(
        most >> _TOTAL_BITS,
        least >> _TOTAL_BITS,
        most & total,
        least & total,
        split >> _SIZE_BITS,
        split & size,
    )
