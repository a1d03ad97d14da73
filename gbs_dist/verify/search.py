"""The checker's own searches, written from the definitions. They share no code with the engine.

Depths are sums of whole costs, and a *total* is the sum of the rows' depths times their weights.
"""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count
from math import ceil, log
from typing import Any, NamedTuple

import numpy as np

from gbs_dist.rules import Rule
from gbs_dist.verify.sets import Game, Sets, orbits
from gbs_dist.verify.table import Numbers, Rows, Table

_NO_TREE = 1 << 62  # more than any figure
_ONE = 720_720  # which most small numbers divide


class Extremes(NamedTuple):
    worst_max: int
    worst_min: int
    total_max: int
    total_min: int
    deepest: dict[int, int]  # by row, if that is wanted


class EveryTie:
    """Follows every test that GBS may ask, and every answer."""

    def __init__(self, table: Table, sets: Sets, by_row: bool) -> None:
        self._table, self._sets, self._by_row = table, sets, by_row
        self._longest_chain, self._least_split = 1, Fraction(1)

    @property
    def least_split(self) -> Fraction:
        """Of all the sets that it has met."""
        return min(self._least_split, Fraction(1, self._longest_chain))

    def extremes(self, mask: int, tests: Rows) -> Extremes:
        if mask.bit_count() <= (3 if self._table.is_plain else 1):
            return self._chain(mask)
        game, rows = self._sets.game(mask, tests)
        found = game.found = game.found or self._over_ties(game)
        if not self._by_row:
            return found
        depths = [found.deepest[row] for row in game.rows.tolist()]
        return found._replace(deepest=dict(zip(rows.tolist(), depths, strict=True)))

    def _chain(self, mask: int) -> Extremes:
        """Under plain rules, if no test splits off two rows, they go one by one, in any order."""
        size = mask.bit_count()
        self._longest_chain, total = max(self._longest_chain, size), size * (size + 1) // 2 - 1
        rows = self._table.rows_in(mask).tolist() if self._by_row else ()
        return Extremes(size - 1, size - 1, total, total, dict.fromkeys(rows, size - 1))

    def _over_ties(self, game: Game) -> Extremes:
        table, weights, options = self._table, self._table.weights[game.rows], game.options
        deepest = dict.fromkeys(game.rows.tolist() if self._by_row else (), 0)
        if not len(options):
            return Extremes(0, 0, 0, 0, deepest)
        kept = np.einsum("r,rta->at", weights, table.may_give[game.rows].take(options, axis=1))
        ruled_out = (weight := int(weights.sum())) - kept.max(axis=0)
        if table.is_plain and ruled_out.max() == 1:
            return self._chain(game.mask)
        self._least_split = min(self._least_split, Fraction(int(ruled_out.max()), weight))
        by_tie = []
        for test in options[table.ties(ruled_out, table.costs[options], weight)].tolist():
            cost = int(table.costs[test])
            parts = [self.extremes(part, game.tests) for part in self._sets.parts(game, test)]
            worst_max, worst_min, total_max, total_min, depths = zip(*parts, strict=True)
            worst = cost + max(worst_max), cost + max(worst_min)
            by_tie.append((*worst, cost * weight + sum(total_max), cost * weight + sum(total_min)))
            for of_part in depths:
                for row, depth in of_part.items():
                    deepest[row] = max(deepest[row], cost + depth)
        if self._by_row and game.symmetries:  # some tie that was left out takes a row as deep
            firsts = orbits(game.rows, [(game.rows, image) for image in game.symmetries])
            for row, first in zip(deepest, firsts, strict=True):
                deepest[first] = max(deepest[first], deepest[row])
            deepest = {row: deepest[first] for row, first in zip(deepest, firsts, strict=True)}
        worst_max, worst_min, total_max, total_min = zip(*by_tie, strict=True)
        return Extremes(max(worst_max), min(worst_min), max(total_max), min(total_min), deepest)


class EveryTree:
    """The least worst depth, or the least total, by branch and bound on counting bounds."""

    def __init__(self, table: Table, sets: Sets, is_total: bool) -> None:
        self._table, self._sets, self._is_total = table, sets, is_total
        self._together = sum if is_total else max

    def least(self, mask: int, tests: Rows, limit: int) -> int:
        """At or above the limit, a figure that no tree beats. Below it, one that a tree attains.

        For a total, that tree is a best one.
        """
        if mask.bit_count() == 1:
            return 0
        game, _ = self._sets.game(mask, tests)
        bound, attained = game.found or (0, _NO_TREE if len(game.tests) else 0)
        if bound < limit <= attained:
            figure = self._over_tests(game, limit)
            bound = figure if figure >= limit or self._is_total else bound
            attained = figure if figure < limit else attained
            game.found = bound, attained
        return bound if bound >= limit else attained

    def _over_tests(self, game: Game, limit: int) -> int:
        table, is_total = self._table, self._is_total
        sizes = table.may_give[game.rows].take(game.tests, axis=1).sum(axis=0).T  # by answer, test
        answers, cheapest = int((sizes > 0).sum(axis=0).max()), int(table.costs[game.tests].min())
        by_size = cheapest * self._by_size(game, sizes, answers)
        sizes = sizes[:, np.searchsorted(game.tests, game.options)]
        steps = table.costs[game.options] * (table.weigh(game.rows) if is_total else 1)
        bounds = steps + (by_size[sizes].sum(axis=0) if is_total else by_size[sizes].max(axis=0))
        best = _NO_TREE
        for at in np.lexsort(((sizes**2).sum(axis=0), bounds)).tolist():  # the most promising first
            step, target = int(steps[at]), min(limit, best)
            if bounds[at] >= target:
                return min(best, int(bounds[at]))
            parts = self._sets.parts(game, int(game.options[at]))
            parts.sort(key=int.bit_count, reverse=not is_total)
            known = [int(by_size[part.bit_count()]) for part in parts]
            if table.rules & (Rule.LABELS | Rule.WEIGHTS) and not table.is_open:
                known = [cheapest * self._by_labels(part, answers) for part in parts]
            for place, part in enumerate(parts):
                if step + self._together(known) < target:
                    others = sum(known) - known[place] if is_total else 0
                    known[place] = self.least(part, game.tests, target - step - others)
            best = min(best, step + self._together(known))
            if not is_total and best < limit:
                break
            if not is_total and max(known) >= limit:  # a set is no easier than any part of it
                return max(known)
        return best

    def _by_size(self, game: Game, sizes: Numbers, answers: int) -> Any:
        """For each size, the least figure of any such subset, if each test cost 1."""
        size = np.arange(len(game.rows) + 1)
        if self._table.rules & (Rule.LABELS | Rule.OPEN_CELLS):
            return 0 * size
        leaves = answers ** np.arange(ceil(log(len(size), answers)) + 1)  # at most, by depth
        depth = np.searchsorted(leaves, size)
        if self._is_total:  # in a best tree, each leaf that is spare lifts a row by one level
            lifted = (leaves[depth] - size) // (answers - 1) * (depth > 0)
            return (size * depth - lifted) * self._table.weights[game.rows].min()
        # The cover bound. On the path where each test gets its commonest answer, all rows but one
        # are ruled out. A row's share is 1/m, if it is ruled out among at most m rows at a time. No
        # test rules out shares of more than 1 in all, so the path is as long as their sum.
        stays = self._table.may_give[game.rows[:, None], game.tests, sizes.argmax(axis=0)]
        along = (~stays * (len(game.rows) - sizes.max(axis=0))).max(axis=1)
        shares = np.sort(np.where(along, _ONE // np.maximum(along, 1), 0))
        return np.maximum(depth, -(-np.append([0, 0], shares[:-1].cumsum()) // _ONE))

    def _by_labels(self, mask: int, answers: int) -> int:
        """Likewise for one set: no tree tells its labels apart better than Huffman's."""
        table, by_label = self._table, Counter[int]()
        for row in table.rows_in(mask):
            by_label[table.labels[row]] += int(table.weights[row])
        if not self._is_total:
            return next(depth for depth in count() if answers**depth >= len(by_label))
        heap, total = sorted([*by_label.values(), *[0] * ((1 - len(by_label)) % (answers - 1))]), 0
        while len(heap) > 1:
            total += (joined := sum(heappop(heap) for _ in range(answers)))
            heappush(heap, joined)
        return total
