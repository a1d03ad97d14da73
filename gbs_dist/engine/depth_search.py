"""The depth search: a loop over an explicit stack, which stops when its budget is spent."""

from gbs_dist.engine.expand import expand, remember_set, settle_small
from gbs_dist.engine.frames import (
    CHOOSING,
    DESCENDING,
    FINISHED,
    SEARCHING,
    Aim,
    Search,
    depths_at,
    level_orbits,
    outcome_at,
    table_of,
)
from gbs_dist.engine.jit import Record, inline, kernel
from gbs_dist.engine.memo import COST, remember
from gbs_dist.engine.opening import next_side, reason_to_stop, shape_cost
from gbs_dist.engine.outcome import Outcome, ask, either, no_ties, read_outcome, write_outcome
from gbs_dist.engine.table import list_rows, test_number, words_for


@inline
def _serves_better(aim: int, a: Outcome, b: Outcome) -> bool:
    if aim == Aim.WORST_MAX.value:
        return a.worst_max > b.worst_max
    if aim == Aim.WORST_MIN.value:
        return a.worst_min < b.worst_min
    if aim == Aim.TOTAL_MAX.value:
        return a.total_max > b.total_max
    if aim == Aim.TOTAL_MIN.value:
        return a.total_min < b.total_min
    return a.split_side * b.split_size < b.split_side * a.split_size


@inline
def _emit(search: Search, token: int) -> None:
    search.tree[search.control[0].traced] = token
    search.control[0].traced += 1


@inline
def _descend(search: Search, frame: Record) -> None:
    """Keep only the chosen tie, and start on its sides again, now to trace them."""
    space = search.space
    space[frame.ties_at] = test = space[frame.ties_at + (frame.best_tie if frame.ties > 1 else 0)]
    frame.role, frame.ties, frame.step = DESCENDING, 1, 0
    _emit(search, test_number(table_of(space, frame), test))


@inline
def _absorb(search: Search, frame: Record, outcome: Outcome) -> None:
    """Take in the outcome of the frame's current side."""
    space = search.space
    frame.step += 1
    if frame.step & 1:
        write_outcome(space, frame.first_side_at, outcome)
        return
    at = outcome_at(space, frame.entry_at)
    tie = ask(frame.size, frame.smaller, read_outcome(space, frame.first_side_at), outcome)
    if frame.role == CHOOSING and _serves_better(
        search.control[0].aim, tie, read_outcome(space, at)
    ):
        frame.best_tie = (frame.step >> 1) - 1
    write_outcome(space, at, either(read_outcome(space, at), tie))
    if search.control[0].by_hypothesis:
        at = depths_at(space, frame.entry_at)
        for place in range(frame.size):
            depth = 1 + search.depths[space[frame.members_at + place]]
            space[at + place] = max(space[at + place], depth)


@inline
def _pop(search: Search, frame: Record) -> Outcome:
    space, control, size = search.space, search.control[0], frame.size
    outcome, cost = (
        read_outcome(space, outcome_at(space, frame.entry_at)),
        control.work - frame.started,
    )
    if control.by_hypothesis:
        at = depths_at(space, frame.entry_at)
        if frame.orbits_at >= 0:
            orbits = space[frame.orbits_at : frame.orbits_at + size]
            level_orbits(space[at : at + size], orbits, search.depths)
        for place in range(size):
            search.depths[space[frame.members_at + place]] = space[at + place]
    if frame.role == SEARCHING and control.memo:
        remember_set(search, frame, outcome, cost)
    if frame.role == SEARCHING and frame.entry_at != frame.set_entry_at:
        space[frame.entry_at + COST] = shape_cost(search, frame)
        remember(search.memo, space, frame.entry_at)
    control.height -= 1
    return outcome


@kernel
def advance(search: Search, nodes: int, work: int, role: int) -> int:
    """Search on, for at most that many nodes and about that much work.

    The bottom frame has the shard as its one side. New frames take the given role, except below
    a frame that descends.
    """
    control = search.control[0]
    last_node, last_work = control.nodes + nodes, control.work + work
    while search.frames[0].step == 0:
        frame = search.frames[control.height - 1]
        if frame.role == CHOOSING and (frame.ties == 1 or frame.step == 2 * frame.ties):
            _descend(search, frame)
        if frame.ties and frame.step == 2 * frame.ties:
            outcome = _pop(search, frame)
            _absorb(search, search.frames[control.height - 1], outcome)
            continue
        stop = reason_to_stop(search, frame, last_node, last_work)
        if stop:
            return stop
        control.nodes += 1
        control.work += 8
        table, size = table_of(search.space, frame), next_side(search, frame)
        child = CHOOSING if frame.role == DESCENDING else role
        settled, outcome = False, no_ties()
        if child == SEARCHING or size == 1:
            settled, outcome = settle_small(search, table, frame.end, size)
        if not settled:
            settled, outcome = expand(search, table, frame.end, size, child)
        elif child == CHOOSING:
            list_rows(table.space, frame.end, words_for(table.rows), search.rows)
            _emit(search, ~table.space[table.at + search.rows[0]])
        if settled:
            _absorb(search, frame, outcome)
    return FINISHED
