"""The search for a subset of a table's rows that splits worse than a level.

If the best test of such a subset has t rows on its smaller side, the subset has more than
t / level rows. Caps t = 1, 2, … are refuted in turn. After each, a relaxed search at the next cap
may refute all larger ones at once: scaled down to that cap, any such subset would be a
fractional solution. A subset that is found becomes the new level, and what was refuted stays so.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from gbs_dist.bounds import parse_rational, rational_text
from gbs_dist.engine.jit import Words
from gbs_dist.engine.subsets.branching import BRANCH, Path, Status, least_size, search_branches
from gbs_dist.engine.subsets.packing import SCALE
from gbs_dist.engine.table import Table, weigh_tests
from gbs_dist.work import Budget, Document, Request

MOST_PROOF_WORDS = 2_000_000

_Pieces = list[tuple[tuple[int, ...], Words]]  # stretches of a proof, by their place in preorder


def split_of(table: Table, rows: Words) -> Fraction:
    ones = weigh_tests(table, np.ascontiguousarray(rows), np.ones(len(rows), np.int64))
    return Fraction(int(np.minimum(ones, len(rows) - ones).max()), len(rows))


def _least_size(cap: int, level: Fraction) -> int:
    return least_size(cap, level.numerator, level.denominator)


def _goal(cap: int, relaxed: bool, level: Fraction, rows: int) -> int:
    """The total, times SCALE, that a branch must be proven to stay below."""
    if not relaxed or _least_size(cap, level) > rows:
        return _least_size(cap, level) * SCALE
    caps = np.arange(cap, (rows * level.numerator - 1) // level.denominator + 1)
    sizes = caps * level.denominator // level.numerator + 1
    return int((sizes * SCALE // caps).min()) * cap


class Proof(NamedTuple):
    """That no subset splits worse than `level`: a branching tree for each cap, in order."""

    level: Fraction
    trees: list[Words]
    last_is_relaxed: bool

    def tests(self) -> Words:
        """The tests that it branches on."""
        stream = np.concatenate([np.empty(0, np.int64), *self.trees])
        decisions = stream[np.flatnonzero(stream == BRANCH) + 1]
        return np.unique(decisions[decisions >= 0] >> 1)

    def write(self) -> Document:
        """With tests numbered by their place in `tests`."""
        tests, trees = self.tests(), []
        for tree in map(np.copy, self.trees):
            at = np.flatnonzero(tree == BRANCH) + 1
            at = at[tree[at] >= 0]
            tree[at] = 2 * np.searchsorted(tests, tree[at] >> 1) + (tree[at] & 1)
            trees.append(tree.tolist())
        return {
            "split": rational_text(self.level),
            "trees": trees,
            "last_is_relaxed": self.last_is_relaxed,
        }


@dataclass
class Findings:
    level: Fraction
    rest: Path | None
    subset: Words | None = None
    relaxation_failed: bool = False
    pieces: _Pieces = field(default_factory=list)


@dataclass(frozen=True)
class Branches:
    """A shard: one node of one stage's tree, with the alternatives above it."""

    cap: int
    relaxed: bool
    level: Fraction
    path: Path
    stop_when_found: bool
    wants_proof: bool

    def search(self, table: Table, budget: Budget) -> Findings:
        findings = Findings(self.level, self.path)
        while findings.rest:
            goal = _goal(self.cap, self.relaxed, findings.level, table.rows)
            step = search_branches(
                table, findings.rest, self.cap, goal, self.relaxed, budget.quantum
            )
            if self.wants_proof and len(step.proof):
                findings.pieces.append((findings.rest.place, step.proof))
            findings.rest = None if step.status is Status.REFUTED else step.rest
            if step.status is Status.FOUND and self.relaxed:
                return replace(findings, relaxation_failed=True)
            if step.status is Status.FOUND:
                findings.level, findings.subset = split_of(table, step.rows), step.rows.copy()
                if self.stop_when_found:
                    break
            if budget.spent:
                break
        return findings


class SubsetSearch:
    """Ends with `subset` splitting at `level`, or with none worse than the level it began with."""

    def __init__(
        self,
        rows: int,
        level: Fraction,
        stop_when_found: bool,
        wants_proof: bool,
        is_low: bool = False,
    ) -> None:
        """`is_low` says that the level is likely far below the truth: one relaxed search may do."""
        self.level, self.done = level, False
        self.subset: Words | None = None
        self._rows, self._stop_when_found = rows, stop_when_found
        self._trees: list[Words] | None = [] if wants_proof else None
        self._proof_words = 0
        self._begin(1, relaxed=is_low)

    def _begin(self, cap: int, relaxed: bool) -> None:
        self._cap, self._relaxed = cap, relaxed
        self._paths, self._out = [Path.root()], dict[tuple[int, ...], Path]()
        self._pieces: _Pieces = []
        if _least_size(cap, self.level) > self._rows:
            self.done, self._relaxed = True, False

    @property
    def lower(self) -> Fraction:
        """Any worse subset has at least the present cap on a smaller side."""
        if self.done and not (self._stop_when_found and self.subset is not None):
            return self.level
        return min(self.level, Fraction(self._cap, self._rows))

    @property
    def progress(self) -> float:
        left = sum(path.share for path in (*self._paths, *self._out.values()))
        # How many stages there will be is unknown. Each is taken for half of what is left.
        stages = 2 * self._cap - 2 - self._relaxed
        return 1 if self.done else 1 - 0.5**stages * (1 + left) / 2

    @property
    def proof(self) -> Proof | None:
        complete = self.done and self.lower == self.level and self._trees is not None
        return Proof(self.level, self._trees or [], self._relaxed) if complete else None

    def take(self, request: Request) -> Branches | None:
        if self.done or not self._paths:
            return None
        self._paths.sort(key=lambda path: path.share)
        while len(self._paths) < request.workers and len(parts := self._paths[-1].divided()) > 1:
            self._paths[-1:] = parts
            self._paths.sort(key=lambda path: path.share)
        path = self._paths.pop()
        self._out[path.place] = path
        return Branches(
            self._cap,
            self._relaxed,
            self.level,
            path,
            self._stop_when_found,
            self._trees is not None,
        )

    def fold(self, shard: Branches, findings: Findings) -> None:
        if self.done or (shard.cap, shard.relaxed) != (self._cap, self._relaxed):
            return  # its stage was given up meanwhile
        del self._out[shard.path.place]
        if findings.subset is not None and findings.level < self.level:
            self.level, self.subset, self.done = (
                findings.level,
                findings.subset,
                self._stop_when_found,
            )
        self._keep(findings.pieces)
        if findings.relaxation_failed:
            self._proof_words -= sum(len(piece) for _, piece in self._pieces)
            self._begin(self._cap, relaxed=False)
        elif findings.rest:
            self._paths.append(findings.rest)
        elif not (self._paths or self._out):
            self._end_stage()

    def _keep(self, pieces: _Pieces) -> None:
        self._pieces += pieces
        self._proof_words += sum(len(piece) for _, piece in pieces)
        if self._proof_words > MOST_PROOF_WORDS:
            self._trees, self._pieces = None, []

    def _end_stage(self) -> None:
        if self._trees is not None:
            self._pieces.sort(key=lambda piece: piece[0])
            self._trees.append(np.concatenate([piece for _, piece in self._pieces]))
        if self._relaxed:
            self.done = True
        else:
            self._begin(self._cap + 1, relaxed=True)

    def run(self, table: Table, budget: Budget) -> None:
        """Search right here, until done or out of budget."""
        while shard := self.take(Request()):
            self.fold(shard, shard.search(table, budget))
            if budget.spent:
                return

    def save(self) -> Document:
        """Where the search stands. Its proof is too large to save again and again."""
        return {
            "level": rational_text(self.level),
            "subset": None if self.subset is None else self.subset.tolist(),
            "cap": self._cap,
            "relaxed": self._relaxed,
            "paths": [path.levels.tolist() for path in (*self._paths, *self._out.values())],
        }

    @classmethod
    def resumed(cls, rows: int, saved: Document) -> SubsetSearch:
        search = cls(rows, parse_rational(saved["level"]), False, wants_proof=False)
        search.subset = None if saved["subset"] is None else np.array(saved["subset"], np.int64)
        search._begin(saved["cap"], saved["relaxed"])
        search._paths = [Path(np.array(levels, np.int64)) for levels in saved["paths"]]
        return search
