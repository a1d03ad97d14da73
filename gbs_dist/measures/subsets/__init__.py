"""How badly a subset of the hypotheses can split."""

from typing import Any

from gbs_dist.measures.measure import Context, Measure


def floor_searches(context: Context) -> dict[str, Any]:
    # These load numba.
    from gbs_dist.measures.subsets import even_fours, rising_split, split_floors  # noqa: PLC0415

    return {
        "floors": context.part(split_floors.SplitFloors),
        "fours": even_fours.EvenFours(context),
        "distances": split_floors.Distances(context),
        "rising split": rising_split.RisingSplit(context),
    }


def _searches(context: Context) -> dict[str, Any]:
    from gbs_dist.measures.subsets.worst_split import WorstSplit  # noqa: PLC0415

    return {"beta_star": WorstSplit(context), **floor_searches(context)}


_MEANING = "most uneven split of any subset of the hypotheses"
MEASURES = (
    Measure("beta_star", "beta_star", _MEANING, "split", 40, _searches, at_most="beta_reached"),
)
