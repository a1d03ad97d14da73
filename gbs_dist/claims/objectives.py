"""What a hunt can make greatest, as a function of a problem's exact figures."""

from collections.abc import Mapping
from fractions import Fraction

from gbs_dist.bounds import Bounds, parse_rational
from gbs_dist.claims import CLAIMS, judge

DEPTH_OBJECTIVES = ("worst_ratio", "average_ratio", "tie_gap")


def objective_value(objective: str, n: int, figures: Mapping[str, Bounds]) -> Fraction:
    """For a claim: 1 where it is tight, less where it has slack, and more where it is violated."""
    if objective == "tie_gap":
        return figures["worst_max"].value - figures["worst_min"].value
    if objective not in CLAIMS:
        kind = objective.removesuffix("_ratio")
        return figures[f"{kind}_max"].value / figures[f"optimal_{kind}"].value
    finding = judge(n, figures, None)[objective]
    if finding["verdict"] == "vacuous":
        return Fraction(0)
    computed, stated = (parse_rational(finding[key]["lower"]) for key in ("computed", "stated"))
    lesser, greater = (computed, stated) if finding["relation"] == "<=" else (stated, computed)
    return lesser / greater if greater else Fraction(n)
