"""Families with no geometry: all subsets, all orders, and random tables."""

from fractions import Fraction
from itertools import combinations, permutations
from math import comb, factorial

import numpy as np

from gbs_dist.problem import Numbered
from gbs_dist.sources.families.family import (
    SEED,
    Built,
    Family,
    Parameter,
    power,
    share,
    stack,
    whole,
)


def _sample_rich(n: int) -> Built:
    subsets = np.arange(1 << n)
    rows = (subsets >> (n - 1 - row) & 1 for row in range(n))
    return Built(stack(rows, n, 1 << n), None, Numbered(f"subset {{:0{n}b}}", 0))


def _sorting(items: int) -> Built:
    orders = list(permutations(range(items)))
    ranks, pairs = np.argsort(orders, axis=1).astype(np.int8), list(combinations(range(items), 2))
    first, second = np.array(pairs).T
    return Built(
        ranks[:, first] < ranks[:, second],
        ["<".join(chr(ord("a") + item) for item in order) for order in orders],
        ["<".join(chr(ord("a") + item) for item in pair) for pair in pairs],
    )


def _random(n: int, tests: int, density: Fraction, seed: int) -> Built:
    generator, chance = np.random.default_rng(seed), float(density)
    return Built(stack((generator.random(tests) < chance for _ in range(n)), n, tests))


FAMILIES = (
    Family(
        "sample_rich",
        "a test for every subset of the hypotheses",
        "sample_rich:n=6",
        lambda n: (n, power(2, n)),
        _sample_rich,
        {"n": Parameter("hypotheses", whole())},
    ),
    Family(
        "sorting",
        "the orders of some items, with a test for each pair",
        "sorting:items=4",
        lambda items: (factorial(min(items, 30)), comb(items, 2)),
        _sorting,
        {"items": Parameter("items to sort", whole())},
    ),
    Family(
        "random",
        "independent cells; rows that come out equal merge",
        "random:n=40,tests=20",
        lambda n, tests, density, seed: (n, tests),
        _random,
        {
            "n": Parameter("rows", whole()),
            "tests": Parameter("tests", whole()),
            "density": Parameter("chance of a yes", share, Fraction(1, 2)),
            "seed": SEED,
        },
    ),
)
