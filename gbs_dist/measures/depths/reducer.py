"""The reducer of a tree search, for any rules and values.

A piece that outruns its turn comes back as its stack. Each set on that becomes a node here, with
the options done folded in, one option open, and the rest queued as a piece. Nodes of equal shape
merge. A finished node answers those that wait for it, and becomes a memo entry for the workers.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gbs_dist.engine import memo
from gbs_dist.engine.jit import Words
from gbs_dist.engine.trees.engine import LEAST_WORTH, OpenSet, Solved
from gbs_dist.engine.trees.opening import Values
from gbs_dist.engine.trees.state import LIMIT, PART_WORDS, VALUE, VALUE_WORDS
from gbs_dist.measures.depths.nodes import EVERY_OPTION, Node, Opening, Option, Waiter
from gbs_dist.measures.depths.shards import NOBODY, Backlog, Piece, PieceAnswer, TreeShard
from gbs_dist.measures.depths.shared_entries import News, SharedEntries
from gbs_dist.work import WORK_A_SECOND, Request


class TreeReducer:
    def __init__(
        self, values: Values, entries: SharedEntries, n: int, limit: int, known: Any
    ) -> None:
        """Search all n rows, about which that value is `known` already."""
        self.values, self._entries, self._backlog = values, entries, Backlog()
        self.nodes: dict[int, Node] = {}  # those that are unfinished, and still wanted
        self._by_key: dict[tuple[bytes, int], Node] = {}
        self._made = secrets.randbits(60)  # so that a late answer fits no other reducer's node
        self.root = self.new_node(np.arange(n), limit, known)
        self.work = 0
        self.root_options: tuple[Opening, Words] | None = None  # all of them, if it has seen them

    @property
    def done(self) -> bool:
        return self.root.number not in self.nodes

    def new_node(self, rows: Words, limit: int, known: Any) -> Node:
        self._made += 1
        depths = np.zeros(self.values.words(len(rows)) - self.values.words(0), np.int64)
        node = self.nodes[self._made] = Node(
            self._made, rows, limit, self.values.fresh(known), depths
        )
        return node

    def open_root(self, opening: Opening, options: Words) -> None:
        """Spare the work of listing them again, which on a large symmetric table takes seconds."""
        self.root.opening, self.root.untried = opening._replace(entry=None), set(options.tolist())

    def begin(self) -> None:
        """Queue the work of the nodes that there are: the root, or those that were saved."""
        for node in list(self.nodes.values()):
            untried = None if node.opening is None else np.array(sorted(node.untried), np.int64)
            if node.untried:
                self._backlog.add(Piece(node.number, node.rows, untried, WORK_A_SECOND), NOBODY)
            for option in list(node.open) if node.number in self.nodes else ():
                self._ask_parts(option, WORK_A_SECOND, NOBODY)
        self._settle(list(self.nodes.values()), NOBODY)

    def take(self, request: Request, news: Callable[[Request], News]) -> TreeShard | None:
        pieces = self._backlog.take(request, lambda piece: piece.node in self.nodes)
        limited = [replace(one, limit=self._target(self.nodes[one.node])) for one in pieces]
        return TreeShard(self.values, limited, news(request)) if pieces else None

    def fold(self, shard: TreeShard, answers: list[PieceAnswer]) -> None:
        visit, values = shard.news.visit, self.values
        for piece in reversed(shard.pieces[len(answers) :]):
            self._backlog.add(piece, visit)
        for piece, (found, work) in zip(shard.pieces, answers, strict=False):
            self.work += work
            if (node := self.nodes.get(piece.node)) is None:
                continue
            node.untried -= {EVERY_OPTION} if piece.options is None else set(piece.options.tolist())
            if isinstance(found, Solved):
                combine = values.merged if piece.options is None else values.with_option
                node.value, node.work = combine(node.value, found.value), node.work + work
                node.deepen(node.rows, found.depths)
                self._settle([node], visit)
            else:
                self._settle(self._unroll(node, found, visit), visit)

    def _target(self, node: Node) -> int:
        return int(self.values.target(node.value, node.limit))

    def _unroll(self, node: Node, stack: list[OpenSet], visit: int) -> list[Node]:
        """Return the nodes that have changed."""
        changed, work_each = list[Node](), 0
        for level, opened in enumerate(stack):
            if node.number not in self.nodes or (
                node.opening is None and self._merges(node, opened)
            ):
                return changed
            if node is self.root and node.opening and node.opening.options == len(opened.options):
                self.root_options = node.opening, opened.options
            changed.append(node)
            node.value = self.values.merged(node.value, opened.value)
            node.deepen(opened.members[0], opened.members[2])
            node.untried.update(opened.options[1:].tolist())
            node.work += opened.work - sum(above.work for above in stack[level + 1 : level + 2])
            work_each = 2 * opened.work // (2 * opened.options_done + 1 + bool(opened.part))
            if len(opened.options) > 1:
                self._backlog.add(
                    Piece(node.number, node.rows, opened.options[1:], work_each), visit
                )
            node.open.append(option := Option(node, opened.cost, opened.parts, opened.records))
            node = self.ask(option, opened.part)
            self._ask_parts(option, work_each, visit)
        self._backlog.add(Piece(node.number, node.rows, None, work_each // 2), visit)
        return changed

    def _merges(self, node: Node, opened: OpenSet) -> bool:
        """Open a node, unless its waiters can wait for another of the same shape."""
        options = opened.options_done + len(opened.options)
        members, entry = opened.members[:2], opened.entry
        node.opening, node.untried = (
            Opening(opened.weight, opened.smaller, options, members, entry),
            set(),
        )
        key = entry[memo.KEY : memo.value_at(entry, 0)].tobytes(), node.limit
        if (original := self._by_key.setdefault(key, node)) is node:
            node.key = key
            return False
        assert original.opening
        (waiter,), rows = node.waiters, node.rows[: len(node.depths)].copy()
        rows[original.places(original.opening.members[0])] = members[0]
        original.waiters.append(waiter._replace(rows=rows))
        waiter.option.asking[waiter.part] = original
        del self.nodes[node.number]
        return True

    def ask(self, option: Option, part: int) -> Node:
        at, rows = part * PART_WORDS, option.parts[part]
        known = self.values.read(option.records, at + VALUE)
        node = option.asking[part] = self.new_node(rows, option.records[at + LIMIT], known)
        node.waiters.append(Waiter(option, part, rows))
        return node

    def _ask_parts(self, option: Option, work: int, visit: int) -> None:
        """Queue the parts that can be searched now. Close the option if there is no need."""
        node, values = option.node, self.values
        assert node.opening
        sizes = option.records, 0, len(option.parts), node.opening.weight, option.cost
        while not (option.asking and values.asks_in_turn()):
            if (part := values.next_part(*sizes, self._target(node))) < 0:
                break
            below = self.ask(option, part)
            self._backlog.add(Piece(below.number, below.rows, None, work // 2), visit)
        value = values.of_option(*sizes, node.opening.smaller)
        if not option.asking or values.is_answered(value, self._target(node)):
            node.value = values.with_option(node.value, value)
            node.open.remove(option)
            self._abandon([option])

    def _settle(self, changed: list[Node], visit: int) -> None:
        """Finish those of these nodes that have nothing left to do, and then their waiters."""
        while changed:
            node = changed.pop()
            is_spent = not (node.untried or node.open)
            if node.number not in self.nodes or not (
                is_spent or self.values.is_answered(node.value, node.limit)
            ):
                continue
            if is_spent and node.opening:
                node.value = self.values.concluded(node.value)
                node.level()
            self._publish(node)
            self._abandon(self._drop(node))
            for option, part, rows in node.waiters:
                del option.asking[part]
                self.values.write(option.records, part * PART_WORDS + VALUE, node.value)
                option.node.deepen(rows, option.cost + node.depths)
                option.node.work += node.work // len(node.waiters)
            for option in dict.fromkeys(waiter.option for waiter in node.waiters):
                if option.node.number in self.nodes:
                    self._ask_parts(option, node.work, visit)
                    changed.append(option.node)

    def _drop(self, node: Node) -> list[Option]:
        del self.nodes[node.number]
        if node.key:
            del self._by_key[node.key]
        return list(node.open)

    def _abandon(self, options: list[Option]) -> None:
        """Stop waiting for their parts, and drop the nodes that nothing else waits for."""
        while options:
            option = options.pop()
            for below in set(option.asking.values()):
                below.waiters = [one for one in below.waiters if one.option is not option]
                if not below.waiters:
                    options += self._drop(below)

    def _publish(self, node: Node) -> None:
        draft = node.opening.entry if node.opening else None
        if node.opening and draft is not None and node.work >= LEAST_WORTH * len(draft):
            entry, at = draft.copy(), memo.value_at(draft, 0)
            entry[memo.COST] = node.work
            self.values.write(entry, at, node.value)
            entry[at + VALUE_WORDS :] = node.depths[node.places(node.opening.members[0])]
            self._entries.add(entry)
