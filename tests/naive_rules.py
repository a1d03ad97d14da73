"""The six rules, straight from their definitions.

A row is a tuple of cells, each the set of answers that it may give.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import combinations


@dataclass(frozen=True)
class Row:
    name: str
    cells: tuple
    labels: frozenset
    weight: Fraction


def merged(cells, labels=None, weights=None):
    rows = []
    for one in dict.fromkeys(cells):
        places = [at for at, other in enumerate(cells) if other == one]
        its_labels = frozenset(labels[at] for at in places) if labels else frozenset([one])
        weight = sum(weights[at] for at in places) if weights else Fraction(1)
        rows.append(Row(f"row {places[0] + 1}", one, its_labels, weight))
    return frozenset(rows)


def weight_of(rows):
    return sum(row.weight for row in rows)


def inseparable(rows):
    return {
        frozenset((a.name, b.name))
        for a, b in combinations(rows, 2)
        if a.labels != b.labels and all(x & y for x, y in zip(a.cells, b.cells, strict=True))
    }


def figures(everyone, costs, min_split=None):
    @cache
    def usable(rows):
        """For each such test, the parts that its answers keep. None once the search has ended."""
        found = {}
        for test in range(len(costs)) if len({row.labels for row in rows}) > 1 else ():
            answers = set().union(*(row.cells[test] for row in rows))
            parts = [frozenset(row for row in rows if one in row.cells[test]) for one in answers]
            if rows not in parts:
                found[test] = parts
        return found

    @cache
    def ties(rows):
        tests, whole = usable(rows), weight_of(rows)
        out = {test: whole - max(map(weight_of, parts)) for test, parts in tests.items()}
        best = max((out[test] / costs[test] for test in tests), default=0)
        return {
            test: parts
            for test, parts in tests.items()
            if out[test] / costs[test] == best
            or (min_split is not None and out[test] >= min_split * whole)
        }

    def leftmost(rows):
        return dict(list(ties(rows).items())[:1])

    @cache
    def worst(rows, options, choose):
        each = (
            costs[test] + max(worst(part, options, choose) for part in parts)
            for test, parts in options(rows).items()
        )
        return choose(each, default=0)

    @cache
    def total(rows, options, choose):
        each = (
            costs[test] * weight_of(rows) + sum(total(part, options, choose) for part in parts)
            for test, parts in options(rows).items()
        )
        return choose(each, default=0)

    @cache
    def depth(rows, options, truth):
        each = (
            costs[test] + depth(part, options, truth)
            for test, parts in options(rows).items()
            for part in parts
            if truth in part
        )
        return max(each, default=0)

    weight = weight_of(everyone)
    found = {
        "worst_max": worst(everyone, ties, max),
        "worst_min": worst(everyone, ties, min),
        "worst_first": worst(everyone, leftmost, max),
        "average_first": sum(row.weight * depth(everyone, leftmost, row) for row in everyone)
        / weight,
        "optimal_worst": worst(everyone, usable, min),
    }
    if all(len(cell) == 1 for row in everyone for cell in row.cells):
        found["average_max"] = total(everyone, ties, max) / weight
        found["average_min"] = total(everyone, ties, min) / weight
        found["optimal_average"] = total(everyone, usable, min) / weight
    return found, {row.name: depth(everyone, ties, row) for row in everyone}
