"""Checks results here or side by side, in processes that run this file.

multiprocessing would run a caller's script again in each, or fork a process that has threads.
"""

from __future__ import annotations

import json
import os
import pickle
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import chain
from math import inf
from queue import SimpleQueue

from gbs_dist.errors import WorkerError
from gbs_dist.jobs.settings import checked_noise
from gbs_dist.result import StoredResult
from gbs_dist.verify.confirmation import Watcher
from gbs_dist.verify.report import Verification
from gbs_dist.verify.results import check_result
from gbs_dist.verify.table import expect
from gbs_dist.work import Document

Checked = tuple[Document, Verification]

_SECONDS_ALONE = 1  # small jobs end before a process would have started
_MOST_WAITING_BYTES = 1 << 25  # of results that are read, but not yet reported in their turn


def _check_noisy(result: StoredResult) -> None:
    """No search is behind these figures, so the code that gave them from worst_max runs again."""
    from gbs_dist.measures.noisy.figures import noisy_search  # noqa: PLC0415 (flint is slow to import)

    stored = result.document["noisy"]
    noise = checked_noise(stored["p"], result.noisy_figures["delta"].value)
    for key, value in noisy_search(int(result["worst_max"]), noise).items():
        expect(stored[key] == value, f"its {key} is not what worst_max, p and delta give")


def check_one(document: Document, seconds: float, watcher: Watcher | None = None) -> Verification:
    report = check_result(document, seconds, watcher)
    if "noisy" in document and not report.faults:
        with report.checking("noisy search"):
            _check_noisy(StoredResult(document))
    return report


class _Checkers:
    def __init__(self, count: int, seconds: float) -> None:
        self._line = [sys.executable, "-P", "-m", __name__, str(seconds), str(os.getpid())]
        self._threads, self._started = ThreadPoolExecutor(count), list[subprocess.Popen[bytes]]()
        self._idle, self._count = SimpleQueue[subprocess.Popen[bytes]](), count

    def submit(self, line: bytes) -> Future[Verification]:
        if len(self._started) < self._count:
            process = subprocess.Popen(
                self._line,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                start_new_session=True,  # Ctrl-C is for us to handle
            )
            self._started.append(process)
            self._idle.put(process)
        return self._threads.submit(self._check, line)

    def _check(self, line: bytes) -> Verification:
        process = self._idle.get()
        assert process.stdin and process.stdout
        try:
            process.stdin.write(line)
            process.stdin.flush()
            report: Verification = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise WorkerError(f"a checking process ended with status {process.wait()}") from None
        finally:
            self._idle.put(process)
        return report

    def close(self) -> None:
        for process in self._started:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._started:
            with suppress(OSError), process:  # which closes its pipes
                pass


def _side_by_side(
    documents: Iterable[Document], seconds: float, workers: int, waits: Callable[[], None]
) -> Iterator[Checked]:
    checkers, held = _Checkers(workers, seconds), 0
    waiting = deque[tuple[Document, int, Future[Verification]]]()
    try:
        for document in chain(documents, [None]):
            if document is not None:
                line = f"{json.dumps(document)}\n".encode()
                waiting.append((document, len(line), checkers.submit(line)))
                held += len(line)
            while waiting and (
                document is None or (held > _MOST_WAITING_BYTES and len(waiting) > workers)
            ):
                first, size, future = waiting.popleft()
                while not wait([future], timeout=0.2).done:
                    waits()
                held -= size
                yield first, future.result()
    finally:
        checkers.close()


def check_all(
    documents: Iterator[Document], seconds: float, workers: int, waits: Callable[[], None]
) -> Iterator[Checked]:
    """In their order. `waits` is called now and then while no report is ready."""
    leave = time.monotonic() + (_SECONDS_ALONE if workers else inf)
    for document in documents:
        if (left := leave - time.monotonic()) > 0:
            report = check_one(document, min(seconds, left), lambda _: waits())
            if seconds <= left or not report.timed_out:
                yield document, report
                continue
        yield from _side_by_side(chain([document], documents), seconds, workers, waits)


def _serve(seconds: float, parent: int) -> None:
    def leave_if_orphaned(_: float) -> None:
        if os.getppid() != parent:
            sys.exit()

    for line in sys.stdin.buffer:
        pickle.dump(check_one(json.loads(line), seconds, leave_if_orphaned), sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve(float(sys.argv[1]), int(sys.argv[2]))
