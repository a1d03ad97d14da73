"""Every small problem by brute force, with the naive twins."""

from fractions import Fraction
from functools import cache

import naive
import pytest

from gbs_dist.kinds.census.counts import FIGURES

BOTH = pytest.mark.parametrize("fixed", ["tests", "hypotheses"])


def twin_figures(rows):
    figures = naive.everything(rows) | {"n": len(rows), "tests": len(set(zip(*rows, strict=True)))}
    return {name: Fraction(figures[name]) for name in FIGURES}


@cache
def brute_force(fixed, size):
    """The rows, figures and orbit of each problem, and the number of classes that are none."""
    problems, skipped = [], 0
    for points, orbit in naive.classes(size):
        rows = points if fixed == "tests" else list(zip(*points, strict=True))
        if len(set(rows)) < max(2, len(rows)):
            skipped += 1
        else:
            problems.append((rows, twin_figures(rows), orbit))
    return problems, skipped


def smallest(chosen):
    return len(chosen), *min((one["n"], one["tests"]) for one in chosen)
