"""Sets of rows, as the checker's search meets them, and when two of them are the same game.

A set is a bit mask of rows. With its rows in some order, it has a *shape*: their weights, which of
them share a label, and each usable test as its cost and the places that each answer keeps. Nothing
else bears on depths, so sets of one shape have the same depths, row for row. That holds whichever
order is taken: a poor one only costs time.

A *hint* lists rows that have the shape of a model. Every hint is checked before it is used. If it
lists the model's own rows, it is a symmetry, and the tests that it exchanges are equally good.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gbs_dist.rules import Rule
from gbs_dist.verify.table import Rows, Table, expect

MOST_BYTES = 1 << 28  # that one search remembers. Then it forgets all, which only costs time


def shape(table: Table, rows: Rows, tests: Rows) -> tuple[bytes, Rows]:
    """Also return the first of each kind of usable test, in the order of the shape."""
    cells = table.may_give[rows].take(tests, axis=1).view(np.uint8)
    places = np.zeros(((len(rows) + 7) // 8, *cells.shape[1:]), np.uint8)
    for bit in range(min(8, len(rows))):  # np.packbits is slow along this axis
        places[: len(cells[bit::8])] += cells[bit::8] * np.uint8(128 >> bit)
    parts = np.sort(_joined(places.transpose(1, 2, 0)), axis=1)  # so answers have no names
    usable = parts[:, -1] != _joined(np.packbits(np.ones(len(rows), bool)))
    lines, tests = parts[usable].view(np.uint8), tests[usable]
    if table.has_costs:
        lines = np.hstack([lines, table.costs[tests, None].view(np.uint8)])
    kinds, first = np.unique(_joined(lines), return_index=True)
    seen, labels = (
        dict[int, int](),
        table.labels[rows].tolist() if Rule.LABELS in table.rules else (),
    )
    shared = [seen.setdefault(label, len(seen)) for label in labels]
    head = np.array([len(rows), *shared, *table.weights[rows].tolist()], np.int32)
    return head.tobytes() + kinds.tobytes(), tests[first]


def _joined(array: Any) -> Any:
    """The bytes along the last axis as one number or string, which numpy can sort."""
    kind = "u" if array.shape[-1] in (1, 2, 4, 8) else "S"
    return np.ascontiguousarray(array).view(f"{kind}{array.shape[-1]}")[..., 0]


def _likely_order(table: Table, rows: Rows, tests: Rows) -> Rows:
    """By a hash of the parts that hold each row, so that sets which are alike often meet."""
    cells = table.may_give[rows].take(tests, axis=1).reshape(len(rows), -1)
    hashes = table.weights[rows]
    for _ in range(2):
        of_parts = np.einsum("r,rp->p", hashes, cells) * 0x1E3779B97F4A7C15
        hashes = np.einsum("p,rp->r", of_parts ^ of_parts >> 29, cells)
    return hashes.argsort(kind="stable")


def orbits(members: Rows, moves: Iterable[tuple[Rows, Rows]]) -> list[int]:
    """For each member, the least that these permutations can take it to."""
    lower = {member: member for member in members.tolist()}

    def least(member: int) -> int:
        while lower[member] != member:
            lower[member] = lower[lower[member]]
            member = lower[member]
        return member

    for sources, images in moves:
        for a, b in zip(map(least, sources.tolist()), map(least, images.tolist()), strict=True):
            lower[max(a, b)] = min(a, b)
    return list(map(least, members.tolist()))


@dataclass(slots=True)
class Game:
    """One shape, as the first set that had it, and what the search has found out about it."""

    mask: int
    rows: Rows  # in the order of the shape
    tests: Rows  # the first of each kind of usable test. There are none if the search ends here
    options: Rows  # of those, the first of each orbit
    symmetries: list[Rows]  # the images of `rows`
    found: Any = None


class Sets:
    def __init__(self, table: Table, hints: list[list[Rows]], tick: Callable[[], None]) -> None:
        """`tick` is called at every step, and may break off the search with an exception."""
        self._table, self._tick, self.all_tests = table, tick, np.arange(table.tests)
        self._unchecked = hints  # each class has its model first
        self._models: dict[bytes, tuple[Rows, Rows]] = {}  # both go by a set's rising rows
        self._symmetries: dict[bytes, list[Rows]] = {}
        self._by_mask: dict[int, tuple[Game, Rows]] = {}
        self._by_shape: dict[bytes, Game] = {}
        self._kept: dict[int, list[int]] = {}
        self._bytes = 0

    def check_hints(self) -> None:
        while self._unchecked:
            self._tick()
            model = (lists := self._unchecked[-1])[0]
            own, rising = shape(self._table, model, self.all_tests)[0], np.sort(model)
            while len(lists) > 1:
                self._tick()
                expect(shape(self._table, lists[-1], self.all_tests)[0] == own, "a hint is false")
                images = lists.pop()[model.argsort()]
                if (name := np.sort(images).tobytes()) == rising.tobytes():
                    self._symmetries.setdefault(name, []).append(images)
                else:
                    self._models[name] = rising, images
            self._unchecked.pop()

    def parts(self, game: Game, test: int) -> list[int]:
        """The sets that its answers leave."""
        self._tick()
        if test not in self._kept:
            self._bytes += self._table.widest * (200 + self._table.n // 7)
            self._kept[test] = list(map(self._table.mask, self._table.may_give[:, test].T))
        return [part for kept in self._kept[test] if (part := game.mask & kept)]

    def game(self, mask: int, tests: Rows) -> tuple[Game, Rows]:
        """A set's game, and its rows in that game's order. `tests` are those of a superset."""
        self._tick()
        if self._bytes > MOST_BYTES:
            self._by_mask, self._by_shape, self._kept, self._bytes = {}, {}, {}, 0
        if mask not in self._by_mask and (
            hint := self._models.get(self._table.rows_in(mask).tobytes())
        ):
            model, rows = hint
            game, order = self._unhinted(self._table.mask(model), self.all_tests)
            self._remember(mask, game, rows[np.searchsorted(model, order)])
        return self._unhinted(mask, tests)

    def _listed(self, rows: Rows, tests: Rows) -> Rows:
        self._tick()
        return shape(self._table, rows, tests)[1]

    def _remember(self, mask: int, game: Game, rows: Rows) -> None:
        self._by_mask[mask] = game, rows
        self._bytes += 400 + self._table.n // 7 + rows.nbytes

    def _unhinted(self, mask: int, tests: Rows) -> tuple[Game, Rows]:
        if mask in self._by_mask:
            return self._by_mask[mask]
        table, rows = self._table, self._table.rows_in(mask)
        tests = tests[:0] if table.have_one_label(rows) else np.sort(shape(table, rows, tests)[1])
        order = _likely_order(table, rows, tests)
        key, listed = shape(table, rows[order], tests)
        if key not in self._by_shape:
            images = [image[order] for image in self._symmetries.get(rows.tobytes(), ())]
            moves = ((listed, self._listed(image, tests)) for image in images)
            options = tests[orbits(tests, moves) == tests] if images else tests
            self._by_shape[key] = Game(mask, rows[order], tests, options, images)
            self._bytes += 1000 + len(key) + 2 * tests.nbytes + 100 * len(rows)
        self._remember(mask, self._by_shape[key], rows[order])
        return self._by_mask[mask]
