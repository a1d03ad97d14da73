"""How badly a subset of the hypotheses can split."""

from typing import Any

from gbs_dist.measures.measure import Context, Measure


def _searches(context: Context) -> dict[str, Any]:
    from gbs_dist.measures.subsets.worst_split import WorstSplit  # noqa: PLC0415 (it loads numba)

    return {"beta_star": WorstSplit(context.problem, context.witnesses == "all")}


_MEANING = "most uneven split of any subset of the hypotheses"
MEASURES = (
    Measure("beta_star", "beta_star", _MEANING, "split", 40, _searches, at_most="beta_reached"),
)
