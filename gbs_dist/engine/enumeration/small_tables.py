"""Every measure of a table of one word, without a return to Python.

This drives the same kernels as the searches in `measures`, but each to its end, and keeps no
witness. Depths, optima and the least split depend only on how the tests divide the rows, so they
are remembered by that, for whole tables and for the Δ of edges alike.
"""

from math import gcd
from typing import NamedTuple

import numpy as np

from gbs_dist.engine import memo
from gbs_dist.engine.enumeration.small_games import coherence
from gbs_dist.engine.graphs import connection
from gbs_dist.engine.graphs.connection import Reach, Walk
from gbs_dist.engine.jit import UNLIMITED, Words, inline, spliced, unliteral
from gbs_dist.engine.memo import COST, KEY, VALUE, Memo, value_at
from gbs_dist.engine.subsets.branching import Stack, find_subset, least_size, new_stack
from gbs_dist.engine.subsets.packing import Packing, new_packing
from gbs_dist.engine.table import Table, full_word, list_rows, new_words, repack, test_at
from gbs_dist.engine.trees import state as states
from gbs_dist.engine.trees.depth_bounds import perfect_cost
from gbs_dist.engine.trees.extremes import Extremes
from gbs_dist.engine.trees.loop import advance
from gbs_dist.engine.trees.opening import Values, room_needed
from gbs_dist.engine.trees.outcome import read_outcome
from gbs_dist.engine.trees.plain_rules import PlainRules
from gbs_dist.engine.trees.state import State
from gbs_dist.engine.trees.techniques import Technique
from gbs_dist.engine.trees.window import ANY_DEPTH, Window

MOST = 32  # rows, and tests
# What `measure` writes. A fraction is in lowest terms, and takes two words.
FIELDS = (
    *("worst_max", "worst_min", "total_max", "total_min", "optimal_worst", "optimal_total"),
    *("beta_reached", "beta_reached_of", "beta_star", "beta_star_of"),
    *("c", "c_of", "alpha", "alpha_of", "k", "n", "tests"),
)
_OPTIMAL, _REACHED, _STAR, _C, _ALPHA, _K = map(
    FIELDS.index, ("optimal_worst", "beta_reached", "beta_star", "c", "alpha", "k")
)


class Buffers(NamedTuple):
    state: State
    rules: PlainRules
    extremes: Extremes
    least_worst: Window
    least_total: Window
    walk: Walk
    sources: Words  # one bar for each test
    targets: Words
    stack: Stack
    lp: Packing
    known: Memo
    draft: Words
    of_delta: Words


def new_buffers(memory: int) -> Buffers:
    state = states.new_state(MOST, MOST, 0, Technique.SMALL_SETS)
    return Buffers(
        state=state._replace(space=new_words(MOST * room_needed(MOST, MOST))),
        rules=PlainRules(),
        extremes=Extremes(),
        least_worst=Window(False, 1, False),
        least_total=Window(True, 1, False),
        walk=connection.new_walk(MOST),
        sources=1 << np.arange(MOST)[:, None],
        targets=np.zeros((MOST, 1), np.int64),
        stack=new_stack(MOST, MOST, MOST + 1),
        lp=new_packing(2 * MOST, MOST + 1),
        known=memo.new_memo(memory),
        draft=np.empty(KEY + 1 + MOST + _C, np.int64),
        of_delta=np.empty(_C, np.int64),
    )


@inline
def _write_fraction(out: Words, at: int, numerator: int, denominator: int) -> None:
    common = gcd(numerator, denominator)
    out[at], out[at + 1] = numerator // common, denominator // common


@spliced
def _least_split(buffers: Buffers, table: Table) -> tuple[int, int]:
    side, size, cap = 1, min(3, table.rows), 1
    while least_size(cap, side, size) <= table.rows:
        goal, found = least_size(cap, side, size), 0
        if goal <= 1 + cap * table.tests:  # all rows but one differ from the majority somewhere
            found = find_subset(table, buffers.stack, buffers.lp, cap, goal)
        if found:
            side, size = cap, found  # had it a better split, a smaller cap would have found it
        else:
            cap += 1
    return side, size


@spliced
def _search(buffers: Buffers, values: Values, limit: int) -> int:
    """Return the place of the value of the table at the bottom of the stack."""
    state, unlimited = buffers.state, unliteral(UNLIMITED)
    states.restart(state, states.SEARCHING, limit, ANY_DEPTH)
    status = advance(state, buffers.rules, values, unlimited, unlimited)
    assert status == states.FINISHED
    return int(state.frames[0].parts_at + states.VALUE)


@spliced
def _optimum(buffers: Buffers, window: Window, rows: int, found: int) -> int:
    bound = perfect_cost(window.is_total, rows)
    while bound < found:
        span = window.read(buffers.state.space, _search(buffers, window, found))
        bound, found = span.bound, min(found, span.found)
    return found


@spliced
def _search_splits(buffers: Buffers, table: Table, out: Words) -> None:
    """The table lies at the start of the search's space."""
    states.lay_bottom(buffers.state, table.rows, table.tests, table.rows, 0)
    gbs = read_outcome(buffers.state.space, _search(buffers, buffers.extremes, 0))
    out[0], out[1], out[2], out[3] = gbs.worst_max, gbs.worst_min, gbs.total_max, gbs.total_min
    out[_OPTIMAL] = _optimum(buffers, buffers.least_worst, table.rows, gbs.worst_min)
    out[_OPTIMAL + 1] = _optimum(buffers, buffers.least_total, table.rows, gbs.total_min)
    _write_fraction(out, _REACHED, gbs.split_side, gbs.split_size)
    side, size = _least_split(buffers, table)
    _write_fraction(out, _STAR, side, size)


@spliced
def _split_figures(buffers: Buffers, table: Table, mask: int, out: Words) -> None:
    """Write the fields before c, of a set of two or more rows."""
    state, draft, scratch = buffers.state, buffers.draft, buffers.state.labelling.colouring
    draft[0] = mask
    into = Table(state.space, 0, list_rows(draft, 0, 1, state.rows), table.tests)
    tests = repack(table, state.rows, into, 1, scratch.hashes, scratch.slots)
    draft[KEY] = into.rows
    for test in range(tests):
        at, answers = KEY + 1 + test, state.space[test_at(into, test)]
        while at > KEY + 1 and draft[at - 1] > answers:
            draft[at] = draft[at - 1]
            at -= 1
        draft[at] = answers
    memo.seal(draft, 0, 1 + tests, _C)
    found = memo.find(buffers.known, draft, 0)
    entries = buffers.known.log
    if found < 0:
        entries, found, draft[COST] = draft, 0, 0
        _search_splits(buffers, Table(state.space, 0, into.rows, tests), draft[draft[VALUE] :])
        memo.remember(buffers.known, draft, 0)
    for field in range(_C):
        out[field] = entries[value_at(entries, found) + field]


@spliced
def _walk(buffers: Buffers, table: Table, bars: int, free: int, both_ways: bool) -> int:
    sources, targets = buffers.sources[:bars], buffers.targets[:bars]
    return connection.walk_on(
        table, buffers.walk, sources, targets, free, unliteral(both_ways), unliteral(UNLIMITED)
    )


@spliced
def _bottleneck(buffers: Buffers, table: Table, both_ways: bool) -> int:
    connection.begin_walk(buffers.walk, table.tests)
    cost = 1 - both_ways
    while _walk(buffers, table, 0, cost, both_ways) == Reach.OFFERED.value:
        cost = connection.edge_on_offer(buffers.walk)[2]
        connection.accept_edge(buffers.walk)
    return cost


@spliced
def _level_of_cut(buffers: Buffers, table: Table, side: int, size: int) -> tuple[int, int]:
    """This level if the tests connect at it, and else the best that a barred edge has."""
    best_side, best_size, figures = 0, 1, buffers.of_delta
    connection.begin_walk(buffers.walk, table.tests)
    for test in range(table.tests):
        buffers.targets[test, 0] = 0
    while True:
        reach = _walk(buffers, table, table.tests, size // side, False)
        if reach != Reach.OFFERED.value:
            return (side, size) if reach == Reach.CONNECTED.value else (best_side, best_size)
        source, target, _ = connection.edge_on_offer(buffers.walk)
        delta = table.space[test_at(table, target)] & ~table.space[test_at(table, source)]
        _split_figures(buffers, table, delta, figures)
        if figures[_STAR] * size >= side * figures[_STAR + 1]:
            connection.accept_edge(buffers.walk)
            continue
        buffers.targets[source, 0] |= 1 << target
        if figures[_STAR] * best_size > best_side * figures[_STAR + 1]:
            best_side, best_size = figures[_STAR], figures[_STAR + 1]


@spliced
def _alpha(buffers: Buffers, table: Table) -> tuple[int, int]:
    """A Δ of up to three rows weighs 1 / its size, and a larger one at most 1/3."""
    by_size = _bottleneck(buffers, table, False)
    side, size = 1, min(3, by_size)
    while side * by_size > size:
        lower_side, lower_size = _level_of_cut(buffers, table, side, size)
        if (lower_side, lower_size) == (side, size):
            break
        side, size = lower_side, lower_size
    return side, size


@spliced
def measure(buffers: Buffers, table: Table, out: Words) -> None:
    """Write the FIELDS of a table with two or more distinct rows, and distinct tests."""
    _split_figures(buffers, table, full_word(table.rows, 0), out)
    least, total = coherence(table, buffers.lp)
    _write_fraction(out, _C, least, total)
    out[_ALPHA], out[_ALPHA + 1] = _alpha(buffers, table)
    out[_K] = _bottleneck(buffers, table, True)
    out[_K + 1], out[_K + 2] = table.rows, table.tests
