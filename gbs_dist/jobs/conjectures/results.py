"""A user's predicate against the results of a job."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import InputError, UndecidedError, unknown
from gbs_dist.jobs.conjectures.asking import Conjecture, Predicate, holds
from gbs_dist.jobs.conjectures.figure import Figure, Unsettled
from gbs_dist.output.figures import CACHED, PARAMETER, Span, figures_of, parameter_name
from gbs_dist.output.notebook import Result
from gbs_dist.sources.parameters import Value, is_number
from gbs_dist.text import counted
from gbs_dist.work import Document


class _LackingError(AttributeError):
    """This cell has no figure or parameter of that `name`, though others may."""


@lru_cache(CACHED)
def _figure(span: Span) -> Figure | Unsettled:
    return Figure(span.ends[0]) if span.exact else Unsettled(span.bounds.lower, span.bounds.upper)


def _parameter(value: Value) -> object:
    return Figure(value) if isinstance(value, int | Fraction) and is_number(value) else value


class _Parameters(dict[str, Any]):
    def __missing__(self, name: str) -> Any:
        raise _LackingError(name, name=parameter_name(name))


class MeasuredProblem:
    """What a conjecture about a job is asked about. Figures and parameters are its attributes.

    `n` and `tests` are always the table's. A parameter whose name is taken, such as `n`, is
    `parameter_n`, and every parameter is in `parameters` under its own name.
    """

    def __init__(self, result: Result) -> None:
        self.result, self.source, self.family = result, result.source, result.family
        self.parameters = _Parameters({k: _parameter(v) for k, v in result.parameters.items()})
        self._values: dict[str, Any] = {
            "n": Figure(result.n),
            "tests": Figure(result.document["tests"]),
            "rules": result.rules,
            "inseparable": Figure(result.inseparable_count),
            **{name: _figure(span) for name, span in figures_of(result).items()},
            **{parameter_name(name): value for name, value in self.parameters.items()},
        }
        self._read: set[str] = set()

    @property
    def table(self) -> NDArray[np.bool_]:
        """A row for each hypothesis, and a column for each test. Only a yes/no table has one."""
        if (problem := self.result.problem()).answers:
            raise InputError(f"{self.source} is no definite yes/no table: use result.problem()")
        return problem.table

    def __getitem__(self, name: str) -> Any:
        self._read.add(name)
        if name not in self._values:
            raise _LackingError(f"{self.source} has no {name}", name=name)
        return self._values[name]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self[name]

    def __repr__(self) -> str:
        return repr(self.result)

    def _mistakable(self) -> set[str]:
        """The figures that were read, and that differ from a parameter of the same name."""
        shared = self._read & self.parameters.keys() & self._values.keys()
        return {name for name in shared if str(self._values[name]) != str(self.parameters[name])}


class _Answers:
    def __init__(self) -> None:
        self.held = self.refuted = 0
        self.smallest: Result | None = None
        self.open: list[str] = []
        self.known: dict[str, None] = {}  # the names that some cell has, in order
        self.lacking: set[str] = set()
        self.mistakable: set[str] = set()

    def ask(self, predicate: Predicate, result: Result) -> None:
        problem = MeasuredProblem(result)
        self.known |= dict.fromkeys(problem._values)
        try:
            if holds(predicate, problem):
                self.held += 1
            else:
                self.refuted += 1
                self.smallest = min(self.smallest or result, result, key=_size)
        except UndecidedError:
            self.open.append(result.source)
        except _LackingError as error:
            self.open.append(result.source)
            self.lacking.add(name := str(error.name))
            if name in result.document.get("not_offered", ()):
                self.known[name] = None  # it is no slip
        self.mistakable |= problem._mistakable()

    def check_names(self) -> None:
        for name in sorted(self.lacking - self.known.keys()):
            if PARAMETER + name in self.known:
                raise InputError(f"{name} was not measured. The parameter is {PARAMETER}{name}")
            raise unknown("figure or parameter", name, self.known)


def _size(result: Result) -> tuple[int, int]:
    return result.n, result.document["tests"]


def _statement(answers: _Answers, without_result: int) -> str:
    asked = counted(answers.held + answers.refuted + len(answers.open), "cell")
    if (smallest := answers.smallest) is not None:
        n, tests = _size(smallest)
        said = [
            f"It fails on {answers.refuted:,} of {asked}.",
            f"The smallest counterexample is {smallest.source}, with "
            f"{counted(n, 'hypothesis', 'hypotheses')} and {counted(tests, 'test')}.",
        ]
    elif answers.open or without_result or not answers.held:
        said = [f"It is not decided: it holds on {answers.held:,} of {asked}, and fails on none."]
    else:
        said = [f"There is no counterexample in this job: it holds on all {asked}."]
    if answers.open:
        said.append(f"It is open on {len(answers.open):,}, such as {answers.open[0]}.")
    if answers.lacking:
        said.append(f"Some cells have no {' or '.join(sorted(answers.lacking))}.")
    if without_result:
        said.append(f"{counted(without_result, 'more cell')} failed or had not been reached.")
    for name in sorted(answers.mistakable):
        said.append(f"Here {name} is the table's figure; the parameter is {PARAMETER}{name}.")
    return " ".join(said)


def ask_about_results(
    predicate: Predicate, results: Iterable[Result], summary: Document
) -> Conjecture:
    answers = _Answers()
    for result in results:
        answers.ask(predicate, result)
    answers.check_names()
    without_result = len(summary["failed"]) + summary["pending"]
    is_settled = bool(answers.held) and not (answers.open or without_result)
    statement = _statement(answers, without_result)
    return Conjecture(answers.smallest, statement, tuple(answers.open), is_settled)
