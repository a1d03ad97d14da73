"""A memo of fixed capacity that compares whole keys.

Entries lie end to end in a log, found through an open-addressed index that grows with them. An
entry is a header, a key and a value, all words, and holds no address: it can be drafted
elsewhere, or sent to another process. When the log is full, the entries that saved the least
work for their size are dropped. A full memo therefore makes a search slower, never wrong.
"""

from typing import NamedTuple

import numpy as np

from gbs_dist.engine.jit import Words, inline, inner, kernel
from gbs_dist.engine.lanes import LANES, mix, splat, store
from gbs_dist.engine.table import bit_length

# An entry's header. LENGTH and VALUE count words from the entry's start.
HASH, LENGTH, VALUE, COST, KEY = range(5)
# The counters. Entries before SHARED have been offered to other processes.
_USED, _ENTRIES, _SLOTS, _SHARED, _WORTH = range(5)
TAG_BITS = 21  # a key starts with its number of rows, and above that, which search it belongs to
_WORTHS = 64
_PLACE_BITS = 36  # a slot holds an entry's place plus one, and the top of its hash
_FIRST_SLOTS = 256


class Memo(NamedTuple):
    log: Words
    slots: Words
    counters: Words


def new_memo(size_in_bytes: int) -> Memo:
    """An empty memo. The system commits its pages only as they are used."""
    words = size_in_bytes // 8
    slots = max(_FIRST_SLOTS, 1 << max(0, (words // 4).bit_length() - 1))
    memo = Memo(
        np.empty(max(0, words - slots), np.int64),
        np.empty(slots, np.int64),
        np.zeros(_WORTH + _WORTHS, np.int64),
    )
    clear(memo)
    return memo


def clear(memo: Memo) -> None:
    memo.counters[:_WORTH] = 0
    memo.counters[_SLOTS] = _FIRST_SLOTS
    memo.slots[:_FIRST_SLOTS] = 0


@inline
def holds_more(memo: Memo, entries: int, length: int) -> bool:
    """Whether it takes that many more entries of that length, and drops none."""
    fits = memo.counters[_USED] + entries * length <= len(memo.log)
    return bool(fits and 8 * (memo.counters[_ENTRIES] + entries) <= len(memo.slots))


@inline
def seal(words: Words, at: int, key_words: int, value_words: int) -> None:
    """Complete the header of an entry whose key has been written."""
    digest = 0
    for place in range(key_words):
        digest ^= mix(words[at + KEY + place] ^ (place * 0x1F3D5B79A1))
    words[at + HASH] = digest
    words[at + VALUE] = KEY + key_words
    words[at + LENGTH] = KEY + key_words + value_words


@inline
def value_at(words: Words, entry_at: int) -> int:
    return entry_at + int(words[entry_at + VALUE])


@inline
def tag_of(first_word: int) -> int:
    """Of a set's key, or of a shape's, whose first word is complemented."""
    return max(first_word, ~first_word) >> TAG_BITS


@inline
def same_key(words: Words, at: int, others: Words, other_at: int) -> bool:
    if words[at + VALUE] != others[other_at + VALUE]:
        return False
    for place in range(KEY, words[at + VALUE]):
        if words[at + place] != others[other_at + place]:
            return False
    return True


@inline
def find(memo: Memo, words: Words, at: int) -> int:
    """The place in the log of the entry with the same key as the draft at `at`, or -1."""
    digest, wrap = words[at + HASH], memo.counters[_SLOTS] - 1
    slot = digest & wrap
    while memo.slots[slot]:
        if (memo.slots[slot] ^ digest) >> _PLACE_BITS == 0:
            place = int(memo.slots[slot] & ((1 << _PLACE_BITS) - 1)) - 1
            if same_key(words, at, memo.log, place):
                return place
        slot = (slot + 1) & wrap
    return -1


@inline
def _index(memo: Memo, place: int) -> None:
    digest, wrap = memo.log[place + HASH], memo.counters[_SLOTS] - 1
    slot = digest & wrap
    while memo.slots[slot]:
        slot = (slot + 1) & wrap
    memo.slots[slot] = digest >> _PLACE_BITS << _PLACE_BITS | (place + 1)
    memo.counters[_ENTRIES] += 1


@inline
def _copy(words: Words, at: int, target: Words, target_at: int) -> int:
    length = int(words[at + LENGTH])
    for place in range(length):
        target[target_at + place] = words[at + place]
    return length


@inline
def _worth(log: Words, place: int) -> int:
    return bit_length(log[place + COST] // log[place + LENGTH])


@inner
def _evict(memo: Memo) -> None:
    """Keep the most valuable entries, up to half of the log and a quarter of the index."""
    log, counters = memo.log, memo.counters
    for worth in range(_WORTHS):
        counters[_WORTH + worth] = 0
    place = 0
    while place < counters[_USED]:
        counters[_WORTH + _worth(log, place)] += log[place + LENGTH]
        place += log[place + LENGTH]
    room = counters[_USED] // 2
    for worth in range(_WORTHS - 1, -1, -1):
        allowed = min(room, counters[_WORTH + worth])
        counters[_WORTH + worth] -= allowed  # now the words to drop, oldest first
        room -= allowed
    place = kept = entries = 0
    while place < counters[_USED]:
        length, worth = log[place + LENGTH], _worth(log, place)
        if counters[_WORTH + worth] > 0 or 4 * entries >= len(memo.slots):
            counters[_WORTH + worth] -= length
        else:
            kept += _copy(log, place, log, kept)
            entries += 1
        place += length
    counters[_USED] = counters[_SHARED] = kept


@inner
def _make_room(memo: Memo, length: int) -> None:
    counters = memo.counters
    if counters[_USED] + length > len(memo.log) or counters[_SLOTS] == len(memo.slots):
        _evict(memo)
    else:
        counters[_SLOTS] = min(4 * counters[_SLOTS], len(memo.slots))
    for slot in range(0, counters[_SLOTS], LANES):
        store(memo.slots, slot, splat(0))
    counters[_ENTRIES] = place = 0
    while place < counters[_USED]:
        _index(memo, place)
        place += memo.log[place + LENGTH]


@inner
def remember(memo: Memo, words: Words, at: int) -> None:
    """Copy a finished entry into the memo."""
    counters, length = memo.counters, words[at + LENGTH]
    if length > len(memo.log) // 2:
        return
    if counters[_USED] + length > len(memo.log) or 2 * counters[_ENTRIES] >= counters[_SLOTS]:
        _make_room(memo, length)
    _copy(words, at, memo.log, counters[_USED])
    _index(memo, counters[_USED])
    counters[_USED] += length


@kernel
def select(entries: Words, least_cost: int, least_worth: int, out: Words) -> int:
    """Copy the entries that took enough work, in all and for each word. Return their length."""
    place = length = 0
    while place < len(entries):
        size, cost = entries[place + LENGTH], entries[place + COST]
        if cost >= max(least_cost, least_worth * size) and length + size <= len(out):
            length += _copy(entries, place, out, length)
        place += size
    return length


def new_entries(memo: Memo) -> Words:
    """A view of those that were added since the last call."""
    start, memo.counters[_SHARED] = memo.counters[_SHARED], memo.counters[_USED]
    return memo.log[start : memo.counters[_USED]]
