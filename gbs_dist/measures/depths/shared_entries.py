"""Memo entries on their way from one worker to the others, so that costly work is done once."""

from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import islice
from math import ceil

import numpy as np

from gbs_dist.engine.jit import Words
from gbs_dist.engine.kernel_cache import source_hash
from gbs_dist.engine.memo import select
from gbs_dist.engine.trees.engine import TreeEngine
from gbs_dist.measures.search import Workspace
from gbs_dist.work import WORK_A_SECOND, Document, Parcel, Request

_MOST_WORDS, _MOST_PARCELS = 1 << 23, 1000
_PARCELS_A_TURN = 4
_SAVING = -1  # stands for the journal, as if it were a visit
_SAVED_COST, _SAVED_SHARE, _SAVED_WORTH, _SAVED_WORDS = 2_000_000, 10_000, 1000, 1 << 17
# Words a second. Each worker must take in what all others offer, so more workers each offer less.
_OFFERED_BY_ONE, _OFFERED_BY_ALL = 250_000, 2_000_000


@dataclass(frozen=True)
class News:
    """What a shard brings to its worker's engine, and what it is to take away."""

    visit: int
    entries: list[Parcel]
    most_words: int = 0  # of the entries that other workers are to learn from it
    least_cost: int = 0  # of those
    floors: Words | None = None  # if they have risen

    def told(self, workspace: Workspace) -> TreeEngine:
        for parcel in self.entries:
            workspace.engine.learn(parcel.content)
        if self.floors is not None:
            workspace.engine.raise_floors(self.floors)
        return workspace.engine

    def gathered(self, workspace: Workspace) -> Words | None:
        return workspace.engine.offer(self.least_cost, self.most_words) if self.most_words else None


class SharedEntries:
    """The latest entries. Older ones are dropped, which only means that work may be repeated."""

    def __init__(self) -> None:
        self._loose: list[tuple[Words, int | None]] = []  # each with the visit that knows them
        self._kept: deque[tuple[Parcel, int | None]] = deque()
        self._added = self._words = 0
        self._seen: dict[int, int] = {}
        self._saved = np.empty(0, np.int64)

    def news(self, request: Request) -> News:
        workers = request.workers
        if len(self._loose) >= workers // _PARCELS_A_TURN:
            self._wrap(by_author=workers <= _PARCELS_A_TURN)
        rate = 0 if request.alone else min(_OFFERED_BY_ONE, _OFFERED_BY_ALL // workers)
        least_cost = _SAVED_COST if workers == 1 else 0  # then only a later run can gain
        unseen = self._unseen(request.visit)
        return News(request.visit, unseen, ceil(rate * request.seconds), least_cost)

    def add(self, entries: Words | None, visit: int | None = None) -> None:
        """`visit` is the one that knows them already."""
        if entries is not None and len(entries):
            self._loose.append((entries, visit))

    def _wrap(self, by_author: bool) -> None:
        """Among many workers, it is cheaper to get one's own entries back than many parcels."""
        groups = defaultdict[int | None, list[Words]](list)
        for entries, author in self._loose:
            groups[author if by_author else None].append(entries)
        for author, group in groups.items():
            self._kept.append((Parcel(words := np.concatenate(group)), author))
            self._words += len(words)
        self._loose, self._added = [], self._added + len(groups)
        while self._words > _MOST_WORDS or len(self._kept) > _MOST_PARCELS:
            self._words -= len(self._kept.popleft()[0].content)

    def _unseen(self, visit: int) -> list[Parcel]:
        latest = islice(reversed(self._kept), self._added - self._seen.get(visit, 0))
        self._seen[visit] = self._added
        return [parcel for parcel, author in latest if author != visit]

    def save(self, seconds: float) -> Document:
        """The costliest entries of a search that has taken that long.

        They only spare a later run some work, so one with other kernels leaves them unread.
        """
        least = max(_SAVED_COST, int(seconds * WORK_A_SECOND) // _SAVED_SHARE)
        out, length = np.empty(_SAVED_WORDS, np.int64), 0
        self._wrap(by_author=True)
        for entries in (*(parcel.content for parcel in self._unseen(_SAVING)), self._saved):
            length += select(entries, least, _SAVED_WORTH, out[length:])
        self._saved = out[:length]
        return {"kernels": source_hash(), "words": self._saved.astype("<i8").tobytes()}

    def resume(self, saved: Document) -> None:
        if saved["kernels"] == source_hash():
            self.add(np.frombuffer(saved["words"], "<i8").astype(np.int64))
