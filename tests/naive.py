"""Every measure, straight from its definition. Tables are lists of distinct 0/1 tuples."""

from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product


def rows_of(problem):
    return [tuple(row) for row in problem.table.astype(int).tolist()]


def smaller_side(rows, test):
    yes = sum(row[test] for row in rows)
    return min(yes, len(rows) - yes)


def split(rows):
    if len(rows) <= 1:
        return Fraction(1)
    return Fraction(max(smaller_side(rows, test) for test in range(len(rows[0]))), len(rows))


def ties(rows):
    """The two sides of each most even test, leftmost first."""
    sides = [smaller_side(rows, test) for test in range(len(rows[0]))]
    best = max(sides)
    return [
        tuple(tuple(row for row in rows if row[test] == answer) for answer in (0, 1))
        for test, side in enumerate(sides)
        if side == best
    ]


def gbs(table):
    @cache
    def search(rows):
        if len(rows) == 1:
            return 0, 0, 0, 0, Fraction(1)
        pairs = [(search(no), search(yes)) for no, yes in set(ties(rows))]
        return (
            1 + max(max(a[0], b[0]) for a, b in pairs),
            1 + min(max(a[1], b[1]) for a, b in pairs),
            len(rows) + max(a[2] + b[2] for a, b in pairs),
            len(rows) + min(a[3] + b[3] for a, b in pairs),
            min(split(rows), *(min(a[4], b[4]) for a, b in pairs)),
        )

    worst_max, worst_min, total_max, total_min, reached = search(tuple(table))
    return {
        "worst_max": worst_max,
        "worst_min": worst_min,
        "average_max": Fraction(total_max, len(table)),
        "average_min": Fraction(total_min, len(table)),
        "beta_reached": reached,
    }


def depth_by_hypothesis(table):
    tied = cache(lambda rows: set(ties(rows)))

    @cache
    def depth(rows, truth):
        if len(rows) == 1:
            return 0
        return 1 + max(
            depth(side, truth) for sides in tied(rows) for side in sides if truth in side
        )

    return [depth(tuple(table), truth) for truth in table]


def first(table):
    depths, waiting = [], [(tuple(table), 0)]
    while waiting:
        rows, depth = waiting.pop()
        if len(rows) == 1:
            depths.append(depth)
        else:
            waiting += [(side, depth + 1) for side in ties(rows)[0]]
    return {"worst_first": max(depths), "average_first": Fraction(sum(depths), len(table))}


@cache
def beta_star(rows):
    """Over all subsets: this one, and those of the set less one row."""
    if len(rows) <= 1:
        return Fraction(1)
    return min(split(rows), *map(beta_star, combinations(rows, len(rows) - 1)))


def optimal(table):
    @cache
    def least(rows):
        if len(rows) == 1:
            return 0, 0
        splits = (
            [tuple(row for row in rows if row[test] == answer) for answer in (0, 1)]
            for test in range(len(rows[0]))
        )
        pairs = [(least(no), least(yes)) for no, yes in splits if no and yes]
        return 1 + min(max(a[0], b[0]) for a, b in pairs), len(rows) + min(
            a[1] + b[1] for a, b in pairs
        )

    worst, total = least(tuple(table))
    return {"optimal_worst": worst, "optimal_average": Fraction(total, len(table))}


def strongly_connected(tests, has_edge):
    for edge in (has_edge, lambda a, b: has_edge(b, a)):
        seen = [tests[0]]
        for a in seen:
            seen += [b for b in tests if b not in seen and edge(a, b)]
        if len(seen) < len(tests):
            return False
    return True


def k(table):
    tests = list(set(zip(*table, strict=True)))
    for most in range(len(table) + 1):
        if strongly_connected(tests, lambda a, b, most=most: sum(map(int.__ne__, a, b)) <= most):
            return most
    raise AssertionError


def alpha(table):
    tests = list(set(zip(*table, strict=True)))
    weight = {
        (a, b): beta_star(tuple(row for row, x, y in zip(table, a, b, strict=True) if x < y))
        for a in tests
        for b in tests
    }
    levels = set(weight.values())
    return max(
        one
        for one in levels
        if strongly_connected(tests, lambda *edge, one=one: weight[edge] >= one)
    )


def c(table):
    """The value of the game, by the simplex method in fractions with Bland's rule.

    With payoffs raised by 1, the opponent's mix q solves: maximise sum(q), with every test's
    payoff against q at most 1. The optimum is 1 / (c + 1).
    """
    tests = list(set(zip(*table, strict=True)))
    width = 2 * len(table)
    lines = [
        [Fraction(1 + (answer == wanted)) for answer in test for wanted in (0, 1)]
        + [Fraction(at == other) for other in range(len(tests))]
        + [Fraction(1)]
        for at, test in enumerate(tests)
    ]
    cost = [Fraction(-1)] * width + [Fraction(0)] * (len(tests) + 1)
    basis = list(range(width, width + len(tests)))
    while (entering := next((j for j, one in enumerate(cost[:-1]) if one < 0), None)) is not None:
        usable = [i for i, line in enumerate(lines) if line[entering] > 0]
        leaving = min((lines[i][-1] / lines[i][entering], basis[i], i) for i in usable)[2]
        pivot = lines[leaving] = [one / lines[leaving][entering] for one in lines[leaving]]
        for line in [*lines[:leaving], *lines[leaving + 1 :], cost]:
            factor = line[entering]
            line[:] = [one - factor * other for one, other in zip(line, pivot, strict=True)]
        basis[leaving] = entering
    return 1 / cost[-1] - 1


def everything(table):
    figures = (
        gbs(table)
        | first(table)
        | optimal(table)
        | {"c": c(table), "k": k(table), "alpha": alpha(table)}
    )
    figures["beta"] = min(figures["c"], 1 / (1 / figures["alpha"] + 2))
    figures["beta_star"] = beta_star(tuple(table))
    beta_star.cache_clear()
    return figures


def classes(size):
    """Every set of points of a cube, once for each order of the coordinates, with its orbit."""
    points, seen = list(product((0, 1), repeat=size)), set()
    for count in range(len(points) + 1):
        for chosen in combinations(points, count):
            if frozenset(chosen) not in seen:
                orbit = {
                    frozenset(tuple(point[at] for at in order) for point in chosen)
                    for order in permutations(range(size))
                }
                seen |= orbit
                yield list(chosen), len(orbit)


def tree_depths(table, greedy):
    """The worst and total depth of every tree, or of every tree of GBS."""

    @cache
    def pairs(rows):
        if len(rows) == 1:
            return {(0, 0)}
        splits = [
            tuple(tuple(row for row in rows if row[test] == answer) for answer in (0, 1))
            for test in range(len(rows[0]))
        ]
        return {
            (1 + max(a[0], b[0]), len(rows) + a[1] + b[1])
            for no, yes in set(ties(rows) if greedy else filter(all, splits))
            for a, b in product(pairs(no), pairs(yes))
        }

    return pairs(tuple(table))
