"""Sets that need no search when tests have several answers, and no other rule applies.

If a test tells all of a set's rows apart, so does every tie. If the best test leaves at most three
rows together, each tie's parts are settled at a glance: a pair takes one question, and a triple one
or two.
"""

from gbs_dist.engine.answer_table import column_of, kept_counts
from gbs_dist.engine.jit import Words, inline, inner
from gbs_dist.engine.lanes import LANES, lanes_equal, load, lowest_bit, maximum, popcount, splat
from gbs_dist.engine.table import Table, test_at
from gbs_dist.engine.trees.outcome import Outcome, ask, beside, chain, either, no_questions, no_ties

MOST_TOGETHER = 3


@inline
def one_question(weight: int, cost: int) -> Outcome:
    return ask(weight, cost, weight, no_questions())


@inner
def is_told_apart(table: Table, answers: int, mask_at: int) -> bool:
    """Whether one test gives each row an answer of its own."""
    for test in range(0, table.tests // answers, LANES):
        largest = splat(0)
        for answer in range(answers):
            largest = maximum(
                largest, kept_counts(table, column_of(test, answer, answers), mask_at)
            )
        if lanes_equal(largest, 1):
            return True
    return False


@inner
def shallow_outcome(
    table: Table, answers: int, mask_at: int, size: int, best: int, scores: Words
) -> Outcome:
    """In a table of one word. The word after the mask is scratch."""
    space, outcome = table.space, no_ties()
    for block in range(0, table.tests // answers, LANES):
        ties = lanes_equal(load(scores, block), best)
        while ties:
            test, parts = block + lowest_bit(ties), no_questions()
            ties &= ties - 1
            for answer in range(answers):
                part = space[test_at(table, column_of(test, answer, answers))] & space[mask_at]
                space[mask_at + 1], rows = part, popcount(part)
                if rows == 3 and is_told_apart(table, answers, mask_at + 1):
                    parts = beside(parts, one_question(rows, 1))
                else:
                    parts = beside(parts, chain(max(1, rows)))
            outcome = either(outcome, ask(size, 1, best, parts))
    return outcome
