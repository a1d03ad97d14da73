"""Memo entries on their way from one worker to the others, so that costly work is done once."""

from collections import deque
from itertools import islice

import numpy as np

from gbs_dist.engine.jit import Words
from gbs_dist.engine.kernel_cache import source_hash
from gbs_dist.engine.memo import select
from gbs_dist.work import Document

_MOST_WORDS = 1 << 24
_SAVING = -1  # stands for the journal, as if it were a visit
_SAVED_COST, _SAVED_SHARE, _SAVED_WORTH = 2_000_000, 10_000, 1000
_COST_A_PAIR = 5000  # work that an entry must have taken, for each pair of workers


class Lessons:
    """The latest entries. Older ones are dropped, which only means that work may be repeated."""

    def __init__(self) -> None:
        self._kept: deque[tuple[Words, int | None]] = deque()
        self._added = self._words = 0
        self._seen: dict[int, int] = {}
        self.workers = 1

    @property
    def least_cost(self) -> int:
        """Each worker's entries go to all others, so with more workers, fewer entries may go."""
        return _COST_A_PAIR * max(2, self.workers) ** 2

    def add(self, entries: Words, visit: int | None = None) -> None:
        """`visit` is the one that knows them already."""
        if len(entries):
            self._kept.append((entries, visit))
            self._added += 1
            self._words += len(entries)
        while self._words > _MOST_WORDS:
            self._words -= len(self._kept.popleft()[0])

    def unseen(self, visit: int) -> list[Words]:
        latest = islice(reversed(self._kept), self._added - self._seen.get(visit, 0))
        self._seen[visit] = self._added
        return [entries for entries, author in latest if author != visit]

    def save(self, work: int) -> Document | None:
        """The costliest entries since the last call, of a search that has taken that much work.

        They only spare a later run some work, so one with other kernels leaves them unread.
        """
        least, chosen = max(_SAVED_COST, work // _SAVED_SHARE), []
        for entries in self.unseen(_SAVING):
            out = np.empty_like(entries)
            if length := select(entries, least, _SAVED_WORTH, out):
                chosen.append(out[:length].astype("<i8").tobytes())
        return {"kernels": source_hash(), "entries": chosen} if chosen else None

    def resume(self, saved: Document) -> None:
        for entry in saved["entries"] if saved["kernels"] == source_hash() else ():
            self.add(np.frombuffer(entry, "<i8").astype(np.int64), _SAVING)
