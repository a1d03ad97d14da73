"""How a command ends."""

import os
import shlex
import signal
import sys
import traceback
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from gbs_dist.api.job_result import JobResult
from gbs_dist.errors import InputError, Interrupted, WorkerError
from gbs_dist.output.terminal.job import show_job
from gbs_dist.output.terminal.screen import Screen
from gbs_dist.runtime.pools import MEMORY_REMEDY
from gbs_dist.sources.tables.reading import UnclearTableError, as_flags

REFUTED, BAD_INPUT, FAILED, BROKEN, INTERRUPTED = 1, 2, 3, 4, 130

_T = TypeVar("_T")


def until_interrupted(call: Callable[..., _T], *arguments: Any, **named: Any) -> tuple[_T, int]:
    """What was found, with the exit status so far."""
    try:
        return call(*arguments, **named, progress=True), 0
    except Interrupted as stop:
        return stop.result, INTERRUPTED


def end_with_job(screen: Screen, job: JobResult, status: int = 0) -> NoReturn:
    summary, ending = job.summary, f"{job.kind.headline(job.summary)}. Results are in {job.folder}"
    show_job(screen, summary | {"skipped": job.kind.skipped(summary)}, job.overview(), ending)
    sys.exit(status or (REFUTED if summary["violations"] else FAILED if summary["failed"] else 0))


def as_ray_job(command: Callable[[], object]) -> None:
    """Ray takes any status but 0 for a failure, to be tried again. A violated claim is a result."""
    try:
        command()
    except SystemExit as stop:
        if stop.code != REFUTED:
            raise


def results_screen() -> Screen:
    """Standard output, once the work is done. A reader that leaves ends us, as it would `cat`."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return Screen()


def _say_error(error: Exception) -> None:
    first, *rest = getattr(error, "lines", None) or [str(error)]
    if isinstance(error, MemoryError):
        first = f"out of memory: {MEMORY_REMEDY}. {first}".strip()
    if isinstance(error, UnclearTableError):
        command = f"gbs-dist {shlex.join(sys.argv[1:])} {as_flags(error.options)}"
        first, *rest = error.explained(as_flags, command)
    screen = Screen(stderr=True)
    screen.say(f"error: {first}", "red")
    for line in rest:
        screen.say(line, wrap=False)  # a command must stay whole, to be copied


def guarded(command: Callable[[], object]) -> None:
    """Errors that are meant for the user become a message and a status."""
    try:
        try:
            command()
        finally:
            sys.stdout.flush()
    except (InputError, WorkerError, MemoryError) as error:
        _say_error(error)
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except OSError as error:  # such as a full disk under standard output
        _say_error(error)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python fails to flush it again
        sys.exit(BROKEN)
    except Exception:  # Python would exit with 1, which means that a check failed
        traceback.print_exc()
        sys.exit(BROKEN)
    finally:
        signal.signal(signal.SIGPIPE, signal.SIG_IGN)  # as Python sets it
