"""What a hunt can make greatest, as a function of a problem's exact figures."""

from collections.abc import Mapping
from fractions import Fraction

from gbs_dist.bounds import Bounds, parse_rational
from gbs_dist.claims import judge

DEPTH_OBJECTIVES = {
    "worst_ratio": "worst_max / optimal_worst",
    "average_ratio": "average_max / optimal_average",
    "tie_gap": "worst_max - worst_min",
}


def objective_value(objective: str, n: int, figures: Mapping[str, Bounds]) -> Fraction:
    """For a claim: 1 where it is tight, less where it has slack, and more where it is violated."""
    if objective in DEPTH_OBJECTIVES:
        first, operator, second = DEPTH_OBJECTIVES[objective].split()
        a, b = figures[first].value, figures[second].value
        return a - b if operator == "-" else a / b
    finding = judge(n, figures, None, [objective])[objective]
    if finding["verdict"] == "vacuous":
        return Fraction(0)
    computed, stated = (parse_rational(finding[key]["lower"]) for key in ("computed", "stated"))
    lesser, greater = (computed, stated) if finding["relation"] == "<=" else (stated, computed)
    return lesser / greater if greater else Fraction(n)
