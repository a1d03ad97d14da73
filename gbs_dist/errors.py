"""The errors that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

_MOST_COMPARED, _LONGEST_NAME = 10_000, 60  # comparing more would keep an error waiting


class InputError(ValueError):
    """A source, job or option that cannot be used. The message names the cause."""

    @property
    def lines(self) -> list[str]:
        """The message. A line break within one of these is part of some name."""
        return list(map(str, self.args))

    def __str__(self) -> str:
        return "\n".join(self.lines)


class NoProblemError(InputError):
    """Valid parameters that define no problem, such as m > d. A grid skips these."""


class FunctionError(InputError):
    """A user's family gave no table for some parameters. A grid fails that cell alone."""


class UndecidedError(ValueError):
    """A figure is known only within bounds, and those do not settle what was asked of it."""


class WorkerError(RuntimeError):
    """The workers could not be started, or kept failing on one problem."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one that is."""
    choices = list(known)
    if not choices:
        return InputError(f"unknown {kind} {name!r}: there are none")
    short = {one[:_LONGEST_NAME]: one for one in choices[:_MOST_COMPARED]}
    nearest = short[get_close_matches(name.lower()[:_LONGEST_NAME], short, n=1, cutoff=0)[0]]
    listed = ", ".join(choices[:20]) + (", ..." if len(choices) > 20 else "")
    return InputError(f"unknown {kind} {name!r}: did you mean {nearest!r}? Known: {listed}")


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `result` is what the call would have returned, with the bounds proven so far."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result
