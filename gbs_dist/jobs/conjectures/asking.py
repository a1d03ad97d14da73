"""One question to a predicate, and what all the answers come to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbs_dist.errors import InputError
from gbs_dist.output.notebook import Result

Predicate = Callable[[Any], object]


@dataclass(frozen=True, repr=False)
class Conjecture:
    """It is true if it `holds`. Printed, it says what was found."""

    counterexample: Result | None  # the smallest, with its table and witnesses
    statement: str
    open: tuple[str, ...] = ()  # the sources of a job's cells on which it was not decided
    is_settled: bool = True  # no cell is open, failed or not reached

    @property
    def holds(self) -> bool | None:
        """None if there is no counterexample, but there may be one among the other cells."""
        if self.counterexample is not None:
            return False
        return True if self.is_settled else None

    def __bool__(self) -> bool:
        return bool(self.holds)

    def __repr__(self) -> str:
        return self.statement


def holds(predicate: Predicate, problem: object) -> bool:
    try:
        answer = predicate(problem)
    except Exception as error:
        error.add_note(f"The conjecture was asked about {problem!r}")
        raise
    if not isinstance(answer, bool | np.bool_):
        raise InputError(f"a conjecture returns True or False, not {answer!r}")
    return bool(answer)
