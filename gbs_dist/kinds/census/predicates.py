"""A user's predicate against a census."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.enumeration.counting import ClassCounter
from gbs_dist.jobs.conjectures.asking import Conjecture, Predicate, holds
from gbs_dist.jobs.conjectures.figure import Figure
from gbs_dist.kinds.census.counting import analyse_example
from gbs_dist.kinds.census.counts import FIGURES, Case, Counts, Key
from gbs_dist.kinds.census.scope import Scope
from gbs_dist.output.notebook import Result
from gbs_dist.output.terminal.progress import Progress
from gbs_dist.text import counted

_CLASSES_AT_A_TIME = 5000
_ORDER = " That assumes that the order of rows and tests makes no difference to the predicate."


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
        held = holds(predicate, problem := SmallProblem(figures, scope, mask))
        table_read |= problem._table_read
        if not held:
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
        if not holds(predicate, SmallProblem(cases[key][1], scope, mask)):
            best = cases[key][0]._replace(example=scope.rows(mask))
            left = {key: left[key] for key in smaller(left)}
        elif not left[key]:
            del left[key]
    return Answer(best, table_read)


def ask_about_censuses(
    predicate: Predicate,
    censuses: Iterable[Counts],
    covered: str,
    memory: int,
    progress: bool = False,
) -> Conjecture:
    """They come in the order of size. `covered` says what they hold, such as "tests <= 4"."""
    classes, caveat = 0, ""
    for counts in censuses:
        with Progress(progress) as display:
            found, table_read = ask_about_all(
                predicate, counts, memory, lambda share: display.update(share, "asked")
            )
        caveat = _ORDER if table_read else caveat
        if found:
            n, width, rows = found.size
            return Conjecture(
                Result(analyse_example(found, memory) | {"source": "counterexample"}),
                f"The smallest counterexample has {n} hypotheses and {counted(width, 'test')}. "
                f"Its rows are {rows}.{caveat}",
            )
        classes += counts.classes - len(counts.skipped())
    return Conjecture(
        None,
        f"There is no counterexample with {covered}: "
        f"it holds on all {counted(classes, 'class', 'classes')} of problems.{caveat}",
    )
