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

_FAILED_STARTS_EACH = 3


class _Actor(Worker):
    def ready(self) -> bytes:
        return b""


class ActorPool:
    """A dead actor is replaced by a new one. Ray's restarts would hide the loss of its state.

    An actor that fits nowhere stays pending. It takes the place of the next node to join, and is
    what the autoscaler counts as demand.
    """

    def __init__(self, setup: Setup, size: int | None, report: Report) -> None:
        self._setup, self._report = setup, report
        self._class: Any = ray.remote(num_cpus=1, max_restarts=0)(_Actor)
        self._actors: dict[int, Any] = {}
        self._pending: set[int] = set()
        self._numbers, self._lock = count(1), threading.RLock()
        self._failed_starts = 0
        self.request(size or max(1, int(ray.cluster_resources().get("CPU", 1))))

    def send(self, worker: int, message: bytes) -> None:
        with self._lock:
            if worker in self._actors:  # or else its loss is on the way to the driver
                self._watch(worker, "replied", self._actors[worker].handle.remote(message))

    def request(self, actors: int) -> None:
        with self._lock:
            while len(self._pending) < actors:
                worker = next(self._numbers)
                self._actors[worker] = actor = self._class.remote(self._setup)
                self._pending.add(worker)
                self._watch(worker, "joined", actor.ready.remote())

    def withdraw(self) -> None:
        with self._lock:
            for worker in list(self._pending):
                self.release(worker, replace=False)

    def release(self, worker: int, replace: bool) -> None:
        with self._lock:
            if worker in self._actors:
                self._pending.discard(worker)
                ray.kill(self._actors.pop(worker))
                self.request(len(self._pending) + replace)

    def close(self) -> None:
        with self._lock:
            for worker in list(self._actors):
                self.release(worker, replace=False)

    def _watch(self, worker: int, kind: str, reference: Any) -> None:
        reference.future().add_done_callback(partial(self._settled, worker, kind))

    def _settled(self, worker: int, kind: Any, future: Future[bytes]) -> None:
        # Ray calls back on its own thread, which must wait neither for Ray nor for our lock.
        if kind == "replied" and future.exception() is None:
            self._report(Event(kind, worker, future.result()))
        else:
            threading.Thread(target=self._changed, args=(worker, future), daemon=True).start()

    def _changed(self, worker: int, future: Future[bytes]) -> None:
        with self._lock:
            if worker not in self._actors:
                return
            if (error := future.exception()) is None:
                self._pending.remove(worker)
                self._failed_starts = 0
                self._report(Event("joined", worker))
                return
            self._failed_starts += worker in self._pending
            hopeless = self._failed_starts >= _FAILED_STARTS_EACH * len(self._actors)
            reason = (str(error).strip() or repr(error)).splitlines()[-1].encode()
            self._report(Event("broken" if hopeless else "lost", worker, reason))
            self.release(worker, replace=not hopeless)
