"""The measures by name: their groups, and what they mean in words. Loads no kernel."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, NamedTuple

from gbs_dist.errors import InputError, unknown


class Measure(NamedTuple):
    group: str
    meaning: str


Witnesses = Literal["all", "small", "none"]


class Noise(NamedTuple):
    p: Fraction  # the chance that an answer is wrong
    delta: Fraction  # the chance of failure that is allowed


BY_HYPOTHESIS = "depth_by_hypothesis"

MEASURES = {
    "worst_max": Measure("gbs", "most questions ever needed, with the worst ties"),
    "worst_min": Measure("gbs", "most questions ever needed, with the best ties"),
    "average_max": Measure("gbs", "questions on average, with the worst ties"),
    "average_min": Measure("gbs", "questions on average, with the best ties"),
    "beta_reached": Measure("gbs", "most uneven split that any run of GBS meets"),
    "worst_first": Measure("first", "most questions, if ties go to the leftmost test"),
    "average_first": Measure("first", "questions on average, if ties go leftmost"),
    "c": Measure("beta", "coherence: how often a random test can give each answer"),
    "k": Measure("beta", "tests connect in steps that change at most k answers"),
    "alpha": Measure("beta", "tests connect in steps whose changes split this evenly"),
    "beta": Measure("beta", "the split that the split-neighborly lemma guarantees"),
    "beta_star": Measure("beta_star", "most uneven split of any subset of the hypotheses"),
    "optimal_worst": Measure("optimal", "most questions that the best possible method needs"),
    "optimal_average": Measure("optimal", "questions on average, by the best possible method"),
    BY_HYPOTHESIS: Measure(BY_HYPOTHESIS, "each hypothesis's depth, with the ties worst for it"),
}
GROUPS = {
    group: tuple(name for name, measure in MEASURES.items() if measure.group == group)
    for group, _ in MEASURES.values()
}
DEFAULT = tuple(name for name in MEASURES if name != BY_HYPOTHESIS)

Policy = Literal["worst", "best", "first", "optimal"]
# The measure whose witness is a policy's tree, given "worst" or "average", and that tree's title.
POLICIES = {
    "worst": ("{}_max", "GBS with the worst ties"),
    "best": ("{}_min", "GBS with the best ties"),
    "first": ("{}_first", "GBS with leftmost ties"),
    "optimal": ("optimal_{}", "An optimal tree"),
}


def resolve(wanted: str | Iterable[str] | None) -> tuple[str, ...]:
    """The measures that a list of measures and groups names. `beta` is the group.

    >>> resolve("first, k")
    ('worst_first', 'average_first', 'k')
    """
    if wanted is None:
        return DEFAULT
    chosen = set[str]()
    listed = wanted if isinstance(wanted, str) else ",".join(map(str, wanted))
    for name in filter(None, map(str.strip, listed.split(","))):
        if name not in GROUPS and name not in MEASURES:
            raise unknown("measure", name, {**GROUPS, **MEASURES})
        chosen.update(GROUPS.get(name, (name,)))
    if not chosen:
        raise InputError("no measure is named")
    return tuple(name for name in MEASURES if name in chosen)
