"""A private Ray on this machine, which listens on loopback only and contacts nothing.

It runs under a host process of its own. Ray reads its settings from the environment when it is
imported, replaces signal handlers and prints on standard output: none of that reaches the
caller's process. The host ends everything below it when the caller closes the pool, or dies.
"""

from __future__ import annotations

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from unittest import mock

import psutil

from gbs_dist.runtime.pools import Event, Report
from gbs_dist.runtime.worker import Setup

_OBJECT_STORE_BYTES = 200 << 20
_MOST_SWEEPS = 200
_LONGEST_FOLDER = 34  # Ray puts sockets below it, and their paths are limited


def private_environment() -> dict[str, str]:
    """The caller's environment, with Ray's settings replaced by ones that keep it to itself."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    return inherited | {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # loopback only, and no look-up of a route out
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
        "RAY_AUTH_MODE": "token",  # with a token of our own, Ray writes none to the user's home
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "PYTHONPATH": os.pathsep.join(os.path.abspath(folder) for folder in sys.path),
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"),
    }


def _end_session(leader: int) -> None:
    """Kill every other process in the host's session: all that it started, orphans included.

    They hold nothing that is worth a graceful stop, which takes seconds.
    """
    for _ in range(_MOST_SWEEPS):
        alive = False
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if pid != os.getpid() and os.getsid(pid) == leader:
                    process = psutil.Process(pid)
                    process.kill()
                    alive |= process.status() != psutil.STATUS_ZOMBIE
        if not alive:
            return
        time.sleep(0.01)


class LocalRayPool:
    def __init__(self, setup: Setup, size: int, report: Report) -> None:
        short = len(tempfile.gettempdir()) + len("/gbs-12345678") <= _LONGEST_FOLDER
        self._folder = Path(tempfile.mkdtemp(prefix="gbs-", dir=None if short else "/tmp"))
        ours, theirs = socket.socketpair()
        with theirs, (self._folder / "host.log").open("wb") as log:
            self._host = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno()), str(self._folder)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env=private_environment(),
                start_new_session=True,  # Ctrl-C is for the caller, who still wants answers
            )
        self._link, self._report, self._closed = Connection(ours.detach()), report, False
        self._link.send((setup, size))
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def send(self, worker: int, message: bytes) -> None:
        with suppress(OSError):  # the listener reports a host that is gone
            self._link.send((worker, message))

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._report(self._link.recv())
        if not self._closed:
            lines = (self._folder / "host.log").read_text(errors="replace").strip().splitlines()
            self._report(Event("broken", 0, (lines or ["its process was killed"])[-1].encode()))

    def close(self) -> None:
        self._closed = True
        _end_session(self._host.pid)
        self._host.wait()
        self._listener.join()
        self._link.close()
        shutil.rmtree(self._folder, ignore_errors=True)


def _start_ray(folder: str, size: int) -> None:
    import ray  # noqa: PLC0415 (only the host may import it)
    from ray._private.node import Node  # noqa: PLC0415

    # The API server asks cloud metadata addresses where it runs, and no setting stops that.
    with mock.patch.object(Node, "start_api_server"):
        ray.init(
            address="local",
            num_cpus=size,
            num_gpus=0,
            include_dashboard=False,
            object_store_memory=_OBJECT_STORE_BYTES,
            logging_level="ERROR",
            log_to_driver=False,
            _temp_dir=folder,
        )


def _host(link: Connection, folder: str) -> None:
    """Relay between the caller and the actors, until the caller is gone."""
    setup, size = link.recv()
    _start_ray(folder, size)
    from gbs_dist.runtime.actors import ActorPool  # noqa: PLC0415

    events: SimpleQueue[Event] = SimpleQueue()
    pool = ActorPool(setup, size, events.put)

    def forward() -> None:
        while True:
            link.send(events.get())

    threading.Thread(target=forward, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pool.send(*link.recv())
    _end_session(os.getpid())
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(0)  # Ray's exit handler would wait for the processes that are gone


if __name__ == "__main__":
    _host(Connection(int(sys.argv[1])), sys.argv[2])
