"""Checks one result: each bound against its witness, and the verdicts against the figures."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache

import numpy as np

from gbs_dist.bounds import Bounds, rational_text
from gbs_dist.claims.ratios import information_bound
from gbs_dist.result import FORMAT, StoredResult
from gbs_dist.verify import coherence, graphs, trees
from gbs_dist.verify.branches import check_proof, differences
from gbs_dist.verify.consistency import check_claims, check_depths, check_family, check_relations
from gbs_dist.verify.report import SIDES, Verification
from gbs_dist.verify.table import Table, expect
from gbs_dist.work import Document

_OPTIONAL = ("cut", "spanning_tree", "edges", "proof")  # the large certificates
_WORST_DEPTHS = ("worst_max", "worst_min", "worst_first", "optimal_worst")
_AVERAGE_DEPTHS = ("average_max", "average_min", "average_first", "optimal_average")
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
        *(("worst_first", side, "tree", lambda w: leftmost(w).worst) for side in SIDES),
        *(("average_first", side, "tree", lambda w: leftmost(w).average) for side in SIDES),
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


def _by_counting(name: str, n: int, tests: int) -> Bounds:
    """What holds for every table of n distinct rows: no test is asked twice."""
    deepest = min(n - 1, tests)
    if name in _WORST_DEPTHS:
        return Bounds.of(information_bound("worst", n), deepest)
    if name in _AVERAGE_DEPTHS:
        chain = Fraction(n * (n + 1) // 2 - 1, n)
        return Bounds.of(information_bound("average", n), min(chain, Fraction(deepest)))
    return {
        "c": Bounds.of(0, Fraction(1, 2)),
        "k": Bounds.of(0, n),
        "alpha": Bounds.of(Fraction(1, n), 1),
        "beta": Bounds.of(0, Fraction(1, 3)),
        "beta_reached": Bounds.of(Fraction(1, n), Fraction(max(1, n // 2), n)),
        "beta_star": Bounds.of(Fraction(1, n), Fraction(1, min(n, 3))),
    }[name]


def _check_figures(report: Verification, result: StoredResult, table: Table) -> None:
    for name, bounds in result.measures.items():
        report.grounds[name] = dict.fromkeys(SIDES, "search")
        with report.checking(name):
            limits = _by_counting(name, table.n, table.cells.shape[1])
            expect(bounds.lower in limits and bounds.upper in limits, f"it must lie in {limits}")
            counts = name in ("k", *_WORST_DEPTHS)
            expect(
                not counts or bounds.lower.denominator == bounds.upper.denominator == 1,
                "it is not whole",
            )
            expect(bounds.exact or result.stopped, "a finished search gives an exact figure")
            for side in SIDES:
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


def _check_nothing_is_missing(report: Verification, result: StoredResult, table: Table) -> None:
    """A search that was cut short has no exact figure before it has that figure's witness."""
    for name, side, key, _ in _certificates(table, result.witnesses):
        if name in result.measures and key not in _OPTIONAL:
            unproven = result[name].exact and report.grounds[name][side] == "search"
            absent = not result.stopped and key not in result.witnesses.get(name, {})
            with report.checking(f"{name}, {side} bound"):
                expect(not (unproven or absent), "its witness is missing")


def check_result(document: Document) -> Verification:
    report, result = Verification(str(document.get("source"))), StoredResult(document)
    with report.checking("the result"):
        expect(document["format"] == FORMAT, f"format {document['format']!r} is not known")
        table = Table(document)
        report.measures = result.measures
        _check_figures(report, result, table)
        with report.checking("the figures"):
            check_relations(report, result)
        _check_nothing_is_missing(report, result, table)
        with report.checking("the source"):
            check_family(report, result)
        with report.checking("depth_by_hypothesis"):
            check_depths(result)
        if not report.faults:  # a wild figure could keep the claims' arithmetic busy for ever
            with report.checking("the claims"):
                check_claims(result)
    return report
