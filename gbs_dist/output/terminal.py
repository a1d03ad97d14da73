"""Results for a person at a terminal. Users' text is never read as markup."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gbs_dist.bounds import Bounds
from gbs_dist.claims import CLAIMS
from gbs_dist.claims.claim import VERDICTS
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.output.folder import JobResult
from gbs_dist.output.text import counted, figure, printable, with_decimal
from gbs_dist.result import Result
from gbs_dist.sources.family import REQUIRED, Family
from gbs_dist.work import Document

_MOST_LISTED = 10
_MOST_ROWS = 60
_PIPE_WIDTH = 160
_COLOURS = {"holds": "green", "tight": "green", "violated": "red", "open": "yellow"}
_GRID_COLUMNS = ("worst_max", "worst_min", "average_max", "beta", "beta_star")


def console(stderr: bool = False) -> Console:
    screen = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not screen.is_terminal:
        screen.width = _PIPE_WIDTH
    return screen


def say(screen: Console, text: str = "", style: str = "") -> None:
    screen.print(Text(printable(text), style), soft_wrap=not screen.is_terminal)


def _table(screen: Console, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell), _COLOURS.get(cell, "")) for cell in row))
    screen.print()
    screen.print(table)


def _some(names: Sequence[str], separator: str = ", ") -> str:
    more = len(names) - _MOST_LISTED
    return separator.join(names[:_MOST_LISTED]) + (
        f"{separator}and {more:,} more" if more > 0 else ""
    )


def _headline(result: Result) -> list[str]:
    worst, best = result.measures.get("worst_max"), result.measures.get("worst_min")
    if worst is None:
        return []
    most = counted(int(worst.upper), "question")
    lines = [f"GBS identifies any of them within {most}, however its ties are broken."]
    if not worst.exact:
        lines.append(f"Some case is known to need {worst.lower}; the true worst case lies between.")
    elif best and best.exact and best != worst:
        lines.append(f"With the best ties, {best} are enough.")
    floor = (result.n - 1).bit_length()
    return [*lines, f"No method can promise fewer than {floor}."]


def _comparison(finding: Document) -> str:
    low, high = finding["stated"]["lower"], finding["stated"]["upper"]
    stated = (
        figure(Bounds.from_dict(finding["stated"]))
        if high != "inf"
        else low
        if low == high
        else f"{low} or more"
    )
    computed = figure(Bounds.from_dict(finding["computed"]))
    return f"{finding['figure']} {finding['relation']} {stated}; it is {computed}"


def _verdict(finding: Document) -> str:
    known = finding["verdict"] == "violated" and finding.get("erratum")
    return "violated (known erratum)" if known else str(finding["verdict"])


def show_result(screen: Console, result: Result) -> None:
    document = result.document
    sizes = f"{counted(result.n, 'hypothesis', 'hypotheses')}, {counted(document['tests'], 'test')}"
    say(screen, f"{result.source}: {sizes}", "bold")
    for note in document["notes"]:
        say(screen, f"  {note}")
    if merged := [_some(names, " = ") for names in document["merged"]]:
        say(screen, f"  Rows that no test tells apart count as one: {_some(merged, '; ')}")
    if lines := _headline(result):
        say(screen)
        say(screen, " ".join(lines))
    if result.measures:
        rows = (
            (name, with_decimal(one), MEASURES[name].meaning)
            for name, one in result.measures.items()
        )
        _table(screen, ("measure", "value", "meaning"), rows)
    if depths := result.depth_by_hypothesis:
        by_depth: dict[Bounds, list[str]] = {}
        for name, depth in sorted(
            depths.items(), key=lambda pair: (-pair[1].upper, -pair[1].lower)
        ):
            by_depth.setdefault(depth, []).append(name)
        rows = (
            (figure(depth), f"{len(names):,}", _some(names)) for depth, names in by_depth.items()
        )
        _table(screen, ("depth with the worst ties", "count", "hypotheses"), rows)
    if result.claims:
        rows = ((name, _verdict(one), _comparison(one)) for name, one in result.claims.items())
        _table(screen, ("published claim", "verdict", "what it says here"), rows)
    say(screen)
    if {"beta_reached", "alpha", "beta_star"} & set(result.measures):
        say(screen, "A split is the smaller side's share: 1/2 is a perfect question.")
    if result.exact:
        say(screen, f"Every figure is exact. The search took {result.seconds:.3g} s.")
    else:
        why = {"time limit": "The time limit was reached", "interrupted": "Interrupted"}
        opening = why.get(result.stopped or "", "The search ended")
        advice = " A longer --time-limit narrows it." * (result.stopped == "time limit")
        say(
            screen,
            f"{opening} after {result.seconds:.3g} s. Each range is proven to hold the true value.{advice}",
            "yellow",
        )


def show_job(screen: Console, job: JobResult) -> None:
    summary, shown = job.summary, list(islice(job.results(), _MOST_ROWS))
    present = Counter(name for result in shown for name in result.measures)
    names = [name for name in _GRID_COLUMNS if name in present] or list(present)[:5]
    if shown:
        rows = (
            (
                one.source,
                f"{one.n:,}",
                *(figure(one[name]) if name in one.measures else "" for name in names),
            )
            for one in shown
        )
        _table(screen, ("source", "n", *names), rows)
        if (more := summary["exact"] + summary["bounded"] - len(shown)) > 0:
            say(screen, f"and {more:,} more, in results.csv")
        say(screen)
        for name in names:
            say(screen, f"{name}: {MEASURES[name].meaning}")
    if claims := summary["claims"]:
        used = [
            verdict for verdict in VERDICTS if any(verdict in tally for tally in claims.values())
        ]
        rows = (
            (
                name + " (known erratum)" * CLAIMS[name].erratum,
                *(str(tally.get(verdict, "")) for verdict in used),
            )
            for name, tally in claims.items()
        )
        _table(screen, ("published claim", *used), rows)
    say(screen)
    for kind in ("skipped", "failed"):
        for one in summary[kind][:_MOST_LISTED]:
            say(
                screen,
                f"{kind}: {one['source']}: {one['reason']}",
                "red" if kind == "failed" else "",
            )
    counts = {
        "exact": summary["exact"],
        "with proven ranges": summary["bounded"],
        "skipped": len(summary["skipped"]),
        "failed": len(summary["failed"]),
        "not reached": summary["pending"],
    }
    tally = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    resumed = f" ({summary['resumed']:,} from the journal)" if summary["resumed"] else ""
    say(
        screen,
        f"{counted(summary['cells'], 'cell')}{resumed}: {tally}. Results are in {job.folder}.",
        "bold",
    )


def show_families(screen: Console, families: Iterable[Family]) -> None:
    for family in families:
        say(screen, family.name, "bold")
        say(screen, f"  {family.summary}")
        for key, parameter in family.parameters.items():
            default = (
                ""
                if parameter.default in (REQUIRED, None)
                else f" (default {str(parameter.default).lower()})"
            )
            say(screen, f"    {key}: {parameter.meaning}{default}")
        say(screen, f"  example: {family.example}")
