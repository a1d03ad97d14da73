"""Pools of workers. Each reports what happens to one queue, and never makes the driver wait."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Literal, NamedTuple, Protocol

from gbs_dist.runtime.messages import Message
from gbs_dist.runtime.worker import Setup, Task, Worker

IN_PROCESS = 0  # the number of the worker in this process; actors count from 1
WHOLE_POOL = -1  # stands for a worker in an event that is about all actors
MEMORY_REMEDY = "lower --memory or --workers"


class Event(NamedTuple):
    # The last two end the whole pool: it has failed, or the cluster would not have it.
    kind: Literal["joined", "replied", "lost", "waiting", "broken", "refused"]
    worker: int
    message: bytes = b""  # the reply, or else the reason


Report = Callable[[Event], None]


class Actors(Protocol):
    def send(self, worker: int, message: Message) -> None: ...

    def request(self, actors: int) -> None:
        """Have at least that many more actors on their way."""

    def withdraw(self) -> None:
        """Have none on their way."""

    def release(self, worker: int, replace: bool) -> None: ...

    def close(self) -> None: ...


class ThreadPool:
    """One worker on a thread of this process, which leaves the driver free to keep the time."""

    def __init__(self, setup: Setup, report: Report) -> None:
        self._worker, self._report = Worker(setup), report
        self._thread = ThreadPoolExecutor(1, "gbs_dist")
        report(Event("joined", IN_PROCESS))

    def send(self, task: Task) -> None:
        self._thread.submit(self._handle, self._worker, pickle.dumps(task))

    def _handle(self, worker: Worker, message: bytes) -> None:
        try:
            self._report(Event("replied", IN_PROCESS, worker.handle(message)))
        except Exception as error:
            self._report(Event("broken", IN_PROCESS, repr(error).encode()))

    def close(self) -> None:
        self._thread.shutdown(wait=False)
        vars(self).pop("_worker", None)  # frees its memo as soon as its turn ends
