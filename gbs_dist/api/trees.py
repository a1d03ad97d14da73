"""One decision tree of a problem."""

from typing import Any, Literal

from gbs_dist.api.problems import solve
from gbs_dist.errors import InputError, unknown
from gbs_dist.jobs.settings import Settings
from gbs_dist.measures.depths import POLICIES, Policy
from gbs_dist.output.trees import DecisionTree


def tree(
    source: Any, policy: Policy = "best", by: Literal["worst", "average"] = "worst", **options: Any
) -> DecisionTree:
    """GBS's tree under its worst, best or leftmost (`first`) ties, or an `optimal` one.

    `by` says which depth makes a tree worst, best or optimal. Among such trees, it is the most
    so by the other depth. Options are those of `analyze`.

    >>> chosen = tree([[0, 0], [0, 1], [1, 1]], "first")
    >>> chosen.identify({"test 1": False, "test 2": True}.get)
    ['row 2']
    """
    if policy not in POLICIES:
        raise unknown("policy", policy, POLICIES)
    if by not in ("worst", "average"):
        raise unknown("depth", by, ("worst", "average"))
    title, measure = POLICIES[policy][0], POLICIES[policy][1 if by == "worst" else 2]
    result = solve(source, Settings((measure,), None, "small", refines_tree=True), **options)
    if not (result.exact and measure in result.witnesses):
        raise InputError(
            f"the time limit came before that tree was found ({measure} is {result[measure]}): "
            "allow more time, or use --policy first, which needs no search"
        )
    if result.stopped:
        title += f", though perhaps not by its {'average' if by == 'worst' else 'worst'} depth"
    return DecisionTree.from_witness(result, measure, title)
