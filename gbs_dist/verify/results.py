"""Checks one result: each bound against its witness, and the verdicts against the figures."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Literal

import numpy as np

from gbs_dist.bounds import Bounds, parse_rational, rational_text
from gbs_dist.claims import CLAIMS, judge
from gbs_dist.claims.ratios import information_bound, ratios
from gbs_dist.problem import Origin
from gbs_dist.result import FORMAT, Result
from gbs_dist.sources.source import FAMILIES, family_source
from gbs_dist.verify import coherence, graphs, trees
from gbs_dist.verify.branches import check_proof, differences
from gbs_dist.verify.table import RefusedError, Table, expect
from gbs_dist.work import Document

Ground = Literal["certificate", "counting", "search"]
_SIDES = ("lower", "upper")
_MALFORMED = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    StopIteration,
    zlib.error,
)


@dataclass
class Verification:
    source: str
    measures: dict[str, Bounds] = field(default_factory=dict)
    grounds: dict[str, dict[str, Ground]] = field(default_factory=dict)  # by measure and side
    rebuilt: bool = False  # the table was built again from its family, and is the same
    faults: list[str] = field(default_factory=list)

    @contextmanager
    def checking(self, what: str) -> Iterator[None]:
        try:
            yield
        except RefusedError as error:
            self.faults.append(f"{what}: {error}")
        except _MALFORMED as error:
            self.faults.append(f"{what}: malformed ({type(error).__name__}: {error})")


_Check = Callable[[Document], Fraction]


def _certificates(table: Table, witnesses: Document) -> list[tuple[str, str, str, _Check]]:
    """Each measure, the side that a witness proves, that witness's key, and its check."""

    @cache
    def tree(root: int | str, greedy: bool = True) -> trees.TreeFacts:
        return trees.check_tree(table, witnesses.get("nodes", []), root, greedy)

    def leftmost(witness: Document) -> trees.TreeFacts:
        expect(tree(witness["tree"]).is_leftmost, "a tie does not go to the leftmost test")
        return tree(witness["tree"])

    def all_subsets(witness: Document) -> Fraction:
        return check_proof(
            differences(table, np.arange(table.n), witness["tests"]), witness["proof"]
        )

    return [
        ("worst_max", "lower", "path", lambda w: trees.path_depth(table, w)),
        ("worst_max", "lower", "tree", lambda w: tree(w["tree"]).worst),
        ("worst_min", "upper", "tree", lambda w: tree(w["tree"]).worst),
        ("average_max", "lower", "tree", lambda w: tree(w["tree"]).average),
        ("average_min", "upper", "tree", lambda w: tree(w["tree"]).average),
        ("optimal_worst", "upper", "tree", lambda w: tree(w["tree"], greedy=False).worst),
        ("optimal_average", "upper", "tree", lambda w: tree(w["tree"], greedy=False).average),
        ("beta_reached", "upper", "path", lambda w: table.split(trees.follow(table, w["path"]))),
        *(("worst_first", side, "tree", lambda w: leftmost(w).worst) for side in _SIDES),
        *(("average_first", side, "tree", lambda w: leftmost(w).average) for side in _SIDES),
        (
            "c",
            "lower",
            "distribution",
            lambda w: coherence.from_distribution(table, w["distribution"]),
        ),
        ("c", "upper", "dual", lambda w: coherence.from_dual(table, w["dual"])),
        ("k", "lower", "cut", lambda w: graphs.k_from_cut(table, w["cut"])),
        (
            "k",
            "upper",
            "spanning_tree",
            lambda w: graphs.k_from_spanning_tree(table, w["spanning_tree"]),
        ),
        ("alpha", "lower", "edges", lambda w: graphs.alpha_from_edges(table, w)),
        ("alpha", "upper", "cut", lambda w: graphs.alpha_from_cut(table, w)),
        ("beta_star", "lower", "proof", all_subsets),
        ("beta_star", "upper", "subset", lambda w: table.split(table.rows(w["subset"]))),
    ]


def _by_counting(name: str, n: int) -> Bounds:
    """What holds for every table of n distinct rows."""
    if "worst" in name:
        return Bounds.of(information_bound("worst", n), n - 1)
    if "average" in name:
        return Bounds(information_bound("average", n), Fraction(n * (n + 1) // 2 - 1, n))
    return {
        "c": Bounds.of(0, Fraction(1, 2)),
        "k": Bounds.of(0, n),
        "alpha": Bounds.of(Fraction(1, n), 1),
        "beta": Bounds.of(0, Fraction(1, 3)),
        "beta_reached": Bounds.of(Fraction(1, n), Fraction(1, min(n, 2))),
        "beta_star": Bounds.of(Fraction(1, n), Fraction(1, min(n, 3))),
    }[name]


def _check_figures(report: Verification, result: Result, table: Table) -> None:
    for name, bounds in result.measures.items():
        report.grounds[name] = dict.fromkeys(_SIDES, "search")
        with report.checking(name):
            limits = _by_counting(name, table.n)
            expect(bounds.lower in limits and bounds.upper in limits, f"it must lie in {limits}")
            expect(bounds.exact or result.stopped, "a finished search gives an exact figure")
            for side in _SIDES:
                if getattr(bounds, side) == getattr(limits, side):
                    report.grounds[name][side] = "counting"
    for name, side, key, check in _certificates(table, result.witnesses):
        with report.checking(f"{name}, {side} bound"):
            if key in result.witnesses.get(name, {}):
                proven, stated = check(result.witnesses[name]), getattr(result[name], side)
                # While the search for alpha goes on, its cut may prove more than it has noticed.
                ahead = (name, side) == ("alpha", "upper") and result[name].lower <= proven < stated
                expect(
                    proven == stated or ahead,
                    f"the witness proves {rational_text(proven)}, not {rational_text(stated)}",
                )
                report.grounds[name][side] = "certificate"


def _check_relations(report: Verification, result: Result) -> None:
    figures, grounds = result.measures, report.grounds
    for chain in (
        ("optimal_worst", "worst_min", "worst_first", "worst_max"),
        ("optimal_average", "average_min", "average_first", "average_max", "worst_max"),
        ("average_min", "worst_min"),
        ("beta_star", "beta_reached"),
    ):
        for small, large in combinations([name for name in chain if name in figures], 2):
            expect(figures[small].lower <= figures[large].upper, f"{small} exceeds {large}")
            for side, known, other in (("lower", small, large), ("upper", large, small)):
                same = getattr(figures[small], side) == getattr(figures[large], side)
                if same and grounds[other][side] == "search":
                    grounds[other][side] = grounds[known][side]
    expect(result.document["ratios"] == ratios(result.n, figures), "a ratio is not the figures'")
    for side in _SIDES if "beta" in figures else ():
        c, alpha = getattr(figures["c"], side), getattr(figures["alpha"], side)
        terms = {"c": c, "alpha": 1 / (1 / alpha + 2)}
        expect(
            getattr(figures["beta"], side) == min(terms.values()),
            "beta is not what c and alpha give",
        )
        proven = [
            grounds[name][side] != "search"
            for name, term in terms.items()
            if side == "lower" or term == min(terms.values())
        ]
        if (all if side == "lower" else any)(proven):
            grounds["beta"][side] = "certificate"
    if (depths := result.depth_by_hypothesis.values()) and "worst_max" in figures:
        deepest = Bounds(max(one.lower for one in depths), max(one.upper for one in depths))
        worst = figures["worst_max"]
        expect(
            deepest.lower <= worst.upper and worst.lower <= deepest.upper,
            "the deepest hypothesis is not at worst_max",
        )


def _origin(result: Result) -> Origin | None:
    problem = result.document["problem"]
    facts = {name: parse_rational(text) for name, text in problem.get("facts", {}).items()}
    return Origin(problem["family"], facts) if "family" in problem else None


def _check_family(report: Verification, result: Result) -> None:
    """Build the table again, unless that needs a file."""
    name, colon, _ = result.source.partition(":")
    if name not in FAMILIES or not ((origin := _origin(result)) or colon):
        return
    parameters = FAMILIES[name].parameters.items()
    if not any(parameter.is_file and f"{key}=" in result.source for key, parameter in parameters):
        problem = family_source(result.source).build()
        expect(
            problem.digest == result.document["problem"]["sha256"], "the table is not this family's"
        )
        expect(problem.origin == origin, "the facts are not this family's")
        report.rebuilt = True


def _check_claims(result: Result) -> None:
    findings = judge(result.n, result.measures | result.noisy_figures, _origin(result))
    for name, stored in result.claims.items():
        if name not in CLAIMS:
            continue  # from another release
        expect(name in findings, f"{name} does not apply")
        # A search cut short narrows its depths after judging, so it may have decided less.
        cautious = result.stopped and stored["verdict"] in ("open", "holds")
        agrees = cautious and (
            stored["verdict"] == "open" or findings[name]["verdict"] in ("holds", "tight")
        )
        same = all(stored[key] == findings[name][key] for key in ("verdict", "stated"))
        expect(
            agrees
            or (same and (result.stopped or stored["computed"] == findings[name]["computed"])),
            f"{name} does not follow from the figures",
        )


def check_result(document: Document) -> Verification:
    report, result = Verification(str(document.get("source"))), Result(document)
    with report.checking("the result"):
        expect(document["format"] == FORMAT, f"format {document['format']!r} is not known")
        table = Table(document)
        report.measures = result.measures
        _check_figures(report, result, table)
        with report.checking("the figures"):
            _check_relations(report, result)
        with report.checking("the source"):
            _check_family(report, result)
        with report.checking("the claims"):
            _check_claims(result)
    return report
