"""A user's predicate against a census."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from math import isclose
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbs_dist.census.counts import FIGURES, Case, Counts, Key
from gbs_dist.census.scope import Scope
from gbs_dist.engine.census import Counter
from gbs_dist.errors import InputError

_CLASSES_AT_A_TIME = 5000


class Figure(Fraction):
    """A fraction that will not let a float's rounding decide a comparison."""

    __slots__ = ()
    __hash__ = Fraction.__hash__

    def _plain(self, other: object) -> Fraction:
        plain = Fraction(self)
        if isinstance(other, float) and plain != other and isclose(plain, other, rel_tol=1e-12):
            raise InputError(
                f"the float {other} is too close to {plain} to be compared: write {plain!r}"
            )
        return plain

    def __eq__(self, other: object) -> bool:
        return self._plain(other) == other

    def __lt__(self, other: Any) -> bool:
        return bool(self._plain(other) < other)

    def __le__(self, other: Any) -> bool:
        return bool(self._plain(other) <= other)

    def __gt__(self, other: Any) -> bool:
        return bool(self._plain(other) > other)

    def __ge__(self, other: Any) -> bool:
        return bool(self._plain(other) >= other)

    def __index__(self) -> int:
        if self.denominator != 1:
            raise TypeError(f"{self} is not a whole number")
        return self.numerator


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
    counter, at, classes = Counter(scope.count, scope.points_are_rows, memory, apart=True), 0, 0
    while at < scope.sets:
        at = counter.count(at, scope.sets, _CLASSES_AT_A_TIME)
        for *key, _, _, _, mask in counter.collect().tolist():
            classes += 1
            yield (*key, 0), mask
        tell(classes / scope.classes)


def smallest_counterexample(
    predicate: Predicate, counts: Counts, memory: int, tell: Callable[[float], None]
) -> Case | None:
    """One answer stands for all classes with the same figures, unless it came from the table.

    `tell` gets the share that is done of a pass over every class.
    """
    scope, best = counts.scope, None
    by_table: dict[Key, tuple[Case, dict[str, Figure]]] = {}
    for key, mask, case in counts.keyed_cases():
        figures = {name: Figure(value) for name, value in case.figures.items()}
        holds = _holds(predicate, problem := SmallProblem(figures, scope, mask))
        if not holds:
            best = case
            break
        if problem._table_read and case.classes > 1:
            by_table[key] = case, figures
    # Only a table that is smaller than the counterexample can still replace it.
    by_table = {
        key: one for key, one in by_table.items() if not best or one[0].size[:2] < best.size[:2]
    }
    for key, mask in _every_class(scope, memory, tell) if by_table else ():
        if key not in by_table:
            continue
        case, figures = by_table[key]
        if (not best or case.size[:2] < best.size[:2]) and not _holds(
            predicate, SmallProblem(figures, scope, mask)
        ):
            best = case._replace(example=scope.rows(mask))
    return best
