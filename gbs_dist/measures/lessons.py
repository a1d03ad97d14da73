"""Memo entries on their way from one worker to the others, so that costly work is done once."""

from collections import deque
from itertools import islice

from gbs_dist.engine.jit import Words

_MOST_WORDS = 1 << 24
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
