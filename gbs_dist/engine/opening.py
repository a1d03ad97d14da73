"""The steps of opening a version space, which the searches for GBS and for optimal trees share."""

from gbs_dist.engine.frames import PAUSED, SEARCHING, SHORT_OF_SPACE, Search, table_of
from gbs_dist.engine.jit import Record, inline
from gbs_dist.engine.lanes import LANES, lanes_equal, load, lowest_bit, mix, popcount
from gbs_dist.engine.memo import KEY, LENGTH, seal
from gbs_dist.engine.outcome import (
    OUTCOME_WORDS,
)
from gbs_dist.engine.shapes import drop_symmetric_ties
from gbs_dist.engine.small_sets import TINY
from gbs_dist.engine.table import (
    Table,
    answer,
    bit_length,
    clear_slots,
    full_word,
    list_rows,
    padded,
    repack,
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
def reason_to_stop(search: Search, frame: Record, last_node: int, last_work: int) -> int:
    """Why the frame's next side cannot be opened now, or 0."""
    if search.control[0].nodes >= last_node or search.control[0].work >= last_work:
        return PAUSED
    fits = frame.end + room_needed(frame.size, frame.table_tests) <= len(search.space)
    return 0 if fits else SHORT_OF_SPACE


@inline
def scan_work(table: Table) -> int:
    return 4 + (table.tests >> 3) * (1 + words_for(table.rows)) // 4


@inline
def _repack_work(table: Table, size: int) -> int:
    return table.tests * (size // 24 + 3)


@inline
def value_words(control: Record, size: int) -> int:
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
    seal(space, at, 1 + length, value_words(control, size))
    control.work += 40 + size


@inline
def begin_frame(search: Search, table: Table, mask_at: int, size: int, role: int) -> Record:
    """Fill in the next frame, with a draft entry keyed by its rows. `search.rows` lists them."""
    control = search.control[0]
    frame = search.frames[control.height]
    frame.table_at, frame.table_rows, frame.table_tests = table.at, table.rows, table.tests
    frame.mask_at, frame.size, frame.role = mask_at, size, role
    frame.started, frame.shapes_started = control.work, control.shape_work
    frame.step, frame.dropped_ties, frame.orbits_at = 0, 0, -1
    list_rows(search.space, mask_at, words_for(table.rows), search.rows)
    frame.entry_at = frame.set_entry_at = at = mask_at + words_for(table.rows)
    _draft_set(search, table, size, at)
    frame.end = at + search.space[at + LENGTH]
    return frame


@inline
def compact(search: Search, frame: Record, table: Table) -> Table:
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
def worth_compacting(table: Table, size: int) -> bool:
    if table.rows > 64:
        return 4 * words_for(size) <= 3 * words_for(table.rows)
    return size > 2 * TINY and 3 * size <= table.rows


@inline
def worth_labelling(search: Search, frame: Record) -> bool:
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
def list_ties(
    search: Search, frame: Record, table: Table, smaller: int, at: int, only_one: bool
) -> int:
    """List the tests with that smaller side, but only the leftmost of those that split alike."""
    scratch = search.labelling.colouring
    space, hashes, slots = search.space, scratch.hashes, scratch.slots
    found, words, first = 0, words_for(table.rows), search.rows[0]
    for block in range(0, table.tests, LANES):
        lanes = lanes_equal(load(search.sides, block), smaller)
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
    return kept


@inline
def charge_shapes(search: Search, size: int, saved: int) -> None:
    spent = search.labelling.colouring.work[0]
    search.labelling.colouring.work[0] = 0
    search.control[0].work += spent
    search.control[0].shape_work += spent
    search.shape_credit[bit_length(size)] += saved - spent


@inline
def drop_ties(search: Search, frame: Record, table: Table) -> None:
    space, ties = search.space, frame.ties
    frame.ties = drop_symmetric_ties(
        table, search.labelling, space, frame.entry_at, frame.ties_at, ties
    )
    frame.dropped_ties = ties - frame.ties
    charge_shapes(search, frame.size, frame.dropped_ties * _repack_work(table, frame.size))


@inline
def next_side(search: Search, frame: Record) -> int:
    """Write the mask of the frame's next side at its end, and return that side's size."""
    space, size = search.space, 0
    table = table_of(space, frame)
    # The bottom frame has no ties: its one side is all of it.
    at = test_at(table, space[frame.ties_at + (frame.step >> 1)]) if frame.ties else -1
    for word in range(words_for(table.rows)):
        side = space[frame.mask_at + word]
        if at >= 0:
            side &= space[at + word * LANES] ^ -(frame.step & 1)
        space[frame.end + word] = side
        size += popcount(side)
    return size


@inline
def shape_cost(search: Search, frame: Record) -> int:
    """What a finished frame's shape will save each time it is met. Credits its orbits too."""
    control = search.control[0]
    # Counted in full, the labelling below would make labelling seem to pay for itself.
    cost = control.work - frame.started - (control.shape_work - frame.shapes_started) // 2
    search.shape_credit[bit_length(frame.size)] += cost * frame.dropped_ties // max(1, frame.ties)
    return int(cost)
