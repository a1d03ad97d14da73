"""What a worker is sent, what it answers, and the worker itself."""

from __future__ import annotations

import pickle
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from gbs_dist.errors import InputError, NoProblemError
from gbs_dist.runtime.messages import unpack
from gbs_dist.work import Budget, Cell, Document, Parcel, Reducer, Shard, drive


@dataclass(frozen=True)
class Skipped:
    reason: str


@dataclass(frozen=True)
class Failed:
    reason: str


Ending = Document | Skipped | Failed


@dataclass(frozen=True)
class Batch:
    """Cells to open and finish one after another, for as long as the time lasts."""

    cells: list[Cell]
    seconds: float


@dataclass
class BatchReply:
    endings: list[Ending] = field(default_factory=list)  # of the first cells
    opened: Reducer | None = None  # the next cell, if it outran the time; its workspace stays
    elapsed: float = 0  # in that cell
    seconds: float = 0


@dataclass(frozen=True)
class ShardTask:
    shard: Shard
    seconds: float
    workspace: Parcel | None = None  # a fresh one, unless the worker has this cell's already


@dataclass(frozen=True)
class ShardReply:
    answer: Any


Task = Batch | ShardTask
Reply = BatchReply | ShardReply | Failed


@dataclass(frozen=True)
class Setup:
    memory: int  # bytes that a workspace may grow to
    prepare: Callable[[], None]  # loads the kernels, so that no cell's time goes on that
    whole_memory: int = 0  # bytes for the worker's whole process, which Ray sets aside


def _failure(error: Exception) -> Failed:
    if isinstance(error, InputError):
        return Failed(str(error))
    if isinstance(error, MemoryError):
        return Failed("out of memory: lower --memory or --workers")
    place = traceback.extract_tb(error.__traceback__)[-1]
    return Failed(f"{type(error).__name__} in {place.name}: {error}")


class Worker:
    """Messages are pickled even within a process, so every pool treats them alike.

    Ray would hand over arrays read-only, which kernels cannot take.
    """

    def __init__(self, setup: Setup) -> None:
        self._memory, self._workspace = setup.memory, None
        setup.prepare()

    def handle(self, body: bytes, *parcels: bytes) -> bytes:
        return pickle.dumps(self.answer(unpack(body, parcels)))

    def answer(self, task: Task) -> Reply:
        if isinstance(task, Batch):
            return self._run_batch(task)
        if task.workspace:
            self._workspace = task.workspace.content
        try:
            return ShardReply(task.shard.run(self._workspace, Budget(task.seconds)))
        except Exception as error:  # one cell's fault must not end the others
            return _failure(error)

    def _run_batch(self, batch: Batch) -> BatchReply:
        reply, clock = BatchReply(), Budget(batch.seconds)
        for cell in batch.cells:
            try:
                self._run_cell(cell, batch.seconds, reply)
            except NoProblemError as error:
                reply.endings.append(Skipped(str(error)))
            except Exception as error:
                reply.endings.append(_failure(error))
            if reply.opened or clock.spent:
                break
        reply.seconds = clock.used
        return reply

    def _run_cell(self, cell: Cell, seconds: float, reply: BatchReply) -> None:
        reducer = cell.open()
        self._workspace = reducer.workspace(self._memory)
        budget = Budget(min(seconds, cell.time_limit or seconds))
        drive(reducer, self._workspace, budget)
        if reducer.done:
            reply.endings.append(reducer.result(budget.used, None))
        else:
            reply.opened, reply.elapsed = reducer, budget.used
