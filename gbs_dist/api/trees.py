"""One decision tree of a problem."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from inspect import signature
from numbers import Integral
from typing import Any, Literal, get_args

from gbs_dist.api.problems import solve
from gbs_dist.decision_tree import NamedTree
from gbs_dist.errors import InputError, unknown
from gbs_dist.jobs.settings import Settings
from gbs_dist.measures.depths import POLICIES, Policy
from gbs_dist.output.trees import DecisionTree
from gbs_dist.rules import Rule
from gbs_dist.sources.narrowing import without_test
from gbs_dist.sources.source import build_source
from gbs_dist.sources.tables.reading import Reading


def tree(
    source: Any,
    policy: Policy = "best",
    by: Literal["worst", "average"] = "worst",
    *,
    seed: int = 0,
    reading: Reading | None = None,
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
    keywords = {key: options.pop(key) for key in options.keys() - signature(solve).parameters}
    built = build_source(source, (reading or Reading()).updated(keywords))
    replan = partial(_without, policy=policy, by=by, seed=seed, **options)
    if policy == "random":
        settings = Settings(("worst_first",), None, "small", tree_seed=int(seed))
        if "random" not in (result := solve(built, settings, **options)).witnesses:
            raise InputError("the time limit came before that tree was traced: allow more time")
        title = f"GBS with random ties (seed {seed})"
        return DecisionTree.from_witness(result, "random", title, replan)
    is_open = Rule.OPEN_CELLS in built.rules
    if is_open and by == "average" and policy != "first":
        raise InputError(
            "with open cells, no tree is chosen by its average: a row lies on several paths, so "
            "totals do not add up. Choose it by its worst depth"
        )
    title, measure = POLICIES[policy][0], POLICIES[policy][1 if by == "worst" or is_open else 2]
    result = solve(built, Settings((measure,), None, "small", refines_tree=not is_open), **options)
    if not (result.exact and measure in result.witnesses):
        raise InputError(
            f"the time limit came before that tree was found ({measure} is {result[measure]}): "
            "allow more time, or use the policy first, which needs no search"
        )
    if result.stopped and not is_open:
        title += f", though perhaps not by its {'average' if by == 'worst' else 'worst'} depth"
    return DecisionTree.from_witness(result, measure, title, replan)


def _without(whole: NamedTree, hypotheses: Sequence[str], test: str, **choices: Any) -> NamedTree:
    problem, merged = whole.result.problem(), whole.result.merged_names
    problem = replace(problem, names=tuple(merged.get(one[0], one) for one in problem.names))
    return tree(without_test(problem, hypotheses, test), **choices)
