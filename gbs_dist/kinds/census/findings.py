"""From the joint distribution to verdicts and extremes, each with its smallest table."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

from gbs_dist.bounds import Bounds
from gbs_dist.claims import claim_named, judge
from gbs_dist.claims.claim import VERDICTS, Claim
from gbs_dist.claims.objectives import DEPTH_OBJECTIVES, objective_value
from gbs_dist.kinds.census.counts import Case
from gbs_dist.kinds.census.scope import Scope, table_name
from gbs_dist.result import FORMAT
from gbs_dist.work import Document

_DEPTHS = ("worst_max", "worst_min", "average_max", "optimal_worst", "optimal_average")
_WITH_TABLES = ("examples", "extremes", "least_beta_star")


def _grouped(cases: Iterable[Case], names: Sequence[str]) -> Iterable[list[Case]]:
    """By those figures, in the order given."""
    groups = defaultdict(list)
    for case in cases:
        groups[tuple(case.figures[name].as_integer_ratio() for name in names)].append(case)
    return groups.values()


def _evidence(case: Case, names: Iterable[str]) -> tuple[int, dict[str, Bounds]]:
    return int(case.figures["n"]), {name: Bounds.of(case.figures[name]) for name in names}


def _classes(cases: Iterable[Case]) -> int:
    return sum(case.classes for case in cases)


def _smallest(cases: Sequence[Case]) -> Document:
    n, tests, rows = min(case.size for case in cases)
    return {
        "classes": _classes(cases),
        "table": table_name(rows),
        "n": n,
        "tests": tests,
        "rows": rows,
    }


def _by_verdict(cases: Sequence[Case], claim: Claim) -> dict[str, list[Case]]:
    names, found = [claim.figure, *claim.needs], defaultdict[str, list[Case]](list)
    for group in _grouped(cases, ["n", *names]):
        if finding := judge(*_evidence(group[0], names), None, [claim.id]).get(claim.id):
            found[finding["verdict"]] += group
    return {verdict: found[verdict] for verdict in VERDICTS if verdict in found}


def _extreme(cases: Sequence[Case], objective: str, names: Sequence[str]) -> Document:
    found = defaultdict[Fraction, list[Case]](list)
    for group in _grouped(cases, ["n", *names]):
        found[objective_value(objective, *_evidence(group[0], names))] += group
    return {"objective": objective, "value": str(max(found)), **_smallest(found[max(found)])}


def _least_splits(cases: Sequence[Case]) -> Iterator[Document]:
    groups = _grouped(cases, ("c", "alpha"))
    for group in sorted(groups, key=lambda one: (-one[0].figures["c"], -one[0].figures["alpha"])):
        least = min(case.figures["beta_star"] for case in group)
        attaining = [case for case in group if case.figures["beta_star"] == least]
        names = ("c", "alpha", "beta", "beta_star")
        yield {name: str(attaining[0].figures[name]) for name in names} | _smallest(attaining)


def _depths(cases: Sequence[Case]) -> Document:
    found = defaultdict[str, Counter[str]](Counter)
    for case in sorted(cases, key=lambda one: (one.figures["n"], one.figures["worst_max"])):
        found[str(case.figures["n"])][str(case.figures["worst_max"])] += case.classes
    return {n: dict(counts) for n, counts in found.items()}


def findings(cases: Sequence[Case], claims: Iterable[str]) -> Document:
    found: Document = {"claims": {}, "violations": [], "examples": []}
    found["extremes"] = [_extreme(cases, name, _DEPTHS) for name in DEPTH_OBJECTIVES if cases]
    for name in claims if cases else ():
        judged = _by_verdict(cases, claim := claim_named(name))
        found["claims"][name] = {one: _classes(judged[one]) for one in judged}
        for verdict in ("violated", "tight"):
            if verdict in judged:
                example = _smallest(judged[verdict])
                found["examples"].append({"claim": name, "verdict": verdict, **example})
                if verdict == "violated" and not claim.erratum:
                    found["violations"].append({"source": example["table"], "claim": name})
        if judged.keys() - {"vacuous"} == {"holds"}:  # how near it comes
            found["extremes"].append(_extreme(judged["holds"], name, [claim.figure, *claim.needs]))
    return found | {"least_beta_star": list(_least_splits(cases)), "worst_max_by_n": _depths(cases)}


def tables_of(found: Document) -> dict[str, str]:
    """The rows of each table that the findings name, by its file."""
    return {one["table"]: one["rows"] for key in _WITH_TABLES for one in found[key]}


def census_summary(
    scope: Scope, cases: Sequence[Case], skipped: Sequence[Document], claims: Iterable[str]
) -> Document:
    """With the keys of a grid's summary, for which each class is a cell."""
    exact = _classes(cases)
    classes = exact + len(skipped)
    sets = sum(case.sets for case in cases) + sum(one["sets"] for one in skipped)
    return {
        "format": FORMAT,
        "kind": "census",
        scope.fixed: scope.count,
        "complete": (classes, sets) == (scope.classes, scope.sets),
        "classes": classes,
        "sets": sets,
        "cells": scope.classes,
        "exact": exact,
        "bounded": 0,
        "pending": scope.classes - classes,
        "resumed": 0,
        "failed": [],
        **findings(cases, claims),
        "skipped": list(skipped),
    }
