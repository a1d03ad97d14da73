"""Bounds on the worst or total depth of a set that has not been searched, under plain rules."""

from gbs_dist.engine.jit import inline
from gbs_dist.engine.table import bit_length


@inline
def perfect_cost(is_total: bool, size: int) -> int:
    depth = bit_length(size - 1)
    return size * (depth + 1) - (1 << depth) if is_total else depth


@inline
def least_cost(is_total: bool, size: int, smaller: int) -> int:
    """Of any tree whose tests split off at most `smaller` rows: it does so, until it can halve."""
    if size <= 2 * smaller:
        return perfect_cost(is_total, size)
    peels = (size - smaller - 1) // smaller
    rest = perfect_cost(is_total, size - peels * smaller)
    if not is_total:
        return peels + rest
    return (
        rest + peels * (size + perfect_cost(is_total, smaller)) - smaller * peels * (peels - 1) // 2
    )


@inline
def most_cost(is_total: bool, size: int) -> int:
    """Of a chain."""
    return size * (size + 1) // 2 - 1 if is_total else size - 1
