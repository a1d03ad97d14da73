"""From a problem to the table and the rules that the tree search takes."""

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine import answer_table
from gbs_dist.engine.jit import Words
from gbs_dist.engine.symmetry.keys import AnswerKeys
from gbs_dist.engine.table import Table, pack
from gbs_dist.engine.trees.general_rules import GeneralRules
from gbs_dist.engine.trees.general_small_sets import MOST_ROWS
from gbs_dist.problem import Problem
from gbs_dist.rules import Rule
from gbs_dist.separation import label_numbers, separation_of


def counts_rows(problem: Problem) -> bool:
    """Whether GBS goes by the number of rows that a test rules out, and each test costs 1."""
    is_even = problem.whole_weights.max() == problem.whole_costs.max() == 1
    return bool(is_even) and Rule.OPEN_CELLS not in problem.rules


def _perfect(rows: int, answers: int) -> Words:
    """By size, the worst and the total depth of a perfect tree."""
    sizes = np.arange(rows + 1)
    worst = np.searchsorted(answers ** np.arange(int(np.log(rows) / np.log(answers)) + 3), sizes)
    spare = np.maximum(0, answers**worst - sizes) // (answers - 1)  # rows that end one level early
    return np.array([worst, (sizes * worst - spare) * (sizes > 1)])


def _sample(cells: NDArray[np.bool_], first_columns: Words, answers: int) -> Words:
    """For each row, the binary digits of its answers to 64 tests that are evenly spread."""
    tests = np.linspace(0, len(first_columns) - 2, 64).astype(int)
    given = [
        cells[:, first_columns[test] : first_columns[test + 1]].argmax(axis=1) for test in tests
    ]
    digits = np.arange((answers - 1).bit_length())
    return pack(np.transpose(given)[:, None, :] >> digits[:, None] & 1 == 1)[:, :, 0].copy()


def general_rules(problem: Problem) -> tuple[Table, GeneralRules]:
    n, cells, first_columns = problem.n, problem.table, problem.first_columns
    if problem.answers is None:
        cells, first_columns = np.stack([~cells, cells], axis=2).reshape(n, -1), 2 * first_columns
    weights, costs, labels = problem.whole_weights, problem.whole_costs, label_numbers(problem)
    table, answers = answer_table.from_cells(cells, first_columns, costs)
    has_labels, has_open_cells = bool(labels.max() < n - 1), Rule.OPEN_CELLS in problem.rules
    perfect, share = _perfect(n, answers) * costs.min(), problem.min_split
    perfect[1] *= weights.min()
    listed, by_label = np.zeros((2, n), np.int64)
    heap, test_hashes = np.empty((2, table.tests // answers + answers + MOST_ROWS**2), np.int64)
    rules = GeneralRules(
        answers=answers,
        keys=AnswerKeys(answers, weights, labels, by_label, test_hashes),
        has_labels=has_labels,
        has_weights=bool(weights.max() > 1),
        has_costs=bool(costs.max() > 1),
        has_open_cells=has_open_cells,
        counts_rows=counts_rows(problem),
        is_only_multiway=counts_rows(problem) and not has_labels and share is None,
        share=-1 if share is None else share.numerator,
        whole=1 if share is None else share.denominator,
        cheapest=int(costs.min()),
        keeps_bounds=True,
        sample=_sample(cells, first_columns, answers),
        apart=separation_of(problem).apart.astype(np.int64),
        perfect=perfect * (not (has_labels or has_open_cells)),
        listed=listed,
        prices=np.empty((2, n)),
        heap=heap,
    )
    return rules.subtable(table, np.arange(n)), rules
