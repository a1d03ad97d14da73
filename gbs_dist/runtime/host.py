"""Actors on a private local Ray or on a cluster, through a host process of our own.

Ray reads its settings from the environment when it is imported, replaces signal handlers and
prints on standard output: none of that reaches the caller's process. The host ends everything
below it when the caller closes the pool, or dies.
"""

from __future__ import annotations

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import psutil

from gbs_dist.runtime.cluster import PACKAGE, Cluster, requirements
from gbs_dist.runtime.messages import Message
from gbs_dist.runtime.pools import WHOLE_POOL, Event, Report
from gbs_dist.runtime.tokens import TOKENS_ARE_OFF, find_token, refusal, token_settings
from gbs_dist.runtime.worker import Setup

_MOST_SWEEPS = 200
# A node ends with any of these. Its two agents go by their scripts until they rename themselves.
_VITAL_PROCESS = re.compile(r"(/raylet|/gcs_server|ray::\w+Agent|/agent\.py|/agent/main\.py)$")
_LONGEST_FOLDER = 34  # Ray puts sockets below it, and their paths are limited


def _environment(inherited: Mapping[str, str]) -> dict[str, str]:
    return {
        **inherited,
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
        "PYTHONPATH": os.pathsep.join(os.path.abspath(folder) for folder in sys.path),
        **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1"),
    }


def private_environment() -> dict[str, str]:
    """The caller's environment, with Ray's settings replaced by ones that keep it to itself."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    return _environment(inherited) | {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # loopback only, and no look-up of a route out
        "RAY_AUTH_MODE": "token",  # with a token of our own, Ray writes none to the user's home
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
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


class HostedPool:
    def __init__(
        self, setup: Setup, size: int | None, cluster: Cluster | None, report: Report
    ) -> None:
        token = find_token() if cluster else None
        environment = (
            _environment(os.environ) | token_settings(token) if cluster else private_environment()
        )
        short = len(tempfile.gettempdir()) + len("/gbs-12345678") <= _LONGEST_FOLDER
        self._folder = Path(tempfile.mkdtemp(prefix="gbs-", dir=None if short else "/tmp"))
        ours, theirs = socket.socketpair()
        with theirs, (self._folder / "host.log").open("wb") as log:
            self._host = subprocess.Popen(
                [sys.executable, "-m", __name__, str(theirs.fileno()), str(self._folder)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[theirs.fileno()],
                env=environment,
                cwd=self._folder,
                start_new_session=True,  # Ctrl-C is for the caller, who still wants answers
            )
        self._link, self._report, self._closed = Connection(ours.detach()), report, False
        self._tell((setup, size, cluster, refusal(token)))
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def send(self, worker: int, message: Message) -> None:
        self._call("send", worker, message)

    def request(self, actors: int) -> None:
        self._call("request", actors)

    def withdraw(self) -> None:
        self._call("withdraw")

    def release(self, worker: int, replace: bool) -> None:
        self._call("release", worker, replace)

    def _call(self, method: str, *arguments: Any) -> None:
        self._tell((method, arguments))

    def _tell(self, message: object) -> None:
        with suppress(OSError):  # the listener reports a host that is gone
            self._link.send(message)

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._report(self._link.recv())
        if not self._closed:
            lines = (self._folder / "host.log").read_text(errors="replace").strip().splitlines()
            self._report(
                Event("broken", WHOLE_POOL, (lines or ["its process was killed"])[-1].encode())
            )

    def close(self) -> None:
        self._closed = True
        _end_session(self._host.pid)
        self._host.wait()
        self._listener.join()
        self._link.close()
        shutil.rmtree(self._folder, ignore_errors=True)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())[:400]


def _remedy(error: Exception, token_refusal: str) -> str:
    """Why a cluster would not have us. `token_refusal` is what to say if it is for the token."""
    text = _one_line(error)
    if "cluster has token authentication disabled" in text:
        return f"the cluster {TOKENS_ARE_OFF}"
    if "uthentication" in f"{type(error).__name__} {text}":
        return f"the cluster {token_refusal}"
    if "Failed to connect to Ray cluster" in text:  # all that Ray 2.60 says about a token
        return f"{text}. Either that is not a head's port, or the cluster {token_refusal}"
    if "ersion mismatch" in text or "minor versions differ" in text:
        return f"{text} Install the same versions here, or use `submit`, which needs no match"
    return text


def _watch_node(report: Report) -> Report:
    """Ray takes minutes to notice that its one node is gone, and then waits for another.

    Return a `report` for the actors. It does not pass a dying node off as the loss of one actor
    after another, which would count against the shard that is handed from each to the next.
    """
    vital = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if any(map(_VITAL_PROCESS.search, process.cmdline()[:3])):
                vital.append(process)
    died = Event("broken", WHOLE_POOL, b"local Ray's node has died")

    def alive() -> bool:
        try:
            return all(one.status() != psutil.STATUS_ZOMBIE for one in vital)
        except psutil.NoSuchProcess:
            return False

    def watch() -> None:
        while alive():
            time.sleep(0.1)
        report(died)

    threading.Thread(target=watch, daemon=True).start()
    return lambda event: report(died if event.kind == "lost" and not alive() else event)


def _host(link: Connection, folder: str) -> None:
    """Relay between the caller and the actors, until the caller is gone."""
    setup, size, cluster, token_refusal = link.recv()
    calls: SimpleQueue[tuple[str, tuple[Any, ...]]] = SimpleQueue()
    events: SimpleQueue[Event] = SimpleQueue()

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                calls.put(link.recv())
        _end_session(os.getpid())
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)  # Ray's exit handler would wait for the processes that are gone

    def forward() -> None:
        while True:
            link.send(events.get())

    for relay in (listen, forward):
        threading.Thread(target=relay, daemon=True).start()
    from gbs_dist.runtime import actors, session  # noqa: PLC0415 (only the host may import Ray)

    pool = None
    report: Report = events.put
    try:
        if cluster:
            pip = {"pip": requirements()} if cluster.install else {}
            session.join(
                cluster.address, {"py_modules": [str(PACKAGE)], "excludes": ["__pycache__"], **pip}
            )
        else:
            session.start_private(folder, size, size * setup.whole_memory or None)
            report = _watch_node(report)
        pool = actors.ActorPool(setup, size, report)
        while True:
            method, arguments = calls.get()
            getattr(pool, method)(*arguments)
    except Exception as error:
        if cluster and not pool:
            events.put(Event("refused", WHOLE_POOL, _remedy(error, token_refusal).encode()))
        else:
            events.put(Event("broken", WHOLE_POOL, _one_line(error).encode()))
        threading.Event().wait()  # for the caller to end us


if __name__ == "__main__":
    _host(Connection(int(sys.argv[1])), sys.argv[2])
