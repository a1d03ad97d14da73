"""One node of the depth search: settle a version space, or push a frame for its ties."""

from gbs_dist.engine.commuting import keep_overlapping_ties, may_commute
from gbs_dist.engine.frames import CHOOSING, PART, SEARCHING, Aim, Search, depths_at, outcome_at
from gbs_dist.engine.jit import Record, Words, inline, inner
from gbs_dist.engine.lanes import LANES, lanes_equal, load, lowest_bit, mix
from gbs_dist.engine.memo import COST, KEY, LENGTH, find, remember, seal
from gbs_dist.engine.outcome import (
    OUTCOME_WORDS,
    Outcome,
    no_ties,
    read_outcome,
    write_outcome,
)
from gbs_dist.engine.shapes import draft_shape, drop_symmetric_ties
from gbs_dist.engine.small_sets import TINY, is_tiny, shallow_depths, shallow_outcome, tiny_outcome
from gbs_dist.engine.table import (
    Table,
    answer,
    bit_length,
    clear_slots,
    full_word,
    list_rows,
    padded,
    repack,
    smaller_sides,
    table_size,
    test_at,
    words_for,
)

_ROW_BITS = 21  # three row numbers fit in a word
_LEAST_SHAPE = 8
_SMALL_TABLE = 1 << 18
_TRIAL_SHARE = 128  # each size may spend this fraction of all work on shapes that do not pay


@inline
def room_needed(size: int, tests: int) -> int:
    """The most space that opening a version space can take."""
    return 6 * table_size(size, tests) + 8 * size + 256


@inline
def _scan_work(table: Table) -> int:
    return 4 + (table.tests >> 3) * (1 + words_for(table.rows)) // 4


@inline
def _repack_work(table: Table, size: int) -> int:
    return table.tests * (size // 24 + 3)


@inline
def settle_small(search: Search, table: Table, mask_at: int, size: int) -> tuple[bool, Outcome]:
    """Try to settle a set before any key is made for it."""
    control, smaller = search.control[0], 1
    if size > (2 * TINY if control.small_sets else 1):
        return False, no_ties()
    if size > 3:
        control.work += _scan_work(table)
        smaller = smaller_sides(table, mask_at, size, search.sides)
    if _is_level(control, size, smaller):
        outcome = tiny_outcome(size, smaller)
        if control.by_hypothesis:
            set_depths(search, table, mask_at, outcome.worst_max)
        return True, outcome
    if size - smaller > TINY or table.rows > 64:
        return False, no_ties()
    control.work += 8 * _scan_work(table)
    if control.by_hypothesis:
        control.work += 8 * _scan_work(table)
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
def _value_words(control: Record, size: int) -> int:
    return OUTCOME_WORDS + (size if control.by_hypothesis else 0)


@inline
def _draft_set(search: Search, table: Table, size: int, at: int) -> None:
    """Key an entry by the problem's rows: a list of them or a mask, whichever is shorter."""
    space, control = search.space, search.control[0]
    listed = (size + 2) // 3
    length = min(listed, control.root_words)
    space[at + KEY] = size
    for word in range(length):
        space[at + KEY + 1 + word] = 0
    for place in range(size):
        row = space[table.at + search.rows[place]]
        if listed < control.root_words:
            word = at + KEY + 1 + place // 3
            space[word] = space[word] << _ROW_BITS | row
        else:
            space[at + KEY + 1 + (row >> 6)] |= 1 << (row & 63)
    seal(space, at, 1 + length, _value_words(control, size))
    control.work += 40 + size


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
def _compact(search: Search, frame: Record, table: Table) -> Table:
    """Give the frame a table of its own, and a mask of all its rows."""
    space, size, scratch = search.space, frame.size, search.labelling.colouring
    into = Table(space, padded(frame.end), size, table.tests)
    # A test that splits off one row is only ever asked in a chain, which needs no search.
    least = 2 if frame.role == SEARCHING and search.control[0].small_sets else 1
    tests = repack(table, search.rows, into, least, scratch.hashes, scratch.slots)
    search.control[0].work += _repack_work(table, size)
    frame.table_at, frame.table_rows, frame.table_tests = into.at, size, tests
    frame.mask_at = into.at + table_size(size, tests)
    frame.end = frame.mask_at + words_for(size)
    for word in range(words_for(size)):
        space[frame.mask_at + word] = full_word(size, word)
    for row in range(size):
        search.rows[row] = row
    return Table(space, into.at, size, tests)


@inline
def _worth_compacting(table: Table, size: int) -> bool:
    if table.rows > 64:
        return 4 * words_for(size) <= 3 * words_for(table.rows)
    return size > 2 * TINY and 3 * size <= table.rows


@inline
def _worth_labelling(search: Search, frame: Record) -> bool:
    control = search.control[0]
    # A large table may fill the room for keys, but must leave some to the small ones below it.
    room = control.shape_room - (control.shape_room >> 3) * (
        table_size(frame.size, frame.table_tests) > _SMALL_TABLE
    )
    if not control.shapes or frame.end > room:
        return False
    if not control.thrift:
        return True
    # What paid among larger sets is worth a try among smaller ones.
    size_class = bit_length(frame.size)
    credit = search.shape_credit[size_class] + max(0, search.shape_credit[size_class + 1]) // 16
    return bool(frame.size >= _LEAST_SHAPE and credit + control.work // _TRIAL_SHARE >= 0)


@inline
def _side_word(table: Table, test: int, mask_at: int, word: int, flip: int) -> int:
    bits = table.space[test_at(table, test) + word * LANES]
    return int((bits ^ flip) & table.space[mask_at + word])


@inline
def _list_ties(search: Search, frame: Record, table: Table, only_one: bool) -> None:
    """List the most even tests, but only the leftmost of those that split the set alike."""
    scratch = search.labelling.colouring
    space, hashes, slots = search.space, scratch.hashes, scratch.slots
    at, found, words, first = frame.end, 0, words_for(table.rows), search.rows[0]
    for block in range(0, table.tests, LANES):
        lanes = lanes_equal(load(search.sides, block), frame.smaller)
        while lanes:
            space[at + found] = block + lowest_bit(lanes)
            lanes &= lanes - 1
            found += 1
        if found and only_one:
            found = 1
            break
    wrap, kept = clear_slots(slots, found), 0
    for tie in range(found):
        test, digest = space[at + tie], 0
        flip = -answer(table, test, first)
        for word in range(words):
            digest = mix(digest ^ _side_word(table, test, frame.mask_at, word, flip))
        slot = digest & wrap
        while slots[slot] >= 0:
            other, same = space[at + slots[slot]], hashes[slots[slot]] == digest
            other_flip = -answer(table, other, first)
            for word in range(words if same else 0):
                mine = _side_word(table, test, frame.mask_at, word, flip)
                same &= mine == _side_word(table, other, frame.mask_at, word, other_flip)
            if same:
                break
            slot = (slot + 1) & wrap
        if slots[slot] < 0:
            slots[slot], hashes[kept], space[at + kept] = kept, digest, test
            kept += 1
    frame.ties_at, frame.ties = at, kept


@inline
def _charge_shapes(search: Search, size: int, saved: int) -> None:
    spent = search.labelling.colouring.work[0]
    search.labelling.colouring.work[0] = 0
    search.control[0].work += spent
    search.control[0].shape_work += spent
    search.shape_credit[bit_length(size)] += saved - spent


@inline
def _drop_ties(search: Search, frame: Record, table: Table) -> None:
    space, ties = search.space, frame.ties
    frame.ties = drop_symmetric_ties(
        table, search.labelling, space, frame.entry_at, frame.ties_at, ties
    )
    frame.dropped_ties = ties - frame.ties
    _charge_shapes(search, frame.size, frame.dropped_ties * _repack_work(table, frame.size))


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
    frame = search.frames[control.height]
    frame.table_at, frame.table_rows, frame.table_tests = table.at, table.rows, table.tests
    frame.mask_at, frame.size, frame.started = mask_at, size, control.work
    frame.shapes_started = control.shape_work
    frame.role, frame.step, frame.dropped_ties, frame.orbits_at = role, 0, 0, -1
    whole, leftmost = role == SEARCHING, role == CHOOSING and control.aim == Aim.LEFTMOST.value
    list_rows(space, mask_at, words_for(table.rows), search.rows)

    frame.entry_at = frame.set_entry_at = at = mask_at + words_for(table.rows)
    _draft_set(search, table, size, at)
    frame.end = at + space[at + LENGTH]
    found = find(memo, space, at) if whole and control.memo else -1
    if found >= 0:
        return True, _recall(search, table, search.rows, size, found)

    label = role != PART and not leftmost and _worth_labelling(search, frame)
    if label or (role != PART and control.compaction and _worth_compacting(table, size)):
        table = _compact(search, frame, table)
    control.work += 30 + 2 * _scan_work(table)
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
        symmetric = draft_shape(table, search.labelling, space, at, _value_words(control, size))
        frame.end, order = at + space[at + LENGTH], search.labelling.row_order
        found = find(memo, space, at) if whole else -1
        _charge_shapes(search, size, memo.log[found + COST] if found >= 0 else 0)
        if found >= 0:
            outcome = _recall(search, table, order, size, found)
            if control.memo:
                remember_set(search, frame, outcome, control.work - frame.started)
            return True, outcome

    _list_ties(search, frame, table, only_one)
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
        _drop_ties(search, frame, table)
    _push(search, frame, table, order)
    return False, no_ties()
