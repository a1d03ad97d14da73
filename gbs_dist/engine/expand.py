"""One node of the depth search: settle a version space, or push a frame for its ties."""

from gbs_dist.engine.commuting import keep_overlapping_ties, may_commute
from gbs_dist.engine.frames import CHOOSING, PART, SEARCHING, Aim, Search, depths_at, outcome_at
from gbs_dist.engine.jit import Record, Words, inline, inner
from gbs_dist.engine.memo import COST, LENGTH, find, remember
from gbs_dist.engine.opening import (
    begin_frame,
    charge_shapes,
    compact,
    drop_ties,
    list_ties,
    scan_work,
    value_words,
    worth_compacting,
    worth_labelling,
)
from gbs_dist.engine.outcome import (
    OUTCOME_WORDS,
    Outcome,
    no_ties,
    read_outcome,
    write_outcome,
)
from gbs_dist.engine.shapes import draft_shape
from gbs_dist.engine.small_sets import TINY, is_tiny, shallow_depths, shallow_outcome, tiny_outcome
from gbs_dist.engine.table import (
    Table,
    list_rows,
    padded,
    smaller_sides,
    words_for,
)


@inline
def settle_small(search: Search, table: Table, mask_at: int, size: int) -> tuple[bool, Outcome]:
    """Try to settle a set before any key is made for it."""
    control, smaller = search.control[0], 1
    if size > (2 * TINY if control.small_sets else 1):
        return False, no_ties()
    if size > 3:
        control.work += scan_work(table)
        smaller = smaller_sides(table, mask_at, size, search.sides)
    if _is_level(control, size, smaller):
        outcome = tiny_outcome(size, smaller)
        if control.by_hypothesis:
            set_depths(search, table, mask_at, outcome.worst_max)
        return True, outcome
    if size - smaller > TINY or table.rows > 64:
        return False, no_ties()
    control.work += 8 * scan_work(table)
    if control.by_hypothesis:
        control.work += 8 * scan_work(table)
        shallow_depths(table, table.space[mask_at], smaller, search.sides, search.depths)
    return True, shallow_outcome(table, table.space[mask_at], size, smaller, search.sides)


@inline
def _is_level(control: Record, size: int, smaller: int) -> bool:
    """Whether the best split settles a set. If depths are wanted, all rows must have the same."""
    same_depths = smaller <= 1 or 2 * smaller == size
    return is_tiny(size, smaller) and (same_depths or not control.by_hypothesis)


@inline
def set_depths(search: Search, table: Table, mask_at: int, depth: int) -> None:
    for place in range(list_rows(table.space, mask_at, words_for(table.rows), search.rows)):
        search.depths[table.space[table.at + search.rows[place]]] = depth


@inline
def _recall(search: Search, table: Table, order: Words, size: int, found: int) -> Outcome:
    log = search.memo.log
    if search.control[0].by_hypothesis:
        for place in range(size):
            row = table.space[table.at + order[place]]
            search.depths[row] = log[depths_at(log, found) + place]
    return read_outcome(log, outcome_at(log, found))


@inner
def remember_set(search: Search, frame: Record, outcome: Outcome, cost: int) -> None:
    """Finish the entry keyed by the frame's rows. Their depths are in `search.depths`."""
    space, at = search.space, frame.set_entry_at
    space[at + COST] = cost
    write_outcome(space, outcome_at(space, at), outcome)
    if search.control[0].by_hypothesis:
        for place in range(
            list_rows(space, frame.mask_at, words_for(frame.table_rows), search.rows)
        ):
            row = space[frame.table_at + search.rows[place]]
            space[depths_at(space, at) + place] = search.depths[row]
    remember(search.memo, space, at)


@inline
def _push(search: Search, frame: Record, table: Table, order: Words) -> None:
    """Start the frame's entry from no ties. `order` lists the table's rows in its key's order."""
    space, control, size = search.space, search.control[0], frame.size
    write_outcome(space, outcome_at(space, frame.entry_at), no_ties())
    frame.first_side_at = frame.ties_at + frame.ties
    frame.members_at = frame.end = frame.first_side_at + OUTCOME_WORDS
    if control.by_hypothesis:
        frame.orbits_at = frame.members_at + size if frame.dropped_ties else -1
        frame.end += 2 * size
        for place in range(size):
            space[depths_at(space, frame.entry_at) + place] = 0
            space[frame.members_at + place] = space[table.at + order[place]]
            if frame.dropped_ties:
                orbit = search.labelling.row_orbits[order[place]]
                space[frame.orbits_at + place] = space[table.at + orbit]
    control.height += 1


@inner
def expand(
    search: Search, table: Table, mask_at: int, size: int, role: int
) -> tuple[bool, Outcome]:
    """Settle the set at `mask_at`, or push a frame for it. The space past its mask is free.

    Only a set that is being searched can be settled. A part keeps its table and all its ties, for
    the caller to narrow.
    """
    space, control, memo = search.space, search.control[0], search.memo
    frame = begin_frame(search, table, mask_at, size, role)
    at = frame.set_entry_at
    whole, leftmost = role == SEARCHING, role == CHOOSING and control.aim == Aim.LEFTMOST.value
    found = find(memo, space, at) if whole and control.memo else -1
    if found >= 0:
        return True, _recall(search, table, search.rows, size, found)

    label = role != PART and not leftmost and worth_labelling(search, frame)
    if label or (role != PART and control.compaction and worth_compacting(table, size)):
        table = compact(search, frame, table)
    control.work += 30 + 2 * scan_work(table)
    frame.smaller = smaller = smaller_sides(table, frame.mask_at, size, search.sides)
    if whole and control.small_sets and _is_level(control, size, smaller):
        outcome = tiny_outcome(size, smaller)
        if control.by_hypothesis:
            set_depths(search, table, frame.mask_at, outcome.worst_max)
        if control.memo:
            remember_set(search, frame, outcome, control.work - frame.started)
        return True, outcome

    symmetric, order = False, search.rows
    only_one = leftmost or (role == CHOOSING and is_tiny(size, smaller))
    if label and not only_one:
        frame.entry_at = at = padded(frame.end)
        symmetric = draft_shape(table, search.labelling, space, at, value_words(control, size))
        frame.end, order = at + space[at + LENGTH], search.labelling.row_order
        found = find(memo, space, at) if whole else -1
        charge_shapes(search, size, memo.log[found + COST] if found >= 0 else 0)
        if found >= 0:
            outcome = _recall(search, table, order, size, found)
            if control.memo:
                remember_set(search, frame, outcome, control.work - frame.started)
            return True, outcome

    frame.ties_at = frame.end
    frame.ties = list_ties(search, frame, table, smaller, frame.end, only_one)
    commutes = control.commuting and role != PART and not control.by_hypothesis
    if commutes and may_commute(size, smaller, frame.ties):
        control.work += 4 * frame.ties * (smaller + words_for(table.rows))
        frame.ties = keep_overlapping_ties(
            table,
            frame.mask_at,
            size,
            smaller,
            frame.ties_at,
            frame.ties,
            search.sides,
            search.labelling.colouring.sums,
        )
    if symmetric and control.orbits and frame.ties > 1:
        drop_ties(search, frame, table)
    _push(search, frame, table, order)
    return False, no_ties()
