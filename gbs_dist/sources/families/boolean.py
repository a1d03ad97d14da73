"""Families whose tests are the assignments of d bits: ML's Problems 2, 3 and 5."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations
from math import comb, factorial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbs_dist.problem import Numbered, check_size
from gbs_dist.sources.families.family import (
    Built,
    Family,
    Parameter,
    power,
    rational,
    require,
    stack,
    whole,
)

_Clause = tuple[int, ...]
_D = Parameter("variables", whole())


def _assignments(d: int) -> int:
    check_size(1, power(2, d))
    return 1 << d


def _bits(d: int) -> NDArray[np.bool_]:
    """Line i holds x(i+1), which is that character of the test's name, in every assignment."""
    every = np.arange(1 << d, dtype=np.int32)
    return stack((every >> (d - 1 - variable) & 1 for variable in range(d)), d, 1 << d)


def _built(d: int, rows: Iterator[Any], names: list[str]) -> Built:
    return Built(stack(rows, len(names), 1 << d), names, Numbered(f"x={{:0{d}b}}", 0))


def _clause_name(clause: _Clause) -> str:
    return "|".join(f"x{variable + 1}" for variable in clause)


def _disjunction_size(d: int, m: int) -> tuple[int, int]:
    require(m <= d, "m is more than d")
    tests = _assignments(d)
    return sum(comb(d, size) for size in range(1, m + 1)), tests


def _disjunction(d: int, m: int) -> Built:
    clauses = [clause for size in range(1, m + 1) for clause in combinations(range(d), size)]
    bits = _bits(d)
    rows = (bits[list(clause)].any(axis=0) for clause in clauses)
    return _built(d, rows, list(map(_clause_name, clauses)))


def _cnf_size(d: int, m: int, l: int) -> tuple[int, int]:  # noqa: E741 (the paper's name)
    require(0 < m * l <= d, "l clauses of m variables need 1 <= m * l <= d")
    tests = _assignments(d)
    return factorial(d) // (factorial(d - m * l) * factorial(m) ** l * factorial(l)), tests


def _formulas(variables: tuple[int, ...], m: int, clauses: int) -> Iterator[tuple[_Clause, ...]]:
    if clauses == 0:
        yield ()
        return
    for at in range(len(variables) - m * clauses + 1):
        for others in combinations(variables[at + 1 :], m - 1):
            rest = tuple(variable for variable in variables[at + 1 :] if variable not in others)
            for formula in _formulas(rest, m, clauses - 1):
                yield ((variables[at], *others), *formula)


def _cnf(d: int, m: int, l: int) -> Built:  # noqa: E741
    formulas, bits = list(_formulas(tuple(range(d)), m, l)), _bits(d)
    rows = (bits[np.array(formula)].any(axis=1).all(axis=0) for formula in formulas)
    names = ["&".join(f"({_clause_name(clause)})" for clause in formula) for formula in formulas]
    return _built(d, rows, names)


def _linear_kinds(d: int, r: Fraction) -> list[tuple[int, int, int]]:
    """The counts of +1 and of -1 weights, and the thresholds, that meet both inequalities."""
    require(r >= 1, "with r below 1, no classifier meets both inequalities")
    return [
        (plus, minus, b)
        for plus in range(d + 1)
        for minus in range(d + 1 - plus)
        for b in range(-minus, plus)
        if plus - b <= r * (minus + b) - Fraction(d, 8)
        and minus + b <= r * (plus - b - 1) - Fraction(d, 8)
    ]


def _linear_size(d: int, r: Fraction) -> tuple[int, int]:
    tests = _assignments(d)
    return sum(
        comb(d, plus) * comb(d - plus, minus) for plus, minus, _ in _linear_kinds(d, r)
    ), tests


def _classifiers(d: int, kinds: list[tuple[int, int, int]]) -> Built:
    classifiers = [
        (up, down, b)
        for plus, minus, b in kinds
        for up in combinations(range(d), plus)
        for down in combinations(sorted(set(range(d)) - set(up)), minus)
    ]
    every = np.arange(1 << d, dtype=np.int32)

    def count(variables: _Clause) -> Any:
        return np.bitwise_count(every & sum(1 << (d - 1 - at) for at in variables)).view(np.int8)

    names = [
        "w="
        + "".join("+" if at in up else "-" if at in down else "0" for at in range(d))
        + f" b={b}"
        for up, down, b in classifiers
    ]
    return _built(d, (count(up) - count(down) > b for up, down, b in classifiers), names)


def _special_size(d: int) -> tuple[int, int]:
    require(d > 0 and d % 4 == 0, "d is not a positive multiple of 4")
    tests = _assignments(d)
    return comb(d, d // 2), tests


FAMILIES = (
    Family(
        "disjunction",
        "ML Problem 2: an OR of 1 to m of d variables",
        "disjunction:d=8,m=2",
        _disjunction_size,
        _disjunction,
        {"d": _D, "m": Parameter("most variables in the OR", whole())},
    ),
    Family(
        "cnf",
        "ML Problem 3: an AND of l disjoint ORs, each of m variables",
        "cnf:d=6,m=2,l=2",
        _cnf_size,
        _cnf,
        {
            "d": _D,
            "m": Parameter("variables in a clause", whole()),
            "l": Parameter("clauses", whole()),
        },
    ),
    Family(
        "linear",
        "ML Problem 5: w·x > b, with weights -1, 0 or 1 and a balanced threshold",
        "linear:d=4,r=3",
        _linear_size,
        lambda d, r: _classifiers(d, _linear_kinds(d, r)),
        {"d": _D, "r": Parameter("greatest ratio of overshoot to undershoot", rational)},
    ),
    Family(
        "linear_special",
        "the case that closes ML §4.4: half the weights are 1, the rest 0, and b = d/4 - 1",
        "linear_special:d=4",
        _special_size,
        lambda d: _classifiers(d, [(d // 2, 0, d // 4 - 1)]),
        {"d": Parameter("variables, a multiple of 4", whole())},
    ),
)
