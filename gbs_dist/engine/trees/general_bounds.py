"""Bounds on the cost of a set that has not been searched, under any rules.

Each label needs a leaf of its own, and no path asks a test twice. So no tree beats Huffman's, with
as many branches as any test has, the cheapest test at its root, the next cheapest below that, and
so on. That is the bound by *branching*.

An opponent may also give each test its largest answer. The tests on that path must *cover* all
labels but one, by ruling out their rows. So give each row a price, such that no test covers more
than it costs. The path costs at least as much as the rows that it covers.

The questions must also yield the *entropy* of the labels. The sets at which one test is asked are
disjoint, so by concavity, they yield no more than one set of their whole weight would, which held
all the weight outside that test's heaviest answer. Put any price on a bit. The total is then at
least the entropy's worth, less what each test can gain at that price.
"""

from math import inf, log2
from typing import NamedTuple

from gbs_dist.engine.answer_table import column_of, cost_of, kept_count
from gbs_dist.engine.heap import heapify, pop, sift_down
from gbs_dist.engine.jit import Floats, Words, inline, inner, unliteral
from gbs_dist.engine.lanes import LANES, lowest_bit
from gbs_dist.engine.table import Table, test_at, words_for

_PRICES, _ROUNDS = 5, 3
_SAFELY = 1 - 1e-6  # far more than these sums can lose to rounding


class Survey(NamedTuple):
    """Of one set."""

    table: Table
    answers: int
    mask_at: int
    size: int
    scores: Words  # what each test surely rules out
    branches: int  # the most answers that a usable test has
    weights: Words  # of its labels; or with open cells, of those that cannot share a leaf
    labels: int


@inline
def _usable_costs(survey: Survey, sign: int, heap: Words) -> int:
    count = 0
    for test in range(survey.table.tests // survey.answers):
        heap[count] = sign * cost_of(survey.table, test, survey.answers)
        count += survey.scores[test] > 0
    heapify(heap, count)
    return count


@inner
def costliest_path(survey: Survey, questions: int, heap: Words) -> int:
    count, total = _usable_costs(survey, -1, heap), 0
    for left in range(count, max(0, count - questions), -1):
        total -= pop(heap, left)
    return total


@inline
def _merge(weights: Words, count: int, branches: int) -> int:
    """Huffman's merges. Their weights end up from the root down, and their count is returned."""
    heapify(weights, count)
    merges, taken, end = 0, 2 + (count - 2) % (branches - 1), count
    while count > 1:
        merged = 0
        for _ in range(taken - 1):
            merged += pop(weights, count)
            count -= 1
        weights[0] += merged
        merges += 1
        weights[end - merges], taken = weights[0], branches
        sift_down(weights, count, unliteral(0))
    for place in range(merges):
        weights[place] = weights[end - merges + place]
    return merges


@inner
def by_branching(survey: Survey, is_total: bool, has_costs: bool, heap: Words) -> tuple[int, int]:
    """For the set, and for what is left after any first test. It uses up the weights."""
    branches, weights = survey.branches, survey.weights
    costs = _usable_costs(survey, 1, heap) if has_costs else 0
    inner_nodes = (survey.labels + branches - 3) // (branches - 1)
    if is_total:
        _merge(weights, survey.labels, branches)
    whole = rest = start = above = 0
    width = cost = 1
    while start < inner_nodes:
        if costs:
            cost, costs = pop(heap, costs), costs - 1
        level = 0 if is_total else 1
        for node in range(start, min(start + width, inner_nodes) if is_total else 0):
            level += weights[node]
        whole, rest = whole + level * cost, rest + level * above
        start, width, above = start + width, width * branches, cost
    return whole, rest


@inline
def _bits(share: float, branches: int) -> float:
    """The most that an answer can tell, if that share of the weight is outside the heaviest."""
    return -share * log2(share / (branches - 1)) - (1 - share) * log2(1 - share)


@inner
def by_entropy(survey: Survey, cheapest: int) -> int:
    """Of a total. It tries a few prices, each nearer to the one at which the tests yield enough."""
    table, weight, needed, most_bits = survey.table, 0, 0.0, log2(survey.branches)
    for label in range(survey.labels):
        weight += survey.weights[label]
    for label in range(survey.labels):
        needed += survey.weights[label] * log2(weight / survey.weights[label])
    low, high, price, best = cheapest / most_bits, 0.0, 2 * cheapest / most_bits, 0.0
    for _ in range(_PRICES):
        yielded = paid = 0.0
        for test in range(table.tests // survey.answers):
            cost, outside = cost_of(table, test, survey.answers), survey.scores[test]
            if outside and cost < price * most_bits:
                share = max(1 - 2 ** (-cost / price), outside / weight)
                yielded += outside / share * _bits(share, survey.branches)
                paid += outside / share * cost
        best = max(best, price * (needed * _SAFELY - yielded / _SAFELY) + paid * _SAFELY)
        low, high = (price, high) if yielded < needed else (low, price)
        price = (low + high) / 2 if high else 2 * price
    return int(best) + (best > 0)


@inline
def _largest_answer(survey: Survey, test: int) -> int:
    column = column_of(test, 0, survey.answers)
    while kept_count(survey.table, column, survey.mask_at) != survey.size - survey.scores[test]:
        column += LANES
    return column


@inner
def by_covering(
    survey: Survey, rows: Words, columns: Words, prices: Floats, raises: Floats
) -> None:
    """Write the prices of the listed rows. One that no test covers gets an infinite price.

    In each round, a row's price is raised as far as the tightest of its tests allows.
    """
    table, space, tests = survey.table, survey.table.space, survey.table.tests // survey.answers
    for test in range(tests):
        columns[test] = _largest_answer(survey, test) if survey.scores[test] else -1
    for row in rows[: survey.size]:
        prices[row] = 1
    for _ in range(_ROUNDS):
        for row in rows[: survey.size]:
            raises[row] = inf
        for test in range(tests):
            load, at = 0.0, test_at(table, columns[test])
            for is_raising in range(2 * (columns[test] >= 0)):
                room = cost_of(table, test, survey.answers) * _SAFELY / load
                for word in range(words_for(table.rows)):
                    bits = ~space[at + word * LANES] & space[survey.mask_at + word]
                    while bits:
                        row, bits = 64 * word + lowest_bit(bits), bits & (bits - 1)
                        if is_raising:
                            raises[row] = min(raises[row], room)
                        else:
                            load += prices[row]
        for row in rows[: survey.size]:
            prices[row] *= raises[row]
