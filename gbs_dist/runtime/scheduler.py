"""Who does what next. A plain state machine: it is told what happened, and answers with tasks.

Small cells travel in batches. A cell that outruns its batch comes back open, and its reducer
stays here. Each worker keeps to a cell of its own while there are cells to start, since sharing
one repeats some work; after that, all workers share those that are left.
"""

from __future__ import annotations

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any

from gbs_dist.runtime.worker import Batch, BatchReply, Ending, Failed, Reply, ShardTask, Task
from gbs_dist.work import Cell, Document, Parcel, Reducer, Request, Shard

TURN_SECONDS = 0.2
_GRACE_SECONDS = 0.3  # how long a stopped cell waits for the answers that are under way
_MOST_SHORTENING = 16
_SHARDS_A_TURN = 128  # that the driver can hand out and fold, in the time of a usual turn
_TURNS_SO_FAR = 20  # a longer turn takes at most this fraction of its cell's time so far
_SAVE_SHARE = 0.02  # of a cell's time, which a crash may lose
_SAVE_SECONDS = 2, 600  # the least and the most between two saves
_MOST_TRIES = 3
_LARGEST_BATCH = 2000


@dataclass(eq=False)
class _Open:
    cell: Cell
    reducer: Reducer
    elapsed: float  # only while some worker is on it
    since: float = 0
    out: int = 0
    saved_at: float = 0
    shortening: float = _MOST_SHORTENING  # of its turns, while workers wait
    workspace: Parcel | None = None
    lost: list[Shard] = field(default_factory=list)
    workers: set[int] = field(default_factory=set)  # that have taken part
    visits: set[int] = field(default_factory=set)  # of those that still hold its workspace


@dataclass
class _Worker:
    task: Task | None = None
    cell: _Open | None = None  # whose workspace it holds
    visit: int = 0
    retired: bool = False
    since: float = 0  # it has been at its task, or idle

    def move(self, cell: _Open | None, visit: int = 0) -> None:
        if self.cell:
            self.cell.visits.discard(self.visit)
        self.cell, self.visit = cell, visit
        if cell:
            cell.visits.add(visit)


class Scheduler:
    def __init__(
        self,
        cells: Iterable[Cell],
        deliver: Callable[[Any, Ending], None],
        memory: int,
        clock: Callable[[], float] = time.perf_counter,
        turn_seconds: float = TURN_SECONDS,
        save: Callable[[Any, Document], None] | None = None,
    ) -> None:
        """`deliver` gets each cell with its ending, once, in no fixed order.

        `save` gets what an open cell has found, now and then, and when it is cut short.
        """
        self._cells, self._deliver, self._memory = iter(cells), deliver, memory
        self._clock, self._turn_seconds, self._save = clock, turn_seconds, save
        self._waiting: deque[Cell] = deque()
        self._open: list[_Open] = []
        self._workers: dict[int, _Worker] = {}
        self._idle: deque[int] = deque()
        self._visits, self._batch_size, self._batches_out = count(1), 1, 0
        self._tries: Counter[int] = Counter()  # by the id of a cell or shard that was lost
        self._interrupted_at: float | None = None

    @property
    def finished(self) -> bool:
        if self._interrupted_at is None:
            return not (self._open or self._batches_out or self._look_ahead(1))
        in_grace = self._clock() < self._interrupted_at + _GRACE_SECONDS
        return not (self._open or (self._batches_out and in_grace))

    @property
    def open_progress(self) -> float:
        """How many cells' worth of the open cells is done. An estimate."""
        return sum(cell.reducer.progress for cell in self._open)

    @property
    def workers(self) -> int:
        return len(self._workers)

    @property
    def wants_workers(self) -> bool:
        """Whether work waits although every worker has some."""
        return not self._idle and bool(self._open or self._look_ahead(1))

    def unchanged_for(self, seconds: float, busy: bool) -> list[int]:
        """The workers that have been at one task, or else idle, for that long."""
        before = self._clock() - seconds
        return [
            number
            for number, worker in self._workers.items()
            if bool(worker.task) == busy and worker.since < before and not worker.retired
        ]

    def adopt(self, cell: Cell) -> Reducer:
        """Open a cell here, so that it has bounds to give whatever becomes of the workers."""
        self._open.append(_Open(cell, reducer := cell.open(), 0))
        return reducer

    def join(self, worker: int) -> None:
        self.lose(worker, "it joined again")
        self._workers[worker] = _Worker(since=self._clock())
        self._idle.appendleft(worker)

    def retire(self, worker: int) -> None:
        """Give it no more work."""
        retiring = self._workers[worker]
        retiring.retired = True
        if retiring.cell:
            retiring.cell.visits.discard(retiring.visit)
        if worker in self._idle:
            self._idle.remove(worker)

    def interrupt(self) -> None:
        if self._interrupted_at is None:
            self._interrupted_at = self._clock()

    def assign(self) -> list[tuple[int, Task]]:
        """End the cells that are done or out of time, and find tasks for idle workers."""
        for cell in list(self._open):
            if cell.reducer.done:
                self._end(cell, cell.reducer.result(self._elapsed(cell), None))
            elif self._time_left(cell) <= (-_GRACE_SECONDS if cell.out else 0):
                self._save_now(cell)
                why = "time limit" if self._interrupted_at is None else "interrupted"
                self._end(cell, cell.reducer.result(self._elapsed(cell), why))
            elif cell.elapsed - cell.saved_at >= min(
                max(_SAVE_SHARE * cell.elapsed, _SAVE_SECONDS[0]), _SAVE_SECONDS[1]
            ):
                self._save_now(cell)
        tasks = []
        # The latest to reply goes first, so that others do not take the shards that suit its memo.
        while self._idle and self._interrupted_at is None:
            worker = self._workers[self._idle[-1]]
            if (task := self._next_task(worker)) is None:
                break
            worker.task, worker.since = task, self._clock()
            tasks.append((self._idle.pop(), task))
        return tasks

    def reply(self, number: int, reply: Reply) -> None:
        """A reply that nothing is waiting for, such as a repeat, is ignored."""
        worker = self._workers.get(number)
        if worker is None or (task := worker.task) is None:
            return
        worker.task, worker.since = None, self._clock()
        if not worker.retired:
            self._idle.append(number)
        if isinstance(task, Batch):
            assert isinstance(reply, BatchReply)
            self._take_batch(number, worker, task, reply)
        elif (cell := worker.cell) is not None:
            assert not isinstance(reply, BatchReply)
            self._returned(cell)
            if isinstance(reply, Failed):
                self._end(cell, reply)
                return
            cell.workers.add(number)
            self._tries.pop(id(task.shard), None)
            cell.reducer.fold(task.shard, reply.answer, cell.elapsed)

    def lose(self, number: int, reason: str) -> None:
        """A worker is gone. Its task is done again, unless that cell keeps losing workers."""
        worker = self._workers.pop(number, _Worker())
        failed = Failed(f"its worker was lost {_MOST_TRIES} times: {reason}")
        if number in self._idle:
            self._idle.remove(number)
        open_cell = worker.cell
        worker.move(None)
        if isinstance(worker.task, Batch):
            self._batches_out -= 1
            for cell in reversed(worker.task.cells):
                self._tries[id(cell)] += 1
                if self._tries[id(cell)] < _MOST_TRIES:
                    self._waiting.appendleft(cell)
                else:
                    self._finish(cell, failed)
        elif worker.task and open_cell:
            self._returned(open_cell)
            open_cell.lost.append(worker.task.shard)
            self._tries[id(worker.task.shard)] += 1
            if self._tries[id(worker.task.shard)] >= _MOST_TRIES:
                del self._tries[id(worker.task.shard)]
                self._end(open_cell, failed)

    def _save_now(self, cell: _Open) -> None:
        cell.saved_at = cell.elapsed
        if self._save:
            self._save(cell.cell, cell.reducer.save(self._elapsed(cell)))

    def _look_ahead(self, cells: int) -> int:
        self._waiting.extend(islice(self._cells, max(0, cells - len(self._waiting))))
        return len(self._waiting)

    def _elapsed(self, cell: _Open) -> float:
        return cell.elapsed + (self._clock() - cell.since if cell.out else 0)

    def _time_left(self, cell: _Open) -> float:
        left = (cell.cell.time_limit or float("inf")) - self._elapsed(cell)
        if self._interrupted_at is not None:
            left = min(left, self._interrupted_at - self._clock())
        return left

    def _returned(self, cell: _Open) -> None:
        cell.elapsed, cell.since = self._elapsed(cell), self._clock()
        cell.out -= 1

    def _finish(self, cell: Cell, ending: Ending) -> None:
        self._tries.pop(id(cell), None)
        self._deliver(cell, ending)

    def _end(self, cell: _Open, ending: Ending) -> None:
        self._open.remove(cell)
        for worker in self._workers.values():
            if worker.cell is cell:
                worker.move(None)
        if isinstance(ending, dict):
            ending["workers"] = len(cell.workers)
        self._finish(cell.cell, ending)

    def _next_task(self, worker: _Worker) -> Task | None:
        for cell in (worker.cell, *(cell for cell in self._open if not cell.out)):
            if cell and (shard_task := self._shard_task(worker, cell)):
                return shard_task
        if batch := self._batch():
            worker.move(None)
            self._batches_out += 1
            return batch
        for cell in sorted(self._open, key=lambda cell: cell.out):
            if shard_task := self._shard_task(worker, cell):
                return shard_task
        return None

    def _shard_task(self, worker: _Worker, cell: _Open) -> ShardTask | None:
        if (left := self._time_left(cell)) <= 0:
            return None
        arrives, shared = worker.cell is not cell, not self._look_ahead(1)
        # More workers need longer turns, or the driver falls behind. Only long cells afford them.
        longest = cell.elapsed / _TURNS_SO_FAR / TURN_SECONDS
        workers = min(len(self._workers), int(_SHARDS_A_TURN * max(1, longest)))
        if (idle := min(len(self._idle), workers - cell.out)) <= 0:
            return None
        workers, idle = (workers, idle) if shared else (1, 1)
        # While others wait, short turns soon give them something. If one goes on alone, they grow.
        shortening = _MOST_SHORTENING if cell.out else max(1, cell.shortening / 2)
        turns = max(1 / shortening if idle > 1 else 1, cell.out / _SHARDS_A_TURN)
        seconds = min(left, turns * self._turn_seconds)
        visit = next(self._visits) if arrives else worker.visit
        request = Request(
            visit=visit, workers=workers, idle=idle, seconds=seconds, visits=cell.visits
        )
        if (shard := cell.lost.pop() if cell.lost else cell.reducer.take(request)) is None:
            return None
        cell.elapsed, cell.since = self._elapsed(cell), self._clock()
        cell.shortening, cell.out = shortening, cell.out + 1
        worker.move(cell, visit)
        cell.workspace = cell.workspace or Parcel(cell.reducer.workspace(self._memory))
        return ShardTask(shard, seconds, cell.workspace if arrives else None)

    def _batch(self) -> Batch | None:
        """About a turn's worth of cells, fewer towards the end, so that workers end together."""
        shares = 2 * len(self._workers)
        size = min(self._batch_size, -(-self._look_ahead(shares * self._batch_size) // shares))
        if size and id(self._waiting[0]) in self._tries:
            size = 1  # on its own, so that it takes no other cell down with it
        cells = [self._waiting.popleft() for _ in range(size)]
        return Batch(cells, self._turn_seconds) if cells else None

    def _take_batch(self, number: int, worker: _Worker, batch: Batch, reply: BatchReply) -> None:
        ended = len(reply.endings)
        self._batches_out -= 1
        for cell, ending in zip(batch.cells, reply.endings, strict=False):
            self._finish(cell, ending)
        if reply.opened:
            self._open.append(
                _Open(batch.cells[ended], reply.opened, reply.elapsed, workers={number})
            )
            worker.move(self._open[-1], next(self._visits))
        self._waiting.extendleft(reversed(batch.cells[ended + bool(reply.opened) :]))
        fitting = int(ended * self._turn_seconds / max(reply.seconds, 1e-6))
        self._batch_size = max(1, min(fitting, 4 * self._batch_size, _LARGEST_BATCH))
