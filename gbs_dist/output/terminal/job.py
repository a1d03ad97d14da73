"""A job's results and tallies."""

from collections import Counter
from collections.abc import Iterable

from gbs_dist.output.overview import Section, tallies_section
from gbs_dist.output.terminal.screen import Screen
from gbs_dist.text import MOST_LISTED, counted, printable
from gbs_dist.work import Document


def show_job(screen: Screen, summary: Document, sections: Iterable[Section], ending: str) -> None:
    for section in (tallies_section(summary["claims"]), *sections):
        screen.section(section)
    screen.say()
    for status, style in (("skipped", ""), ("failed", "red")):
        for one in summary[status][:MOST_LISTED]:
            screen.say(f"{status}: {one['source']}: {one['reason']}", style)
    for one in summary["violations"][:MOST_LISTED]:
        screen.say(f"violated: {one['claim']} on {one['source']}", "red")
    screen.say(ending, "bold")


def show_plan(screen: Screen, cells: Iterable[tuple[str, str, int, int]]) -> None:
    """A line for each cell as it comes, since there may be millions."""
    tally: Counter[str] = Counter()
    for source, status, rows, tests in cells:
        size = f"{rows:,} x {tests:,}" * bool(rows)
        print(printable(f"{source:<44} {size:>18}  {status}"))
        tally[status.partition(":")[0]] += 1
    counts = ", ".join(f"{count:,} {status}" for status, count in tally.items())
    screen.say(f"{counted(tally.total(), 'cell')}: {counts}.", "bold")
