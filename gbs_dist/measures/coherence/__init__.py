"""Coherence: the value of a game between the tests and the hypotheses."""

from typing import Any

from gbs_dist.measures.measure import Context, Measure


def _searches(context: Context) -> dict[str, Any]:
    from gbs_dist.measures.coherence.search import Coherence  # noqa: PLC0415 (it loads numba)

    return {"c": Coherence()}


_MEANING = "coherence: how often a random test can give each answer"
MEASURES = (Measure("c", "beta", _MEANING, "chance", 30, _searches),)
