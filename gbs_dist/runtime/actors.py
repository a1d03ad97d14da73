"""A pool of Ray actors, in a Ray session that is already running."""

from __future__ import annotations

import threading
from concurrent.futures import Future
from functools import partial
from itertools import count
from typing import Any

import ray
from ray.exceptions import OutOfMemoryError

from gbs_dist.runtime.messages import LEAST_STORED_BYTES, Message
from gbs_dist.runtime.pools import MEMORY_REMEDY, WHOLE_POOL, Event, Report
from gbs_dist.runtime.worker import Setup, Worker

_FAILED_STARTS_EACH = 3


class _Actor(Worker):
    def ready(self) -> bytes:
        return b""


def _places(bytes_each: int) -> list[int]:
    """How many actors fit on each node that has a CPU."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    return [
        int(min(node["CPU"], node.get("memory", 0) // bytes_each if bytes_each else node["CPU"]))
        for node in nodes
        if node.get("CPU", 0) >= 1
    ]


def _reason(error: BaseException) -> str:
    text = str(error).strip() or repr(error)
    if isinstance(error, OutOfMemoryError) or "running low on memory" in text:
        return f"its node ran out of memory: {MEMORY_REMEDY}"
    if "OOM killer" in text:  # Ray's guess, whenever a process ends without a word
        return f"its process was killed. If that was for lack of memory, {MEMORY_REMEDY}"
    return text.splitlines()[-1]


class ActorPool:
    """A dead actor is replaced by a new one. Ray's restarts would hide the loss of its state.

    An actor that fits nowhere stays pending. It takes the place of the next node to join, and is
    what the autoscaler counts as demand.
    """

    def __init__(self, setup: Setup, size: int | None, report: Report) -> None:
        self._setup, self._report = setup, report
        self._class: Any = ray.remote(num_cpus=1, memory=setup.whole_memory, max_restarts=0)(_Actor)
        self._actors: dict[int, Any] = {}
        self._parcels: dict[int, Any] = {}
        self._pending: set[int] = set()
        self._numbers, self._lock = count(1), threading.RLock()
        self._failed_starts = 0
        places = _places(setup.whole_memory)
        if places and not any(places):
            lack = f"no node has {setup.whole_memory >> 20:,} MiB for a worker"
            report(Event("waiting", WHOLE_POOL, f"{lack}: lower --memory, or add one".encode()))
        self.request(size or max(1, sum(places)))

    def send(self, worker: int, message: Message) -> None:
        """Ray fetches an argument that is a reference before the call, once for each node."""
        for number, data in message.new.items():
            self._parcels[number] = data if len(data) < LEAST_STORED_BYTES else ray.put(data)
        parcels = [self._parcels[number] for number in message.parcels]
        for number in message.spent:
            del self._parcels[number]
        with self._lock:
            if actor := self._actors.get(worker):  # or else its loss is on the way to the driver
                self._watch(worker, "replied", actor.handle.remote(message.body, *parcels))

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
            self._report(Event("broken" if hopeless else "lost", worker, _reason(error).encode()))
            self.release(worker, replace=not hopeless)
