"""The loop that joins a scheduler to its workers."""

from __future__ import annotations

import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from queue import Empty, SimpleQueue

from gbs_dist.errors import WorkerError
from gbs_dist.runtime.pools import IN_PROCESS, Event, Pool, ThreadPool, cores
from gbs_dist.runtime.scheduler import Scheduler
from gbs_dist.runtime.worker import Setup

_TICK_SECONDS = 0.05
_PATIENCE_SECONDS = 300  # with no worker at all; enough for a new machine to compile the kernels


@contextmanager
def _catching_interrupts(caught: threading.Event) -> Iterator[None]:
    """Ctrl-C only sets a flag, so that it never lands in the middle of a fold."""
    ours = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if ours:
        signal.signal(signal.SIGINT, lambda *_: caught.set())
    try:
        yield
    finally:
        if ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)


class Driver:
    """Runs a scheduler to its end.

    `workers` is a number of actors, 0 to stay in this process, or None for one a core. With
    `move_after`, work starts in this process and moves to the actors if it lasts that long.
    """

    def __init__(
        self,
        scheduler: Scheduler,
        setup: Setup,
        workers: int | None,
        note: Callable[[str], None],
        move_after: float | None = None,
    ) -> None:
        self._scheduler, self._setup, self._workers, self._note = scheduler, setup, workers, note
        self._move_after = move_after
        self._events: SimpleQueue[Event] = SimpleQueue()
        self._thread: Pool | None = None
        self._actors: Pool | None = None
        self._pools = ExitStack()

    def run(self, tick: Callable[[], None]) -> bool:
        """Return whether it was interrupted. `tick` is called a few times a second."""
        interrupted, scheduler = threading.Event(), self._scheduler
        started = attended = next_tick = time.perf_counter()
        with _catching_interrupts(interrupted), self._pools:
            if not scheduler.finished:
                in_process = self._workers == 0 or self._move_after is not None
                self._start_thread() if in_process else self._start_actors()
            while True:
                if interrupted.is_set():
                    scheduler.interrupt()
                for worker, task in scheduler.assign():
                    pool = self._thread if worker == IN_PROCESS else self._actors
                    assert pool
                    pool.send(worker, pickle.dumps(task))
                if scheduler.finished:
                    return interrupted.is_set()
                self._receive()
                now = time.perf_counter()
                attended = now if scheduler.has_workers else attended
                if now - attended > _PATIENCE_SECONDS:
                    raise WorkerError(
                        f"Ray gave no worker for {_PATIENCE_SECONDS} s: are its CPUs all taken?"
                    )
                if self._move_after is not None and now - started > self._move_after:
                    self._move_after = None
                    self._start_actors()
                if now > next_tick:
                    tick()
                    next_tick = now + max(4 * _TICK_SECONDS, 20 * (time.perf_counter() - now))

    def _start_thread(self) -> None:
        self._thread = ThreadPool(self._setup, self._events.put)
        self._pools.callback(self._thread.close)

    def _start_actors(self) -> None:
        # Both are imported late: neither Ray nor psutil is needed by a small problem.
        if (ray := sys.modules.get("ray")) and ray.is_initialized():
            from gbs_dist.runtime.actors import ActorPool  # noqa: PLC0415

            self._actors = ActorPool(self._setup, self._workers, self._events.put)
        else:
            from gbs_dist.runtime.local_ray import LocalRayPool  # noqa: PLC0415

            size = self._workers or cores()
            self._note(f"Starting {size} worker{'s' * (size > 1)} on local Ray.")
            self._actors = LocalRayPool(self._setup, size, self._events.put)
        self._pools.callback(self._actors.close)

    def _receive(self) -> None:
        try:
            kind, worker, message = self._events.get(timeout=_TICK_SECONDS)
        except Empty:
            return
        if kind == "replied":
            self._scheduler.reply(worker, pickle.loads(message))
        elif kind == "lost":
            self._scheduler.lose(worker, message.decode())
        elif kind == "joined":
            self._scheduler.join(worker)
            if worker != IN_PROCESS and self._thread:
                self._scheduler.retire(IN_PROCESS)
                self._thread.close()
                self._thread = None
        elif self._thread and self._actors:
            self._note(f"Ray did not start, so the work stays in this process: {message.decode()}")
            self._actors = None
        else:
            raise WorkerError(f"the workers stopped: {message.decode()}")
