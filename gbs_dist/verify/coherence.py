"""The bounds on c that a distribution and its dual prove."""

from fractions import Fraction
from math import lcm

import numpy as np
from numpy.typing import NDArray

from gbs_dist.bounds import parse_rational
from gbs_dist.verify.table import Table, expect, truth
from gbs_dist.work import Document


def _chances(entries: list[Document], happens: NDArray[np.bool_]) -> tuple[int, int, int]:
    """The least and greatest chance of a column of `happens`, and their denominator."""
    chances = [parse_rational(entry["chance"]) for entry in entries]
    expect(sum(chances) == 1 and min(chances) >= 0, "the chances are not a distribution")
    total = lcm(*(chance.denominator for chance in chances))
    sums = np.zeros(happens.shape[1], np.int64 if total < 1 << 62 else object)
    for chance, line in zip(chances, happens, strict=True):
        sums[line] += int(chance * total)
    return int(sums.min()), int(sums.max()), total


def from_distribution(table: Table, entries: list[Document]) -> Fraction:
    answers = table.cells[:, [table.test(entry["test"]) for entry in entries]].T
    least, most, total = _chances(entries, answers)
    return Fraction(min(least, total - most), total)


def from_dual(table: Table, entries: list[Document]) -> Fraction:
    """No distribution makes these answers likelier, on average, than the best test does."""
    met = [
        table.cells[table.row(entry["hypothesis"])] == truth(entry["answer"]) for entry in entries
    ]
    _, most, total = _chances(entries, np.array(met))
    return Fraction(most, total)
