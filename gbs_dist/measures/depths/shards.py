"""The shards of a tree search, and the queue of the pieces that they are made of."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from gbs_dist.engine.jit import Words
from gbs_dist.engine.trees.engine import OpenSet, Solved
from gbs_dist.engine.trees.opening import Values
from gbs_dist.measures.depths.shared_entries import News
from gbs_dist.measures.search import Workspace
from gbs_dist.work import WORK_A_SECOND, Budget, Request

NOBODY = -1  # as a visit
_MOST_PIECES = 64


@dataclass(frozen=True)
class Piece:
    """A set of rows, with some of its options."""

    node: int
    rows: Words
    options: Words | None  # None for all that it has
    work_each: int  # an estimate: for each option, or for the whole
    limit: int = 0

    @property
    def count(self) -> int:
        return 1 if self.options is None else len(self.options)


class PieceAnswer(NamedTuple):
    found: Solved | list[OpenSet]
    work: int


@dataclass(frozen=True)
class TreeShard:
    """Pieces to search in order. Those that the budget does not reach get no answer."""

    values: Values
    pieces: list[Piece]
    news: News

    def run(self, workspace: Workspace, budget: Budget) -> tuple[list[PieceAnswer], Words | None]:
        engine, answers = self.news.told(workspace), []
        for piece in self.pieces:
            before = engine.work
            engine.start(self.values, piece.rows, piece.limit, piece.options)
            found: Solved | list[OpenSet] = []
            while not found:  # an empty stack would say nothing of the options that are left
                if engine.advance(work=budget.quantum):
                    found = engine.solved()
                elif budget.spent:
                    found = engine.open_sets()
            answers.append(PieceAnswer(found, engine.work - before))
            if budget.spent:
                break
        return answers, self.news.gathered(workspace)


class Backlog:
    """Pieces by the visit whose memo knows most about them, the shallowest first."""

    def __init__(self) -> None:
        self._pieces: dict[int, list[Piece]] = {}

    def add(self, piece: Piece, visit: int) -> None:
        self._pieces.setdefault(visit, []).append(piece)

    def take(self, request: Request, is_wanted: Callable[[Piece], bool]) -> list[Piece]:
        """About a turn's worth of a worker's own, deepest first; or else another's largest."""
        turn = room = 1 + int(request.seconds * WORK_A_SECOND)
        taken: list[Piece] = []
        while self._pieces and room > 0 and len(taken) < _MOST_PIECES:
            is_own = request.visit in self._pieces
            if taken and not is_own:
                break
            visit = request.visit if is_own else max(self._pieces, key=self._largest)
            pieces, end = self._pieces[visit], -1 if is_own else 0
            piece, count = pieces[end], pieces[end].count
            if is_wanted(piece):
                if 4 * count * piece.work_each > turn:  # worth dividing among the idle workers
                    count = -(-count // request.idle)
                count = max(1, min(count, room // max(1, piece.work_each)))
                if piece.options is not None and count < piece.count:
                    pieces[end] = replace(piece, options=piece.options[count:])
                    return [*taken, replace(piece, options=piece.options[:count])]
                taken.append(piece)
                room -= count * piece.work_each
            del pieces[end]
            if not pieces:
                del self._pieces[visit]
        return taken

    def _largest(self, visit: int) -> int:
        return self._pieces[visit][0].count * self._pieces[visit][0].work_each
