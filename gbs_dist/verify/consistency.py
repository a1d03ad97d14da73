"""Checks that the parts of a result agree with each other, and with its family."""

from __future__ import annotations

from fractions import Fraction
from itertools import combinations

from gbs_dist.bounds import Bounds, parse_rational
from gbs_dist.claims import OF_THE_TABLE, judge, judged_in
from gbs_dist.claims.claim import FIRST_RELEASE
from gbs_dist.claims.objectives import objective_value
from gbs_dist.claims.ratios import ratios
from gbs_dist.problem import Origin
from gbs_dist.result import StoredResult
from gbs_dist.sources.families import FAMILIES
from gbs_dist.sources.parameters import family_label, read_parameters
from gbs_dist.sources.source import family_source, parameters_in
from gbs_dist.verify.report import BY_HYPOTHESIS, RISING, SIDES, Verification
from gbs_dist.verify.table import Table, expect


def check_relations(result: StoredResult) -> None:
    figures = result.measures
    for chain in RISING:
        for small, large in combinations([name for name in chain if name in figures], 2):
            expect(figures[small].lower <= figures[large].upper, f"{small} exceeds {large}")
    derived = ratios(None if result.rules else result.n, figures)
    expect(result.document["ratios"] == derived, "a ratio is not the figures'")
    if hunt := result.document.get("hunt"):
        found = None if result.stopped or not hunt["found"] else parse_rational(hunt["found"])
        expect(
            found is None or found == objective_value(hunt["objective"], result.n, figures),
            "the hunt found another value",
        )


def check_beta(report: Verification) -> None:
    figures, grounds = report.measures, report.grounds
    for side in SIDES if "beta" in figures else ():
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


def check_depths(report: Verification, result: StoredResult, table: Table, limits: Bounds) -> None:
    """`limits` are those of any worst depth. Each has no witness, but must fit the others."""
    listed, hypotheses = (
        result.document["measures"][BY_HYPOTHESIS],
        result.document["problem"]["hypotheses"],
    )
    merged = {names[0]: names for names in result.document["merged"]}
    names = [merged.get(name, [name]) for name in hypotheses]
    expect([one["names"] for one in listed] == names, "its names are not the hypotheses'")
    depths, least = list(map(Bounds.from_dict, listed)), min(Fraction(1), limits.lower)
    expect(
        all(least <= one.lower and one.upper <= limits.upper for one in depths),
        "one is out of range",
    )
    expect(result.stopped or all(one.exact for one in depths), "a finished search is exact")
    deepest = Bounds(max(one.lower for one in depths), max(one.upper for one in depths))
    worst, ceiling = result.measures.get("worst_max", limits), report.proven["worst_max", "upper"]
    is_there = deepest.lower <= worst.upper and worst.lower <= deepest.upper
    expect(is_there and deepest.lower <= ceiling.value, "the deepest is not at worst_max")
    total = sum(
        one.upper * weight for one, weight in zip(depths, table.weights.tolist(), strict=True)
    )
    average = result.measures.get("average_max", Bounds.of(0))
    expect(total >= table.weight * average.lower, "they are less than average_max")
    report.grounds[BY_HYPOTHESIS] = {
        "lower": "counting" if deepest.lower == least else "search",
        "upper": ceiling.ground if ceiling.value <= min(one.upper for one in depths) else "search",
    }


def _origin(result: StoredResult) -> Origin | None:
    problem = result.document["problem"]
    facts = {name: parse_rational(text) for name, text in problem.get("facts", {}).items()}
    return Origin(problem["family"], facts) if "family" in problem else None


def _check_parameters(result: StoredResult) -> None:
    """A table has none, and nor has a result of the first release."""
    if not {"family", "parameters"} & result.document.keys():
        return
    family, values = result.document["family"], read_parameters(result.document["parameters"])
    if family in FAMILIES:
        agree = family == result.source.partition(":")[0] and values == parameters_in(result.source)
    else:
        agree = result.source == family_label(family, values)
    expect(agree, "the parameters are not this family's")


def check_family(report: Verification, result: StoredResult) -> None:
    """Build the table again, unless that needs a file."""
    name = result.source.partition(":")[0]
    _check_parameters(result)
    if (origin := _origin(result)) is None and name.strip() not in FAMILIES:
        return
    expect(origin and origin.family == name and name in FAMILIES, "the table is not this family's")
    parameters = FAMILIES[name].parameters.items()
    if not any(parameter.is_file and f"{key}=" in result.source for key, parameter in parameters):
        problem = family_source(result.source).build()
        expect(
            problem.digest == result.document["problem"]["sha256"], "the table is not this family's"
        )
        expect(problem.origin == origin, "the facts are not this family's")
        stored = result.problem()
        expect(
            [names[:1] for names in problem.names] == list(stored.names)
            and [list(names) for names in problem.names if names[1:]] == result.document["merged"]
            and all(problem.test_names[at] == stored.test_names[at] for at in range(problem.tests)),
            "the names are not this family's",
        )
        report.rebuilt = True


def check_claims(result: StoredResult) -> None:
    figures, origin, stored = result.measures | result.noisy_figures, _origin(result), result.claims
    # The first release judged the depths of an unfinished search before it narrowed them.
    for finding in (
        stored.values() if result.stopped and result.document["release"] == FIRST_RELEASE else ()
    ):
        if (name := finding["figure"]) in ("worst_max", "worst_min"):
            wider = Bounds.from_dict(finding["computed"])
            expect(
                wider.lower == result[name].lower and wider.upper >= result[name].upper,
                f"{name} is not as judged",
            )
            figures[name] = wider
    if result.rules:
        figures = {name: figures[name] for name in figures.keys() & OF_THE_TABLE}
    findings = judge(result.n, figures, origin, judged_in(result.document))
    for name in findings.keys() | stored.keys():
        expect(name in stored, f"{name} is missing")
        expect(stored[name] == findings.get(name), f"{name} does not follow from the figures")
