"""What `verify` found."""

from collections import Counter
from collections.abc import Iterable

from gbs_dist.output.terminal.screen import Screen
from gbs_dist.text import counted, figure
from gbs_dist.verify.report import Verification

_GROUNDS = {
    "certificate": "proven by certificate",
    "counting": "true of any table",
    "search": "rests on exhaustive search",
}


def show_verifications(screen: Screen, reports: Iterable[Verification]) -> bool:
    """Return whether all passed."""
    tallies: dict[tuple[str, str], Counter[str]] = {}
    results = refused = 0
    last, of_summary = None, ""
    for report in reports:
        if report.caveat and not report.faults:
            of_summary = report.caveat
            continue
        last = report
        results, refused = results + 1, refused + bool(last.faults)
        for fault in last.faults:
            screen.say(f"{last.source}: {fault}", "red")
        for name, sides in last.grounds.items():
            for side, ground in sides.items():
                tallies.setdefault((name, side), Counter())[ground] += 1
    searched = sum(tally["search"] for tally in tallies.values())
    caveat = f" Not checked: {counted(searched, 'bound')} that only the search shows." * bool(
        searched
    )
    if refused:
        screen.say(f"Verification FAILED for {refused:,} of {results:,}.", "bold red")
    elif last and results == 1:
        rows = [
            (name, figure(last.measures[name]), *(_GROUNDS[ground] for ground in sides.values()))
            for name, sides in last.grounds.items()
        ]
        screen.table(("measure", "value", "lower bound", "upper bound"), rows)
        screen.say()
        rebuilt = " Its table was built again from the family, and is the same." * last.rebuilt
        screen.say(f"Verified {last.source}: every witness checks.{rebuilt}{caveat}", "bold")
    else:
        counts = [
            (*key, *(f"{tally[one]:,}" for one in _GROUNDS)) for key, tally in tallies.items()
        ]
        screen.table(("measure", "bound", *_GROUNDS.values()), counts)
        screen.say()
        screen.say(f"Verified {counted(results, 'result')}: every witness checks.{caveat}", "bold")
    if of_summary and not refused:
        screen.say(of_summary)
    return not refused
