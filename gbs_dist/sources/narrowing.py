"""What is left of a problem once some answers are known, or a test cannot be made."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import NoProblemError, unknown
from gbs_dist.problem import Problem
from gbs_dist.rules import YES_NO
from gbs_dist.text import matching_answer, places_of

_T = TypeVar("_T")


def _chosen(listed: Sequence[_T] | None, places: Any) -> Any:
    return listed and tuple(listed[at] for at in places)


def _test_names(problem: Problem) -> list[str]:
    return [problem.test_names[test] for test in range(problem.tests)]


def _with_rows(problem: Problem, rows: NDArray[np.int64]) -> Problem:
    by_row = {key: _chosen(getattr(problem, key), rows) for key in ("names", "labels", "weights")}
    return replace(problem, packed=problem.packed[rows], origin=None, **by_row)


def answer_text(answer: object) -> str:
    return YES_NO[bool(answer)] if isinstance(answer, bool | np.bool_) else str(answer)


def _test_and_answer(problem: Problem, names: list[str], pair: str) -> tuple[int, int]:
    """Either name may hold an equals sign. A test such as legs=4 needs no answer, to say yes."""
    splits = [(pair[:at], pair[at + 1 :]) for at, sign in enumerate(pair) if sign == "="]
    for name, text in [*reversed(splits), (pair, "yes")]:
        if len(found := places_of(name.strip(), names)) == 1:
            answers = problem.answers_of(test := found[0])
            if (answer := matching_answer(text.strip(), answers)) is None:
                raise unknown(f"answer to {names[test]},", text, answers)
            return test, answers.index(answer)
    raise unknown("test", splits[-1][0], names)


def narrowed(problem: Problem, given: Mapping[str, str]) -> Problem:
    """The rows that these answers keep. Their tests stay, but can no longer rule anything out."""
    rows, names, notes = np.arange(problem.n), _test_names(problem), list(problem.notes)
    for pair in map("=".join, given.items()):
        test, answer = _test_and_answer(problem, names, pair)
        kept, said = problem.divide(rows, test)[answer], problem.answers_of(test)[answer]
        if not len(kept):
            raise NoProblemError(f"no hypothesis fits the given answers, as far as {pair}")
        notes.append(f"given that {names[test]} is {said}: {len(kept):,} of {len(rows):,} are left")
        rows = kept
    return replace(_with_rows(problem, rows), notes=tuple(notes)).settled()


def without_test(problem: Problem, hypotheses: Sequence[str], name: str) -> Problem:
    """Those hypotheses, with every other test. Rows that only it told apart merge."""
    wanted, names = set(hypotheses), _test_names(problem)
    left = _with_rows(problem, np.flatnonzero([one[0] in wanted for one in problem.names]))
    test = names.index(name)
    others = [at for at in range(problem.tests) if at != test]
    table = np.delete(left.table, slice(*problem.first_columns[test : test + 2]), axis=1)
    return replace(
        left,
        packed=np.packbits(table, axis=1, bitorder="little"),
        tests=len(others),
        test_names=_chosen(names, others),
        answers=_chosen(problem.answers, others),
        costs=_chosen(problem.costs, others),
    ).settled()
