"""A job's results and tallies."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice

from gbs_dist.claims.claim import VERDICTS
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.output.census import coverage, sections
from gbs_dist.output.folder import JobResult
from gbs_dist.output.overview import counts_in_words
from gbs_dist.output.terminal.screen import MOST_LISTED, Screen
from gbs_dist.output.text import counted, erratum_mark, figure, printable, with_decimal
from gbs_dist.work import Document

_MOST_ROWS = 40
_COLUMNS = ("worst_max", "worst_min", "average_max", "beta", "beta_star")


def show_job(screen: Screen, job: JobResult) -> None:
    summary = job.summary
    show_tallies(screen, summary["claims"])
    if summary["kind"] == "census":
        _show_census(screen, summary)
    elif summary["kind"] == "hunt":
        _show_found(screen, summary["found"])
    else:
        _show_cells(screen, job)
    screen.say()
    for kind, style in (("skipped", ""), ("failed", "red")):
        routine = kind == "skipped" and summary["kind"] == "census"
        for one in [] if routine else summary[kind][:MOST_LISTED]:
            screen.say(f"{kind}: {one['source']}: {one['reason']}", style)
    for one in summary["violations"][:MOST_LISTED]:
        screen.say(f"violated: {one['claim']} on {one['source']}", "red")
    screen.say(f"{counts_in_words(summary)}. Results are in {job.folder}", "bold")


def show_tallies(screen: Screen, claims: Document) -> None:
    used = [verdict for verdict in VERDICTS if any(verdict in tally for tally in claims.values())]
    rows = []
    for name, tally in claims.items():
        counts = (f"{tally[verdict]:,}" if verdict in tally else "" for verdict in used)
        rows.append((name + erratum_mark(name, "violated" in tally), *counts))
    if rows:
        screen.table(("published claim", *used), rows)


def _show_census(screen: Screen, summary: Document) -> None:
    for section in sections(summary):
        if section.tables:
            screen.say()
            screen.say(f"{section.title}. {section.note}")
            screen.table(section.headers, section.rows)
    screen.say()
    screen.say(coverage(summary))
    for first in summary["skipped"][:1]:
        screen.say(f"Classes with {first['reason']} are skipped, and listed in summary.json.")


def _show_found(screen: Screen, found: list[Document]) -> None:
    if not found:
        screen.say("No table was found with the c and alpha that the hunt was held to.")
        return
    rows = [
        [str(one[key]) for key in ("table", "found", "n", "tests")] for one in found[:MOST_LISTED]
    ]
    screen.table(("table", found[0]["objective"], "n", "tests"), rows)
    evaluated = counted(sum(one["evaluated"] for one in found), "table")
    screen.say(f"These are the worst found among {evaluated}. Worse ones may exist.")


def _show_cells(screen: Screen, job: JobResult) -> None:
    shown = list(islice(job.results(), _MOST_ROWS))
    if not shown:
        return
    present = [name for name in MEASURES if any(name in result.measures for result in shown)]
    names = [name for name in _COLUMNS if name in present] or present[: len(_COLUMNS)]
    rows = [
        (
            one.source,
            f"{one.n:,}",
            *(
                (figure if one[name].exact else with_decimal)(one[name])
                if name in one.measures
                else ""
                for name in names
            ),
        )
        for one in shown
    ]
    screen.table(("source", "n", *names), rows)
    if more := job.summary["exact"] + job.summary["bounded"] - len(shown):
        screen.say(f"and {more:,} more, in results.csv")
    screen.say()
    for name in names:
        screen.say(f"{name}: {MEASURES[name].meaning}")


def show_plan(screen: Screen, cells: Iterable[tuple[str, str, int, int]]) -> None:
    """A line for each cell as it comes, since there may be millions."""
    tally: Counter[str] = Counter()
    for source, status, rows, tests in cells:
        size = f"{rows:,} x {tests:,}" * bool(rows)
        print(printable(f"{source:<44} {size:>18}  {status}"))
        tally[status.partition(":")[0]] += 1
    counts = ", ".join(f"{count:,} {status}" for status, count in tally.items())
    screen.say(f"{counted(tally.total(), 'cell')}: {counts}.", "bold")
