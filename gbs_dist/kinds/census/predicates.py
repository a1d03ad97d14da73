"""A user's predicate against a census."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.enumeration.counting import ClassCounter
from gbs_dist.errors import InputError
from gbs_dist.kinds.census.counts import FIGURES, Case, Counts, Key
from gbs_dist.kinds.census.figure import Figure
from gbs_dist.kinds.census.scope import Scope

_CLASSES_AT_A_TIME = 5000


class SmallProblem:
    """What a conjecture is asked about. Every figure is a Fraction, so that 1 / n is exact too."""

    n: Fraction
    tests: Fraction  # the distinct ones
    worst_max: Fraction
    worst_min: Fraction
    average_max: Fraction
    average_min: Fraction
    beta_reached: Fraction
    c: Fraction
    k: Fraction
    alpha: Fraction
    beta: Fraction
    beta_star: Fraction
    optimal_worst: Fraction
    optimal_average: Fraction

    def __init__(self, figures: Mapping[str, Figure], scope: Scope, mask: int) -> None:
        vars(self).update(figures)
        self._scope, self._mask, self._table_read = scope, mask, False

    @property
    def table(self) -> NDArray[np.bool_]:
        """A row for each hypothesis, and a column for each distinct test."""
        self._table_read = True
        return self._scope.table(self._mask)

    def __getitem__(self, name: str) -> Fraction:
        return Figure(vars(self)[name])

    def __repr__(self) -> str:
        figures = ", ".join(f"{name}={getattr(self, name)}" for name in FIGURES)
        return f"SmallProblem({self._scope.rows(self._mask)!r}, {figures})"


Predicate = Callable[[SmallProblem], object]


def _holds(predicate: Predicate, problem: SmallProblem) -> bool:
    try:
        answer = predicate(problem)
    except Exception as error:
        error.add_note(f"The conjecture was asked about {problem!r}")
        raise
    if not isinstance(answer, bool | np.bool_):
        raise InputError(f"a conjecture returns True or False, not {answer!r}")
    return bool(answer)


def _every_class(
    scope: Scope, memory: int, tell: Callable[[float], None]
) -> Iterator[tuple[Key, int]]:
    counter, at, classes = (
        ClassCounter(scope.count, scope.points_are_rows, memory, apart=True),
        0,
        0,
    )
    while at < scope.sets:
        at = counter.count(at, scope.sets, _CLASSES_AT_A_TIME)
        for *key, _, _, _, mask in counter.collect().tolist():
            classes += 1
            yield (*key, 0), mask
        tell(classes / scope.classes)


class Answer(NamedTuple):
    counterexample: Case | None  # the smallest
    table_read: bool


def ask_about_all(
    predicate: Predicate, counts: Counts, memory: int, tell: Callable[[float], None]
) -> Answer:
    """One answer stands for all classes with the same figures, unless it came from the table.

    `tell` gets the share that is done of a pass over every class.
    """
    scope, best, table_read = counts.scope, None, False
    cases: dict[Key, tuple[Case, dict[str, Figure]]] = {}  # whose other classes must be asked about
    for key, mask, case in counts.keyed_cases():
        figures = {name: Figure(value) for name, value in case.figures.items()}
        holds = _holds(predicate, problem := SmallProblem(figures, scope, mask))
        table_read |= problem._table_read
        if not holds:
            best = case
            break
        if problem._table_read and case.classes > 1:
            cases[key] = case, figures

    def smaller(keys: Iterable[Key]) -> list[Key]:
        return [key for key in keys if not best or cases[key][0].size[:2] < best.size[:2]]

    left = {key: cases[key][0].classes for key in smaller(cases)}
    classes = _every_class(scope, memory, tell)
    while left:
        key, mask = next(classes)
        if key not in left:
            continue
        left[key] -= 1
        if not _holds(predicate, SmallProblem(cases[key][1], scope, mask)):
            best = cases[key][0]._replace(example=scope.rows(mask))
            left = {key: left[key] for key in smaller(left)}
        elif not left[key]:
            del left[key]
    return Answer(best, table_read)
