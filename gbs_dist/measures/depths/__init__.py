"""The depths of GBS's trees and of optimal ones."""

from functools import partial
from typing import Any, Literal

from gbs_dist.measures.measure import Context, Measure
from gbs_dist.rules import EVERY_RULE, PLAIN, Rule

Policy = Literal["worst", "best", "first", "random", "optimal"]
# A policy's title, and the measures that its trees attain: by worst depth, and by average.
POLICIES = {
    "worst": ("GBS with the worst ties", "worst_max", "average_max"),
    "best": ("GBS with the best ties", "worst_min", "average_min"),
    "first": ("GBS with leftmost ties", "worst_first", "average_first"),
    "optimal": ("An optimal tree", "optimal_worst", "optimal_average"),
}
BY_HYPOTHESIS = "depth_by_hypothesis"


def _searches(context: Context) -> dict[str, Any]:
    from gbs_dist.measures.depths.searches import depth_searches  # noqa: PLC0415 (it loads numba)

    return depth_searches(context)


_depth = partial(Measure, searches=_searches, unit="questions", not_with=PLAIN)
_average = partial(_depth, not_with=Rule.OPEN_CELLS)
_worst = partial(_depth, is_whole=True)
_REACHED = "most uneven split that any run of GBS meets"
_EACH = "each hypothesis's depth, with the ties worst for it"
MEASURES = (
    _worst("worst_max", "gbs", "most questions ever needed, with the worst ties", place=10),
    _worst("worst_min", "gbs", "most questions ever needed, with the best ties", place=11),
    _average("average_max", "gbs", "questions on average, with the worst ties", place=12),
    _average("average_min", "gbs", "questions on average, with the best ties", place=13),
    Measure("beta_reached", "gbs", _REACHED, "split", 14, _searches, not_with=EVERY_RULE),
    _worst("worst_first", "first", "most questions, if ties go to the leftmost test", place=20),
    _depth("average_first", "first", "questions on average, if ties go leftmost", place=21),
    _worst(
        "optimal_worst", "optimal", "most questions that the best possible method needs", place=50
    ),
    _average(
        "optimal_average", "optimal", "questions on average, by the best possible method", place=51
    ),
    _worst(BY_HYPOTHESIS, BY_HYPOTHESIS, _EACH, place=60, by_hypothesis=True),
)
