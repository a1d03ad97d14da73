"""Floors on splits, from their certificates, and the ceilings that follow by counting.

`floors[s]` says that any s rows have a test which surely rules out at least that many of them.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import combinations

import numpy as np

from gbs_dist.rules import Rule
from gbs_dist.verify.branches import check_all_subsets
from gbs_dist.verify.report import Ground, Verification
from gbs_dist.verify.table import Numbers, Table, expect
from gbs_dist.verify.trees import check_tree
from gbs_dist.work import Document

_MOST_FOR_DISTANCES = 4096  # rows
_MOST_SIDES = 1024  # that are tried for the total of one size


def _of_split(table: Table, split: Fraction) -> Numbers:
    return np.array(
        [-(-size * split.numerator // split.denominator) for size in range(table.n + 1)]
    )


def _of_distances(table: Table, names: list[str]) -> Numbers:
    """Two rows' distance is the number of these tests that tell them apart.

    The distances within s rows add up to at least half the sum of each one's s - 1 least. Some test
    does its share of that, and one with a rows on a side tells a(s - a) pairs apart.
    """
    expect(table.n <= _MOST_FOR_DISTANCES, "the table is too large for distances")
    tests = list({table.test(name) for name in names})
    expect(len(tests) == len(names) > 0, "the tests for distances must be distinct")
    rows = np.packbits(table.cells[:, tests], axis=1)
    distances = [np.bitwise_count(rows ^ row).sum(axis=1, dtype=np.int64) for row in rows]
    nearest = np.sort(distances, axis=1).cumsum(axis=1)  # by row and size
    floors = np.zeros(table.n + 1, np.int64)
    for size in range(2, table.n + 1):
        twice, sides = np.sort(nearest[:, size - 1])[:size].sum(), np.arange(size // 2 + 1)
        floors[size] = np.searchsorted(2 * len(tests) * sides * (size - sides), twice)
    return floors


def _of_tree(table: Table, nodes: list[list[object]], root: object) -> Numbers:
    """Follow the most of any s rows down a tree: some test on the way rules out its share."""
    ends_early = table.rules & (Rule.LABELS | Rule.OPEN_CELLS | Rule.COSTS)
    expect(not ends_early and table.n > 1, "under these rules, a tree gives no floors")
    depth = int(check_tree(table, nodes, root, greedy=False).worst)
    return np.append(0, -(-np.arange(table.n) // depth))


def certified_floors(report: Verification, table: Table, witnesses: Document) -> Numbers:
    """From the witness `floors`, and from what is proven of beta_star."""
    stored, floors = witnesses.get("floors", {}), [np.ones(table.n + 1, np.int64)]
    expect(table.is_yes_no or stored.keys() <= {"tree"}, "they need a definite yes/no table")
    if "distances" in stored:
        floors.append(_of_distances(table, stored["distances"]))
    if "split" in stored:
        floors.append(_of_split(table, check_all_subsets(table, stored["split"])))
    if "tree" in stored:
        floors.append(_of_tree(table, witnesses["nodes"], stored["tree"]))
    if "beta_star" in report.measures:
        floors.append(_of_split(table, report.proven["beta_star", "lower"].value))
    return np.where(np.arange(table.n + 1) > 1, np.max(floors, axis=0), 0)


def with_even_fours(table: Table, floors: Numbers, tick: Callable[[], None]) -> Numbers:
    """Check that every four rows have a test which splits them two and two.

    Against the first, each of the others differs in some set of tests. There is no such test
    exactly if any two of those three sets have the same tests in common.
    """
    rows = [int.from_bytes(row.tobytes()) for row in np.packbits(table.cells, axis=1)]
    for first, row in enumerate(rows):
        differences = [row ^ other for other in rows[first + 1 :]]
        for second, b in enumerate(differences):
            tick()
            by_common: dict[int, list[int]] = {}
            for c in differences[second + 1 :]:
                by_common.setdefault(b & c, []).append(c)
            for common, some in by_common.items():
                if len(some) > 1:
                    tick()
                    is_even = all(c & d != common for c, d in combinations(some, 2))
                    expect(is_even, "some four rows do not split evenly")
    return np.append(floors[:4], floors[4:].clip(2))


def prove_ceilings(report: Verification, table: Table, floors: Numbers, ground: Ground) -> None:
    """More rows never split worse, and GBS asks the test that rules out most."""
    least = np.maximum.accumulate(floors).tolist()
    if table.is_yes_no and table.n > 1:
        split = min(Fraction(least[size], size) for size in range(2, table.n + 1))
        report.prove("beta_star", "lower", split, ground)
    if table.is_open or table.weight > table.n or table.has_costs:
        return
    if table.min_split is not None:  # a loose tie may rule out less than the best test does
        least = np.minimum(least, _of_split(table, table.min_split).clip(1)).tolist()
    worst, total = [0] * (table.n + 1), np.zeros(table.n + 1, np.int64)
    with_totals = table.is_yes_no and report.is_on_trust("average_max", "upper")
    for size in range(2, table.n + 1):
        worst[size] = max(worst[size - 1], min(table.tests, 1 + worst[size - least[size]]))
        total[size] = size * worst[size]
        if with_totals:  # smaller sides go in ranges, each bounded by the largest of both parts
            step = 1 + size // 2 // _MOST_SIDES
            sides = np.arange(least[size], size // 2 + 1, step)
            below = (total[sides + step - 1] + total[size - sides]).max()
            total[size] = max(total[size - 1], min(total[size], size + below))
    report.prove("worst_max", "upper", worst[-1] * table.cost_unit, ground)
    report.prove(
        "average_max", "upper", Fraction(int(total[-1]), table.n) * table.cost_unit, ground
    )
