"""Every measure of a table of one word, without a return to Python.

This drives the same kernels as the searches in `measures`, but each to its end, and keeps no
witness. Depths, optima and the least split depend only on how the tests divide the rows, so they
are remembered by that, for whole tables and for the Δ of edges alike.
"""

from math import gcd
from typing import NamedTuple

import numpy as np

from gbs_dist.engine import connection, memo
from gbs_dist.engine.branching import Stack, find_subset, least_size, new_stack
from gbs_dist.engine.connection import Reach, Walk
from gbs_dist.engine.depth_search import advance
from gbs_dist.engine.frames import (
    FINISHED,
    SEARCHING,
    Search,
    Technique,
    lay_bottom,
    new_search,
    outcome_at,
    restart,
)
from gbs_dist.engine.jit import UNLIMITED, Words, inline, spliced, unliteral
from gbs_dist.engine.memo import COST, KEY, VALUE, Memo
from gbs_dist.engine.opening import room_needed
from gbs_dist.engine.optimal_search import TOTAL, WORST, least_cost, optimise
from gbs_dist.engine.outcome import read_outcome
from gbs_dist.engine.packing import Packing, new_packing
from gbs_dist.engine.small_games import coherence
from gbs_dist.engine.table import Table, full_word, list_rows, new_words, repack, test_at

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


class Bench(NamedTuple):
    search: Search
    walk: Walk
    sources: Words  # one bar for each test
    targets: Words
    stack: Stack
    lp: Packing
    known: Memo
    draft: Words
    of_delta: Words


def new_bench(memory: int) -> Bench:
    search = new_search(MOST, MOST, 0, Technique.SMALL_SETS)
    return Bench(
        search=search._replace(space=new_words(MOST * room_needed(MOST, MOST))),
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
def _least_split(bench: Bench, table: Table) -> tuple[int, int]:
    side, size, cap = 1, min(3, table.rows), 1
    while least_size(cap, side, size) <= table.rows:
        goal, found = least_size(cap, side, size), 0
        if goal <= 1 + cap * table.tests:  # all rows but one differ from the majority somewhere
            found = find_subset(table, bench.stack, bench.lp, cap, goal)
        if found:
            side, size = cap, found  # had it a better split, a smaller cap would have found it
        else:
            cap += 1
    return side, size


@spliced
def _optimum(search: Search, kind: int, upper: int) -> int:
    bottom = search.frames[0]
    lower = least_cost(kind, bottom.size, bottom.size)
    while lower < upper:
        restart(search, SEARCHING)
        bottom.limit = upper
        status = optimise(search, unliteral(UNLIMITED), unliteral(UNLIMITED), kind)
        assert status == FINISHED
        lower, upper = bottom.lower, min(upper, bottom.upper)
    return upper


@spliced
def _search_splits(bench: Bench, table: Table, out: Words) -> None:
    """The table lies at the start of the search's space."""
    search, unlimited = bench.search, unliteral(UNLIMITED)
    lay_bottom(search, table.rows, table.tests)
    restart(search, SEARCHING)
    status = advance(search, unlimited, unlimited, unliteral(SEARCHING))
    assert status == FINISHED
    gbs = read_outcome(search.space, search.frames[0].first_side_at)
    out[0], out[1], out[2], out[3] = gbs.worst_max, gbs.worst_min, gbs.total_max, gbs.total_min
    for kind in (WORST, TOTAL):
        out[_OPTIMAL + (kind == TOTAL)] = _optimum(
            search, kind, gbs.worst_min if kind == WORST else gbs.total_min
        )
    _write_fraction(out, _REACHED, gbs.split_side, gbs.split_size)
    side, size = _least_split(bench, table)
    _write_fraction(out, _STAR, side, size)


@spliced
def _split_figures(bench: Bench, table: Table, mask: int, out: Words) -> None:
    """Write the fields before c, of a set of two or more rows."""
    search, draft, scratch = bench.search, bench.draft, bench.search.labelling.colouring
    draft[0] = mask
    into = Table(search.space, 0, list_rows(draft, 0, 1, search.rows), table.tests)
    tests = repack(table, search.rows, into, 1, scratch.hashes, scratch.slots)
    draft[KEY] = into.rows
    for test in range(tests):
        at, answers = KEY + 1 + test, search.space[test_at(into, test)]
        while at > KEY + 1 and draft[at - 1] > answers:
            draft[at] = draft[at - 1]
            at -= 1
        draft[at] = answers
    memo.seal(draft, 0, 1 + tests, _C)
    found = memo.find(bench.known, draft, 0)
    entries = bench.known.log
    if found < 0:
        entries, found, draft[COST] = draft, 0, 0
        _search_splits(bench, Table(search.space, 0, into.rows, tests), draft[draft[VALUE] :])
        memo.remember(bench.known, draft, 0)
    for field in range(_C):
        out[field] = entries[outcome_at(entries, found) + field]


@spliced
def _walk(bench: Bench, table: Table, bars: int, free: int, both_ways: bool) -> int:
    sources, targets = bench.sources[:bars], bench.targets[:bars]
    return connection.walk_on(
        table, bench.walk, sources, targets, free, unliteral(both_ways), unliteral(UNLIMITED)
    )


@spliced
def _bottleneck(bench: Bench, table: Table, both_ways: bool) -> int:
    connection.begin_walk(bench.walk, table.tests)
    cost = 1 - both_ways
    while _walk(bench, table, 0, cost, both_ways) == Reach.OFFERED.value:
        cost = connection.edge_on_offer(bench.walk)[2]
        connection.accept_edge(bench.walk)
    return cost


@spliced
def _level_of_cut(bench: Bench, table: Table, side: int, size: int) -> tuple[int, int]:
    """This level if the tests connect at it, and else the best that a barred edge has."""
    best_side, best_size, figures = 0, 1, bench.of_delta
    connection.begin_walk(bench.walk, table.tests)
    for test in range(table.tests):
        bench.targets[test, 0] = 0
    while True:
        reach = _walk(bench, table, table.tests, size // side, False)
        if reach != Reach.OFFERED.value:
            return (side, size) if reach == Reach.CONNECTED.value else (best_side, best_size)
        source, target, _ = connection.edge_on_offer(bench.walk)
        delta = table.space[test_at(table, target)] & ~table.space[test_at(table, source)]
        _split_figures(bench, table, delta, figures)
        if figures[_STAR] * size >= side * figures[_STAR + 1]:
            connection.accept_edge(bench.walk)
            continue
        bench.targets[source, 0] |= 1 << target
        if figures[_STAR] * best_size > best_side * figures[_STAR + 1]:
            best_side, best_size = figures[_STAR], figures[_STAR + 1]


@spliced
def _alpha(bench: Bench, table: Table) -> tuple[int, int]:
    """A Δ of up to three rows weighs 1 / its size, and a larger one at most 1/3."""
    by_size = _bottleneck(bench, table, False)
    side, size = 1, min(3, by_size)
    while side * by_size > size:
        lower_side, lower_size = _level_of_cut(bench, table, side, size)
        if (lower_side, lower_size) == (side, size):
            break
        side, size = lower_side, lower_size
    return side, size


@spliced
def measure(bench: Bench, table: Table, out: Words) -> None:
    """Write the FIELDS of a table with two or more distinct rows, and distinct tests."""
    _split_figures(bench, table, full_word(table.rows, 0), out)
    least, total = coherence(table, bench.lp)
    _write_fraction(out, _C, least, total)
    out[_ALPHA], out[_ALPHA + 1] = _alpha(bench, table)
    out[_K] = _bottleneck(bench, table, True)
    out[_K + 1], out[_K + 2] = table.rows, table.tests
