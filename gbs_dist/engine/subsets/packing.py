"""The linear programme that bounds the worst-split search.

Maximise the sum of y over the rows, with 0 <= y <= 1, and at most `cap` on each listed side of a
test. The search adds one constraint or fixes one row at a time, millions of times, on a handful
of constraints: a dual simplex with a dense inverse does that in microseconds.

Nothing here is trusted. Any non-negative weights on the constraints give a valid bound, so
`proves_below` rounds the duals and works the bound out in integers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.jit import Words, inline, inner

Reals = NDArray[np.float64]

SCALE = 1 << 30  # the denominator of goals, and the finest for weights
FREE = -1
_TOLERANCE = 1e-9
_HEAVIEST = 1024.0  # keeps the integer sums within a word


class Packing(NamedTuple):
    """Variables are the rows, then one slack for each constraint."""

    sides: NDArray[np.int8]  # constraint × row
    fixed: NDArray[np.int8]  # by row: FREE, 0 or 1
    inverse: Reals
    basis: Words
    gain: Reals  # reduced costs
    value: Reals  # of a variable outside the basis; 0 for one inside
    way: Reals  # +1 or -1, the way that such a variable may move; else 0
    room: Reals  # by constraint: the cap, less what the variables outside the basis take
    basic_value: Reals
    pivot_row: Reals
    pivot_column: Reals
    heap: Words
    ratios: Reals
    weights: Words  # the duals, rounded to whole numbers by `proves_below`
    covered: Words


def new_packing(rows: int, constraints: int) -> Packing:
    per_variable, per_constraint = np.empty((5, rows + constraints)), np.empty((3, constraints))
    return Packing(
        sides=np.empty((constraints, rows), np.int8),
        fixed=np.full(rows, FREE, np.int8),
        inverse=np.empty((constraints, constraints)),
        basis=np.empty(constraints, np.int64),
        gain=per_variable[0],
        value=per_variable[1],
        way=per_variable[2],
        room=per_constraint[0],
        basic_value=per_constraint[1],
        pivot_row=per_variable[3],
        pivot_column=per_constraint[2],
        heap=np.empty(rows + constraints, np.int64),
        ratios=per_variable[4],
        weights=np.empty(constraints, np.int64),
        covered=np.empty(rows, np.int64),
    )


@inline
def with_free_rows(lp: Packing, rows: int) -> Packing:
    """The same memory, for a programme with fewer rows, none of them fixed."""
    for row in range(rows):
        lp.fixed[row] = FREE
    return Packing(lp.sides, lp.fixed[:rows], *lp[2:])


@inner
def reset(lp: Packing) -> None:
    """No constraints: every row that may be chosen is."""
    for row in range(len(lp.fixed)):
        # Unequal costs keep the simplex from stalling among equal ratios.
        lp.gain[row] = 1 + 1e-7 * (row * 0.6180339887498949 % 1)
        lp.value[row] = lp.fixed[row] != 0
        lp.way[row] = -1 if lp.fixed[row] == FREE else 0


@inner
def add_constraint(lp: Packing, count: int, cap: float) -> None:
    """Add `sides[count]` to the `count` constraints in force."""
    rows, taken = len(lp.fixed), 0.0
    for row in range(rows):
        taken += lp.sides[count, row] * lp.value[row]
    for other in range(count):
        lp.inverse[count, other] = lp.inverse[other, count] = 0
    for place in range(count):
        if lp.basis[place] < rows and lp.sides[count, lp.basis[place]]:
            for other in range(count):
                lp.inverse[count, other] -= lp.inverse[place, other]
    lp.inverse[count, count], lp.room[count], lp.basis[count] = 1, cap - taken, rows + count
    lp.gain[rows + count] = lp.value[rows + count] = lp.way[rows + count] = 0


@inline
def _move(lp: Packing, count: int, variable: int, value: float) -> None:
    if variable < len(lp.fixed):
        for constraint in range(count):
            lp.room[constraint] -= lp.sides[constraint, variable] * (value - lp.value[variable])
    lp.value[variable] = value


@inner
def fix_row(lp: Packing, count: int, row: int, value: int) -> None:
    lp.fixed[row] = value
    if lp.way[row]:
        _move(lp, count, row, float(value))
        lp.way[row] = 0


@inline
def _limits(lp: Packing, variable: int) -> tuple[float, float]:
    if variable >= len(lp.fixed):
        return 0.0, np.inf
    return 1.0 * (lp.fixed[variable] == 1), 1.0 * (lp.fixed[variable] != 0)


@inline
def _leaving(lp: Packing, count: int) -> tuple[int, float, float]:
    """The place in the basis that is most out of bounds, by how much, and the sum of y."""
    rows, total, worst, excess, best = len(lp.fixed), 0.0, -1, 0.0, 0.0
    for row in range(rows):
        total += lp.value[row]
    for place in range(count):
        value, norm = 0.0, _TOLERANCE
        for other in range(count):
            value += lp.inverse[place, other] * lp.room[other]
            norm += lp.inverse[place, other] * lp.inverse[place, other]
        lp.basic_value[place] = value
        total += value if lp.basis[place] < rows else 0
        lower, upper = _limits(lp, lp.basis[place])
        beyond = value - min(max(value, lower), upper)
        if abs(beyond) > 100 * _TOLERANCE and beyond * beyond > best * norm:
            worst, excess, best = place, beyond, beyond * beyond / norm
    return worst, excess, total


@inline
def _sift(heap: Words, ratios: Reals, size: int, at: int) -> None:
    variable, ratio = heap[at], ratios[at]
    while 2 * at + 1 < size:
        child = 2 * at + 1
        child += child + 1 < size and ratios[child + 1] < ratios[child]
        if ratios[child] >= ratio:
            break
        heap[at], ratios[at], at = heap[child], ratios[child], child
    heap[at], ratios[at] = variable, ratio


@inline
def _entering(lp: Packing, count: int, place: int, excess: float) -> int:
    """The ratio test. Rows that cannot take up the whole excess flip to their other bound."""
    rows, size, sign = len(lp.fixed), 0, 1.0 if excess > 0 else -1.0
    for row in range(rows):
        lp.pivot_row[row] = 0
    for constraint in range(count):
        lp.pivot_row[rows + constraint] = factor = lp.inverse[place, constraint]
        if abs(factor) > _TOLERANCE:
            for row in range(rows):
                lp.pivot_row[row] += factor * lp.sides[constraint, row]
    for variable in range(rows + count):
        lp.heap[size] = variable
        size += sign * lp.pivot_row[variable] * lp.way[variable] > 100 * _TOLERANCE
    for at in range(size):
        lp.ratios[at] = abs(lp.gain[lp.heap[at]] / lp.pivot_row[lp.heap[at]])
    for at in range(size // 2 - 1, -1, -1):
        _sift(lp.heap, lp.ratios, size, at)
    excess = abs(excess)
    while size:
        variable = int(lp.heap[0])
        excess -= abs(lp.pivot_row[variable])
        size -= 1
        if variable >= rows or excess <= _TOLERANCE or size == 0:
            return variable
        _move(lp, count, variable, 1 - lp.value[variable])
        lp.way[variable] = -lp.way[variable]
        lp.heap[0], lp.ratios[0] = lp.heap[size], lp.ratios[size]
        _sift(lp.heap, lp.ratios, size, 0)
    return -1


@inline
def _pivot(lp: Packing, count: int, place: int, entering: int, above: bool) -> None:
    rows, leaving = len(lp.fixed), lp.basis[place]
    step = lp.gain[entering] / lp.pivot_row[entering]
    for variable in range(rows + count):
        lp.gain[variable] -= step * lp.pivot_row[variable]
    for other in range(count):
        entry = lp.inverse[other, entering - rows] if entering >= rows else 0.0
        for constraint in range(count if entering < rows else 0):
            entry += lp.inverse[other, constraint] * lp.sides[constraint, entering]
        lp.pivot_column[other] = entry
    for constraint in range(count):
        lp.inverse[place, constraint] /= lp.pivot_column[place]
    for other in range(count):
        factor = lp.pivot_column[other]
        if other != place and factor != 0:
            for constraint in range(count):
                lp.inverse[other, constraint] -= factor * lp.inverse[place, constraint]
    lower, upper = _limits(lp, leaving)
    _move(lp, count, entering, 0.0)
    _move(lp, count, leaving, upper if above else lower)
    lp.way[entering], lp.way[leaving] = 0, 0 if lower == upper else -1 if above else 1
    lp.basis[place] = entering


@inner
def solve(lp: Packing, count: int, goal: float) -> tuple[float, int]:
    """Pivot until the optimum, or a bound below `goal`. Return that value and the pivots made."""
    pivots = 0
    while True:
        place, excess, total = _leaving(lp, count)
        if place < 0 or total < goal - 1e-4 or pivots > 50 + 10 * count:
            return total, pivots
        entering = _entering(lp, count, place, excess)
        if entering < 0:
            return total, pivots
        _pivot(lp, count, place, entering, excess > 0)
        pivots += 1


@inline
def simple_scale(lp: Packing, count: int) -> int:
    """A small common denominator of the duals, which keeps certificates short; else SCALE."""
    for scale in (1, 2, 6, 12, 60, 840):
        fits = True
        for constraint in range(count):
            dual = -lp.gain[len(lp.fixed) + constraint] * scale
            fits &= abs(dual - np.floor(dual + 0.5)) < 1e-3
        if fits:
            return scale
    return SCALE


@inner
def proves_below(lp: Packing, count: int, cap: int, goal: int, scale: int) -> bool:
    """Whether the duals, as multiples of 1 / scale, prove the sum of y below goal / SCALE."""
    rows, bound = len(lp.fixed), 0
    for row in range(rows):
        lp.covered[row] = 0
    for constraint in range(count):
        dual = -lp.gain[rows + constraint]
        weight = int(min(dual, _HEAVIEST) * scale + 0.5) if dual > _TOLERANCE else 0
        lp.weights[constraint] = weight
        bound += weight * cap
        if bound >> 61:
            return False
        if weight:
            for row in range(rows):
                lp.covered[row] += weight * lp.sides[constraint, row]
    for row in range(rows):
        gain = scale - lp.covered[row]
        # Counting a loss as smaller than it is leaves the bound valid, and within a word.
        gain = max(gain, -(1 << 41) if lp.fixed[row] == 1 else 0)
        bound += gain if lp.fixed[row] != 0 else 0
    return bound < goal if scale == SCALE else max(0, min(bound, 1 << 32)) * SCALE < goal * scale


@inline
def saved_size(lp: Packing, count: int) -> int:
    return 3 * (len(lp.fixed) + count) + count * (count + 2)


@inner
def save(lp: Packing, count: int, store: Reals) -> None:
    size = len(lp.fixed) + count
    for variable in range(size):
        store[variable] = lp.gain[variable]
        store[size + variable] = lp.value[variable]
        store[2 * size + variable] = lp.way[variable]
    for place in range(count):
        at = 3 * size + place * (count + 2)
        store[at], store[at + 1] = lp.basis[place], lp.room[place]
        for other in range(count):
            store[at + 2 + other] = lp.inverse[place, other]


@inner
def restore(lp: Packing, count: int, store: Reals) -> None:
    size = len(lp.fixed) + count
    for variable in range(size):
        lp.gain[variable] = store[variable]
        lp.value[variable] = store[size + variable]
        lp.way[variable] = store[2 * size + variable]
    for place in range(count):
        at = 3 * size + place * (count + 2)
        lp.basis[place], lp.room[place] = int(store[at]), store[at + 1]
        for other in range(count):
            lp.inverse[place, other] = store[at + 2 + other]
