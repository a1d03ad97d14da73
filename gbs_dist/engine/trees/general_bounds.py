"""Bounds on the cost of a set that has not been searched, under any rules.

Each label needs a leaf of its own, and no path asks a test twice. So no tree beats Huffman's, with
as many branches as any test has, the cheapest test at its root, the next cheapest below that, and
so on. That is the bound by *branching*.

An opponent may also give each test its heaviest answer. The tests on that path must rule out all
but one label, and none rules out more than it does now. That is the bound by *ruling out*, which is
the stronger where tests are uneven. It buys the tests that rule out most for their cost, the last
one in part.
"""

from typing import NamedTuple

from gbs_dist.engine.answer_table import cost_of
from gbs_dist.engine.heap import heapify, pop, sift_down
from gbs_dist.engine.jit import Words, inline, inner, unliteral
from gbs_dist.engine.table import Table

TEST_BITS = 23  # in a heap of tests, what orders them lies above these
_SAFELY = 1 - 1e-9  # far more than floats lose in a sum of a few million terms


class Survey(NamedTuple):
    """Of one set."""

    table: Table
    answers: int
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


@inner
def by_ruling_out(survey: Survey, is_total: bool, heap: Words) -> int:
    """Not with open cells, where a leaf may hold several labels."""
    table, left, last, count = survey.table, 0, 0, 0
    for label in range(survey.labels):
        left, last = left + survey.weights[label], max(last, survey.weights[label])
    fastest = 0.0
    for test in range(table.tests // survey.answers):
        if survey.scores[test]:
            fastest = max(fastest, survey.scores[test] / cost_of(table, test, survey.answers))
    step = fastest / (1 << 36)
    for test in range(table.tests // survey.answers):
        if survey.scores[test]:  # its rate is rounded up, to a multiple of the step
            rate = 2 + int(survey.scores[test] / cost_of(table, test, survey.answers) / step)
            heap[count], count = -rate << TEST_BITS | test, count + 1
    heapify(heap, count)
    weight, bound = float(left), 0.0
    while count and weight > last:
        top, count = pop(heap, count), count - 1
        speed = -(top >> TEST_BITS) * step
        cost = cost_of(table, top & ((1 << TEST_BITS) - 1), survey.answers)
        spent = min(cost, (weight - last) / speed)
        bound += spent * (weight - speed * spent / 2 if is_total else 1)
        weight -= speed * cost
    return int(bound * _SAFELY) + (bound > 0)
