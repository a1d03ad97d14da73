"""Nearly best strategies for a large game, long before an LP has the best.

Both players reweigh their choices by how those have scored, counting the latest round twice
(optimistic multiplicative weights). Nothing here is trusted: the caller checks what they prove.
"""

import numpy as np
from numpy.typing import NDArray

_RATE = 4.0
_SCALE = 1 << 30


def _chances(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    weights = np.exp(np.maximum(_RATE * (scores - scores.max()), -40))  # no slow, tiny floats
    return np.asarray(weights / weights.sum(), np.float32)


def approximate(answers: NDArray[np.bool_], rounds: int) -> tuple[list[int], list[int]]:
    """Whole weights for the tests, and for the demands. `answers` has a line for each test."""
    table, (tests, rows) = answers.astype(np.float32), answers.shape
    test_scores, test_last = np.zeros((2, tests), np.float32)
    demand_scores, demand_last = np.zeros((2, 2 * rows), np.float32)
    ours, theirs = np.zeros(tests), np.zeros(2 * rows)
    for weight in range(rounds):  # later rounds count for more
        chances, demands = _chances(test_scores + test_last), _chances(demand_scores + demand_last)
        yes = chances @ table
        test_last = table @ (demands[1::2] - demands[::2])
        demand_last = np.stack([yes, 1 - yes], axis=1).ravel()
        test_scores, demand_scores = test_scores + test_last, demand_scores + demand_last - 0.5
        ours, theirs = ours + weight * chances, theirs + weight * demands
    ours, theirs = (_SCALE * one / one.sum() for one in (ours, theirs))
    return ours.astype(np.int64).tolist(), theirs.astype(np.int64).tolist()
