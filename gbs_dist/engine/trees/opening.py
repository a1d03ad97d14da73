"""Opening a set: look it up by its rows and by its shape, or else push a frame for its options."""

from typing import Any

from gbs_dist.engine import memo
from gbs_dist.engine.jit import Record, inline, inner
from gbs_dist.engine.memo import COST, KEY, LENGTH, TAG_BITS, find, seal
from gbs_dist.engine.symmetry.shapes import draft_shape, drop_symmetric_ties
from gbs_dist.engine.table import (
    Table,
    bit_length,
    full_word,
    list_rows,
    padded,
    table_size,
    words_for,
)
from gbs_dist.engine.trees.small_sets import TINY
from gbs_dist.engine.trees.state import (
    BETWEEN,
    LIMIT,
    PART_WORDS,
    PARTIAL,
    ROOM,
    SEARCHING,
    SIDE,
    SIZE,
    VALUE,
    WEIGHT,
    WHOLE,
    State,
    part_at,
    table_of,
)

# numba picks the methods of each by its class, which is more than a type checker can follow.
Rules = Any  # as in plain_rules.py and general_rules.py
Values = Any  # as in extremes.py and window.py

_ROW_BITS = 21  # three row numbers fit in a word
_LEAST_SHAPE = 8
_SMALL_TABLE = 1 << 18
_TRIAL_SHARE = 128  # each size may spend this fraction of all work on shapes that do not pay


@inline
def room_needed(size: int, tests: int) -> int:
    """The most space that opening a set can take."""
    return 6 * table_size(size, tests) + 12 * size + 256


@inline
def write_part(state: State, rules: Rules, frame: Record, part: int) -> None:
    """Write the mask of one of the frame's parts at its end."""
    space, table = state.space, table_of(state.space, frame)
    side = space[part_at(frame, part) + SIDE]
    for word in range(words_for(table.rows)):
        if side == WHOLE:
            space[frame.end + word] = space[frame.mask_at + word]
        else:
            space[frame.end + word] = rules.side_word(table, side, frame.mask_at, word)


@inline
def _repack_work(table: Table, size: int) -> int:
    return table.tests * (size // 24 + 3)


@inline
def draft_set(state: State, table: Table, size: int, at: int, tag: int, value_words: int) -> None:
    """Key an entry by the problem's rows: a list of them or a mask, whichever is shorter."""
    space, control = state.space, state.control[0]
    listed = (size + 2) // 3
    length = min(listed, control.root_words)
    space[at + KEY] = tag << TAG_BITS | size
    for word in range(length):
        space[at + KEY + 1 + word] = 0
    for place in range(size):
        row = space[table.at + state.rows[place]]
        if listed < control.root_words:
            word = at + KEY + 1 + place // 3
            space[word] = space[word] << _ROW_BITS | row
        else:
            space[at + KEY + 1 + (row >> 6)] |= 1 << (row & 63)
    seal(space, at, 1 + length, value_words)
    control.work += 40 + size


@inline
def _begin_frame(state: State, values: Values, below: Record, role: int) -> Record:
    """Fill in the next frame, with a draft entry keyed by its rows. `state.rows` lists them."""
    space, control, record = state.space, state.control[0], part_at(below, below.part)
    frame, table = state.frames[control.height], table_of(space, below)
    frame.table_at, frame.table_rows, frame.table_tests = table.at, table.rows, table.tests
    frame.mask_at, frame.size, frame.weight = (
        below.end,
        space[record + SIZE],
        space[record + WEIGHT],
    )
    frame.limit, frame.room, frame.value_at = (
        space[record + LIMIT],
        space[record + ROOM],
        record + VALUE,
    )
    frame.role, frame.phase, frame.started = role, BETWEEN, control.work
    frame.option = frame.best_option = frame.dropped_options = frame.deep_part = 0
    frame.shapes_started = control.shape_work
    values.write(space, frame.value_at, values.fresh(values.read(space, frame.value_at)))
    list_rows(space, frame.mask_at, words_for(table.rows), state.rows)
    frame.entry_at = frame.set_entry_at = at = frame.mask_at + words_for(table.rows)
    draft_set(state, table, frame.size, at, values.tag(frame), values.words(frame.size))
    frame.end = at + space[at + LENGTH]
    return frame


@inline
def _compact(state: State, rules: Rules, frame: Record, table: Table) -> Table:
    """Give the frame a table of its own, and a mask of all its rows."""
    space, size = state.space, frame.size
    into = Table(space, padded(frame.end), size, table.tests)
    tests = rules.repack(state, frame, table, into)
    state.control[0].work += _repack_work(table, size)
    frame.table_at, frame.table_rows, frame.table_tests = into.at, size, tests
    frame.mask_at = into.at + table_size(size, tests)
    frame.end = frame.mask_at + words_for(size)
    for word in range(words_for(size)):
        space[frame.mask_at + word] = full_word(size, word)
    for row in range(size):
        state.rows[row] = row
    return Table(space, into.at, size, tests)


@inline
def _worth_compacting(table: Table, size: int) -> bool:
    if table.rows > 64:
        return 4 * words_for(size) <= 3 * words_for(table.rows)
    return size > 2 * TINY and 3 * size <= table.rows


@inline
def _worth_a_shape(state: State, frame: Record) -> bool:
    control = state.control[0]
    # A large table may fill the room for keys, but must leave some to the small ones below it.
    room = control.shape_room - (control.shape_room >> 3) * (
        table_size(frame.size, frame.table_tests) > _SMALL_TABLE
    )
    if not control.shapes or frame.end > room:
        return False
    if not control.paying_shapes:
        return True
    # What paid among larger sets is worth a try among smaller ones.
    size_class = bit_length(frame.size)
    credit = state.shape_credit[size_class] + max(0, state.shape_credit[size_class + 1]) // 16
    # The whole problem's symmetries save most, even if they did not pay in an earlier, easy search.
    is_due = frame.size == len(state.depths) or credit + control.work // _TRIAL_SHARE >= 0
    return bool(frame.size >= _LEAST_SHAPE and is_due)


@inline
def _charge_shapes(state: State, size: int, saved: int) -> None:
    """Count the work that has gone on shapes since the last call, and what it has saved."""
    spent = state.labelling.colouring.work[0]
    state.labelling.colouring.work[0] = 0
    state.control[0].work += spent
    state.control[0].shape_work += spent
    state.shape_credit[bit_length(size)] += saved - spent


@inner
def _remember(state: State, values: Values, frame: Record, at: int, cost: int) -> None:
    """Put the frame's value into the memo, under the key that is drafted at that place."""
    state.space[at + COST] = cost
    values.fill_entry(state, frame, at)
    values.remember(state.memo, state.space, at)


@inner
def open_set(state: State, rules: Rules, values: Values, below: Record, role: int) -> None:
    """Answer the current part of the frame below, or push a frame for it.

    The part's mask lies at the end of that frame, and the space past it is free.
    """
    space, control = state.space, state.control[0]
    frame = _begin_frame(state, values, below, role)
    table, size, order = table_of(space, frame), frame.size, state.rows
    found = find(state.memo, space, frame.entry_at) if role == SEARCHING and control.memo else -1
    if found >= 0 and values.recall(state, frame, order, found):
        return

    # A partial frame keeps the table below, in which its options were given.
    by_shape = role != PARTIAL and values.compares_options(role) and _worth_a_shape(state, frame)
    if by_shape or (role != PARTIAL and control.compaction and _worth_compacting(table, size)):
        table = _compact(state, rules, frame, table)
    frame.smaller = rules.scan(state, table, frame.mask_at, size)
    control.work += 30 + rules.scan_work(table)
    answered = role == SEARCHING and values.settle_scanned(state, rules, frame)
    symmetric = False
    if by_shape and not answered:
        frame.entry_at = at = padded(frame.end)
        symmetric = draft_shape(
            rules.keys, table, state.labelling, space, at, values.tag(frame), values.words(size)
        )
        frame.end, order = at + space[at + LENGTH], state.labelling.row_order
        found = find(state.memo, space, at) if role == SEARCHING else -1
        answered = found >= 0 and values.recall(state, frame, order, found)
        _charge_shapes(state, size, state.memo.log[found + memo.COST] if answered else 0)
    if answered:
        if control.memo:
            _remember(state, values, frame, frame.set_entry_at, control.work - frame.started)
        return

    if role == PARTIAL:
        frame.options_at, frame.options = below.options_at, below.options
    else:
        frame.options_at = frame.end
        frame.options = listed = values.list_options(state, rules, frame)
        if symmetric and control.orbits and listed > 1:
            frame.options = drop_symmetric_ties(
                rules.keys, table, state.labelling, space, frame.entry_at, frame.options_at, listed
            )
            frame.dropped_options = listed - frame.options
            _charge_shapes(state, size, frame.dropped_options * _repack_work(table, size))
        frame.end += frame.options
    frame.parts_at = frame.end
    frame.members_at = frame.end = frame.parts_at + rules.answers * PART_WORDS
    values.begin_frame(state, frame, order)
    control.height += 1


@inline
def close_set(state: State, values: Values, frame: Record) -> None:
    control, cost = state.control[0], state.control[0].work - frame.started
    control.height -= 1
    if frame.role > PARTIAL:
        return
    values.end_frame(state, frame)
    if frame.role == SEARCHING and control.memo:
        _remember(state, values, frame, frame.set_entry_at, cost)
    if frame.role == SEARCHING and frame.entry_at != frame.set_entry_at:
        # Counted in full, the shapes below it would make shapes seem to pay for themselves.
        cost -= (control.shape_work - frame.shapes_started) // 2
        saved_by_orbits = cost * frame.dropped_options // max(1, frame.options)
        state.shape_credit[bit_length(frame.size)] += saved_by_orbits
        _remember(state, values, frame, frame.entry_at, cost)
