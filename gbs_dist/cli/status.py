"""How a command ends."""

import signal
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from gbs_dist.errors import InputError, Interrupted, WorkerError
from gbs_dist.output.folder import JobResult
from gbs_dist.output.terminal.screen import Screen

REFUTED, BAD_INPUT, FAILED, INTERRUPTED = 1, 2, 3, 130

_T = TypeVar("_T")


def until_interrupted(call: Callable[..., _T], *arguments: Any, **named: Any) -> tuple[_T, int]:
    """What was found, with the exit status so far."""
    try:
        return call(*arguments, **named, progress=True), 0
    except Interrupted as stop:
        return stop.result, INTERRUPTED


def job_status(result: JobResult) -> int:
    return REFUTED if result.summary["violations"] else FAILED if result.summary["failed"] else 0


def results_screen() -> Screen:
    """Standard output, once the work is done. A reader that leaves ends us, as it would `cat`."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return Screen()


def guarded(command: Callable[[], object]) -> None:
    """Errors that are meant for the user become a message and a status."""
    try:
        command()
    except (InputError, WorkerError, MemoryError) as error:
        Screen(stderr=True).say(f"error: {str(error) or 'out of memory'}", "red")
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # as Python sets it
