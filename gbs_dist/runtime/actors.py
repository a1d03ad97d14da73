"""A pool of Ray actors, in a Ray session that is already running."""

from __future__ import annotations

import threading
from concurrent.futures import Future
from functools import partial
from itertools import count
from typing import Any

import ray

from gbs_dist.runtime.pools import Event, Report
from gbs_dist.runtime.worker import Setup, Worker

_MOST_FAILED_STARTS = 3


class _Actor(Worker):
    def ready(self) -> bytes:
        return b""


class ActorPool:
    """A dead actor is replaced by a new one. Ray's restarts would hide the loss of its state."""

    def __init__(self, setup: Setup, size: int | None, report: Report) -> None:
        self._setup, self._report = setup, report
        self._class: Any = ray.remote(num_cpus=1, max_restarts=0)(_Actor)
        self._actors: dict[int, Any] = {}
        self._numbers, self._lock = count(1), threading.RLock()
        self._closed, self._failed_starts = False, 0
        for _ in range(size or max(1, int(ray.cluster_resources().get("CPU", 1)))):
            self._start_actor()

    def send(self, worker: int, message: bytes) -> None:
        self._watch(worker, "replied", self._actors[worker].handle.remote(message))

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for actor in self._actors.values():
            ray.kill(actor)

    def _start_actor(self) -> None:
        worker = next(self._numbers)
        self._actors[worker] = actor = self._class.remote(self._setup)
        self._watch(worker, "joined", actor.ready.remote())

    def _watch(self, worker: int, kind: str, reference: Any) -> None:
        reference.future().add_done_callback(partial(self._settled, worker, kind))

    def _settled(self, worker: int, kind: Any, future: Future[bytes]) -> None:
        if (error := future.exception()) is None:
            self._failed_starts = 0
            self._report(Event(kind, worker, future.result()))
        else:  # Ray calls back on its own thread, which must not wait for Ray
            threading.Thread(target=self._replace, args=(worker, kind, error), daemon=True).start()

    def _replace(self, worker: int, kind: str, error: BaseException) -> None:
        reason = str(error).strip().splitlines()[-1].encode()
        with self._lock:
            if self._closed:
                return
            ray.kill(self._actors.pop(worker))
            self._failed_starts += kind == "joined"
            if self._failed_starts >= _MOST_FAILED_STARTS:
                self._report(Event("broken", worker, reason))
                return
            self._report(Event("lost", worker, reason))
            self._start_actor()
