"""The least worst or total depth over all trees, by branch and bound on the depth search's stack.

A set is asked whether it costs less than a limit, and answers with bounds. For the worst depth,
any tree below the limit will do; for the total, the answer is then exact. The memo keeps bounds.
Tests are tried from the most even down, and both sides are bounded before either is searched.

A test that splits off one row is never needed while a better one exists: asking the next test
first leaves no row deeper than the deepest was, and does not raise the total. So chains, and the
other sets that GBS settles by their best split, are optimal as they are.
"""

from gbs_dist.engine.frames import (
    FINISHED,
    PART,
    SEARCHING,
    Search,
    outcome_at,
    table_of,
)
from gbs_dist.engine.jit import Record, inline, inner, kernel
from gbs_dist.engine.memo import COST, LENGTH, find, remember, toggle_tag
from gbs_dist.engine.opening import (
    begin_frame,
    charge_shapes,
    compact,
    drop_ties,
    list_ties,
    next_side,
    reason_to_stop,
    scan_work,
    shape_cost,
    value_words,
    worth_compacting,
    worth_labelling,
)
from gbs_dist.engine.shapes import draft_shape
from gbs_dist.engine.small_sets import is_tiny
from gbs_dist.engine.table import Table, bit_length, padded, smaller_sides, words_for

WORST, TOTAL = 1, 2  # the kinds of cost, which are also their tags in the memo
NO_TREE = 1 << 50
_PUSHED = -1
_LEAST_SHAPE = 10


@inline
def _perfect(kind: int, size: int) -> int:
    depth = bit_length(size - 1)
    return size * (depth + 1) - (1 << depth) if kind == TOTAL else depth


@inline
def least_cost(kind: int, size: int, smaller: int) -> int:
    """Of any tree whose tests split off at most `smaller` rows: it does so, until it can halve."""
    side = max(1, smaller)
    peels = max(0, (size - side - 1) // side)
    rest = _perfect(kind, size - peels * side)
    if kind == WORST:
        return peels + rest
    return rest + peels * (size + _perfect(kind, side)) - side * peels * (peels - 1) // 2


@inline
def combine(kind: int, size: int, a: int, b: int) -> int:
    return size + a + b if kind == TOTAL else 1 + max(a, b)


@inline
def limit_of_side(kind: int, size: int, limit: int, other: int) -> int:
    """What one side must stay below, for the set to stay below `limit`."""
    return limit - size - other if kind == TOTAL else limit - 1


@inline
def is_answered(kind: int, lower: int, upper: int, limit: int) -> bool:
    return lower >= min(limit, upper) or (kind == WORST and upper < limit)


@inline
def _scan(search: Search, table: Table, mask_at: int, size: int, kind: int) -> tuple[int, bool]:
    """A lower bound from the set's best split, and whether that is its cost."""
    smaller = 1
    if size > 3:
        search.control[0].work += scan_work(table)
        smaller = smaller_sides(table, mask_at, size, search.sides)
    return least_cost(kind, size, smaller), is_tiny(size, smaller)


@inline
def _recall(search: Search, frame: Record, at: int, kind: int) -> int:
    """Narrow the frame's bounds by the entry for a draft. Return the work that it stands for."""
    toggle_tag(search.space, at, kind)
    found, log = find(search.memo, search.space, at), search.memo.log
    toggle_tag(search.space, at, kind)
    if found < 0:
        return 0
    frame.lower = max(frame.lower, log[outcome_at(log, found)])
    if frame.role != PART:  # which must find the test that attains it
        frame.upper = min(frame.upper, log[outcome_at(log, found) + 1])
    return int(log[found + COST])


@inner
def _record(search: Search, frame: Record, at: int, kind: int, cost: int) -> None:
    space, log = search.space, search.memo.log
    toggle_tag(space, at, kind)
    found = find(search.memo, space, at)
    if found >= 0:
        value = outcome_at(log, found)
        log[value], log[value + 1] = max(log[value], frame.lower), min(log[value + 1], frame.upper)
        log[found + COST] += cost
    else:
        value = outcome_at(space, at)
        space[at + COST], space[value], space[value + 1] = cost, frame.lower, frame.upper
        remember(search.memo, space, at)


@inline
def _list_options(search: Search, frame: Record, table: Table, kind: int) -> None:
    """The tests that could beat the limit by their sizes alone, most even first."""
    size, best = frame.size, frame.smaller
    frame.ties_at, frame.ties, frame.floor = frame.end, 0, NO_TREE
    for side in range(best, 1, -1):
        bound = combine(
            kind, size, least_cost(kind, side, best), least_cost(kind, size - side, best)
        )
        if bound >= min(frame.limit, frame.upper):
            frame.floor = bound
            break
        search.control[0].work += 10 + table.tests // 16
        frame.ties += list_ties(search, frame, table, side, frame.end + frame.ties, False)


@inner
def _open(
    search: Search,
    table: Table,
    mask_at: int,
    size: int,
    limit: int,
    lower: int,
    kind: int,
    role: int,
) -> tuple[int, int]:
    """Bounds that answer the limit, or _PUSHED. The role PART always gets a frame."""
    space, control = search.space, search.control[0]
    frame = begin_frame(search, table, mask_at, size, role)
    frame.limit, frame.lower, frame.upper, frame.best_tie = limit, lower, NO_TREE, -1
    if control.memo:
        _recall(search, frame, frame.entry_at, kind)
    if role != PART and is_answered(kind, frame.lower, frame.upper, limit):
        return frame.lower, frame.upper
    label, symmetric = size >= _LEAST_SHAPE and worth_labelling(search, frame), False
    if label or (control.compaction and worth_compacting(table, size)):
        table = compact(search, frame, table)
    if label:
        frame.entry_at = at = padded(frame.end)
        symmetric = draft_shape(table, search.labelling, space, at, value_words(control, size))
        frame.end = at + space[at + LENGTH]
        saved = _recall(search, frame, at, kind)
        answered = role != PART and is_answered(kind, frame.lower, frame.upper, limit)
        charge_shapes(search, size, saved if answered else 0)
        if answered:
            if control.memo:
                _record(search, frame, frame.set_entry_at, kind, control.work - frame.started)
            return frame.lower, frame.upper
    control.work += 30 + scan_work(table)
    frame.smaller = smaller_sides(table, frame.mask_at, size, search.sides)
    _list_options(search, frame, table, kind)
    if symmetric and control.orbits and frame.ties > 1:
        drop_ties(search, frame, table)
    frame.end = frame.ties_at + frame.ties
    control.height += 1
    return _PUSHED, 0


@inline
def _pop(search: Search, frame: Record, kind: int) -> None:
    control = search.control[0]
    if frame.step == 2 * frame.ties:
        frame.lower = max(frame.lower, min(frame.floor, frame.upper))
    if control.memo:
        _record(search, frame, frame.set_entry_at, kind, control.work - frame.started)
    if frame.entry_at != frame.set_entry_at:
        _record(search, frame, frame.entry_at, kind, shape_cost(search, frame))
    control.height -= 1


@inline
def _absorb(frame: Record, kind: int, lower: int, upper: int) -> None:
    """Take in the bounds of the current side. The bottom frame just keeps them."""
    target = min(frame.limit, frame.upper)
    if frame.ties == 0:
        frame.lower, frame.upper, frame.step = lower, upper, 1
    elif frame.step & 1 == 0:
        frame.first_lower, frame.first_upper = lower, upper
        bound = combine(kind, frame.size, lower, frame.second_lower)
        frame.floor = min(frame.floor, bound if bound >= target else NO_TREE)
        frame.step += 2 if bound >= target else 1
    else:
        frame.floor = min(frame.floor, combine(kind, frame.size, frame.first_lower, lower))
        cost = combine(kind, frame.size, frame.first_upper, upper)
        if cost < target:
            frame.upper, frame.best_tie = cost, frame.step >> 1
        frame.step += 1


@inline
def _other_side(table: Table, frame: Record) -> None:
    for word in range(words_for(table.rows)):
        table.space[frame.end + word] ^= table.space[frame.mask_at + word]


@kernel
def optimise(search: Search, nodes: int, work: int, kind: int) -> int:
    """Search on, within the budgets. The bottom frame holds the limit, and its side's role."""
    control = search.control[0]
    last_node, last_work = control.nodes + nodes, control.work + work
    while search.frames[0].step == 0:
        frame = search.frames[control.height - 1]
        at_bottom, ended = control.height == 1, frame.step == 2 * frame.ties
        if not at_bottom and (ended or is_answered(kind, frame.lower, frame.upper, frame.limit)):
            _pop(search, frame, kind)
            _absorb(search.frames[control.height - 1], kind, frame.lower, frame.upper)
            continue
        stop = reason_to_stop(search, frame, last_node, last_work)
        if stop:
            return stop
        control.nodes += 1
        control.work += 12
        table, size = table_of(search.space, frame), next_side(search, frame)
        limit, role, second = frame.limit, frame.role, frame.step & 1
        if not at_bottom:
            # The smaller side goes first: it is quick, and leaves a tighter limit for the other.
            if 2 * size < frame.size if second else 2 * size > frame.size:
                _other_side(table, frame)
                size = frame.size - size
            if not second:
                _other_side(table, frame)
                frame.second_lower, _ = _scan(search, table, frame.end, frame.size - size, kind)
                _other_side(table, frame)
            other, role = frame.first_upper if second else frame.second_lower, SEARCHING
            limit = limit_of_side(kind, frame.size, min(limit, frame.upper), other)
        lower, exact = _scan(search, table, frame.end, size, kind)
        upper = lower if exact else NO_TREE
        hopeless = not (at_bottom or second) and kind == WORST and frame.second_lower >= limit
        if not (exact or hopeless or lower >= limit):
            lower, upper = _open(search, table, frame.end, size, limit, lower, kind, role)
        if lower != _PUSHED:
            _absorb(frame, kind, lower, upper)
    return FINISHED
