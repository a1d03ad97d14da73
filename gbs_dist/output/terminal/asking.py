"""Run a decision tree at the prompt."""

import sys

from gbs_dist.decision_tree import NamedTree
from gbs_dist.errors import InputError
from gbs_dist.output.terminal.screen import Screen, some
from gbs_dist.text import counted, printable

_ANSWERS = {"y": True, "yes": True, "n": False, "no": False}


def ask(screen: Screen, tree: NamedTree) -> None:
    """The conversation goes to `screen`, and the hypothesis to standard output."""
    session = tree.start()
    screen.say("This assumes that one of the listed hypotheses is true, and never checks that.")
    screen.say("Answer y or n. u takes an answer back, and q quits.")
    while True:
        screen.say()
        if session.question is None:
            found, asked = " = ".join(session.remaining), counted(len(session.answers), "question")
            screen.say(
                f"It is {found}, after {asked}, if it is any of those listed.",
                "bold",
            )
            if not (sys.stdin.isatty() and session.answers) or _read(
                screen, "Enter to finish, or u:"
            ) not in ("u", "undo"):
                print(*map(printable, session.remaining), sep="\n")
                return
            session.undo()
            continue
        left, most = session.remaining, counted(session.most_questions_left, "more question")
        screen.say(f"{len(left):,} left, at most {most}: {some(left)}", "dim")
        reply = _read(screen, f"{session.question}? [y/n/u/q]")
        if reply is None:
            raise InputError("the answers ended before the hypothesis was known")
        if reply in ("q", "quit"):
            return
        if reply in ("u", "undo"):
            if not session.answers:
                screen.say("There is no answer to take back.", "yellow")
            session.undo()
        elif reply in _ANSWERS:
            session.answer(_ANSWERS[reply])
        else:
            screen.say(f"{reply!r} is not y, n, u or q.", "yellow")


def _read(screen: Screen, prompt: str) -> str | None:
    screen.console.print(printable(prompt), end=" ", style="bold", soft_wrap=True)
    line = sys.stdin.readline()
    return line.strip().lower() if line else None
