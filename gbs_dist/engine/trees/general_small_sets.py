"""Sets that need no search when tests have several answers, and no other rule applies.

If a test tells all of a set's rows apart, so does every tie. Otherwise, say that the best test
leaves at most three rows together, and that some test tells each three apart. Every row is then
known after two questions, or after one if its answer to that is its own.
"""

from gbs_dist.engine.answer_table import column_of, kept_counts
from gbs_dist.engine.jit import Words, inline, inner
from gbs_dist.engine.lanes import (
    LANES,
    lane_max,
    lane_numbers,
    lanes_equal,
    load,
    maximum,
    splat,
    where_shared,
)
from gbs_dist.engine.table import Table
from gbs_dist.engine.trees.outcome import Outcome, ask, no_questions

MOST_TOGETHER, MOST_ROWS = 3, 16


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
def has_open_triple(table: Table, sample: Words, rows: Words, size: int, differ: Words) -> bool:
    """Whether no test of a sample tells some three of the listed rows apart.

    `sample` has a line for each row of the problem, with a bit of each of 64 answers in each word.
    """
    for a in range(size):
        mine = sample[table.space[table.at + rows[a]]]
        for b in range(a):
            theirs, pair = sample[table.space[table.at + rows[b]]], 0
            for word in range(len(mine)):
                pair |= mine[word] ^ theirs[word]
            differ[a * MOST_ROWS + b] = pair
            for c in range(b):
                if not pair & differ[a * MOST_ROWS + c] & differ[b * MOST_ROWS + c]:
                    return True
    return False


@inner
def two_questions(
    table: Table, answers: int, mask_at: int, size: int, best: int, scores: Words
) -> Outcome:
    most_alone, most_together = splat(0), splat(0)
    for test in range(0, table.tests // answers, LANES):
        ties, together = lanes_equal(load(scores, test), best), splat(0)
        for answer in range(answers):
            counts = kept_counts(table, column_of(test, answer, answers), mask_at)
            together += where_shared(counts, -2, counts)
        most_alone = maximum(most_alone, where_shared(1 << lane_numbers(), ties, size - together))
        most_together = maximum(most_together, where_shared(1 << lane_numbers(), ties, together))
    return Outcome(2, 2, size + lane_max(most_together), 2 * size - lane_max(most_alone), 1, 1)
