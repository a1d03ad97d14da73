"""alpha: the highest weight at which the directed graph of tests is strongly connected.

An edge weighs the worst split of its Δ, the rows that change from no to yes along it. Only the
bottleneck matters. A first walk by the size of Δ alone settles alpha down to 1/3, and otherwise
gives a lower bound. A second walk starts at the level 1/3 and asks about the smallest Δ first. A
bad subset bars every edge whose Δ holds it. A cleared Δ clears its subsets and its isomorphic
copies. When a component has no way out, the level falls to the best of the bad subsets.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from gbs_dist.bounds import Bounds, parse_rational, rational_text
from gbs_dist.engine.graphs.connection import Connection, Reach
from gbs_dist.engine.jit import Words
from gbs_dist.engine.symmetry.shapes import shape_of
from gbs_dist.engine.table import (
    Table,
    columns,
    pack,
    row_numbers,
    subtable,
    test_number,
    test_numbers,
    weigh_tests,
    words_for,
)
from gbs_dist.measures.graphs.neighborly import MOST_NAMED, Bottleneck, HeldWalk
from gbs_dist.measures.search import Naming, Search, Witness, Workspace
from gbs_dist.measures.serial import SerialSearch
from gbs_dist.measures.subsets.subset_search import (
    MOST_PROOF_WORDS,
    Branches,
    Findings,
    Proof,
    SubsetSearch,
)
from gbs_dist.problem import Problem
from gbs_dist.work import Budget, Document, Request, Shard


class _Question(NamedTuple):
    """Whether the Δ of the edge on offer splits well enough."""

    shape: bytes
    table: Table  # in the order of the shape, so that the answer fits every copy
    search: SubsetSearch


class _Answer(NamedTuple):
    level: Fraction  # of the bad subset, or at which the shape was cleared
    bad_subset: Words | None
    proof: Proof | None
    proof_tests: Words


class _Cleared(NamedTuple):
    shape: bytes
    rows: Words
    tests: Words  # that the shape's proof branches on


@dataclass(frozen=True)
class _Shard:
    table: Table
    branches: Branches

    def run(self, workspace: Workspace, budget: Budget) -> Findings:
        return self.branches.search(self.table, budget)


class SplitNeighborly(SerialSearch):
    def __init__(self, problem: Problem, wants_proof: bool) -> None:
        self._n, self._proof_room = problem.n, MOST_PROOF_WORDS if wants_proof else -1
        self._by_size = Bottleneck(both_ways=False, cost=1)
        self._level = Fraction(1, 3)
        self._walk, self._walk_progress = HeldWalk(), 0.0
        self._question: _Question | None = None
        self._branches_out = 0
        self._answers: dict[bytes, _Answer] = {}
        self._bad: list[tuple[Fraction, Words]] = []  # one for each bar of the walk
        self._cleared: list[_Cleared] = []
        self._cleared_masks = np.empty((0, words_for(problem.n)), np.int64)
        self._reasons: dict[tuple[int, int], int] = {}  # by edge: the cleared set that holds its Δ
        self._cut: tuple[Words, list[Words]] | None = None  # with the subsets that block it
        self._edges: Words | None = None

    @property
    def _bounds(self) -> Bounds:
        by_size = Fraction(1, self._by_size.cost)
        lower = Fraction(1, self._n) if self._by_size.edges is None else by_size
        upper = max(by_size, self._level)
        return Bounds.of(lower if self._edges is None else upper, upper)

    @property
    def done(self) -> bool:
        return self._by_size.edges is not None and self._bounds.exact

    @property
    def progress(self) -> float:
        return 1 if self.done else 0.1 * self._by_size.progress + 0.9 * self._walk_progress

    def figures(self) -> dict[str, Bounds]:
        return {"alpha": self._bounds}

    def save(self, naming: Naming) -> Document | None:
        if self.done or self._cut is None:
            return super().save(naming)
        cut, subsets = self._cut
        return {
            "level": rational_text(self._level),
            "cut": cut.tolist(),
            "subsets": [rows.tolist() for rows in subsets],
        }

    def resumed(self, saved: Document) -> Search:
        """The walk starts again, but at the level that it had fallen to."""
        if "level" not in saved:
            return super().resumed(saved)
        self._level = parse_rational(saved["level"])
        self._cut = np.array(saved["cut"]), list(map(np.array, saved["subsets"]))
        return self

    def take(self, request: Request) -> Shard | None:
        """A question that has outlasted a turn is spread over the workers."""
        question = self._question
        if self._away or question is None or question.search.done:
            return None if self._branches_out else super().take(request)
        branches = question.search.take(request)
        self._branches_out += bool(branches)
        return _Shard(question.table, branches) if branches else None

    def fold(self, shard: Any, answer: Any) -> Search:
        if isinstance(shard, _Shard) and self._question:
            self._branches_out -= 1
            self._question.search.fold(shard.branches, answer)
            return self
        return super().fold(shard, answer)

    def step(self, workspace: Workspace, budget: Budget) -> None:
        table = workspace.table
        if self._by_size.edges is None:
            self._by_size.step(workspace, budget.quantum)
            return
        if (walk := self._walk.find(workspace)) is None:
            walk, self._question, self._bad = self._walk.begin(workspace, both_ways=False), None, []
        self._walk_progress = walk.progress
        if self._question:
            shape, delta, search = self._question
            search.run(delta, budget)
            if search.done:
                self._question = None
                self._note(shape, search)
                self._act(table, walk, shape, delta)
            return
        # A Δ of up to 1 / level rows is free: any subset has a test that splits off one row.
        reach = walk.advance(table, int(1 / self._level), budget.quantum)
        if reach is Reach.CONNECTED:
            self._edges = test_numbers(table)[walk.edges]
        elif reach is Reach.BLOCKED:
            self._lower_level(table, walk)
        elif reach is Reach.OFFERED:
            self._ask(table, walk)

    def _ask(self, table: Table, walk: Connection) -> None:
        source, target = columns(table, np.array(walk.offer[:2]))
        inside = target & ~source
        holders = np.flatnonzero(
            ~(pack(inside) & ~self._cleared_masks[: len(self._cleared)]).any(axis=1)
        )
        if len(holders):
            self._accept(table, walk, int(holders[0]))
            return
        shape, delta = shape_of(subtable(table, np.flatnonzero(inside)))
        known = self._answers.get(shape)
        if known and (known.bad_subset is None or known.level < self._level):
            self._act(table, walk, shape, delta)
        else:
            search = SubsetSearch(delta.rows, self._level, True, self._proof_room >= 0)
            self._question = _Question(shape, delta, search)

    def _note(self, shape: bytes, search: SubsetSearch) -> None:
        proof = search.proof if search.subset is None else None
        if search.subset is None:
            self._proof_room -= sum(map(len, proof.trees)) if proof else MOST_PROOF_WORDS + 1
        tests = proof.tests() if proof else np.empty(0, np.int64)
        self._answers[shape] = _Answer(search.level, search.subset, proof, tests)

    def _act(self, table: Table, walk: Connection, shape: bytes, delta: Table) -> None:
        """Take or bar the edge on offer, by the answer for its shape."""
        answer, rows = self._answers[shape], row_numbers(delta).copy()
        if answer.bad_subset is not None:
            bad = rows[answer.bad_subset]
            ones = weigh_tests(table, bad, np.ones(len(bad), np.int64))
            walk.bar(ones == 0, ones == len(bad))
            self._bad.append((answer.level, bad))
            return
        count = len(self._cleared)
        if count == len(self._cleared_masks):
            self._cleared_masks = np.pad(self._cleared_masks, ((0, count + 8), (0, 0)))
        self._cleared_masks[count] = pack(np.bincount(rows, minlength=self._n) > 0)
        self._cleared.append(_Cleared(shape, rows, test_numbers(delta)[answer.proof_tests]))
        self._accept(table, walk, count)

    def _accept(self, table: Table, walk: Connection, cleared: int) -> None:
        source, target, _ = walk.offer
        self._reasons[test_number(table, source), test_number(table, target)] = cleared
        walk.accept()

    def _lower_level(self, table: Table, walk: Connection) -> None:
        cut = walk.component
        blocking = [bad for bad, used in zip(self._bad, walk.bars_from(cut), strict=True) if used]
        self._level = max(split for split, _ in blocking)
        self._cut = test_numbers(table)[cut], [rows for _, rows in blocking]
        walk.keep_bars([split < self._level for split, _ in self._bad])
        self._bad = [bad for bad in self._bad if bad[0] < self._level]

    def witnesses(self, naming: Naming) -> Iterator[Witness]:
        cut, subsets = self._cut or (self._by_size.cut, [])

        def blocking_cut() -> Document:
            blockers = [naming.hypotheses(rows.tolist()) for rows in subsets]
            return {"cut": naming.tests(cut.tolist()), "subsets": blockers}

        if 0 < len(cut) <= MOST_NAMED:
            yield Witness("alpha", "upper", self._bounds.upper, blocking_cut, large=True)
        edges = self._by_size.edges if self._edges is None else self._edges
        has_proofs = self._edges is None or self._proof_room >= 0
        if edges is not None and len(edges) <= MOST_NAMED and has_proofs:
            yield Witness(
                "alpha", "lower", self._bounds.lower, lambda: self._write_edges(naming), large=True
            )

    def _write_edges(self, naming: Naming) -> Document:
        second = self._edges is not None
        edges = self._edges if second else self._by_size.edges
        assert edges is not None
        cleared, reasons = (self._cleared, self._reasons) if second else ([], {})
        shapes = {shape: at for at, shape in enumerate(dict.fromkeys(one.shape for one in cleared))}
        return {
            "edges": [[*naming.tests(edge), reasons.get(tuple(edge))] for edge in edges.tolist()],
            "cleared": [
                {
                    "hypotheses": naming.hypotheses(one.rows.tolist()),
                    "tests": naming.tests(one.tests.tolist()),
                    "proof": shapes[one.shape],
                }
                for one in cleared
            ],
            "proofs": [proof.write() for shape in shapes if (proof := self._answers[shape].proof)],
        }
