"""Whether every four rows have a test that splits them two and two.

Rows a, b, c and d have none exactly if c and d agree on each test on which a and b differ, and
likewise with b and c exchanged. So for each a and b, it is enough to look for two later rows that
are equal under a mask.
"""

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.jit import Words, inline, kernel
from gbs_dist.engine.lanes import popcount
from gbs_dist.engine.table import bit_length, clear_slots, new_slots

FOUND_UNEVEN = -1
_MULTIPLIER = 0x4CF5AD432745937F


@inline
def _is_uneven(words: Words, a: int, b: int, c: int, d: int) -> bool:
    for line in words:
        if (line[a] ^ line[b]) & (line[c] ^ line[d]) or (line[a] ^ line[c]) & (line[b] ^ line[d]):
            return False
    return True


@kernel
def _search_pairs(words: Words, slots: Words, pair: int, work: int) -> int:
    rows = words.shape[1]
    while pair < rows * rows and work > 0:
        a, b = divmod(pair, rows)
        pair += 1 + max(0, a - b)
        if b <= a:
            continue
        most = 0
        for word in range(len(words)):
            if popcount(words[word, a] ^ words[word, b]) > popcount(
                words[most, a] ^ words[most, b]
            ):
                most = word
        line, wrap = words[most], clear_slots(slots, 2 * (rows - b))
        mask, shift = line[a] ^ line[b], 64 - bit_length(wrap)
        work -= 10 + len(words) + rows - b
        for d in range(b + 1, rows):
            slot = (line[d] & mask) * _MULTIPLIER >> shift & wrap
            while slots[slot] >= 0:
                c, work = slots[slot], work - 1
                if not (line[c] ^ line[d]) & mask and _is_uneven(words, a, b, c, d):
                    return FOUND_UNEVEN
                slot = (slot + 1) & wrap
            slots[slot] = d
    return pair


class Fours:
    def __init__(self, packed: NDArray[np.uint8]) -> None:
        padded = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8)))
        self._words = np.ascontiguousarray(padded.view(np.int64).T)
        self._slots, self._pair = new_slots(2 * len(packed)), 0

    def advance(self, work: int) -> bool | None:
        """The answer, or None if it takes more work."""
        self._pair = _search_pairs(self._words, self._slots, self._pair, work)
        if self._pair == FOUND_UNEVEN:
            return False
        return True if self._pair >= self._words.shape[1] ** 2 else None
