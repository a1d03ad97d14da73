"""Checks one result: each bound against its witness, and the verdicts against the figures."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from gbs_dist.bounds import Bounds, rational_text
from gbs_dist.claims import OF_THE_TABLE
from gbs_dist.claims.claim import FIRST_RELEASE
from gbs_dist.claims.ratios import information_bound
from gbs_dist.result import FORMAT, FORMAT_WITH_RULES, StoredResult
from gbs_dist.verify import coherence, consistency, graphs, trees
from gbs_dist.verify.branches import check_all_subsets
from gbs_dist.verify.confirmation import SEARCHED, Confirmation, Watcher
from gbs_dist.verify.floors import certified_floors, prove_ceilings
from gbs_dist.verify.report import BY_HYPOTHESIS, SIDES, Verification
from gbs_dist.verify.separation import check_inseparable
from gbs_dist.verify.table import RefusedError, Table, expect
from gbs_dist.work import Document

_OPTIONAL = ("cut", "spanning_tree", "edges", "proof")  # the large certificates
_WORST_DEPTHS = ("worst_max", "worst_min", "worst_first", "optimal_worst")
_AVERAGE_DEPTHS = ("average_max", "average_min", "average_first", "optimal_average")
_Check = Callable[[Document], Fraction]


def _certificates(table: Table, witnesses: Document) -> list[tuple[str, str, str, _Check]]:
    """Each measure, the side that a witness proves, that witness's key, and its check."""

    checked: dict[tuple[str, bool], trees.TreeFacts] = {}

    def tree(root: object, greedy: bool = True) -> trees.TreeFacts:
        key = repr(root), greedy or (repr(root), True) in checked  # GBS's trees are trees too
        if key not in checked:
            checked[key] = trees.check_tree(table, witnesses.get("nodes", []), root, greedy)
        return checked[key]

    def leftmost(witness: Document) -> trees.TreeFacts:
        expect(tree(witness["tree"]).is_leftmost, "a tie does not go to the leftmost test")
        return tree(witness["tree"])

    return [
        ("worst_max", "lower", "path", lambda w: trees.path_depth(table, w)),
        ("worst_max", "lower", "tree", lambda w: tree(w["tree"]).worst),
        ("worst_min", "upper", "tree", lambda w: tree(w["tree"]).worst),
        ("average_max", "lower", "tree", lambda w: tree(w["tree"]).average),
        ("average_min", "upper", "tree", lambda w: tree(w["tree"]).average),
        ("optimal_worst", "upper", "tree", lambda w: tree(w["tree"], greedy=False).worst),
        ("optimal_average", "upper", "tree", lambda w: tree(w["tree"], greedy=False).average),
        ("beta_reached", "upper", "path", lambda w: trees.path_split(table, w)),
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
        ("beta_star", "lower", "proof", lambda w: check_all_subsets(table, w)),
        ("beta_star", "upper", "subset", lambda w: table.split(table.rows(w["subset"]))),
    ]


def _is_offered(name: str, table: Table) -> bool:
    if name in OF_THE_TABLE:
        return table.is_yes_no
    if name in _AVERAGE_DEPTHS:
        return name == "average_first" or not table.is_open
    return name in _WORST_DEPTHS or table.is_plain


def _by_counting(name: str, table: Table) -> Bounds:
    """What holds for every table of n distinct rows: no test is asked twice."""
    n, tests = table.n, table.tests
    if not table.is_plain and name in _WORST_DEPTHS + _AVERAGE_DEPTHS:
        return Bounds.of(0, table.dearest_path * table.cost_unit)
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


def _check_rules(result: StoredResult, table: Table) -> None:
    known = FORMAT if table.is_plain else FORMAT_WITH_RULES
    expect(result.document["format"] == known, f"its format must be {known}")
    expect(result.rules == table.rules.words, "its rules are not the table's")
    for name in result.document["measures"]:
        is_figure = name in result.measures and _is_offered(name, table)
        expect(is_figure != (name == BY_HYPOTHESIS), f"{name} is no such figure of this table")
    expect(table.is_plain or "noisy" not in result.document, "noisy search needs plain rules")


def _check_limits(report: Verification, result: StoredResult, table: Table) -> None:
    report.grounds = {name: dict.fromkeys(SIDES, "search") for name in result.measures}
    every_limit = {name: _by_counting(name, table) for name in [*result.measures, "worst_max"]}
    for name, bounds in result.measures.items():
        with report.checking(name):
            if bounds.lower not in (limits := every_limit[name]) or bounds.upper not in limits:
                raise RefusedError(f"it must lie in {limits}")
            if name in ("k", *_WORST_DEPTHS):
                whole = bounds / (1 if name == "k" else table.cost_unit)
                expect(whole.lower.denominator == whole.upper.denominator == 1, "it is not whole")
            expect(bounds.exact or result.stopped, "a finished search gives an exact figure")
    with report.checking("the figures"):
        for name, limits in every_limit.items():
            report.prove(name, "lower", limits.lower, "counting")
            report.prove(name, "upper", limits.upper, "counting")


def _check_witnesses(report: Verification, result: StoredResult, table: Table) -> None:
    """A search that was cut short has no exact figure before it has that figure's witness.

    Release 0.1.0 could write an exact depth without one. That is left to the checker's own search.
    """
    certificates = _certificates(table, result.witnesses)
    for name, side, key, check in certificates:
        with report.checking(f"{name}, {side} bound"):
            if key in result.witnesses.get(name, {}):
                stated, proven = getattr(result[name], side), check(result.witnesses[name])
                # While the search for alpha goes on, its cut may prove more than it has noticed.
                ahead = (name, side) == ("alpha", "upper") and result[name].lower <= proven < stated
                expect(
                    proven == stated or ahead,
                    f"the witness proves {rational_text(proven)}, not {rational_text(stated)}",
                )
                report.grounds[name][side] = "certificate"
                report.prove(name, side, proven, "certificate")
    for name, side, key, _ in certificates:
        if name in result.measures and key not in _OPTIONAL:
            may_wait = result.document["release"] == FIRST_RELEASE and name in SEARCHED
            unproven = result[name].exact and report.is_on_trust(name, side) and not may_wait
            absent = not result.stopped and key not in result.witnesses.get(name, {})
            with report.checking(f"{name}, {side} bound"):
                expect(not (unproven or absent), "its witness is missing")


def _check_far_sides(
    report: Verification,
    result: StoredResult,
    table: Table,
    seconds: float,
    watcher: Watcher | None,
) -> None:
    with report.checking("floors"):
        floors = certified_floors(report, table, result.witnesses)
        if "floors" in result.witnesses or "beta_star" in result.measures:
            prove_ceilings(report, table, floors, "certificate")
    if BY_HYPOTHESIS in result.document["measures"]:
        with report.checking(BY_HYPOTHESIS):
            consistency.check_depths(report, result, table, _by_counting("worst_max", table))
    if not report.faults:
        with report.checking("the independent search"):
            Confirmation(report, result, table, watcher).run(floors, seconds)


def check_result(
    document: Document, seconds: float, watcher: Watcher | None = None
) -> Verification:
    """The checker's own search gets that many seconds."""
    report, result = Verification(str(document.get("source"))), StoredResult(document)
    with report.checking("the result"):
        is_known = document["format"] in (FORMAT, FORMAT_WITH_RULES)
        expect(is_known, f"format {document['format']!r} is not known")
        table = Table(document)
        _check_rules(result, table)
        report.measures = result.measures
        _check_limits(report, result, table)
        _check_witnesses(report, result, table)
        with report.checking("the figures"):
            consistency.check_relations(result)
            consistency.check_beta(report)
        with report.checking("the source"):
            consistency.check_family(report, result)
        with report.checking("inseparable"):
            check_inseparable(table, result)
        if not report.faults:  # a wild figure could keep the claims' arithmetic busy for ever
            with report.checking("the claims"):
                consistency.check_claims(result)
            _check_far_sides(report, result, table, seconds, watcher)
    return report
