"""A decision tree by name: to look at, to step through, or to run against an oracle."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Self

from gbs_dist.result import StoredResult


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """A question with its two subtrees, or a leaf with the names that no test tells apart."""

    test: str | None = None
    no: Node | None = None
    yes: Node | None = None
    names: tuple[str, ...] = ()
    size: int = 1  # hypotheses
    height: int = 0  # the most questions still needed

    def after(self, answer: bool) -> Node:
        if (child := self.yes if answer else self.no) is None:
            raise ValueError("the hypothesis is known, and there is nothing left to ask")
        return child

    @property
    def deeper_answer(self) -> bool:
        return self.after(True).height >= self.after(False).height

    def walk(self) -> Iterator[Visit]:
        """In preorder, yes before no. Trees may be too deep for recursion."""
        stack = [Visit(self, None, True, 0, True)]
        while stack:
            yield (visit := stack.pop())
            node = visit.node
            for answer in (False, True) if node.test is not None else ():
                deepest = visit.deepest and answer == node.deeper_answer
                stack.append(Visit(node.after(answer), node, answer, visit.depth + 1, deepest))

    def hypotheses(self) -> list[str]:
        return [name for visit in self.walk() for name in visit.node.names]


@dataclass(frozen=True)
class Visit:
    node: Node
    parent: Node | None
    answer: bool  # that leads here
    depth: int
    deepest: bool  # on the marked path


@dataclass
class Session:
    """One search in progress."""

    _path: list[Node]
    answers: list[tuple[str, bool]] = field(default_factory=list)

    @property
    def question(self) -> str | None:
        """The test to ask next, or None once the hypothesis is known."""
        return self._path[-1].test

    @property
    def remaining(self) -> list[str]:
        return self._path[-1].hypotheses()

    @property
    def most_questions_left(self) -> int:
        return self._path[-1].height

    def answer(self, yes: bool) -> None:
        if yes not in (True, False):  # the text "no" would otherwise count as yes
            raise ValueError(f"an answer is True or False, not {yes!r}")
        self._path.append(self._path[-1].after(yes))
        self.answers.append((str(self._path[-2].test), bool(yes)))

    def undo(self) -> None:
        """Take back the last answer, if there is one."""
        if self.answers:
            self.answers.pop()
            self._path.pop()


@dataclass(frozen=True, repr=False)
class NamedTree:
    root: Node
    title: str
    result: StoredResult  # that it was taken from

    @classmethod
    def from_witness(cls, result: StoredResult, measure: str, title: str) -> Self:
        merged = {names[0]: tuple(names) for names in result.document["merged"]}
        nodes: list[Node] = []

        def node_of(child: Any) -> Node:
            return (
                Node(names=merged.get(child, (child,))) if isinstance(child, str) else nodes[child]
            )

        for test, if_no, if_yes in result.witnesses.get("nodes", ()):  # children come first
            no, yes = node_of(if_no), node_of(if_yes)
            nodes.append(
                Node(test, no, yes, (), no.size + yes.size, 1 + max(no.height, yes.height))
            )
        return cls(node_of(result.witnesses[measure]["tree"]), title, result)

    @property
    def worst(self) -> int:
        return self.root.height

    @property
    def average(self) -> Fraction:
        return Fraction(
            sum(visit.depth for visit in self.root.walk() if visit.node.names), self.root.size
        )

    def start(self) -> Session:
        return Session([self.root])

    def identify(self, oracle: Callable[[str], bool]) -> list[str]:
        """Ask the oracle each test by name. Returns the names of the hypothesis that fits."""
        session = self.start()
        while (test := session.question) is not None:
            session.answer(oracle(test))
        return session.remaining

    def __repr__(self) -> str:
        return f"DecisionTree({self.title!r}, worst={self.worst}, average={self.average})"
