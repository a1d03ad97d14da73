"""A decision tree by name: to look at, to step through, or to run against an oracle."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from gbs_dist.errors import InputError
from gbs_dist.result import StoredResult
from gbs_dist.rules import YES_NO
from gbs_dist.text import matching_answer

Amount = int | Fraction  # questions, or under costs, their sum
Answer = bool | str  # True or False for a yes/no test


@dataclass(frozen=True, eq=False, slots=True)
class Hypothesis:
    names: tuple[str, ...]  # of the rows that no test tells apart
    labels: tuple[str, ...] = ()
    weight: Amount = 1


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Node:
    """A question with a subtree for each answer that occurs, or a leaf with what is left.

    With open cells, nodes are shared, and a hypothesis may be left at several leaves.
    """

    test: str | None = None
    children: dict[Answer, Node] = field(default_factory=dict)
    left: tuple[Hypothesis, ...] = ()
    cost: Amount = 0  # of its test
    height: int = 0  # the most questions still needed
    worst: Amount = 0  # the most that they cost
    leaves: int = 1  # a shared one counts each time
    other_answers: tuple[str, ...] = ()  # those of its test that do not occur here

    @classmethod
    def asking(
        cls, test: str, children: dict[Answer, Node], cost: Amount, others: tuple[str, ...]
    ) -> Node:
        below = children.values()
        height, worst = max(one.height for one in below), max(one.worst for one in below)
        leaves = sum(one.leaves for one in below)
        return cls(test, children, (), cost, 1 + height, cost + worst, leaves, others)

    @property
    def yes(self) -> Node | None:
        return self.children.get(True)

    @property
    def no(self) -> Node | None:
        return self.children.get(False)

    @property
    def names(self) -> tuple[str, ...]:
        """Of a leaf's rows."""
        return tuple(name for one in self.left for name in one.names)

    @property
    def size(self) -> int:
        return len(self.below())

    @property
    def deepest_answer(self) -> Answer | None:
        return max(self.children, key=lambda answer: self.children[answer].worst, default=None)

    def after(self, answer: Answer) -> Node:
        if self.test is None:
            raise InputError("the search has ended, and there is nothing left to ask")
        if answer not in self.children:
            raise InputError(
                f"for {self.test}, the hypotheses that are left answer "
                f"{' or '.join(map(repr, self.children))}, not {answer!r}"
            )
        return self.children[answer]

    def walk(self) -> Iterator[Visit]:
        """In preorder, yes before no, and a shared node each time. It may be too deep to recur."""
        stack = [Visit(self, None, True, 0, 0, True)]
        while stack:
            yield (visit := stack.pop())
            node, depth, spent = visit.node, visit.depth + 1, visit.spent + visit.node.cost
            marked = node.deepest_answer if visit.deepest else None
            for answer, child in reversed(node.children.items()):
                stack.append(Visit(child, visit, answer, depth, spent, answer == marked))

    def distinct(self) -> list[Node]:
        """Each node once, in preorder."""
        seen, stack = dict[Node, None](), [self]
        while stack:
            if (node := stack.pop()) not in seen:
                seen[node] = None
                stack += reversed(node.children.values())
        return list(seen)

    def parents_first(self) -> list[Node]:
        return sorted(self.distinct(), key=lambda node: -node.height)

    def below(self) -> list[Hypothesis]:
        return list(dict.fromkeys(one for node in self.distinct() for one in node.left))

    def hypotheses(self) -> list[str]:
        return [name for one in self.below() for name in one.names]

    def depths(self) -> dict[Hypothesis, Amount]:
        """Each one's deepest leaf."""
        spent: dict[Any, Amount] = defaultdict(int)
        for node in self.parents_first():
            for reached in (*node.children.values(), *node.left):
                spent[reached] = max(spent[reached], spent[node] + node.cost)
        return {one: depth for one, depth in spent.items() if isinstance(one, Hypothesis)}


@dataclass(eq=False, repr=False, slots=True)
class Visit:
    node: Node
    parent: Visit | None
    answer: Answer  # that leads here
    depth: int  # in questions
    spent: Amount  # on them
    deepest: bool  # on the marked path


def diagnoses_of(hypotheses: Iterable[Hypothesis]) -> list[str]:
    return list(dict.fromkeys(label for one in hypotheses for label in one.labels))


def answer_name(answer: Answer) -> str:
    return YES_NO[answer] if isinstance(answer, bool) else answer


# From a tree, some of its hypotheses and a test, to the tree for those without that test.
Replan = Callable[["NamedTree", Sequence[str], str], "NamedTree"]


@dataclass
class Session:
    """One search in progress."""

    _path: list[tuple[NamedTree, Node]]
    answers: list[tuple[str, Answer | None]] = field(default_factory=list)  # None: not known

    @property
    def node(self) -> Node:
        return self._path[-1][1]

    @property
    def question(self) -> str | None:
        """The test to ask next, or None once the search has ended."""
        return self.node.test

    @property
    def options(self) -> list[Answer]:
        """The answers that the hypotheses which are left may give."""
        return list(self.node.children)

    @property
    def remaining(self) -> list[str]:
        """The rows that fit the answers so far."""
        return self.node.hypotheses()

    @property
    def diagnoses(self) -> list[str]:
        """Their labels, or without labels, their names."""
        return diagnoses_of(self.node.below()) or self.remaining

    @property
    def most_questions_left(self) -> int:
        return self.node.height

    @property
    def spent(self) -> Amount:
        steps = zip(self._path, self.answers, strict=False)
        return sum(node.cost for (_, node), (_, answer) in steps if answer is not None)

    def answer(self, given: object) -> None:
        """True or False for a yes/no test, and otherwise the answer's name."""
        tree, node = self._path[-1]
        answer: Any = given
        if not (node.yes or node.no):
            answer = matching_answer(str(given), [*map(str, node.children), *node.other_answers])
            answer = given if answer is None else answer
        elif given in (True, False):
            answer = bool(given)
        elif given in YES_NO and self._path[0][0].result.rules:
            answer = given == "yes"
        self._path.append((tree, node.after(answer)))
        self.answers.append((str(node.test), answer))

    def skip(self) -> None:
        """The answer is not known: go on without this test, by a new search on the rows left."""
        tree, node = self._path[-1]
        if node.test is None or tree.replan is None:
            raise InputError("there is no question to go on without")
        left = node.below()
        if tree.result.document["tests"] == 1:
            self._path.append((tree, Node(left=tuple(left))))
        else:
            other = tree.replan(tree, [one.names[0] for one in left], node.test)
            self._path.append((other, other.root))
        self.answers.append((node.test, None))

    def undo(self) -> None:
        """Take back the last answer or skip, if there is one."""
        if self.answers:
            self.answers.pop()
            self._path.pop()


def _plain_root(result: StoredResult, root: Any) -> Node:
    merged, nodes = result.merged_names, list[Node]()

    def node_of(child: Any) -> Node:
        if isinstance(child, str):
            return Node(left=(Hypothesis(merged.get(child, (child,))),))
        return nodes[int(child)]

    for test, no, yes in result.witnesses.get("nodes", ()):  # children come first
        nodes.append(Node.asking(test, {True: node_of(yes), False: node_of(no)}, 1, ()))
    return node_of(root)


def _root_under_rules(result: StoredResult, root: Any) -> Node:
    problem, merged, nodes = result.problem(), result.merged_names, list[Node]()
    tests = {problem.test_names[test]: test for test in range(problem.tests)}
    hypotheses = {
        name: Hypothesis(
            merged.get(name, (name,)),
            problem.labels[row] if problem.labels else (),
            problem.weights[row] if problem.weights else 1,
        )
        for row, (name,) in enumerate(problem.names)
    }

    def node_of(child: Any) -> Node:
        if isinstance(child, int):
            return nodes[child]
        return Node(left=tuple(hypotheses[name] for name in child))

    for name, branches in result.witnesses.get("nodes", ()):
        answers = problem.answers_of(test := tests[name])
        listed: Sequence[Answer] = (True, False) if answers == YES_NO else answers
        occurring = [one for one in listed if answer_name(one) in branches]
        children = {one: node_of(branches[answer_name(one)]) for one in occurring}
        others = tuple(one for one in answers if one not in branches)
        nodes.append(
            Node.asking(name, children, problem.costs[test] if problem.costs else 1, others)
        )
    return node_of(root)


@dataclass(frozen=True, repr=False)
class NamedTree:
    root: Node
    title: str
    result: StoredResult  # that it was taken from
    replan: Replan | None = None

    @classmethod
    def from_witness(
        cls, result: StoredResult, measure: str, title: str, replan: Replan | None = None
    ) -> Self:
        read = _root_under_rules if result.rules else _plain_root
        return cls(read(result, result.witnesses[measure]["tree"]), title, result, replan)

    @property
    def worst(self) -> Amount:
        """The most questions, or under costs, the costliest path."""
        return self.root.worst

    @cached_property
    def average(self) -> Fraction:
        """By weight. With open cells, each hypothesis counts at its deepest leaf."""
        depths = self.root.depths()
        total = sum(one.weight * depth for one, depth in depths.items())
        return Fraction(total) / sum(one.weight for one in depths)

    def start(self) -> Session:
        return Session([(self, self.root)])

    def identify(self, oracle: Callable[[str], object]) -> list[str]:
        """Ask the oracle each test by name. Returns the rows that fit, or with labels, theirs."""
        session = self.start()
        while (test := session.question) is not None:
            session.answer(oracle(test))
        return session.diagnoses

    def __repr__(self) -> str:
        return f"DecisionTree({self.title!r}, worst={self.worst}, average={self.average})"
