"""The loop that joins a scheduler to its workers."""

from __future__ import annotations

import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from gbs_dist.errors import InputError, WorkerError
from gbs_dist.runtime.capacity import cores, workers_in_memory
from gbs_dist.runtime.cluster import Cluster
from gbs_dist.runtime.messages import Post
from gbs_dist.runtime.pools import IN_PROCESS, Actors, Event, ThreadPool
from gbs_dist.runtime.scheduler import Scheduler
from gbs_dist.runtime.worker import Setup, Task
from gbs_dist.text import counted

_TICK_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 5  # between ticks, which come more rarely if they are slow
_PATIENCE_SECONDS = 300  # with no worker at all; enough for a new machine to compile the kernels
_CLUSTER_PATIENCE_SECONDS = 3600  # a node may have to start and install, too
_SILENCE_SECONDS = 900  # at one task, which should take a moment
_IDLE_SECONDS = 60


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


@dataclass(frozen=True)
class Staffing:
    """Who does the work."""

    workers: int | None = None  # actors; 0 to stay in this process, or None for as many as fit
    cluster: Cluster | None = None  # or else the caller's own Ray, or a private one
    move_after: float | None = None  # start in this process, and move if it lasts this long

    @property
    def follows_cluster(self) -> bool:
        return self.cluster is not None and self.workers is None


class Driver:
    """Runs a scheduler to its end."""

    def __init__(
        self, scheduler: Scheduler, setup: Setup, staffing: Staffing, note: Callable[[str], None]
    ) -> None:
        self._scheduler, self._setup, self._staffing, self._note = scheduler, setup, staffing, note
        self._move_after = staffing.move_after
        self._events: SimpleQueue[Event] = SimpleQueue()
        self._thread: ThreadPool | None = None
        self._actors: Actors | None = None
        self._post = Post()
        self._pools, self._joined = ExitStack(), set[int]()
        self._started = self._attended = self._wanted = time.perf_counter()

    def run(self, tick: Callable[[], None]) -> bool:
        """Return whether it was interrupted. `tick` is called a few times a second."""
        interrupted, scheduler, next_tick = threading.Event(), self._scheduler, 0.0
        with _catching_interrupts(interrupted), self._pools:
            if not scheduler.finished:
                in_process = self._staffing.workers == 0 or self._move_after is not None
                self._start_thread() if in_process else self._start_actors()
            while True:
                if interrupted.is_set():
                    scheduler.interrupt()
                for worker, task in scheduler.assign():
                    self._send(worker, task)
                if scheduler.finished:
                    return interrupted.is_set()
                if (now := time.perf_counter()) > next_tick:
                    self._staff(now)
                    tick()
                    pause = max(4 * _TICK_SECONDS, 20 * (time.perf_counter() - now))
                    next_tick = time.perf_counter() + min(pause, _LONGEST_PAUSE_SECONDS)
                self._receive()

    def _send(self, worker: int, task: Task) -> None:
        if worker == IN_PROCESS:
            assert self._thread
            self._thread.send(task)
        else:
            assert self._actors
            self._actors.send(worker, self._post.pack(task))

    def _staff(self, now: float) -> None:
        scheduler, cluster = self._scheduler, self._staffing.cluster
        patience = _CLUSTER_PATIENCE_SECONDS if cluster else _PATIENCE_SECONDS
        self._attended = now if scheduler.workers else self._attended
        if now - self._attended > patience:
            raise WorkerError(
                f"Ray gave no worker for {patience} s: has no node a free CPU, and "
                f"{self._setup.whole_memory >> 20:,} MiB (--memory)?"
            )
        if self._move_after is not None and now - self._started >= self._move_after:
            self._move_after = None
            self._start_actors()
        if self._actors is None or self._thread:
            return
        for worker in scheduler.unchanged_for(_SILENCE_SECONDS, busy=True):
            scheduler.lose(worker, f"no answer for {_SILENCE_SECONDS} s")
            self._actors.release(worker, replace=True)
        if self._staffing.follows_cluster:
            self._follow_cluster(self._actors, now)

    def _follow_cluster(self, actors: Actors, now: float) -> None:
        """Ask for as many again while work waits, and let go of what has long been idle."""
        scheduler = self._scheduler
        if scheduler.wants_workers:
            self._wanted = now
            if scheduler.workers:
                actors.request(scheduler.workers)
        elif now - self._wanted > _IDLE_SECONDS:
            actors.withdraw()
        for worker in scheduler.unchanged_for(_IDLE_SECONDS, busy=False)[: scheduler.workers - 1]:
            scheduler.lose(worker, "released")
            actors.release(worker, replace=False)

    def _start_thread(self) -> None:
        self._thread = ThreadPool(self._setup, self._events.put)
        self._pools.callback(self._thread.close)

    def _start_actors(self) -> None:
        # Both are imported late: neither Ray nor psutil is needed by a small problem.
        size, cluster = self._staffing.workers, self._staffing.cluster
        if (
            (ray := sys.modules.get("ray"))
            and ray.is_initialized()
            and (not cluster or cluster.address == "auto")
        ):
            from gbs_dist.runtime.actors import ActorPool  # noqa: PLC0415

            self._actors = ActorPool(self._setup, size, self._events.put)
        else:
            from gbs_dist.runtime.host import HostedPool  # noqa: PLC0415

            if cluster:
                cluster.check_reachable()
                self._note(f"Starting workers on {cluster.address}.")
            else:
                size = size or self._local_size()
                if size == 1 and self._thread:
                    return  # one actor would do no better
                self._note(f"Starting {counted(size, 'worker')} on local Ray.")
            try:
                self._actors = HostedPool(self._setup, size, cluster, self._events.put)
            except OSError as error:
                self._break(str(error))
                return
        self._pools.callback(self._close_actors)

    def _close_actors(self) -> None:
        actors, self._actors = self._actors, None
        if actors:
            actors.close()

    def _local_size(self) -> int:
        each = self._setup.whole_memory
        if each and (fitting := workers_in_memory(each)) < cores():
            self._note(
                f"There is memory for {counted(fitting, 'worker')} of {each >> 20:,} MiB. "
                "A lower --memory would use more cores."
            )
            return fitting
        return cores()

    def _receive(self) -> None:
        try:
            kind, worker, message = self._events.get(timeout=_TICK_SECONDS)
        except Empty:
            return
        if worker != IN_PROCESS and self._actors is None:
            return  # from a pool that has failed
        if kind == "replied":
            self._scheduler.reply(worker, pickle.loads(message))
        elif kind == "lost":
            self._note(f"A worker was lost, and its work will be done again: {message.decode()}")
            self._scheduler.lose(worker, message.decode())
        elif kind == "joined":
            self._scheduler.join(worker)
            self._joined |= {worker} - {IN_PROCESS}
            if worker != IN_PROCESS and self._thread:
                self._scheduler.retire(IN_PROCESS)
                self._thread.close()
                self._thread = None
        elif kind == "waiting":
            self._note(f"Waiting, since {message.decode()}.")
        elif kind == "refused":
            raise InputError(message.decode())
        else:
            self._break(message.decode(), ours=worker == IN_PROCESS)

    def _break(self, reason: str, ours: bool = False) -> None:
        """A pool has failed: the actors', or with `ours`, the thread's."""
        if ours or not (self._thread or (self._joined and self._staffing.cluster is None)):
            raise WorkerError(f"the workers stopped: {reason}")
        what = "Ray stopped" if self._joined else "Ray did not start"
        self._note(f"{what}, so the work goes on in this process: {reason}")
        self._close_actors()  # what is left of them would hold on to its memory
        for worker in self._joined:
            self._scheduler.lose(worker, reason)
        if not self._thread:
            self._start_thread()
