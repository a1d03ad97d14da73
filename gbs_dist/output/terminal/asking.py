"""Run a decision tree at the prompt."""

import sys

from gbs_dist.decision_tree import NamedTree, Session, answer_name
from gbs_dist.errors import InputError
from gbs_dist.output.terminal.screen import Screen
from gbs_dist.output.trees import outcome
from gbs_dist.rules import YES_NO
from gbs_dist.text import amount, counted, matching_answer, printable, some

# An answer of the same name comes first, so each has a form that starts with a colon.
_UNKNOWN = ("?", "don't know", "dont know", "don’t know", "d", "skip", "unknown", ":?")
_UNDO, _QUIT = ("u", "undo", ":u"), ("q", "quit", ":q")


def ask(screen: Screen, tree: NamedTree) -> None:
    """The conversation goes to `screen`, and what was found to standard output."""
    session, has_costs = tree.start(), tree.result.has_costs
    screen.say("This assumes that one of the listed hypotheses is true, and never checks that.")
    screen.say("Type an answer, or ? if you don't know. u takes an answer back, and q quits.")
    while True:
        screen.say()
        if session.question is None:
            screen.say(_ending(session, has_costs), "bold")
            may_undo = sys.stdin.isatty() and session.answers
            if not may_undo or (_read(screen, "Enter to finish, or u:") or "").lower() not in _UNDO:
                print(*map(printable, session.diagnoses), sep="\n")
                return
            session.undo()
            continue
        left, most = session.diagnoses, counted(session.most_questions_left, "more question")
        most += f", costing at most {amount(session.node.worst)}" * has_costs
        screen.say(f"{len(left):,} left, at most {most}: {some(left)}", "dim")
        if (reply := _read(screen, _prompt(session, has_costs))) is None:
            raise InputError("the answers ended before the hypothesis was known")
        try:
            if not _take(session, reply):
                return
        except InputError as error:
            screen.say(f"{error}.", "yellow")


def _ending(session: Session, has_costs: bool) -> str:
    asked = counted(sum(answer is not None for _, answer in session.answers), "question")
    asked += f" that cost {amount(session.spent)}" * has_costs
    said = f"It is {outcome(session.node.left)}, after {asked}, if it is any of those listed."
    return said + " No test that is left tells these apart for certain." * (
        len(session.diagnoses) > 1
    )


def _all_answers(session: Session) -> list[str]:
    node = session.node
    return list(YES_NO) if node.yes else [*map(answer_name, node.children), *node.other_answers]


def _prompt(session: Session, has_costs: bool) -> str:
    answers = ["y", "n"] if session.node.yes else list(map(answer_name, session.options))
    commands = (":" * bool(matching_answer(one, _all_answers(session))) + one for one in "?uq")
    price = f" (costs {amount(session.node.cost)})" * has_costs
    return f"{session.question}?{price} [{'/'.join([*answers, *commands])}]"


def _take(session: Session, reply: str) -> bool:
    """Return whether to go on."""
    if (answer := matching_answer(reply, _all_answers(session))) is not None:
        session.answer(answer == "yes" if session.node.yes else answer)
    elif reply.lower() in _UNKNOWN:
        session.skip()
    elif reply.lower() in _UNDO:
        if not session.answers:
            raise InputError("There is no answer to take back")
        session.undo()
    elif reply.lower() in _QUIT:
        return False
    else:
        raise InputError(f"{reply!r} is not one of the choices in brackets")
    return True


def _read(screen: Screen, prompt: str) -> str | None:
    screen.console.print(printable(prompt), end=" ", style="bold", soft_wrap=True)
    line = sys.stdin.readline()
    return line.strip() if line else None
