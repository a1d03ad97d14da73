"""Any mixture of the six rules, on a table as in answer_table.py.

A part's side is the column of its answer. plain_rules.py says what each method is for.
"""

from math import log
from typing import NamedTuple

from gbs_dist.engine import answer_table, memo
from gbs_dist.engine.answer_table import column_of, cost_of, kept_count, kept_word
from gbs_dist.engine.heap import heapify, pop
from gbs_dist.engine.jit import Floats, Record, Words, inline, inner, specialised, unliteral
from gbs_dist.engine.lanes import LANES, lanes_less, load, lowest_bit
from gbs_dist.engine.symmetry.keys import AnswerKeys
from gbs_dist.engine.table import Table, blocks, list_rows, test_number, words_for
from gbs_dist.engine.trees import general_bounds as bounds
from gbs_dist.engine.trees import general_small_sets as small
from gbs_dist.engine.trees import state as states
from gbs_dist.engine.trees.general_bounds import Survey
from gbs_dist.engine.trees.opening import Values, draft_set
from gbs_dist.engine.trees.outcome import no_questions, write_outcome
from gbs_dist.engine.trees.state import (
    NO_TREE,
    PART_WORDS,
    SIDE,
    SIZE,
    TREE_COLUMNS,
    WEIGHT,
    State,
    part_at,
    table_of,
)

_TEST_BITS = 23  # in a heap of tests, what orders them lies above these
_TRACE_KIND = 15  # in the tag of a memo entry, which no values use


@inline
def _list_weights(rules: "GeneralRules", state: State, table: Table, mask_at: int) -> int:
    """List a set's rows in `state.rows` and their weights in `rules.listed`. Return the sum."""
    total = 0
    for place in range(list_rows(table.space, mask_at, words_for(table.rows), state.rows)):
        rules.listed[place] = rules.keys.weights[table.space[table.at + state.rows[place]]]
        total += rules.listed[place]
    return total


@inline
def _enough(rules: "GeneralRules", weight: int) -> int:
    """What a test must rule out of a set, to be tied whatever the others do."""
    return NO_TREE if rules.share < 0 else max(1, -(-weight * rules.share // rules.whole))


@inline
def _has_one_label(rules: "GeneralRules", table: Table, mask_at: int) -> bool:
    label = -1
    for word in range(words_for(table.rows)):
        bits = table.space[mask_at + word]
        while bits:
            other = rules.keys.labels[table.space[table.at + 64 * word + lowest_bit(bits)]]
            if 0 <= label != other:
                return False
            bits, label = bits & (bits - 1), other
    return True


@inner
def _survey(
    rules: "GeneralRules", state: State, table: Table, mask_at: int, size: int, is_total: bool
) -> tuple[Survey, int]:
    """And the most rows that a test surely rules out. For a worst depth, weights play no part."""
    answers, keys, labels = rules.answers, rules.keys, 0
    state.control[0].work += 2 * rules.scan_work(table) + 4 * size
    best, branches = answer_table.rows_ruled_out(table, answers, mask_at, size, state.scores)
    if is_total and rules.has_weights:
        rules.scan(state, table, mask_at, size)
    list_rows(table.space, mask_at, words_for(table.rows), state.rows)
    for place in range(size):
        row = table.space[table.at + state.rows[place]]
        keys.by_label[keys.labels[row]] += keys.weights[row] if is_total else rules.apart[row]
    for place in range(size):
        label = keys.labels[table.space[table.at + state.rows[place]]]
        rules.listed[labels] = keys.by_label[label]
        labels += keys.by_label[label] > 0
        keys.by_label[label] = 0
    return Survey(table, answers, mask_at, size, state.scores, branches, rules.listed, labels), best


@inline
def _covered(rules: "GeneralRules", state: State, survey: Survey) -> int:
    """The price of all the rows but those of the dearest label."""
    prices, by_label, table = rules.prices[0], rules.prices[1], survey.table
    bounds.by_covering(survey, state.rows, rules.heap, prices, by_label)
    rows, dearest, total = state.rows[: survey.size], -1, 0.0
    for row in rows:
        by_label[rules.keys.labels[table.space[table.at + row]]] = 0
    for row in rows:
        label = rules.keys.labels[table.space[table.at + row]]
        by_label[label] += prices[row]
        dearest = label if dearest < 0 or by_label[label] > by_label[dearest] else dearest
    for row in rows:
        total += prices[row] if rules.keys.labels[table.space[table.at + row]] != dearest else 0
    return int(total) + 1


@inner
def _own_reach(
    rules: "GeneralRules", state: State, frame: Record, record: int, is_total: bool
) -> tuple[int, int]:
    table, size, control = (
        table_of(state.space, frame),
        state.space[record + SIZE],
        state.control[0],
    )
    weight = state.space[record + WEIGHT] if is_total else 1
    if size == 1 or (rules.has_labels and _has_one_label(rules, table, frame.end)):
        return 0, 0
    if rules.is_only_multiway and control.small_sets and size <= rules.answers:
        control.work += 20
        if small.is_told_apart(table, rules.answers, frame.end):
            return weight, weight
    survey, best = _survey(rules, state, table, frame.end, size, is_total)
    if best == 0:
        return 0, 0
    most = (
        1 + state.ceilings[0, size - min(best, _enough(rules, size))]
        if rules.counts_rows
        else size - 1
    )
    least = 0
    if rules.has_costs or rules.has_open_cells:
        control.work += table.tests
        most = bounds.costliest_path(survey, most, rules.heap)
    if control.cover_bound and not rules.has_open_cells:
        if is_total and not rules.is_only_multiway:
            control.work += 10 * table.tests
            least = bounds.by_entropy(survey, rules.cheapest)
        elif not is_total and (rules.has_costs or 3 * best < size):
            control.work += table.tests * (4 + size // 4)
            least = _covered(rules, state, survey)
    control.work += 10 * size * is_total
    by_branching = bounds.by_branching(survey, is_total, rules.has_costs, rules.heap)[0]
    return max(least, by_branching, weight * rules.cheapest), weight * most


@inline
def _drop_repeats(
    rules: "GeneralRules", state: State, frame: Record, count: int, by_cost: bool
) -> int:
    table, scratch = table_of(state.space, frame), state.labelling.colouring
    state.control[0].work += count * rules.answers * (1 + words_for(table.rows))
    return answer_table.drop_repeats(
        table,
        rules.answers,
        frame.mask_at,
        state.space[frame.options_at :],
        count,
        unliteral(by_cost),
        scratch.hashes,
        scratch.slots,
    )


@specialised
class GeneralRules(NamedTuple):
    answers: int
    keys: AnswerKeys  # which holds the weights and labels too
    has_labels: bool
    has_weights: bool
    has_costs: bool
    has_open_cells: bool
    counts_rows: bool  # no weights, costs or open cells, so the floors on splits apply
    is_only_multiway: bool
    share: int  # of `whole`: a test that rules out that much is tied. Negative if none is
    whole: int
    cheapest: int  # test
    keeps_bounds: bool
    apart: Words  # by row: 1 for some rows of which every two can be told apart for certain
    perfect: Words  # by size: the least worst and total cost of any set. 0 if it may be done
    sample: Words  # by row: its answers to some tests, as general_small_sets.py takes them
    listed: Words  # scratch, by row
    prices: Floats  # scratch: two lines by row
    heap: Words  # scratch, by test

    def subtable(self, table: Table, rows: Words) -> Table:
        return answer_table.subtable(table, self.answers, rows)

    def weight_of(self, rows: Words) -> int:
        """With open cells, a row lies on several paths and totals mean nothing, so they stay 0."""
        return 0 if self.has_open_cells else int(self.keys.weights[rows].sum())

    def test_numbers(self, table: Table) -> Words:
        return answer_table.test_numbers(table, self.answers)

    def rows_of_side(self, table: Table, side: int) -> Words:
        words: Words = blocks(table)[side // LANES, :-1, side % LANES]
        return words

    def test_number(self, table: Table, test: int) -> int:
        return test_number(table, column_of(test, 0, self.answers))

    def branch(self, table: Table, side: int) -> int:
        return side // LANES % self.answers

    def is_done(self, state: State, table: Table, mask_at: int, size: int) -> bool:
        if size == 1 or (self.has_labels and _has_one_label(self, table, mask_at)):
            return True
        return (
            self.has_open_cells
            and not (
                answer_table.rows_ruled_out(table, self.answers, mask_at, size, state.scores)[0]
            )
        )

    def scan_work(self, table: Table) -> int:
        return 4 + (table.tests >> 3) * (2 + words_for(table.rows)) // 4

    def scan(self, state: State, table: Table, mask_at: int, size: int) -> int:
        if not self.has_weights:
            state.control[0].work += self.scan_work(table)
            return answer_table.rows_ruled_out(table, self.answers, mask_at, size, state.scores)[0]
        state.control[0].work += size * (2 + (table.tests >> 5))
        _list_weights(self, state, table, mask_at)
        is_definite = not self.has_open_cells
        return answer_table.weight_ruled_out(
            table, self.answers, is_definite, state.rows, self.listed, size, state.scores
        )

    def look_at(self, state: State, table: Table, mask_at: int, size: int) -> int:
        return 0  # `reach` makes its own survey

    def settle_small(
        self, state: State, table: Table, mask_at: int, size: int, at: int, with_depths: bool
    ) -> bool:
        answers, outcome, control = self.answers, no_questions(), state.control[0]
        if not self.is_done(state, table, mask_at, size):
            if not control.small_sets:
                return False
            if size == 2 and not self.has_costs:
                weight = _list_weights(self, state, table, mask_at)
                outcome = small.one_question(0 if self.has_open_cells else weight, 1)
            elif not self.is_only_multiway or size > small.MOST_ROWS:
                return False
            elif size <= answers and small.is_told_apart(table, answers, mask_at):
                outcome = small.one_question(size, 1)
            elif with_depths or size > small.MOST_TOGETHER * answers:
                return False
            else:
                best = self.scan(state, table, mask_at, size)
                together = size - best
                list_rows(table.space, mask_at, words_for(table.rows), state.rows)
                if together > small.MOST_TOGETHER or (
                    together > 2
                    and small.has_open_triple(table, self.sample, state.rows, size, self.heap)
                ):
                    return False
                control.work += self.scan_work(table)
                outcome = small.two_questions(table, answers, mask_at, size, best, state.scores)
        write_outcome(state.space, at, outcome)
        if with_depths:
            for place in range(list_rows(table.space, mask_at, words_for(table.rows), state.rows)):
                state.depths[table.space[table.at + state.rows[place]]] = outcome.worst_max
        return True

    def settle_scanned(self, state: State, frame: Record, with_depths: bool) -> bool:
        return False

    def reach(
        self,
        state: State,
        frame: Record,
        record: int,
        smaller: int,
        is_own: bool,
        is_total: bool,
        sign: int,
    ) -> tuple[int, int]:
        if is_own:
            return _own_reach(self, state, frame, record, is_total)
        size, weight = state.space[record + SIZE], state.space[record + WEIGHT] if is_total else 1
        least = self.perfect[int(is_total), size]
        most = state.ceilings[0, size] if self.counts_rows else 1 << 30
        return max(least, weight * self.cheapest * (least > 0)), weight * most * (size > 1)

    def repack(self, state: State, frame: Record, table: Table, into: Table) -> int:
        scratch = state.labelling.colouring
        return answer_table.repack(
            table, self.answers, state.rows, into, self.heap, scratch.hashes, scratch.slots
        )

    def list_ties(self, state: State, frame: Record, leftmost: bool, in_any_order: bool) -> int:
        table, scores, answers = table_of(state.space, frame), state.scores, self.answers
        tests, best, its_cost, ties = table.tests // answers, frame.smaller, 1, 0
        weight = frame.weight or _list_weights(self, state, table, frame.mask_at)
        enough = _enough(self, weight)
        if self.has_costs:
            best = 0
            for test in range(tests):
                if scores[test] * its_cost > best * cost_of(table, test, answers):
                    best, its_cost = scores[test], cost_of(table, test, answers)
        least = min(enough, -(-best * self.cheapest // its_cost))
        for block in range(0, tests, LANES):
            lanes = lanes_less(least - 1, load(scores, block))
            while lanes:
                test, lanes = block + lowest_bit(lanes), lanes & (lanes - 1)
                is_best = scores[test] * its_cost == best * cost_of(table, test, answers)
                state.space[frame.options_at + ties] = test
                ties += is_best or scores[test] >= enough
            if ties and leftmost:
                return 1
        return _drop_repeats(self, state, frame, ties, True) if ties > 1 else ties

    def list_usable(
        self, state: State, frame: Record, window: Values, target: int
    ) -> tuple[int, int]:
        """Those that could beat the target, the most promising first, and a bound on the others."""
        table, answers, is_total = table_of(state.space, frame), self.answers, window.is_total
        survey = _survey(self, state, table, frame.mask_at, frame.size, is_total)[0]
        rest = bounds.by_branching(survey, is_total, self.has_costs, self.heap)[1]
        count, floor = 0, NO_TREE
        state.control[0].work += table.tests * words_for(table.rows)
        for test in range(table.tests // answers):
            if state.scores[test]:
                cost, parts, total = cost_of(table, test, answers), 0, 0
                for answer in range(answers):
                    size = kept_count(table, column_of(test, answer, answers), frame.mask_at)
                    parts, total = max(parts, self.perfect[0, size]), total + self.perfect[1, size]
                bound = window.step(frame.weight, cost) + max(rest, total if is_total else parts)
                if bound >= target:
                    floor = min(floor, bound)
                    continue
                if not self.is_only_multiway:
                    total = int((32 + log(cost / state.scores[test])) * (1 << 33))
                self.heap[count], count = total << _TEST_BITS | test, count + 1
        heapify(self.heap, count)
        for place in range(count):
            test = pop(self.heap, count - place) & ((1 << _TEST_BITS) - 1)
            state.space[frame.options_at + place] = test
        return _drop_repeats(self, state, frame, count, False), floor

    def list_parts(self, state: State, frame: Record, test: int) -> None:
        space, table = state.space, table_of(state.space, frame)
        frame.parts, frame.cost = 0, cost_of(table, test, self.answers)
        for answer in range(self.answers):
            at, column = (
                frame.parts_at + frame.parts * PART_WORDS,
                column_of(test, answer, self.answers),
            )
            size = weight = kept_count(table, column, frame.mask_at)
            if self.has_weights or self.has_open_cells:
                weight = 0
                for word in range(0 if self.has_open_cells else words_for(table.rows)):
                    bits = kept_word(table, column, frame.mask_at, word)
                    while bits:
                        weight += self.keys.weights[space[table.at + 64 * word + lowest_bit(bits)]]
                        bits &= bits - 1
            space[at + SIDE], space[at + SIZE], space[at + WEIGHT] = column, size, weight
            frame.parts += size > 0

    def side_word(self, table: Table, side: int, mask_at: int, word: int) -> int:
        return kept_word(table, side, mask_at, word)

    def is_traced(self, state: State, frame: Record) -> bool:
        """Only with open cells can two paths lead to one set. The memo tells where it is."""
        space, control, record = state.space, state.control[0], part_at(frame, frame.part)
        if not self.has_open_cells or space[record + SIZE] == 1:
            return False
        table, limit = table_of(space, frame), space[record + states.LIMIT]
        at, node = frame.end + words_for(table.rows), control.traced - 1
        draft_set(state, table, space[record + SIZE], at, control.trace << 4 | _TRACE_KIND, 2)
        found, log = memo.find(state.memo, space, at), state.memo.log
        value = memo.value_at(space, at) if found < 0 else memo.value_at(log, found)
        if found < 0:
            space[at + memo.COST], space[value], space[value + 1] = 0, limit, node
            memo.remember(state.memo, space, at)
        elif log[value] > limit:  # the earlier subtree may not be good enough here
            log[value], log[value + 1] = limit, node
        else:
            line = node * TREE_COLUMNS
            state.tree[line + states.TEST] = states.SAME
            state.tree[line + states.SPLIT] = log[value + 1]
            return True
        return False
