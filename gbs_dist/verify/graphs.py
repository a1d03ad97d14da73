"""The bounds on k and alpha that connecting edges and cuts prove."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from gbs_dist.verify.branches import check_proof, differences
from gbs_dist.verify.table import Table, expect, whole
from gbs_dist.work import Document

_Sets = NDArray[np.uint64]


def _sizes(sets: _Sets) -> NDArray[np.int64]:
    return np.asarray(np.bitwise_count(sets).sum(axis=-1, dtype=np.int64))


def _reaches_all(vertices: int, edges: list[tuple[int, int]]) -> bool:
    onward: list[list[int]] = [[] for _ in range(vertices)]
    for source, target in edges:
        onward[source].append(target)
    seen, waiting = {0}, [0]
    while waiting:
        fresh = set(onward[waiting.pop()]) - seen
        seen |= fresh
        waiting += fresh
    return len(seen) == vertices


def _ends(table: Table, edges: list[tuple[int, int]]) -> tuple[_Sets, _Sets]:
    sources, targets = np.array(edges, np.intp).reshape(-1, 2).T
    return table.vertices[sources], table.vertices[targets]


def _sides_of_cut(table: Table, cut: list[str]) -> tuple[_Sets, _Sets]:
    inside = np.zeros(len(table.vertices), bool)
    inside[[table.vertex(name) for name in cut]] = True
    expect(inside.any() and not inside.all(), "the cut does not divide the tests")
    return table.vertices[inside], table.vertices[~inside]


def _crossings(inside: _Sets, outside: _Sets) -> Iterator[tuple[_Sets, _Sets]]:
    """Every edge out of a cut, as one test of the smaller side against all of the other."""
    if len(inside) < len(outside):
        return ((source, outside) for source in inside)
    return ((inside, target) for target in outside)


def k_from_spanning_tree(table: Table, named: list[list[str]]) -> Fraction:
    edges = [(table.vertex(source), table.vertex(target)) for source, target in named]
    both_ways = edges + [(target, source) for source, target in edges]
    spans = len(edges) == len(table.vertices) - 1 and _reaches_all(len(table.vertices), both_ways)
    expect(spans, "the edges are not a spanning tree of the tests")
    sources, targets = _ends(table, edges)
    return Fraction(int(_sizes(sources ^ targets).max(initial=0)))


def k_from_cut(table: Table, cut: list[str]) -> Fraction:
    crossings = _crossings(*_sides_of_cut(table, cut))
    return Fraction(min(int(_sizes(sources ^ targets).min()) for sources, targets in crossings))


def _as_set(table: Table, rows: NDArray[np.intp]) -> _Sets:
    return table.pack(np.isin(np.arange(table.n), rows))


def alpha_from_edges(table: Table, witness: Document) -> Fraction:
    """An edge weighs at least 1/|Δ|, or as much as a cleared set that holds its Δ."""
    edges = [(table.vertex(source), table.vertex(target)) for source, target, _ in witness["edges"]]
    for way in (edges, [(target, source) for source, target in edges]):
        expect(
            _reaches_all(len(table.vertices), way), "the edges do not connect the tests both ways"
        )
    checked: dict[tuple[int, tuple[int, ...], bytes], Fraction] = {}
    cleared = []
    for one in witness["cleared"]:
        rows, at = table.rows(one["hypotheses"]), whole(one["proof"], len(witness["proofs"]))
        sides = differences(table, rows, one["tests"])
        if (key := (at, sides.shape, sides.tobytes())) not in checked:
            checked[key] = check_proof(sides, witness["proofs"][at])
        cleared.append((_as_set(table, rows), checked[key]))
    sources, targets = _ends(table, edges)
    deltas, largest, weights = targets & ~sources, 1, set[Fraction]()
    for delta, size, (*_, reason) in zip(
        deltas, _sizes(deltas).tolist(), witness["edges"], strict=True
    ):
        if reason is None:
            largest = max(largest, size)
            continue
        holder, weight = cleared[whole(reason, len(cleared))]
        expect(not (delta & ~holder).any(), "an edge's Δ is not within its cleared set")
        weights.add(weight)
    return min(weights | {Fraction(1, largest)})


def alpha_from_cut(table: Table, witness: Document) -> Fraction:
    """An edge weighs no more than any subset of its Δ splits. Pairs give 1/2 and triples 1/3."""
    subsets = [table.rows(names) for names in witness["subsets"]]
    splits = [table.split(rows) for rows in subsets]
    by_size = [Fraction(1), Fraction(1), Fraction(1, 2), Fraction(1, 3)]
    ranked = sorted({*splits, *by_size})
    size_ranks, ranks = (
        np.array([ranked.index(one) for one in some], np.intp) for some in (by_size, splits)
    )
    sets = np.array([_as_set(table, rows) for rows in subsets], np.uint64)
    sets = sets.reshape(len(subsets), table.vertices.shape[1])
    heaviest = 0
    for sources, targets in _crossings(*_sides_of_cut(table, witness["cut"])):
        deltas = targets & ~sources
        weights = size_ranks[np.minimum(_sizes(deltas), 3)]
        possible = ~(sets & ~np.bitwise_or.reduce(deltas, axis=0)).any(axis=1)
        for subset, rank in zip(sets[possible], ranks[possible], strict=True):
            open_edges = np.flatnonzero(weights > max(rank, heaviest))
            weights[open_edges[~(subset & ~deltas[open_edges]).any(axis=1)]] = rank
        heaviest = max(heaviest, int(weights.max()))
    return ranked[heaviest]
