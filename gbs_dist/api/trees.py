"""One decision tree of a problem."""

from numbers import Integral
from typing import Any, Literal, get_args

from gbs_dist.api.problems import solve
from gbs_dist.errors import InputError, unknown
from gbs_dist.jobs.settings import Settings
from gbs_dist.measures.depths import POLICIES, Policy
from gbs_dist.output.trees import DecisionTree


def tree(
    source: Any,
    policy: Policy = "best",
    by: Literal["worst", "average"] = "worst",
    *,
    seed: int = 0,
    **options: Any,
) -> DecisionTree:
    """GBS's tree under its worst, best, leftmost (`first`) or `random` ties, or an `optimal` one.

    `by` says which depth makes a tree worst, best or optimal. Among such trees, it is the most
    so by the other depth. `seed` decides random ties. Options are those of `analyze`.

    >>> chosen = tree([[0, 0], [0, 1], [1, 1]], "first")
    >>> chosen.identify({"test 1": False, "test 2": True}.get)
    ['row 2']
    """
    if policy not in get_args(Policy):
        raise unknown("policy", policy, get_args(Policy))
    if by not in ("worst", "average"):
        raise unknown("depth", by, ("worst", "average"))
    if not (isinstance(seed, Integral) and 0 <= seed < 1 << 63):
        raise InputError(f"the seed must be a whole number from 0, not {seed!r}")
    if policy == "random":
        result = solve(
            source, Settings(("worst_first",), None, "small", tree_seed=int(seed)), **options
        )
        if "random" not in result.witnesses:
            raise InputError("the time limit came before that tree was traced: allow more time")
        return DecisionTree.from_witness(result, "random", f"GBS with random ties (seed {seed})")
    title, measure = POLICIES[policy][0], POLICIES[policy][1 if by == "worst" else 2]
    result = solve(source, Settings((measure,), None, "small", refines_tree=True), **options)
    if not (result.exact and measure in result.witnesses):
        raise InputError(
            f"the time limit came before that tree was found ({measure} is {result[measure]}): "
            "allow more time, or use the policy first, which needs no search"
        )
    if result.stopped:
        title += f", though perhaps not by its {'average' if by == 'worst' else 'worst'} depth"
    return DecisionTree.from_witness(result, measure, title)
